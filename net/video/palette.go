package video

import (
	"encoding/binary"
	"image"
)

const (
	// A colour that runs for flatRun pixels is a background, and stays exact.
	flatRun = 8
	// Other colours are rounded to multiples of levelStep, so by up to 8 of 255. Once the palette is full they take the nearest in it, within furthest.
	levelStep, furthest = 17, 24
)

// palette gives a patch's colours their indices. Antialiased text in several colours has far more than 256, and as true colour
// takes over twice the bytes, so the letters' edges are rounded to fit.
type palette struct {
	// colours are red, green and blue.
	colours []byte
	// Each slot has a colour, with its alpha set so that none is 0. They hold what maps to an index, which may be more than the colours.
	slots   [1 << paletteBits]uint32
	indices [1 << paletteBits]uint8
}

// paletteBits has room for the exact colours and all that can be rounded to.
const paletteBits = 13

// index appends a PNG's rows of indices, or returns false if the colours do not fit.
func (p *palette) index(rows []byte, img *image.RGBA, exact bool) (_ []byte, fits bool) {
	p.colours = p.colours[:0]
	clear(p.slots[:])
	for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y++ {
		rows = append(rows, 0)
		for row := rowOf(img, img.Rect.Min.X, img.Rect.Max.X, y); len(row) >= 4; {
			colour, run := binary.LittleEndian.Uint32(row), 1
			for row = row[4:]; len(row) >= 4 && binary.LittleEndian.Uint32(row) == colour; row = row[4:] {
				run++
			}
			slot := p.slot(colour | 0xff<<24)
			if p.slots[slot] == 0 {
				if slot, fits = p.add(colour|0xff<<24, exact, run >= flatRun); !fits {
					return rows, false
				}
			}
			for range run {
				rows = append(rows, p.indices[slot])
			}
		}
	}
	return rows, true
}

// slot returns the colour's, or the empty one where it belongs.
func (p *palette) slot(colour uint32) uint32 {
	slot := colour * 0x9e3779b1 >> (32 - paletteBits)
	for p.slots[slot] != colour && p.slots[slot] != 0 {
		slot = (slot + 1) % uint32(len(p.slots))
	}
	return slot
}

// add returns the slot that stands for a colour that has none.
func (p *palette) add(colour uint32, exact, flat bool) (slot uint32, fits bool) {
	var c [4]byte
	binary.LittleEndian.PutUint32(c[:], colour)
	full := len(p.colours) == 3*256
	if full && exact {
		return 0, false
	} else if full || !exact && !flat {
		for i, level := range c {
			c[i] = byte((int(level) + levelStep/2) / levelStep * levelStep)
		}
		colour = binary.LittleEndian.Uint32(c[:])
	}
	switch slot = p.slot(colour); {
	case p.slots[slot] != 0:
	case !full:
		p.slots[slot], p.indices[slot], p.colours = colour, uint8(len(p.colours)/3), append(p.colours, c[:3]...)
	default:
		least := byte(furthest + 1)
		for i := 0; i < len(p.colours); i += 3 {
			if d := max(apart(c[0], p.colours[i]), apart(c[1], p.colours[i+1]), apart(c[2], p.colours[i+2])); d < least {
				least, p.slots[slot], p.indices[slot] = d, colour, uint8(i/3)
			}
		}
	}
	return slot, p.slots[slot] != 0
}

func apart(a, b byte) byte { return max(a, b) - min(a, b) }
