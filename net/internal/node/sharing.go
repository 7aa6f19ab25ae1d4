package node

import (
	"context"
	"runtime"
	"time"
)

const (
	// cheapJob is the longest that a room's job may take without its next having to wait for a turn.
	cheapJob = 500 * time.Microsecond
	// turnLength is how long a room keeps its turn while it has more to do.
	turnLength = 20 * time.Millisecond
)

// processors are the turns that costly rooms take at simulating, in the order in which they ask. One processor
// is left over, so that however many such rooms there are, frames are sealed and written on time.
type processors chan struct{}

func newProcessors() processors { return make(processors, max(1, runtime.GOMAXPROCS(0)-1)) }

// turn is one room's use of the processors.
type turn struct {
	of     processors
	costly bool
	// since is zero while the room does not have a turn.
	since time.Time
}

// do runs a job, after waiting for a turn if the last one was costly. Call end when there are no more.
func (t *turn) do(ctx context.Context, job func()) {
	if t.costly && t.since.IsZero() {
		select {
		case t.of <- struct{}{}:
			t.since = time.Now()
		case <-ctx.Done():
			return
		}
	}
	began := time.Now()
	job()
	if t.costly = time.Since(began) > cheapJob; time.Since(t.since) > turnLength {
		t.end()
	}
}

func (t *turn) end() {
	if !t.since.IsZero() {
		t.since = time.Time{}
		<-t.of
	}
}
