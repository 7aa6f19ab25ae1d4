package session

import (
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// followed is the world of a client for which the arbiter simulates.
type followed struct {
	link      *link
	presenter *presenter
	// stage is nil until there is one. Its first call may build it.
	stage func() *view.Stage
	// due is the room time of the last change that is held.
	due    int64
	latest view.View

	// reader is nil while the client has views of its own. mu guards what it points to.
	reader *wire.Reader
	mu     sync.Mutex
}

// take holds a change of view so that it has glided into place when it is due. The player's delay is longer than the room's by extra.
func (f *followed) take(data []byte, delay, extra int64) error {
	m := new(pb.Moment)
	if err := proto.Unmarshal(data, m); err != nil {
		return err
	}
	m.DueUs += extra
	for _, in := range m.GetEvents() {
		event, due := wire.DecodeEvent(in), m.GetDueUs()
		if event.Stamp != 0 {
			due = event.Stamp + delay
		}
		if event.Kind != view.Rumbled {
			f.presenter.present(due, event, nil)
		}
	}
	if m.GetView() != nil && f.stage != nil {
		// Changes must be applied in the order in which they came.
		f.due = max(f.due, m.GetDueUs()-int64(m.GetView().GetSpanUs()))
		f.presenter.hold(f.due, func() { f.apply(m) })
	}
	return nil
}

func (f *followed) apply(m *pb.Moment) {
	if f.reader == nil {
		f.reader = wire.NewReader(f.stage())
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	now := clock.Duration(f.link.time())
	if err := f.reader.Read(m.GetView(), now); err != nil {
		f.link.reload("a view could not be read: "+err.Error(), false)
	}
	f.reader.View(&f.latest, now)
	f.presenter.shown(m.GetDueUs())
}

func (f *followed) stop() { f.reader = nil }

func (f *followed) look(now int64) func(*view.View) {
	reader := f.reader
	return func(v *view.View) {
		f.mu.Lock()
		defer f.mu.Unlock()
		reader.View(v, clock.Duration(now))
	}
}

func (f *followed) players() (ids []view.PlayerID, viewed bool) {
	for i := range f.latest.Players {
		ids = append(ids, f.latest.Players[i].ID)
	}
	return ids, true
}
