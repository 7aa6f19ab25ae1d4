package room_test

import (
	"testing"

	"github.com/tandem-vr/tandem/net/emulate"
)

// continent returns the default topology, with no players. A delay of 0 is automatic, and any other is pinned.
func continent(t testing.TB, delay uint32) *cluster {
	topology := emulate.DefaultTopology()
	sites, links := topology.Sites(), topology.Links()
	c := newCluster(t, 1, oneBall(t), make([]int64, len(sites))...)
	c.spec.DelayUs, c.spec.Pinned = delay, delay != 0
	c.oneWay = func(from, to *relay) int64 {
		for _, link := range links {
			if link.A == from.name && link.B == to.name || link.A == to.name && link.B == from.name {
				return link.OneWay.Microseconds()
			}
		}
		return -1
	}
	for i, r := range c.relays {
		r.name = sites[i]
	}
	return c.start()
}

// autoContinent has an automatic delay, and a player 1 ms from each site.
func autoContinent(t *testing.T) *cluster {
	c := continent(t, 0)
	for _, r := range c.relays {
		c.join(r)
	}
	c.run(10 * second)
	return c
}

// wantDelay plays for five seconds, in which every frame's delay must be within bounds and no input late.
func (c *cluster) wantDelay(least, most uint32) {
	c.t.Helper()
	for _, p := range c.players {
		p.forget()
	}
	from := c.newest.GetTick()
	c.run(5 * second)
	for _, frame := range c.order()[from:] {
		if delay := frame.GetDelayUs(); delay < least || delay > most {
			c.t.Fatalf("the delay is %d µs at tick %d", delay, frame.GetTick())
		}
	}
	for _, p := range c.players {
		if p.late > 0 || p.received == 0 {
			c.t.Errorf("at %s, %d of %d inputs were late", p.home.name, p.late, p.received)
		}
	}
	c.t.Logf("the delay is %d µs, and the arbiter %s", c.newest.GetDelayUs(), c.arbiter().name)
}

func TestAutoGivesTheContinentAtMost48ms(t *testing.T) {
	c := autoContinent(t)
	if c.wantDelay(35*ms, 48*ms); c.arbiter().name != "DFW" {
		t.Error("the arbiter is not at the centre")
	}
	c.agree()
}

func TestAutoCoversAStallingMachineAndThenFallsBack(t *testing.T) {
	c := autoContinent(t)
	for stall := range int64(50) {
		c.after(stall*303*ms, func() {
			for _, r := range c.relays {
				r.freeze(15 * ms)
			}
		})
	}
	c.run(10 * second)
	c.wantDelay(65*ms, 95*ms)
	c.run(10 * second)
	c.wantDelay(35*ms, 50*ms)
	c.agree()
}
