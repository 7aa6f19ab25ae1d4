package emulate

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/net/internal/netem"
)

const loopback = "127.0.0.1:0"

// network carries the relays' datagrams, link by link.
type network struct {
	netem.Network
	// ends are by site. Each one's address is also that site's in this network.
	ends     []*deadEnd
	changing sync.Mutex
	current  atomic.Pointer[Topology]
}

func newNetwork(ctx context.Context, t *Topology, seed uint64) (*network, error) {
	n := new(network)
	n.current.Store(t)
	for range t.sites {
		end, err := newDeadEnd(ctx)
		if err != nil {
			n.close()
			return nil, err
		}
		n.ends = append(n.ends, end)
	}
	paths := map[[2]string]*netem.Path{}
	for i, link := range t.links {
		a, b := n.ends[slices.Index(t.sites, link.A)].address(), n.ends[slices.Index(t.sites, link.B)].address()
		hop := netem.NewHop(seed<<16+uint64(i), func() netem.Profile { return n.current.Load().profile(link.A, link.B) })
		paths[[2]string{a, b}], paths[[2]string{b, a}] = hop.Up, hop.Down
	}
	n.Path = func(from, to string) *netem.Path { return paths[[2]string{from, to}] }
	return n, nil
}

// profile is that of the shortest link between two sites, since a topology may give several.
func (t *Topology) profile(a, b string) netem.Profile {
	profile := netem.Profile{Cut: true}
	for _, link := range t.links {
		if link.joins(a, b) && link.OneWay != Cut && (profile.Cut || link.OneWay < profile.Delay) {
			profile = netem.Profile{Delay: link.OneWay, Loss: link.Loss}
		}
	}
	return profile
}

func (n *network) change(a, b string, edit func(*Link)) error {
	n.changing.Lock()
	defer n.changing.Unlock()
	old := n.current.Load()
	t, found := &Topology{sites: old.sites, links: old.Links()}, false
	for i := range t.links {
		if t.links[i].joins(a, b) {
			edit(&t.links[i])
			found = true
		}
	}
	if !found {
		return fmt.Errorf("no link joins %s and %s", a, b)
	}
	t.findPaths()
	n.current.Store(t)
	return nil
}

func (n *network) close() {
	for _, end := range n.ends {
		_, _ = end.conn.Close(), end.listener.Close()
	}
}

// SetLink gives a link another delay, or with Cut takes it away until it is set again.
// The relays find that out as they would on a real network, and route round it.
func (c *Continent) SetLink(a, b string, oneWay time.Duration) error {
	if oneWay != Cut && (oneWay < 0 || oneWay > maxLinkDelay) {
		return fmt.Errorf("a link cannot take %v; it must take from 0s to %v", oneWay, maxLinkDelay)
	}
	return c.network.change(a, b, func(link *Link) { link.OneWay = oneWay })
}

// SetLoss makes a link lose a share of its packets, in each direction.
func (c *Continent) SetLoss(a, b string, share float64) error {
	if !isShare(share) {
		return fmt.Errorf("a link cannot lose a share of %v; it must be from 0 to 1", share)
	}
	return c.network.change(a, b, func(link *Link) { link.Loss = share })
}

// Current returns the topology as SetLink and SetLoss have left it, with its links in the same order.
func (c *Continent) Current() *Topology { return c.network.current.Load() }

// Paths returns the sites on each path that the order lane now takes from one site to another, with
// both ends. The shortest is first. There are none while the first site knows of no way to the second.
func (c *Continent) Paths(from, to string) [][]string {
	if r := c.Relay(from); r != nil {
		return r.Paths(to)
	}
	return nil
}

// deadEnd holds a loopback port that refuses connections, and that nobody else can take: the near end of an idle
// connection. It is all that a site's NATS server tells the others of itself, so their routes must go over the links too.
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
