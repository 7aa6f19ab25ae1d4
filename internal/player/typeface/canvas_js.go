package typeface

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"strings"
	"sync"
	"syscall/js"
	"unicode"
	"unicode/utf8"
)

// A line's picture reaches this far above and below its baseline, and past each end, in ems.
const ascent, descent, overhang = 1.25, 0.6, 0.25

// context2D is undefined in a browser too old to draw in a worker, which then shows no text in the world.
var context2D = sync.OnceValue(func() js.Value {
	if canvas := js.Global().Get("OffscreenCanvas"); canvas.Truthy() {
		return canvas.New(1, 1).Call("getContext", "2d", map[string]any{"willReadFrequently": true})
	}
	return js.Undefined()
})

var segmenter = sync.OnceValue(func() js.Value {
	if class := js.Global().Get("Intl").Get("Segmenter"); class.Truthy() {
		return class.New()
	}
	return js.Undefined()
})

// current is the face that the context was last given. There is only one thread, and nothing here waits.
var current Face

func (f Face) context() js.Value {
	c := context2D()
	if c.Truthy() && current != f {
		current = f
		c.Set("font", fmt.Sprintf("%d %gpx system-ui, sans-serif", [...]int{Regular: 400, Medium: 500, Bold: 700}[f.Weight], f.Size))
	}
	return c
}

// Advance measures a line, in pixels.
func (f Face) Advance(text string) float32 {
	c := f.context()
	if !c.Truthy() {
		return 0
	}
	return float32(c.Call("measureText", text).Get("width").Float())
}

func (f Face) paint(picture draw.Image, dot image.Point, text string, colour color.NRGBA) {
	width := f.Width(text)
	if width == 0 {
		return
	}
	area := image.Rect(-int(overhang*f.Size), -int(ascent*f.Size), width+int(overhang*f.Size), int(descent*f.Size))
	if canvas := context2D().Get("canvas"); canvas.Get("width").Int() < area.Dx() || canvas.Get("height").Int() < area.Dy() {
		// A new size makes it forget its font.
		current = Face{}
		canvas.Set("width", max(canvas.Get("width").Int(), area.Dx()))
		canvas.Set("height", max(canvas.Get("height").Int(), area.Dy()))
	}
	c, line := f.context(), image.NewNRGBA(area.Add(dot))
	c.Call("clearRect", 0, 0, area.Dx(), area.Dy())
	c.Set("fillStyle", fmt.Sprintf("#%02x%02x%02x%02x", colour.R, colour.G, colour.B, colour.A))
	c.Call("fillText", directed(text), -area.Min.X, -area.Min.Y)
	js.CopyBytesToGo(line.Pix, c.Call("getImageData", 0, 0, area.Dx(), area.Dy()).Get("data"))
	draw.Draw(picture, line.Rect, line, line.Rect.Min, draw.Over)
}

// Graphemes returns where each of the letters that a reader sees ends, in bytes.
func Graphemes(text string) (ends []int) {
	if !segmenter().Truthy() || !utf8.ValidString(text) || !strings.ContainsFunc(text, func(r rune) bool { return r >= 0x300 }) {
		for end := 0; end < len(text); ends = append(ends, end) {
			_, size := utf8.DecodeRuneInString(text[end:])
			end += size
		}
		return ends
	}
	segments, end := js.Global().Get("Array").Call("from", segmenter().Call("segment", text)), 0
	for i := range segments.Length() {
		end += len(segments.Index(i).Get("segment").String())
		ends = append(ends, end)
	}
	return ends
}

// breaks returns where a line may end. Browsers do not tell, so it is after spaces, and round the letters of Chinese, Japanese and Korean
// unless that parts one from its punctuation.
func breaks(text string) (ends []int) {
	for _, end := range Graphemes(text) {
		before, _ := utf8.DecodeLastRuneInString(text[:end])
		after, _ := utf8.DecodeRuneInString(text[end:])
		wide := func(r rune) bool { return 0x2E80 <= r && r <= 0xD7FF || 0xFF00 <= r && r <= 0xFF60 }
		attached := unicode.In(before, unicode.Ps, unicode.Pi) || unicode.In(after, unicode.Pe, unicode.Pf, unicode.Po, unicode.Lm, unicode.Cf)
		if end == len(text) || after != ' ' && (before == ' ' || (wide(before) || wide(after)) && !attached) {
			ends = append(ends, end)
		}
	}
	return ends
}
