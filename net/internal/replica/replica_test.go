package replica

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

func walk(n int) *pb.Input {
	return &pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: int32(n)}}}
}

func TestEachInputCountsOnceThroughLossRewindsAndReconnections(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		var o Outbox
		var order []*pb.OrderedInput
		safe, made := 0, 0
		for now := int64(0); now < 30e6; now += 10_000 {
			faulty := now < 20e6
			if faulty && random.IntN(3) == 0 {
				made++
				if _, err := o.Add(walk(made), now); err != nil {
					t.Fatal(err)
				}
			}
			if batch := o.Due(now); !faulty || random.IntN(10) > 0 {
				for _, in := range batch {
					if in.GetSequence() == uint64(len(order)+1) {
						order = append(order, in)
						o.Seen(in.GetSequence(), now)
					}
				}
			}
			safe = max(safe, len(order)-50)
			if faulty && random.IntN(150) == 0 {
				order = order[:safe+random.IntN(len(order)-safe+1)]
				o.Resume(uint64(len(order)))
			}
		}
		order = slices.DeleteFunc(order, func(in *pb.OrderedInput) bool { return in.GetInput().GetWalk() == nil })
		for i, in := range order {
			if int(in.GetInput().GetWalk().GetXMmS()) != i+1 {
				t.Fatalf("seed %d: input %d is %v", seed, i+1, in)
			}
		}
		if len(order) != made || o.Waiting() != 0 {
			t.Fatalf("seed %d: made %d, ordered %d, waiting %d", seed, made, len(order), o.Waiting())
		}
	}
}

func TestAStaleRumbleKeepsItsSequenceAndLosesItsAction(t *testing.T) {
	var o Outbox
	_, _ = o.Add(&pb.Input{Action: &pb.Input_Rumble{Rumble: &pb.Rumble{}}}, 0)
	if first := o.Due(0); first[0].GetInput().GetRumble() == nil {
		t.Fatal("a fresh rumble was blanked")
	}
	if again := o.Due(2e6); again[0].GetSequence() != 1 || again[0].GetInput().GetAction() != nil {
		t.Fatalf("resent %v", again)
	}
}

func TestTheOutboxIsBoundedAndRenumbersForARoomThatForgot(t *testing.T) {
	var o Outbox
	for i := range keep + 100 {
		sequence, _ := o.Add(walk(0), int64(i)*1e6)
		o.Seen(sequence, 0)
	}
	for range MaxWaiting {
		_, _ = o.Add(walk(7), 100e6)
	}
	if _, err := o.Add(walk(8), 100e6); !errors.Is(err, ErrFull) {
		t.Fatalf("got %v", err)
	}
	o.Resume(3)
	if due := o.Due(100e6); len(due) != MaxBatch || due[0].GetSequence() != 4 || due[0].GetInput().GetWalk().GetXMmS() != 7 {
		t.Fatalf("%d due, first %v", len(due), due[0])
	}
}

func TestFramesComeOutInOrderAndARewindIsNoticed(t *testing.T) {
	type frame struct{ epoch, tick, previous uint64 }
	for name, c := range map[string]struct {
		frames []frame
		want   []uint64
		fetch  uint64
		reload bool
	}{
		"repeats and swaps":  {frames: []frame{{2, 11, 0}, {2, 13, 0}, {2, 11, 0}, {2, 12, 0}}, want: []uint64{11, 12, 13}},
		"a gap":              {frames: []frame{{2, 11, 0}, {2, 14, 0}}, want: []uint64{11}, fetch: 12},
		"a clean succession": {frames: []frame{{3, 11, 2}, {2, 12, 0}, {3, 12, 0}}, want: []uint64{11, 12}},
		"a rewind":           {frames: []frame{{3, 9, 2}}, reload: true},
		"a missed rewind":    {frames: []frame{{3, 11, 0}}, reload: true},
		"too far behind":     {frames: []frame{{2, 9999, 0}}, reload: true},
	} {
		var l Log
		l.Reset(2, 10)
		var got []uint64
		ok := true
		for _, f := range c.frames {
			for ok = l.Add(&pb.Frame{Epoch: f.epoch, Tick: f.tick, PreviousEpoch: f.previous}); ok; {
				var next *pb.Frame
				if next, ok = l.Next(); next == nil {
					break
				}
				got = append(got, next.GetTick())
			}
		}
		fetch, _ := l.Missing(0)
		if _, again := l.Missing(1000); again || !slices.Equal(got, c.want) || fetch != c.fetch || ok == c.reload {
			t.Errorf("%s: got %v, fetch %d (again %v), reload %v", name, got, fetch, again, !ok)
		}
	}
}
