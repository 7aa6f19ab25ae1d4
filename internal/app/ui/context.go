package ui

import (
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// Every screen is laid out to fit these units; a smaller window shrinks them.
const (
	MinWidth  = 960
	MinHeight = 600
)

// Past this size, in device-independent pixels, the units grow with the window.
const (
	roomyWidth  = 1400
	roomyHeight = 820
)

// Clipboard is the system's.
type Clipboard interface {
	Read() (string, error)
	Write(text string) error
}

// Context is a canvas with widgets. A widget is known from frame to frame by its id.
type Context struct {
	Canvas
	// In is this frame's input, with its pointer in units.
	In        Input
	Clipboard Clipboard
	// Cursor is the shape that the pointer should have.
	Cursor ebiten.CursorShapeType

	focus, pressed string
	// steering: the focus was last moved by keys, so it is shown.
	steering bool
	// moved: the focus moved in the last frame, so it is scrolled into sight.
	moved         bool
	inert, typing bool
	wasTyping     bool
	caret         caret
	targets       []target
	covered       bool
	scrolls       map[string]*scroll
}

type target struct {
	id   string
	area Rect
}

// Touch is what is being done to a widget.
type Touch struct {
	Hovered, Held, Clicked, Focused bool
}

// Begin starts a frame.
func (c *Context) Begin(in Input) {
	density := max(in.Density, 1)
	w, h := float32(in.Size.X)/density, float32(in.Size.Y)/density
	zoom := min(w/MinWidth, h/MinHeight, max(1, min(w/roomyWidth, h/roomyHeight)))
	c.begin(in.Size, max(density*zoom, 0.1))
	in.Pointer = in.Pointer.Mul(1 / c.Scale)
	c.In, c.Cursor, c.caret = in, ebiten.CursorShapeDefault, caret{}
	c.targets, c.covered, c.wasTyping, c.typing = c.targets[:0], false, c.typing, false
	if in.Pressed {
		c.focus, c.steering = "", false
	}
	if in.Gamepad {
		c.steering = true
	}
}

// End finishes a frame, moving the focus with whichever keys no widget took.
func (c *Context) End() {
	if !c.In.Down {
		c.pressed = ""
	}
	c.moved = false
	at := slices.IndexFunc(c.targets, func(t target) bool { return t.id == c.focus })
	if len(c.targets) == 0 {
		return
	}
	for _, key := range c.In.Keys {
		var way Point
		switch key {
		case ebiten.KeyArrowLeft:
			way.X = -1
		case ebiten.KeyArrowRight:
			way.X = 1
		case ebiten.KeyArrowUp:
			way.Y = -1
		case ebiten.KeyArrowDown:
			way.Y = 1
		case ebiten.KeyTab:
		default:
			continue
		}
		switch {
		case at < 0:
			at = 0
		case key != ebiten.KeyTab:
			at = c.nearest(at, way)
		case c.In.Shift:
			at = (at + len(c.targets) - 1) % len(c.targets)
		default:
			at = (at + 1) % len(c.targets)
		}
		c.focus, c.steering, c.moved = c.targets[at].id, true, true
	}
}

// nearest finds the widget next to another in a direction, preferring one in line with it.
func (c *Context) nearest(from int, way Point) int {
	a, best, least := c.targets[from].area, from, float32(math.MaxFloat32)
	for i, t := range c.targets {
		b := t.area
		apartX, apartY := max(b.X-a.Right(), a.X-b.Right()), max(b.Y-a.Bottom(), a.Y-b.Bottom())
		ahead, aside := apartX, apartY
		if way.X == 0 {
			ahead, aside = apartY, apartX
		}
		d := b.Centre().Sub(a.Centre())
		if d.X*way.X+d.Y*way.Y <= 0 || ahead < -1 {
			continue
		}
		if cost := ahead + 4*max(0, aside+4) + d.Len()/100; cost < least {
			best, least = i, cost
		}
	}
	return best
}

// Focus gives a widget the keys. With no id, none has them.
func (c *Context) Focus(id string) { c.focus = id }

// Focused is the id of the widget that has the keys.
func (c *Context) Focused() string { return c.focus }

// Typing says whether a text field had the keys in the last frame.
func (c *Context) Typing() bool { return c.wasTyping }

// Covered says whether the pointer is over, or dragging, anything drawn so far.
func (c *Context) Covered() bool { return c.covered || c.pressed != "" }

// OnWidget says whether a pixel is on a widget of the last frame. Unlike Covered, it is right for a pointer that has only just got there.
func (c *Context) OnWidget(pixel Point) bool {
	return slices.ContainsFunc(c.targets, func(t target) bool { return t.area.Contains(pixel.Mul(1 / c.Scale)) })
}

// Where finds a widget of this frame that can be used.
func (c *Context) Where(id string) (Rect, bool) {
	i := slices.IndexFunc(c.targets, func(t target) bool { return t.id == id })
	if i < 0 {
		return Rect{}, false
	}
	return c.targets[i].area, true
}

// Inert draws widgets that, if inert is set, ignore all input: those behind a dialogue.
func (c *Context) Inert(inert bool, draw func()) {
	outer := c.inert
	c.inert = outer || inert
	draw()
	c.inert = outer
}

// pointing says whether the pointer is in r, and can act there.
func (c *Context) pointing(r Rect) bool {
	return !c.inert && c.clip.Intersect(r).Contains(c.In.Pointer)
}

// Sense makes an area a widget. The caller draws it.
func (c *Context) Sense(id string, r Rect) Touch {
	t := c.sense(id, r)
	if t.Focused && (c.In.Take(ebiten.KeyEnter) || c.In.Take(ebiten.KeySpace)) {
		t.Clicked = true
	}
	return t
}

func (c *Context) sense(id string, r Rect) Touch {
	if c.inert {
		return Touch{}
	}
	c.targets = append(c.targets, target{id, r})
	over := c.pointing(r)
	if over && c.In.Pressed && c.pressed == "" {
		c.pressed, c.focus = id, id
	}
	t := Touch{Hovered: over && (c.pressed == "" || c.pressed == id), Held: c.pressed == id, Focused: c.focus == id}
	t.Clicked = t.Held && over && !c.In.Down
	if t.Hovered {
		c.Cursor, c.covered = ebiten.CursorShapePointer, true
	}
	return t
}

// FocusRing marks the widget that keys are steering.
func (c *Context) FocusRing(t Touch, r Rect, radius float32) {
	if t.Focused && c.steering {
		c.Border(r.Inset(-3, -3), radius+3, 2, palette.White)
	}
}
