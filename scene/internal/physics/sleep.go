package physics

import (
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/grid"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// A body is drowsy after sleepSteps below sleepSpeed, in m/s. Bodies that are
// near each other sleep and wake together, when all are drowsy: a heap that
// slept ball by ball would be jolted each time that one woke.
const (
	sleepSteps = 50
	sleepSpeed = 0.04
)

// Asleep reports whether the body has come to rest, and is left out of steps.
func (b *Body) Asleep() bool { return b.asleep }

// Wake has the next step look at the body.
func (b *Body) Wake() { b.still = 0 }

// restless reports whether the body keeps those near it awake.
func (b *Body) restless() bool {
	if b.free {
		return b.still < sleepSteps
	}
	return b.Velocity != vec.Vec{}
}

func (b *Body) drowsy() bool { return b.free && b.still == sleepSteps }

// sleepIslands decides which drowsy bodies sleep through this step, and accelerates the rest.
func (w *World) sleepIslands(pairs []grid.Pair) {
	// Each body points at another of its island, and the last of them at itself.
	w.islands = slices.Grow(w.islands[:0], len(w.bodies))[:len(w.bodies)]
	for i := range w.islands {
		w.islands[i] = int32(i)
	}
	for _, pair := range pairs {
		if a, b := &w.bodies[pair.A], &w.bodies[pair.B]; a.free && b.free || a.restless() && !a.free || b.restless() && !b.free {
			i, j := w.island(pair.A), w.island(pair.B)
			w.islands[max(i, j)] = min(i, j)
		}
	}
	for i := range w.bodies {
		w.bodies[i].islandAwake = false
	}
	for i := range w.bodies {
		if w.bodies[i].restless() {
			w.bodies[w.island(int32(i))].islandAwake = true
		}
	}
	for i := range w.bodies {
		if b := &w.bodies[i]; b.drowsy() {
			b.asleep = !w.bodies[w.island(int32(i))].islandAwake
			w.accelerate(b)
		}
	}
}

func (w *World) island(i int32) int32 {
	for w.islands[i] != i {
		w.islands[i] = w.islands[w.islands[i]]
		i = w.islands[i]
	}
	return i
}

// countStillSteps counts the steps in which a body has hardly moved.
func (w *World) countStillSteps(b *Body, moved vec.Vec) {
	far, rim := vec.Mul(sleepSpeed, w.dt), sleepSpeed/b.form.radius
	falling := !b.touched && b.acceleration.LenSqr() > sleepSpeed*sleepSpeed
	if falling || moved.LenSqr() > vec.Mul(far, far) || b.Spin.LenSqr() > vec.Mul(rim, rim) {
		b.still = 0
	} else if b.still < sleepSteps {
		b.still++
	}
}
