package app

import (
	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/view"
)

// drawBoard shows a world's instructions, timer, checklist and scores.
func (h *hud) drawBoard(area *ui.Rect) {
	c, b := h.ui, &h.view.Board
	if b.Title == "" && b.Instructions == "" && len(b.Rows) == 0 || h.tour.step != noStep {
		return
	}
	c.Card(area, palette.Glass, func(in *ui.Rect) {
		head := in.Row(22, 2)
		if b.Timed {
			style := ui.Heading.Righted()
			if b.Done {
				style.Colour = palette.Accent
			}
			c.Text(head.CutRight(64), stopwatch(b.Seconds), style)
		}
		c.Text(head, b.Title, ui.Heading.Sized(15))
		if b.Instructions != "" {
			c.Paragraph(in, b.Instructions, ui.Small.In(palette.Mix(palette.Muted, palette.Ink, 0.5)))
		}
		if len(b.Rows) > 0 {
			in.CutTop(6)
		}
		for i := range b.Rows {
			h.drawRow(in, &b.Rows[i])
		}
		for _, goal := range b.Goals {
			if goal.Kind == view.Turn {
				in.CutTop(6)
				c.Meter(in.CutTop(5), goal.Progress, palette.Warn)
			}
		}
		// A world with settings has its buttons beside those.
		if len(h.view.Settings) > 0 || h.play.captures() && !b.Done {
			return
		}
		if h.drawCommands(in); h.play.captures() && len(h.view.Commands) > 0 {
			c.Text(in.CutTop(22), h.either("Tab frees the mouse.", "Back lets you press it."), ui.Small.Centred())
		}
	})
}

func (h *hud) drawRow(in *ui.Rect, row *view.Row) {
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
			c.Disc(mark, 4, h.panel().Player(row.Player).Colour)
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

func (v *visit) drawCommands(in *ui.Rect) {
	const perRow = 3
	commands := v.view.Commands
	for len(commands) > 0 && v.can.act {
		n := min(len(commands), perRow)
		in.CutTop(6)
		row := in.CutTop(28)
		for i, command := range commands[:n] {
			if v.ui.NamedButton("command/"+command.Name, row.Column(i, n, 6), command.Label, ui.Plain) {
				v.send(panel.Command(command.Name))
			}
		}
		commands = commands[n:]
	}
}
