package physics

import "github.com/tandem-vr/tandem/scene/internal/vec"

const (
	// margin is the gap, in metres, within which two things are in contact. Less
	// makes heaps shake, as contacts come and go; more makes them slower.
	margin = 0.02
	// driveSpeed, in m/s, and driveSpin, in rad/s, are the most that a held body follows at.
	driveSpeed = 25
	driveSpin  = 30
	// furthest bounds positions, in metres.
	furthest = 1e5
)

// Step advances the world by dt seconds, and allocates nothing once it has
// grown to its work. It moves the bodies that mayMove accepts, or all if that is
// nil; the others stay where they are, and push with the velocity that they have.
//
// It adds its work to the scenery's count: see work.go for the limits.
//
// Forces come first, and tell where each body would end up. Whatever would meet
// on the way bounces, at the moment of meeting. Then the solver stops what is
// still closing, starting from the last step's answer, and the bodies move.
func (w *World) Step(dt float64, mayMove func(ID) bool) {
	w.dt, w.impacts, w.contacts = dt, w.impacts[:0], w.contacts[:0]
	w.presses, w.skinned = w.presses[:0], w.skinned[:0]
	w.scenery.Work += bodyWork * len(w.bodies)
	var busy, drowsy bool
	for i := range w.bodies {
		b := &w.bodies[i]
		w.begin(b, mayMove == nil || mayMove(b.ID))
		busy = busy || b.free && !b.asleep || b.Velocity != vec.Vec{} || b.Spin != vec.Vec{}
		w.locate(i, b)
		// Large worlds outgrow the cache, so each body gets all that it can in one visit.
		if b.drowsy() {
			drowsy = true
		} else {
			w.accelerate(b)
		}
	}
	w.disturbed = false
	if !busy {
		w.grid.Clear()
		return
	}
	pairs := w.grid.Pairs()
	w.scenery.Work += movingWork*len(w.bodies) + boundsWork*w.grid.Tests() + sphereWork*len(pairs)
	if drowsy {
		w.sleepIslands(pairs)
	}
	w.meetBodies(pairs)
	for _, b := range w.skinned {
		w.squash(b)
	}
	w.scenery.Work += skinWork*len(w.skinned) + pressWork*len(w.presses)
	w.bounceAll()
	w.meetScenery()
	w.bounceAll()
	w.solve()
	w.scenery.Work += contactWork * len(w.contacts)
	w.lastWork = w.scenery.Work + searchWork
	w.memory, w.older = w.older[:0], w.memory
	for i := range w.bodies {
		w.finish(&w.bodies[i])
	}
	w.remember()
}

func (w *World) begin(b *Body, moves bool) {
	b.moves, b.free = moves, moves && b.form.Mass > 0 && !b.Ghost
	b.held, b.driven = b.driven, false
	if w.disturbed || w.NoSleep || b.held || b.Ghost || b.asleep && (b.Velocity != vec.Vec{} || b.Spin != vec.Vec{}) {
		b.Wake()
	}
	b.asleep = b.asleep && b.still == sleepSteps
	if b.held {
		b.Velocity, b.Spin = b.Velocity.Scale(1/w.dt), b.Spin.Scale(1/w.dt)
		if b.form.Mass > 0 {
			b.Velocity, b.Spin = b.Velocity.Limit(driveSpeed), b.Spin.Limit(driveSpin)
		}
	}
}

// accelerate lets this step push a body, if it may, and applies the forces on it.
func (w *World) accelerate(b *Body) {
	b.touched, b.paired, b.unsettled, b.presses, b.perMass, b.perInertia = false, false, 0, 0, 0, 0
	b.curve, b.shift, b.acceleration = vec.Vec{}, vec.Vec{}, vec.Vec{}
	if !b.free {
		return
	}
	if b.asleep {
		b.Velocity, b.Spin = vec.Vec{}, vec.Vec{}
		return
	}
	b.perMass = b.form.perMass
	if w.Grip == Spinning {
		b.perInertia = b.form.perInertia
	} else {
		b.Spin = vec.Vec{}
	}
	if b.skin != nil {
		w.skinned = append(w.skinned, b)
	}
	if !b.held {
		w.integrate(b)
	}
}

func (w *World) pull(f *form, position, velocity vec.Vec) vec.Vec {
	a := vec.Vec{Y: -w.Gravity}.AddScaled(velocity, -f.Drag)
	if w.Field != nil {
		a = a.Add(w.Field.Acceleration(position, f.Mass))
	}
	return a
}

func (w *World) integrate(b *Body) {
	dt, f, x, v := w.dt, b.form, b.Position, b.Velocity
	a := w.pull(f, x, v)
	if w.Integrator == RK4 {
		half := vec.Mul(dt, 0.5)
		v2 := v.AddScaled(a, half)
		a2 := w.pull(f, x.AddScaled(v, half), v2)
		v3 := v.AddScaled(a2, half)
		a3 := w.pull(f, x.AddScaled(v2, half), v3)
		a4 := w.pull(f, x.AddScaled(v3, dt), v.AddScaled(a3, dt))
		middle := a2.Add(a3)
		// RK4 moves by v*dt + (a + a2 + a3)*dt²/6. This is that, less the new velocity times dt.
		b.curve = middle.Add(a4).Scale(-vec.Mul(dt, dt) / 6)
		a = a.Add(a4).Add(middle).Add(middle).Scale(1.0 / 6)
	} else {
		// Moving by the new velocity overshoots a fall by g*dt²/2, which would take 6% from a bounce.
		b.curve.Y = vec.Mul(w.Gravity, vec.Mul(dt, vec.Mul(dt, 0.5)))
	}
	b.acceleration, b.Velocity = a, v.AddScaled(a, dt)
	b.Spin = b.Spin.Scale(max(0, 1-vec.Mul(f.Drag, dt)))
}

func (w *World) finish(b *Body) {
	at := b.memory
	b.memory, b.remembered = 0, 0
	if !b.moves || b.asleep {
		// Keep its remembered contacts for when it moves again.
		for ; at != 0; at = w.older[at-1].next {
			w.keep(b, w.older[at-1])
		}
		return
	}
	if b.Velocity.LenSqr() > maxSpeed*maxSpeed && b.form.Mass > 0 || b.Spin.LenSqr() > maxSpin*maxSpin {
		b.Velocity, b.Spin = b.Velocity.Limit(maxSpeed), b.Spin.Limit(maxSpin)
	}
	from := b.Position
	b.Position = from.AddScaled(b.Velocity, w.dt).Add(b.curve).Add(b.shift)
	if b.Position.LenSqr() > furthest*furthest {
		b.Position, b.Velocity = b.Position.Limit(furthest), vec.Vec{}
	}
	turn := b.Spin
	if w.FollowTravel {
		turn = vec.New(b.Velocity.Z, 0, -b.Velocity.X).Scale(1 / b.form.radius)
	}
	if turn != (vec.Vec{}) {
		before := b.Rotation
		if b.Rotation = before.Turn(turn.Scale(w.dt)); !b.form.round {
			b.Position = b.Position.Add(before.Rotate(b.form.centre)).Sub(b.balance())
		}
	}
	if b.perMass == 0 {
		return
	}
	w.confine(b, from)
	if !w.NoSleep {
		w.countStillSteps(b, b.Position.Sub(from))
	}
}

// Skip takes the place of a step for which there is no time. Only pushers move, so that they gather no speed.
func (w *World) Skip() {
	w.impacts = w.impacts[:0]
	for i := range w.bodies {
		if b := &w.bodies[i]; b.driven {
			if b.form.Mass == 0 {
				b.Position = b.Position.Add(b.Velocity)
			}
			b.Velocity, b.Spin, b.driven = vec.Vec{}, vec.Vec{}, false
		}
	}
}
