package ui

import (
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

const corner = 9

// Look is how much a button stands out.
type Look uint8

const (
	Plain Look = iota
	Primary
	Quiet
	Danger
	// Disabled buttons cannot be pressed.
	Disabled
)

// Button reports a click. Its label is its id.
func (c *Context) Button(r Rect, label string, look Look) bool {
	return c.NamedButton(label, r, label, look)
}

// NamedButton is a Button whose label changes, or is not the only one of its kind.
func (c *Context) NamedButton(id string, r Rect, label string, look Look) bool {
	t, ink := c.Key(id, r, look)
	style := Strong.In(ink).Centred()
	switch {
	case r.H >= 48:
		style = Heading.In(ink).Centred().Sized(17)
	case r.H < 30:
		style.Size = 12.5
	}
	if room, needed := r.W-12, c.Width(label, style); needed > room {
		style.Size *= max(room/needed, 0.85)
	}
	c.Text(r.Inset(4, 0), label, style)
	return t.Clicked
}

// Key is a button with nothing on it. It returns the colour to draw on it with.
func (c *Context) Key(id string, r Rect, look Look) (Touch, Colour) {
	fill, ink := palette.Raised, palette.Ink
	switch look {
	case Disabled:
		c.Box(r, corner, palette.Fade(palette.Raised, 0.45))
		return Touch{}, palette.Faint
	case Primary:
		fill, ink = palette.Accent, palette.RGB(0x05261F)
	case Quiet:
		fill, ink = palette.Fade(palette.White, 0), palette.Muted
	case Danger:
		fill, ink = palette.Mix(palette.Raised, palette.Bad, 0.12), palette.Bad
	}
	t := c.Sense(id, r)
	switch {
	case t.Held:
		fill = palette.Mix(fill, palette.Black, 0.15)
	case t.Hovered && look == Quiet:
		fill, ink = palette.Fade(palette.White, 0.04), palette.Ink
	case t.Hovered:
		fill = palette.Mix(fill, palette.White, 0.12)
	}
	c.Box(r, corner, fill)
	c.FocusRing(t, r, corner)
	return t, ink
}

// Panel is a background that keeps the pointer from what is behind it.
func (c *Context) Panel(r Rect, fill Colour) {
	c.Box(r, 14, fill)
	c.Border(r, 14, 1, palette.Rule)
	c.covered = c.covered || c.pointing(r)
}

// Card is a panel at the top of r that is as tall as what fill cuts off its
// inside. It is cut off r, with a gap.
func (c *Context) Card(r *Rect, colour Colour, fill func(inside *Rect)) {
	const pad = 12
	inside := r.Inset(pad+2, pad)
	c.Over(func() { fill(&inside) }, func() { c.Panel(r.Row(inside.Y-r.Y+pad, 8), colour) })
}

// Toggle is a labelled switch. It reports a change.
func (c *Context) Toggle(r Rect, label string, on *bool) bool {
	t := c.Sense(label, r)
	if t.Clicked {
		*on = !*on
	}
	c.FocusRing(t, r, 6)
	track := Around(r.CutRight(38).Centre(), 38, 22)
	c.Text(r, label, Body)
	fill, knob, x := palette.Mix(palette.Raised, palette.White, 0.1), palette.Muted, track.X+11
	if *on {
		fill, knob, x = palette.Accent, palette.Backdrop, track.Right()-11
	}
	c.Box(track, 11, fill)
	c.Disc(Pt(x, track.Y+11), 7.5, knob)
	return t.Clicked
}

// Segments shows all the choices side by side. It reports a change.
func (c *Context) Segments(id string, r Rect, choices []string, chosen *int) bool {
	c.Box(r, corner, palette.Well)
	before := *chosen
	for i, choice := range choices {
		cell := r.Inset(3, 3).Column(i, len(choices), 2)
		t := c.Sense(id+"/"+choice, cell)
		if t.Clicked {
			*chosen = i
		}
		ink := palette.Muted
		if i == *chosen {
			c.Box(cell, corner-2, palette.Mix(palette.Raised, palette.White, 0.08))
		}
		if i == *chosen || t.Hovered {
			ink = palette.Ink
		}
		c.Text(cell, choice, Strong.In(ink).Sized(13).Centred())
		c.FocusRing(t, cell, corner-2)
	}
	return *chosen != before
}

// Stepper shows one choice between two arrows. It reports a change.
func (c *Context) Stepper(id string, r Rect, choices []string, chosen *int) bool {
	if len(choices) == 0 {
		return false
	}
	t, ink := c.Key(id, r, Plain)
	by := c.nudge(t)
	if t.Clicked {
		by = 1
		if t.Held && c.In.Pointer.X < r.X+r.W/3 {
			by = -1
		}
	}
	*chosen = (min(max(*chosen, 0), len(choices)-1) + by + len(choices)) % len(choices)
	c.Icon(IconLeft, r.CutLeft(26).Centre(), 12, palette.Muted)
	c.Icon(IconRight, r.CutRight(26).Centre(), 12, palette.Muted)
	c.Text(r, choices[*chosen], Strong.In(ink).Sized(13).Centred())
	return by != 0
}

// Pick is a Stepper over values, which name puts into words. If chosen is none of them, it shows the first.
func Pick[T comparable](c *Context, id string, r Rect, values []T, name func(T) string, chosen *T) bool {
	names, i := make([]string, len(values)), slices.Index(values, *chosen)
	for n, value := range values {
		names[n] = name(value)
	}
	changed := c.Stepper(id, r, names, &i)
	if changed {
		*chosen = values[i]
	}
	return changed
}

func (c *Context) nudge(t Touch) int {
	switch {
	case t.Focused && c.In.Take(ebiten.KeyArrowLeft):
		return -1
	case t.Focused && c.In.Take(ebiten.KeyArrowRight):
		return 1
	}
	return 0
}

// Range is what a slider can be set to. A Step of 0 allows any value.
type Range struct{ Min, Max, Step float64 }

// power skews a slider with more steps than it has pixels, so that its small values can be told apart.
func (r Range) power() float64 {
	if r.Step >= 1 && r.Max-r.Min > 300*r.Step {
		return 3
	}
	return 1
}

// stride is about how far a key moves a slider from a value.
func (r Range) stride(from float64) float64 {
	if r.power() > 1 {
		return (from - r.Min) / 8
	}
	return (r.Max - r.Min) / 50
}

// Slider changes a number. It reports whether it is being dragged or was nudged.
func (c *Context) Slider(id string, r Rect, value *float64, within Range) bool {
	t := c.sense(id, r)
	track, width := r.Inset(8, r.H/2-2), within.Max-within.Min
	by := c.nudge(t)
	if t.Held {
		*value = within.Min + width*math.Pow(float64((c.In.Pointer.X-track.X)/track.W), within.power())
	}
	if t.Held || by != 0 {
		*value += float64(by) * max(within.Step, within.stride(*value))
		if within.Step > 0 {
			*value = within.Min + math.Round((*value-within.Min)/within.Step)*within.Step
		}
		*value = min(max(*value, within.Min), within.Max)
	}
	c.Box(track, 2, palette.Mix(palette.Raised, palette.White, 0.1))
	if width > 0 {
		track.W *= float32(math.Pow(min(max((*value-within.Min)/width, 0), 1), 1/within.power()))
	}
	c.Box(track, 2, palette.Accent)
	radius := float32(7)
	if t.Hovered || t.Held {
		radius = 8
	}
	c.Disc(Pt(track.Right(), track.Y+2), radius, palette.Ink)
	c.FocusRing(t, r, 6)
	return t.Held || by != 0
}

// Meter is a bar filled from 0 to 1.
func (c *Canvas) Meter(r Rect, level float32, colour Colour) {
	c.Box(r, r.H/2, palette.Fade(palette.White, 0.12))
	r.W *= min(max(level, 0), 1)
	c.Box(r, r.H/2, colour)
}

// Plot draws a series, newest at the right, on a scale from 0 to top.
func (c *Canvas) Plot(r Rect, s panel.Series, top float64, colour Colour) {
	points := make([]Point, 0, panel.SeriesLength)
	for i, value := range s {
		along, height := float32(panel.SeriesLength-len(s)+i)/(panel.SeriesLength-1), float32(min(max(value/max(top, 1e-9), 0), 1))
		points = append(points, Pt(r.X+r.W*along, r.Bottom()-1-(r.H-2)*height))
	}
	c.Box(Rect{r.X, r.Bottom() - 1, r.W, 1}, 0, palette.Rule)
	c.Under(points, r.Bottom(), palette.Fade(colour, 0.25))
	c.Line(1.4, colour, points...)
}

// Spinner says that something is under way.
func (c *Context) Spinner(centre Point, radius float32) {
	// It moves in steps, so that most frames need not be drawn and the work that it stands for gets the processor.
	angle := float32(c.In.Now.UnixMilli()/330%6) * math.Pi / 3
	c.Ring(centre, radius, 2.5, palette.Rule)
	c.Arc(centre, radius, angle, angle+2, 2.5, palette.Accent)
}

var keycap = Style{Size: 11.5, Weight: Bold, Colour: palette.Ink, Align: Middle}

// KeycapWidth is how much room Keycap takes.
func (c *Canvas) KeycapWidth(name string) float32 { return max(22, c.Width(name, keycap)+14) }

// Keycap draws the name of a key or button at the left of r, and cuts it off r.
func (c *Canvas) Keycap(r *Rect, name string) {
	w := c.KeycapWidth(name)
	key := Around(r.CutLeft(w).Centre(), w, 21)
	c.Box(key, 5, palette.Fade(palette.White, 0.14))
	c.Border(key, 5, 1, palette.Fade(palette.White, 0.16))
	c.Text(key, name, keycap)
}

// Dialogue dims the window and opens a titled panel. It returns the inside, and
// whether the user asked to close it.
func (c *Context) Dialogue(title string, w, h float32) (inside Rect, closed bool) {
	c.Box(c.Bounds, 0, palette.Fade(palette.Backdrop, 0.6))
	c.covered = true
	r := Around(c.Bounds.Centre(), min(w, c.Bounds.W-24), min(h, c.Bounds.H-24))
	c.Panel(r, palette.Surface)
	inside = r.Inset(24, 20)
	top := inside.Row(32, 12)
	// The cross is for the mouse: keys have Escape, and start on something more useful.
	cross, ink := top.CutRight(32), palette.Muted
	if c.pointing(cross) {
		c.Box(cross, corner, palette.Rule)
		c.Cursor, ink, closed = ebiten.CursorShapePointer, palette.Ink, c.In.Pressed
	}
	c.Icon(IconCross, cross.Centre(), 14, ink)
	c.Text(top, title, Title)
	return inside, closed || !c.inert && c.In.Take(ebiten.KeyEscape)
}
