package netem

import (
	"bytes"
	"cmp"
	"net"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
)

const (
	segmentBytes = 1400
	// minTimeout is the least for which Linux waits, beyond a round trip, before it sends a segment again unasked.
	minTimeout = 200 * time.Millisecond
	// timerSlack is what Linux adds to the wait for an overtaken segment: 2 ms, rounded up to its timer's next ticks.
	timerSlack = 6 * time.Millisecond
	// maxBackoff bounds the doublings of that timeout.
	maxBackoff = 4
)

// stream is one direction of a TCP connection, as Linux runs it for a thin flow. Nothing overtakes, so a lost
// segment stalls those behind it. It is sent again when a later one has been acknowledged, after a further
// quarter of a round trip (RFC 8985), or else after a timeout. There is no congestion window.
type stream struct {
	line
	path, back *Path
	// room wakes the writer.
	room  clock.Signal
	ended bool
	// unrepaired counts the lost segments.
	unrepaired int
}

func newStream(path, back *Path) *stream {
	return &stream{line: newLine(), path: path, back: back, room: make(clock.Signal, 1)}
}

func (s *stream) Write(p []byte) (int, error) {
	for segment := range slices.Chunk(bytes.Clone(p), segmentBytes) {
		if err := s.awaitRoom(); err != nil {
			return 0, err
		}
		s.push(chunk{data: segment})
	}
	return len(p), nil
}

// awaitRoom holds the writer back before the bottleneck would overflow, as TCP's congestion control does.
func (s *stream) awaitRoom() error {
	for {
		s.mu.Lock()
		over, full := s.closed || s.ended, s.size >= lineCapacity
		s.mu.Unlock()
		var drained <-chan time.Time
		switch excess := s.path.backlog(pathTime(time.Now())) - bottleneckQueue*3/4; {
		case over:
			return net.ErrClosed
		case excess > 0:
			drained = time.After(excess)
		case !full:
			return nil
		}
		select {
		case <-drained:
		case <-s.room:
		case <-s.done:
		}
	}
}

// end gives the reader err after all that was written.
func (s *stream) end(err error) {
	s.push(chunk{err: err})
	s.room.Raise()
}

func (s *stream) push(c chunk) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.ended {
		return
	}
	s.transmit(&c, time.Now())
	s.queue, s.size, s.ended = append(s.queue, c), s.size+len(c.data), c.err != nil
	s.wakeAt(s.queue[0].due)
}

// transmit sends a segment, for the first time or again.
func (s *stream) transmit(c *chunk, now time.Time) {
	back, copies := s.back.profile().Delay, s.path.Pass(pathTime(now), len(c.data))
	if len(copies) == 0 {
		if c.lost++; c.lost == 1 {
			s.unrepaired++
		}
		c.due = now.Add((s.path.profile().Delay + back + minTimeout) << min(c.lost-1, maxBackoff))
		s.wakeAt(c.due)
		return
	}
	if c.lost > 0 {
		s.unrepaired--
	}
	c.lost, c.due = 0, now.Add(copies[0])
	noticed := now.Add((copies[0]+back)*5/4 + timerSlack)
	for i := 0; s.unrepaired > 0 && i < len(s.queue); i++ {
		if other := &s.queue[i]; other.lost > 0 && noticed.Before(other.due) {
			other.due = noticed
			s.wakeAt(noticed)
		}
	}
}

func (s *stream) Read(p []byte) (n int, err error) {
	var end error
	err = s.await(func(now time.Time) bool {
		s.repair(now)
		for len(s.queue) > 0 && n < len(p) && end == nil && s.queue[0].lost == 0 && !s.queue[0].due.After(now) {
			first := &s.queue[0]
			copied := copy(p[n:], first.data)
			n, end, s.size, first.data = n+copied, first.err, s.size-copied, first.data[copied:]
			if len(first.data) == 0 && end == nil {
				s.pop()
			}
		}
		if n == 0 && len(s.queue) > 0 {
			s.wakeAt(s.queue[0].due)
		}
		return n > 0 || end != nil || len(p) == 0
	})
	if s.room.Raise(); n > 0 {
		return n, nil
	}
	return 0, cmp.Or(err, end)
}

// repair sends again each lost segment whose time has come.
func (s *stream) repair(now time.Time) {
	for i := 0; s.unrepaired > 0 && i < len(s.queue); i++ {
		if c := &s.queue[i]; c.lost > 0 && c.due.After(now) {
			s.wakeAt(c.due)
		} else if c.lost > 0 {
			s.transmit(c, now)
		}
	}
}
