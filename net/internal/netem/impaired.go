package netem

import (
	"cmp"
	"net"
	"sync"
	"time"
)

// Impairment is how bad connections are being made. The zero value does nothing.
type Impairment struct {
	mu       sync.Mutex
	up, down Profile
	hop      Hop
}

// Set changes both directions, of connections that are in use too. The first call's seed decides the jitter and the losses.
func (i *Impairment) Set(up, down Profile, seed uint64) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.up, i.down = up, down; i.hop == (Hop{}) {
		i.hop = Hop{Up: NewPath(2*seed, func() Profile { return i.current()[0] }), Down: NewPath(2*seed+1, func() Profile { return i.current()[1] })}
	}
}

// current is up, and then down.
func (i *Impairment) current() [2]Profile {
	i.mu.Lock()
	defer i.mu.Unlock()
	return [2]Profile{i.up, i.down}
}

// Stream is [Hop.Stream], but costs nothing until the connection is first impaired.
func (i *Impairment) Stream(conn net.Conn) net.Conn {
	return &impaired{Conn: conn, by: i, wrap: Hop.Stream}
}

// Datagrams is the same for [Hop.Datagrams].
func (i *Impairment) Datagrams(conn net.Conn) net.Conn {
	return &impaired{Conn: conn, by: i, wrap: Hop.Datagrams}
}

type impaired struct {
	net.Conn
	by   *Impairment
	wrap func(Hop, net.Conn) net.Conn
	// writing keeps a direct write from overlapping the first delayed one.
	writing sync.Mutex

	mu       sync.Mutex
	delayed  net.Conn
	deadline time.Time
	closed   bool
}

// Read switches to a delayed connection once one is needed. It is the only place that can, since only here is no other read under way.
func (c *impaired) Read(p []byte) (int, error) {
	c.mu.Lock()
	if c.delayed == nil && !c.closed && c.by.current() != [2]Profile{} {
		_ = c.Conn.SetReadDeadline(time.Time{})
		c.delayed = c.wrap(c.by.hop, c.Conn)
		_ = c.delayed.SetReadDeadline(c.deadline)
	}
	c.mu.Unlock()
	return c.current().Read(p)
}

func (c *impaired) current() net.Conn {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.delayed != nil {
		return c.delayed
	}
	return c.Conn
}

func (c *impaired) Write(p []byte) (int, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.current().Write(p)
}

func (c *impaired) SetReadDeadline(t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.deadline = t; c.delayed != nil {
		return c.delayed.SetReadDeadline(t)
	}
	return c.Conn.SetReadDeadline(t)
}

func (c *impaired) SetWriteDeadline(t time.Time) error { return c.current().SetWriteDeadline(t) }

func (c *impaired) SetDeadline(t time.Time) error {
	return cmp.Or(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}

func (c *impaired) Close() error {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	return c.current().Close()
}
