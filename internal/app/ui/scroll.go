package ui

import (
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

type scroll struct{ offset, height float32 }

// Scroll shows as much as fits in r of what fill cuts off the top of its
// argument. It returns the height of all of it.
func (c *Context) Scroll(id string, r Rect, fill func(inside *Rect)) float32 {
	const margin, notch = 5, 44
	if c.scrolls == nil {
		c.scrolls = map[string]*scroll{}
	}
	s := c.scrolls[id]
	if s == nil {
		s = new(scroll)
		c.scrolls[id] = s
	}
	spare := max(0, s.height-r.H)
	bar := Rect{r.Right() + 2, r.Y, 10, r.H}
	if spare > 0 && !c.inert {
		if c.pointing(r) {
			s.offset -= c.In.Wheel * notch
			c.In.Wheel = 0
		}
		if c.In.Take(ebiten.KeyPageDown) {
			s.offset += r.H - notch
		}
		if c.In.Take(ebiten.KeyPageUp) {
			s.offset -= r.H - notch
		}
		if c.In.Pressed && c.pointing(bar) {
			c.pressed = id
		}
		if c.pressed == id {
			s.offset = (c.In.Pointer.Y-r.Y)/r.H*s.height - r.H/2
		}
	}
	s.offset = min(max(s.offset, 0), spare)

	first := len(c.targets)
	inside := Rect{r.X, r.Y - s.offset, r.W, r.H}
	c.Clip(r.Inset(-margin, -margin+2), func() { fill(&inside) })
	s.height = inside.Y - (r.Y - s.offset)
	for _, t := range c.targets[first:] {
		if c.moved && t.id == c.focus {
			s.offset += max(0, t.area.Bottom()-r.Bottom()) - max(0, r.Y+notch/2-t.area.Y)
		}
	}
	if spare > 0 {
		c.Box(Rect{bar.X + 3, r.Y + r.H*s.offset/s.height, 4, r.H * r.H / s.height}, 2, palette.Fade(palette.White, 0.3))
	}
	return s.height
}
