package headset

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/typeface"
)

// style is how text looks. On the panel, 22 pixels is the least that a Quest 2 shows clearly.
type style struct {
	size   int
	bold   bool
	colour color.NRGBA
	align  typeface.Alignment
}

var (
	title    = style{size: 38, bold: true, colour: palette.Ink}
	body     = style{size: 27, colour: palette.Ink}
	tabStyle = style{size: 32, colour: palette.Muted}
	small    = style{size: 23, colour: palette.Muted}
)

func (s style) in(colour color.NRGBA) style { s.colour = colour; return s }
func (s style) centred() style              { s.align = typeface.Middle; return s }
func (s style) righted() style              { s.align = typeface.Right; return s }
func (s style) leading() int                { return s.size * 4 / 3 }

// canvas paints on the CPU. It is for one goroutine.
type canvas struct {
	picture *image.RGBA
	faces   map[style]*typeface.Face
	// pause, unless nil, is called before each piece of work.
	pause func()

	// All is painted zoom tenths larger than it is asked for, about the origin.
	zoom   int
	origin image.Point
	// While trying, nothing is painted, and cramped becomes true if a text would be cut short.
	trying, cramped bool
}

func (c *canvas) larger(length int) int { return length * (10 + c.zoom) / 10 }

// placed is where a rectangle is painted.
func (c *canvas) placed(r image.Rectangle) image.Rectangle {
	r = r.Sub(c.origin)
	return image.Rect(c.larger(r.Min.X), c.larger(r.Min.Y), c.larger(r.Max.X), c.larger(r.Max.Y)).Add(c.origin)
}

// magnify sets the zoom, and returns the rectangle that then fills a space.
func (c *canvas) magnify(space image.Rectangle, zoom int) image.Rectangle {
	c.zoom, c.origin = zoom, space.Min
	return image.Rectangle{space.Min, space.Min.Add(space.Size().Mul(10).Div(10 + zoom))}
}

func (c *canvas) yield() {
	if c.pause != nil {
		c.pause()
	}
}

// begin starts a clear picture.
func (c *canvas) begin(bounds image.Rectangle) { c.picture = image.NewRGBA(bounds) }

func (c *canvas) face(s style) *typeface.Face {
	key := style{size: c.larger(s.size), bold: s.bold}
	if c.faces == nil {
		c.faces = map[style]*typeface.Face{}
	}
	if c.faces[key] == nil {
		c.faces[key] = typeface.New(key.size, s.bold)
	}
	return c.faces[key]
}

// box fills a rectangle with round corners.
func (c *canvas) box(r image.Rectangle, radius int, colour color.NRGBA) {
	if c.trying || r.Empty() {
		return
	}
	r = c.placed(r)
	radius = min(c.larger(radius), r.Dx()/2, r.Dy()/2)
	paint, core := image.NewUniform(colour), r.Inset(radius)
	for top := core.Min.Y; top < core.Max.Y; top += stripHeight {
		c.yield()
		draw.Draw(c.picture, image.Rect(r.Min.X, top, r.Max.X, min(top+stripHeight, core.Max.Y)), paint, image.Point{}, draw.Over)
	}
	for _, rows := range [2][2]int{{r.Min.Y, core.Min.Y}, {core.Max.Y, r.Max.Y}} {
		mask := image.NewAlpha(image.Rect(r.Min.X, rows[0], r.Max.X, rows[1]))
		for i := range mask.Pix {
			x, y := r.Min.X+i%mask.Stride, rows[0]+i/mask.Stride
			across := max(float64(max(core.Min.X-x-1, x-core.Max.X))+0.5, 0)
			down := float64(max(core.Min.Y-y-1, y-core.Max.Y)) + 0.5
			mask.Pix[i] = uint8(255 * min(max(float64(radius)+0.5-math.Sqrt(across*across+down*down), 0), 1))
		}
		draw.DrawMask(c.picture, mask.Rect, paint, image.Point{}, mask, mask.Rect.Min, draw.Over)
	}
}

func (c *canvas) disc(centre image.Point, radius int, colour color.NRGBA) {
	c.box(image.Rectangle{centre, centre}.Inset(-radius), radius, colour)
}

// tick draws a check mark.
func (c *canvas) tick(centre image.Point, colour color.NRGBA) {
	for x := -8; x <= 8; x++ {
		c.disc(centre.Add(image.Pt(x, 6-max(x+3, -x-3))), 2, colour)
	}
}

func (c *canvas) width(text string, s style) int {
	return (c.face(s).Width(text)*10 + 9 + c.zoom) / (10 + c.zoom)
}

// text draws one line, halfway down a rectangle.
func (c *canvas) text(r image.Rectangle, text string, s style) {
	c.yield()
	if c.trying {
		c.cramped = c.cramped || text != "" && c.width(text, s) > r.Dx()
		return
	}
	c.face(s).Draw(c.picture, c.placed(r), text, s.colour, s.align)
}

func (c *canvas) wrap(text string, s style, width, most int) []string {
	return c.face(s).Wrap(text, c.larger(width)-c.zoom, most)
}

// cutTop takes some height from the top of a rectangle, and returns it.
func cutTop(r *image.Rectangle, height int) image.Rectangle {
	part := *r
	part.Max.Y, r.Min.Y = r.Min.Y+height, r.Min.Y+height
	return part
}

func cutBottom(r *image.Rectangle, height int) image.Rectangle {
	part := *r
	part.Min.Y, r.Max.Y = r.Max.Y-height, r.Max.Y-height
	return part
}

func cutLeft(r *image.Rectangle, width int) image.Rectangle {
	part := *r
	part.Max.X, r.Min.X = r.Min.X+width, r.Min.X+width
	return part
}

func cutRight(r *image.Rectangle, width int) image.Rectangle {
	part := *r
	part.Min.X, r.Max.X = r.Max.X-width, r.Max.X-width
	return part
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }
