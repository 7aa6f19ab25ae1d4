package app

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// tuneEvery spaces the inputs of a slider that is being dragged.
	tuneEvery = 100 * time.Millisecond
	// tunePatience outlasts the longest delay. Until then a control shows what was asked for.
	tunePatience = 700 * time.Millisecond
)

// tuning is the panel of a world's settings, which change for everyone at once.
type tuning struct {
	*visit
	play *play

	// name is the setting that was last changed, and value what it was changed to.
	name              string
	value             float64
	unsent            bool
	changedAt, sentAt time.Time
	// typed is the setting whose number is being typed.
	typed  string
	number ui.Editor
}

func (t *tuning) draw(area *ui.Rect) {
	c := t.ui
	if len(t.view.Settings) == 0 {
		return
	}
	c.Card(area, palette.Glass, func(in *ui.Rect) {
		head := in.CutTop(14)
		c.Text(head, "FOR EVERYONE", ui.Caption.In(palette.Muted))
		if t.play.captures() {
			c.Text(head, t.either("Tab", "Back")+" to change", ui.Small.Sized(11.5).Righted())
		}
		t.drawCommands(in)
		in.CutTop(2)
		c.Inert(!t.can.act, func() {
			for _, s := range t.view.Settings {
				in.CutTop(3)
				t.drawSetting(in.CutTop(25), s)
			}
		})
	})
	if t.unsent && t.now.Sub(t.sentAt) >= tuneEvery {
		t.sendSetting()
	}
}

func (t *tuning) drawSetting(row ui.Rect, s view.Setting) {
	c, id := t.ui, "setting/"+s.Name
	if t.name == s.Name && t.now.Sub(t.changedAt) < tunePatience {
		s.Value = t.value
	}
	c.Text(row.CutLeft(100), s.Label, ui.Small.In(palette.Ink).Sized(12))
	switch {
	case len(s.Choices) > 0:
		if chosen := int(s.Value); c.Stepper(id, row, s.Choices, &chosen) {
			t.tune(s.Name, float64(chosen))
		}
	case t.typed == s.Name:
		if c.Field(id, row, &t.number, limits(s)) {
			if value, err := parseSetting(t.number.Text(), s); err != nil {
				t.notices.Add(t.now, panel.Sentence(err), palette.Bad)
			} else {
				t.tune(s.Name, value)
				c.Focus("")
			}
		}
		if c.Focused() != id {
			t.typed = ""
		}
	default:
		number := row.CutRight(62)
		if before := s.Value; c.Slider(id, row, &s.Value, ui.Range{Min: s.Min, Max: s.Max, Step: s.Step}) && s.Value != before {
			t.tune(s.Name, s.Value)
		}
		touch, _ := c.Key(id+"/number", number, ui.Quiet)
		c.Text(number.Inset(3, 0), panel.Quantity(s.Value, s.Unit), ui.Body.Sized(12).Righted())
		if touch.Clicked {
			t.typed, t.number = s.Name, ui.Editor{Limit: 12}
			c.Focus(id)
		}
	}
}

func (t *tuning) tune(name string, value float64) {
	if t.unsent && t.name != name {
		t.sendSetting()
	}
	t.name, t.value, t.unsent, t.changedAt = name, value, true, t.now
}

func (t *tuning) sendSetting() {
	t.unsent, t.sentAt = false, t.now
	t.send(panel.Setting(t.name, t.value))
}

func parseSetting(text string, s view.Setting) (float64, error) {
	text = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), s.Unit))
	// A comma groups thousands in a count, and elsewhere is a decimal point.
	comma := "."
	if s.Step >= 1 {
		comma = ""
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", comma), 64)
	if err != nil || !(value >= s.Min && value <= s.Max) {
		return 0, fmt.Errorf("%s must be a number from %s", s.Label, limits(s))
	}
	return value, nil
}

func limits(s view.Setting) string {
	return strings.TrimSpace(fmt.Sprintf("%g to %g %s", s.Min, s.Max, s.Unit))
}
