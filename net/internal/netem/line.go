package netem

import (
	"net"
	"os"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
)

// lineCapacity is the most bytes in flight. Beyond it a stream's writer waits, and packets are dropped.
const lineCapacity = 1 << 20

// pathTime is the clock of the paths under connections and sockets.
func pathTime(t time.Time) time.Duration { return time.Duration(t.UnixNano()) }

// line holds what is in flight in one direction, for one reader. A stream and a mailbox are each a line.
type line struct {
	done chan struct{}

	mu       sync.Mutex
	queue    []chunk
	size     int
	closed   bool
	deadline time.Time
	timer    *clock.Timer
	armed    time.Time
}

// chunk is a packet or a segment, or with err the end of the line.
type chunk struct {
	// due is when it arrives or, if it is lost, when it is sent again.
	due  time.Time
	lost int
	data []byte
	from net.Addr
	err  error
}

func newLine() line { return line{done: make(chan struct{}), timer: clock.NewTimer()} }

// wakeAt sets the reader's timer. Writers call it too, so that the reader wakes once for a chunk and not twice.
func (l *line) wakeAt(wake time.Time) {
	// A timer that is already set for sooner is left: waking early does no harm.
	if !wake.IsZero() && !l.closed && (l.armed.IsZero() || wake.Before(l.armed)) {
		l.armed = wake
		l.timer.Reset(time.Until(wake))
	}
}

// await calls take, with the lock held, until that returns true. Otherwise take has said when to wake.
func (l *line) await(take func(now time.Time) bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for {
		switch now := time.Now(); {
		case l.closed:
			return net.ErrClosed
		case !l.deadline.IsZero() && !now.Before(l.deadline):
			return os.ErrDeadlineExceeded
		case take(now):
			return nil
		}
		l.wakeAt(l.deadline)
		l.mu.Unlock()
		select {
		case <-l.timer.C:
		case <-l.done:
		}
		l.mu.Lock()
		l.armed = time.Time{}
	}
}

func (l *line) pop() {
	l.size -= len(l.queue[0].data)
	l.queue[0], l.queue = chunk{}, l.queue[1:]
}

func (l *line) setDeadline(deadline time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.deadline = deadline
	l.wakeAt(deadline)
}

// close drops what is in flight, and fails both ends at once.
func (l *line) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.closed {
		l.closed, l.queue = true, nil
		l.timer.Close()
		close(l.done)
	}
}
