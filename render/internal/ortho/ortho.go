// Package ortho rasterises scenery on the CPU, in parallel projection: from the
// sun for shadows, and from above for a map.
package ortho

import (
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// Heights is how high the scenery stands at each cell of a square grid.
type Heights struct {
	Size int
	// Top is -Inf where there is nothing.
	Top []float32
}

// Paint is told of each cell that a face has raised.
type Paint func(cell int, colour color.NRGBA, normal mgl32.Vec3)

// Raster draws a stage's opaque scenery. The matrix takes a point to its column,
// row and height. The paint may be nil.
func Raster(stage *view.Stage, matrix mgl32.Mat4, size int, paint Paint) Heights {
	h := Heights{size, make([]float32, size*size)}
	for i := range h.Top {
		h.Top[i] = float32(math.Inf(-1))
	}
	var points []mgl32.Vec3
	for i := range stage.Scenery {
		in := &stage.Scenery[i]
		if in.Colour.A < 255 || int(in.Mesh) >= len(stage.Meshes) {
			continue
		}
		mesh, turn := &stage.Meshes[in.Mesh], in.Rotation.Normalize()
		if m := mesh.Material; m != nil && (m.Opacity < 255 || m.Picture != nil && (m.Blend || m.Cutoff > 0)) {
			continue
		}
		place := matrix.Mul4(mgl32.Translate3D(in.Position.Elem())).Mul4(turn.Mat4()).Mul4(mgl32.Scale3D(in.Scale.Elem()))
		points = points[:0]
		for _, v := range mesh.Vertices {
			points = append(points, place.Mul4x1(v.Position.Vec4(1)).Vec3())
		}
		for t := mesh.Indices; len(t) >= 3; t = t[3:] {
			var raised func(int)
			if paint != nil {
				v := mesh.Vertices[t[0]]
				colour, normal := Tint(v.Colour, in.Colour), turn.Rotate(v.Normal)
				// A map looks through a ceiling, as an eye above it does.
				if normal[1] < -0.99 {
					continue
				}
				raised = func(cell int) { paint(cell, colour, normal) }
			}
			h.triangle(points[t[0]], points[t[1]], points[t[2]], raised)
		}
	}
	return h
}

// Tint is a vertex's colour under its instance's.
func Tint(vertex, instance color.NRGBA) color.NRGBA {
	channel := func(v, i uint8) uint8 {
		return uint8(int(v) * (255*255 - int(vertex.A)*(255-int(i))) / (255 * 255))
	}
	return color.NRGBA{channel(vertex.R, instance.R), channel(vertex.G, instance.G), channel(vertex.B, instance.B), instance.A}
}

func (h Heights) triangle(a, b, c mgl32.Vec3, raised func(cell int)) {
	u, v := b.Sub(a), c.Sub(a)
	area := u[0]*v[1] - u[1]*v[0]
	if !(area*area > 1e-12) {
		return
	}
	slopeX, slopeY := (u[2]*v[1]-u[1]*v[2])/area, (u[0]*v[2]-u[2]*v[0])/area
	top, bottom := h.span(min(a[1], b[1], c[1]), max(a[1], b[1], c[1]))
	for row := top; row < bottom; row++ {
		y := float32(row) + 0.5
		left, right := float32(math.MaxFloat32), float32(-math.MaxFloat32)
		for _, e := range [3][2]*mgl32.Vec3{{&a, &b}, {&b, &c}, {&c, &a}} {
			if p, q := e[0], e[1]; (p[1] <= y) != (q[1] <= y) {
				x := p[0] + (y-p[1])*(q[0]-p[0])/(q[1]-p[1])
				left, right = min(left, x), max(right, x)
			}
		}
		first, end := h.span(left, right)
		for column := first; column < end; column++ {
			z := a[2] + (float32(column)+0.5-a[0])*slopeX + (y-a[1])*slopeY
			if cell := row*h.Size + column; z > h.Top[cell] {
				h.Top[cell] = z
				if raised != nil {
					raised(cell)
				}
			}
		}
	}
}

// span returns the cells whose centres lie between two coordinates.
func (h Heights) span(from, to float32) (first, end int) {
	if !(from <= to) {
		return 0, 0
	}
	cell := func(x float32) int { return int(math.Ceil(float64(mgl32.Clamp(x-0.5, 0, float32(h.Size))))) }
	return cell(from), cell(to)
}
