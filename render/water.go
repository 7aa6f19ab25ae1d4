package render

import (
	"image"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/render/internal/batch"
	"github.com/tandem-vr/tandem/scene/view"
)

// pool is a level rectangle that holds all of a ground's water.
type pool struct {
	centre       mgl32.Vec3
	halfX, halfZ float32
}

// bounds is the part of a picture in which water may be seen.
func (p *pool) bounds(lens *batch.Lens) batch.Box {
	if p == nil {
		return batch.Box{}
	}
	return lens.Bounds(p.centre, p.halfX, p.halfZ)
}

// findPool returns nil for a dry ground.
func findPool(g *view.Ground) *pool {
	const sea = 20000 // metres
	if g.Base.Texture == view.Water {
		return &pool{halfX: sea, halfZ: sea}
	}
	if g.Map == nil {
		return nil
	}
	var wet image.Rectangle
	size := g.Map.Rect.Size()
	for channel, layer := range g.Layers {
		if layer.Texture != view.Water {
			continue
		}
		for y := range size.Y {
			for x := range size.X {
				if g.Map.Pix[y*g.Map.Stride+4*x+channel] >= 128 {
					wet = wet.Union(image.Rect(x-1, y-1, x+2, y+2))
				}
			}
		}
	}
	if wet.Empty() {
		return nil
	}
	perX, perZ := g.Extent/float32(size.X), g.Extent/float32(size.Y)
	return &pool{
		centre: mgl32.Vec3{float32(wet.Min.X+wet.Max.X)*perX - g.Extent, 0, float32(wet.Min.Y+wet.Max.Y)*perZ - g.Extent},
		halfX:  float32(wet.Dx()) * perX, halfZ: float32(wet.Dy()) * perZ,
	}
}
