package measure

import (
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// oneInstant is the longest that two views may take and still count as simultaneous.
	oneInstant = 500 * time.Microsecond
	// comparedAtOnce bounds the bodies compared in one pair of views.
	comparedAtOnce = 32
	// stillness is the movement between samples, in metres, under which a thing counts as at rest.
	stillness = 0.005
	// keptHashes is how many ticks' hashes wait for a slow player.
	keptHashes = 64
)

// hashes compares players' own hashes with each other, apart from the check that each makes against the arbiter.
type hashes struct {
	mu                 sync.Mutex
	first              [keptHashes]struct{ tick, hash uint64 }
	compared, differed int
}

func (h *hashes) add(tick, hash uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch first := &h.first[tick/100%keptHashes]; {
	case first.tick < tick:
		first.tick, first.hash = tick, hash
	case first.tick == tick:
		if h.compared++; first.hash != hash {
			h.differed++
		}
	}
}

// disagreement samples the distance between where two players see one thing at one instant.
// Things at rest are left out: all agree on them, so they would only flatter the figures.
type disagreement struct {
	metres []float64
	// errors are between where a player is shown their own head and hands, and where the other is shown them: the mean of the three.
	errors       []float64
	instants     int
	a, b, before view.View
}

func (d *disagreement) sample(a, b *client.Client) {
	d.before.Set(&d.a)
	start := time.Now()
	a.View(&d.a)
	between := time.Since(start)
	b.View(&d.b)
	if between <= oneInstant && len(d.metres) < maxNotes {
		d.instants++
		d.compare()
		d.compareAvatar(a.Me())
		d.compareAvatar(b.Me())
	}
}

func (d *disagreement) compareAvatar(id view.PlayerID) {
	here, there := d.a.Player(id), d.b.Player(id)
	if here == nil || there == nil || !here.Posed || !there.Posed {
		return
	}
	apart := func(a, b view.Pose) float64 {
		return float64(here.Position.Add(a.Position).Sub(there.Position.Add(b.Position)).Len())
	}
	sum := apart(here.Rig.Head, there.Rig.Head)
	for side, hand := range here.Rig.Hands {
		sum += apart(hand.Pose, there.Rig.Hands[side].Pose)
	}
	d.errors = append(d.errors, sum/3)
}

func (d *disagreement) sampled(v values) sample { return sample{v, min(len(v), d.instants)} }

func (d *disagreement) compare() {
	add := func(before, here, there mgl32.Vec3) {
		if here.Sub(before).Len() > stillness {
			d.metres = append(d.metres, float64(here.Sub(there).Len()))
		}
	}
	shared := min(len(d.a.Instances), len(d.b.Instances), len(d.before.Instances))
	for i := 0; i < shared; i += shared/comparedAtOnce + 1 {
		if before, here, there := d.before.Instances[i], d.a.Instances[i], d.b.Instances[i]; here.ID != 0 && here.ID == there.ID && here.ID == before.ID {
			add(before.Position, here.Position, there.Position)
		}
	}
	hand := func(p *view.Player) mgl32.Vec3 { return p.Position.Add(p.Rig.Hands[view.Right].Position) }
	for i := range min(len(d.a.Players), comparedAtOnce) {
		here := &d.a.Players[i]
		if before, there := d.before.Player(here.ID), d.b.Player(here.ID); before != nil && there != nil && here.Posed && there.Posed {
			add(hand(before), hand(here), hand(there))
		}
	}
}
