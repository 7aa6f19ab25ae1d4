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

const (
	// A browser looks for its fallback fonts anew at each size, so all text is set at this one, and scaled.
	setSize = 40
	// maxRemembered bounds the answers that are kept, since a call to the browser is slow and a note is tried at many sizes.
	maxRemembered = 1024
)

// There is only one thread, and nothing here waits, so these need no lock.
var (
	// current is the font that the context was last given.
	current   string
	ems       = map[Weight]map[string]float32{Regular: {}, Medium: {}, Bold: {}}
	graphemes = map[string][]int{}
)

func remember[T any](known map[string]T, text string, ask func(string) T) T {
	answer, ok := known[text]
	if !ok {
		if len(known) >= maxRemembered {
			clear(known)
		}
		answer = ask(text)
		known[text] = answer
	}
	return answer
}

func (f Face) context() js.Value {
	c, font := context2D(), fmt.Sprintf("%d %dpx system-ui, sans-serif", [...]int{Regular: 400, Medium: 500, Bold: 700}[f.Weight], setSize)
	if current != font {
		current = font
		c.Set("font", font)
		c.Set("textRendering", "geometricPrecision")
	}
	return c
}

// Advance measures a line, in pixels.
func (f Face) Advance(text string) float32 {
	if !context2D().Truthy() {
		return 0
	}
	return f.Size * remember(ems[f.Weight], text, func(text string) float32 {
		return float32(f.context().Call("measureText", text).Get("width").Float()) / setSize
	})
}

func (f Face) paint(picture draw.Image, dot image.Point, text string, colour color.NRGBA) {
	width := f.Width(text)
	if width == 0 {
		return
	}
	area := image.Rect(-int(overhang*f.Size), -int(ascent*f.Size), width+int(overhang*f.Size), int(descent*f.Size))
	if canvas := context2D().Get("canvas"); canvas.Get("width").Int() < area.Dx() || canvas.Get("height").Int() < area.Dy() {
		// A new size makes it forget its font.
		current = ""
		canvas.Set("width", max(canvas.Get("width").Int(), area.Dx()))
		canvas.Set("height", max(canvas.Get("height").Int(), area.Dy()))
	}
	c, line := f.context(), image.NewNRGBA(area.Add(dot))
	c.Call("clearRect", 0, 0, area.Dx(), area.Dy())
	c.Set("fillStyle", fmt.Sprintf("#%02x%02x%02x%02x", colour.R, colour.G, colour.B, colour.A))
	c.Call("setTransform", f.Size/setSize, 0, 0, f.Size/setSize, -area.Min.X, -area.Min.Y)
	c.Call("fillText", directed(text), 0, 0)
	c.Call("resetTransform")
	js.CopyBytesToGo(line.Pix, c.Call("getImageData", 0, 0, area.Dx(), area.Dy()).Get("data"))
	draw.Draw(picture, line.Rect, line, line.Rect.Min, draw.Over)
}

// Graphemes returns where each of the letters that a reader sees ends, in bytes. The result must not be changed.
func Graphemes(text string) []int { return remember(graphemes, text, segment) }

func segment(text string) (ends []int) {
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
