package app

import (
	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// control is a line of the help.
type control struct {
	does    string
	keys    []string
	gamepad string
}

type controlGroup struct {
	title    string
	controls []control
}

func (m *menu) controlGroups() [2][]controlGroup {
	bound := func(does string, a desk.Action) control { return control{does, a.Names(), a.Name(true)} }
	reach := control{"Nearer, farther", []string{"Wheel", desk.Nearer.Name(false), desk.Farther.Name(false)}, "LB RB"}
	hands := controlGroup{"HANDS", []control{
		bound("Grab, throw, ride, shoot", desk.RightHand), bound("The same, left hand", desk.LeftHand), reach,
		bound("Let go", desk.PutDown), bound("Wave", desk.Wave), bound("Point (hold)", desk.Point),
	}}
	walkThere := bound("Walk to where you point", desk.WalkThere)
	moving := controlGroup{"MOVING", []control{
		{"Walk, steer", []string{desk.WalkKeys()}, "Left stick"}, {"Look", []string{"Mouse", "Arrows"}, "Right stick"},
		bound("Run (hold)", desk.Run), bound("Teleport to where you point", desk.Teleport),
	}}
	if m.view.Regions {
		reach.does = "Resize"
		hands = controlGroup{"YOUR REGION", []control{
			{"Move", []string{"Mouse", "Arrows"}, "Right stick"}, bound("Attract (hold)", desk.RightHand),
			{"Repel (hold)", []string{desk.WalkThere.Name(false), desk.LeftHand.Name(false)}, desk.LeftHand.Name(true)}, reach,
		}}
	} else {
		moving.controls = append(moving.controls, walkThere)
	}
	return [2][]controlGroup{{moving, hands}, {
		{"TOGETHER", []control{
			bound("Rumble everyone", desk.Rumble), bound("Chat", desk.Chat), bound("Push to talk", desk.Talk), bound("Mute, unmute", desk.Mute),
		}},
		{"THE WINDOW", []control{
			bound("Change the view", desk.Camera), bound("Live plots", desk.Plots), bound("Use the panels", desk.Pointer),
			{"Full screen", []string{"F11"}, ""}, bound("Help", desk.Help), bound("Menu", desk.Menu),
		}},
	}}
}

// drawControls lists the controls in one column or two.
func (m *menu) drawControls(in *ui.Rect, columns int) {
	c := m.ui
	for i, groups := range m.controlGroups() {
		column := in
		if columns > 1 {
			column = new(in.Column(i, columns, 36))
		}
		for _, group := range groups {
			head := column.Row(20, 2)
			c.Text(head.CutRight(84), "GAMEPAD", ui.Caption)
			c.Text(head, group.title, ui.Caption.In(palette.Accent))
			for _, line := range group.controls {
				row := column.CutTop(28)
				c.Box(ui.Rect{X: row.X, Y: row.Y, W: row.W, H: 1}, 0, palette.Fade(palette.Rule, 0.6))
				pad, keys := row.CutRight(84), row.CutRight(148)
				c.Text(row, line.does, ui.Body.Sized(13))
				for _, key := range line.keys {
					c.Keycap(&keys, key)
					keys.CutLeft(4)
				}
				if line.gamepad != "" {
					c.Keycap(&pad, line.gamepad)
				}
			}
			column.CutTop(16)
		}
	}
}
