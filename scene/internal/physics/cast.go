package physics

import (
	"math"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// Cast returns how far a ray goes along a unit direction before it meets a solid or the ground, or reach
// if it meets neither. It passes through the round wall, and out of a solid in which it starts.
func (s *Scenery) Cast(from, direction vec.Vec, reach float64) (distance float64, hit bool) {
	distance, hit = s.castSolids(from, direction, reach)
	if direction.Y < 0 && from.Y >= 0 {
		if t := from.Y / -direction.Y; t <= distance {
			return t, true
		}
	}
	return distance, hit
}

// castSolids is Cast without the ground.
func (s *Scenery) castSolids(from, direction vec.Vec, reach float64) (distance float64, hit bool) {
	to := from.AddScaled(direction, reach)
	var room [32]int32
	for _, i := range s.within(room[:0], from.Min(to), from.Max(to)) {
		if t, _, found := s.solids[i].cast(from, direction, reach); found {
			reach, hit = t, true
		}
	}
	return reach, hit
}

// Floor returns the height of the first surface under a point.
func (s *Scenery) Floor(p vec.Vec) float64 {
	if p.Y <= 0 || len(s.solids) == 0 {
		return 0
	}
	drop, _ := s.castSolids(p, vec.Vec{Y: -1}, p.Y)
	return p.Y - drop
}

// CastSphere returns how far a ray from outside goes before it enters a sphere.
func CastSphere(from, direction, centre vec.Vec, radius float64) (float64, bool) {
	to := centre.Sub(from)
	along := to.Dot(direction)
	root := vec.Mul(along, along) - to.LenSqr() + vec.Mul(radius, radius)
	if root < 0 {
		return 0, false
	}
	t := along - math.Sqrt(root)
	return t, t >= 0
}
