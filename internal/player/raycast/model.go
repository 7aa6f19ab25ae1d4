package raycast

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// Box is the distance to a box about the origin, from outside or inside, or limit if that is nearer. The normal faces the ray.
func (r Ray) Box(half mgl32.Vec3, limit float32) (distance float32, normal mgl32.Vec3) {
	for axis := range 3 {
		for _, side := range [2]float32{-half[axis], half[axis]} {
			t, u, v := (side-r.From[axis])/r.Along[axis], (axis+1)%3, (axis+2)%3
			if p := r.At(t); t >= 0 && t < limit && mgl32.Abs(p[u]) <= half[u] && mgl32.Abs(p[v]) <= half[v] {
				limit, normal = t, mgl32.Vec3{}
				normal[axis] = -r.Along[axis] / mgl32.Abs(r.Along[axis])
			}
		}
	}
	return limit, normal
}

// Model is the distance to either side of a model's finest triangles, or limit if that is nearer. The normal faces the ray.
func (r Ray) Model(model *view.Model, limit float32) (distance float32, normal mgl32.Vec3) {
	across := r.Along.Cross(mgl32.Vec3{0.6, 0.8, 0})
	if across.LenSqr() < 0.1 {
		across = r.Along.Cross(mgl32.Vec3{0, 0, 1})
	}
	s := search{Ray: r, planes: [2]mgl32.Vec3{across, r.Along.Cross(across)}, nearest: limit}
	s.descend(model)
	return s.nearest, s.normal
}

// search is one ray's way down a model's tree.
type search struct {
	Ray
	// planes are the normals of two that cross along the ray. A triangle that is all on one side of either is missed,
	// which is ten times quicker to learn than where it is met. sides has those sides for each vertex, as four bits.
	planes  [2]mgl32.Vec3
	sides   []uint8
	nearest float32
	normal  mgl32.Vec3
}

func (s *search) descend(m *view.Model) {
	if s.At(mgl32.Clamp(m.Centre.Sub(s.From).Dot(s.Along), 0, s.nearest)).Sub(m.Centre).LenSqr() > m.Radius*m.Radius {
		return
	}
	// The nearer half goes first, since what it meets can rule out the rest.
	backwards := len(m.Finer) > 1 && m.Finer[0].Centre.Sub(m.Finer[len(m.Finer)-1].Centre).Dot(s.Along) > 0
	for i := range m.Finer {
		if backwards {
			i = len(m.Finer) - 1 - i
		}
		s.descend(m.Finer[i])
	}
	if len(m.Finer) == 0 {
		for _, mesh := range m.Meshes {
			s.mesh(mesh)
		}
	}
}

func (s *search) mesh(m *view.Mesh) {
	s.sides = slices.Grow(s.sides[:0], len(m.Vertices))
	sides, a, b := s.sides[:len(m.Vertices)], &s.planes[0], &s.planes[1]
	for i := range m.Vertices {
		p := &m.Vertices[i].Position
		x, y, z := p[0]-s.From[0], p[1]-s.From[1], p[2]-s.From[2]
		sides[i] = 1<<(math.Float32bits(a[0]*x+a[1]*y+a[2]*z)>>31) | 4<<(math.Float32bits(b[0]*x+b[1]*y+b[2]*z)>>31)
	}
	for c := m.Indices; len(c) >= 3; c = c[3:] {
		if sides[c[0]]&sides[c[1]]&sides[c[2]] != 0 {
			continue
		}
		p, q, r := m.Vertices[c[0]].Position, m.Vertices[c[1]].Position, m.Vertices[c[2]].Position
		normal := q.Sub(p).Cross(r.Sub(p))
		if normal.Dot(s.Along) > 0 {
			q, r, normal = r, q, normal.Mul(-1)
		}
		if distance := s.triangle(p, q, r, s.nearest); distance < s.nearest {
			s.nearest, s.normal = distance, normal.Normalize()
		}
	}
}
