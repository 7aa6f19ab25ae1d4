// Package typeface measures and draws text on the CPU, for the headset's panel and for what is written in the world.
package typeface

import (
	"image"
	"image/color"
	"image/draw"
	"strings"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

var fonts = sync.OnceValue(func() map[bool]*opentype.Font {
	// Both are built in, and parse.
	medium, _ := opentype.Parse(gomedium.TTF)
	bold, _ := opentype.Parse(gobold.TTF)
	return map[bool]*opentype.Font{false: medium, true: bold}
})

// Alignment is where a line lies across its rectangle.
type Alignment uint8

const (
	Left Alignment = iota
	Middle
	Right
)

// Face is the font at one size, in pixels. It is for one goroutine.
type Face struct {
	face font.Face
	size int
}

func New(size int, bold bool) *Face {
	face, _ := opentype.NewFace(fonts()[bold], &opentype.FaceOptions{Size: float64(size), DPI: 72})
	return &Face{face, size}
}

func (f *Face) Width(text string) int { return font.MeasureString(f.face, text).Ceil() }

// Shorten cuts text to a width, and marks the cut.
func (f *Face) Shorten(text string, width int) string {
	runes := []rune(text)
	for keep := min(len(runes), 4*width/f.size); keep > 0 && f.Width(text) > width; keep-- {
		text = string(runes[:keep-1]) + "…"
	}
	return text
}

// Draw draws one line, halfway down a rectangle.
func (f *Face) Draw(picture draw.Image, r image.Rectangle, text string, colour color.NRGBA, align Alignment) {
	text = f.Shorten(text, r.Dx())
	x := r.Min.X + (r.Dx()-f.Width(text))*int(align)/2
	drawer := font.Drawer{Dst: picture, Src: image.NewUniform(colour), Face: f.face, Dot: fixed.P(x, (r.Min.Y+r.Max.Y)/2+f.size*36/100)}
	drawer.DrawString(text)
}

// Wrap breaks text between words, into at most so many lines. The last takes all that is left.
func (f *Face) Wrap(text string, width, most int) (lines []string) {
	for _, word := range strings.Fields(text) {
		if n := len(lines) - 1; n >= 0 && (len(lines) == most || f.Width(lines[n]+" "+word) <= width) {
			lines[n] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// Split breaks a line between letters, into pieces that fit a width.
func (f *Face) Split(line string, width int) (pieces []string) {
	start, used := 0, fixed.I(0)
	for i, r := range line {
		advance, _ := f.face.GlyphAdvance(r)
		if used += advance; used.Ceil() > width && i > start {
			pieces, start, used = append(pieces, line[start:i]), i, advance
		}
	}
	return append(pieces, line[start:])
}
