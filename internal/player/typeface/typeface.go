// Package typeface measures, breaks and draws text in any script: for the window, the headset's panel and what is written in the world.
//
// The app shapes text itself, with the Go fonts and, for what they lack, the system's. In a browser the work is left to the browser.
package typeface

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"strings"
)

// Alignment is where a line lies across its rectangle.
type Alignment uint8

const (
	Left Alignment = iota
	Middle
	Right
)

// Weight is the thickness of type.
type Weight uint8

const (
	Regular Weight = iota
	Medium
	Bold
)

// Face is the font at one size. Any goroutine may use it.
type Face struct {
	// Size is in pixels.
	Size   float32
	Weight Weight
	// Hurried is for what is drawn afresh in each frame. It leaves a gap for a letter whose font is still being found, where otherwise it would wait.
	Hurried bool
}

func New(size int, bold bool) *Face {
	if bold {
		return &Face{Size: float32(size), Weight: Bold}
	}
	return &Face{Size: float32(size), Weight: Medium}
}

// Width is [Face.Advance] in whole pixels.
func (f Face) Width(text string) int { return int(math.Ceil(float64(f.Advance(text)))) }

// Shorten is [Face.Fit] in whole pixels.
func (f Face) Shorten(text string, width int) string { return f.Fit(text, float32(width)) }

// Fit cuts text to a width, between graphemes, and marks the cut.
func (f Face) Fit(text string, width float32) string {
	if f.Advance(text) <= width {
		return text
	}
	ends := Graphemes(text)
	cut := func(i int) string { return strings.TrimRight(text[:ends[i]], " ") + "…" }
	if n := f.fitting(len(ends), cut, width); n > 0 {
		return cut(n - 1)
	}
	return "…"
}

// Draw draws one line, halfway down a rectangle.
func (f Face) Draw(picture draw.Image, r image.Rectangle, text string, colour color.NRGBA, align Alignment) {
	text = f.Shorten(text, r.Dx())
	f.paint(picture, image.Pt(r.Min.X+(r.Dx()-f.Width(text))*int(align)/2, (r.Min.Y+r.Max.Y)/2+int(f.Size*0.36)), text, colour)
}

// Cut returns the whole graphemes at the start of text that have at most so many code points, in which a room counts its limits.
func Cut(text string, most int) string {
	start := 0
	for _, end := range Graphemes(text) {
		if most -= len([]rune(text[start:end])); most < 0 {
			break
		}
		start = end
	}
	return text[:start]
}

// Backspace returns text without its last grapheme.
func Backspace(text string) string { return Cut(text, len([]rune(text))-1) }
