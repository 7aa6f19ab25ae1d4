package rules

import (
	"slices"
	"time"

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

// bodies moves the file's bodies, in hands and by physics, and brings back those that are lost.
type bodies struct {
	*room
	holds   *holds
	regions *regions

	all []body
}

// body is a thing that physics moves.
type body struct {
	thing
	spec *worldfile.Body
	// seated is true once it is in a socket, and lifted while enough players carry it.
	seated, lifted bool
	// It passes through walkers before the tick unkickedUntil.
	unkickedUntil uint64
	// wet is the ticks that it has been in deep water.
	wet int
}

func (b *body) heavy() bool { return b.spec.Holders > 1 || b.spec.Mass >= heavyMass }

func (b *body) round() bool { return len(b.spec.Spheres) == 1 }

func (bs *bodies) layOut() {
	bs.all = make([]body, len(bs.file.Bodies))
	for i := range bs.all {
		b, spec := &bs.all[i], &bs.file.Bodies[i]
		b.spec = spec
		b.thing = thing{name: spec.Name, title: spec.Title, radius: spec.Radius, reach: lightReach, capacity: spec.Holders, portable: true, position: spec.Position}
		if b.heavy() {
			b.reach = heavyReach + spec.Radius
		}
		bs.holds.add(&b.thing)
		shape := physics.Ball(spec.Radius, spec.Mass)
		shape.Spheres, shape.Bounce, shape.Friction = slices.Clip(spec.Spheres), spec.Bounce, spec.Friction
		if spec.Box.Half != (vec.Vec{}) {
			shape.Fill(spec.Box.Centre, spec.Box.Half, spec.Box.Sharp)
		}
		// Spheres only stand in for its true shape, which would not roll far.
		if !b.round() {
			shape.Drag, shape.Rolling = 0.5, 0.15
		} else if bs.isPart[i] {
			shape.Drag, shape.Rolling = 0.5, 0.4
		}
		bs.physics.Add(physics.ID(b.id), shape, spec.Position).Rotation = spec.Rotation
	}
}

// solid returns a body's physics. Bodies have the lowest ids there, so they come first.
func (bs *bodies) solid(b *body) *physics.Body { return &bs.physics.Bodies()[b.id-1] }

func (bs *bodies) place(b *body, position vec.Vec, rotation vec.Quat) {
	bs.physics.Place(physics.ID(b.id), position, rotation)
	b.position = position
}

// bringBack puts a body somewhere new. A grab of where it was then misses.
func (bs *bodies) bringBack(b *body, position vec.Vec) {
	bs.holds.free(&b.thing)
	bs.place(b, position, b.spec.Rotation)
	b.trail.restart(position)
	b.stranded, b.wet = 0, 0
}

// watch follows a body through a step, and brings it home if it is lost.
func (bs *bodies) watch(b *body) {
	solid := bs.solid(b)
	b.position = solid.Position
	if b.seated || b.owner != 0 || len(b.holders) > 0 && b.lifted {
		b.stranded, b.wet = 0, 0
		return
	}
	due := bs.dueForCheck(&b.thing)
	if !within(solid.Velocity, thrownSpeed) {
		b.stranded = 1
	} else if due && b.stranded > 0 {
		bs.countStranded(b)
	}
	if b.wet > 0 || (due || !solid.Asleep()) && !b.atHome() && bs.sunk(b.position.Sub(up(b.radius))) {
		bs.float(b, solid)
	}
	outside := b.position.Y < bs.file.Min.Y || b.position != bs.bounded(b.position) && (due || !within(b.position.Sub(bs.bounded(b.position)), overhead))
	if outside || b.wet >= sinkTicks || b.stranded > strandedFor {
		bs.bringBack(b, b.spec.Position)
	}
}

func (b *body) atHome() bool {
	return within(b.position.Sub(b.spec.Position).Flat(), 0.5) && b.position.Y > b.spec.Position.Y-overhead
}

// float stops a body in deep water, where it can still be grabbed for a moment.
func (bs *bodies) float(b *body, solid *physics.Body) {
	if b.wet == 0 {
		bs.sound(view.SoundSplash, b.position, min(0.3+vec.Mul(solid.Velocity.Len(), 1.0/loudSpeed), 1))
	}
	b.wet++
	solid.Velocity = solid.Velocity.Flat().Scale(0.9).Add(up(min(solid.Velocity.Y, 0)))
	solid.Spin = solid.Spin.Scale(0.9)
}

// countStranded adds a second to the time that a thrown body has lain out of reach. The count ends
// once the body is within reach of any player's level, even if that player then goes elsewhere.
func (bs *bodies) countStranded(b *body) {
	reaches := func(p *player) bool { return b.position.Y-b.radius-p.position.Y <= overhead }
	if b.stranded++; b.atHome() || len(b.holders) > 0 || !bs.anyoneHere() || slices.ContainsFunc(bs.players, reaches) {
		b.stranded = 0
	}
}

// reportImpacts turns the last step's into sounds, and haptics for what is held.
func (bs *bodies) reportImpacts() {
	heard := 0
	for _, impact := range bs.physics.Impacts() {
		strength := min(vec.Mul(impact.Speed, 1.0/loudSpeed), 1)
		if impact.Speed >= quietSpeed && heard < maxBounces {
			heard++
			name := view.SoundBounce
			if isWalker(impact.A) || isWalker(impact.B) {
				name = view.SoundKick
			} else if b := bs.byID(view.ThingID(impact.A)); b != nil && !b.round() {
				name = view.SoundClank
			}
			bs.sound(name, impact.Point, strength)
		}
		bs.feelContact(bs.byID(view.ThingID(impact.A)), strength)
		bs.feelContact(bs.byID(view.ThingID(impact.B)), strength)
	}
}

func (bs *bodies) feelContact(b *body, strength float64) {
	if b == nil || len(b.holders) == 0 || bs.tick < b.quietUntil {
		return
	}
	b.quietUntil = bs.tick + contactPause
	bs.holds.feelThrough(&b.thing, pulse{float32(min(0.25+strength, 1)), 30 * time.Millisecond})
}

func (bs *bodies) step() {
	for i := range bs.all {
		bs.carry(&bs.all[i])
	}
	if !bs.load.bodies.spend(bs.move) {
		bs.physics.Skip()
		bs.slowed()
	}
}

func (bs *bodies) move() {
	bs.regions.stepPhysics(bs.mayMove())
	bs.reportImpacts()
	for i := range bs.all {
		bs.watch(&bs.all[i])
	}
}

// mayMove returns which bodies this state steps, or nil for all.
func (bs *bodies) mayMove() func(physics.ID) bool {
	if !slices.ContainsFunc(bs.holds.all, func(t *thing) bool { return t.owner != 0 }) {
		return nil
	}
	return func(id physics.ID) bool {
		b := bs.byID(view.ThingID(id))
		return b == nil || b.owner == 0 || b.seated
	}
}

func (bs *bodies) byID(id view.ThingID) *body { return numbered(bs.all, 1, id) }

func (bs *bodies) paint(out *painter, b *body) {
	solid := bs.solid(b)
	out.reserve(len(b.spec.Look) + b.capacity)
	// What floats goes under, just before it comes back.
	sunk := vec.Mul(b.radius, float64(b.wet)/(sinkTicks/2))
	look := out.look(b.spec.Look, b.position.Sub(up(sunk)), solid.Rotation)
	if b.seated {
		return
	}
	if b.wet == 0 {
		castShadow(look, bs.shadowHeight(b))
	}
	out.offer(&b.thing, b.hint(), solid.Velocity)
	for i, id := range b.holders {
		colour := bs.player(id).tint()
		if len(look) == 1 && look[0].Mesh == view.MeshSphere && b.capacity == 1 {
			look[0].Colour, look[0].Accent = colour, white
		} else {
			out.ring(b.position.Add(up(vec.Mul(float64(i), 0.06))), b.radius+0.05, colour)
		}
	}
}

// shadowHeight returns that of the floor under a body, or the ground's if the view has had its share of work.
func (bs *bodies) shadowHeight(b *body) float64 {
	if bs.scenery.Work > viewWork {
		return 0
	}
	return bs.scenery.Floor(b.position)
}
