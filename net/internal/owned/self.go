package owned

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/lab/ownership"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// rigLever is the metres of error that a radian of a head, a hand or a held thing counts as.
	rigLever = 0.5
	// rigStride is long because poses come at their own times, not with the ticks.
	rigStride = 5 * tick
)

var up = mgl32.Vec3{0, 1, 0}

// self is the player's own avatar, as a sender.
type self struct {
	stance ownership.Stance
	rig    view.Rig
	// posed is true once there is a rig, and fresh until a step has seen it.
	posed, fresh bool
	shapes       [2]uint32
	body, head   *source
}

func newSelf() self {
	head := newSource(rigStride, rigLever, rigLever, rigLever)
	head.apart = true
	return self{body: newSource(tick, 0, 0, 0), head: head}
}

func destination(s ownership.Stance) mgl32.Vec3 {
	if len(s.Way) == 0 {
		return mgl32.Vec3{}
	}
	return s.Way[len(s.Way)-1]
}

func (s *self) observe(now ownership.Stance, clock int64, p policy) {
	was, body := s.stance, s.body
	s.stance = now
	body.urgent = body.urgent || now.Holds != was.Holds || now.Rides != was.Rides
	setsOut := len(now.Way) > 0 && destination(now) != destination(was) && p.sending == pb.Sending_SENDING_DESTINATIONS
	body.stale = body.stale || now.Hits != was.Hits || setsOut
	feet := &body.traces[0]
	feet.way, feet.pace = now.Way, now.Pace
	feet.add(clock, view.Pose{Position: now.Position, Rotation: mgl32.QuatRotate(now.Heading, up)})
	for side, grip := range now.Grips {
		t := &body.traces[1+side]
		if now.Holds[side] != was.Holds[side] {
			t.samples = nil
		}
		t.add(clock, view.Pose{Position: grip, Rotation: mgl32.QuatIdent()})
	}
}

func (s *self) observeRig(clock int64) {
	// A rig that has stopped coming has stopped moving.
	if !s.fresh && (!s.posed || clock-s.head.traces[0].last().at < 2*rigStride) {
		return
	}
	s.fresh = false
	s.head.traces[0].add(clock, s.rig.Head)
	for side, hand := range s.rig.Hands {
		shape := uint32(0)
		if hand.Tracked {
			shape = 1 + uint32(hand.Shape)
		}
		s.head.stale = s.head.stale || shape != s.shapes[side]
		s.shapes[side] = shape
		s.head.traces[1+side].add(clock, hand.Pose)
	}
}

func (s *self) avatar(now int64, p policy, beat bool) *pb.OwnedAvatar {
	tracks := s.body.due(now, p, beat, true)
	if tracks == nil {
		return nil
	}
	return &pb.OwnedAvatar{
		Tracks: tracks, LeftThing: uint32(s.stance.Holds[view.Left]), RightThing: uint32(s.stance.Holds[view.Right]),
		Rides: uint32(s.stance.Rides), Seat: uint32(s.stance.Seat), Hits: uint32(s.stance.Hits),
	}
}

func (s *self) limbs(now int64, p policy, beat bool) *pb.OwnedRig {
	tracks := s.head.due(now, p, beat, true)
	if tracks == nil {
		return nil
	}
	rig := &pb.OwnedRig{LeftShape: s.shapes[view.Left], RightShape: s.shapes[view.Right]}
	for i, track := range tracks {
		if track == nil {
			rig.LeftOut |= 1 << i
		} else {
			rig.Tracks = append(rig.Tracks, track)
		}
	}
	return rig
}
