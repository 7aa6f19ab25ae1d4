package delay

import (
	"bytes"
	"net"
	"os"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
)

// lineCapacity is the most bytes in flight, like a TCP window. A full line blocks its writer.
const lineCapacity = 1 << 20

// line is one direction of a connection: what is written can be read after a delay.
// As on TCP, nothing is lost and nothing overtakes, so one slow chunk stalls those behind it.
// It has one reader.
type line struct {
	// delay is asked afresh for each write, so a path can change while it is in use.
	delay func() time.Duration
	done  chan struct{}

	mu            sync.Mutex
	room          sync.Cond
	queue         []chunk
	size          int
	ended, closed bool
	deadline      time.Time
	timer         *clock.Timer
	armed         time.Time
}

// chunk is one write, or with err the end of the stream.
type chunk struct {
	due  time.Time
	data []byte
	err  error
}

func newLine(delay func() time.Duration) *line {
	l := &line{delay: delay, done: make(chan struct{}), timer: clock.NewTimer()}
	l.room.L = &l.mu
	return l
}

func (l *line) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.size >= lineCapacity && !l.closed && !l.ended {
		l.room.Wait()
	}
	if l.closed || l.ended {
		return 0, net.ErrClosed
	}
	l.push(chunk{data: bytes.Clone(p)})
	return len(p), nil
}

// end gives the reader err after all that was written.
func (l *line) end(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.closed && !l.ended {
		l.ended = true
		l.push(chunk{err: err})
		l.room.Broadcast()
	}
}

// push sets the reader's timer itself, so that the reader wakes once for a chunk and not twice.
func (l *line) push(c chunk) {
	c.due = time.Now().Add(l.delay())
	l.queue = append(l.queue, c)
	l.size += len(c.data)
	l.arm()
}

// arm sets the timer for the first chunk or the deadline, whichever is sooner.
func (l *line) arm() {
	wake := l.deadline
	if len(l.queue) > 0 && (wake.IsZero() || l.queue[0].due.Before(wake)) {
		wake = l.queue[0].due
	}
	// A timer that is already set for sooner is left: waking early does no harm.
	if !wake.IsZero() && !l.closed && (l.armed.IsZero() || wake.Before(l.armed)) {
		l.armed = wake
		l.timer.Reset(time.Until(wake))
	}
}

func (l *line) Read(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(p) > 0 {
		now := time.Now()
		if l.closed {
			return 0, net.ErrClosed
		}
		if !l.deadline.IsZero() && !now.Before(l.deadline) {
			return 0, os.ErrDeadlineExceeded
		}
		if n, err := l.take(p, now); n > 0 || err != nil {
			return n, err
		}
		l.arm()
		l.mu.Unlock()
		select {
		case <-l.timer.C:
		case <-l.done:
		}
		l.mu.Lock()
		l.armed = time.Time{}
	}
	return 0, nil
}

// take copies out what is due.
func (l *line) take(p []byte, now time.Time) (n int, err error) {
	for len(l.queue) > 0 && n < len(p) && !l.queue[0].due.After(now) {
		first := &l.queue[0]
		if first.err != nil {
			if n == 0 {
				err = first.err
			}
			break
		}
		copied := copy(p[n:], first.data)
		n += copied
		if first.data = first.data[copied:]; len(first.data) == 0 {
			*first, l.queue = chunk{}, l.queue[1:]
		}
	}
	l.size -= n
	l.room.Broadcast()
	return n, err
}

func (l *line) setDeadline(deadline time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.deadline = deadline
	l.arm()
}

// close drops what is in flight, and fails both ends at once.
func (l *line) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.closed {
		l.closed, l.queue = true, nil
		l.timer.Close()
		close(l.done)
		l.room.Broadcast()
	}
}
