package delay

import (
	"cmp"
	"math/rand/v2"
	"net"
	"sync"
	"time"
)

// Retransmission is how long a lost segment stalls a connection: Linux's shortest timeout.
const Retransmission = 200 * time.Millisecond

// Impairment is how bad connections are being made. The zero value does nothing.
type Impairment struct {
	mu              sync.Mutex
	latency, jitter time.Duration
	loss            float64
	random          *rand.Rand
}

// Set changes it for connections that are in use too. The first call's seed decides the jitter and the losses.
func (i *Impairment) Set(latency, jitter time.Duration, loss float64, seed uint64) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.latency, i.jitter, i.loss = latency, jitter, loss
	if i.random == nil {
		i.random = rand.New(rand.NewPCG(seed, 0))
	}
}

func (i *Impairment) active() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.latency > 0 || i.jitter > 0 || i.loss > 0
}

func (i *Impairment) next() time.Duration {
	i.mu.Lock()
	defer i.mu.Unlock()
	delay := i.latency + time.Duration(i.random.Float64()*float64(i.jitter))
	if i.random.Float64() < i.loss {
		delay += Retransmission
	}
	return delay
}

// Wrap returns a connection that costs nothing until it is first impaired.
func (i *Impairment) Wrap(conn net.Conn) net.Conn { return &impaired{Conn: conn, by: i} }

type impaired struct {
	net.Conn
	by *Impairment
	// writing keeps a direct write from overlapping the first delayed one.
	writing sync.Mutex

	mu       sync.Mutex
	delayed  *Conn
	deadline time.Time
	closed   bool
}

// Read switches to a delayed connection once one is needed. It is the only place that can, since only here is no other read under way.
func (c *impaired) Read(p []byte) (int, error) {
	c.mu.Lock()
	if c.delayed == nil && !c.closed && c.by.active() {
		_ = c.Conn.SetReadDeadline(time.Time{})
		c.delayed = Wrap(c.Conn, c.by.next)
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
