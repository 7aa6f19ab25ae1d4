package app

import (
	"cmp"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// The toolbar's height, and that of the strip of options above it. The width of a card that it opens.
const toolbarHeight, stripHeight, cardWidth = 54, 34, 520

// drawBar cuts the toolbar, and any options above it, off the bottom of an area. Both are in the middle of the window.
func (h *hud) drawBar(area *ui.Rect) {
	tools, options := h.play.Bar()
	buttons, underPen := h.play.toolbar.Buttons(h.pages, h.speech.microphone(), tools)
	h.toolbarWidth = h.drawStrip(area.CutBottom(toolbarHeight), buttons, palette.Glass)
	area.CutBottom(6)
	if options = append(underPen, options...); options != nil {
		h.drawStrip(area.CutBottom(stripHeight), options, palette.Glass)
		area.CutBottom(6)
	}
}

// drawOpened draws the toolbar's card, if one is open, at the bottom of an area.
func (h *hud) drawOpened(area ui.Rect) {
	title, rows := h.play.toolbar.Card(h.pages)
	if title == "" {
		return
	}
	// The rows are laid out once unseen, to find how tall the card is.
	c, unseen := h.ui, ui.Rect{Y: h.ui.Bounds.H, W: cardWidth - 32}
	c.Inert(true, func() { c.Clip(ui.Rect{}, func() { h.drawRows(&unseen, rows...) }) })
	height := min(unseen.Y-c.Bounds.H+25, area.H-48)
	card := ui.Around(ui.Pt(c.Bounds.Centre().X, area.Bottom()-height/2), cardWidth, height)
	c.Panel(card, palette.Surface)
	c.Scroll("card/"+title, card.Inset(16, 12), func(in *ui.Rect) { h.drawRows(in, rows...) })
}

// drawBadge says at the top of the window, over any menu, that the player shares their screen or camera.
func (h *hud) drawBadge() {
	if badge := h.play.toolbar.Badge(); badge != nil {
		h.drawStrip(ui.Rect{Y: 4, H: stripHeight}, badge, palette.Alert)
	}
}

// drawStrip draws buttons in the middle of a row, and returns their width. A tall one has each label under its icon.
func (h *hud) drawStrip(row ui.Rect, buttons []panel.BarButton, fill ui.Colour) float32 {
	const pad = 4
	c, words, tall := h.ui, ui.Strong.Sized(12.5).Centred(), row.H > stripHeight
	swatch := func(b panel.BarButton) bool { return b.Icon == nil && b.Colour.A > 0 && b.Press != nil }
	widthOf := func(b panel.BarButton) float32 {
		switch {
		case tall:
			return 56
		case swatch(b):
			return 28
		case b.Icon != nil:
			return c.Width(b.Label, words) + 36
		}
		return c.Width(b.Label, words) + 20
	}
	width := float32(2 * pad)
	for i := range buttons {
		b := &buttons[i]
		if b.Icon == nil && b.Key != "" {
			b.Label += "  ( " + b.Key + " )"
		}
		width += widthOf(*b)
	}
	strip := ui.Around(ui.Pt(c.Bounds.Centre().X, row.Centre().Y), width, row.H)
	c.Panel(strip, fill)
	strip = strip.Inset(pad, pad)
	for _, b := range buttons {
		r, touch, ink := strip.CutLeft(widthOf(b)), ui.Touch{}, palette.Ink
		switch {
		case b.Press == nil:
		case b.Look == panel.Danger:
			c.Box(r, 9, palette.Alert)
			touch, _ = c.Key(b.ID, r, ui.Quiet)
		case b.On && !swatch(b):
			touch, ink = c.Key(b.ID, r, ui.Primary)
		default:
			touch, _ = c.Key(b.ID, r, ui.Quiet)
			ink = cmp.Or(b.Colour, ink)
		}
		switch {
		case tall:
			c.Text(ui.Rect{X: r.X + 4, Y: r.Y + 1, W: 14, H: 13}, b.Key, ui.Caption.Sized(9.5).In(palette.Fade(ink, 0.6)))
			if count := ui.Caption.Sized(9.5).In(palette.Backdrop).Centred(); b.Count != "" {
				badge := ui.Rect{X: r.Right() - 17, Y: r.Y + 3, W: max(14, c.Width(b.Count, count)+5), H: 14}
				c.Box(badge, 7, cmp.Or(b.Colour, palette.Ink))
				c.Text(badge, b.Count, count)
			}
			c.Text(r.CutBottom(17), b.Label, words.Sized(11).In(ink))
			c.Drawing(b.Icon, r.Centre().Add(ui.Pt(0, 2)), 20, ink)
		case swatch(b):
			c.Disc(r.Centre(), 8, b.Colour)
			if c.Ring(r.Centre(), 8, 1, palette.Fade(palette.White, 0.3)); b.On {
				c.Ring(r.Centre(), 11.5, 2, palette.White)
			}
		default:
			if b.Icon != nil {
				c.Drawing(b.Icon, r.CutLeft(19).Centre().Add(ui.Pt(5, 0)), 15, ink)
			}
			c.Text(r, b.Label, words.In(ink))
		}
		if touch.Clicked {
			b.Press()
		}
	}
	return width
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
