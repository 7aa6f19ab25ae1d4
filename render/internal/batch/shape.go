package batch

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// shape is a mesh in the form that is quickest to draw.
type shape struct {
	vertices []vertex
	faces    []face
	// half and radius bound it about its origin, as a box and as a sphere.
	half   mgl32.Vec3
	radius float32
	far    view.MeshID
}

type vertex struct {
	position, normal mgl32.Vec3
	// Its colour is fixed plus tinted times the instance's.
	fixed, tinted mgl32.Vec3
}

// face is a triangle. Its plane tells that it looks away before any corner is transformed.
type face struct {
	normal  mgl32.Vec3
	offset  float32
	corners [3]uint16
}

func prepare(meshes []view.Mesh) ([]shape, error) {
	shapes := make([]shape, len(meshes))
	for i, m := range meshes {
		if int(m.Far) >= len(meshes) {
			return nil, fmt.Errorf("mesh %q has mesh %d as its far mesh, but the stage has only %d", m.Name, m.Far, len(meshes))
		}
		s := &shapes[i]
		s.far, s.half = m.Far, halfSize(len(m.Vertices), func(i int) mgl32.Vec3 { return m.Vertices[i].Position })
		for _, v := range m.Vertices {
			colour := mgl32.Vec3{float32(v.Colour.R), float32(v.Colour.G), float32(v.Colour.B)}.Mul(1.0 / 255)
			tinted := colour.Mul(float32(v.Colour.A) / 255)
			s.vertices = append(s.vertices, vertex{v.Position, v.Normal, colour.Sub(tinted), tinted})
			s.radius = max(s.radius, v.Position.Len())
		}
		for t := m.Indices; len(t) >= 3; t = t[3:] {
			if last := int(max(t[0], t[1], t[2])); last >= len(m.Vertices) {
				return nil, fmt.Errorf("mesh %q uses vertex %d, but has only %d", m.Name, last, len(m.Vertices))
			}
			s.faces = append(s.faces, newFace([3]uint16(t), m.Vertices[t[0]].Position, m.Vertices[t[1]].Position, m.Vertices[t[2]].Position))
		}
	}
	return shapes, nil
}

func newFace(corners [3]uint16, a, b, c mgl32.Vec3) face {
	normal := b.Sub(a).Cross(c.Sub(a))
	return face{normal, normal.Dot(a), corners}
}

func halfSize(points int, point func(int) mgl32.Vec3) (half mgl32.Vec3) {
	for i := range points {
		p := point(i)
		half = mgl32.Vec3{max(half[0], abs(p[0])), max(half[1], abs(p[1])), max(half[2], abs(p[2]))}
	}
	return half
}

// deform makes s a copy of another shape, with its vertices moved to points.
func (s *shape) deform(from *shape, points []mgl32.Vec3) {
	s.vertices, s.faces = append(s.vertices[:0], from.vertices...), s.faces[:0]
	for i := range s.vertices {
		s.vertices[i].position, s.vertices[i].normal = points[i], mgl32.Vec3{}
	}
	for _, f := range from.faces {
		f = newFace(f.corners, points[f.corners[0]], points[f.corners[1]], points[f.corners[2]])
		s.faces = append(s.faces, f)
		for _, i := range f.corners {
			n := &s.vertices[i].normal
			n[0], n[1], n[2] = n[0]+f.normal[0], n[1]+f.normal[1], n[2]+f.normal[2]
		}
	}
}
