package passes

import (
	"image"
	"sync"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/render/drawlist"
)

// target is where one picture is drawn.
type target struct {
	// spare holds the coarse depth, and later the smoothed colour.
	spare, depth, colour *ebiten.Image
	// fresh says that it has been drawn and not yet used.
	fresh bool
}

func (t *target) resize(size image.Point) {
	if t.colour == nil || t.colour.Bounds().Size() != size {
		t.free()
		t.spare, t.depth, t.colour = newImage(size), newImage(size), newImage(size)
	}
}

func (t *target) free() {
	if t.colour != nil {
		t.spare.Deallocate()
		t.depth.Deallocate()
		t.colour.Deallocate()
	}
}

// newImage keeps off Ebitengine's atlases, as the shaders require.
func newImage(size image.Point) *ebiten.Image {
	return ebiten.NewImageWithOptions(image.Rectangle{Max: size}, &ebiten.NewImageOptions{Unmanaged: true})
}

// upload copies an image's channels as they are, without multiplying by alpha.
func upload(from *image.NRGBA) *ebiten.Image {
	size := from.Rect.Size()
	pixels := from.Pix
	if len(pixels) != 4*size.X*size.Y {
		pixels = nil
		for y := range size.Y {
			pixels = append(pixels, from.Pix[y*from.Stride:][:4*size.X]...)
		}
	}
	img := newImage(size)
	img.WritePixels(pixels)
	return img
}

// noise is the noise, with two more rows and columns for filtering across its
// seam, and the grain to its right.
var noise = sync.OnceValue(func() *image.NRGBA {
	smooth, grain := drawlist.Noise(), drawlist.Grain()
	size := smooth.Rect.Dx()
	both := image.NewNRGBA(image.Rect(0, 0, 2*size+2, size+2))
	for y := range size + 2 {
		for x := range size + 2 {
			both.SetNRGBA(x, y, smooth.NRGBAAt(x%size, y%size))
			both.SetNRGBA(x+size+2, y, grain.NRGBAAt(x, y))
		}
	}
	return both
})
