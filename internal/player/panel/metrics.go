package panel

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/view"
)

// A plot shows the last SeriesLength samples, which are samplePeriod apart.
const SeriesLength, samplePeriod = 60, 250 * time.Millisecond

// Series is the recent history of a number, oldest first.
type Series []float64

// With appends a sample, forgetting the oldest. One that is not finite counts as 0.
func (s Series) With(value float64) Series {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		value = 0
	}
	return append(s[max(0, len(s)+1-SeriesLength):], value)
}

// Last is the newest sample, of which there must be one.
func (s Series) Last() float64 { return s[len(s)-1] }

// Metrics is the history behind the plots. The zero value is ready.
type Metrics struct {
	next                                     time.Time
	ping, roundTrip, processing, clock, late Series
	loss, datagrams                          Series
	lateCount                                uint64
	players                                  map[view.PlayerID]Delays
	gauges                                   map[string]Series
}

// Sample adds to the history, if a sample is due. Call it for every picture.
func (m *Metrics) Sample(now time.Time, r Room) {
	if now.Before(m.next) {
		return
	}
	s := r.Status
	m.next = now.Truncate(samplePeriod).Add(samplePeriod)
	m.ping = m.ping.With(Millis(s.Ping))
	m.roundTrip = m.roundTrip.With(Millis(s.InputRoundTrip))
	m.processing = m.processing.With(Millis(s.Processing))
	m.clock = m.clock.With(Millis(s.ClockError))
	m.loss, m.datagrams = m.loss.With(100*s.Loss), m.datagrams.With(0)
	if s.Transport == client.Datagram {
		m.datagrams[len(m.datagrams)-1] = 1
	}
	m.late, m.lateCount = m.late.With(float64(s.Late-min(m.lateCount, s.Late))), s.Late

	// The maps are made anew, so that whoever has left is forgotten.
	players, gauges := map[view.PlayerID]Delays{}, map[string]Series{}
	for _, p := range s.Players {
		old := m.players[p.ID]
		players[p.ID] = Delays{Receive: old.Receive.With(Millis(p.Receive)), Handle: old.Handle.With(Millis(p.Handle))}
	}
	for _, g := range r.View.Gauges {
		gauges[g.Label] = m.gauges[g.Label].With(g.Value)
	}
	m.players, m.gauges = players, gauges
}

// figure is plotted up to at least leastTop, which keeps a quiet line from being stretched to look dramatic.
func figure(label, text string, history Series, leastTop float64, colour color.NRGBA) Figure {
	return Figure{Label: label, Text: text, History: history, Top: max(leastTop, 1.1*slices.Max(history)), Colour: colour}
}

// Connection is the player's own, once there has been a sample.
func (m *Metrics) Connection(r Room) []Row {
	if m.ping == nil {
		return nil
	}
	s, roundTrip := r.Status, "no input yet"
	if s.InputRoundTrip > 0 {
		roundTrip = Ms(s.InputRoundTrip)
	}
	transport, loss := "WebSocket", "not known"
	if s.Transport == client.Datagram {
		transport, loss = "datagrams", fmt.Sprintf("%.1f%%", 100*s.Loss)
	}
	return []Row{
		Heading{Title: "Your connection", Note: "arbiter " + s.Arbiter},
		figure("Ping", Ms(s.Ping), m.ping, 10, palette.Accent),
		figure("Transport", transport, m.datagrams, 1, palette.Accent),
		figure("Packet loss", loss, m.loss, 5, palette.Warn),
		figure("Input round trip", roundTrip, m.roundTrip, Millis(s.Delay), palette.Accent),
		figure("Processing time", fmt.Sprintf("%.2f ms", Millis(s.Processing)), m.processing, 1, palette.Blue),
		figure("Clock error bound", "± "+Ms(s.ClockError), m.clock, 5, palette.Blue),
		figure("Late", fmt.Sprint(s.Late), m.late, 5, palette.Warn),
	}
}

// Delays are every player's.
func (m *Metrics) Delays(r Room) (rows []Row) {
	for _, p := range r.Players() {
		if d, sampled := m.players[p.ID]; sampled {
			d.Player, d.Top = p, max(1.2*Millis(r.Status.Delay), slices.Max(d.Handle))
			rows = append(rows, d)
		}
	}
	return rows
}

// Gauges are the world's own measurements.
func (m *Metrics) Gauges(r Room) (rows []Row) {
	for _, g := range r.View.Gauges {
		if history := m.gauges[g.Label]; history != nil {
			rows = append(rows, figure(g.Label, Quantity(history.Last(), g.Unit), history, 0, palette.Warn))
		}
	}
	return rows
}
