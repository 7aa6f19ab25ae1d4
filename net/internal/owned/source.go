package owned

import (
	"slices"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// stillness is the least movement that is worth an update, in metres.
const stillness = 0.002

// source decides when to send a group of points, such as a head and two hands.
//
// In predicted it runs ghosts: the courses that it last sent, which are what the
// others see. It sends when one strays from the truth by the threshold.
type source struct {
	traces []trace
	// stride is the time over which its velocities are measured.
	stride int64
	ghosts []course
	// apart lets a point go on as it was while others are sent. sentAt is when all were last sent.
	apart  bool
	sentAt int64
	// urgent asks for an update in this tick. stale does too, except in eventual, where it waits for the next periodic one.
	urgent, stale bool
	// twineFrom is the start of the stretch not yet sent, and twineUntil the furthest that a curve is known to fit.
	twineFrom, twineUntil int64
}

func newSource(stride int64, levers ...float32) *source {
	s := &source{stride: stride, urgent: true}
	for _, lever := range levers {
		s.traces = append(s.traces, trace{lever: lever})
	}
	return s
}

// strayed returns the greatest error of a ghost.
func (s *source) strayed(now int64) (worst float32) {
	for i := range s.ghosts {
		worst = max(worst, s.miss(i, now))
	}
	return worst
}

func (s *source) miss(point int, now int64) float32 {
	t := &s.traces[point]
	return t.miss(s.ghosts[point].at(now), t.last().Pose)
}

// moved reports whether any point has left the place that was last sent.
func (s *source) moved() bool {
	for i := range s.ghosts {
		if t := &s.traces[i]; t.miss(s.ghosts[i].Pose, t.last().Pose) > stillness {
			return true
		}
	}
	return false
}

// due returns the tracks to send in this tick, or nil. That of a point which is left out is nil. In eventual, beat says
// that a periodic update is due, and always that this group is sent even if it has not moved.
func (s *source) due(now int64, p policy, beat, always bool) []*pb.Track {
	forced := s.urgent || now-s.sentAt >= p.heartbeat
	periodic := beat && (always || forced || s.stale || s.moved())
	switch {
	case len(s.traces[0].samples) == 0:
		return nil
	case p.sending == pb.Sending_SENDING_TWINES:
		return s.twine(now, p, forced || s.stale)
	case p.predicts() && !forced && !s.stale && s.strayed(now) <= p.threshold:
		return nil
	case !p.predicts() && !s.urgent && !periodic:
		return nil
	}
	tracks := make([]*pb.Track, len(s.traces))
	for i := range tracks {
		// One that is half way to the threshold goes too, or it would soon cost a message of its own.
		if !s.apart || !p.predicts() || forced || s.stale || s.miss(i, now) > p.threshold/2 {
			tracks[i] = s.traces[i].reckoned(p, s.stride)
		}
	}
	s.sent(tracks, now, now)
	return tracks
}

// twine lengthens a stretch for as long as one curve fits it, and then sends that curve.
func (s *source) twine(now int64, p policy, forced bool) []*pb.Track {
	s.twineFrom = min(max(s.twineFrom, now-longestTwine), now-tick)
	if !forced && s.twineUntil <= s.twineFrom && !s.moved() {
		s.twineFrom = now
		return nil
	}
	tracks, fits := s.fit(now, p)
	switch {
	case !fits && s.twineUntil > s.twineFrom:
		// It ended a tick ago. The update's stamp is now, so the whole of it is shown a tick later.
		tracks, _ = s.fit(s.twineUntil, p)
		urgent := s.urgent
		s.sent(tracks, now, s.twineUntil)
		s.urgent = urgent
	case !fits || forced || now-s.twineFrom >= longestTwine:
		s.sent(tracks, now, now)
	default:
		s.twineUntil = now
		return nil
	}
	return tracks
}

func (s *source) fit(until int64, p policy) (tracks []*pb.Track, fits bool) {
	fits = true
	for i := range s.traces {
		track, worst := s.traces[i].twined(s.twineFrom, until)
		tracks, fits = append(tracks, track), fits && worst <= p.threshold
	}
	return tracks, fits
}

func (s *source) sent(tracks []*pb.Track, now, until int64) {
	s.urgent, s.stale, s.twineFrom, s.twineUntil = false, false, until, until
	if !slices.Contains(tracks, nil) {
		s.sentAt, s.ghosts = now, slices.Grow(s.ghosts[:0], len(tracks))[:len(tracks)]
	}
	for i, track := range tracks {
		if track != nil {
			s.ghosts[i] = courseOf(track, now)
		}
	}
}
