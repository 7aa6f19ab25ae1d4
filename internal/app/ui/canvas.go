package ui

import (
	"image"
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/typeface"
)

// Canvas records a frame's shapes, text and pictures. Shapes are triangles with
// a one-pixel fringe: smooth, and with no shader to slow software OpenGL.
type Canvas struct {
	// Bounds is the whole window, and Scale the pixels in one unit.
	Bounds Rect
	Scale  float32

	clip         Rect
	frame, drawn drawing
	// sealed counts the leading steps that later triangles may not be added to.
	sealed  int
	outline []Point
	glyphs  glyphs
	white   *ebiten.Image
}

type drawing struct {
	steps    []step
	vertices []ebiten.Vertex
	indices  []uint32
}

// step is one of: a line of text, a picture, or a run of triangles.
type step struct {
	clip   image.Rectangle
	area   Rect
	colour Colour

	text string
	face typeface.Face
	// ready changes when a font for the text has been found, so that the frame is drawn again.
	ready bool

	picture *ebiten.Image

	vertices, indices span
}

type span struct{ from, to int }

func (c *Canvas) begin(size image.Point, scale float32) {
	c.Scale = scale
	c.Bounds = Rect{W: float32(size.X) / scale, H: float32(size.Y) / scale}
	c.clip = c.Bounds
	c.frame = drawing{c.frame.steps[:0], c.frame.vertices[:0], c.frame.indices[:0]}
	c.sealed = 0
}

// Clip confines to r whatever draw draws, and the pointer with it.
func (c *Canvas) Clip(r Rect, draw func()) {
	outer := c.clip
	c.clip = outer.Intersect(r)
	draw()
	c.clip = outer
}

// Over calls front and then back, but puts back's drawing underneath. So a
// panel can be as large as its contents turn out to be.
func (c *Canvas) Over(front, back func()) {
	start := c.seal()
	front()
	middle := c.seal()
	back()
	steps := c.frame.steps[start:]
	slices.Reverse(steps[:middle-start])
	slices.Reverse(steps[middle-start:])
	slices.Reverse(steps)
	c.seal()
}

func (c *Canvas) seal() int {
	c.sealed = len(c.frame.steps)
	return c.sealed
}

// Picture stretches an image over r.
func (c *Canvas) Picture(r Rect, picture *ebiten.Image) {
	c.frame.steps = append(c.frame.steps, step{clip: c.Pixels(c.clip), area: c.snap(r), picture: picture})
}

// Pixels is r in the window's pixels.
func (c *Canvas) Pixels(r Rect) image.Rectangle {
	r = c.snap(r)
	return image.Rect(int(r.X), int(r.Y), int(r.Right()), int(r.Bottom()))
}

// snap keeps at least a pixel, so that a thin bar shows in a small window.
func (c *Canvas) snap(r Rect) Rect {
	x, y := round(r.X*c.Scale), round(r.Y*c.Scale)
	return Rect{x, y, max(round(r.Right()*c.Scale)-x, 1), max(round(r.Bottom()*c.Scale)-y, 1)}
}

func round(x float32) float32 { return float32(math.Floor(float64(x) + 0.5)) }

// triangles returns the index that the next vertex will have in its step.
func (c *Canvas) triangles() uint32 {
	f, clip := &c.frame, c.Pixels(c.clip)
	if n := len(f.steps); n == c.sealed || f.steps[n-1].text != "" || f.steps[n-1].picture != nil || f.steps[n-1].clip != clip {
		v, i := len(f.vertices), len(f.indices)
		f.steps = append(f.steps, step{clip: clip, vertices: span{v, v}, indices: span{i, i}})
	}
	return uint32(len(f.vertices) - f.steps[len(f.steps)-1].vertices.from)
}

func (c *Canvas) vertex(p Point, colour Colour) {
	f := &c.frame
	f.vertices = append(f.vertices, ebiten.Vertex{
		DstX: p.X, DstY: p.Y, SrcX: 1.5, SrcY: 1.5,
		ColorR: float32(colour.R) / 255, ColorG: float32(colour.G) / 255, ColorB: float32(colour.B) / 255, ColorA: float32(colour.A) / 255,
	})
	f.steps[len(f.steps)-1].vertices.to++
}

func (c *Canvas) index(indices ...uint32) {
	f := &c.frame
	f.indices = append(f.indices, indices...)
	f.steps[len(f.steps)-1].indices.to = len(f.indices)
}

// Changed says whether this frame differs from the one that was last drawn.
func (c *Canvas) Changed() bool {
	return !slices.Equal(c.frame.steps, c.drawn.steps) || !slices.Equal(c.frame.vertices, c.drawn.vertices)
}

// Texts lists the frame's lines of text, from back to front, so that a test can read the screen.
func (c *Canvas) Texts() []string {
	var lines []string
	for _, s := range c.frame.steps {
		if s.text != "" {
			lines = append(lines, s.text)
		}
	}
	return lines
}

// Draw paints the frame.
func (c *Canvas) Draw(dst *ebiten.Image) {
	if c.white == nil {
		white := ebiten.NewImage(3, 3)
		white.Fill(palette.White)
		c.white = white.SubImage(image.Rect(1, 1, 2, 2)).(*ebiten.Image)
	}
	f, target := &c.frame, dst
	for _, s := range f.steps {
		if s.clip.Empty() {
			continue
		}
		if s.clip != target.Bounds() {
			target = dst.SubImage(s.clip).(*ebiten.Image)
		}
		switch {
		case s.text != "":
			c.glyphs.draw(target, s)
		case s.picture != nil:
			var o ebiten.DrawImageOptions
			size := s.picture.Bounds().Size()
			if float32(size.X) != s.area.W || float32(size.Y) != s.area.H {
				o.Filter = ebiten.FilterLinear
				o.GeoM.Scale(float64(s.area.W)/float64(size.X), float64(s.area.H)/float64(size.Y))
			}
			o.GeoM.Translate(float64(s.area.X), float64(s.area.Y))
			target.DrawImage(s.picture, &o)
		default:
			target.DrawTriangles32(f.vertices[s.vertices.from:s.vertices.to], f.indices[s.indices.from:s.indices.to], c.white, nil)
		}
	}
	c.drawn.steps = append(c.drawn.steps[:0], f.steps...)
	c.drawn.vertices = append(c.drawn.vertices[:0], f.vertices...)
}
