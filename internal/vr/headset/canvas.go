package headset

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"strings"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

type alignment uint8

const (
	alignLeft alignment = iota
	alignMiddle
	alignRight
)

// style is how text looks. On the panel, 22 pixels is the least that a Quest 2 shows clearly.
type style struct {
	size   int
	bold   bool
	colour color.NRGBA
	align  alignment
}

var (
	title = style{size: 38, bold: true, colour: palette.Ink}
	body  = style{size: 27, colour: palette.Ink}
	small = style{size: 23, colour: palette.Muted}
)

func (s style) in(colour color.NRGBA) style { s.colour = colour; return s }
func (s style) centred() style              { s.align = alignMiddle; return s }
func (s style) righted() style              { s.align = alignRight; return s }
func (s style) leading() int                { return s.size * 4 / 3 }

var fonts = sync.OnceValue(func() map[bool]*opentype.Font {
	// Both are built in, and parse.
	medium, _ := opentype.Parse(gomedium.TTF)
	bold, _ := opentype.Parse(gobold.TTF)
	return map[bool]*opentype.Font{false: medium, true: bold}
})

// canvas paints on the CPU. It is for one goroutine.
type canvas struct {
	picture *image.RGBA
	faces   map[style]font.Face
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

func (c *canvas) face(s style) font.Face {
	key := style{size: s.size, bold: s.bold}
	if c.faces == nil {
		c.faces = map[style]font.Face{}
	}
	if c.faces[key] == nil {
		c.faces[key], _ = opentype.NewFace(fonts()[s.bold], &opentype.FaceOptions{Size: float64(s.size), DPI: 72})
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

func (c *canvas) width(text string, s style) int { return font.MeasureString(c.face(s), text).Ceil() }

// shorten cuts text to a width, and marks the cut.
func (c *canvas) shorten(text string, s style, width int) string {
	runes := []rune(text)
	for keep := min(len(runes), 4*width/s.size); keep > 0 && c.width(text, s) > width; keep-- {
		text = string(runes[:keep-1]) + "…"
	}
	return text
}

// text draws one line, halfway down a rectangle.
func (c *canvas) text(r image.Rectangle, text string, s style) {
	c.yield()
	text = c.shorten(text, s, r.Dx())
	x := r.Min.X + (r.Dx()-c.width(text, s))*int(s.align)/2
	drawer := font.Drawer{Dst: c.picture, Src: image.NewUniform(s.colour), Face: c.face(s), Dot: fixed.P(x, (r.Min.Y+r.Max.Y)/2+s.size*36/100)}
	drawer.DrawString(text)
}

// wrap breaks text into at most so many lines. The last takes all that is left.
func (c *canvas) wrap(text string, s style, width, most int) (lines []string) {
	for _, word := range strings.Fields(text) {
		if n := len(lines) - 1; n >= 0 && (len(lines) == most || c.width(lines[n]+" "+word, s) <= width) {
			lines[n] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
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
