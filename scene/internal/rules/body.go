package rules

import (
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A body of heavyMass kg or more is not kicked, slows its carrier, and is not grabbed from afar.
	heavyMass              = 10
	lightReach, heavyReach = 10, 3.5
	// A body that nobody has been near for strayAfter seconds goes home. Near is
	// within nearby metres over the floor, and no higher than overhead.
	strayAfter, nearby, overhead = 45, 6, 2.6
	// A second on a roof, over everyone's head, counts this many times.
	roofWeight = 9
	// sinkTicks is how long a body floats before it comes back.
	sinkTicks = 120
	// A newcomer with no ball within offerRange metres is brought one.
	offerRange = 4
)

// body is a thing that physics moves.
type body struct {
	thing
	spec *worldfile.Body
	// seated is true once it is in a socket, and lifted while enough players carry it.
	seated, lifted bool
	// It passes through walkers before the tick gentleUntil.
	gentleUntil uint64
	// wet is the ticks that it has been in deep water.
	wet int
}

func (b *body) heavy() bool { return b.spec.Holders > 1 || b.spec.Mass >= heavyMass }

func (b *body) round() bool { return len(b.spec.Spheres) == 1 }

func (g *Game) addBody(b *body, index int) {
	spec := &g.file.Bodies[index]
	b.spec = spec
	b.thing = thing{name: spec.Name, title: spec.Title, radius: spec.Radius, reach: lightReach, room: spec.Holders, position: spec.Position}
	if b.heavy() {
		b.reach = heavyReach + spec.Radius
	}
	g.addThing(&b.thing)
	shape := physics.Ball(spec.Radius, spec.Mass)
	shape.Spheres, shape.Bounce, shape.Friction = nil, spec.Bounce, spec.Friction
	for _, sphere := range spec.Spheres {
		shape.Spheres = append(shape.Spheres, physics.Sphere(sphere))
	}
	if !b.round() || g.isPart[index] {
		// Spheres only stand in for its true shape, which would not roll far.
		shape.Drag, shape.Rolling = 0.5, 0.4
	}
	g.physics.Add(physics.ID(b.id), shape, spec.Position).Rotation = spec.Rotation
}

// solid returns a body's physics. Bodies have the lowest ids there, so they come first.
func (g *Game) solid(b *body) *physics.Body { return &g.physics.Bodies()[b.id-1] }

func (g *Game) place(b *body, position vec.Vec, rotation vec.Quat) {
	g.physics.Place(physics.ID(b.id), position, rotation)
	b.position = position
}

// bringBack puts a body somewhere new. A grab of where it was then misses.
func (g *Game) bringBack(b *body, position vec.Vec) {
	g.free(&b.thing)
	g.place(b, position, b.spec.Rotation)
	b.trail.restart(position)
	b.strayed, b.wet = 0, 0
}

// watch follows a body through a step, and brings it home if it is lost.
func (g *Game) watch(b *body) {
	solid := g.solid(b)
	b.position = solid.Position
	if b.seated || b.owner != 0 || len(b.holders) > 0 && b.lifted {
		b.strayed, b.wet = 0, 0
		return
	}
	due := g.dueForALook(&b.thing)
	if due {
		g.countStraying(&b.thing, b.atHome() || !within(solid.Velocity, 1))
	}
	if b.wet > 0 || (due || !solid.Asleep()) && !b.atHome() && g.sunk(b.position.Sub(up(b.radius))) {
		g.float(b, solid)
	}
	outside := b.position.Y < g.file.Min.Y || b.position != g.bounded(b.position) && (due || !within(b.position.Sub(g.bounded(b.position)), overhead))
	if outside || b.wet >= sinkTicks || b.strayed >= strayAfter {
		g.bringBack(b, b.spec.Position)
	}
}

func (b *body) atHome() bool {
	return within(b.position.Sub(b.spec.Position).Flat(), 0.5) && b.position.Y > b.spec.Position.Y-overhead
}

// float stops a body in deep water, where it can still be grabbed for a moment.
func (g *Game) float(b *body, solid *physics.Body) {
	if b.wet == 0 {
		g.sound(view.SoundSplash, b.position, min(0.3+vec.Mul(solid.Velocity.Len(), 1.0/loudSpeed), 1))
	}
	b.wet++
	solid.Velocity = solid.Velocity.Flat().Scale(0.9).Add(up(min(solid.Velocity.Y, 0)))
	solid.Spin = solid.Spin.Scale(0.9)
}

// dueForALook is true once a second for each thing, and not for all in the same tick.
func (g *Game) dueForALook(t *thing) bool { return (g.tick+uint64(t.id))%TicksPerSecond == 0 }

// countStraying adds a second to the time that a thing has lain forgotten, unless it is excused.
func (g *Game) countStraying(t *thing, excused bool) {
	weight := roofWeight
	for _, p := range g.players {
		if offset := t.position.Sub(p.position); offset.Y-t.radius <= overhead {
			weight, excused = 1, excused || offset.Y > -overhead && within(offset.Flat(), nearby)
		}
	}
	if t.strayed += weight; excused || len(t.holders) > 0 {
		t.strayed = 0
	}
}

// offerBall makes sure that a newcomer has something to play with, if the world has a ball to spare.
func (g *Game) offerBall(p *player) {
	var spare *body
	for i := range g.bodies {
		b := &g.bodies[i]
		if !b.round() || b.heavy() || g.isPart[i] || len(b.holders) > 0 {
			continue
		}
		if within(b.position.Sub(p.position), offerRange) {
			return
		}
		inPlay := func(other *player) bool { return within(b.position.Sub(other.position), offerRange) }
		// A ball at home is where the world's author wanted it.
		if (spare == nil || spare.atHome() && !b.atHome()) && g.solid(b).Asleep() && !slices.ContainsFunc(g.players, inPlay) {
			spare = b
		}
	}
	if spare == nil {
		return
	}
	if feet, ok := g.stand(p.position.AddScaled(vec.Forward(p.heading), 1.6+spare.radius)); ok {
		g.bringBack(spare, feet.Add(up(spare.radius+0.5)))
	}
}
