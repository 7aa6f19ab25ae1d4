// Package physics moves bodies, which are groups of spheres, among scenery that
// stands still. The same calls give the same bits on every machine: see package vec.
//
// A step has four stages.
//
//  1. Neighbours. The bodies are sorted into a uniform grid. Those that are near each other sleep and wake together.
//  2. Forces. Euler or RK4 says where each body would end the step.
//  3. Bounces. Whatever would meet on the way collides at the moment of meeting, so nothing passes through
//     anything, and a bounce reaches e² of its height wherever in a tick it falls.
//  4. Resting contacts. Sequential impulses, starting from the last step's, stop what is still closing. Overlaps are
//     parted by moving the bodies, not by giving them speed. Under gravity that can lift a ball by a hair, which is
//     the only way in which a step without a force adds energy. Boxes meet face to face, by the separating axis
//     test, and contacts of bodies that are not balls get more passes, so that they come to rest and stack.
package physics

import (
	"slices"
	"sort"

	"github.com/tandem-vr/tandem/scene/internal/grid"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// Grip is how touching bodies act on each other along their surfaces.
type Grip uint8

const (
	Frictionless Grip = iota
	// Sliding is friction that turns nothing.
	Sliding
	// Spinning is friction with its angular effects.
	Spinning
)

// Integrator is how forces become motion.
type Integrator uint8

const (
	// Euler is first order: it changes the velocity, and then moves by the new one. It is exact for gravity.
	Euler Integrator = iota
	RK4
)

// Laws may be changed between steps. They are part of a snapshot.
type Laws struct {
	// Gravity is in m/s², downwards.
	Gravity    float64
	Grip       Grip
	Integrator Integrator
	// FollowTravel turns each body as if it rolled the way that it goes, whatever its spin.
	FollowTravel bool
	NoSleep      bool
}

// Field accelerates bodies by where they are. Whoever changes one wakes the bodies in it.
type Field interface {
	Acceleration(position vec.Vec, mass float64) vec.Vec
}

// Impact is two things meeting, for sounds and haptics.
type Impact struct {
	// B is 0 for the scenery.
	A, B  ID
	Point vec.Vec
	// Speed is how fast they closed, in m/s.
	Speed float64
	// Impulse is what A got, in N·s. B got the opposite.
	Impulse vec.Vec
}

// World is bodies among scenery.
type World struct {
	Laws
	// Field may be nil. It is not part of a snapshot.
	Field Field
	// Recoil is for a world whose other bodies are moved elsewhere. A body that a step
	// may not move then bounces with its own mass, and its velocity changes. It is not part of a snapshot.
	Recoil bool

	scenery *Scenery
	// bodies ascend by ID.
	bodies []Body
	// memory holds the last step's contacts, from which the solver starts.
	memory []remembered
	// disturbed wakes everything at the next step: a sleeper may have lost its support.
	disturbed bool

	// The rest is working space, and no part of the state.
	recent   [8]*form
	grid     grid.Grid
	contacts []contact
	deep     []*contact
	impacts  []Impact
	near     []int32
	islands  []int32
	older    []remembered
	presses  []press
	touches  []Touch
	skinned  []*Body
	spheres  []Sphere
	corners  []corner
	ground   Body
	// lastWork is where a step stops checking paths against solids, and fast bodies stay where they are.
	lastWork int
	dt       float64
}

// NewWorld returns an empty world with the laws of Earth.
func NewWorld(scenery *Scenery) *World {
	w := &World{Laws: Laws{Gravity: 9.81, Grip: Spinning}, scenery: scenery}
	w.ground.form = newForm(Shape{})
	return w
}

func (w *World) Scenery() *Scenery { return w.scenery }

// Bodies returns all the bodies, by ascending ID. It is valid until the next Add or Remove.
func (w *World) Bodies() []Body { return w.bodies }

// Impacts returns the first few hundred of the last step's. It is valid until the next step.
func (w *World) Impacts() []Impact { return w.impacts }

func (w *World) find(id ID) (int, bool) {
	if n := len(w.bodies); n == 0 || w.bodies[n-1].ID < id {
		return n, false
	}
	// Not slices.BinarySearchFunc, which copies each body that it looks at.
	i := sort.Search(len(w.bodies), func(i int) bool { return w.bodies[i].ID >= id })
	return i, w.bodies[i].ID == id
}

// Body returns a body, or nil. It is valid until the next Add or Remove.
func (w *World) Body(id ID) *Body {
	if i, found := w.find(id); found {
		return &w.bodies[i]
	}
	return nil
}

// Add makes a body at rest, in place of any that has the ID, which must not be 0.
func (w *World) Add(id ID, shape Shape, position vec.Vec) *Body {
	i, found := w.find(id)
	if !found {
		w.bodies = slices.Insert(w.bodies, i, Body{})
		w.scenery.Work += shiftWork * (len(w.bodies) - i)
	}
	w.bodies[i] = Body{ID: id, Position: position, Rotation: vec.Identity()}
	w.bodies[i].setForm(w.formOf(shape))
	w.disturbed = true
	return &w.bodies[i]
}

// formOf shares forms among like bodies, so that a step reads little memory.
func (w *World) formOf(shape Shape) *form {
	w.scenery.Work += shapeWork
	for _, f := range w.recent {
		if f != nil && f.equal(&shape) {
			return f
		}
	}
	copy(w.recent[1:], w.recent[:])
	w.recent[0] = newForm(shape)
	return w.recent[0]
}

// Remove takes a body away, if it is there.
func (w *World) Remove(id ID) { w.RemoveFrom(id, id+1) }

// RemoveFrom takes away the bodies whose IDs are from first up to end.
func (w *World) RemoveFrom(first, end ID) {
	i, _ := w.find(first)
	if j, _ := w.find(end); i < j {
		w.bodies = slices.Delete(w.bodies, i, j)
		w.disturbed = true
	}
}

// Reshape changes what a body is made of.
func (w *World) Reshape(id ID, shape Shape) {
	if b := w.Body(id); b != nil {
		b.setForm(w.formOf(shape))
		b.memory, w.disturbed = 0, true
	}
}

// Place puts a body somewhere, at rest.
func (w *World) Place(id ID, position vec.Vec, rotation vec.Quat) {
	b := w.Body(id)
	if b == nil {
		return
	}
	rotation = rotation.Unit()
	w.disturbed = w.disturbed || b.Position != position
	b.Position, b.Rotation, b.Velocity, b.Spin, b.memory = position, rotation, vec.Vec{}, vec.Vec{}, 0
	b.Wake()
}

// Drive sends a body towards a pose during the next step, weightless. A pusher
// arrives. Any other body goes at up to driveSpeed, and stops at what is in its way.
func (w *World) Drive(id ID, position vec.Vec, rotation vec.Quat) {
	if b := w.Body(id); b != nil {
		// The step divides these by its length.
		b.Velocity, b.Spin, b.driven = position.Sub(b.Position), vec.Vec{}, true
		if rotation != b.Rotation {
			rotation = rotation.Unit()
			b.Velocity, b.Spin = b.Velocity.Add(rotation.Rotate(b.form.centre)).Sub(b.balance()), b.Rotation.To(rotation)
		}
	}
}

// Energy returns the bodies' kinetic energy, and that of their height and their
// springs, in joules. A rigid ball that lies on the ground has none.
func (w *World) Energy() float64 {
	var sum float64
	for i := range w.bodies {
		b := &w.bodies[i]
		moving := vec.Mul(b.form.Mass, b.Velocity.LenSqr()) + vec.Mul(b.form.inertia, b.Spin.LenSqr())
		sum += vec.Mul(0.5, moving) + vec.Mul(vec.Mul(b.form.Mass, w.Gravity), b.Position.Y+b.balance().Y-b.form.Spheres[0].Radius)
		if b.skin != nil {
			sum += b.skinEnergy()
		}
	}
	return sum
}
