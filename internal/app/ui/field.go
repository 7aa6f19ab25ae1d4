package ui

import (
	"runtime"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/typeface"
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
	composition      Composition
}

// Field edits a line of text. It reports Enter, unless that was for an input method.
func (c *Context) Field(id string, r Rect, e *Editor, placeholder string) (entered bool) {
	t, f, inside := c.sense(id, r), &e.field, r.Inset(12, 0)
	if t.Hovered {
		c.Cursor = ebiten.CursorShapeText
	}
	if !t.Focused || c.In.Pressed {
		// A click, here or elsewhere, accepts what was being composed.
		e.write(f.composition.Text)
		f.composition = Composition{}
	}
	if t.Held {
		c.point(e, c.In.Pointer.X-inside.X+f.shift)
	} else if t.Focused && !f.focused && c.moved {
		e.SelectAll()
	}
	if t.Focused {
		c.typing = true
		if t.Held || !f.focused || len(c.In.Keys)+len(c.In.Runes) > 0 || f.composition != c.In.Composition {
			f.touched = c.In.Now
		}
		entered = c.typeInto(e)
	}
	f.focused = t.Focused

	c.Box(r, corner, palette.Well)
	if len(e.runes) == 0 && f.composition.Text == "" {
		c.Text(inside, placeholder, Body.In(palette.Faint))
	}
	if t.Focused {
		c.Border(r, corner, 1.5, palette.Accent)
		c.Clip(inside.Inset(-2, 0), func() { c.drawEditing(id, inside, e) })
	} else {
		c.Border(r, corner, 1, palette.Fade(palette.White, 0.14))
		f.shift = 0
		c.Text(inside, typeface.Isolate(e.Text()), Body)
	}
	return entered
}

func (c *Context) typeInto(e *Editor) (entered bool) {
	in := &c.In
	if e.field.composition = in.Composition; in.Composition.Text != "" {
		in.Keys = nil
	}
	c.editKeys(e)
	if in.Erased > 0 {
		e.erase(max(e.caret-in.Erased, 0))
	}
	if !in.Command {
		e.write(string(in.Runes))
	}
	return in.Take(ebiten.KeyEnter)
}

// drawEditing draws the text with its caret and selection, or with a composition in place of those.
func (c *Context) drawEditing(id string, inside Rect, e *Editor) {
	f, text, at := &e.field, e.Text(), e.caret
	from, to := e.selection()
	start, composed := from, []rune(oneLine(f.composition.Text))
	if len(composed) > 0 {
		text = string(e.runes[:from]) + string(composed) + string(e.runes[to:])
		from, to = start+f.composition.From, start+f.composition.To
		at = to
	}
	cells, shown := c.cells(text), typeface.Isolate(text)
	x, width := caretX(cells, at), c.Width(shown, Body)
	f.shift = max(0, min(max(f.shift, x-inside.W), x, width-inside.W))
	line := Rect{inside.X - f.shift, inside.Centre().Y - 10, width + 1, 20}
	for _, cell := range cells {
		box := Rect{line.X + min(cell.Start, cell.End), line.Y, max(cell.End-cell.Start, cell.Start-cell.End), line.H}
		if box.Right() < inside.X || box.X > inside.Right() {
			continue
		}
		if from <= cell.From && cell.From < to {
			c.Box(box, 0, palette.Fade(palette.Accent, 0.3))
		}
		if start <= cell.From && cell.From < start+len(composed) {
			c.Box(box.CutBottom(1), 0, palette.Ink)
		}
	}
	c.Text(line, shown, Body)
	if c.In.Now.Sub(f.touched)/blink%2 == 0 {
		c.Box(Rect{line.X + x, line.Y, 1.5, line.H}, 0, palette.Ink)
	}
	c.caret = caret{id, string(e.runes[:start]), c.Pixels(Rect{line.X + x, line.Y, 1, line.H}), c.Pixels(inside).Max.X, c.face(Body)}
}

// cells places a field's graphemes, in units.
func (c *Context) cells(text string) []typeface.Cell {
	face := c.face(Body)
	face.Size /= c.Scale
	return face.Cells(text)
}

// caretX is where the grapheme before a place ends, whichever way that reads.
func caretX(cells []typeface.Cell, at int) (x float32) {
	for i, cell := range cells {
		if cell.From < at {
			x = cell.End
		} else if i == 0 {
			x = cell.Start
		}
	}
	return x
}

// point moves the caret with the mouse: a drag selects, two clicks take a word and three take all.
func (c *Context) point(e *Editor, x float32) {
	f, cells := &e.field, c.cells(e.Text())
	away := func(edge float32) float32 { return max(edge-x, x-edge) }
	at, least := 0, away(caretX(cells, 0))
	for _, cell := range cells {
		if away(cell.End) < least {
			at, least = cell.To, away(cell.End)
		}
	}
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
	if in.Gamepad || len(in.Keys) == 0 {
		return
	}
	back, on := ebiten.KeyArrowLeft, ebiten.KeyArrowRight
	if typeface.Left.Of(typeface.Isolate(e.Text())) == typeface.Right {
		back, on = on, back
	}
	for _, arrow := range [...]struct {
		key, end, erase ebiten.Key
		way, far        int
	}{
		{back, ebiten.KeyHome, ebiten.KeyBackspace, -1, 0},
		{on, ebiten.KeyEnd, ebiten.KeyDelete, 1, len(e.runes)},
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
