package relay

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/tandem-vr/tandem/net/internal/disk"
	"github.com/tandem-vr/tandem/net/internal/wire"
)

// probeEvery bounds the writes that requests for /healthz, which need no key, can cause.
const probeEvery = time.Second

// Health returns nil while players can play here, this relay holds its copy of the
// rooms, and saves succeed. Otherwise it returns the cause, which names no room or player.
func (r *Relay) Health() error {
	var link, store, unsaved error
	if r.overlay != nil {
		link, store = r.overlay.LinkProblem(), r.overlay.StoreProblem()
	}
	if err := r.node.Unsaved(); err != nil {
		unsaved = fmt.Errorf("cannot save a room: %w", rootCause(err))
	}
	r.probing.Do(func() { r.unwritable.Store(new(disk.Probe(r.config.Data))) })
	// Only the first problem is reported, so each comes before those that it can cause.
	return cmp.Or(*r.unwritable.Load(), r.certificates.Problem(), link, r.whyCutOff(), store, r.whyUnplayable(), unsaved)
}

func (r *Relay) whyCutOff() error {
	switch known := r.node.Map(); {
	case r.node.Draining():
		return errors.New("draining")
	case known.Size >= 3 && known.Alive() < known.Majority():
		return fmt.Errorf("cut off from a majority of the relays: %d of %d answer", known.Alive(), known.Size)
	}
	return nil
}

func (r *Relay) whyUnplayable() error {
	switch main := r.node.Main(); {
	case !main.Ready:
		return errors.New("starting: " + main.Stalled)
	case main.Stalled != "":
		return errors.New("stalled: " + main.Stalled)
	}
	return nil
}

// rootCause leaves out what errors add on their way up, such as the names of rooms and files.
func rootCause(err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return rootCause(joined.Unwrap()[0])
	} else if inner := errors.Unwrap(err); inner != nil {
		return rootCause(inner)
	}
	return err
}

// serveHealth answers 200, or 503 with the cause. A lobby asks only whether players can play here.
func (r *Relay) serveHealth(w http.ResponseWriter, request *http.Request) {
	var err error
	if request.Header.Get(wire.PlayHeader) != "" {
		err = cmp.Or(r.whyCutOff(), r.whyUnplayable())
	} else {
		err = r.Health()
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	_, _ = w.Write([]byte("ok\n"))
}
