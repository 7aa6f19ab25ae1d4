package emulate

import (
	"context"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/delay"
	"github.com/tandem-vr/tandem/net/internal/hooks"
	"github.com/tandem-vr/tandem/net/internal/memnet"
)

// Bounds on a skewed clock. Two cheap crystals can part by twice this drift.
const (
	maxOffset = 24 * time.Hour
	maxDrift  = 50e-6
)

// LastHop is the path between a player and their relay. Each direction takes Delay plus the trace's.
type LastHop struct {
	Delay time.Duration
	Trace Trace
	// From is the moment of the trace at which to start.
	From time.Duration
}

// WithLastHop returns a context with which a client reaches its relay over hop.
func WithLastHop(ctx context.Context, hop LastHop) context.Context {
	if hop.Delay <= 0 && len(hop.Trace) == 0 {
		return ctx
	}
	start := time.Now()
	each := func() time.Duration { return hop.Delay + hop.Trace.At(hop.From+time.Since(start)) }
	return withConn(ctx, func(conn net.Conn) net.Conn { return delay.Wrap(conn, each) })
}

// Meter counts the bytes that clients send and receive, with WebSocket's and TLS's framing but not TCP's.
type Meter struct {
	up, down atomic.Int64
}

// Bytes returns the counts so far.
func (m *Meter) Bytes() (up, down int64) { return m.up.Load(), m.down.Load() }

// WithMeter returns a context with which a client's traffic is added to meter.
func WithMeter(ctx context.Context, meter *Meter) context.Context {
	return withConn(ctx, func(conn net.Conn) net.Conn { return meteredConn{conn, meter} })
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

func withConn(ctx context.Context, wrap func(net.Conn) net.Conn) context.Context {
	h := hooks.From(ctx)
	dial := h.Dial
	h.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return wrap(conn), nil
	}
	return hooks.With(ctx, h)
}

// WithSkewedClock returns a context with which a client or relay runs on a clock
// whose offset and drift are drawn from random.
func WithSkewedClock(ctx context.Context, random *rand.Rand) context.Context {
	h := hooks.From(ctx)
	h.Clock = clock.New(time.Duration(random.Int64N(int64(maxOffset))), (2*random.Float64()-1)*maxDrift)
	return hooks.With(ctx, h)
}

// WithMemoryNetwork returns a context whose relays and clients reach each other without sockets, so
// that a lone relay and its players can run on the virtual time of testing/synctest. The relay must
// listen on an IP address, with a port that is not 0. Add a last hop or a meter after this.
func WithMemoryNetwork(ctx context.Context) context.Context {
	h, network := hooks.From(ctx), new(memnet.Network)
	h.Listen, h.Dial = network.Listen, network.Path(func() time.Duration { return 0 }).Dial
	return hooks.With(ctx, h)
}
