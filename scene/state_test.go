package scene_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

func ExampleState() {
	world, err := scene.Load("park")
	if err != nil {
		panic(err)
	}
	state := scene.NewState(world)
	state.Step([]*pb.OrderedInput{
		{Player: 1, Input: &pb.Input{Action: &pb.Input_Join{Join: &pb.Join{Name: "ana"}}}},
		{Player: 1, Sequence: 1, Input: &pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: 1500}}}},
	})

	// A late joiner starts from a snapshot, and then keeps in step.
	joiner, err := scene.Restore(world, state.Snapshot())
	if err != nil {
		panic(err)
	}
	for range 99 {
		state.Step(nil)
		joiner.Step(nil)
	}
	var v view.View
	joiner.View(&v)
	fmt.Println(v.Tick, v.Players[0].Name, joiner.Hash() == state.Hash())
	// Output: 100 ana true
}

// crowded returns a built-in world with so many players in it.
func crowded(t testing.TB, name string, players int) (*scene.World, *scene.State) {
	t.Helper()
	world, err := scene.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	state := scene.NewState(world)
	var joins []*pb.OrderedInput
	for id := range uint32(players) {
		joins = append(joins, &pb.OrderedInput{Player: id + 1, Input: &pb.Input{Action: &pb.Input_Join{Join: &pb.Join{Name: "bot"}}}})
	}
	state.Step(joins)
	return world, state
}

// milling has each of so many players turn a corner every half second.
func milling(tick uint64, players int) (inputs []*pb.OrderedInput) {
	for id := int(tick % 50); id < players; id += 50 {
		sin, cos := math.Sincos(float64(id) + float64(tick/50))
		walk := &pb.Walk{XMmS: int32(3000 * sin), ZMmS: int32(3000 * cos)}
		inputs = append(inputs, &pb.OrderedInput{Player: uint32(id + 1), Sequence: tick, Input: &pb.Input{Action: &pb.Input_Walk{Walk: walk}}})
	}
	return inputs
}

func TestARestoredStateStepsAndLooksTheSame(t *testing.T) {
	for _, name := range scene.Builtin() {
		world, state := crowded(t, name, 12)
		for range 60 {
			state.Step(milling(state.Tick(), 12))
		}
		restored, err := scene.Restore(world, state.Snapshot())
		if err != nil {
			t.Fatal(err)
		}
		before := state.Hash()
		for range 60 {
			inputs := milling(state.Tick(), 12)
			state.Step(inputs)
			restored.Step(inputs)
		}
		var want, got view.View
		state.View(&want)
		restored.View(&got)
		if state.Hash() == before || restored.Hash() != state.Hash() || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the hash went from %x to %x, and the restored one to %x", name, before, state.Hash(), restored.Hash())
		}
	}
}

func TestAStepInPartsIsTheSameStep(t *testing.T) {
	for _, name := range scene.Builtin() {
		_, whole := crowded(t, name, 12)
		_, parted := crowded(t, name, 12)
		for tick := range 100 {
			inputs := milling(whole.Tick(), 12)
			first, second := tick%(len(inputs)/2+1), len(inputs)/2
			want := whole.Step(inputs)
			got := slices.Concat(parted.Begin(inputs[:first]), parted.Begin(inputs[first:second]), parted.Step(inputs[second:]))
			if len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) || parted.Hash() != whole.Hash() {
				t.Fatalf("%s: tick %d differs, with the events %v and %v", name, whole.Tick(), got, want)
			}
		}
	}
}

func TestASnapshotOfAnotherVersionIsNamed(t *testing.T) {
	world, state := crowded(t, "park", 1)
	snapshot := state.Snapshot()
	snapshot[0]++
	if _, err := scene.Restore(world, snapshot); err == nil || !strings.Contains(err.Error(), "rules version") {
		t.Errorf("got %v", err)
	}
	if _, err := scene.Restore(world, nil); err == nil {
		t.Error("an empty snapshot was accepted")
	}
}

func TestEveryoneInTheParkStartsWithABallInReach(t *testing.T) {
	_, state := crowded(t, "park", 32)
	var v view.View
	state.View(&v)
	for _, p := range v.Players {
		found := false
		for _, thing := range v.Things {
			found = found || strings.HasPrefix(thing.Name, "ball") && thing.Position.Sub(p.Position).Len() < thing.Reach-3
		}
		if !found {
			t.Errorf("player %d, at %v, has no ball", p.ID, p.Position)
		}
	}
}

func BenchmarkParkOf256(b *testing.B) {
	const players = 256
	_, state := crowded(b, "park", players)
	b.Run("Step", func(b *testing.B) {
		for b.Loop() {
			state.Step(milling(state.Tick(), players))
		}
	})
	b.Run("View", func(b *testing.B) {
		var v view.View
		for b.Loop() {
			state.View(&v)
		}
	})
	b.Run("Hash", func(b *testing.B) {
		for b.Loop() {
			state.Hash()
		}
		b.ReportMetric(float64(len(state.Snapshot())), "snapshot-bytes")
	})
}

// BenchmarkAFullBoard steps eight players in the park, with the hash of each 100th step, and the same with 5,000 strokes of 30 points.
// They take turns, so that a machine whose speed drifts slows both alike, and it reports the medians.
func BenchmarkAFullBoard(b *testing.B) {
	var states [2]*scene.State
	for n, strokes := range []int{0, 5000} {
		_, states[n] = crowded(b, "park", 8)
		draw := &pb.Input{Action: &pb.Input_Draw{Draw: &pb.Draw{Width: 200, Points: slices.Repeat([]int32{150, -90, 0}, 30)}}}
		for i := range 8200 {
			var inputs []*pb.OrderedInput
			if _, stored := states[n].Archive(); stored != nil {
				inputs = append(inputs, &pb.OrderedInput{Input: stored})
			}
			if i < strokes {
				inputs = append(inputs, &pb.OrderedInput{Player: 1, Input: draw})
			}
			states[n].Step(inputs)
		}
	}
	var took [2][]float64
	for b.Loop() {
		for n, state := range states {
			began := time.Now()
			for range 100 {
				state.Step(milling(state.Tick(), 8))
			}
			state.Hash()
			took[n] = append(took[n], float64(time.Since(began))/100)
		}
	}
	median := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
	b.ReportMetric(median(took[0]), "ns/step-empty")
	b.ReportMetric(median(took[1]), "ns/step-full")
	b.ReportMetric(100*(median(took[1])/median(took[0])-1), "%-more")
}
