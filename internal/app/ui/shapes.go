package ui

import (
	"math"
	"slices"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// Box fills a rectangle with rounded corners.
func (c *Canvas) Box(r Rect, radius float32, colour Colour) {
	if r.W > 0 && r.H > 0 {
		c.fill(c.rounded(c.snap(r), radius*c.Scale), colour)
	}
}

// Border draws a line just inside the edge of a Box.
func (c *Canvas) Border(r Rect, radius, width float32, colour Colour) {
	w := max(1, round(width*c.Scale))
	c.stroke(c.rounded(c.snap(r).Inset(w/2, w/2), radius*c.Scale-w/2), true, w, colour)
}

// Vignette tints the window's edges, fading to nothing at a distance from them.
func (c *Canvas) Vignette(distance float32, colour Colour) {
	base, outer := c.triangles(), c.snap(c.Bounds)
	inner := outer.Inset(distance*c.Scale, distance*c.Scale)
	for i, r := range [...]Rect{outer, inner} {
		for _, p := range [...]Point{{r.X, r.Y}, {r.Right(), r.Y}, {r.Right(), r.Bottom()}, {r.X, r.Bottom()}} {
			c.vertex(p, palette.Fade(colour, float32(1-i)))
		}
	}
	for i := range uint32(4) {
		a, b := base+i, base+(i+1)%4
		c.index(a, b, a+4, b, b+4, a+4)
	}
}

// Disc fills a circle.
func (c *Canvas) Disc(centre Point, radius float32, colour Colour) {
	c.fill(c.circle(centre, radius), colour)
}

// Ring draws a circle.
func (c *Canvas) Ring(centre Point, radius, width float32, colour Colour) {
	c.stroke(c.circle(centre, radius), true, width*c.Scale, colour)
}

// Arc draws part of a circle, clockwise between two angles.
func (c *Canvas) Arc(centre Point, radius, from, to, width float32, colour Colour) {
	c.outline = c.outline[:0]
	c.arc(centre.Mul(c.Scale), radius*c.Scale, from, to)
	c.stroke(c.outline, false, width*c.Scale, colour)
}

// Line joins points.
func (c *Canvas) Line(width float32, colour Colour, points ...Point) {
	c.stroke(c.scaled(points), false, width*c.Scale, colour)
}

// Polygon fills a convex shape whose corners are given clockwise.
func (c *Canvas) Polygon(colour Colour, corners ...Point) {
	c.fill(c.scaled(corners), colour)
}

// Under fills from a line, drawn left to right, down to a floor, fading as it goes.
func (c *Canvas) Under(points []Point, floor float32, colour Colour) {
	base := c.triangles()
	for i, p := range points {
		c.vertex(p.Mul(c.Scale), colour)
		c.vertex(Pt(p.X, floor).Mul(c.Scale), palette.Fade(colour, 0.1))
		if n := base + uint32(2*i); i > 0 {
			c.index(n-2, n, n-1, n, n+1, n-1)
		}
	}
}

// The rest of this file works in pixels.

func (c *Canvas) scaled(points []Point) []Point {
	c.outline = c.outline[:0]
	for _, p := range points {
		c.outline = append(c.outline, p.Mul(c.Scale))
	}
	return c.outline
}

func (c *Canvas) circle(centre Point, radius float32) []Point {
	c.outline = c.outline[:0]
	c.arc(centre.Mul(c.Scale), radius*c.Scale, 0, 2*math.Pi)
	return c.outline[:len(c.outline)-1]
}

func (c *Canvas) arc(centre Point, radius, from, to float32) {
	// Enough pieces to stay within a fifth of a pixel of the circle.
	n := 1 + int((to-from)*float32(math.Sqrt(float64(max(radius, 2))))*0.8)
	for i := range n + 1 {
		c.outline = append(c.outline, centre.Add(Polar(radius, from+(to-from)*float32(i)/float32(n))))
	}
}

func (c *Canvas) rounded(r Rect, radius float32) []Point {
	if radius = min(radius, r.W/2, r.H/2); radius < 1 {
		radius = 0
	}
	c.outline = c.outline[:0]
	in := r.Inset(radius, radius)
	for i, p := range [...]Point{{in.Right(), in.Bottom()}, {in.X, in.Bottom()}, {in.X, in.Y}, {in.Right(), in.Y}} {
		if radius == 0 {
			c.outline = append(c.outline, p)
		} else {
			c.arc(p, radius, float32(i)*math.Pi/2, float32(i+1)*math.Pi/2)
		}
	}
	// Where two arcs meet, a tiny edge would turn inside out under the fringe and draw a seam.
	near := func(a, b Point) bool { return a.Sub(b).Len() < 0.4 }
	c.outline = slices.CompactFunc(c.outline, near)
	if last := len(c.outline) - 1; last > 0 && near(c.outline[0], c.outline[last]) {
		return c.outline[:last]
	}
	return c.outline
}

// mitre is how far corner i moves when its edges move one pixel to their left.
func mitre(points []Point, i int, closed bool) Point {
	normal := func(from, to Point) Point {
		d := to.Sub(from)
		return Pt(d.Y, -d.X).Mul(1 / max(d.Len(), 1e-6))
	}
	n := len(points)
	before, after := normal(points[(i+n-1)%n], points[i]), normal(points[i], points[(i+1)%n])
	switch {
	case !closed && i == 0:
		return after
	case !closed && i == n-1:
		return before
	}
	m := before.Add(after).Mul(0.5)
	return m.Mul(1 / max(m.X*m.X+m.Y*m.Y, 0.3))
}

func (c *Canvas) fill(points []Point, colour Colour) {
	if len(points) < 3 || colour.A == 0 {
		return
	}
	base, n := c.triangles(), uint32(len(points))
	for i, p := range points {
		out := mitre(points, i, true).Mul(0.5)
		c.vertex(p.Sub(out), colour)
		c.vertex(p.Add(out), palette.Fade(colour, 0))
	}
	for i := range n {
		a, b := base+2*i, base+2*((i+1)%n)
		c.index(a, a+1, b, b, a+1, b+1)
		if i > 0 && i < n-1 {
			c.index(base, a, b)
		}
	}
}

func (c *Canvas) stroke(points []Point, closed bool, width float32, colour Colour) {
	if len(points) < 2 || colour.A == 0 {
		return
	}
	base, n := c.triangles(), uint32(len(points))
	core := max(0, width-1) / 2
	colour = palette.Fade(colour, width)
	for i, p := range points {
		m := mitre(points, i, closed)
		c.vertex(p.Add(m.Mul(core+1)), palette.Fade(colour, 0))
		c.vertex(p.Add(m.Mul(core)), colour)
		c.vertex(p.Sub(m.Mul(core)), colour)
		c.vertex(p.Sub(m.Mul(core+1)), palette.Fade(colour, 0))
	}
	for i := range n {
		if i == n-1 && !closed {
			break
		}
		for band := range uint32(3) {
			a, b := base+4*i+band, base+4*((i+1)%n)+band
			c.index(a, b, a+1, b, b+1, a+1)
		}
	}
}
