package physics

import (
	"math"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

const (
	// Things that close more slowly than these, in m/s, do not bounce. The
	// second is for contacts under load, where less would keep a heap trembling,
	// and for corners, where less would topple what is set down on a stack.
	bounceSpeed       = 0.05
	loadedBounceSpeed = 1
	// heardSpeed is the least, in m/s, that is reported as an impact.
	heardSpeed = 0.3
	maxImpacts = 256
)

func (w *World) bounceAll() {
	for i := range w.contacts {
		w.bounce(&w.contacts[i])
	}
}

// velocity returns how a's side of the contact moves past b's.
func (c *contact) velocity() vec.Vec {
	a, b := c.a, c.b
	return a.Velocity.Add(a.Spin.Cross(c.armA)).Sub(b.Velocity.Add(b.Spin.Cross(c.armB)))
}

// parting returns how fast the two move apart along the normal.
func (c *contact) parting() float64 {
	if c.central {
		return c.a.Velocity.Sub(c.b.Velocity).Dot(c.normal)
	}
	return c.velocity().Dot(c.normal)
}

// apply gives a an impulse, and b the opposite.
func (c *contact) apply(impulse vec.Vec) {
	if a := c.a; a.perMass > 0 {
		a.Velocity = a.Velocity.AddScaled(impulse, a.perMass)
		a.Spin = a.Spin.AddScaled(c.armA.Cross(impulse), a.perInertia)
	}
	if b := c.b; b.perMass > 0 {
		b.Velocity = b.Velocity.AddScaled(impulse, -b.perMass)
		b.Spin = b.Spin.AddScaled(c.armB.Cross(impulse), -b.perInertia)
	}
}

// weigh finds the masses that the contact feels, and its friction.
func (w *World) weigh(c *contact) {
	a, b := c.a, c.b
	straight := a.perMass + b.perMass
	turning := 0.0
	if !a.form.round {
		turning += vec.Mul(a.perInertia, c.armA.Cross(c.normal).LenSqr())
	}
	if !b.form.round && b.perMass > 0 {
		turning += vec.Mul(b.perInertia, c.armB.Cross(c.normal).LenSqr())
	}
	c.pushMass = 1 / (straight + turning)
	// Exact for balls, and too light for other shapes, which is safe.
	c.gripMass = 1 / (straight + vec.Mul(a.perInertia, c.armA.LenSqr()) + vec.Mul(b.perInertia, c.armB.LenSqr()))
	c.friction = 0
	if w.Grip != Frictionless {
		c.friction = c.lesser(a.form.Friction, b.form.Friction)
	}
}

// lesser combines a property of the two bodies. Scenery and pushers have no say.
func (c *contact) lesser(a, b float64) float64 {
	if c.b.form.Mass == 0 || c.a.form.Mass != 0 && a < b {
		return a
	}
	return b
}

// offset returns how far the step parts the two, beyond what their velocities do.
func (c *contact) offset() float64 {
	a, b := c.a, c.b
	return a.shift.Add(a.curve).Sub(b.shift.Add(b.curve)).Dot(c.normal)
}

// bounce makes the two collide if they would end the step overlapping.
//
// It follows their paths back from the end of the step to the moment that they
// met, gives the impulse for the speed that they had then, and moves each by
// what that changes in the time left. So a bounce reaches e² of its height
// wherever in a step it falls. Each bounce keeps momentum and can only lose
// energy, so any number of them in a row does too.
func (w *World) bounce(c *contact) {
	a, b := c.a, c.b
	speed := -c.parting()
	if speed < bounceSpeed || c.loaded && speed < loadedBounceSpeed {
		return
	}
	depth := vec.Mul(speed, w.dt) - c.offset()
	if c.gap > 0 {
		depth -= c.gap
	}
	if depth <= 0 {
		return
	}
	pull := b.acceleration.Sub(a.acceleration).Dot(c.normal)
	least := bounceSpeed + vec.Mul(math.Abs(pull), w.dt+w.dt)
	sqr := vec.Mul(speed, speed) - vec.Mul(pull, depth+depth)
	if sqr < vec.Mul(least, least) {
		return
	}
	since := min((depth+depth)/(speed+math.Sqrt(sqr)), w.dt)
	speed -= vec.Mul(pull, since)
	if speed < loadedBounceSpeed && c.isCorner() {
		w.report(c, speed, vec.Vec{})
		return
	}
	if w.Recoil && (!a.moves || !b.moves) && b != &w.ground {
		perMassA, perMassB := a.perMass, b.perMass
		a.perMass, b.perMass = a.form.perMass, b.form.perMass
		w.collide(c, speed, since)
		a.perMass, b.perMass = perMassA, perMassB
		return
	}
	w.collide(c, speed, since)
}

// collide gives the impulse for two that met at a speed, some seconds before the end of the step.
func (w *World) collide(c *contact, speed, since float64) {
	a, b := c.a, c.b
	if a.held && b.perMass == 0 || b.held && a.perMass == 0 {
		// What is held against a wall stays against it.
		w.report(c, speed, vec.Vec{})
		return
	}
	w.weigh(c)
	push := vec.Mul(vec.Mul(1+c.lesser(a.form.Bounce, b.form.Bounce), speed), c.pushMass)
	c.apply(c.normal.Scale(push))
	velocity := c.velocity().AddScaled(b.acceleration.Sub(a.acceleration), since)
	slip := velocity.AddScaled(c.normal, -velocity.Dot(c.normal))
	grip := slip.Scale(-c.gripMass).Limit(vec.Mul(c.friction, push))
	c.apply(grip)
	impulse := grip.AddScaled(c.normal, push)
	w.report(c, speed, impulse)
	// The new velocities do not count for the time before the two met.
	early := impulse.Scale(w.dt - since)
	a.shift, b.shift = a.shift.AddScaled(early, -a.perMass), b.shift.AddScaled(early, b.perMass)
	c.bounced, c.push, c.grip = true, 0, vec.Vec{}
}

func (w *World) report(c *contact, speed float64, impulse vec.Vec) {
	if speed < heardSpeed || c.loaded || c.bounced || len(w.impacts) == maxImpacts {
		return
	}
	c.bounced = true
	w.impacts = append(w.impacts, Impact{A: c.a.ID, B: c.b.ID, Point: c.a.Position.Add(c.a.balance()).Add(c.armA), Speed: speed, Impulse: impulse})
}
