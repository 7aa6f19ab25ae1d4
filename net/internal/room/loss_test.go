package room_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/internal/netem"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// rumbling is the default topology at 65 ms, with two players at each site on last hops of 1 to 5 ms.
func rumbling(t testing.TB) *cluster {
	c := continent(t, 65*ms)
	for i := range 2 * len(c.relays) {
		p := c.join(c.relays[i/2])
		p.hop, p.playing = int64(1+i%5)*ms, false
	}
	c.run(5 * second)
	return c
}

func (c *cluster) relayAt(site string) *relay {
	return c.relays[slices.IndexFunc(c.relays, func(r *relay) bool { return r.name == site })]
}

// loseEverywhere spoils every link and every last hop.
func (c *cluster) loseEverywhere(share float64, burst time.Duration) {
	c.links.Loss, c.links.Burst = share, burst
	for _, p := range c.players {
		p.trouble.Loss, p.trouble.Burst = share, burst
	}
}

// delivery is how rumbles fared, and the kbit/s that all traffic took between relays and on one last hop.
type delivery struct {
	all, late      int
	overlay, onHop float64
}

func (d delivery) onTime() float64 { return 100 - 100*float64(d.late)/float64(d.all) }

// deliver has everyone rumble until that makes so many deliveries. They are timed by the simulation's
// own clock: one that is not felt within a millisecond of 65 ms after it was made is late, or lost.
func (c *cluster) deliver(count int) (d delivery) {
	type rumble struct {
		player view.PlayerID
		stamp  int64
	}
	madeAt := map[rumble]int64{}
	c.witness = func(_ *player, event view.Event) {
		if at, made := madeAt[rumble{event.Player, event.Stamp}]; made && event.Kind == view.Rumbled && c.now-at < 66*ms && c.now-at > 64*ms {
			d.late--
		}
	}
	began, overlay, hop := c.now, c.counts.OverlayBytes.Load(), c.players[0].sent
	for d.all < count {
		for _, p := range c.players {
			input := &pb.Input{Action: &pb.Input_Rumble{Rumble: new(pb.Rumble)}}
			madeAt[rumble{view.PlayerID(p.id), p.session.Time(c.now)}] = c.now
			if err := p.session.Send(c.now, input); err != nil {
				c.t.Fatal(err)
			}
			p.made, d.all, d.late = append(p.made, input), d.all+len(c.players), d.late+len(c.players)
			p.arm()
			// This keeps each player within the limit of 20 rumbles a second.
			c.run(c.between(52*ms, 54*ms) / int64(len(c.players)))
		}
	}
	perByte := 8 * ms / float64(c.now-began)
	d.overlay, d.onHop = float64(c.counts.OverlayBytes.Load()-overlay)*perByte, float64(c.players[0].sent-hop)*perByte
	c.run(200 * ms)
	c.t.Logf("%d of %d were late: %.4f%% on time; %.0f kbit/s between relays, and %.0f on a last hop", d.late, d.all, d.onTime(), d.overlay, d.onHop)
	return d
}

// In the triangle, each way round fits the delay.
func TestNothingIsLateWhenAnyOneLinkIsCut(t *testing.T) {
	for cut := range 3 {
		c := newCluster(t, 1, oneBall(t), 0, 5, 12)
		c.spec.Pinned = true
		for _, r := range c.start().relays {
			c.join(r).playing = false
		}
		c.run(5 * second)
		a, b := c.relays[cut], c.relays[(cut+1)%3]
		c.after(second, func() { c.trouble(a, b, netem.Profile{Cut: true}) })
		if d := c.deliver(1000); d.late > 0 {
			t.Errorf("with %s to %s cut, some were late", a.name, b.name)
		}
		c.join(a)
		c.join(b)
		c.run(second)
		c.agree()
	}
}

// BenchmarkLossAcrossTheContinent runs on virtual time, so its figures are the same on any machine.
func BenchmarkLossAcrossTheContinent(b *testing.B) {
	troubled := func(site string) func(*cluster) {
		return func(c *cluster) {
			c.loseEverywhere(0.02, 0)
			for _, other := range c.relays {
				c.trouble(c.relayAt(site), other, netem.Profile{Loss: 0.2})
			}
		}
	}
	for _, test := range []struct {
		name       string
		deliveries int
		spoil      func(*cluster)
	}{
		{"clean", 100_000, func(*cluster) {}},
		{"2%", 1_000_000, func(c *cluster) { c.loseEverywhere(0.02, 0) }},
		{"2% in bursts", 250_000, func(c *cluster) { c.loseEverywhere(0.02, 10*time.Millisecond) }},
		{"2% in bursts on links alone", 250_000, func(c *cluster) { c.links.Loss, c.links.Burst = 0.02, 10*time.Millisecond }},
		{"20% at NYC", 250_000, troubled("NYC")},
		{"20% at the arbiter", 250_000, troubled("DFW")},
	} {
		b.Run(test.name, func(b *testing.B) {
			for b.Loop() {
				c := rumbling(b)
				test.spoil(c)
				c.run(3 * second)
				b.ReportMetric(c.deliver(test.deliveries).onTime(), "%on-time")
			}
		})
	}
}
