package bots

import (
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/format/motion"
	"github.com/tandem-vr/tandem/scene/view"
)

// How fast each part closes on where it should be, in shares of the gap a second.
const (
	turnRate = 6
	gazeRate = 8
	limbRate = 12
)

// maxNeck is how far the head turns from the body, in radians.
const maxNeck = 1.1

var (
	up    = mgl32.Vec3{0, 1, 0}
	right = mgl32.Vec3{1, 0, 0}
	ahead = mgl32.Vec3{0, 0, -1}
)

// gesture is what the arms are doing.
type gesture uint8

const (
	resting gesture = iota
	waving
	pointing
	reaching
	catching
	carrying
	windingUp
	throwing
	cheering
)

// posture is what a mind asks of its body. Points are offset from the floor under it.
type posture struct {
	facing  mgl32.Vec3
	gaze    mgl32.Vec3
	gesture gesture
	// point is what is reached for or pointed at.
	point mgl32.Vec3
	speed float32
}

// body moves a head and hands smoothly towards a posture.
type body struct {
	height float32
	// recording, if set, moves them instead, starting at from.
	recording *motion.Recording
	from      time.Duration

	at               time.Duration
	yaw, neck, pitch float32
	stride, crouch   float32
	// hands are in the body's own axes.
	hands [2]mgl32.Vec3
	tilts [2]float32
	rig   view.Rig
}

func (b *body) move(now time.Duration, p posture) view.Rig {
	dt := float32((now - b.at).Seconds())
	b.at = now
	ease := func(rate float32) float32 { return 1 - float32(math.Exp(float64(-rate*dt))) }
	if flat(p.facing).Len() > 0.01 {
		b.yaw = wrap(b.yaw + wrap(yawOf(p.facing)-b.yaw)*ease(turnRate))
	}
	turn := mgl32.QuatRotate(b.yaw, up)
	if b.recording != nil {
		b.rig = turned(b.recording.At(b.from+now), turn)
		return b.rig
	}

	var crouch float32
	if p.gesture == reaching {
		crouch = mgl32.Clamp(0.8-p.point.Y(), 0, 0.55)
	}
	b.crouch += (crouch - b.crouch) * ease(gazeRate)
	b.stride = wrap(b.stride + dt*p.speed*3.6)
	seconds := float32(math.Mod(now.Seconds(), 200*math.Pi))
	eyes := b.height - b.crouch + 0.012*p.speed*sin(2*b.stride) + 0.004*sin(1.7*seconds)
	look := p.gaze.Sub(up.Mul(eyes))
	b.neck += (mgl32.Clamp(wrap(yawOf(look)-b.yaw), -maxNeck, maxNeck) - b.neck) * ease(gazeRate)
	b.pitch += (mgl32.Clamp(atan2(look.Y(), flat(look).Len()), -0.8, 0.7) - b.pitch) * ease(gazeRate)
	rig := view.Rig{Head: view.Pose{
		Position: mgl32.Vec3{0, eyes, -0.4 * b.crouch},
		Rotation: mgl32.QuatRotate(b.neck, up).Mul(mgl32.QuatRotate(b.pitch, right)),
	}}
	for side := range rig.Hands {
		place, tilt, shape := b.arm(view.Side(side), p, turn.Inverse().Rotate(p.point), seconds)
		b.hands[side] = b.hands[side].Add(place.Sub(b.hands[side]).Mul(ease(limbRate)))
		b.tilts[side] += (tilt - b.tilts[side]) * ease(limbRate)
		rig.Hands[side] = view.Hand{Pose: view.Pose{Position: b.hands[side], Rotation: mgl32.QuatRotate(b.tilts[side], right)}, Tracked: true, Shape: shape}
		if shape == view.Wave {
			// The palm faces whoever is waved at.
			rig.Hands[side].Rotation = rig.Hands[side].Rotation.Mul(mgl32.QuatRotate(-math.Pi/2, ahead))
		}
	}
	b.rig = turned(rig, turn)
	return b.rig
}

// arm returns where a hand belongs in the body's axes, how far its fingers tilt up, and their shape.
func (b *body) arm(side view.Side, p posture, point mgl32.Vec3, seconds float32) (mgl32.Vec3, float32, view.Shape) {
	out := float32(2*int(side) - 1)
	shoulder := mgl32.Vec3{0.2 * out, b.height - b.crouch - 0.27, -0.3 * b.crouch}
	from := func(x, y, z float32) mgl32.Vec3 { return shoulder.Add(mgl32.Vec3{x * out, y, z}) }
	switch {
	case p.gesture == catching:
		return from(0.02, -0.05, -0.45), 0.9, view.Open
	case p.gesture == cheering:
		return from(0.14, 0.48+0.07*sin(11*seconds), -0.1), 1.4, view.Fist
	case side == view.Left:
	case p.gesture == waving:
		return from(0.2+0.17*sin(10*seconds), 0.38, -0.2), 1.45, view.Wave
	case p.gesture == pointing:
		arm := capped(point.Sub(shoulder), 0.6)
		return shoulder.Add(arm), atan2(arm.Y(), flat(arm).Len()), view.Point
	case p.gesture == reaching:
		return shoulder.Add(capped(point.Sub(shoulder), 0.75)), -0.7, view.Open
	case p.gesture == carrying:
		return from(0.05, -0.25, -0.5), 0.2, view.Fist
	case p.gesture == windingUp:
		return from(0.25, 0.2, 0.15), 1.2, view.Fist
	case p.gesture == throwing:
		return from(0.02, 0.15, -0.65), 0.3, view.Open
	}
	swing := out * sin(b.stride) * min(p.speed*0.13, 0.3)
	return from(0.1, -0.55+0.3*mgl32.Abs(swing), -0.08-swing), -0.9 + 2*swing, view.Open
}

func turned(rig view.Rig, turn mgl32.Quat) view.Rig {
	for _, pose := range []*view.Pose{&rig.Head, &rig.Hands[0].Pose, &rig.Hands[1].Pose} {
		*pose = view.Pose{Position: turn.Rotate(pose.Position), Rotation: turn.Mul(pose.Rotation)}
	}
	return rig
}
