package ui

import "math"

// Point is a place, or a size.
type Point struct{ X, Y float32 }

// Pt is short for a Point.
func Pt(x, y float32) Point { return Point{x, y} }

func (p Point) Add(q Point) Point   { return Point{p.X + q.X, p.Y + q.Y} }
func (p Point) Sub(q Point) Point   { return Point{p.X - q.X, p.Y - q.Y} }
func (p Point) Mul(k float32) Point { return Point{p.X * k, p.Y * k} }
func (p Point) Len() float32        { return float32(math.Hypot(float64(p.X), float64(p.Y))) }

// Polar is the point at a distance and an angle, clockwise from the right.
func Polar(distance, angle float32) Point {
	sin, cos := math.Sincos(float64(angle))
	return Point{distance * float32(cos), distance * float32(sin)}
}

// Rect is an area. Layout is done by cutting pieces off one.
type Rect struct{ X, Y, W, H float32 }

// Around is the rectangle of a size that is centred on p.
func Around(p Point, w, h float32) Rect { return Rect{p.X - w/2, p.Y - h/2, w, h} }

func (r Rect) Right() float32  { return r.X + r.W }
func (r Rect) Bottom() float32 { return r.Y + r.H }
func (r Rect) Centre() Point   { return Point{r.X + r.W/2, r.Y + r.H/2} }

func (r Rect) Contains(p Point) bool {
	return p.X >= r.X && p.X < r.Right() && p.Y >= r.Y && p.Y < r.Bottom()
}

// Inset shrinks r by x at the left and right, and by y at the top and bottom.
func (r Rect) Inset(x, y float32) Rect { return Rect{r.X + x, r.Y + y, r.W - 2*x, r.H - 2*y} }

// Intersect is the area that r and s share, which may be empty.
func (r Rect) Intersect(s Rect) Rect {
	x, y := max(r.X, s.X), max(r.Y, s.Y)
	return Rect{x, y, max(0, min(r.Right(), s.Right())-x), max(0, min(r.Bottom(), s.Bottom())-y)}
}

// CutTop removes a strip from the top of r and returns it. The other cuts are alike.
func (r *Rect) CutTop(h float32) Rect {
	r.Y += h
	r.H -= h
	return Rect{r.X, r.Y - h, r.W, h}
}

func (r *Rect) CutBottom(h float32) Rect {
	r.H -= h
	return Rect{r.X, r.Bottom(), r.W, h}
}

func (r *Rect) CutLeft(w float32) Rect {
	r.X += w
	r.W -= w
	return Rect{r.X - w, r.Y, w, r.H}
}

func (r *Rect) CutRight(w float32) Rect {
	r.W -= w
	return Rect{r.Right(), r.Y, w, r.H}
}

// Row cuts a strip off the top, and a gap beneath it.
func (r *Rect) Row(h, gap float32) Rect {
	row := r.CutTop(h)
	r.CutTop(gap)
	return row
}

// Column is number i of n equal columns with gaps between them.
func (r Rect) Column(i, n int, gap float32) Rect {
	w := (r.W - gap*float32(n-1)) / float32(n)
	return Rect{r.X + float32(i)*(w+gap), r.Y, w, r.H}
}
