package physics

import (
	"math"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// The size of a walker, in metres. Anything lower than StepHeight is stepped onto.
const (
	WalkerRadius = 0.3
	WalkerHeight = 1.8
	StepHeight   = 0.45
	// stride is the furthest that a walker goes between two looks at the scenery, and strides the most in one walk.
	stride  = WalkerRadius / 2
	strides = 64
)

// Walker returns the pusher for a player, about their feet. It starts low, so that a kick lifts a ball.
func Walker() Shape {
	return Shape{Spheres: []Sphere{{vec.Vec{Y: 0.05}, WalkerRadius}, {vec.Vec{Y: 0.6}, 0.25}, {vec.Vec{Y: 1.1}, 0.25}}}
}

// Walk moves a walker's feet by the flat part of by, sliding along what is in
// the way, and up and down steps and ramps. Over a drop they fall by at most -by.Y.
func (s *Scenery) Walk(feet, by vec.Vec) vec.Vec {
	flat := by.Flat().Limit(stride * strides)
	count := int(flat.Len()/stride) + 1
	flat = flat.Scale(1 / float64(count))
	fall := max(0, -by.Y) / float64(count)
	for range count {
		next, fits := s.makeRoom(feet.Add(flat))
		if !fits {
			// Someone who is stuck already may walk out.
			if _, free := s.makeRoom(feet); free {
				next = feet
			}
		}
		if floor := s.footing(next); floor >= feet.Y-StepHeight {
			next.Y = floor
		} else {
			next.Y = max(floor, feet.Y-fall)
		}
		feet = next
	}
	return feet
}

// Stand returns where a walker stands who is put at a point, and whether there is room for one.
func (s *Scenery) Stand(p vec.Vec) (vec.Vec, bool) {
	p.Y = s.footing(p)
	feet, fits := s.makeRoom(p)
	feet.Y = s.footing(feet)
	return feet, fits && feet.Sub(p).LenSqr() < 4*WalkerRadius*WalkerRadius
}

// footing returns the floor under a walker, who does not fall into a crack.
func (s *Scenery) footing(feet vec.Vec) float64 {
	const foot = WalkerRadius / 2
	knee := feet.Add(vec.Vec{Y: StepHeight + slop})
	floor := s.Floor(knee)
	if floor < feet.Y-StepHeight {
		for _, offset := range [...]vec.Vec{{X: foot}, {X: -foot}, {Z: foot}, {Z: -foot}} {
			floor = max(floor, s.Floor(knee.Add(offset)))
		}
	}
	return floor
}

// makeRoom pushes a walker sideways out of the scenery, and reports whether that worked.
func (s *Scenery) makeRoom(feet vec.Vec) (vec.Vec, bool) {
	const low, high = StepHeight + WalkerRadius, WalkerHeight - WalkerRadius
	var room [32]int32
	near := s.around(room[:0], feet.Add(vec.Vec{Y: (low + high) / 2}), 3*WalkerRadius)
	near = near[:min(len(near), walkerSolids)]
	for range 4 {
		if s.wall > WalkerRadius {
			feet = feet.Flat().Limit(s.wall - WalkerRadius).Add(vec.Vec{Y: feet.Y})
		}
		fits := true
		s.Work += 2 * solidWork * len(near)
		for _, i := range near {
			for _, height := range [...]float64{low, (low + high) / 2, high} {
				distance, normal := s.solids[i].distance(feet.Add(vec.Vec{Y: height}))
				if distance >= WalkerRadius-1e-3 {
					continue
				}
				fits = false
				// How far sideways the sphere must be from the nearest point, and is.
				rise := vec.Mul(max(distance, 0), normal.Y)
				needs := math.Sqrt(WalkerRadius*WalkerRadius - vec.Mul(rise, rise))
				has := vec.Mul(distance, normal.Flat().Len())
				feet = feet.AddScaled(normal.Flat().Unit(), min(needs-has, WalkerRadius))
			}
		}
		if fits {
			return feet, true
		}
	}
	return feet, false
}
