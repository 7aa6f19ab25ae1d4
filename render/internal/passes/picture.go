package passes

import (
	"image"
	"math/bits"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

// texture is a picture with its reductions in a row beneath it, since Ebitengine gives a shader none.
type texture struct {
	image *ebiten.Image
	// texels is that uniform of window.kage.
	texels mgl32.Vec4
}

func (t *texture) Free() { t.image.Deallocate() }

// Textures is the half of a [drawlist.Device] that has to do with pictures.
type Textures struct{}

func powerOfTwo(least int) int { return 1 << bits.Len(uint(least-1)) }

// withReductions is the size of a picture's image. Each reduction takes half of what is left of its width.
func withReductions(size image.Point) image.Point {
	return image.Pt(powerOfTwo(max(size.X, size.Y/4)), size.Y+drawlist.Halved(size).Y)
}

// TextureBytes allows for Ebitengine's rounding of each side.
func (Textures) TextureBytes(size image.Point) int {
	whole := withReductions(size)
	return 4 * max(whole.X, 16) * max(powerOfTwo(whole.Y), 16)
}

// Decode makes the reductions too.
func (Textures) Decode(from drawlist.Source, size image.Point) (func() drawlist.Resource, error) {
	picture, err := from.Decode(size)
	if err != nil {
		return nil, err
	}
	whole := withReductions(size)
	row := image.NewRGBA(image.Rect(0, size.Y, whole.X, whole.Y))
	last, levels := picture, 0
	for width := whole.X; width > 1; width, levels = width/2, levels+1 {
		next := row.SubImage(image.Rectangle{Max: drawlist.Halved(last.Rect.Size())}.Add(image.Pt(whole.X-width, size.Y))).(*image.RGBA)
		drawlist.Reduce(next, last)
		last = next
	}
	return func() drawlist.Resource {
		t := &texture{newImage(whole), mgl32.Vec4{float32(size.X), float32(size.Y), float32(whole.X), float32(levels)}}
		for _, part := range [...]*image.RGBA{picture, row} {
			t.image.SubImage(part.Rect).(*ebiten.Image).WritePixels(part.Pix)
		}
		return t
	}, nil
}

// Surface leaves the image clear, for its first patches to fill.
func (Textures) Surface(p *view.Picture) drawlist.Surface {
	size := image.Pt(p.Width, p.Height)
	whole := withReductions(size)
	reductions := min(drawlist.Levels(size), bits.Len(uint(whole.X))) - 1
	return &texture{newImage(whole), mgl32.Vec4{float32(size.X), float32(size.Y), float32(whole.X), float32(reductions)}}
}

func (t *texture) Patch(level int, part *image.RGBA) {
	at, width := part.Rect, int(t.texels[2])
	if level > 0 {
		at = at.Add(image.Pt(width-width>>(level-1), int(t.texels[1])))
	}
	if level <= int(t.texels[3]) {
		t.image.SubImage(at).(*ebiten.Image).WritePixels(part.Pix)
	}
}
