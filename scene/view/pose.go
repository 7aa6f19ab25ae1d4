package view

import "github.com/go-gl/mathgl/mgl32"

// Pose is a place and a rotation.
type Pose struct {
	Position mgl32.Vec3
	Rotation mgl32.Quat
}

// Side indexes a pair of hands.
type Side uint8

// The two sides.
const (
	Left Side = iota
	Right
)

// Shape is what a hand's fingers are doing.
type Shape uint8

// The shapes of a hand.
const (
	Open Shape = iota
	Fist
	Point
	Wave
)

// Hand is a grip pose: the fingers point along its -z.
type Hand struct {
	Pose
	Tracked bool
	Shape   Shape
}

// Rig is a head and two hands, offset from the floor under their player and
// along the world's axes.
type Rig struct {
	Head  Pose
	Hands [2]Hand
}

// Blend returns the pose a fraction t of the way to next.
func (p Pose) Blend(next Pose, t float32) Pose {
	if p.Rotation.Dot(next.Rotation) < 0 {
		next.Rotation = next.Rotation.Scale(-1)
	}
	return Pose{lerp(p.Position, next.Position, t), mgl32.QuatNlerp(p.Rotation, next.Rotation, t)}
}

// Blend returns the rig a fraction t of the way to next.
func (r Rig) Blend(next Rig, t float32) Rig {
	r.Head = r.Head.Blend(next.Head, t)
	for side, hand := range next.Hands {
		if hand.Tracked && r.Hands[side].Tracked {
			r.Hands[side].Pose = r.Hands[side].Blend(hand.Pose, t)
		}
	}
	return r
}

func lerp(a, b mgl32.Vec3, t float32) mgl32.Vec3 {
	return mgl32.Vec3{a[0] + (b[0]-a[0])*t, a[1] + (b[1]-a[1])*t, a[2] + (b[2]-a[2])*t}
}
