package physics

import (
	"math"

	"github.com/tandem-vr/tandem/scene/internal/grid"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// contact is a sphere of body a that touches b, or will within the step. The scenery is a body that never moves.
type contact struct {
	a, b *Body
	// normal points from b to a. The arms lead from each body's centre of mass to the contact.
	normal, armA, armB vec.Vec
	// gap is the distance along the normal at the start of the step, in metres.
	gap float64
	// push and grip are the impulses on a so far, along the normal and across it.
	push float64
	grip vec.Vec
	// pushMass and gripMass turn a change of velocity into an impulse.
	pushMass, gripMass float64
	// closing is how fast the two may still close, in m/s.
	closing, friction float64
	// sprung is the impulse that a skin's springs gave. The solver adds its friction.
	sprung float64
	// before is the push that the contact started the step with.
	before float64
	key    key
	// loaded is true if the contact bore a load in the last step.
	loaded, bounced bool
	// central is true if both arms lie along the normal, so that spin cannot part the two.
	central bool
}

// key tells one contact of a body from its others: the other body's ID or the
// part of the scenery, and the sphere of each.
type key uint64

const (
	groundKey key = 1<<48 + iota<<16
	wallKey
	firstSolidKey
	skinKey key = 1 << 49
)

// locate gives the grid a sphere around all of a body's travel in this step.
func (w *World) locate(i int, b *Body) {
	if half := vec.Mul(w.dt, 0.5); !b.Ghost {
		w.grid.Add(i, b.Position.AddScaled(b.Velocity, half), b.form.radius+vec.Mul(b.Velocity.Len(), half)+margin/2, b.form.Mass == 0)
	}
}

// meetBodies finds the contacts between bodies.
func (w *World) meetBodies(pairs []grid.Pair) {
	allowed := w.allow(bodyContacts)
	for _, pair := range pairs {
		a, b := &w.bodies[pair.A], &w.bodies[pair.B]
		if a.Group != 0 && a.Group == b.Group || a.perMass == 0 && b.perMass == 0 {
			continue
		}
		if w.exceeds(allowed) {
			return
		}
		if a.skin != nil || b.skin != nil {
			w.meetSkins(a, b)
		}
		if a.form.round && b.form.round {
			w.meetBalls(a, b)
		} else {
			w.meetShapes(a, b)
		}
	}
}

func (w *World) meetBalls(a, b *Body) {
	radiusA, radiusB := a.form.Spheres[0].Radius, b.form.Spheres[0].Radius
	if normal, gap, ok := approach(a.Position.Sub(b.Position), a.Velocity.Sub(b.Velocity).Scale(w.dt), radiusA+radiusB); ok {
		a.paired, b.paired = true, true
		c := w.newContact(a, b, key(b.ID)<<16)
		c.normal, c.gap, c.central = normal, gap, true
		c.armA, c.armB = normal.Scale(-radiusA), normal.Scale(radiusB)
	}
}

// meetShapes finds the contacts of two bodies that are not both balls.
func (w *World) meetShapes(a, b *Body) {
	first, boxA, boxB := len(w.contacts), a.form.Round > 0, b.form.Round > 0
	if boxA && boxB {
		if w.scenery.Work += boxWork; w.meetBoxes(a, b) {
			return
		}
	}
	centreA, centreB := a.Position.Add(a.balance()), b.Position.Add(b.balance())
	travel := a.Velocity.Sub(b.Velocity).Scale(w.dt)
	add := func(i, j int, normal, onA vec.Vec, gap float64) {
		if w.makeRoom(first, gap) {
			w.touch(a, b, key(b.ID)<<16|key(i)<<8|key(j), normal, gap, onA.Sub(centreA), onA.AddScaled(normal, -gap).Sub(centreB))
		}
	}
	w.spheres = w.spheres[:0]
	if !boxA || boxB {
		w.spheres = w.placed(w.spheres, a)
	}
	split := len(w.spheres)
	if !boxB || boxA {
		w.spheres = w.placed(w.spheres, b)
	}
	switch own, others := w.spheres[:split], w.spheres[split:]; {
	case boxA && !boxB:
		core := solid{Solid: Solid{Box, centreA, a.Rotation, a.form.Core}}
		for j, s := range others {
			if normal, gap, ok := core.sweep(s.Centre, travel.Neg(), s.Radius+a.form.Round); ok {
				add(0, j, normal.Neg(), s.Centre.AddScaled(normal, -s.Radius-gap), gap)
			}
		}
	case boxB && !boxA:
		core := solid{Solid: Solid{Box, centreB, b.Rotation, b.form.Core}}
		for i, s := range own {
			if normal, gap, ok := core.sweep(s.Centre, travel, s.Radius+b.form.Round); ok {
				add(i, 0, normal, s.Centre.AddScaled(normal, -s.Radius), gap)
			}
		}
	default:
		for i, s := range own {
			w.scenery.Work += sphereWork * len(others)
			for j, t := range others {
				if normal, gap, ok := approach(s.Centre.Sub(t.Centre), travel, s.Radius+t.Radius); ok {
					add(i, j, normal, s.Centre.AddScaled(normal, -s.Radius), gap)
				}
			}
		}
	}
}

// placed appends a body's spheres where they are in the world.
func (w *World) placed(spheres []Sphere, b *Body) []Sphere {
	w.scenery.Work += solidWork * len(b.form.Spheres)
	for i, s := range b.form.Spheres {
		spheres = append(spheres, Sphere{b.Position.Add(b.arm(i)), s.Radius})
	}
	return spheres
}

// makeRoom reports whether a pair whose contacts begin at first can have one more. If it has the most already, the new one replaces a shallower one.
func (w *World) makeRoom(first int, gap float64) bool {
	w.scenery.Work += solidWork
	own := w.contacts[first:]
	if len(own) < pairContacts {
		return true
	}
	shallowest := &own[0]
	for i := range own {
		if own[i].gap > shallowest.gap {
			shallowest = &own[i]
		}
	}
	if gap > shallowest.gap-axisBias {
		return false
	}
	*shallowest, w.contacts = own[len(own)-1], w.contacts[:len(w.contacts)-1]
	return true
}

// approach finds the plane on which two spheres meet in this step, and their gap along its normal.
func approach(apart, travel vec.Vec, touch float64) (normal vec.Vec, gap float64, meets bool) {
	sqr, direction := apart.LenSqr(), apart
	if outside := sqr - vec.Mul(touch, touch); outside > 0 {
		// Take the normal from where they will meet, so that a near miss stays one.
		along := -apart.Dot(travel)
		root := vec.Mul(along, along) - vec.Mul(travel.LenSqr(), outside)
		if along > 0 && root > 0 && outside < along+math.Sqrt(root) {
			direction = apart.AddScaled(travel, outside/(along+math.Sqrt(root)))
		} else if sqr > vec.Mul(touch+margin, touch+margin) {
			return normal, 0, false
		}
	}
	if normal = direction.Unit(); normal == (vec.Vec{}) {
		normal.Y = 1
	}
	return normal, apart.Dot(normal) - touch, true
}

// touch adds a contact between two bodies that are not both balls.
func (w *World) touch(a, b *Body, k key, normal vec.Vec, gap float64, armA, armB vec.Vec) {
	a.paired, b.paired = true, true
	c := w.newContact(a, b, k)
	c.normal, c.gap, c.armA, c.armB = normal, gap, armA, armB
}

func (w *World) newContact(a, b *Body, k key) *contact {
	w.contacts = append(w.contacts, contact{})
	c := &w.contacts[len(w.contacts)-1]
	c.a, c.b, c.key = a, b, k
	a.touched, b.touched = true, true
	if a.memory != 0 {
		w.recall(c)
	}
	return c
}

// meetScenery finds the contacts with the scenery. It comes after the bodies
// have bounced off each other, so that none is knocked through a wall unseen.
func (w *World) meetScenery() {
	allowed := w.allow(sceneryContacts)
	for n := range w.bodies {
		b := &w.bodies[n]
		if b.perMass == 0 || w.roll(b) {
			continue
		}
		if w.exceeds(allowed) {
			b.moves, b.Velocity = false, vec.Vec{}
			continue
		}
		before := len(w.contacts)
		for i := range b.form.Spheres {
			w.meetSceneryWith(b, i)
		}
		// One pass solves a ball's only contact exactly.
		if len(w.contacts) == before+1 && !b.paired && b.form.round && !b.held {
			w.solveAlone(&w.contacts[before])
			w.contacts = w.contacts[:before]
		}
	}
}

func (w *World) meetSceneryWith(b *Body, sphere int) {
	s, arm, radius := w.scenery, b.arm(sphere), b.form.Spheres[sphere].Radius
	centre, travel := b.Position.Add(arm), b.Velocity.Scale(w.dt).Add(b.shift)
	if !b.form.round {
		arm = arm.Sub(b.balance())
		travel = travel.AddScaled(b.Spin.Cross(arm), w.dt)
		s.Work += solidWork
	}
	add := func(k key, normal vec.Vec, gap float64) {
		c := w.newContact(b, &w.ground, k|key(sphere)<<8)
		c.normal, c.gap, c.armA, c.central = normal, gap, arm.AddScaled(normal, -radius), b.form.round
	}
	end := centre.Add(travel)
	if room := radius + margin; centre.Y < room || end.Y < room {
		add(groundKey, vec.Vec{Y: 1}, centre.Y-radius)
	}
	if room := s.wall - radius - margin; s.wall > 0 && end.Flat().LenSqr() > vec.Mul(room, room) {
		normal := end.Flat().Unit().Neg()
		add(wallKey, normal, s.wall-radius+centre.Dot(normal))
	}
	if len(s.solids) == 0 {
		return
	}
	w.near = s.around(w.near[:0], centre, radius+margin+travel.Len())
	most := len(w.contacts) + sphereContacts
	for _, i := range w.near {
		if normal, gap, ok := s.solids[i].sweep(centre, travel, radius); ok && len(w.contacts) < most {
			add(firstSolidKey+key(i)<<16, normal, gap)
		}
	}
}
