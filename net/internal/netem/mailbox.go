package netem

import (
	"bytes"
	"cmp"
	"net"
	"slices"
	"time"
)

// mailbox holds the packets that are on their way to one reader, in the order in which they will arrive.
type mailbox struct{ line }

// post sends a packet over a path.
func (m *mailbox) post(path *Path, from net.Addr, packet []byte) {
	now := time.Now()
	for _, takes := range path.Pass(pathTime(now), len(packet)) {
		m.insert(chunk{due: now.Add(takes), data: bytes.Clone(packet), from: from})
	}
}

func (m *mailbox) insert(c chunk) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed || m.size >= lineCapacity && c.err == nil {
		return
	}
	at := len(m.queue)
	for at > 0 && m.queue[at-1].due.After(c.due) {
		at--
	}
	m.queue, m.size = slices.Insert(m.queue, at, c), m.size+len(c.data)
	m.wakeAt(c.due)
}

func (m *mailbox) ReadFrom(p []byte) (n int, from net.Addr, err error) {
	var end error
	err = m.await(func(now time.Time) bool {
		if len(m.queue) == 0 {
			return false
		}
		first := m.queue[0]
		if first.due.After(now) {
			m.wakeAt(first.due)
			return false
		}
		if n, from, end = copy(p, first.data), first.from, first.err; end == nil {
			m.pop()
		}
		return true
	})
	return n, from, cmp.Or(err, end)
}

// packets is one direction of a connection that carries whole packets.
type packets struct {
	mailbox
	path *Path
}

func (p *packets) Read(b []byte) (int, error) {
	n, _, err := p.ReadFrom(b)
	return n, err
}

func (p *packets) Write(b []byte) (int, error) {
	select {
	case <-p.done:
		return 0, net.ErrClosed
	default:
		p.post(p.path, nil, b)
		return len(b), nil
	}
}

func (p *packets) end(err error) {
	p.insert(chunk{due: time.Now().Add(p.path.profile().Delay), err: err})
}
