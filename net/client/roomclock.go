package client

import (
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// longestHold is further ahead, in µs, than anything is ever due. Such a time was
// made before room time stepped back, and is taken as now.
const longestHold = 2_000_000

// roomClock is the client's estimate of room time.
type roomClock struct {
	local *clock.Clock

	mu        sync.Mutex
	estimator clock.Estimator
	// stale is set from a new connection until its first pong.
	stale      bool
	relayError int64
}

func (r *roomClock) now() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.estimator.Remote(r.local.Now())
}

// until returns how long it is to a room time, or false if room time is not known yet.
func (r *roomClock) until(due int64) (time.Duration, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	wait := due - r.estimator.Remote(r.local.Now())
	if wait > longestHold {
		wait = 0
	}
	return clock.Duration(wait), r.estimator.Ready()
}

func (r *roomClock) settled() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.stale && r.estimator.Settled()
}

// restart keeps the old estimate only until there is a new one.
func (r *roomClock) restart() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stale = true
}

func (r *roomClock) add(pong *pb.Pong, arrived int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stale {
		r.estimator, r.stale = clock.Estimator{}, false
	}
	r.estimator.Add(pong.GetClientUs(), pong.GetReceivedUs(), pong.GetSentUs(), arrived)
	r.relayError = int64(pong.GetErrorUs())
}

func (r *roomClock) quality() (ping, bound time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return clock.Duration(r.estimator.LastRoundTrip()), clock.Duration(r.estimator.Bound(r.local.Now()) + r.relayError)
}
