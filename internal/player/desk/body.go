package desk

import (
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	maxPitch = 1.5
	// A held thing moves wheelReach metres for a notch of the wheel, or keyReach metres a second.
	wheelReach, keyReach = 0.35, 4
	// aimStart keeps a thing that is held on the line of sight this many metres clear of the eyes.
	aimStart = 0.8
	waveTime = 1600 * time.Millisecond
	// longestStep keeps a stalled frame from spinning the player round.
	longestStep = 250 * time.Millisecond
)

// Pilot is the part of a pilot that a body works.
type Pilot interface {
	Set(pilot.Controls)
	State() pilot.State
	Reach(side view.Side, metres float32)
}

// Body is the head and hands of a player who sits at a desk.
type Body struct {
	// Yaw and Pitch are where the player looks, in radians to the left and up.
	Yaw, Pitch float32
	// Sensitivity multiplies turning.
	Sensitivity float32
	InvertLook  bool
	// Shoulder is where the line of sight passes the head, in a view from behind.
	Shoulder mgl32.Vec3
	// Placed, unless nil, puts a hand and what it holds at a point of tracking space.
	Placed [2]*mgl32.Vec3
	// Spot, unless nil, is the point of tracking space that a pointing hand points at.
	Spot *mgl32.Vec3

	// Aiming keeps the right arm out along the line of sight, as for a shot or a stroke of the pen.
	Aiming bool

	now, waveEnd time.Time
	grips        [2]grip
	// raised is how far each hand has moved from rest to its task, from 0 to 1.
	raised [2]float32
}

// Drive acts on one frame's intent, and returns what the controls then do.
func (b *Body) Drive(p Pilot, now time.Time, in *Intent) pilot.State {
	elapsed := float32(min(now.Sub(b.now), longestStep).Seconds())
	b.now = now
	b.Turn(in, elapsed)
	if in.Pressed(Wave) {
		b.waveEnd = now.Add(waveTime)
	}

	c := pilot.Controls{Desk: true, Run: in.Held(Run), Head: view.Pose{Position: mgl32.Vec3{0, pilot.EyeHeight, 0}, Rotation: b.Look()}}
	for side, action := range [...]Action{view.Left: LeftHand, view.Right: RightHand} {
		throw := b.grips[side].step(now, in.Buttons[action], in.Pressed(PutDown))
		c.Hands[side] = b.hand(view.Side(side), c.Head, in, elapsed)
		c.Hands[side].Throw = throw
	}
	c.Hands[view.Left].Stick = in.Walk
	if in.Walk.Len() > 1 {
		c.Hands[view.Left].Stick = in.Walk.Normalize()
	}
	c.Hands[view.Right].Primary = in.Pressed(Rumble)
	p.Set(c)

	// A hand that got nothing opens at once, so that a press in the very next frame counts.
	state, again := p.State(), c.Hands[view.Right].Primary
	for side := range b.grips {
		if b.grips[side].stage != open && state.Hands[side].Held == 0 {
			b.grips[side].stage, c.Hands[side].Trigger, again = open, 0, true
		}
		reach := in.Wheel*wheelReach + in.Axis(Nearer, Farther)*keyReach*elapsed
		if b.Placed[side] != nil {
			reach = -math.MaxFloat32
		}
		p.Reach(view.Side(side), reach)
	}
	if again {
		c.Hands[view.Right].Primary = false
		p.Set(c)
	}
	return state
}

// Turn moves the head, over some seconds.
func (b *Body) Turn(in *Intent, elapsed float32) {
	turn := in.Look.Add(in.Turn.Mul(stickTurn * elapsed)).Mul(b.Sensitivity)
	if b.InvertLook {
		turn[1] = -turn[1]
	}
	b.Yaw = float32(math.Remainder(float64(b.Yaw-turn[0]), 2*math.Pi))
	b.Pitch = mgl32.Clamp(b.Pitch+turn[1], -maxPitch, maxPitch)
}

// Axis is -1, 0 or 1, by which of two opposite actions is held.
func (i *Intent) Axis(less, more Action) float32 { return axis(i.Held(less), i.Held(more)) }

// Look is the head's rotation.
func (b *Body) Look() mgl32.Quat { return turned(b.Yaw, b.Pitch) }

// Charge is the strength of the throw being wound up, from 0 to 1.
func (b *Body) Charge() float32 {
	return max(b.grips[view.Left].charge(b.now), b.grips[view.Right].charge(b.now))
}

// Relax keeps hold of whatever is held but forgets any press, for when a menu takes the buttons.
func (b *Body) Relax() {
	for side := range b.grips {
		if b.grips[side].stage != open {
			b.grips[side].stage = carrying
		}
	}
}

func turned(yaw, pitch float32) mgl32.Quat {
	return mgl32.QuatRotate(yaw, mgl32.Vec3{0, 1, 0}).Mul(mgl32.QuatRotate(pitch, mgl32.Vec3{1, 0, 0}))
}

// palmDown rolls a hand, by 1 for the right and -1 for the left.
func palmDown(share float32) mgl32.Quat {
	return mgl32.QuatRotate(share*math.Pi/2, mgl32.Vec3{0, 0, 1})
}

func (b *Body) hand(side view.Side, head view.Pose, in *Intent, elapsed float32) pilot.Hand {
	g, out := &b.grips[side], float32(2*int(side)-1)
	h := pilot.Hand{Tracked: true}
	// The task is a pose relative to the head.
	task := view.Pose{Position: mgl32.Vec3{0.27 * out, -0.27, -0.62 + 0.2*g.charge(b.now)}, Rotation: mgl32.QuatIdent()}
	aim := view.Pose{Position: b.Shoulder.Sub(mgl32.Vec3{0, 0, aimStart}), Rotation: mgl32.QuatIdent()}
	toward := float32(1)
	switch {
	case g.stage != open:
		h.Trigger = 1
		// Two things held at once stay apart.
		if side == view.Left && g.stage != reaching && b.grips[view.Right].stage != open {
			aim.Position[0] -= 0.7
		}
	case side == view.Left && b.now.Before(b.waveEnd):
		swing := float32(math.Sin(b.waveEnd.Sub(b.now).Seconds() * 11))
		h.Shape = view.Wave
		task = view.Pose{Position: mgl32.Vec3{-0.33 + 0.07*swing, 0.06, -0.48}, Rotation: mgl32.QuatRotate(-0.4*swing, mgl32.Vec3{0, 0, 1}).Mul(turned(0, 1.45)).Mul(palmDown(out))}
	case side == view.Right && in.Held(Point):
		h.Shape = view.Point
		task = view.Pose{Position: mgl32.Vec3{0.2, -0.2, -0.56}, Rotation: palmDown(0.5 * out)}
	case side == view.Right && b.Aiming:
		h.Shape = view.Fist
	default:
		toward = -1
	}
	b.raised[side] = mgl32.Clamp(b.raised[side]+toward*elapsed*7, 0, 1)
	rest := pilot.Within(
		view.Pose{Position: head.Position, Rotation: turned(b.Yaw, b.Pitch*0.6)},
		view.Pose{Position: mgl32.Vec3{0.3 * out, -0.35, -0.54}, Rotation: turned(0.15*out, 0.2)})
	// An arm turns at the shoulder, so it cannot reach as far above the eyes as before them.
	task.Position[2] += 0.2 * max(float32(math.Sin(float64(b.Pitch))), 0)
	h.Grip, h.Lowered = rest.Blend(pilot.Within(head, task), b.raised[side]), 1-b.raised[side]
	h.Aim = pilot.Within(head, aim)
	if h.Shape == view.Point && b.Spot != nil && *b.Spot != h.Grip.Position {
		// The hand is beside the line of sight, so it turns in to meet it.
		h.Grip.Rotation = mgl32.QuatBetweenVectors(h.Grip.Rotation.Rotate(forward), b.Spot.Sub(h.Grip.Position)).Mul(h.Grip.Rotation)
	}
	if place := b.Placed[side]; place != nil {
		h.Grip.Position = *place
	}
	return h
}
