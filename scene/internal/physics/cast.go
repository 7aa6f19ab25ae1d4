package physics

import (
	"math"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// Hit is where a ray meets something.
type Hit struct {
	Distance      float64
	Point, Normal vec.Vec
	// Body is 0 for the scenery.
	Body ID
}

// Cast follows a unit direction to the first solid or the ground. It passes
// through the round wall, and out of a solid in which it starts.
func (s *Scenery) Cast(from, direction vec.Vec, reach float64) (Hit, bool) {
	hit, ok := s.castSolids(from, direction, reach)
	if direction.Y < 0 && from.Y >= 0 {
		if t := from.Y / -direction.Y; t <= hit.Distance {
			return Hit{Distance: t, Point: from.AddScaled(direction, t).Flat(), Normal: vec.Vec{Y: 1}}, true
		}
	}
	return hit, ok
}

// castSolids gives reach as the distance if it hits nothing.
func (s *Scenery) castSolids(from, direction vec.Vec, reach float64) (hit Hit, ok bool) {
	to := from.AddScaled(direction, reach)
	low := vec.New(min(from.X, to.X), min(from.Y, to.Y), min(from.Z, to.Z))
	high := vec.New(max(from.X, to.X), max(from.Y, to.Y), max(from.Z, to.Z))
	hit.Distance = reach
	var room [32]int32
	for _, i := range s.within(room[:0], low, high) {
		if t, normal, found := s.solids[i].cast(from, direction, hit.Distance); found {
			hit, ok = Hit{Distance: t, Point: from.AddScaled(direction, t), Normal: normal}, true
		}
	}
	return hit, ok
}

// Floor returns the height of the first surface under a point.
func (s *Scenery) Floor(p vec.Vec) float64 {
	if p.Y <= 0 || len(s.solids) == 0 {
		return 0
	}
	hit, _ := s.castSolids(p, vec.Vec{Y: -1}, p.Y)
	return p.Y - hit.Distance
}

// Cast follows a unit direction to the first scenery or body. It passes through
// ghosts, and through the bodies of one group unless that is 0.
func (w *World) Cast(from, direction vec.Vec, reach float64, skipGroup uint32) (Hit, bool) {
	hit, ok := w.scenery.Cast(from, direction, reach)
	for n := range w.bodies {
		b := &w.bodies[n]
		if b.Ghost || skipGroup != 0 && b.Group == skipGroup {
			continue
		}
		for i, sphere := range b.form.Spheres {
			centre := b.Position.Add(b.arm(i))
			if t, found := CastSphere(from, direction, centre, sphere.Radius); found && t < hit.Distance {
				point := from.AddScaled(direction, t)
				hit, ok = Hit{Distance: t, Point: point, Normal: point.Sub(centre).Unit(), Body: b.ID}, true
			}
		}
	}
	return hit, ok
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
