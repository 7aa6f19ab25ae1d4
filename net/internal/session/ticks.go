package session

import (
	"sync/atomic"

	"github.com/tandem-vr/tandem/scene/view"
)

// ticks holds the last three views that were made here. A tick is stepped up to one tick ahead
// of its time, and shown by blending towards it over the 10 ms that its stamps cover.
// The ordered and the owned world share one, so that a change of model is blended too.
type ticks struct {
	// recent are oldest first.
	recent [3]*timedView
	spare  *timedView
}

type timedView struct {
	view.View
	// from is the room time at which it starts to be blended in.
	from int64
	// readers counts the looks that have yet to finish with it.
	readers atomic.Int32
}

// blank returns a view to fill and publish.
func (t *ticks) blank() *timedView {
	spare := t.spare
	if t.spare = nil; spare == nil || spare.readers.Load() > 0 {
		return new(timedView)
	}
	return spare
}

func (t *ticks) publish(v *timedView, from int64) {
	v.from = from
	t.spare, t.recent = t.recent[0], [3]*timedView{t.recent[1], t.recent[2], v}
}

func (t *ticks) look(now int64) func(*view.View) {
	from, to := t.recent[1], t.recent[2]
	switch {
	case to == nil:
		return func(v *view.View) { v.Set(&view.View{}) }
	case from == nil:
		from = to
	case t.recent[0] != nil && now < to.from && to.from-now < longestHold:
		from, to = t.recent[0], t.recent[1]
	}
	from.readers.Add(1)
	to.readers.Add(1)
	return func(v *view.View) {
		v.Blend(&from.View, &to.View, max(float32(now-to.from)/float32(tickUs), 0))
		from.readers.Add(-1)
		to.readers.Add(-1)
	}
}

func (t *ticks) players() (ids []view.PlayerID, viewed bool) {
	if t.recent[1] == nil {
		return nil, false
	}
	for i := range t.recent[2].Players {
		if id := t.recent[2].Players[i].ID; t.recent[1].Player(id) != nil {
			ids = append(ids, id)
		}
	}
	return ids, true
}
