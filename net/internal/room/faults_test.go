package room_test

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/netem"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

// fault does one bad thing, which ends by itself within four seconds.
func (c *cluster) fault() string {
	victim := c.relays[c.random.IntN(len(c.relays))]
	if arbiter := c.arbiter(); arbiter != nil && c.random.IntN(2) == 0 {
		victim = arbiter
	}
	p, span := c.players[c.random.IntN(len(c.players))], c.between(100*ms, 4*second)
	revive := func(r *relay) {
		c.after(span, func() {
			if r.room == nil {
				r.start()
			}
		})
	}
	switch c.random.IntN(16) {
	case 0, 1:
		victim.crash()
		revive(victim)
		return "crash " + victim.name
	case 2:
		span = 4 * second
		victim.stop()
		revive(victim)
		return "stop " + victim.name
	case 3, 4:
		for _, r := range c.relays {
			r.side = c.random.IntN(3) / 2
		}
		victim.side = 1
		c.after(span, c.rejoin)
		return "partition round " + victim.name
	case 5:
		victim.freeze(span)
		return "freeze " + victim.name
	case 6:
		victim.offset += c.between(0, 3) * c.between(ms, 10*second)
		victim.freeze(ms)
		return "clock jump at " + victim.name
	case 7:
		c.links, victim.slowest = c.badLink(), c.between(0, 300*ms)
		c.after(span, func() { c.links, victim.slowest = cleanLink, 0 })
		return fmt.Sprintf("links of %+v", c.links)
	case 11, 12:
		// Each direction is cut by itself, so some links fail one way only.
		for _, other := range c.relays {
			for _, link := range [][2]*relay{{victim, other}, {other, victim}} {
				if c.random.IntN(2) == 0 {
					c.troubles[link] = netem.Profile{Cut: true}
					c.after(span, func() { delete(c.troubles, link) })
				}
			}
		}
		return "cut links of " + victim.name
	case 13, 14, 15:
		return p.spoilHop(span)
	case 8:
		c.storeDownUntil = c.now + span
		return "store down"
	case 9:
		if p.link != nil {
			p.link.cut()
		}
		return "cut " + p.name
	}
	p.stalledUntil = c.now + span
	return "stall " + p.name
}

func (c *cluster) badLink() netem.Profile {
	return netem.Profile{
		Loss: c.random.Float64() / 2, Burst: clock.Duration(c.between(0, 1) * c.between(ms, 300*ms)), Jitter: clock.Duration(c.between(ms, 60*ms)),
		Reorder: c.random.Float64() / 5, Repeat: c.random.Float64() / 5,
	}
}

func (c *cluster) rejoin() {
	for _, r := range c.relays {
		r.side = 0
	}
}

func survive(t testing.TB, seed uint64, world *scene.World, tamper func(*player, *pb.ClientMessage)) {
	var story []string
	defer func() {
		if t.Failed() {
			t.Logf("run it again with TANDEM_SEED=%d TANDEM_TRACE=1; the faults were %q", seed, story)
		}
	}()
	c := newCluster(t, seed, world, make([]int64, 3+seed%3)...)
	for _, r := range c.relays {
		r.position = c.between(0, 35*ms)
	}
	// With an automatic delay, frames are sealed in parts.
	c.tamper, c.spec.DelayUs = tamper, uint32(seed/3%2)*65*ms
	c.start()
	for range 3 {
		c.join(c.relays[c.random.IntN(len(c.relays))]).hop = c.between(ms, 5*ms)
	}
	// The seats are in the store before anything goes wrong, so every player survives.
	c.run(5 * second)
	for range 8 {
		story = append(story, fmt.Sprintf("%d ms: %s", c.now/ms, c.fault()))
		c.run(c.between(0, 2*second))
	}
	c.run(11 * second)
	c.agree()
	for _, p := range c.players {
		if p.seats != 1 || p.refusal != nil {
			t.Fatalf("%s has had %d seats, and the refusal %v", p.name, p.seats, p.refusal)
		}
	}
}

func surviveSeeds(t *testing.T, from, to uint64) {
	if seed, err := strconv.ParseUint(os.Getenv("TANDEM_SEED"), 10, 64); err == nil {
		from, to = seed, seed+1
	}
	world := oneBall(t)
	for seed := from; seed < to; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			survive(t, seed, world, nil)
		})
	}
}

func TestAfterFaultsThereIsOneWorldWithEachInputOnce(t *testing.T) {
	if testing.Short() {
		surviveSeeds(t, 0, 3)
	} else {
		surviveSeeds(t, 0, 12)
	}
}

// verdict turns a simulation's failure into a panic, for a test that expects one.
type verdict struct{ testing.TB }

func (verdict) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func TestTheSimulationCatchesAClientThatDoesNotResend(t *testing.T) {
	defer func() {
		if failure := fmt.Sprint(recover()); !strings.Contains(failure, "inputs, and the order has") {
			t.Errorf("the simulation ended with %s", failure)
		}
	}()
	sent := map[*player]uint64{}
	survive(verdict{t}, 1, oneBall(t), func(p *player, m *pb.ClientMessage) {
		if batch := m.GetInputs(); batch != nil {
			batch.Inputs = slices.DeleteFunc(batch.Inputs, func(in *pb.OrderedInput) bool { return in.GetSequence() <= sent[p] })
			sent[p] += uint64(len(batch.GetInputs()))
		}
	})
}
