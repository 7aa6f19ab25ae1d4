package wire

import (
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// EncodeEvent returns an event's wire form.
func EncodeEvent(e view.Event) *pb.Event {
	out := &pb.Event{
		Kind: uint32(e.Kind), Tick: e.Tick, StampUs: e.Stamp, Player: uint32(e.Player), Other: uint32(e.Other), Thing: uint32(e.Thing),
		Holders: convertIDs[uint32](e.Holders),
		Text:    e.Text, RightHand: e.Side == view.Right, Amplitude: e.Amplitude, DurationUs: e.Duration.Microseconds(),
	}
	if e.Position != (mgl32.Vec3{}) {
		out.Position = encodeVector(e.Position)
	}
	return out
}

// DecodeEvent returns an event whose numbers are all finite.
func DecodeEvent(in *pb.Event) view.Event {
	orZero := func(x float32) float32 {
		if math.Abs(float64(x)) < 1e9 {
			return x
		}
		return 0
	}
	at := in.GetPosition()
	e := view.Event{
		Kind: view.EventKind(min(in.GetKind(), math.MaxUint8)), Tick: in.GetTick(), Stamp: in.GetStampUs(),
		Player: view.PlayerID(in.GetPlayer()), Other: view.PlayerID(in.GetOther()), Thing: view.ThingID(in.GetThing()), Holders: convertIDs[view.PlayerID](in.GetHolders()),
		Text: in.GetText(), Position: mgl32.Vec3{orZero(at.GetX()), orZero(at.GetY()), orZero(at.GetZ())},
		Amplitude: orZero(in.GetAmplitude()), Duration: time.Duration(in.GetDurationUs()) * time.Microsecond,
	}
	if in.GetRightHand() {
		e.Side = view.Right
	}
	return e
}
