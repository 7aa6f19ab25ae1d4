package owned

import (
	"math"
	"math/bits"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/lab/ownership"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// other is another player, as their updates tell of them.
type other struct {
	// away is what the order lane says. silent is true once they have timed out.
	away, silent bool
	heard        bool
	// heardAt is when their last update came, and stamp when it was made.
	heardAt, stamp int64
	stance         ownership.Stance
	shapes         [2]uint32
	// body is the feet and two grips, and head the head and two hands.
	body, head [3]interpolator
}

func (o *other) here() bool { return o != nil && !o.away && !o.silent }

// syncOthers adds an entry for each player who has joined the world, and drops those of players who have left.
func (r *Replica) syncOthers() {
	count := 0
	for i := range r.seen.Players {
		if p := &r.seen.Players[i]; p.ID != r.me {
			if count++; r.others[p.ID] == nil {
				r.others[p.ID] = &other{away: p.Away, heardAt: r.clock}
			}
		}
	}
	if count == len(r.others) {
		return
	}
	for id := range r.others {
		if r.seen.Player(id) == nil {
			delete(r.others, id)
		}
	}
}

func (r *Replica) hear(id view.PlayerID, o *other, u *pb.Update, stamp, now int64) {
	avatar, rig := u.GetAvatar(), u.GetRig()
	if avatar == nil && rig == nil || stamp < o.stamp {
		return
	}
	if !o.heard {
		// This is their first update, so they may have missed all of ours.
		r.tellAll()
	}
	if o.silent {
		r.setAway(id, o.away)
	}
	o.heard, o.silent, o.heardAt, o.stamp = true, false, now, stamp
	if len(avatar.GetTracks()) == len(o.body) {
		holds := [2]view.ThingID{view.ThingID(avatar.GetLeftThing()), view.ThingID(avatar.GetRightThing())}
		for i, track := range avatar.GetTracks() {
			if i > 0 && holds[i-1] != o.stance.Holds[i-1] {
				o.body[i] = interpolator{}
			}
			o.body[i].receive(track, stamp, now, r.policy)
		}
		o.stance = ownership.Stance{Holds: holds, Rides: view.ThingID(avatar.GetRides()), Seat: int(avatar.GetSeat()), Hits: int(avatar.GetHits())}
	}
	if tracks, out := rig.GetTracks(), rig.GetLeftOut(); len(tracks)+bits.OnesCount32(out) == len(o.head) && out>>len(o.head) == 0 && (out == 0 || o.head[0].known) {
		o.shapes = [2]uint32{rig.GetLeftShape(), rig.GetRightShape()}
		for i := range o.head {
			if out&(1<<i) == 0 {
				o.head[i].receive(tracks[0], stamp, now, r.policy)
				tracks = tracks[1:]
			}
		}
	}
}

func (r *Replica) setAway(id view.PlayerID, away bool) {
	r.queue(id, 0, &pb.Input{Action: &pb.Input_Presence{Presence: &pb.Presence{Away: away}}})
}

// timeOut shows those who have long been unheard as away, which frees what they hold.
func (r *Replica) timeOut() {
	for i := range r.seen.Players {
		id := r.seen.Players[i].ID
		o := r.others[id]
		if o.here() && r.clock-o.heardAt > r.policy.silence() {
			r.setAway(id, true)
			o.silent = true
		}
		if o != nil && !o.here() {
			*o = other{away: o.away, silent: o.silent}
		}
	}
}

func (r *Replica) placeOthers() {
	for i := range r.seen.Players {
		id := r.seen.Players[i].ID
		o := r.others[id]
		if !o.here() || !o.body[0].known {
			continue
		}
		stance, feet := o.stance, o.body[0].at(r.clock)
		ahead := feet.Rotation.Rotate(mgl32.Vec3{0, 0, -1})
		stance.Position, stance.Heading = feet.Position, float32(math.Atan2(float64(-ahead.X()), float64(-ahead.Z())))
		for side := range stance.Grips {
			stance.Grips[side] = o.body[1+side].at(r.clock).Position
		}
		r.parts.SetStance(id, stance)
	}
}

// armsLength bounds a guess at a head or a hand, in metres from the feet.
const armsLength = 5

func (o *other) rig(now int64) (rig view.Rig, known bool) {
	if !o.head[0].known {
		return rig, false
	}
	at := func(i int) view.Pose {
		pose := o.head[i].at(now)
		if length := pose.Position.Len(); length > armsLength {
			pose.Position = pose.Position.Mul(armsLength / length)
		}
		return pose
	}
	rig.Head = at(0)
	for side, shape := range o.shapes {
		rig.Hands[side].Pose = at(1 + side)
		if shape > 0 && shape <= 1+uint32(view.Wave) {
			rig.Hands[side].Tracked, rig.Hands[side].Shape = true, view.Shape(shape-1)
		}
	}
	return rig, true
}
