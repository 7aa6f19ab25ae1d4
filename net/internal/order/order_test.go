package order

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

func TestFramesHoldEachInputOnceInOrderAndInTheirOwnTick(t *testing.T) {
	for seed := range uint64(50) {
		random, s := rand.New(rand.NewPCG(seed, 0)), NewSequencer(1, &pb.Frame{Epoch: 1}, 0)
		var offered, sealed [4]uint64
		for player := range offered {
			s.Seat(uint32(player), 0)
		}
		last, early := &pb.Frame{Epoch: 1}, map[[2]uint64]bool{}
		for tick := 0; tick < 100 || !s.Empty(); tick++ {
			for i := 0; tick < 100 && i < 5; i++ {
				player := random.IntN(len(offered))
				in := &pb.OrderedInput{Player: uint32(player), Sequence: offered[player] + random.Uint64N(3), StampUs: s.start + random.Int64N(6*Tick) - 2*Tick}
				if taken := s.Offer(in); taken != (in.GetSequence() == offered[player]+1) {
					t.Fatalf("seed %d: after %d, taking %v is %v", seed, offered[player], in, taken)
				}
				// One that overtook another is taken just after it.
				for early[[2]uint64{uint64(player), in.GetSequence()}] = true; early[[2]uint64{uint64(player), offered[player] + 1}]; {
					offered[player]++
				}
			}
			frame := s.Seal(DefaultDelay)
			if !Follows(last, frame) || !slices.IsSortedFunc(frame.GetInputs(), func(a, b *pb.OrderedInput) int {
				return cmp.Or(cmp.Compare(a.GetStampUs(), b.GetStampUs()), cmp.Compare(a.GetPlayer(), b.GetPlayer()))
			}) {
				t.Fatalf("seed %d: %v is out of order", seed, frame)
			}
			for _, in := range frame.GetInputs() {
				sealed[in.GetPlayer()]++
				if age := in.GetStampUs() - frame.GetStartUs(); age < 0 || age >= Tick || in.GetSequence() != sealed[in.GetPlayer()] {
					t.Fatalf("seed %d: %v is in the frame from %d", seed, in, frame.GetStartUs())
				}
			}
			last = frame
		}
		if sealed != offered {
			t.Fatalf("seed %d: %v were taken and %v sealed", seed, offered, sealed)
		}
	}
}

func TestAnInputThatMissesItsFrameIsLateInTheNext(t *testing.T) {
	s := NewSequencer(2, &pb.Frame{Epoch: 1, Tick: 7, StartUs: 70_000}, 0)
	s.Seat(1, 4)
	s.Offer(&pb.OrderedInput{Player: 1, Sequence: 5, StampUs: 79_000})
	s.Offer(&pb.OrderedInput{Player: 1, Sequence: 6, StampUs: 81_000})
	want := &pb.Frame{Epoch: 2, PreviousEpoch: 1, Tick: 8, StartUs: 80_000, DelayUs: 65_000, Inputs: []*pb.OrderedInput{
		{Player: 1, Sequence: 5, StampUs: 80_000, Late: true}, {Player: 1, Sequence: 6, StampUs: 81_000},
	}}
	if at, got := s.SealAt(65_000), s.Seal(65_000); at != 117_500 || !proto.Equal(got, want) {
		t.Errorf("at %d came %v", at, got)
	}
}

func TestOnePlayersBurstIsBoundedAndCrowdsNobodyOut(t *testing.T) {
	s := NewSequencer(1, nil, 0)
	s.Seat(1, 0)
	s.Seat(2, 0)
	walk, taken := &pb.Input{Action: &pb.Input_Walk{Walk: new(pb.Walk)}}, uint64(0)
	for s.Offer(&pb.OrderedInput{Player: 1, Sequence: taken + 1, Input: walk}) && taken < 1e4 {
		taken++
	}
	s.Offer(&pb.OrderedInput{Player: 2, Sequence: 1, StampUs: Tick - 1})
	if inputs := s.Seal(DefaultDelay).GetInputs(); taken != maxWaiting || len(inputs) != maxShare+1 || inputs[maxShare].GetPlayer() != 2 {
		t.Errorf("%d were taken, and %d sealed", taken, len(inputs))
	}
}

func TestTheClampSparesHonestStampsAndFollowsALongerPath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var u Uplink
	for _, oneWay := range []int64{2_000, 120_000} {
		for range recentTrips {
			u.Observe(2 * oneWay)
		}
		for i := range 2 * uplinkWindow {
			u.Observe(2*oneWay + random.Int64N(4_000))
			if honest := -oneWay - random.Int64N(4_000); u.Clamp(honest, 0) != honest {
				t.Fatalf("at %d µs, round trip %d: an honest stamp was moved", oneWay, i)
			}
		}
		if earliest := u.Clamp(-1e9, 0); earliest < -oneWay-15_000 || u.Clamp(5, 0) != 0 {
			t.Errorf("at %d µs, a stamp may be %d µs old, or from the future", oneWay, -earliest)
		}
	}
}
