package app

import (
	"fmt"
	"strings"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/view"
)

// drawCards draws the world's cards, down the left of the window.
func (h *hud) drawCards(area *ui.Rect) {
	c, pages, settings := h.ui, h.pages, h.pages.Settings()
	if board := pages.Board(); board != nil && h.shown.Board && h.tour.step == noStep {
		c.Card(area, palette.Glass, func(in *ui.Rect) {
			h.drawBoard(in, board)
			// A world with settings has its buttons beside those.
			if settings != nil || h.play.captures() && !h.view.Board.Done {
				return
			}
			if h.drawSmallRows(in, pages.Commands()); h.play.captures() && len(h.view.Commands) > 0 {
				c.Text(in.CutTop(22), h.play.Either("Tab frees the mouse.", "Back lets you press it."), ui.Small.Centred())
			}
		})
	}
	if gauges := h.metrics.Gauges(pages.Room); gauges != nil {
		c.Card(area, palette.Glass, func(in *ui.Rect) {
			for _, row := range gauges {
				drawFigure(c, in.CutTop(34), 160, row.(panel.Figure))
			}
		})
	}
	if settings != nil {
		c.Card(area, palette.Glass, func(in *ui.Rect) {
			head := in.CutTop(14)
			c.Text(head, "SETTINGS FOR ALL", ui.Caption.In(palette.Muted))
			if h.play.captures() {
				c.Text(head, h.play.Either("Tab", "Back")+" to change", ui.Small.Sized(11.5).Righted())
			} else if c.NamedButton("fold", head.CutRight(60).Inset(0, -4), map[bool]string{true: "Hide", false: "Show"}[h.unfolded], ui.Quiet) {
				h.unfolded = !h.unfolded
			}
			if !h.unfolded {
				return
			}
			h.drawSmallRows(in, pages.Commands())
			in.CutTop(2)
			c.Inert(!h.can.act, func() { h.drawSmallRows(in, settings) })
		})
		h.tuning.sendWhenDue()
	}
}

func (h *hud) drawBoard(in *ui.Rect, rows []panel.Row) {
	c, head, line, timer := h.ui, rows[0].(panel.Heading), in.Row(22, 2), ui.Heading.Righted()
	if h.view.Board.Done {
		timer.Colour = palette.Accent
	}
	if head.Note != "" {
		c.Text(line.CutRight(64), head.Note, timer)
	}
	c.Text(line, head.Title, ui.Heading.Sized(15))
	if head.Words != "" {
		c.Paragraph(in, head.Words, ui.Small.In(palette.Mix(palette.Muted, palette.Ink, 0.5)))
	}
	if len(rows) > 1 {
		in.CutTop(6)
	}
	h.drawSmallRows(in, rows[1:])
}

func (h *hud) drawPlots(area *ui.Rect) {
	c := h.ui
	c.Card(area, palette.Glass, func(in *ui.Rect) { h.drawSmallRows(in, h.metrics.Connection(h.pages.Room)) })
	c.Card(area, palette.Glass, func(in *ui.Rect) {
		head := in.Row(16, 4)
		c.Text(head, "DELAY, MS", ui.Caption.In(palette.Muted))
		head.CutRight(c.Text(head, "handle", ui.Caption.In(palette.Accent).Righted()) + 8)
		c.Text(head, "receive", ui.Caption.In(palette.Blue).Righted())
		h.drawSmallRows(in, h.metrics.Delays(h.pages.Room))
	})
}

// drawSmallRows paints the panel's rows on a card over the world.
func (h *hud) drawSmallRows(in *ui.Rect, rows []panel.Row) {
	c := h.ui
	for _, row := range rows {
		switch row := row.(type) {
		case panel.Heading:
			r := in.Row(16, 6)
			c.Text(r, strings.ToUpper(row.Title), ui.Caption.In(palette.Muted))
			c.Text(r, row.Note, ui.Small.Sized(11.5).Righted())
		case panel.Step:
			h.drawStep(in, row)
		case panel.Meter:
			in.CutTop(6)
			c.Meter(in.CutTop(5), row.Level, row.Colour)
		case panel.Buttons:
			in.CutTop(6)
			drawButtons(c, in.CutTop(28), 6, row.List...)
		case panel.Number:
			in.CutTop(3)
			h.tuning.draw(in.CutTop(25), row)
		case panel.Figure:
			drawFigure(c, in.Row(30, 5), 124, row)
		case panel.Delays:
			if r := in.Row(21, 3); r.Y <= c.Bounds.H && r.Bottom() >= 0 {
				h.drawDelays(r, row)
			}
		}
	}
}

func drawFigure(c *ui.Context, r ui.Rect, plotWidth float32, f panel.Figure) {
	c.Plot(r.CutRight(plotWidth).Inset(0, 2), f.History, f.Top, f.Colour)
	c.Text(r.CutTop(r.H/2-1), f.Label, ui.Small.Sized(11.5))
	c.Text(r, f.Text, ui.Strong.Sized(13))
}

func (h *hud) drawDelays(r ui.Rect, d panel.Delays) {
	c, number := h.ui, ui.Body.Sized(12).Righted()
	c.Text(r.CutRight(28), fmt.Sprintf("%.0f", d.Handle.Last()), number.In(palette.Accent))
	c.Text(r.CutRight(28), fmt.Sprintf("%.0f", d.Receive.Last()), number.In(palette.Blue))
	plot := r.CutRight(56).Inset(3, 1)
	c.Plot(plot, d.Handle, d.Top, palette.Accent)
	c.Plot(plot, d.Receive, d.Top, palette.Blue)
	c.Text(r.CutRight(36), d.Site, ui.Caption.In(palette.Muted))
	h.drawName(r.Inset(1, 0), &d.Player, ui.Body.Sized(12))
}

func (h *hud) drawStep(in *ui.Rect, row panel.Step) {
	c, style := h.ui, ui.Body.Sized(12.5)
	text := *in
	line := ui.Rect{X: in.X, Y: in.Y, W: in.W, H: style.Leading()}
	if row.Mark != view.Unmarked || row.Player != 0 {
		text.CutLeft(20)
	}
	mark := ui.Pt(line.X+6, line.Centre().Y)
	switch row.Mark {
	case view.Waiting:
		c.Ring(mark, 5, 1.2, palette.Faint)
		style.Colour = palette.Muted
	case view.Current:
		c.Ring(mark, 5.5, 1.6, palette.Warn)
		c.Disc(mark, 2.5, palette.Warn)
		style.Weight = ui.Bold
	case view.Finished:
		c.Icon(ui.IconTick, mark, 12, palette.Accent)
		style.Colour = palette.Muted
	default:
		if row.Player != 0 {
			c.Disc(mark, 4, row.Colour)
		}
		if row.Player != 0 && row.Player == h.me.ID {
			style.Weight = ui.Bold
		}
	}
	// A long value, such as who did a step and when, goes under its row.
	below := c.Width(row.Value, style) > in.W*0.4
	if !below {
		text.CutRight(c.Text(line, row.Value, style.Righted()) + 6)
	}
	c.Paragraph(&text, row.Text, style)
	if below {
		c.Paragraph(&text, row.Value, ui.Small.Sized(11.5).In(palette.Accent))
	}
	in.CutTop(text.Y - in.Y + 2)
}
