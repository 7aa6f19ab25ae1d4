package batch

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/render/drawlist"
)

// corner is what is known so far of one point of the mesh being drawn.
type corner struct {
	x, y, near float32
	flags      uint8
}

// A corner's flags. The first five say on which sides of the window it lies.
const (
	offLeft = 1 << iota
	offRight
	offTop
	offBottom
	offNear
	// wild is so far off that a rasteriser would lose precision.
	wild
	projected

	offWindow = wild - 1
)

// placement takes one instance's vertices into the picture.
type placement struct {
	// toView's columns are the mesh's axes in view space; turn's take its normals into the world.
	toView, turn  mgl32.Mat3
	centre, tint  mgl32.Vec3
	alpha, finish float32
	textured      bool
}

func (b *Batch) mesh(out *Triangles, in *drawlist.Item, centre *mgl32.Vec3, s *shape) {
	if len(in.Points) == len(s.vertices) && in.Model == nil {
		b.deformed.deform(s, in.Points)
		s = &b.deformed
	}
	p := placement{
		turn: axes(&in.Rotation), centre: *centre, alpha: float32(in.Colour.A) / 255, finish: float32(in.Finish),
		tint: mgl32.Vec3{float32(in.Colour.R) / 255, float32(in.Colour.G) / 255, float32(in.Colour.B) / 255},
	}
	if part := in.Part; part != nil {
		p.alpha, p.finish, p.textured = part.Opacity, part.Finish, part.Texture != nil
	}
	// eye is the camera in the mesh's own space.
	var eye mgl32.Vec3
	for i := range 3 {
		axis, scale := p.turn[3*i:3*i+3], in.Scale[i]
		if scale == 0 {
			scale = 1e-6
		}
		x, y, z := b.turn(axis[0], axis[1], axis[2])
		p.toView[3*i], p.toView[3*i+1], p.toView[3*i+2] = x*scale, y*scale, z*scale
		eye[i] = -(x*centre[0] + y*centre[1] + z*centre[2]) / scale
		axis[0], axis[1], axis[2] = axis[0]/scale, axis[1]/scale, axis[2]/scale
	}

	b.corners = slices.Grow(b.corners[:0], len(s.points))[:len(s.points)]
	b.places = slices.Grow(b.places[:0], len(s.vertices))[:len(s.vertices)]
	clear(b.corners)
	b.faces(out, &p, s, &eye, 1)
	if in.Part != nil && in.Part.TwoSided {
		p.turn = p.turn.Mul(-1)
		b.faces(out, &p, s, &eye, -1)
	}
}

// faces appends those that show the eye their front, if side is 1, or their back, if -1.
func (b *Batch) faces(out *Triangles, p *placement, s *shape, eye *mgl32.Vec3, side float32) {
	corners, places := b.corners, b.places
	clear(places)
	for i := range s.faces {
		f := &s.faces[i]
		if !((f.normal[0]*eye[0]+f.normal[1]*eye[1]+f.normal[2]*eye[2]-f.offset)*side > 0) {
			continue
		}
		for _, k := range &f.points {
			if corners[k].flags == 0 {
				b.project(&corners[k], p, &s.points[k])
			}
		}
		c0, c1, c2 := &corners[f.points[0]], &corners[f.points[1]], &corners[f.points[2]]
		if c0.flags&c1.flags&c2.flags&offWindow != 0 {
			continue
		}
		if (c0.flags|c1.flags|c2.flags)&(offNear|wild) != 0 {
			b.clipped(out, p, s, f)
			continue
		}
		if betweenPixels(c0.x, c1.x, c2.x) || betweenPixels(c0.y, c1.y, c2.y) {
			continue
		}
		for j, k := range &f.vertices {
			if places[k] == 0 {
				c := &corners[f.points[j]]
				p.emit(out, c.x, c.y, c.near, &s.vertices[k])
				places[k] = uint32(len(out.Vertices))
			}
		}
		out.Indices = append(out.Indices, places[f.vertices[0]]-1, places[f.vertices[1]]-1, places[f.vertices[2]]-1)
	}
}

// betweenPixels says whether three coordinates are clear of every pixel's centre,
// allowing for a rasteriser's rounding.
func betweenPixels(a, b, c float32) bool {
	const shift, slack = 1<<15 + 0.5, 1.0 / 128
	const low, high = shift - slack, shift + slack
	return min(int32(a+low), int32(b+low), int32(c+low)) == max(int32(a+high), int32(b+high), int32(c+high))
}

func (p *placement) view(v *mgl32.Vec3) (x, y, z float32) {
	m := &p.toView
	return m[0]*v[0] + m[3]*v[1] + m[6]*v[2] + p.centre[0],
		m[1]*v[0] + m[4]*v[1] + m[7]*v[2] + p.centre[1],
		m[2]*v[0] + m[5]*v[1] + m[8]*v[2] + p.centre[2]
}

func (b *Batch) project(c *corner, p *placement, position *mgl32.Vec3) {
	x, y, z := p.view(position)
	if !(z >= Near) {
		c.flags = projected | offNear
		return
	}
	c.near = 1 / z
	x, y = x*c.near*b.Focal, y*c.near*b.Focal
	c.x, c.y, c.flags = b.Width/2+x, b.Height/2+y, projected
	if c.x < b.Window.Left {
		c.flags |= offLeft
	} else if c.x > b.Window.Right {
		c.flags |= offRight
	}
	if c.y < b.Window.Top {
		c.flags |= offTop
	} else if c.y > b.Window.Bottom {
		c.flags |= offBottom
	}
	if !(abs(x) < b.Width && abs(y) < b.Height) {
		c.flags |= wild
	}
}

func (p *placement) emit(out *Triangles, x, y, near float32, v *vertex) {
	m, n := &p.turn, &v.normal
	nx, ny, nz := m[0]*n[0]+m[3]*n[1]+m[6]*n[2], m[1]*n[0]+m[4]*n[1]+m[7]*n[2], m[2]*n[0]+m[5]*n[1]+m[8]*n[2]
	out.Vertices = append(out.Vertices, ebiten.Vertex{})
	o := &out.Vertices[len(out.Vertices)-1]
	o.DstX, o.DstY, o.SrcX, o.ColorA = x, y, p.finish, p.alpha
	if p.textured {
		o.SrcX, o.SrcY = v.uv[0]*near, v.uv[1]*near
	}
	o.ColorR = (v.fixed[0] + v.tinted[0]*p.tint[0]) * near
	o.ColorG = (v.fixed[1] + v.tinted[1]*p.tint[1]) * near
	o.ColorB = (v.fixed[2] + v.tinted[2]*p.tint[2]) * near
	o.Custom0, o.Custom1, o.Custom2, o.Custom3 = nx*near, ny*near, nz*near, near
}

// clipped appends what is left of a face inside the picture and beyond the near plane.
func (b *Batch) clipped(out *Triangles, p *placement, s *shape, f *face) {
	var whole polygon
	for i, k := range f.points {
		var point knot
		point.at[0], point.at[1], point.at[2] = p.view(&s.points[k])
		point.weights[i] = 1
		whole.add(point)
	}
	whole.clip(&b.guard)
	first := len(out.Vertices)
	for _, point := range whole.knots[:whole.count] {
		var v vertex
		for i, k := range f.vertices {
			from, weight := &s.vertices[k], point.weights[i]
			v.normal, v.fixed, v.tinted = v.normal.Add(from.normal.Mul(weight)), v.fixed.Add(from.fixed.Mul(weight)), v.tinted.Add(from.tinted.Mul(weight))
			v.uv = v.uv.Add(from.uv.Mul(weight))
		}
		x, y := b.pixel(&point.at)
		p.emit(out, x, y, 1/point.at[2], &v)
	}
	out.fan(first)
}

// axes returns a rotation's matrix. The quaternion need not be a unit, and zero is no rotation.
func axes(q *mgl32.Quat) mgl32.Mat3 {
	x, y, z, w := q.V[0], q.V[1], q.V[2], q.W
	k := 2 / (x*x + y*y + z*z + w*w + 1e-30)
	return mgl32.Mat3{
		1 - k*(y*y+z*z), k * (x*y + w*z), k * (x*z - w*y),
		k * (x*y - w*z), 1 - k*(x*x+z*z), k * (y*z + w*x),
		k * (x*z + w*y), k * (y*z - w*x), 1 - k*(x*x+y*y),
	}
}
