package physics

import (
	"math"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// Kind is the shape of a solid.
type Kind uint8

const (
	Box Kind = iota
	// Cylinder stands along its y. Its radius is Half.X.
	Cylinder
	// Ramp is the half of its box under a slope that rises towards its -z.
	Ramp
)

// Solid is a piece of scenery.
type Solid struct {
	Kind Kind
	// Position is the centre of its box, and Half the distance from there to each face.
	Position vec.Vec
	Rotation vec.Quat
	Half     vec.Vec
}

// solid is a Solid with its bounds along the world's axes.
type solid struct {
	Solid
	low, high vec.Vec
}

func newSolid(s Solid) solid {
	s.Rotation = s.Rotation.Unit()
	s.Half = vec.New(max(s.Half.X, minRadius), max(s.Half.Y, minRadius), max(s.Half.Z, minRadius))
	if s.Kind == Cylinder {
		s.Half.Z = s.Half.X
	}
	var reach vec.Vec
	for _, axis := range []vec.Vec{{X: s.Half.X}, {Y: s.Half.Y}, {Z: s.Half.Z}} {
		a := s.Rotation.Rotate(axis)
		reach = reach.Add(vec.New(math.Abs(a.X), math.Abs(a.Y), math.Abs(a.Z)))
	}
	return solid{s, s.Position.Sub(reach), s.Position.Add(reach)}
}

// slope returns the normal of a ramp's slope, which passes through its centre.
func (s *solid) slope() vec.Vec { return vec.New(0, s.Half.Z, s.Half.Y).Unit() }

// distance returns how far a point is outside the solid, or minus how far
// inside, and the direction that leads out.
func (s *solid) distance(point vec.Vec) (float64, vec.Vec) {
	p, h := s.Rotation.Inverse().Rotate(point.Sub(s.Position)), s.Half
	nearest := vec.New(vec.Clamp(p.X, -h.X, h.X), vec.Clamp(p.Y, -h.Y, h.Y), vec.Clamp(p.Z, -h.Z, h.Z))
	switch {
	case s.Kind == Cylinder:
		nearest = p.Flat().Limit(h.X).Add(vec.Vec{Y: nearest.Y})
	case s.Kind == Ramp && nearest.Dot(s.slope()) > 0:
		down := vec.New(0, -h.Y, h.Z)
		nearest = vec.Vec{X: nearest.X}.AddScaled(down, vec.Clamp(p.Dot(down)/down.LenSqr(), -1, 1))
	}
	away := p.Sub(nearest)
	if length := away.Len(); length > 1e-9 {
		return length, s.Rotation.Rotate(away.Scale(1 / length))
	}
	distance, out := math.Inf(-1), vec.Vec{}
	faces, count := s.faces()
	if s.Kind == Cylinder {
		faces[count] = face{vec.Forward(vec.Heading(p)), h.X}
		count++
	}
	for _, f := range faces[:count] {
		if d := p.Dot(f.normal) - f.offset; d > distance {
			distance, out = d, f.normal
		}
	}
	return distance, s.Rotation.Rotate(out)
}

// face is a plane that bounds a solid, in the solid's own axes.
type face struct {
	normal vec.Vec
	offset float64
}

func (s *solid) faces() ([6]face, int) {
	h := s.Half
	faces := [6]face{
		{vec.Vec{Y: 1}, h.Y}, {vec.Vec{Y: -1}, h.Y}, {vec.Vec{X: 1}, h.X},
		{vec.Vec{X: -1}, h.X}, {vec.Vec{Z: -1}, h.Z}, {vec.Vec{Z: 1}, h.Z},
	}
	switch s.Kind {
	case Cylinder:
		return faces, 2
	case Ramp:
		faces[0] = face{normal: s.slope()}
		return faces, 5
	}
	return faces, 6
}

// sweep finds the plane on which a travelling sphere meets the solid, and its
// gap from that plane before it sets out. A solid is convex, so the sphere can
// always go as far as the nearest point's plane, and look again from there.
func (s *solid) sweep(centre, travel vec.Vec, radius float64) (normal vec.Vec, gap float64, meets bool) {
	t := 0.0
	for range 6 {
		var distance float64
		distance, normal = s.distance(centre.AddScaled(travel, t))
		closing, left := -travel.Dot(normal), distance-radius
		gap = left + vec.Mul(closing, t)
		if left < margin {
			break
		}
		if left > vec.Mul(closing, 1-t) {
			return normal, gap, false
		}
		t += left / closing
	}
	return normal, gap, true
}

// cast returns where a ray from outside enters the solid.
func (s *solid) cast(from, direction vec.Vec, reach float64) (distance float64, normal vec.Vec, hit bool) {
	back := s.Rotation.Inverse()
	p, d := back.Rotate(from.Sub(s.Position)), back.Rotate(direction)
	enter, leave := math.Inf(-1), reach
	if s.Kind == Cylinder {
		a, b, c := d.Flat().LenSqr(), p.Flat().Dot(d), p.Flat().LenSqr()-vec.Mul(s.Half.X, s.Half.X)
		root := vec.Mul(b, b) - vec.Mul(a, c)
		switch {
		case a > 1e-12 && root >= 0:
			enter, leave = (-b-math.Sqrt(root))/a, min(leave, (-b+math.Sqrt(root))/a)
			normal = p.AddScaled(d, enter).Flat().Unit()
		case c > 0:
			return 0, normal, false
		}
	}
	faces, count := s.faces()
	for _, f := range faces[:count] {
		outside, closing := p.Dot(f.normal)-f.offset, -d.Dot(f.normal)
		switch {
		case closing > 1e-12:
			if t := outside / closing; t > enter {
				enter, normal = t, f.normal
			}
		case closing < -1e-12:
			leave = min(leave, outside/closing)
		case outside > 1e-9:
			return 0, normal, false
		}
	}
	return enter, s.Rotation.Rotate(normal), enter >= 0 && enter <= leave
}
