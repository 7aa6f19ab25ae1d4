// Package vehicle moves things that players ride: bicycles, which they steer,
// and tours, which follow a curve.
package vehicle

import (
	"math"

	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/snap"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

const (
	gravity   = 9.81 // m/s²
	wheelbase = 1.1  // m
	// Accelerations, in m/s². Cornering is the most across the wheels: it gives a lean of 27°.
	pedalling = 3.5
	braking   = 7
	coasting  = 0.35
	parking   = 4
	cornering = 5
	skidding  = 8
	// air slows a bicycle by this times the square of its speed.
	air = 0.006
	// backing is the speed of pushing it backwards, and fastest the most that it ever has, in m/s.
	backing = 1.2
	fastest = 60
	// The handlebars turn by at most lock radians, and cover steering of the way to where they are wanted in a second.
	lock     = 0.7
	steering = 8
	leaning  = 7
	// standLean is how far a parked bicycle leans on its stand, in radians.
	standLean = 0.12
	// falling is its speed over a drop, in m/s.
	falling = 6
	bounce  = 0.4
)

// Road is what a bicycle rides on.
type Road struct {
	Scenery *physics.Scenery
	// Allows says whether it may be at a point, such as within bounds and out of the water. Nil allows all.
	Allows func(vec.Vec) bool
}

// Bicycle stands on the floor at Position, and faces along Heading.
type Bicycle struct {
	Position vec.Vec
	Heading  float64
	// Speed is along the heading, and Skid to its right, in m/s.
	Speed, Skid float64
	// Steer and Lean are in radians, to the left.
	Steer, Lean float64
}

// Rotation is its heading and its lean. A rider's view should take the heading alone.
func (b *Bicycle) Rotation() vec.Quat {
	return vec.Yaw(b.Heading).Mul(vec.AxisAngle(vec.Vec{Z: 1}, b.Lean))
}

func (b *Bicycle) axes() (forward, right vec.Vec) {
	forward = vec.Forward(b.Heading)
	return forward, vec.New(-forward.Z, 0, forward.X)
}

func (b *Bicycle) Velocity() vec.Vec {
	forward, right := b.axes()
	return forward.Scale(b.Speed).AddScaled(right, b.Skid)
}

func (b *Bicycle) setVelocity(v vec.Vec) {
	forward, right := b.axes()
	v = v.Limit(fastest)
	b.Speed, b.Skid = v.Dot(forward), v.Dot(right)
}

// towards moves a number by at most rate for dt.
func towards(from, to, rate, dt float64) float64 {
	most := vec.Mul(rate, dt)
	return from + vec.Clamp(to-from, -most, most)
}

// Ride advances a bicycle whose rider wants a velocity. They steer towards it
// and pedal up to its speed. With none they coast; with one behind them they
// brake, and then back up. It returns how hard the bicycle hit something, in m/s.
func (b *Bicycle) Ride(road Road, wanted vec.Vec, dt float64) (bump float64) {
	forward, right := b.axes()
	pace, ahead, aside := wanted.Flat().Len(), wanted.Dot(forward), -wanted.Dot(right)
	steer := 0.0
	switch {
	case pace == 0:
		b.Speed = towards(b.Speed, 0, coasting+vec.Mul(air, vec.Mul(b.Speed, b.Speed)), dt)
	case ahead < vec.Mul(pace, -0.65), b.Speed < 0 && ahead < vec.Mul(pace, -0.1):
		// Once backing, it goes on until it has swung well round, or it would dither.
		b.Speed = towards(b.Speed, -backing, braking, dt)
		steer = aside / pace
	default:
		// A rider eases off for a sharp turn.
		b.Speed = towards(b.Speed, vec.Mul(pace, 0.7)+vec.Mul(ahead, 0.3), pedalling, dt)
		steer = vec.Atan2(aside, ahead)
	}
	if b.Speed < 0 {
		// Backwards, the handlebars swing the front the other way.
		steer = -steer
	}
	most := min(lock, vec.Atan2(cornering*wheelbase, vec.Mul(b.Speed, b.Speed)))
	steer = vec.Mul(vec.Clamp(steer+steer, -1, 1), most)
	b.Steer += vec.Mul(steer-b.Steer, vec.Mul(steering, dt))
	return b.roll(road, 0, dt)
}

// Park advances a bicycle with no rider, which stops and leans on its stand.
func (b *Bicycle) Park(road Road, dt float64) (bump float64) {
	if b.Speed == 0 && b.Skid == 0 && b.Lean == standLean {
		return 0
	}
	b.Speed, b.Steer = towards(b.Speed, 0, parking, dt), towards(b.Steer, 0, 1, dt)
	return b.roll(road, standLean, dt)
}

func (b *Bicycle) roll(road Road, lean, dt float64) (bump float64) {
	sin, cos := vec.SinCos(b.Steer)
	turning := vec.Mul(b.Speed, sin/cos) / wheelbase
	b.Heading = vec.Wrap(b.Heading + vec.Mul(turning, dt))
	b.Skid = towards(b.Skid, 0, skidding, dt)
	// It leans so that its weight and the turn pull along its frame.
	lean += vec.Atan2(vec.Mul(b.Speed, turning), gravity)
	if math.Abs(lean-b.Lean) < 1e-3 {
		b.Lean = lean
	}
	b.Lean += vec.Mul(lean-b.Lean, vec.Mul(leaning, dt))

	// The leading wheel meets things first, and the rest follows as far as it got.
	velocity, from := b.Velocity(), b.Position
	wheel := road.Scenery.Walk(from, vec.Forward(b.Heading).Scale(math.Copysign(wheelbase/2, b.Speed)))
	by := road.Scenery.Walk(wheel, velocity.Scale(dt)).Sub(wheel)
	by.Y = -vec.Mul(falling, dt)
	to := road.Scenery.Walk(from, by)
	if road.Allows != nil && !road.Allows(to) && road.Allows(from) {
		to = from
	}
	b.Position = to
	if lost := velocity.AddScaled(to.Sub(from).Flat(), -1/dt).Limit(velocity.Len()); lost.LenSqr() > 1e-6 {
		b.setVelocity(velocity.AddScaled(lost, -(1 + bounce)).Limit(velocity.Len()))
		return lost.Len()
	}
	if b.Speed != 0 {
		// It slows uphill and gains speed downhill. A kerb or a drop counts as no steeper than one in two.
		slope := vec.Clamp((to.Y-from.Y)/vec.Mul(b.Speed, dt), -0.5, 0.5)
		b.Speed = vec.Clamp(b.Speed-vec.Mul(slope, vec.Mul(gravity/2, dt)), -fastest, fastest)
	}
	return 0
}

// Collide makes two bicycles bounce if they are within apart of each other. It returns how hard they hit, in m/s.
func Collide(a, b *Bicycle, apart float64) (bump float64) {
	velocity := b.Velocity()
	change, bump := a.meet(b.Position, velocity, apart)
	if change != (vec.Vec{}) {
		a.setVelocity(a.Velocity().AddScaled(change, 0.5))
		b.setVelocity(velocity.AddScaled(change, -0.5))
	}
	return bump
}

// Rebound makes a bicycle bounce off something that does not give way, such as a tour.
func (b *Bicycle) Rebound(position, velocity vec.Vec, apart float64) (bump float64) {
	change, bump := b.meet(position, velocity, apart)
	if change != (vec.Vec{}) {
		b.setVelocity(b.Velocity().Add(change))
	}
	return bump
}

// meet returns the change of relative velocity that parts the bicycle from something.
func (b *Bicycle) meet(position, velocity vec.Vec, apart float64) (change vec.Vec, bump float64) {
	// Two that overlap part at this many times their overlap a second.
	const parting = 4
	away := b.Position.Sub(position)
	overlap := apart - away.Flat().Len()
	if overlap <= 0 || math.Abs(away.Y) > physics.WalkerHeight {
		return change, 0
	}
	normal := away.Flat().Unit()
	if normal == (vec.Vec{}) {
		normal.X = 1
	}
	closing := velocity.Sub(b.Velocity()).Dot(normal)
	needed := closing + max(vec.Mul(bounce, closing), vec.Mul(parting, overlap))
	return normal.Scale(max(needed, 0)), max(closing, 0)
}

func WriteBicycle(out *snap.Writer, b Bicycle) {
	out.Vec(b.Position)
	for _, f := range [...]float64{b.Heading, b.Speed, b.Skid, b.Steer, b.Lean} {
		out.Float(f)
	}
}

func ReadBicycle(in *snap.Reader) Bicycle {
	return Bicycle{
		Position: in.Vec(), Heading: in.Float(), Speed: in.Float(), Skid: in.Float(),
		Steer: in.Between(-1, 1), Lean: in.Between(-2, 2),
	}
}
