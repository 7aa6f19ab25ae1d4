package physics

import (
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// Limits. A shape beyond them is brought within them.
const (
	MaxBodies  = 1 << 17
	MaxSpheres = 255
	minRadius  = 0.001 // m
	maxRadius  = 100   // m, and the furthest that a sphere is from its body's centre
	minMass    = 0.001 // kg
	maxMass    = 1e6   // kg
	maxSpeed   = 100   // m/s
	maxSpin    = 400   // rad/s
)

// ID names a body for as long as it exists. 0 is the scenery.
type ID uint32

// Sphere is part of a shape. Its centre is relative to the body's.
type Sphere struct {
	Centre vec.Vec
	Radius float64
}

// Shape is what a body is made of. It balances about the middle of its spheres.
type Shape struct {
	Spheres []Sphere
	// Round, unless 0, makes it a box to other bodies, so that it has flat faces to stack on.
	// The box is all that lies within Round of one whose half sizes are Core, about where it balances.
	Core  vec.Vec
	Round float64
	// Mass is in kg. With none, the body is a pusher: it moves others, and nothing moves it.
	Mass float64
	// Two bodies meet with the lesser Friction and the lesser Bounce. Against
	// scenery and pushers a body has its own.
	Friction, Bounce float64
	// Drag is the share of its velocity and spin that the body loses in a second.
	Drag float64
	// Rolling is the resistance to rolling, as a share of the load.
	Rolling float64
	// Skin, unless 0, makes a deformable ball of this radius. Its core is the one sphere, about the origin.
	Skin float64
}

// Ball returns the shape of a ball to play with.
func Ball(radius, mass float64) Shape {
	return Shape{Spheres: []Sphere{{Radius: radius}}, Mass: mass, Friction: 0.6, Bounce: 0.6, Drag: 0.1, Rolling: 0.06}
}

// Fill makes a shape the box that its spheres fill. If sharp, it gains a small sphere in each corner.
func (s *Shape) Fill(centre, half vec.Vec, sharp bool) {
	s.Round = s.Spheres[0].Radius
	if sharp {
		s.Round = vec.Mul(s.Round, 1.0/8)
	}
	s.Core = vec.New(max(half.X-s.Round, 0), max(half.Y-s.Round, 0), max(half.Z-s.Round, 0))
	if !sharp {
		return
	}
	for _, x := range [...]float64{-s.Core.X, s.Core.X} {
		for _, y := range [...]float64{-s.Core.Y, s.Core.Y} {
			for _, z := range [...]float64{-s.Core.Z, s.Core.Z} {
				s.Spheres = append(s.Spheres, Sphere{centre.Add(vec.New(x, y, z)), s.Round})
			}
		}
	}
}

func (s *Shape) equal(t *Shape) bool {
	return s == t || s.Mass == t.Mass && s.Friction == t.Friction && s.Bounce == t.Bounce &&
		s.Drag == t.Drag && s.Rolling == t.Rolling && s.Skin == t.Skin && s.Core == t.Core && s.Round == t.Round && slices.Equal(s.Spheres, t.Spheres)
}

// form is a shape with all that follows from it. Bodies share forms, which never change.
type form struct {
	Shape
	// radius bounds the spheres and the skin. A round form is one sphere about the origin.
	radius float64
	round  bool
	// centre is the centre of mass, and rollRadius the radius on which it rolls.
	centre     vec.Vec
	rollRadius float64
	// inertia is the mean over the three axes: exact for a ball, and free of gyroscopic wobble.
	inertia, perMass, perInertia float64
}

func newForm(s Shape) *form {
	s.Spheres = slices.Clone(s.Spheres[:min(len(s.Spheres), MaxSpheres)])
	if len(s.Spheres) == 0 {
		s.Spheres = []Sphere{{}}
	}
	s.Friction, s.Bounce = vec.Clamp(s.Friction, 0, 10), vec.Clamp(s.Bounce, 0, 1)
	s.Drag, s.Rolling = vec.Clamp(s.Drag, 0, 50), vec.Clamp(s.Rolling, 0, 1)
	f := &form{Shape: s}
	var volume, moment float64
	for i := range s.Spheres {
		p := &s.Spheres[i]
		p.Radius = vec.Clamp(p.Radius, minRadius, maxRadius)
		p.Centre = p.Centre.Clamp(-maxRadius, maxRadius)
		f.radius = max(f.radius, p.Centre.Len()+p.Radius)
		f.rollRadius = max(f.rollRadius, p.Radius)
		sqr := vec.Mul(p.Radius, p.Radius)
		cube := vec.Mul(sqr, p.Radius)
		volume, f.centre = volume+cube, f.centre.AddScaled(p.Centre, cube)
		moment += vec.Mul(cube, vec.Mul(2.0/5, sqr)+vec.Mul(2.0/3, p.Centre.LenSqr()))
	}
	f.centre = f.centre.Scale(1 / volume)
	spread := max(moment/volume-vec.Mul(2.0/3, f.centre.LenSqr()), 2.0/5*minRadius*minRadius)
	if f.Round = vec.Clamp(s.Round, 0, maxRadius); f.Round > 0 {
		f.Core = s.Core.Clamp(0, maxRadius)
		f.radius, f.rollRadius = max(f.radius, f.centre.Len()+f.Core.Len()+f.Round), f.Round
	}
	f.round = f.Round == 0 && len(s.Spheres) == 1 && s.Spheres[0].Centre == vec.Vec{}
	f.Mass, f.Skin = 0, 0
	if s.Skin > f.radius && f.round && s.Mass > 0 {
		f.Skin = min(s.Skin, maxRadius)
		f.radius, f.rollRadius = f.Skin, f.Skin
	}
	if s.Mass > 0 {
		f.Mass = vec.Clamp(s.Mass, minMass, maxMass)
		f.inertia = vec.Mul(f.Mass, spread)
		f.perMass, f.perInertia = 1/f.Mass, 1/f.inertia
	}
	return f
}

// Body is a moving thing. Its Velocity and Spin may be set between steps, which wakes it.
type Body struct {
	// Velocity is that of its centre of mass.
	Velocity vec.Vec
	// Spin is an axis of the world times radians a second.
	Spin vec.Vec
	// perMass and perInertia are 0 in a step that cannot push the body.
	perMass, perInertia float64

	Position vec.Vec
	Rotation vec.Quat
	form     *form
	skin     *skin
	ID       ID
	// Bodies with the same Group, other than 0, pass through each other.
	Group uint32
	// Ghost makes the body weightless, and lets it pass through everything.
	Ghost bool

	// driven is set by Drive for the next step.
	driven bool
	// still counts the steps for which the body has hardly moved, up to sleepSteps.
	still  uint8
	asleep bool
	// memory is 1 + where its first contact is in World.memory, or 0.
	memory int32

	// The rest lasts for one step.
	// A body that moves is free unless it is a pusher or a ghost.
	moves, free, held, islandAwake, touched, paired bool
	// unsettled is the last pass of the solver that must visit the body.
	unsettled uint8
	// remembered counts the contacts that this step has kept for it in World.memory.
	remembered uint8
	// presses is 1 + where the first thing that touches its skin is in World.presses, or 0.
	presses int32
	// A step moves the body by Velocity*dt + curve + shift. The integrator gives
	// curve; impacts part of the way through the step, and overlaps, give shift.
	acceleration, curve, shift vec.Vec
	// This makes a body four whole cache lines, of which the solver mostly reads the first.
	_ [16]byte
}

// Radius bounds the body about its position.
func (b *Body) Radius() float64 { return b.form.radius }

func (b *Body) Mass() float64 { return b.form.Mass }

// Shape returns what the body is made of. Its spheres must not be changed.
func (b *Body) Shape() Shape { return b.form.Shape }

func (b *Body) setForm(f *form) {
	b.form = f
	if f.Skin == 0 {
		b.skin = nil
	} else if b.skin == nil {
		b.skin = new(skin)
	}
}

// arm returns the offset of one of the body's spheres, along the world's axes.
func (b *Body) arm(sphere int) vec.Vec {
	if b.form.round {
		return vec.Vec{}
	}
	return b.Rotation.Rotate(b.form.Spheres[sphere].Centre)
}

// balance returns the offset of the body's centre of mass, along the world's axes.
func (b *Body) balance() vec.Vec {
	if b.form.round {
		return vec.Vec{}
	}
	return b.Rotation.Rotate(b.form.centre)
}
