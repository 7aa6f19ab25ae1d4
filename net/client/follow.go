package client

import (
	"errors"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// followed is the view of a client for which the arbiter simulates.
type followed struct {
	mu sync.Mutex
	// reader is nil while the client has views of its own.
	reader  *wire.Reader
	players []view.PlayerID
	// regions is true in an arena, which is ordered in every model.
	regions bool
}

func (f *followed) isArena() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.regions
}

// read fills v, or returns false if the client is not following.
func (f *followed) read(v *view.View, now int64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.reader != nil {
		f.reader.View(v, clock.Duration(now))
	}
	return f.reader != nil
}

// roster returns who is in the room, or false if the client is not following.
func (f *followed) roster() ([]view.PlayerID, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.players, f.reader != nil
}

func (f *followed) stop() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reader, f.players = nil, nil
}

func (f *followed) apply(stage *view.Stage, change *pb.View, now int64, scratch *view.View) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.reader == nil {
		f.reader = wire.NewReader(stage)
	}
	err := f.reader.Read(change, clock.Duration(now))
	f.reader.View(scratch, clock.Duration(now))
	f.regions = scratch.Regions
	f.players = make([]view.PlayerID, len(scratch.Players))
	for i := range scratch.Players {
		f.players[i] = scratch.Players[i].ID
	}
	return err
}

// moment holds a change of view so that it has glided into place when it is due.
func (r *receiver) moment(data []byte) error {
	m := new(pb.Moment)
	if err := proto.Unmarshal(data, m); err != nil {
		return protocolError("a view", err)
	}
	if !r.fetching.Load() && r.Stage() == nil {
		return protocolError("a view", errors.New("it came before its world"))
	}
	for _, in := range m.GetEvents() {
		event, due := wire.DecodeEvent(in), m.GetDueUs()
		if event.Stamp != 0 {
			due = event.Stamp + r.delay
		}
		if event.Kind != view.Rumbled {
			r.present(due, event, nil)
		}
	}
	if m.GetView() == nil || r.fetching.Load() {
		return nil
	}
	c, scratch := r.Client, &r.scratch
	// Changes must be applied in the order in which they came.
	r.momentDue = max(r.momentDue, m.GetDueUs()-int64(m.GetView().GetSpanUs()))
	c.hold(r.momentDue, func() {
		if err := c.followed.apply(c.Stage(), m.GetView(), c.Now(), scratch); err != nil {
			c.reload("a view could not be read: "+err.Error(), false)
		}
		c.shown(m.GetDueUs())
		c.progress.raise()
	})
	return nil
}
