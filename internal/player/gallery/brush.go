package gallery

import (
	"context"
	"image"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// thinnest is a stroke's least radius, in pixels.
	thinnest = 0.6
	// pausePixels are painted between pauses, in well under a millisecond.
	pausePixels = 20_000
)

// brush paints strokes with round ends and smooth edges, on pictures that are parts of one surface.
type brush struct {
	half mgl32.Vec2
	// scale is the pixels in the frame's unit, and bounds are the whole surface's.
	scale  float32
	bounds image.Rectangle

	picture *image.NRGBA
	// marks has, for each pixel, the number of the last stroke to touch it times 256, plus how much that one covers.
	// So a stroke's segments can overlap without making its edges heavier.
	marks  []uint32
	stroke uint32
	work   int
	inked  bool
	curve  []mgl32.Vec3
}

func newBrush(half mgl32.Vec2, scale float32) *brush {
	return &brush{half: half, scale: scale, bounds: image.Rect(0, 0, max(int(2*half[0]*scale+0.5), 1), max(int(2*half[1]*scale+0.5), 1))}
}

func (b *brush) pixel(p *mgl32.Vec3) (x, y float32) {
	return (p[0] + b.half[0]) * b.scale, (b.half[1] - p[1]) * b.scale
}

// point is the inverse of pixel.
func (b *brush) point(x, y int) mgl32.Vec2 {
	return mgl32.Vec2{float32(x)/b.scale - b.half[0], b.half[1] - float32(y)/b.scale}
}

func (b *brush) radius(s *view.Stroke) float32 { return max(s.Width*b.scale/2, thinnest) }

// between rounds down to a whole number within two others. It is safe for any number.
func between(x float32, low, high int) int {
	if !(x > float32(low)) {
		return low
	} else if x > float32(high) {
		return high
	}
	return int(x)
}

// reach bounds the pixels that a stroke can touch.
func (b *brush) reach(s view.Stroke) image.Rectangle {
	var left, top, right, bottom float32 = math.MaxFloat32, math.MaxFloat32, -math.MaxFloat32, -math.MaxFloat32
	for i := range s.Points {
		x, y := b.pixel(&s.Points[i])
		left, right = ordered(x, left, right)
		top, bottom = ordered(y, top, bottom)
	}
	r, size := b.radius(&s)+2, b.bounds.Max
	return image.Rectangle{image.Pt(between(left-r, 0, size.X), between(top-r, 0, size.Y)), image.Pt(between(right+r, 0, size.X), between(bottom+r, 0, size.Y))}.Intersect(b.bounds)
}

// ordered widens a range to hold x. In WebAssembly the built-in min and max of floats are slow calls.
func ordered(x, low, high float32) (float32, float32) {
	if x < low {
		low = x
	}
	if x > high {
		high = x
	}
	return low, high
}

// paint says whether it touched the picture.
func (b *brush) paint(ctx context.Context, picture *image.NRGBA, strokes []view.Stroke) bool {
	if size := len(picture.Pix) / 4; len(b.marks) < size {
		b.marks = make([]uint32, size)
	}
	b.picture, b.inked = picture, false
	for i := range strokes {
		s := &strokes[i]
		b.stroke += 256
		b.curve = smooth(b.curve[:0], s.Points, s.Width)
		for j, radius := min(1, len(b.curve)-1), b.radius(s); j >= 0 && j < len(b.curve); j++ {
			if b.segment(&b.curve[max(j-1, 0)], &b.curve[j], radius, s.Colour); b.work > pausePixels {
				if b.work = 0; !pause(ctx) {
					return false
				}
			}
		}
	}
	return b.inked
}

// segment covers each pixel by its distance from a line's nearest point.
func (b *brush) segment(from, to *mgl32.Vec3, radius float32, colour color.NRGBA) {
	ax, ay := b.pixel(from)
	bx, by := b.pixel(to)
	// The middle of a pixel is half a pixel from its corner.
	ax, ay, bx, by = ax-0.5, ay-0.5, bx-0.5, by-0.5
	dx, dy, outer, r := bx-ax, by-ay, radius+0.5, b.picture.Rect
	top, bottom := ordered(by, ay, ay)
	left, right := ordered(bx, ax, ax)
	perLength, solid := 1/(dx*dx+dy*dy+1e-6), (radius-0.5)*(radius-0.5)
	b.work += 16
	for y, end := between(top-outer+1, r.Min.Y, r.Max.Y), between(bottom+outer+1, r.Min.Y, r.Max.Y); y < end; y++ {
		py, low, high := float32(y)-ay, left, right
		if dy*dy > 4*outer*outer {
			// Only a part of a long line is near this row.
			x := ax + dx*mgl32.Clamp((py-outer)/dy, 0, 1)
			low, high = ordered(ax+dx*mgl32.Clamp((py+outer)/dy, 0, 1), x, x)
		}
		first, last, row := between(low-outer+1, r.Min.X, r.Max.X), between(high+outer+1, r.Min.X, r.Max.X), (y-r.Min.Y)*r.Dx()-r.Min.X
		b.work += last - first + 4
		for x := first; x < last; x++ {
			px := float32(x) - ax
			t := (px*dx + py*dy) * perLength
			if t < 0 {
				t = 0
			} else if t > 1 {
				t = 1
			}
			ex, ey := px-t*dx, py-t*dy
			if squared := ex*ex + ey*ey; squared <= solid {
				b.cover(row+x, 255, colour)
			} else if squared < outer*outer {
				b.cover(row+x, uint32(255*(outer-float32(math.Sqrt(float64(squared))))), colour)
			}
		}
	}
}

// cover raises the share of a pixel that this stroke covers.
func (b *brush) cover(at int, share uint32, colour color.NRGBA) {
	had := max(b.marks[at], b.stroke) - b.stroke
	if share <= had {
		return
	}
	b.marks[at], b.inked = b.stroke+share, true
	p := b.picture.Pix[4*at : 4*at+4]
	if share == 255 {
		p[0], p[1], p[2], p[3] = colour.R, colour.G, colour.B, 255
		return
	}
	over := 255 * 255 * (share - had) / (255 - had)
	under := uint32(p[3]) * (255*255 - over) / 255
	weight := over << 8 / (over + under)
	mix := func(old, ink uint8) uint8 { return uint8((uint32(ink)*weight + uint32(old)*(256-weight) + 128) >> 8) }
	p[0], p[1], p[2], p[3] = mix(p[0], colour.R), mix(p[1], colour.G), mix(p[2], colour.B), uint8((over+under+127)/255)
}
