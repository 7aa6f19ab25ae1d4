package app

import (
	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// drawBar cuts the bar, and the options above it, off the bottom of an area. Both are in the middle of the window.
func (h *hud) drawBar(area *ui.Rect) {
	bar, options := h.play.Bar()
	h.drawStrip(area, bar, 52)
	h.drawStrip(area, options, 34)
}

func (h *hud) drawStrip(area *ui.Rect, buttons []panel.BarButton, height float32) {
	if len(buttons) == 0 {
		return
	}
	const pad = 4
	c, words := h.ui, ui.Strong.Sized(12.5).Centred()
	widthOf := func(b panel.BarButton) float32 {
		switch {
		case b.Icon != nil:
			return 48
		case b.Colour.A > 0:
			return 28
		}
		return c.Width(b.Label, words) + 20
	}
	width := float32(2 * pad)
	for _, b := range buttons {
		width += widthOf(b)
	}
	strip := ui.Around(ui.Pt(c.Bounds.Centre().X, area.CutBottom(height).Centre().Y), width, height)
	area.CutBottom(6)
	c.Panel(strip, palette.Glass)
	strip = strip.Inset(pad, pad)
	for _, b := range buttons {
		r, look := strip.CutLeft(widthOf(b)), ui.Quiet
		if b.Press == nil {
			c.Text(r, b.Label, words)
			continue
		}
		if b.On && b.Colour.A == 0 {
			look = ui.Primary
		}
		touch, ink := c.Key(b.ID, r, look)
		if look == ui.Quiet {
			ink = palette.Ink
		}
		switch {
		case b.Icon != nil:
			c.Text(ui.Rect{X: r.X + 4, Y: r.Y + 1, W: 10, H: 13}, b.Key, ui.Caption.Sized(9.5).In(palette.Fade(ink, 0.6)))
			c.Text(r.CutBottom(16), b.Label, words.Sized(10.5).In(ink))
			c.Drawing(b.Icon, r.Centre().Add(ui.Pt(0, 1)), 20, ink)
		case b.Colour.A > 0:
			c.Disc(r.Centre(), 8, b.Colour)
			if c.Ring(r.Centre(), 8, 1, palette.Fade(palette.White, 0.3)); b.On {
				c.Ring(r.Centre(), 11.5, 2, palette.White)
			}
		default:
			c.Text(r, b.Label, words.In(ink))
		}
		if touch.Clicked {
			b.Press()
		}
	}
}

// drawItemCard draws rows about an item or about files, if there are any.
func (h *hud) drawItemCard(area *ui.Rect, rows []panel.Row) {
	if len(rows) == 0 {
		return
	}
	c := h.ui
	c.Card(area, palette.Glass, func(in *ui.Rect) {
		for i, row := range rows {
			switch row := row.(type) {
			case panel.Heading:
				if i > 0 {
					in.CutTop(10)
				}
				if c.Text(in.CutTop(22), row.Title, ui.Heading.Sized(15)); row.Words != "" {
					c.Paragraph(in, row.Words, ui.Small.In(palette.Mix(palette.Muted, palette.Ink, 0.5)))
				}
			case panel.Line:
				in.CutTop(6)
				c.Paragraph(in, row.Text, ui.Small.In(row.Colour))
			case panel.Choice:
				in.CutTop(6)
				r := in.CutTop(28)
				if c.Text(r.CutLeft(40), row.Label, ui.Small); c.Segments(row.ID, r, row.Options, &row.Chosen) {
					row.Set(row.Chosen)
				}
			case panel.Field:
				h.drawField(in, row)
			default:
				h.drawSmallRows(in, rows[i:i+1])
			}
		}
		if h.play.captures() {
			in.CutTop(4)
			c.Text(in.CutTop(16), h.play.Either("Tab frees the mouse.", "Back lets you press these."), ui.Small.Sized(11.5).Centred())
		}
	})
}

func (h *hud) drawField(in *ui.Rect, f panel.Field) {
	c := h.ui
	if h.field == nil {
		h.field = &ui.Editor{Limit: f.Limit}
		h.field.SetText(f.Text)
	}
	in.CutTop(6)
	done := panel.Button{ID: f.Done, Label: f.Done, Look: panel.Primary, Press: func() { f.Set(h.field.Text()) }}
	if c.Field(f.Label, in.Row(36, 6), h.field, f.Label) {
		done.Press()
	}
	// The field gets the keys only now, so that the key which opened it is not typed.
	c.Focus(f.Label)
	drawButtons(c, in.CutTop(28), 6, panel.Button{ID: "field/cancel", Label: "Cancel", Press: f.Cancel}, done)
}
