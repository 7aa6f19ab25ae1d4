// Package pattern computes the textures that a world can use without a file. Each repeats without a seam,
// and is pale, since a shape's colour multiplies it. None reaches the simulation.
package pattern

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"sync"

	"github.com/tandem-vr/tandem/scene/view"
)

// Pattern is one such texture.
type Pattern struct {
	Name string
	// Tile is the width and height that it covers, in metres.
	Tile [2]float64
	// Grained says that it should run along a shape's length.
	Grained bool
	// Picture is computed by the first call.
	Picture func() *view.Picture
}

// The darkest colour of each kind of pattern.
var (
	brown = color.NRGBA{R: 112, G: 84, B: 62}
	grey  = color.NRGBA{R: 104, G: 102, B: 100}
	soot  = color.NRGBA{R: 44, G: 38, B: 35}
)

// All are in the order that the manual lists them.
var All = []Pattern{
	{"wood", [2]float64{1.6, 0.8}, true, picture(256, 512, brown, wood)},
	{"planks", [2]float64{4, 2.88}, false, picture(512, 1024, brown, planks)},
	{"slats", [2]float64{0.8, 2.4}, false, picture(512, 128, soot, slats)},
	{"brick", [2]float64{1.92, 1.28}, false, picture(512, 256, grey, brick)},
	{"plaster", [2]float64{2, 2}, false, picture(256, 256, grey, plaster)},
	{"concrete", [2]float64{2, 2}, false, picture(256, 256, grey, concrete)},
	{"fabric", [2]float64{0.35, 0.35}, false, picture(128, 128, grey, fabric)},
	{"carpet", [2]float64{1.2, 1.2}, false, picture(256, 256, grey, carpet)},
}

// Names lists those of All.
func Names() (names []string) {
	for _, p := range All {
		names = append(names, p.Name)
	}
	return names
}

// picture makes a PNG that runs from dark to white. It is not compressed, which keeps it quick to make, send and read.
func picture(width, height int, dark color.NRGBA, draw func(canvas) shader) func() *view.Picture {
	return sync.OnceValue(func() *view.Picture {
		ramp := make(color.Palette, 256)
		for i := range ramp {
			between := func(low uint8) uint8 { return low + uint8(int(255-low)*i/255) }
			ramp[i] = color.NRGBA{R: between(dark.R), G: between(dark.G), B: between(dark.B), A: 255}
		}
		out, shade := image.NewPaletted(image.Rect(0, 0, width, height), ramp), draw(canvas{width, height})
		for y := range height {
			for x := range width {
				out.Pix[y*width+x] = uint8(min(max(int(255*shade(x, y)), 0), 255))
			}
		}
		var file bytes.Buffer
		_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, out) // Nothing fails in memory.
		return &view.Picture{Width: width, Height: height, File: file.Bytes()}
	})
}

// shader gives a pixel's lightness, from 0 to 1.
type shader func(x, y int) float32

// canvas is a pattern's size in pixels. Both are powers of two.
type canvas struct{ width, height int }

// field has a number for each pixel of a canvas.
type field struct {
	canvas
	values []float32
}

func (f *field) at(x, y int) float32 { return f.values[y&(f.height-1)*f.width+x&(f.width-1)] }

// random is from -0.5 to 0.5, and the same for the same two numbers.
func random(a, b int) float32 {
	h := uint32(a)*0x9e3779b1 + uint32(b)*0x85ebca77 + 0x27d4eb2f
	h = (h ^ h>>15) * 0x2c1b3c6d
	h = (h ^ h>>12) * 0x297a2d39
	return float32(h>>8)/(1<<24) - 0.5
}

// octave is value noise with so many cells across and down, which varies by an amount.
type octave struct {
	across, down int
	amount       float32
}

// noise sums octaves. It blends along the lattice's rows first, so that a pixel costs one blend for each.
func (c canvas) noise(octaves ...octave) *field {
	f := &field{c, make([]float32, c.width*c.height)}
	locate := func(pixel, cells, pixels int) (cell, next int, share float32) {
		cell, share = pixel*cells/pixels, float32(pixel*cells%pixels)/float32(pixels)
		return cell, (cell + 1) % cells, share * share * (3 - 2*share)
	}
	for _, o := range octaves {
		rows := make([]float32, o.down*c.width)
		for x := range c.width {
			left, right, share := locate(x, o.across, c.width)
			for row := range o.down {
				a, b := random(left+o.down<<10, row), random(right+o.down<<10, row)
				rows[row*c.width+x] = (a + (b-a)*share) * o.amount
			}
		}
		for y := range c.height {
			top, bottom, share := locate(y, o.down, c.height)
			above, below, sum := rows[top*c.width:][:c.width], rows[bottom*c.width:][:c.width], f.values[y*c.width:][:c.width]
			for x := range sum {
				sum[x] += above[x] + (below[x]-above[x])*share
			}
		}
	}
	return f
}
