package overlay

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tandem-vr/tandem/net/internal/mesh"
	"github.com/tandem-vr/tandem/net/internal/tally"
)

// deniedFor is how long a missing permission is reported after NATS last complained of it.
const deniedFor = 10 * time.Second

var errNoCopy = errors.New("this relay does not hold its copy of the store yet")

// health is what is wrong with the overlay. Each field is nil while nothing is.
type health struct {
	// lost is why there is no connection to NATS, and unfit is what the last check of the store found.
	lost, unfit atomic.Pointer[error]
	denied      atomic.Pointer[denial]
}

type denial struct {
	err error
	at  time.Time
}

// noteError takes an error that NATS reports apart from any call.
func (o *Overlay) noteError(err error) {
	switch {
	case o.lost.Load() != nil:
		o.lost.Store(&err)
	case errors.Is(err, nats.ErrPermissionViolation):
		if last := o.denied.Swap(&denial{err, time.Now()}); last == nil || time.Since(last.at) > deniedFor {
			o.config.Logger.Error("NATS denies this relay a subject that it needs", "error", err)
		}
	default:
		o.config.Logger.Warn("overlay", "error", err)
	}
	o.config.Counts.Drop(tally.Overlay, 1)
}

// LinkProblem returns why this relay cannot use NATS, or nil.
func (o *Overlay) LinkProblem() error {
	if err := o.lost.Load(); err != nil {
		return fmt.Errorf("cannot reach NATS: %w", *err)
	}
	if last := o.denied.Load(); last != nil && time.Since(last.at) < deniedFor {
		return last.err
	}
	return nil
}

// StoreProblem returns why the store takes no writes, or this relay lacks its copy of it, or nil.
func (o *Overlay) StoreProblem() error {
	if err := o.unfit.Load(); err != nil {
		return *err
	}
	return nil
}

// LeadsStore says whether the embedded server leads the key-value bucket.
func (o *Overlay) LeadsStore() bool {
	return o.embedded != nil && o.embedded.server().JetStreamIsStreamLeader(account, valueStream)
}

// checkCopy returns nil if this relay has caught up with each of the streams, or is not needed for a copy.
func (e *embedded) checkCopy(s Standing, streams []*jetstream.StreamInfo) error {
	self := token(e.config.Site)
	for _, info := range streams {
		copies := info.Cluster.Replicas
		switch at := slices.IndexFunc(copies, func(peer *jetstream.PeerInfo) bool { return peer.Name == self }); {
		case info.Cluster.Leader == self || at >= 0 && !copies[at].Pending:
			if status := e.server().Healthz(&server.HealthzOptions{Account: account, Stream: info.Config.Name}); status.Error != "" {
				return fmt.Errorf("%w: %s", errNoCopy, status.Error)
			}
		case at >= 0:
			return errNoCopy
		case s.complete() || s.Size == replicas(s.Size):
			// A large cluster has more relays than copies, so this one may be spare.
			current := 1
			for _, peer := range copies {
				if peer.Current && s.answers(peer.Name) {
					current++
				}
			}
			if current < replicas(s.Alive()) {
				return errNoCopy
			}
		}
	}
	return nil
}

// answers says whether the NATS server of this name is that of a relay that answers.
func (s Standing) answers(name string) bool {
	return slices.ContainsFunc(s.Sites, func(site mesh.Site) bool { return site.Alive && token(site.Name) == name })
}
