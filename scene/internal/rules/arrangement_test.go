package rules

import (
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// reopen applies a game's arrangement to its world after pairs of replacements in the file, and seats Ana and Ben.
func (g *table) reopen(world string, edits ...string) *table {
	g.t.Helper()
	text, err := os.ReadFile("testdata/" + world + ".toml")
	if err != nil {
		g.t.Fatal(err)
	}
	file, err := worldfile.Parse(world, []byte(strings.NewReplacer(edits...).Replace(string(text))), nil)
	if err != nil {
		g.t.Fatal(err)
	}
	s, a := NewLayout(file), Arrangement(g.Game)
	next := &table{Game: Arrange(s, a, g.tick), twin: Arrange(s, a, g.tick), t: g.t}
	if len(edits) == 0 && !proto.Equal(Arrangement(next.Game).GetTask(), a.GetTask()) {
		g.t.Errorf("the task is %v, want %v", Arrangement(next.Game).GetTask(), a.GetTask())
	}
	next.relay(ana, joining("Ana", 0))
	next.relay(ben, joining("Ben", 0))
	next.run(300)
	return next
}

func TestAnArrangementKeepsHalfATaskAndItCanBeFinished(t *testing.T) {
	g := play(t, "workshop", 2)
	g.build()
	g.fling(ana, vec.Vec{})
	g.wind(0.5, map[view.PlayerID]string{ana: "west"})
	g.run(300)
	next := g.reopen("workshop")
	for _, was := range g.holds.all {
		next.wantNear(was.name, next.named(was.name).position, was.position, 0.01)
	}
	if got, want := next.controls.all[0].progress, g.controls.all[0].progress; got != want || want == 0 {
		t.Errorf("the valve is at %v, want %v", got, want)
	}
	if !next.sockets.allDone([]int{0, 1}) || next.task.step != 1 || len(next.saw(view.Completed)) > 0 {
		t.Errorf("the sockets are %v at step %d, after %v", next.sockets, next.task.step, next.saw(view.Completed))
	}
	next.wind(1.2, map[view.PlayerID]string{ana: "west", ben: "east"})
	next.wantText(view.Completed, ana, "Close the valves")
}

func TestAnEditChangesOnlyWhatItChanged(t *testing.T) {
	g := play(t, "workshop", 2)
	g.build()
	g.fling(ana, vec.Vec{})
	g.run(300)
	left := g.named("spanner").position

	added := g.reopen("workshop", "[[body]]\nname = \"block\"", "[[body]]\nname = \"new\"\nradius = 0.2\nat = [9, 0.2, 9]\n\n[[body]]\nname = \"block\"")
	added.wantNear("the spanner", added.named("spanner").position, left, 0.01)
	added.wantNear("the new ball", added.named("new").position, vec.New(9, 0.2, 9), 0.01)

	moved := g.reopen("workshop", "[-3, 0.05, -1]", "[-8, 0.05, 8]", "[0, 1.4, -5]", "[0, 1.5, -5]")
	moved.wantNear("the spanner with a new home", moved.named("spanner").position, vec.New(-8, 0.05, 8), 0.05)
	moved.wantNear("the cap in a socket that moved", moved.named("cap").position, vec.New(0, 1.5, -5), 0)
	if reworded := g.reopen("workshop", "Build it", "Put it together"); reworded.task.step != 1 || len(reworded.saw(view.Completed)) > 0 {
		t.Errorf("a reworded step was not kept as finished")
	}
}

func TestAnArrangementKeepsAParkedBicycle(t *testing.T) {
	g := play(t, "track", 1)
	g.take(ana, "bicycle-1")
	g.walk(ana, 2, -3)
	g.run(200)
	g.take(ana, "bicycle-1")
	g.run(500)
	was, now := g.rides.all[0].frame, g.reopen("track").rides.all[0].frame
	g.wantNear("the bicycle", now.Position, was.Position, 0.01)
	g.wantNear("its heading", vec.Forward(now.Heading), vec.Forward(was.Heading), 0.01)
	if within(was.Position.Sub(g.rides.all[0].spec.Position), 1) {
		t.Error("it was never ridden")
	}
}

func TestStepsAreMatchedByTheirText(t *testing.T) {
	for texts, want := range map[string][]int{
		"a b c":   {0, 1, 2},
		"a x c":   {0, 1, 2},
		"a x b c": {0, -1, 1, 2},
		"b c":     {1, 2},
		"c a b":   {2, 0, 1},
		"x y z":   {-1, -1, -1},
		"a a b":   {0, -1, 1},
	} {
		var steps []worldfile.Step
		for text := range strings.FieldsSeq(texts) {
			steps = append(steps, worldfile.Step{Text: text})
		}
		if got := matchSteps(steps, []string{"a", "b", "c"}); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", texts, got, want)
		}
	}
}

// The table's twin fails the test unless the game can be restored from its snapshot.
func FuzzArrange(f *testing.F) {
	g := play(f, "workshop", 2)
	g.build()
	seed, _ := proto.Marshal(Arrangement(g.Game))
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		if a := new(pb.Arrangement); proto.Unmarshal(data, a) == nil {
			(&table{Game: Arrange(g.Layout, a, 7), twin: Arrange(g.Layout, a, 7), t: t}).run(15)
		}
	})
}
