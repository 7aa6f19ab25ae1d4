package client

import (
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxHeld covers 256 players at 120 poses a second and the longest delay, twice over.
	maxHeld = 16384
	// stale is how long after it was due, in µs, a haptic or a sound is still played.
	stale = 500_000
)

// releases is the priority queue of all that waits for its due time. Things come
// nearly in order, so a sorted list beats a heap, and keeps ties in order.
type releases struct {
	wake signal
	mu   sync.Mutex
	held []release
}

type release struct {
	due int64
	run func()
}

// hold has a function run at a room time, unless the queue is full.
func (c *Client) hold(due int64, run func()) {
	if !c.releases.add(due, run) {
		c.note(func(s *Status) { s.Dropped++ })
	}
}

func (q *releases) add(due int64, run func()) bool {
	q.mu.Lock()
	full := len(q.held) >= maxHeld
	at := sort.Search(len(q.held), func(i int) bool { return q.held[i].due > due })
	if !full {
		q.held = slices.Insert(q.held, at, release{due, run})
	}
	q.mu.Unlock()
	if at == 0 {
		q.wake.raise()
	}
	return !full
}

// release runs each held function at its own due time.
func (c *Client) release() {
	timer := clock.NewTimer()
	defer timer.Close()
	for {
		run, wait := c.nextRelease()
		if run != nil {
			run()
			continue
		}
		if wait > 0 {
			timer.Reset(wait)
		}
		select {
		case <-timer.C:
		case <-c.releases.wake:
		case <-c.ctx.Done():
			return
		}
	}
}

// nextRelease returns what is due, or else how long until something is: 0 if that is not known.
func (c *Client) nextRelease() (run func(), wait time.Duration) {
	q := &c.releases
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.held) == 0 {
		return nil, 0
	}
	wait, known := c.clock.until(q.held[0].due)
	if !known {
		return nil, 0
	}
	if wait <= 0 {
		run, q.held[0] = q.held[0].run, release{}
		q.held = q.held[1:]
	}
	return run, wait
}

// present hands an event to the listeners at its due time, just after calling handed if that is not nil.
func (c *Client) present(due int64, event view.Event, handed func()) {
	haptic := event.Kind == view.Rumbled || event.Kind == view.Felt
	fleeting := haptic || event.Kind == view.Sounded
	if haptic && c.clock.settled() && c.Now()-due <= stale {
		for _, l := range c.listeners.all() {
			if l.Early != nil {
				l.Early(event, due)
			}
		}
	}
	c.hold(due, func() {
		if fleeting && c.Now()-due > stale {
			return
		}
		if handed != nil {
			handed()
		}
		for _, l := range c.listeners.all() {
			if l.Event != nil {
				l.Event(event)
			}
		}
	})
}
