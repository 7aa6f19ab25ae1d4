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
	// A body that flies at thrownSpeed m/s and lands more than overhead metres above
	// every player's feet is out of reach, and goes home after strandedFor seconds.
	thrownSpeed, overhead, strandedFor = 2, 2.6, 5
	// sinkTicks is how long a body floats before it comes back.
	sinkTicks = 120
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
	if spec.Box.Half != (vec.Vec{}) {
		shape.Fill(spec.Box.Centre, spec.Box.Half, spec.Box.Sharp)
	}
	// Spheres only stand in for its true shape, which would not roll far.
	if !b.round() {
		shape.Drag, shape.Rolling = 0.5, 0.15
	} else if g.isPart[index] {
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
	b.stranded, b.wet = 0, 0
}

// watch follows a body through a step, and brings it home if it is lost.
func (g *Game) watch(b *body) {
	solid := g.solid(b)
	b.position = solid.Position
	if b.seated || b.owner != 0 || len(b.holders) > 0 && b.lifted {
		b.stranded, b.wet = 0, 0
		return
	}
	due := g.dueForALook(&b.thing)
	if !within(solid.Velocity, thrownSpeed) {
		b.stranded = 1
	} else if due && b.stranded > 0 {
		g.countStranded(b)
	}
	if b.wet > 0 || (due || !solid.Asleep()) && !b.atHome() && g.sunk(b.position.Sub(up(b.radius))) {
		g.float(b, solid)
	}
	outside := b.position.Y < g.file.Min.Y || b.position != g.bounded(b.position) && (due || !within(b.position.Sub(g.bounded(b.position)), overhead))
	if outside || b.wet >= sinkTicks || b.stranded > strandedFor {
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

// countStranded adds a second to the time that a thrown body has lain out of reach. Once it
// has lain level with somebody it is theirs to fetch, and stays wherever they go afterwards.
func (g *Game) countStranded(b *body) {
	reaches := func(p *player) bool { return b.position.Y-b.radius-p.position.Y <= overhead }
	if b.stranded++; b.atHome() || len(b.holders) > 0 || !g.anyoneHere() || slices.ContainsFunc(g.players, reaches) {
		b.stranded = 0
	}
}
