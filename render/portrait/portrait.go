// Package portrait paints a player's avatar on the CPU, for screens that have no world to show it in.
package portrait

import (
	"image"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/render/internal/ortho"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// The picture is so many metres wide, and its top is so many above the floor.
	width, top = 0.64, 2.01
	// turn shows a little of the side, in radians.
	turn = 0.3
	// Each pixel is the mean of samples by samples.
	samples = 2
)

var light = mgl32.Vec3{-0.36, 0.48, 0.8}

// Paint returns a player from the top of the head down, on a clear ground. Only their colour and appearance matter.
func Paint(colour color.NRGBA, appearance view.Appearance, size image.Point) *image.NRGBA {
	v := view.View{Players: []view.Player{{ID: 1, Colour: colour, Appearance: appearance, Heading: math.Pi + turn}}}
	stage := scene.WithAvatars(new(view.Stage))
	scene.AddAvatars(&v, stage, scene.AvatarOptions{})
	c := canvas{size: size.Mul(samples)}
	c.depths, c.colours = make([]float32, c.size.X*c.size.Y), make([][3]uint8, c.size.X*c.size.Y)
	for i := range v.Instances {
		c.draw(&v.Instances[i], &stage.Meshes[v.Instances[i].Mesh])
	}
	return c.reduce(size)
}

// canvas is seen from +z, in parallel projection. A depth of 0 is nothing, and a greater one is nearer.
type canvas struct {
	size    image.Point
	depths  []float32
	colours [][3]uint8
}

// corner is a column, a row and a depth, with a lit colour.
type corner struct{ at, colour mgl32.Vec3 }

func (c *canvas) draw(in *view.Instance, mesh *view.Mesh) {
	corners, perMetre, s := make([]corner, len(mesh.Vertices)), float32(c.size.X)/width, in.Scale
	for i, v := range mesh.Vertices {
		p := in.Position.Add(in.Rotation.Rotate(mgl32.Vec3{v.Position[0] * s[0], v.Position[1] * s[1], v.Position[2] * s[2]}))
		normal := in.Rotation.Rotate(mgl32.Vec3{v.Normal[0] / s[0], v.Normal[1] / s[1], v.Normal[2] / s[2]}).Normalize()
		paint := ortho.Tint(v.Colour, in.Colour)
		// Shade takes least from red, or skin would look grey in it.
		shade := 0.25 - 0.25*normal.Dot(light)
		corners[i] = corner{
			mgl32.Vec3{float32(c.size.X)/2 + p[0]*perMetre, (top - p[1]) * perMetre, 2 + p[2]},
			mgl32.Vec3{float32(paint.R) * (1 - 0.8*shade), float32(paint.G) * (1 - shade), float32(paint.B) * (1 - shade)},
		}
	}
	for t := mesh.Indices; len(t) >= 3; t = t[3:] {
		c.triangle(&corners[t[0]], &corners[t[1]], &corners[t[2]])
	}
}

func (c *canvas) triangle(p, q, r *corner) {
	qx, qy, rx, ry := q.at[0]-p.at[0], q.at[1]-p.at[1], r.at[0]-p.at[0], r.at[1]-p.at[1]
	area := qx*ry - qy*rx
	if !(area < 0) {
		return
	}
	box := image.Rect(int(min(p.at[0], q.at[0], r.at[0])), int(min(p.at[1], q.at[1], r.at[1])), int(max(p.at[0], q.at[0], r.at[0]))+1, int(max(p.at[1], q.at[1], r.at[1]))+1)
	box = box.Intersect(image.Rectangle{Max: c.size})
	for row := box.Min.Y; row < box.Max.Y; row++ {
		for column := box.Min.X; column < box.Max.X; column++ {
			x, y := float32(column)+0.5-p.at[0], float32(row)+0.5-p.at[1]
			u, v := (x*ry-y*rx)/area, (y*qx-x*qy)/area
			i, w := row*c.size.X+column, 1-u-v
			if depth := w*p.at[2] + u*q.at[2] + v*r.at[2]; u >= 0 && v >= 0 && w >= 0 && depth > c.depths[i] {
				c.depths[i] = depth
				for k := range 3 {
					c.colours[i][k] = uint8(w*p.colour[k] + u*q.colour[k] + v*r.colour[k])
				}
			}
		}
	}
}

func (c *canvas) reduce(size image.Point) *image.NRGBA {
	picture := image.NewNRGBA(image.Rectangle{Max: size})
	for pixel := range size.X * size.Y {
		var r, g, b, covered int
		for sample := range samples * samples {
			if i := (pixel/size.X*samples+sample/samples)*c.size.X + pixel%size.X*samples + sample%samples; c.depths[i] > 0 {
				r, g, b, covered = r+int(c.colours[i][0]), g+int(c.colours[i][1]), b+int(c.colours[i][2]), covered+1
			}
		}
		if covered > 0 {
			copy(picture.Pix[4*pixel:], []uint8{uint8(r / covered), uint8(g / covered), uint8(b / covered), uint8(255 * covered / (samples * samples))})
		}
	}
	return picture
}
