package client

import (
	"sync"

	"github.com/tandem-vr/tandem/scene/view"
)

// views holds the last three ticks. A tick is stepped up to one tick ahead of its
// time, and shown by blending towards it over the 10 ms that its stamps cover.
type views struct {
	mu sync.RWMutex
	// recent are oldest first.
	recent [3]*timedView
}

type timedView struct {
	view.View
	// from and until are the room times between which it is blended in.
	from, until int64
}

// publish adds a view, and returns the oldest for filling again, or nil.
func (s *views) publish(v *timedView) *timedView {
	s.mu.Lock()
	defer s.mu.Unlock()
	oldest := s.recent[0]
	s.recent = [3]*timedView{s.recent[1], s.recent[2], v}
	return oldest
}

func (s *views) read(v *view.View, now int64) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	from, to := s.recent[1], s.recent[2]
	if s.recent[0] != nil && now < to.from && to.from-now < longestHold {
		from, to = s.recent[0], s.recent[1]
	}
	switch {
	case to == nil:
		v.Set(&view.View{})
	case from == nil:
		v.Set(&to.View)
	default:
		v.Blend(&from.View, &to.View, max(float32(now-to.from)/float32(to.until-to.from), 0))
	}
}

// show reports whether there are views, all with the player in them unless that is nobody.
func (s *views) show(player view.PlayerID) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, v := range s.recent[1:] {
		if v == nil || player != 0 && v.Player(player) == nil {
			return false
		}
	}
	return true
}

func (s *views) players() (ids []view.PlayerID) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if latest := s.recent[2]; latest != nil {
		for i := range latest.Players {
			ids = append(ids, latest.Players[i].ID)
		}
	}
	return ids
}
