package emulate

import (
	"context"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/net/internal/memnet"
	"github.com/tandem-vr/tandem/net/internal/netem"
	"github.com/tandem-vr/tandem/net/internal/rtc"
	"github.com/tandem-vr/tandem/net/machine"
)

// Bounds on a skewed clock. Two cheap crystals can part by twice this drift.
const (
	maxOffset = 24 * time.Hour
	maxDrift  = 50e-6
)

// LastHop is the path between a player and their relay. Each direction takes Delay plus the trace's.
type LastHop struct {
	Delay time.Duration
	// Up and Down are added to one direction.
	Up, Down time.Duration
	Trace    Trace
	// From is the moment of the trace at which to start.
	From time.Duration
	// Loss is the share of packets that each direction drops, and Seed decides which.
	Loss float64
	Seed uint64
	// DownRate, unless 0, is how many bits a second reach the player.
	DownRate int
}

// WithLastHop returns a context with which a client reaches its relay over hop, by either transport.
func WithLastHop(ctx context.Context, hop LastHop) context.Context {
	if max(hop.Delay, hop.Up, hop.Down) <= 0 && len(hop.Trace) == 0 && hop.Loss <= 0 && hop.DownRate <= 0 {
		return ctx
	}
	start := time.Now()
	direction := func(seed uint64, added time.Duration, rate int) *netem.Path {
		return netem.NewPath(seed, func() netem.Profile {
			return netem.Profile{Delay: hop.Delay + added + hop.Trace.At(hop.From+time.Since(start)), Loss: hop.Loss, Rate: rate}
		})
	}
	return netem.WithLastHop(ctx, netem.Hop{Up: direction(2*hop.Seed, hop.Up, 0), Down: direction(2*hop.Seed+1, hop.Down, hop.DownRate)})
}

// Meter counts the bytes that clients send and receive, with WebSocket's and TLS's framing but not TCP's, and the contents of their datagrams.
type Meter struct {
	up, down atomic.Int64
}

// Bytes returns the counts so far.
func (m *Meter) Bytes() (up, down int64) { return m.up.Load(), m.down.Load() }

// Metered returns a machine like m, whose clients' traffic is added to meter.
func Metered(m machine.Machine, meter *Meter) machine.Machine {
	dial := m.Dialer
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	m.Dialer = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return meteredConn{conn, meter}, nil
	}
	answer := m.Answerer
	if answer == nil {
		answer = rtc.Answer
	}
	m.Answerer = func(ctx context.Context, offer, address string) (string, machine.Datagrams, error) {
		text, conn, err := answer(ctx, offer, address)
		return text, meteredConn{netem.AsConn(conn), meter}, err
	}
	return m
}

type meteredConn struct {
	net.Conn
	meter *Meter
}

func (c meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.meter.down.Add(int64(n))
	return n, err
}

func (c meteredConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.meter.up.Add(int64(n))
	return n, err
}

// Skewed returns a machine whose clock's offset and drift are drawn from random.
func Skewed(random *rand.Rand) machine.Machine {
	return machine.Machine{ClockOffset: time.Duration(random.Int64N(int64(maxOffset))), ClockDrift: (2*random.Float64() - 1) * maxDrift}
}

// InMemory returns a machine whose relay and clients reach each other without sockets, so that they can run
// on the virtual time of testing/synctest. The relay must be alone, on an IP address with a port that is not 0.
func InMemory() machine.Machine {
	network := new(memnet.Network)
	return machine.Machine{Listener: network.Listen, Dialer: network.Path(func() time.Duration { return 0 }).Dial, Accepter: network.Accept, Answerer: network.Answer}
}
