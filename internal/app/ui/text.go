package ui

import (
	"bytes"
	"sort"
	"strings"
	"sync"

	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/gofont/goregular"
)

var fonts = sync.OnceValue(func() (sources [3]*text.GoTextFaceSource) {
	for weight, file := range [...][]byte{Regular: goregular.TTF, Medium: gomedium.TTF, Bold: gobold.TTF} {
		source, err := text.NewGoTextFaceSource(bytes.NewReader(file))
		if err != nil {
			panic(err)
		}
		sources[weight] = source
	}
	return sources
})

// maxRemembered bounds the widths that are kept, since shaping text is slow.
const maxRemembered = 4096

type typeface struct {
	faces  map[faceKey]*text.GoTextFace
	widths map[widthKey]float32
}

type faceKey struct {
	weight Weight
	pixels float32
}

type widthKey struct {
	face *text.GoTextFace
	text string
}

func (c *Canvas) face(s Style) *text.GoTextFace {
	t := &c.typeface
	key := faceKey{s.Weight, round(s.Size*c.Scale*2) / 2}
	if t.faces[key] == nil {
		if t.faces == nil {
			t.faces, t.widths = map[faceKey]*text.GoTextFace{}, map[widthKey]float32{}
		}
		t.faces[key] = &text.GoTextFace{Source: fonts()[s.Weight], Size: float64(key.pixels)}
	}
	return t.faces[key]
}

// Width measures a line.
func (c *Canvas) Width(line string, s Style) float32 {
	key := widthKey{c.face(s), line}
	w, known := c.typeface.widths[key]
	if !known {
		if len(c.typeface.widths) >= maxRemembered {
			clear(c.typeface.widths)
		}
		w = float32(text.AdvanceAt(line, len(line), key.face))
		c.typeface.widths[key] = w
	}
	return w / c.Scale
}

// Text draws one line halfway down r, cut short with an ellipsis if it is too
// wide. It returns the line's width.
func (c *Canvas) Text(r Rect, line string, s Style) float32 {
	if line == "" || r.W <= 0 {
		return 0
	}
	line = strings.ReplaceAll(line, "\n", " ")
	w := c.Width(line, s)
	if w > r.W+0.5 {
		line = strings.TrimRight(line[:c.fitting(line, r.W-c.Width("…", s), s)], " ") + "…"
		w = c.Width(line, s)
	}
	if r.Bottom() < c.clip.Y || r.Y > c.clip.Bottom() {
		return w
	}
	x := r.X + (r.W-w)*float32(s.Align)/2
	// Capitals are centred, which looks more level than centring the whole line.
	baseline := r.Y + r.H/2 + s.Size*0.36
	c.frame.steps = append(c.frame.steps, step{
		clip: c.Pixels(c.clip), area: Rect{X: round(x * c.Scale), Y: round(baseline * c.Scale)},
		text: line, face: c.face(s), colour: s.Colour,
	})
	return w
}

// fitting is the length in bytes of the longest start of line that fits a width.
func (c *Canvas) fitting(line string, width float32, s Style) int {
	runes := []rune(line)
	n := sort.Search(len(runes), func(i int) bool { return c.Width(string(runes[:i+1]), s) > width })
	for at := range line {
		if n == 0 {
			return at
		}
		n--
	}
	return len(line)
}

// Wrap breaks text into lines, between words where it can.
func (c *Canvas) Wrap(words string, width float32, s Style) []string {
	var lines []string
	for paragraph := range strings.SplitSeq(words, "\n") {
		for c.Width(paragraph, s) > width {
			end := c.fitting(paragraph, width, s)
			if end == 0 {
				break
			}
			if space := strings.LastIndexByte(paragraph[:min(end+1, len(paragraph))], ' '); space > 0 {
				end = space
			}
			lines = append(lines, paragraph[:end])
			paragraph = strings.TrimLeft(paragraph[end:], " ")
		}
		lines = append(lines, paragraph)
	}
	return lines
}

// Height is how much room Paragraph takes.
func (c *Canvas) Height(words string, width float32, s Style) float32 {
	return float32(len(c.Wrap(words, width, s))) * s.Leading()
}

// Paragraph draws wrapped text at the top of r, and cuts it off r.
func (c *Canvas) Paragraph(r *Rect, words string, s Style) {
	for _, line := range c.Wrap(words, r.W, s) {
		c.Text(r.CutTop(s.Leading()), line, s)
	}
}
