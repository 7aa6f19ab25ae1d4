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
	title = style{size: 38, bold: true, colour: palette.Ink}
	body  = style{size: 27, colour: palette.Ink}
	small = style{size: 23, colour: palette.Muted}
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
}

func (c *canvas) yield() {
	if c.pause != nil {
		c.pause()
	}
}

// begin starts a clear picture.
func (c *canvas) begin(bounds image.Rectangle) { c.picture = image.NewRGBA(bounds) }

func (c *canvas) face(s style) *typeface.Face {
	key := style{size: s.size, bold: s.bold}
	if c.faces == nil {
		c.faces = map[style]*typeface.Face{}
	}
	if c.faces[key] == nil {
		c.faces[key] = typeface.New(s.size, s.bold)
	}
	return c.faces[key]
}

// box fills a rectangle with round corners.
func (c *canvas) box(r image.Rectangle, radius int, colour color.NRGBA) {
	radius = min(radius, r.Dx()/2, r.Dy()/2)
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

func (c *canvas) width(text string, s style) int { return c.face(s).Width(text) }

// text draws one line, halfway down a rectangle.
func (c *canvas) text(r image.Rectangle, text string, s style) {
	c.yield()
	c.face(s).Draw(c.picture, r, text, s.colour, s.align)
}

func (c *canvas) wrap(text string, s style, width, most int) []string {
	return c.face(s).Wrap(text, width, most)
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
