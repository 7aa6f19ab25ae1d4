package batch

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/render/drawlist"
)

// Box is a rectangle of a picture, in pixels.
type Box struct{ Left, Top, Right, Bottom float32 }

// Empty is also true of a box that is not a number.
func (b Box) Empty() bool { return !(b.Left < b.Right && b.Top < b.Bottom) }

// Whole is the box of all the picture.
func (l *Lens) Whole() Box { return Box{0, 0, l.Width, l.Height} }

// inside is how far a point of view space is on the side that a plane keeps.
func inside(p *drawlist.Plane, at *mgl32.Vec3) float32 {
	return p.Normal[0]*at[0] + p.Normal[1]*at[1] + p.Normal[2]*at[2] - p.Offset
}

type frustum [5]drawlist.Plane

func (l *Lens) frustum(b Box) frustum {
	side := func(x, y, z float32) drawlist.Plane { return drawlist.Plane{Normal: mgl32.Vec3{x, y, z}.Normalize()} }
	return frustum{
		{Normal: mgl32.Vec3{0, 0, 1}, Offset: Near},
		side(l.Focal, 0, l.Width/2-b.Left), side(-l.Focal, 0, b.Right-l.Width/2),
		side(0, l.Focal, l.Height/2-b.Top), side(0, -l.Focal, b.Bottom-l.Height/2),
	}
}

// knot is a corner of a polygon, with its share of each corner of the triangle that it came from.
type knot struct{ at, weights mgl32.Vec3 }

// polygon is convex. Each plane of a frustum can add one corner to a quadrilateral.
type polygon struct {
	knots [4 + len(frustum{})]knot
	count int
}

func (p *polygon) add(k knot) {
	if p.count < len(p.knots) {
		p.knots[p.count] = k
		p.count++
	}
}

func (p *polygon) clip(f *frustum) {
	for i := range f {
		p.cut(&f[i])
	}
}

func (p *polygon) cut(by *drawlist.Plane) {
	whole := *p
	p.count = 0
	for i := range whole.count {
		a, b := &whole.knots[i], &whole.knots[(i+1)%whole.count]
		da, db := inside(by, &a.at), inside(by, &b.at)
		if da >= 0 {
			p.add(*a)
		} else {
			// Starting from the inside gives both faces of an edge the same point, and so no crack.
			a, b, da, db = b, a, db, da
		}
		if da >= 0 && db < 0 {
			t := da / (da - db)
			p.add(knot{a.at.Add(b.at.Sub(a.at).Mul(t)), a.weights.Add(b.weights.Sub(a.weights).Mul(t))})
		}
	}
}

func (l *Lens) pixel(at *mgl32.Vec3) (x, y float32) {
	near := 1 / at[2]
	return l.Width/2 + at[0]*near*l.Focal, l.Height/2 + at[1]*near*l.Focal
}

// Bounds returns the box that holds what can be seen of a level rectangle.
func (l *Lens) Bounds(centre mgl32.Vec3, halfX, halfZ float32) Box {
	var p polygon
	for _, corner := range [...]mgl32.Vec3{{-halfX, 0, -halfZ}, {halfX, 0, -halfZ}, {halfX, 0, halfZ}, {-halfX, 0, halfZ}} {
		p.add(knot{at: l.ToView(centre.Add(corner))})
	}
	f := l.frustum(l.Whole())
	p.clip(&f)
	if p.count == 0 {
		return Box{}
	}
	box := Box{l.Width, l.Height, 0, 0}
	for i := range p.count {
		x, y := l.pixel(&p.knots[i].at)
		box = Box{min(box.Left, x), min(box.Top, y), max(box.Right, x), max(box.Bottom, y)}
	}
	// Whole pixels keep its neighbours from cracking apart.
	return Box{float32(int(box.Left)), float32(int(box.Top)), min(float32(int(box.Right)+1), l.Width), min(float32(int(box.Bottom)+1), l.Height)}
}

// Backdrop replaces t with the parts of some boxes that are above the horizon,
// if up is 1, or below it, if -1. The two overlap slightly, so that no pixel is missed.
func (l *Lens) Backdrop(t *Triangles, up float32, boxes ...Box) {
	const overlap = 0.1 // pixels
	slope := mgl32.Vec3{l.Right[1], l.Down[1], 0}.Mul(up)
	horizon := drawlist.Plane{Normal: slope, Offset: -up*l.Focal*l.Ray(0, 0)[1] - overlap}
	t.Vertices, t.Indices = t.Vertices[:0], t.Indices[:0]
	for _, b := range boxes {
		if b.Empty() {
			continue
		}
		var p polygon
		for _, corner := range [...]mgl32.Vec3{{b.Left, b.Top}, {b.Right, b.Top}, {b.Right, b.Bottom}, {b.Left, b.Bottom}} {
			p.add(knot{at: corner})
		}
		p.cut(&horizon)
		first := len(t.Vertices)
		for _, k := range p.knots[:p.count] {
			t.Vertices = append(t.Vertices, ebiten.Vertex{DstX: k.at[0], DstY: k.at[1]})
		}
		t.fan(first)
	}
}

// Around returns the four boxes that, with another inside b, make up b.
func (b Box) Around(inner Box) [4]Box {
	return [...]Box{
		{b.Left, b.Top, b.Right, inner.Top}, {b.Left, inner.Bottom, b.Right, b.Bottom},
		{b.Left, inner.Top, inner.Left, inner.Bottom}, {inner.Right, inner.Top, b.Right, inner.Bottom},
	}
}
