package render

import (
	"image"
	"image/color"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/image/draw"

	"github.com/tandem-vr/tandem/render/internal/ortho"
	"github.com/tandem-vr/tandem/scene/view"
)

// Overhead is a square picture of a stage from above, with -z up. It needs no window.
type Overhead struct {
	Image *image.RGBA

	corner         mgl32.Vec2
	pixelsPerMetre float32
}

// NewOverhead pictures all of a stage that players can reach, size pixels wide.
func NewOverhead(stage *view.Stage, size int) *Overhead {
	size = max(size, 1)
	extent, centre := stage.Max.Sub(stage.Min), stage.Max.Add(stage.Min).Mul(0.5)
	metres := max(extent[0], extent[2], 1) * 1.04
	corner := mgl32.Vec2{centre[0] - metres/2, centre[2] - metres/2}
	o := &Overhead{image.NewRGBA(image.Rect(0, 0, size, size)), corner, float32(size) / metres}

	// Painting it larger and shrinking it smooths the edges.
	large := image.NewRGBA(image.Rect(0, 0, 2*size, 2*size))
	n, k := 2*size, 2*o.pixelsPerMetre
	for y := range n {
		for x := range n {
			large.SetRGBA(x, y, groundColour(&stage.Ground, corner[0]+(float32(x)+0.5)/k, corner[1]+(float32(y)+0.5)/k))
		}
	}
	fromAbove := mgl32.Mat4FromRows(
		mgl32.Vec4{k, 0, 0, -k * corner[0]}, mgl32.Vec4{0, 0, k, -k * corner[1]}, mgl32.Vec4{0, 1, 0, 0}, mgl32.Vec4{0, 0, 0, 1})
	ortho.Raster(stage, fromAbove, n, func(cell int, colour color.NRGBA, normal mgl32.Vec3) {
		large.SetRGBA(cell%n, cell/n, dim(colour, 0.65+0.35*mgl32.Clamp(normal.Dot(stage.Sky.Sun), 0, 1)))
	})
	draw.BiLinear.Scale(o.Image, o.Image.Rect, large, large.Rect, draw.Src, nil)
	return o
}

// Project finds the pixel above a point.
func (o *Overhead) Project(point mgl32.Vec3) mgl32.Vec2 {
	return mgl32.Vec2{point[0], point[2]}.Sub(o.corner).Mul(o.pixelsPerMetre)
}

// Point finds the point on the ground under a pixel.
func (o *Overhead) Point(pixel mgl32.Vec2) mgl32.Vec3 {
	p := pixel.Mul(1 / o.pixelsPerMetre).Add(o.corner)
	return mgl32.Vec3{p[0], 0, p[1]}
}

func groundColour(g *view.Ground, x, z float32) color.RGBA {
	if g.Map == nil || max(x, -x, z, -z) >= g.Extent {
		return dim(g.Base.Colour, 1)
	}
	bounds := g.Map.Rect
	texel := g.Map.NRGBAAt(
		bounds.Min.X+min(int((x/g.Extent+1)/2*float32(bounds.Dx())), bounds.Dx()-1),
		bounds.Min.Y+min(int((z/g.Extent+1)/2*float32(bounds.Dy())), bounds.Dy()-1))
	colour := g.Base.Colour
	for layer, distance := range [3]uint8{texel.R, texel.G, texel.B} {
		if distance >= 128 {
			colour = g.Layers[layer].Colour
		}
	}
	return dim(colour, 0.7+0.3*float32(texel.A)/255)
}

func dim(c color.NRGBA, by float32) color.RGBA {
	return color.RGBA{uint8(float32(c.R) * by), uint8(float32(c.G) * by), uint8(float32(c.B) * by), 255}
}
