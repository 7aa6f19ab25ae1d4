package app

import (
	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// drawControls lists the controls in one column or two.
func (m *menu) drawControls(in *ui.Rect, columns int) {
	c := m.ui
	for i, groups := range m.play.Controls() {
		column := in
		if columns > 1 {
			column = new(in.Column(i, columns, 36))
		}
		for _, group := range groups {
			head := column.Row(20, 2)
			c.Text(head.CutRight(84), "GAMEPAD", ui.Caption)
			c.Text(head, group.Title, ui.Caption.In(palette.Accent))
			for _, line := range group.Controls {
				row := column.CutTop(25)
				c.Box(ui.Rect{X: row.X, Y: row.Y, W: row.W, H: 1}, 0, palette.Fade(palette.Rule, 0.6))
				pad, keys := row.CutRight(84), row.CutRight(148)
				c.Text(row, line.Does, ui.Body.Sized(13))
				for _, key := range line.Keys {
					c.Keycap(&keys, key)
					keys.CutLeft(4)
				}
				if line.Gamepad != "" {
					c.Keycap(&pad, line.Gamepad)
				}
			}
			column.CutTop(12)
		}
	}
}
