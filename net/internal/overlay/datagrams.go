package overlay

import (
	"context"
	"math"
	"math/rand/v2"
	"net"
	"sync"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/route"
)

// datagrams gives a route.Router its lock, its clock, its timer and its carrier.
type datagrams struct {
	carrier carrier
	clock   *clock.Clock

	mu     sync.Mutex
	router *route.Router
	timer  *clock.Timer
	// armed is when the timer will fire.
	armed int64
}

// openDatagrams listens on the UDP port with the number of the cluster's TCP port.
func openDatagrams(config Config, address string) (*datagrams, error) {
	d := &datagrams{clock: clock.New(0, 0)}
	switch {
	case config.Socket != nil:
		d.carrier = newPlain(config.Socket, config.Peers)
	case config.DTLS != nil:
		secure, err := listenSecurely(address, config.Peers, config.DTLS)
		if err != nil {
			return nil, err
		}
		d.carrier = secure
	default:
		socket, err := new(net.ListenConfig).ListenPacket(context.Background(), "udp", address)
		if err != nil {
			return nil, err
		}
		d.carrier = newPlain(socket, config.Peers)
	}
	d.router = route.New(d.clock.Now(), route.Config{Site: config.Site, Version: prefix, Run: rand.Uint64(), Peers: config.Peers, Write: d.carrier.write, Counts: config.Counts})
	d.timer, d.armed = clock.NewTimer(), math.MaxInt64
	return d, nil
}

// do uses the router, and then sets the timer for what that changed.
func (d *datagrams) do(use func(r *route.Router, now int64)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	use(d.router, d.clock.Now())
	if next := d.router.Next(); next < d.armed {
		d.armed = next
		d.timer.Reset(clock.Duration(max(0, next-d.clock.Now())))
	}
}

func (d *datagrams) send(m route.Message) (served []string) {
	d.do(func(r *route.Router, now int64) { served = r.Send(now, m) })
	return served
}

func (d *datagrams) keepTime(ctx context.Context) {
	for again := true; again; again = d.timer.Wait(ctx) {
		d.do(func(r *route.Router, now int64) {
			d.armed = math.MaxInt64
			r.Advance(now)
		})
	}
}

// serve hands on messages with no lock held, since their receiver may send.
func (d *datagrams) serve(receive func(route.Message)) {
	d.carrier.serve(func(address string, packet []byte) {
		var arrived []route.Message
		d.do(func(r *route.Router, now int64) { arrived = r.Receive(now, address, packet) })
		for _, m := range arrived {
			receive(m)
		}
	})
}

func (d *datagrams) close() {
	d.carrier.close()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.armed = math.MinInt64
	d.timer.Close()
}
