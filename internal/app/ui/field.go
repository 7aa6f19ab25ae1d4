package ui

import (
	"runtime"
	"sort"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

const (
	doubleClick = 400 * time.Millisecond
	blink       = 550 * time.Millisecond
)

type fieldState struct {
	shift            float32
	clicked, touched time.Time
	clicks           int
	focused          bool
}

// Field edits a line of text. It reports Enter.
func (c *Context) Field(id string, r Rect, e *Editor, placeholder string) (entered bool) {
	t, f, inside := c.sense(id, r), &e.field, r.Inset(12, 0)
	if t.Hovered {
		c.Cursor = ebiten.CursorShapeText
	}
	if t.Held {
		c.point(e, c.In.Pointer.X-inside.X+f.shift)
	} else if t.Focused && !f.focused && c.moved {
		e.SelectAll()
	}
	if t.Focused {
		c.typing = true
		if t.Held || !f.focused || len(c.In.Keys)+len(c.In.Runes) > 0 {
			f.touched = c.In.Now
		}
		c.editKeys(e)
		if !c.In.Command {
			for _, letter := range c.In.Runes {
				e.insert(string(letter), true)
			}
		}
		entered = c.In.Take(ebiten.KeyEnter)
	}
	f.focused = t.Focused

	c.Box(r, corner, palette.Well)
	if !t.Focused {
		c.Border(r, corner, 1, palette.Fade(palette.White, 0.14))
		f.shift = 0
		if c.Text(inside, e.Text(), Body) == 0 {
			c.Text(inside, placeholder, Body.In(palette.Faint))
		}
		return false
	}
	c.Border(r, corner, 1.5, palette.Accent)
	x := func(at int) float32 { return c.Width(string(e.runes[:at]), Body) }
	caret, width := x(e.caret), x(len(e.runes))
	f.shift = max(0, min(max(f.shift, caret-inside.W), caret, width-inside.W))
	c.Clip(inside.Inset(-2, 0), func() {
		line := Rect{inside.X - f.shift, inside.Centre().Y - 10, width + 1, 20}
		from, to := e.selection()
		c.Box(Rect{line.X + x(from), line.Y, x(to) - x(from), line.H}, 2, palette.Fade(palette.Accent, 0.3))
		if c.Text(line, e.Text(), Body) == 0 {
			c.Text(inside, placeholder, Body.In(palette.Faint))
		}
		if c.In.Now.Sub(f.touched)/blink%2 == 0 {
			c.Box(Rect{line.X + caret, line.Y, 1.5, line.H}, 0, palette.Ink)
		}
	})
	return entered
}

// point moves the caret with the mouse: a drag selects, two clicks take a word and three take all.
func (c *Context) point(e *Editor, x float32) {
	f := &e.field
	at := sort.Search(len(e.runes), func(i int) bool {
		return c.Width(string(e.runes[:i]), Body)+c.Width(string(e.runes[:i+1]), Body) > 2*x
	})
	if !c.In.Pressed {
		if f.clicks == 1 {
			e.move(at, true)
		}
		return
	}
	if from, to := e.selection(); c.In.Now.Sub(f.clicked) > doubleClick || at < from || at > to {
		f.clicks = 0
	}
	f.clicks, f.clicked = f.clicks+1, c.In.Now
	e.move(at, c.In.Shift)
	switch {
	case f.clicks == 2:
		e.selectWord()
	case f.clicks > 2:
		e.SelectAll()
	}
}

func (c *Context) editKeys(e *Editor) {
	in := &c.In
	// A gamepad cannot type, so its pad goes on to the next widget.
	if in.Gamepad {
		return
	}
	for _, arrow := range [...]struct {
		key, end, erase ebiten.Key
		way, far        int
	}{
		{ebiten.KeyArrowLeft, ebiten.KeyHome, ebiten.KeyBackspace, -1, 0},
		{ebiten.KeyArrowRight, ebiten.KeyEnd, ebiten.KeyDelete, 1, len(e.runes)},
	} {
		to := e.next(arrow.way, in.Word)
		if runtime.GOOS == "darwin" && in.Command {
			to = arrow.far
		}
		switch {
		case in.Take(arrow.key):
			if from, end := e.selection(); from != end && !in.Shift && !in.Word {
				to = min(max(arrow.far, from), end)
			}
			e.move(to, in.Shift)
		case in.Take(arrow.end):
			e.move(arrow.far, in.Shift)
		case in.Take(arrow.erase):
			e.erase(to)
		}
	}
	if in.Command && in.Take(ebiten.KeyA) {
		e.SelectAll()
	}
	switch {
	case in.Command && in.Take(ebiten.KeyV), in.Shift && in.Take(ebiten.KeyInsert):
		if text, err := c.Clipboard.Read(); err == nil && text != "" {
			e.insert(strings.Trim(text, "\r\n"), false)
		}
	case !in.Command:
	case in.Take(ebiten.KeyC) && e.selected() != "":
		_ = c.Clipboard.Write(e.selected())
	case in.Take(ebiten.KeyX) && e.selected() != "":
		// Text that could not be copied stays.
		if c.Clipboard.Write(e.selected()) == nil {
			e.insert("", false)
		}
	case in.Take(ebiten.KeyY), in.Shift && in.Take(ebiten.KeyZ):
		e.redo()
	case in.Take(ebiten.KeyZ):
		e.undo()
	}
}
