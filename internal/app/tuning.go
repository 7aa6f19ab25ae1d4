package app

import (
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

const (
	// tuneEvery spaces the inputs of a slider that is being dragged.
	tuneEvery = 100 * time.Millisecond
	// tunePatience outlasts the longest delay. Until then a control shows what was asked for.
	tunePatience = 700 * time.Millisecond
)

// tuning is the controls for a world's settings.
type tuning struct {
	*visit

	// last is the setting that was last changed, with the value that was asked for.
	last              panel.Number
	unsent            bool
	changedAt, sentAt time.Time
	// typed is the setting whose number is being typed.
	typed  string
	number ui.Editor
}

func (t *tuning) draw(row ui.Rect, s panel.Number) {
	c, id := t.ui, "setting/"+s.Name
	if t.last.Name == s.Name && t.now.Sub(t.changedAt) < tunePatience {
		s.Value = t.last.Value
	}
	c.Text(row.CutLeft(100), s.Label, ui.Small.In(palette.Ink).Sized(12))
	switch {
	case len(s.Choices) > 0:
		if chosen := int(s.Value); c.Stepper(id, row, s.Choices, &chosen) {
			t.tune(s, float64(chosen))
		}
	case t.typed == s.Name:
		if c.Field(id, row, &t.number, s.Limits()) {
			if value, err := s.Parse(t.number.Text()); t.report(err) {
				t.tune(s, value)
				c.Focus("")
			}
		}
		if c.Focused() != id {
			t.typed = ""
		}
	default:
		number := row.CutRight(62)
		if before := s.Value; c.Slider(id, row, &s.Value, ui.Range{Min: s.Min, Max: s.Max, Step: s.Step}) && s.Value != before {
			t.tune(s, s.Value)
		}
		touch, _ := c.Key(id+"/number", number, ui.Quiet)
		c.Text(number.Inset(3, 0), panel.Quantity(s.Value, s.Unit), ui.Body.Sized(12).Righted())
		if touch.Clicked {
			t.typed, t.number = s.Name, ui.Editor{Limit: 12}
			c.Focus(id)
		}
	}
}

func (t *tuning) tune(s panel.Number, value float64) {
	if t.unsent && t.last.Name != s.Name {
		t.last.Set(t.last.Value)
	}
	s.Value = value
	t.last, t.unsent, t.changedAt = s, true, t.now
}

func (t *tuning) sendWhenDue() {
	if t.unsent && t.now.Sub(t.sentAt) >= tuneEvery {
		t.unsent, t.sentAt = false, t.now
		t.last.Set(t.last.Value)
	}
}
