package drawlist

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg" // for a picture's file
	_ "image/png"

	"github.com/tandem-vr/tandem/scene/view"
)

// Source is what a texture is made from.
type Source struct {
	*view.Picture
	// Clear says that its alpha counts, and so multiplies the texture's colours. Otherwise that is ignored.
	Clear bool
}

func sourceOf(m *view.Material) Source { return Source{m.Picture, m.Blend || m.Cutoff > 0} }

func pictured(m *view.Mesh) bool { return m.Material != nil && m.Material.Picture != nil }

// Halved is the size of a texture's next reduction.
func Halved(size image.Point) image.Point { return image.Pt(max(size.X/2, 1), max(size.Y/2, 1)) }

// Decode returns the picture at its own size, or at that of a reduction. Its rows have no gaps.
func (s Source) Decode(size image.Point) (*image.RGBA, error) {
	var from image.Image = s.Pixels
	whole := image.Rect(0, 0, s.Width, s.Height)
	if s.Pixels == nil {
		config, _, err := image.DecodeConfig(bytes.NewReader(s.File))
		if err == nil && (config.Width != s.Width || config.Height != s.Height) {
			err = fmt.Errorf("it is %d by %d pixels, and not %d by %d", config.Width, config.Height, s.Width, s.Height)
		}
		if err == nil {
			from, _, err = image.Decode(bytes.NewReader(s.File))
		}
		if err != nil {
			return nil, fmt.Errorf("a picture is damaged: %w", err)
		}
	}
	if straight, ok := from.(*image.NRGBA); ok && !s.Clear {
		// Calling it multiplied already keeps the colours of its clear pixels.
		from = (*image.RGBA)(straight)
	}
	to := image.NewRGBA(whole)
	draw.Draw(to, whole, from, from.Bounds().Min, draw.Src)
	for to.Rect.Dx() > size.X || to.Rect.Dy() > size.Y {
		half := image.NewRGBA(image.Rectangle{Max: Halved(to.Rect.Size())})
		Reduce(half, to)
		to = half
	}
	return to, nil
}

// Reduce fills an image with the mean of each four pixels of one that is twice its size.
func Reduce(to, from *image.RGBA) {
	right, below := 4*min(from.Rect.Dx()-1, 1), from.Stride*min(from.Rect.Dy()-1, 1)
	// Each channel gets 16 bits, so that all four are summed at once.
	const channels = 0x00ff00ff00ff00ff
	wide := func(pixel []byte) uint64 {
		p := uint64(binary.LittleEndian.Uint32(pixel))
		return p&0x00ff00ff | p&0xff00ff00<<24
	}
	for y := range to.Rect.Dy() {
		out, upper, lower := to.Pix[y*to.Stride:], from.Pix[2*y*from.Stride:], from.Pix[2*y*from.Stride+below:]
		for x := range to.Rect.Dx() {
			mean := (wide(upper[8*x:]) + wide(upper[8*x+right:]) + wide(lower[8*x:]) + wide(lower[8*x+right:]) + 0x0002000200020002) >> 2 & channels
			binary.LittleEndian.PutUint32(out[4*x:], uint32(mean|mean>>24))
		}
	}
}
