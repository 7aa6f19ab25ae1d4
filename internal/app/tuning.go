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
	// name is the setting that was last changed, and value what it was changed to.
	name              string
	value             float64
	unsent            bool
	changedAt, sentAt time.Time
	// typed is the setting whose number is being typed.
	typed  string
	number ui.Editor
}

func (r *room) drawTuning(area *ui.Rect) {
	c, t := r.ui, &r.tuning
	if len(r.view.Gauges) > 0 {
		c.Card(area, palette.Glass, r.drawGauges)
	}
	if len(r.view.Settings) == 0 {
		return
	}
	c.Card(area, palette.Glass, func(in *ui.Rect) {
		head := in.CutTop(14)
		c.Text(head, "FOR EVERYONE", ui.Caption.In(palette.Muted))
		if r.captures() {
			c.Text(head, r.either("Tab", "Back")+" to change", ui.Small.Sized(11.5).Righted())
		}
		r.drawCommands(in)
		in.CutTop(2)
		c.Inert(r.pilot == nil, func() {
			for _, s := range r.view.Settings {
				in.CutTop(3)
				r.drawSetting(in.CutTop(25), s)
			}
		})
	})
	if t.unsent && r.now.Sub(t.sentAt) >= tuneEvery {
		r.sendSetting()
	}
}

func (r *room) drawGauges(in *ui.Rect) {
	c := r.ui
	for _, g := range r.view.Gauges {
		if series := r.metrics.gauges[g.Label]; series != nil {
			row := in.CutTop(34)
			c.Plot(row.CutRight(160).Inset(0, 2), series, series.Peak()*1.1, palette.Warn)
			c.Text(row.CutTop(16), g.Label, ui.Small.Sized(11.5))
			c.Text(row, panel.Quantity(series.Last(), g.Unit), ui.Strong.Sized(13))
		}
	}
}

func (r *room) drawSetting(row ui.Rect, s view.Setting) {
	c, t, id := r.ui, &r.tuning, "setting/"+s.Name
	if t.name == s.Name && r.now.Sub(t.changedAt) < tunePatience {
		s.Value = t.value
	}
	c.Text(row.CutLeft(100), s.Label, ui.Small.In(palette.Ink).Sized(12))
	switch {
	case len(s.Choices) > 0:
		if chosen := int(s.Value); c.Stepper(id, row, s.Choices, &chosen) {
			r.tune(s.Name, float64(chosen))
		}
	case t.typed == s.Name:
		if c.Field(id, row, &t.number, limits(s)) {
			if value, err := parseSetting(t.number.Text(), s); err != nil {
				r.notices.Add(r.now, panel.Sentence(err), palette.Bad)
			} else {
				r.tune(s.Name, value)
				c.Focus("")
			}
		}
		if c.Focused() != id {
			t.typed = ""
		}
	default:
		number := row.CutRight(62)
		if before := s.Value; c.Slider(id, row, &s.Value, ui.Range{Min: s.Min, Max: s.Max, Step: s.Step}) && s.Value != before {
			r.tune(s.Name, s.Value)
		}
		touch, _ := c.Key(id+"/number", number, ui.Quiet)
		c.Text(number.Inset(3, 0), panel.Quantity(s.Value, s.Unit), ui.Body.Sized(12).Righted())
		if touch.Clicked {
			t.typed, t.number = s.Name, ui.Editor{Limit: 12}
			c.Focus(id)
		}
	}
}

func (r *room) tune(name string, value float64) {
	t := &r.tuning
	if t.unsent && t.name != name {
		r.sendSetting()
	}
	t.name, t.value, t.unsent, t.changedAt = name, value, true, r.now
}

func (r *room) sendSetting() {
	t := &r.tuning
	t.unsent, t.sentAt = false, r.now
	r.send(panel.Setting(t.name, t.value))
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
