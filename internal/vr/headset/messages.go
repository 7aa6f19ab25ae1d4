package headset

import (
	"cmp"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

var hands = [2]pb.Hand{pb.Hand_HAND_LEFT, pb.Hand_HAND_RIGHT}

func decodeControls(in *pb.Controls) pilot.Controls {
	c := pilot.Controls{Time: time.Duration(in.TimeUs) * time.Microsecond, Recentred: in.Recentred}
	if in.Head != nil {
		c.Head = wire.DecodePose(in.Head)
	}
	for side, hand := range [2]*pb.Controller{in.Left, in.Right} {
		grip, aim := cmp.Or(hand.GetGrip(), hand.GetAim()), cmp.Or(hand.GetAim(), hand.GetGrip())
		c.Hands[side] = pilot.Hand{
			Grip: wire.DecodePose(grip), Aim: wire.DecodePose(aim), Tracked: grip != nil,
			Trigger: hand.GetTrigger(), Squeeze: hand.GetSqueeze(), Primary: hand.GetPrimary(), Secondary: hand.GetSecondary(),
			Stick: mgl32.Vec2{hand.GetStick().GetX(), hand.GetStick().GetY()},
		}
	}
	return c
}

// hapticFor returns what a player feels of an event, or nil.
func hapticFor(me view.PlayerID, e view.Event) *pb.Haptic {
	if !panel.Feels(me, e) {
		return nil
	}
	return &pb.Haptic{Hand: hands[e.Side], Amplitude: e.Amplitude, DurationMs: uint32(e.Duration.Milliseconds())}
}
