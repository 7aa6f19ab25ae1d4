package emulate

import (
	"context"
	"errors"
	"net"
	"sync"

	"github.com/tandem-vr/tandem/net/internal/netem"
)

const loopback = "127.0.0.1:0"

// route stands in for a distant relay: it listens on loopback, and carries each
// connection to the real one through a pair of delay lines.
type route struct {
	continent *Continent
	listener  net.Listener
	from, to  int
}

// serve runs until ctx is done, and returns when its connections are closed.
func (r *route) serve(ctx context.Context) {
	var carrying sync.WaitGroup
	defer carrying.Wait()
	defer context.AfterFunc(ctx, func() { _ = r.listener.Close() })()
	for {
		near, err := r.listener.Accept()
		if err != nil {
			return
		}
		carrying.Go(func() { r.carry(ctx, near) })
	}
}

func (r *route) carry(ctx context.Context, near net.Conn) {
	defer near.Close()
	// The far relay has no address until it has started.
	select {
	case <-r.continent.started:
	case <-ctx.Done():
		return
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", r.continent.relays[r.to].ClusterAddress())
	if err != nil {
		return
	}
	far := netem.NewHop(0, func() netem.Profile { return netem.Profile{Delay: r.continent.network.delay(r.from, r.to)} }).Stream(conn).(*netem.Conn)
	defer context.AfterFunc(ctx, func() { _, _ = near.Close(), far.Drop() })()
	// When either direction ends, for whatever cause, so does the other.
	var back sync.WaitGroup
	back.Go(func() {
		_ = netem.Pump(gated{ctx, r, near}, far)
		_ = near.Close()
	})
	_ = netem.Pump(gated{ctx, r, far}, near)
	_ = far.Close()
	back.Wait()
}

// gated holds writes back while a route has no path, as TCP does when its packets vanish.
type gated struct {
	ctx   context.Context
	route *route
	conn  net.Conn
}

func (g gated) Write(p []byte) (int, error) {
	if err := g.route.continent.network.awaitPath(g.ctx, g.route.from, g.route.to); err != nil {
		return 0, err
	}
	return g.conn.Write(p)
}

// deadEnd holds a loopback port that refuses connections, and that nobody else can take:
// the near end of an idle connection. NATS servers tell each other of their peers whatever
// they are set to do, so each advertises this, and no route can go round its delay line.
type deadEnd struct {
	listener net.Listener
	conn     net.Conn
}

func newDeadEnd(ctx context.Context) (*deadEnd, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, KeepAlive: -1}
	conn, err := dialer.DialContext(ctx, "tcp", listener.Addr().String())
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return &deadEnd{listener, conn}, nil
}

func (d *deadEnd) address() string { return d.conn.LocalAddr().String() }

func (d *deadEnd) close() { _, _ = d.conn.Close(), d.listener.Close() }
