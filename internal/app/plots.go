package app

import (
	"fmt"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/view"
)

const samplePeriod = 250 * time.Millisecond

// metrics is the history behind the plots.
type metrics struct {
	next                                     time.Time
	ping, roundTrip, processing, clock, late ui.Series
	lateCount                                uint64
	players                                  map[view.PlayerID]*playerDelays
	gauges                                   map[string]*ui.Series
}

type playerDelays struct{ receive, handle ui.Series }

func (m *metrics) sample(now time.Time, s *client.Status, gauges []view.Gauge) {
	if now.Before(m.next) {
		return
	}
	m.next = now.Add(samplePeriod)
	m.ping.Add(panel.Millis(s.Ping))
	m.roundTrip.Add(panel.Millis(s.InputRoundTrip))
	m.processing.Add(panel.Millis(s.Processing))
	m.clock.Add(panel.Millis(s.ClockError))
	m.late.Add(float64(s.Late - m.lateCount))
	m.lateCount = s.Late

	// The maps are made anew, so that whoever has left is forgotten.
	players := make(map[view.PlayerID]*playerDelays, len(s.Players))
	for _, p := range s.Players {
		d := m.players[p.ID]
		if d == nil {
			d = new(playerDelays)
		}
		d.receive.Add(panel.Millis(p.Receive))
		d.handle.Add(panel.Millis(p.Handle))
		players[p.ID] = d
	}
	series := make(map[string]*ui.Series, len(gauges))
	for _, g := range gauges {
		if series[g.Label] = m.gauges[g.Label]; series[g.Label] == nil {
			series[g.Label] = new(ui.Series)
		}
		series[g.Label].Add(g.Value)
	}
	m.players, m.gauges = players, series
}

func (h *hud) drawPlots(area *ui.Rect) {
	c, m, s := h.ui, &h.metrics, &h.status
	roundTrip := "no input yet"
	if s.InputRoundTrip > 0 {
		roundTrip = panel.Ms(s.InputRoundTrip)
	}
	c.Card(area, palette.Glass, func(in *ui.Rect) {
		head := in.Row(16, 6)
		c.Text(head, "YOUR CONNECTION", ui.Caption.In(palette.Muted))
		c.Text(head, "arbiter "+s.Arbiter, ui.Small.Sized(11.5).Righted())
		for _, plot := range [...]struct {
			label, value string
			series       *ui.Series
			// least keeps a quiet line from being stretched to look dramatic.
			least  float64
			colour ui.Colour
		}{
			{"Ping", panel.Ms(s.Ping), &m.ping, 10, palette.Accent},
			{"Input round trip", roundTrip, &m.roundTrip, panel.Millis(s.Delay), palette.Accent},
			{"Processing time", fmt.Sprintf("%.2f ms", panel.Millis(s.Processing)), &m.processing, 1, palette.Blue},
			{"Clock error bound", "± " + panel.Ms(s.ClockError), &m.clock, 5, palette.Blue},
			{"Late", fmt.Sprint(s.Late), &m.late, 5, palette.Warn},
		} {
			row := in.Row(30, 5)
			c.Plot(row.CutRight(124).Inset(0, 2), plot.series, max(plot.least, plot.series.Peak()*1.1), plot.colour)
			c.Text(row.CutTop(14), plot.label, ui.Small.Sized(11.5))
			c.Text(row, plot.value, ui.Strong.Sized(13))
		}
	})
	c.Card(area, palette.Glass, func(in *ui.Rect) {
		head := in.Row(16, 4)
		c.Text(head, "DELAY, MS", ui.Caption.In(palette.Muted))
		head.CutRight(c.Text(head, "handle", ui.Caption.In(palette.Accent).Righted()) + 8)
		c.Text(head, "receive", ui.Caption.In(palette.Blue).Righted())
		for _, p := range h.panel().Players() {
			d, row := m.players[p.ID], in.Row(21, 3)
			if d == nil || row.Y > c.Bounds.H || row.Bottom() < 0 {
				continue
			}
			number := ui.Body.Sized(12).Righted()
			c.Text(row.CutRight(28), fmt.Sprintf("%.0f", d.handle.Last()), number.In(palette.Accent))
			c.Text(row.CutRight(28), fmt.Sprintf("%.0f", d.receive.Last()), number.In(palette.Blue))
			plot, top := row.CutRight(56), max(panel.Millis(s.Delay)*1.2, d.handle.Peak())
			c.Plot(plot.Inset(3, 1), &d.handle, top, palette.Accent)
			c.Plot(plot.Inset(3, 1), &d.receive, top, palette.Blue)
			c.Text(row.CutRight(36), p.Site, ui.Caption.In(palette.Muted))
			h.drawName(row.Inset(1, 0), &p, ui.Body.Sized(12))
		}
	})
}

func (h *hud) drawGauges(in *ui.Rect) {
	c := h.ui
	for _, g := range h.view.Gauges {
		if series := h.metrics.gauges[g.Label]; series != nil {
			row := in.CutTop(34)
			c.Plot(row.CutRight(160).Inset(0, 2), series, series.Peak()*1.1, palette.Warn)
			c.Text(row.CutTop(16), g.Label, ui.Small.Sized(11.5))
			c.Text(row, panel.Quantity(series.Last(), g.Unit), ui.Strong.Sized(13))
		}
	}
}
