// Package raycast finds where a ray meets a stage, a box or a model.
package raycast

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// Ray starts at a point and runs along a unit vector.
type Ray struct{ From, Along mgl32.Vec3 }

// At is the point a distance along the ray.
func (r Ray) At(distance float32) mgl32.Vec3 { return r.From.Add(r.Along.Mul(distance)) }

// Ground is the distance to the plane y = 0, or limit if that is nearer.
func (r Ray) Ground(limit float32) float32 {
	if r.Along[1] >= 0 || r.From[1] < 0 {
		return limit
	}
	return min(limit, -r.From[1]/r.Along[1])
}

// Cast is the distance to the ground or to opaque scenery, or limit if that is nearer.
func (r Ray) Cast(stage *view.Stage, limit float32) float32 {
	nearest := r.Ground(limit)
	for i := range stage.Scenery {
		s := &stage.Scenery[i]
		if s.Colour.A < 255 || int(s.Mesh) >= len(stage.Meshes) {
			continue
		}
		mesh := &stage.Meshes[s.Mesh]
		closest := r.At(mgl32.Clamp(s.Position.Sub(r.From).Dot(r.Along), 0, nearest))
		if closest.Sub(s.Position).Len() > mesh.Radius*max(s.Scale[0], s.Scale[1], s.Scale[2]) {
			continue
		}
		// In the mesh's own space the ray is no longer of unit length, so distances along it are unchanged.
		undo := s.Rotation.Conjugate()
		local := Ray{divided(undo.Rotate(r.From.Sub(s.Position)), s.Scale), divided(undo.Rotate(r.Along), s.Scale)}
		for t := 0; t+2 < len(mesh.Indices); t += 3 {
			corners := mesh.Indices[t : t+3]
			nearest = local.triangle(mesh.Vertices[corners[0]].Position, mesh.Vertices[corners[1]].Position, mesh.Vertices[corners[2]].Position, nearest)
		}
	}
	return nearest
}

func divided(a, b mgl32.Vec3) mgl32.Vec3 { return mgl32.Vec3{a[0] / b[0], a[1] / b[1], a[2] / b[2]} }

// triangle is the Möller–Trumbore test, for the outer face only.
func (r Ray) triangle(a, b, c mgl32.Vec3, limit float32) float32 {
	ab, ac, from := b.Sub(a), c.Sub(a), r.From.Sub(a)
	p := r.Along.Cross(ac)
	area, u := ab.Dot(p), from.Dot(p)
	if !(area > 0) || u < 0 || u > area {
		return limit
	}
	q := from.Cross(ab)
	if v, distance := r.Along.Dot(q), ac.Dot(q)/area; v >= 0 && u+v <= area && distance >= 0 {
		return min(limit, distance)
	}
	return limit
}
