package app

import (
	"fmt"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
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
	m.ping.Add(millis(s.Ping))
	m.roundTrip.Add(millis(s.InputRoundTrip))
	m.processing.Add(millis(s.Processing))
	m.clock.Add(millis(s.ClockError))
	m.late.Add(float64(s.Late - m.lateCount))
	m.lateCount = s.Late

	// The maps are made anew, so that whoever has left is forgotten.
	players := make(map[view.PlayerID]*playerDelays, len(s.Players))
	for _, p := range s.Players {
		d := m.players[p.ID]
		if d == nil {
			d = new(playerDelays)
		}
		d.receive.Add(millis(p.Receive))
		d.handle.Add(millis(p.Handle))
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

// hasPlots says whether there are numbers to plot, which this player may see.
func (r *room) hasPlots() bool { return r.client != nil && !r.hidden().GetHideMetrics() }

func (r *room) drawPlots(area *ui.Rect) {
	c, m, s := r.ui, &r.metrics, &r.status
	roundTrip := "no input yet"
	if s.InputRoundTrip > 0 {
		roundTrip = ms(s.InputRoundTrip)
	}
	c.Card(area, ui.Glass, func(in *ui.Rect) {
		head := in.Row(16, 6)
		c.Text(head, "YOUR CONNECTION", ui.Caption.In(ui.Muted))
		c.Text(head, "arbiter "+s.Arbiter, ui.Small.Sized(11.5).Righted())
		for _, plot := range [...]struct {
			label, value string
			series       *ui.Series
			// least keeps a quiet line from being stretched to look dramatic.
			least  float64
			colour ui.Colour
		}{
			{"Ping", ms(s.Ping), &m.ping, 10, ui.Accent},
			{"Input round trip", roundTrip, &m.roundTrip, millis(s.Delay), ui.Accent},
			{"Processing time", fmt.Sprintf("%.2f ms", millis(s.Processing)), &m.processing, 1, ui.Blue},
			{"Clock error bound", "± " + ms(s.ClockError), &m.clock, 5, ui.Blue},
			{"Late", fmt.Sprint(s.Late), &m.late, 5, ui.Warn},
		} {
			row := in.Row(30, 5)
			c.Plot(row.CutRight(124).Inset(0, 2), plot.series, max(plot.least, plot.series.Peak()*1.1), plot.colour)
			c.Text(row.CutTop(14), plot.label, ui.Small.Sized(11.5))
			c.Text(row, plot.value, ui.Strong.Sized(13))
		}
	})
	c.Card(area, ui.Glass, func(in *ui.Rect) {
		head := in.Row(16, 4)
		c.Text(head, "DELAY, MS", ui.Caption.In(ui.Muted))
		head.CutRight(c.Text(head, "handle", ui.Caption.In(ui.Accent).Righted()) + 8)
		c.Text(head, "receive", ui.Caption.In(ui.Blue).Righted())
		for _, p := range r.roster() {
			d, row := m.players[p.ID], in.Row(21, 3)
			if d == nil || row.Y > c.Bounds.H || row.Bottom() < 0 {
				continue
			}
			number := ui.Body.Sized(12).Righted()
			c.Text(row.CutRight(28), fmt.Sprintf("%.0f", d.handle.Last()), number.In(ui.Accent))
			c.Text(row.CutRight(28), fmt.Sprintf("%.0f", d.receive.Last()), number.In(ui.Blue))
			plot, top := row.CutRight(56), max(millis(s.Delay)*1.2, d.handle.Peak())
			c.Plot(plot.Inset(3, 1), &d.handle, top, ui.Accent)
			c.Plot(plot.Inset(3, 1), &d.receive, top, ui.Blue)
			c.Text(row.CutRight(36), p.Site, ui.Caption.In(ui.Muted))
			r.drawName(row.Inset(1, 0), &p, ui.Body.Sized(12))
		}
	})
}
