package batch

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

// shape is a mesh in the form that is quickest to draw.
type shape struct {
	// points are the places of the vertices. Where vertices meet they share one, which is projected once.
	points   []mgl32.Vec3
	vertices []vertex
	faces    []face
}

type vertex struct {
	normal mgl32.Vec3
	// Its colour is fixed plus tinted times the instance's.
	fixed, tinted mgl32.Vec3
	uv            mgl32.Vec2
}

// face is a triangle. Its plane tells that it looks away before any corner is transformed.
type face struct {
	normal           mgl32.Vec3
	offset           float32
	vertices, points [3]uint16
}

func newShape(m *view.Mesh) *shape {
	s := &shape{vertices: make([]vertex, len(m.Vertices)), faces: make([]face, 0, len(m.Indices)/3)}
	known, points := make(map[mgl32.Vec3]uint16, len(m.Vertices)), make([]uint16, len(m.Vertices))
	for i, v := range m.Vertices {
		var ok bool
		if points[i], ok = known[v.Position]; !ok {
			points[i], known[v.Position], s.points = uint16(len(s.points)), uint16(len(s.points)), append(s.points, v.Position)
		}
		colour := mgl32.Vec3{float32(v.Colour.R), float32(v.Colour.G), float32(v.Colour.B)}.Mul(1.0 / 255)
		tinted := colour.Mul(float32(v.Colour.A) / 255)
		if s.vertices[i] = (vertex{normal: v.Normal, fixed: colour.Sub(tinted), tinted: tinted}); i < len(m.UVs) {
			s.vertices[i].uv = m.UVs[i]
		}
	}
	for t := m.Indices; len(t) >= 3; t = t[3:] {
		s.addFace([3]uint16(t), [3]uint16{points[t[0]], points[t[1]], points[t[2]]})
	}
	return s
}

// Free leaves it to the garbage collector.
func (*shape) Free() {}

// Shapes is the half of a [drawlist.Device] that has to do with meshes.
type Shapes struct{}

// Load makes a shape.
func (Shapes) Load(m *view.Mesh) drawlist.Resource { return newShape(m) }

// Cost counts in the triangles of a smooth, closed mesh. Most of the time goes on copying
// the vertices that face the eye, of which one with hard edges has six times as many.
func (Shapes) Cost(m *view.Mesh) int {
	const perMesh = 8
	cost := len(m.Indices)/3*5/8 + len(m.Vertices)*3/4
	if m.Material != nil && m.Material.TwoSided {
		cost *= 2
	}
	return perMesh + cost
}

func (s *shape) addFace(vertices, points [3]uint16) *face {
	a, b, c := &s.points[points[0]], &s.points[points[1]], &s.points[points[2]]
	ux, uy, uz, vx, vy, vz := b[0]-a[0], b[1]-a[1], b[2]-a[2], c[0]-a[0], c[1]-a[1], c[2]-a[2]
	x, y, z := uy*vz-uz*vy, uz*vx-ux*vz, ux*vy-uy*vx
	s.faces = append(s.faces, face{mgl32.Vec3{x, y, z}, x*a[0] + y*a[1] + z*a[2], vertices, points})
	return &s.faces[len(s.faces)-1]
}

// deform makes s a copy of another shape, with its vertices moved to points.
func (s *shape) deform(from *shape, points []mgl32.Vec3) {
	s.points, s.vertices, s.faces = points, append(s.vertices[:0], from.vertices...), s.faces[:0]
	for i := range s.vertices {
		s.vertices[i].normal = mgl32.Vec3{}
	}
	for i := range from.faces {
		f := s.addFace(from.faces[i].vertices, from.faces[i].vertices)
		for _, i := range &f.vertices {
			n := &s.vertices[i].normal
			n[0], n[1], n[2] = n[0]+f.normal[0], n[1]+f.normal[1], n[2]+f.normal[2]
		}
	}
}
