package avatar

import (
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

type vec = mgl32.Vec3

// The levels of detail.
const (
	near = iota
	middle
	far
	levels
)

// builder makes one level of one model, from surfaces that are given as functions.
type builder struct {
	mesh  view.Mesh
	level int
	// colour is that of what is added next. Shade, unless nil, multiplies it at each point.
	colour color.NRGBA
	shade  func(p vec) vec
}

// of chooses a number by the level of detail.
func (b *builder) of(atNear, atMiddle, atFar int) int {
	return [levels]int{atNear, atMiddle, atFar}[b.level]
}

// own is a colour that no instance changes.
func own(rgb uint32) color.NRGBA {
	c := view.RGB(rgb)
	c.A = 0
	return c
}

// tinted is the instance's colour, darkened to a share.
func tinted(share float32) color.NRGBA {
	grey := uint8(255 * share)
	return color.NRGBA{R: grey, G: grey, B: grey, A: 255}
}

// surface adds a smooth grid over u and v, each from 0 to 1. It faces away from the origin or, if it is closed, outwards.
func (b *builder) surface(columns, rows int, at func(u, v float32) vec) {
	m := &b.mesh
	first, firstIndex := len(m.Vertices), len(m.Indices)
	grid := make([]int, 0, (columns+1)*(rows+1))
	for row := range rows + 1 {
		start := len(m.Vertices)
		for column := range columns + 1 {
			// A row that closes, or is a single point, shares its first vertex.
			p := at(float32(column)/float32(columns), float32(row)/float32(rows))
			if column > 0 && p.Sub(m.Vertices[start].Position).LenSqr() < 1e-8 {
				grid = append(grid, start)
				continue
			}
			c := b.colour
			if b.shade != nil {
				s := b.shade(p)
				c.R, c.G, c.B = uint8(float32(c.R)*s[0]), uint8(float32(c.G)*s[1]), uint8(float32(c.B)*s[2])
			}
			grid, m.Vertices = append(grid, len(m.Vertices)), append(m.Vertices, view.Vertex{Position: p, Colour: c})
		}
	}
	var volume float32
	triangle := func(corners ...int) {
		p := m.Vertices[corners[0]].Position
		normal := m.Vertices[corners[1]].Position.Sub(p).Cross(m.Vertices[corners[2]].Position.Sub(p))
		if normal.LenSqr() < 1e-15 {
			return
		}
		volume += normal.Dot(p)
		for _, i := range corners {
			m.Indices = append(m.Indices, uint16(i))
		}
	}
	for row := range rows {
		for column := range columns {
			g := grid[row*(columns+1)+column:]
			quad := [...]int{g[0], g[1], g[columns+2], g[columns+1]}
			triangle(quad[0], quad[1], quad[2])
			triangle(quad[0], quad[2], quad[3])
			// Normals are summed by quads, which unlike triangles lean neither way.
			corner := func(i int) vec { return m.Vertices[quad[i]].Position }
			normal := direction(corner(2).Sub(corner(0)).Cross(corner(3).Sub(corner(1))))
			for _, i := range quad {
				m.Vertices[i].Normal = m.Vertices[i].Normal.Add(normal)
			}
		}
	}
	outwards := float32(math.Copysign(1, float64(volume)))
	for t := m.Indices[firstIndex:]; outwards < 0 && len(t) > 0; t = t[3:] {
		t[1], t[2] = t[2], t[1]
	}
	for i := first; i < len(m.Vertices); i++ {
		m.Vertices[i].Normal = direction(m.Vertices[i].Normal).Mul(outwards)
	}
}

// blob adds an ellipsoid.
func (b *builder) blob(sides int, centre, radii vec) {
	b.surface(sides, max(2, sides*5/8), func(u, v float32) vec {
		across := sin(math.Pi * v)
		return centre.Add(vec{radii[0] * across * sin(turn*u), radii[1] * cos(math.Pi*v), radii[2] * across * cos(turn*u)})
	})
}

// tube is a smooth rod with round ends.
type tube struct {
	// The path is a curve through points, and radii are spread evenly along it.
	path  []vec
	radii []float32
	// Unless flat is 0, the tube is only that share as thick along up. With no up, that is away from hub.
	flat    float32
	up, hub vec
	// It has so many sides, steps along it, and rings in each end.
	sides, steps, rings int
}

func (b *builder) tube(t tube) {
	rings, steps, flat := float32(max(t.rings, 1)), float32(max(t.steps, 1)), t.flat
	if flat == 0 {
		flat = 1
	}
	b.surface(t.sides, int(steps+2*rings), func(u, v float32) vec {
		row := v*(steps+2*rings) - rings
		along := mgl32.Clamp(row/steps, 0, 1)
		// Beyond either end, this is the latitude on its dome.
		beyond := (row - along*steps) / rings * math.Pi / 2
		centre, radius, top := curve(along, t.path), spline(along, t.radii...), t.up
		way := direction(curve(min(along+0.01, 1), t.path).Sub(curve(max(along-0.01, 0), t.path)))
		if top == (vec{}) {
			top = centre.Sub(t.hub)
		}
		side := direction(way.Cross(top))
		round := side.Mul(cos(turn * u)).Add(side.Cross(way).Mul(flat * sin(turn*u)))
		return centre.Add(round.Mul(radius * cos(beyond))).Add(way.Mul(radius * sin(beyond) * max(flat, 0.8)))
	})
}

// skin is the front of something, on which flat shapes are painted: its point at x and y, raised by lift.
type skin func(x, y, lift float32) vec

// oval paints an ellipse.
func (b *builder) oval(on skin, sides int, x, y, width, height, lift float32) {
	b.surface(sides, 1+sides/14, func(u, v float32) vec { return on(x+width*v*sin(turn*u), y+height*v*cos(turn*u), lift) })
}

// line paints a curve through pairs of x and y.
func (b *builder) line(on skin, lift float32, radii []float32, points ...float32) {
	t := tube{radii: radii, flat: 0.4, sides: 4, steps: b.of(3, 2, 1) * (len(points)/2 - 1), rings: b.of(2, 1, 1)}
	for ; len(points) > 0; points = points[2:] {
		t.path = append(t.path, on(points[0], points[1], lift))
	}
	b.tube(t)
}

// sides are the signs of x on the left and on the right.
var sides = [2]float32{-1, 1}

// spline passes smoothly through values that are spread evenly from 0 to 1.
func spline(t float32, values ...float32) float32 {
	return catmullRom(t, len(values), func(i int) float32 { return values[i] })
}

func curve(t float32, points []vec) (p vec) {
	for axis := range p {
		p[axis] = catmullRom(t, len(points), func(i int) float32 { return points[i][axis] })
	}
	return p
}

func catmullRom(t float32, n int, value func(int) float32) float32 {
	if n == 1 {
		return value(0)
	}
	t = mgl32.Clamp(t, 0, 1) * float32(n-1)
	i := min(int(t), n-2)
	t -= float32(i)
	from, to := value(i), value(i+1)
	out, in := to-from, to-from
	if i > 0 {
		out = (to - value(i-1)) / 2
	}
	if i+2 < n {
		in = (value(i+2) - from) / 2
	}
	return from + t*(out+t*(3*(to-from)-2*out-in+t*(2*(from-to)+out+in)))
}

const (
	turn   = 2 * math.Pi
	degree = turn / 360
)

func sin(x float32) float32        { return float32(math.Sin(float64(x))) }
func cos(x float32) float32        { return float32(math.Cos(float64(x))) }
func pow(x, y float32) float32     { return float32(math.Pow(float64(max(x, 0)), float64(y))) }
func sqrt(x float32) float32       { return float32(math.Sqrt(float64(max(x, 0)))) }
func atan2(y, x float32) float32   { return float32(math.Atan2(float64(y), float64(x))) }
func lerp(a, b, t float32) float32 { return a + (b-a)*t }

func direction(v vec) vec {
	if n := v.Len(); n > 1e-9 {
		return v.Mul(1 / n)
	}
	return up
}
