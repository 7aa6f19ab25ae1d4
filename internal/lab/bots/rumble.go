package bots

import (
	"slices"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/scene/view"
)

// Rumble is how one haptic broadcast reached a crowd.
type Rumble struct {
	// Count is 1 for a watched player's first rumble, and 0 before that.
	Count  int
	Sender view.PlayerID
	// Arrivals has one entry for each bot.
	Arrivals []Arrival
}

// Arrival gives times since a rumble was sent, read from this machine's clock. Each is 0 until it has happened.
type Arrival struct {
	Site           string
	Received, Felt time.Duration
}

// rumbleWatch times the latest rumble of a watched player.
type rumbleWatch struct {
	mu     sync.Mutex
	latest Rumble
	made   time.Time
	// received and felt count, for each bot, the watched rumbles so far. Rumbles keep their order,
	// so a bot's nth is the nth that was sent, however quickly they follow each other.
	received, felt []int
}

// Watch returns a machine for a player whose rumbles are to be timed.
func (c *Crowd) Watch() machine.Machine {
	w := &c.rumbles
	return machine.Machine{Probe: func(mark machine.Mark) {
		if mark.Stage != machine.Made || mark.Kind != "haptic" {
			return
		}
		now := time.Now()
		w.mu.Lock()
		defer w.mu.Unlock()
		for i := range w.latest.Arrivals {
			w.latest.Arrivals[i].Received, w.latest.Arrivals[i].Felt = 0, 0
			// After a quiet spell, any that a bot has not had will never come.
			if now.Sub(w.made) > time.Second {
				w.received[i], w.felt[i] = w.latest.Count, w.latest.Count
			}
		}
		w.made, w.latest.Sender = now, view.PlayerID(mark.Sender)
		w.latest.Count++
	}}
}

// Rumble returns the latest rumble of a watched player, as far as it has got.
func (c *Crowd) Rumble() Rumble {
	c.rumbles.mu.Lock()
	defer c.rumbles.mu.Unlock()
	latest := c.rumbles.latest
	latest.Arrivals = slices.Clone(latest.Arrivals)
	return latest
}

// listen is called for each bot in turn.
func (w *rumbleWatch) listen(bots []Bot, i int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if i == 0 {
		w.latest.Arrivals, w.received, w.felt = make([]Arrival, len(bots)), make([]int, len(bots)), make([]int, len(bots))
	}
	arrival := &w.latest.Arrivals[i]
	arrival.Site = bots[i].Site
	bots[i].Client.Listen(client.Listener{
		Early: func(event view.Event, _ int64) { w.note(event, &w.received[i], &arrival.Received) },
		Event: func(event view.Event) { w.note(event, &w.felt[i], &arrival.Felt) },
	})
}

func (w *rumbleWatch) note(event view.Event, count *int, after *time.Duration) {
	if event.Kind != view.Rumbled {
		return
	}
	now := time.Now()
	w.mu.Lock()
	defer w.mu.Unlock()
	if event.Player == w.latest.Sender {
		if *count++; *count == w.latest.Count {
			*after = now.Sub(w.made)
		}
	}
}
