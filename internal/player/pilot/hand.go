package pilot

import (
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/raycast"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A hand closes beyond closeAt and opens within openAt, so a trembling finger drops nothing.
	closeAt, openAt = 0.5, 0.3
	// touchGap is the furthest from a thing's surface that a hand grabs it without pointing, in metres.
	touchGap = 0.2
	// A ray takes a thing that it misses by aimGap metres plus aimSpread of the distance.
	aimGap, aimSpread = 0.05, 0.04
	// reachSpeed is how fast a stick moves a held thing, in metres a second.
	reachSpeed = 4
	// holdRange and throwSpeed keep inputs within what the rules accept, in metres and metres a second.
	holdRange, throwSpeed = 12, 25
	// grabPatience outlasts the longest delay: a grab not seen by then was lost or refused.
	grabPatience = time.Second
)

// HoldMargin is how far short of its reach a held thing can be pushed, in metres.
const HoldMargin = 1

var hands = [2]pb.Hand{pb.Hand_HAND_LEFT, pb.Hand_HAND_RIGHT}

// hand grabs, carries and throws.
type hand struct {
	// The last poses that were tracked.
	grip, aim view.Pose
	swing     swing
	// closed is by trigger or squeeze, and pulled by the trigger alone.
	closed, pulled bool
	// influencing is true while the hand works the player's region.
	influencing bool

	held view.ThingID
	// confirmed is true once the world has shown the thing in this hand.
	confirmed bool
	grabbedAt time.Duration
	// A thing is held at the grip, or a distance along the aim.
	distance, furthest float32
	sent               view.Pose
	nextAt             time.Duration
}

// holding returns the point by which a thing is held, in tracking space.
func (h *hand) holding() view.Pose { return heldPose(h.grip, h.aim, h.distance) }

func heldPose(grip, aim view.Pose, distance float32) view.Pose {
	if distance > 0 {
		grip.Position = aim.Position.Add(aim.Rotation.Rotate(forward).Mul(distance))
	}
	return grip
}

func (h *hand) busy() bool { return h.held != 0 || h.influencing }

func (h *hand) reach(metres float32) {
	if h.held != 0 && metres != 0 {
		h.distance = mgl32.Clamp(h.distance+metres, 0, max(h.furthest, 0))
	}
}

func (d *driver) useHand(now time.Duration, side view.Side) {
	h, c := &d.hands[side], d.controls.Hands[side]
	if !c.Tracked || d.controls.Recentred {
		h.swing.forget()
	}
	if c.Tracked {
		h.grip, h.aim = c.Grip, c.Aim
		h.swing.add(sample{d.controls.Time, c.Grip, c.Aim}, !d.controls.Desk)
	}
	switch pressure := max(c.Trigger, c.Squeeze); {
	case !h.closed && pressure >= closeAt:
		h.closed = true
		d.grab(now, side)
	case h.closed && pressure < openAt:
		h.closed = false
		d.release(side)
	}
	switch {
	case !h.pulled && c.Trigger >= closeAt:
		h.pulled = true
		d.fire(side)
	case h.pulled && c.Trigger < openAt:
		h.pulled, h.influencing = false, false
	}
}

// target returns what a grab would take, and how far along the aim it is: 0 for a thing at hand.
func (d *driver) target(side view.Side) (thing *view.Thing, distance float32) {
	if !d.controls.Hands[side].Tracked {
		return nil, 0
	}
	space := d.space()
	grip, aim := Within(space, d.hands[side].grip), Within(space, d.hands[side].aim)
	direction := aim.Rotation.Rotate(forward)
	// A squeeze alone points at an item, so that it can be shown to others without being moved.
	c := d.controls.Hands[side]
	squeezing := c.Squeeze >= closeAt && c.Trigger < closeAt
	var touched, pointed *view.Thing
	leastGap, leastMiss := float32(touchGap), float32(math.MaxFloat32)
	hit := d.pointedItem(side, raycast.Ray{From: d.me.Position.Add(aim.Position), Along: direction})
	for i := range d.view.Things {
		t := &d.view.Things[i]
		place := t.Position.Sub(d.me.Position)
		if place.Len() > t.Reach || d.me.Seated && t.ID == d.me.Rides {
			continue
		}
		if item := d.view.Item(t.ID); item != nil && d.items != nil {
			switch {
			case !d.loose(item):
			case d.touchesItem(item, d.me.Position.Add(grip.Position)) && leastGap > 0:
				touched, leastGap = t, 0
			case hit.Thing == t.ID && !squeezing:
				pointed, leastMiss, distance = t, 0, hit.Distance
			}
			continue
		}
		if gap := place.Sub(grip.Position).Len() - t.Radius; gap < leastGap {
			touched, leastGap = t, gap
		}
		offset := place.Sub(aim.Position)
		along := offset.Dot(direction)
		if along <= 0 || hit.Thing != 0 && along-t.Radius > hit.Distance {
			continue
		}
		// Of things that the ray passes through, the nearest; else the nearest miss.
		miss := max(offset.Sub(direction.Mul(along)).Len()-t.Radius, 0)
		if hit.Thing != 0 && miss > 0 {
			continue
		}
		if score := miss/along + along*1e-4; miss < aimGap+aimSpread*along && score < leastMiss {
			pointed, leastMiss, distance = t, score, along
		}
	}
	if touched != nil {
		return touched, 0
	}
	return pointed, distance
}

func (d *driver) grab(now time.Duration, side view.Side) {
	d.look(now)
	thing, distance := d.target(side)
	h := &d.hands[side]
	if thing == nil {
		return
	}
	h.distance, h.furthest = distance, max(distance, thing.Reach-HoldMargin)
	pose := d.heldPose(h)
	grab := &pb.Grab{Hand: hands[side], Thing: uint32(thing.ID), SeenTick: d.view.Tick, Position: scene.Millis(pose.Position), Rotation: scene.Turn(pose.Rotation)}
	if d.send(&pb.Input{Action: &pb.Input_Grab{Grab: grab}}) {
		h.held, h.confirmed, h.grabbedAt = thing.ID, false, now
		h.sent, h.nextAt = pose, now+inputPeriod-slack
	}
}

// fire does what a trigger does with nothing to grab.
func (d *driver) fire(side view.Side) {
	c := d.controls.Hands[side]
	switch {
	case !c.Tracked || d.hands[side].held != 0:
	case d.me.Rides != 0 && !d.me.Seated:
		d.send(&pb.Input{Action: &pb.Input_Grab{Grab: &pb.Grab{Hand: hands[side], Thing: uint32(d.me.Rides), SeenTick: d.view.Tick}}})
	case d.view.Shooting:
		aim := Within(d.space(), c.Aim)
		shot := &pb.Shoot{Hand: hands[side], SeenTick: d.view.Tick, Origin: scene.Millis(aim.Position), Direction: scene.Millis(aim.Rotation.Rotate(forward).Mul(100))}
		if d.controls.Desk {
			shot.Muzzle = scene.Millis(Within(d.space(), c.Grip).Position)
		}
		d.send(&pb.Input{Action: &pb.Input_Shoot{Shoot: shot}})
	case d.view.Regions && !d.controls.Desk:
		d.hands[side].influencing = true
	}
}

func (d *driver) heldPose(h *hand) view.Pose {
	pose := Within(d.space(), h.holding())
	pose.Position = capped(pose.Position, holdRange)
	return pose
}

// carry moves what a hand holds, and notices when the world has taken it away.
func (d *driver) carry(now time.Duration, side view.Side) {
	h := &d.hands[side]
	if h.held == 0 {
		return
	}
	if d.me.Rides == h.held {
		// That grab was of a seat or a vehicle, so the hand is free.
		h.held = 0
		return
	}
	if d.me.Holds[side] == h.held {
		h.confirmed = true
	} else if h.confirmed || now-h.grabbedAt > grabPatience {
		// The grab may only be stalled, so it is undone in case it still arrives.
		h.swing.forget()
		d.release(side)
		return
	}
	pose := d.heldPose(h)
	still := pose.Position.Sub(h.sent.Position).Len() < 0.001 && mgl32.Abs(pose.Rotation.Dot(h.sent.Rotation)) > 0.99999
	if still || now < h.nextAt {
		return
	}
	if d.send(&pb.Input{Action: &pb.Input_Hold{Hold: &pb.Hold{Hand: hands[side], Position: scene.Millis(pose.Position), Rotation: scene.Turn(pose.Rotation)}}}) {
		h.sent, h.nextAt = pose, now+inputPeriod-slack
	}
}

func (d *driver) release(side view.Side) {
	h := &d.hands[side]
	if h.held == 0 {
		return
	}
	velocity := h.swing.velocity(h.distance).Add(h.aim.Rotation.Rotate(forward).Mul(d.controls.Hands[side].Throw))
	velocity = capped(d.space().Rotation.Rotate(velocity), throwSpeed)
	d.send(&pb.Input{Action: &pb.Input_Release{Release: &pb.Release{Hand: hands[side], Velocity: scene.Millis(velocity)}}})
	h.held = 0
}
