package relay

import (
	"net/http"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tandem-vr/tandem/net/internal/node"
)

// metrics returns the handler of /metrics. That needs no key, so it names no room and no player.
func (r *Relay) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	r.closes = prometheus.NewCounterVec(prometheus.CounterOpts{Name: "tandem_closes_total", Help: "Connections that ended, by reason."}, []string{"reason"})
	registry.MustRegister(r.closes, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	counter := func(name, help string, count *atomic.Uint64) {
		registry.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "tandem_" + name + "_total", Help: help}, func() float64 { return float64(count.Load()) }))
	}
	c := &r.counts
	counter("inputs", "Inputs taken from players here.", &c.Inputs)
	counter("clamped_stamps", "Inputs whose stamps were moved.", &c.Clamped)
	counter("late_inputs", "Inputs that missed their frame at this arbiter.", &c.Late)
	counter("divergences", "Reports from players here of a hash that differed.", &c.Divergences)
	counter("frames", "Frames sealed here.", &c.Frames)
	counter("poses", "Poses taken from players here.", &c.Poses)
	counter("sent_bytes", "Bytes sent to players, without framing.", &c.BytesOut)
	counter("file_bytes", "Bytes of stored files sent to players.", &c.FileBytes)
	counter("video_bytes", "Bytes of screens and cameras sent to players.", &c.VideoBytes)
	counter("overlay_bytes", "Bytes sent to other relays as datagrams, without framing.", &c.OverlayBytes)
	counter("sent_datagrams", "Datagrams sent to players.", &c.Datagrams)
	counter("lost_datagrams", "Datagrams sent to players that did not arrive.", &c.DatagramsLost)
	counter("datagram_fallbacks", "Times that a player's datagrams stopped working.", &c.Fallbacks)
	counter("successions", "Terms that this relay won from the store.", &c.Successions)
	counter("handovers", "Rooms that this relay handed to another.", &c.Handovers)
	counter("saves", "Checkpoints saved.", &c.Saves)
	for reason := range c.Drops() {
		options := prometheus.CounterOpts{Name: "tandem_drops_total", Help: "What was discarded, by reason.", ConstLabels: prometheus.Labels{"reason": reason}}
		registry.MustRegister(prometheus.NewCounterFunc(options, func() float64 { return float64(c.Drops()[reason]) }))
	}

	gauge := func(name, help string, value func() int) {
		registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "tandem_" + name, Help: help}, func() float64 { return float64(value()) }))
	}
	rooms := func(count func(node.Listed) bool) func() int {
		return func() (total int) {
			for _, listed := range r.node.Rooms() {
				if count(listed) {
					total++
				}
			}
			return total
		}
	}
	gauge("connections", "Open connections.", r.listener.Open)
	gauge("players", "Players and observers here.", r.node.Guests)
	gauge("players_on_datagrams", "Players and observers here who use datagrams.", func() int { return int(c.OnDatagrams.Load()) })
	gauge("rooms", "Rooms on the cluster.", rooms(func(node.Listed) bool { return true }))
	gauge("rooms_arbitrated", "Rooms whose arbiter is this relay.", rooms(func(l node.Listed) bool { return l.Arbiter == r.config.Site }))
	gauge("rooms_stalled", "Rooms in use that get no frames.", rooms(func(l node.Listed) bool { return l.Stalled != "" }))
	gauge("relays", "Relays in the cluster.", func() int { return r.node.Map().Size })
	gauge("relays_alive", "Relays that answer, this one included.", func() int { return r.node.Map().Alive() })
	gauge("overlay_links", "Relays to which datagrams go directly.", func() int {
		if r.overlay == nil {
			return 0
		}
		return r.overlay.Links()
	})
	gauge("store_leader", "1 if this relay leads the store of terms.", func() int {
		if r.overlay != nil && r.overlay.LeadsStore() {
			return 1
		}
		return 0
	})
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}
