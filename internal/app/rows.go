package app

import (
	"cmp"
	"slices"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// drawRows paints the panel's rows on a page of the menu.
func (v *visit) drawRows(in *ui.Rect, rows ...panel.Row) {
	c := v.ui
	padded := slices.Concat([]panel.Row{nil}, rows, []panel.Row{nil})
	for i, row := range rows {
		previous, next := padded[i], padded[i+2]
		switch row := row.(type) {
		case panel.Heading:
			section(c, in, row.Title, row.Words)
		case panel.Words:
			c.Paragraph(in, string(row), ui.Body.Sized(15))
			in.CutTop(12)
		case panel.Line:
			if row.Colour == palette.Muted {
				c.Text(in.CutTop(20), row.Text, ui.Small.Sized(13))
			} else {
				callout(c, in, row.Text, row.Colour)
			}
		case panel.Buttons:
			if row.Label == "" {
				drawButtons(c, in.Row(36, 12), 8, row.List...)
				break
			}
			r := in.Row(30, 10)
			drawButtons(c, r.CutRight(170), 8, row.List...)
			c.Text(r, row.Label, ui.Small.Sized(13))
		case panel.Person:
			v.drawPerson(in.CutTop(36), row)
			if _, ends := next.(panel.Heading); ends {
				in.CutTop(12)
			}
		case panel.Toggle:
			// Toggles that follow each other lie closer together than one alone.
			height, gap := float32(34), float32(8)
			if _, more := next.(panel.Toggle); more {
				height, gap = 30, 0
			} else if _, last := previous.(panel.Toggle); last {
				height, gap = 30, 10
			}
			if c.Toggle(in.Row(height, gap), row.Label, &row.On) {
				row.Set(row.On)
			}
		case panel.Choice:
			v.drawChoice(in, row)
		case panel.Number:
			r := in.CutTop(30)
			v.drawName(r.CutLeft(150).Inset(2, 0), row.Player, ui.Body)
			c.Text(r.CutRight(52), row.Text, ui.Small.Righted())
			if c.Slider(row.Name, r, &row.Value, ui.Range{Min: row.Min, Max: row.Max, Step: row.Step}) {
				row.Set(row.Value)
			}
		case panel.Meter:
			c.Meter(labelled(c, in, row.Label).Inset(0, 14), row.Level, row.Colour)
		}
	}
}

var looks = [...]ui.Look{panel.Plain: ui.Plain, panel.Primary: ui.Primary, panel.Danger: ui.Danger}

// drawButtons shares an area between buttons, with gaps between them.
func drawButtons(c *ui.Context, area ui.Rect, gap float32, buttons ...panel.Button) {
	for i, b := range buttons {
		if c.NamedButton(b.ID, area.Column(i, len(buttons), gap), b.Label, looks[b.Look]) {
			b.Press()
		}
	}
}

func (v *visit) drawPerson(r ui.Rect, p panel.Person) {
	c := v.ui
	c.Box(ui.Rect{X: r.X, Y: r.Y, W: r.W, H: 1}, 0, palette.Rule)
	if r = r.Inset(0, 4); v.pages.Moderates() || p.Buttons != nil {
		// Every row leaves room for two buttons, so that the columns line up.
		buttons := r.CutRight(88*float32(max(len(p.Buttons), 2)) - 6)
		drawButtons(c, buttons.CutRight(88*float32(len(p.Buttons))-6), 6, p.Buttons...)
	}
	if p.Visitor {
		c.Text(r.Inset(2, 0), p.Name, ui.Body)
		return
	}
	if mark := r.CutRight(30); p.Muted {
		c.Icon(ui.IconMuted, mark.Centre(), 14, palette.Bad)
	}
	if p.Site != "" {
		c.Text(r.CutRight(90), city(p.Site), ui.Small.Sized(13))
	}
	v.drawName(r.Inset(2, 0), &p.Player, ui.Body)
}

func (v *visit) drawChoice(in *ui.Rect, row panel.Choice) {
	c := v.ui
	var changed bool
	switch {
	case row.Label == "":
		changed = c.Segments(row.ID, in.Row(36, 8), row.Options, &row.Chosen)
	case row.Apply == "":
		changed = c.Stepper(row.ID, labelled(c, in, row.Label), row.Options, &row.Chosen)
	default:
		in.CutTop(16)
		r, look := labelled(c, in, row.Label), ui.Plain
		if v.unapplied = cmp.Or(v.unapplied, row.Options[row.Chosen]); v.unapplied == row.Options[row.Chosen] || v.app.entering != nil {
			look = ui.Disabled
		}
		button := r.CutRight(120)
		r.CutRight(8)
		row.Chosen = index(row.Options, v.unapplied)
		c.Stepper(row.ID, r, row.Options, &row.Chosen)
		v.unapplied, changed = row.Options[row.Chosen], c.Button(button, row.Apply, look)
	}
	if changed {
		row.Set(row.Chosen)
	}
}
