// Package edge is a relay's side of its clients' connections: their limits,
// and a reader and a writer for each WebSocket.
package edge

import (
	"net"
	"net/netip"
	"slices"
	"sync"

	"golang.org/x/time/rate"

	"github.com/tandem-vr/tandem/net/internal/tally"
)

const (
	// MaxConnections is for a whole relay, and MaxPerAddress for any one address
	// (or IPv6 /64) but loopback. That leaves room for a whole room behind one router.
	MaxConnections = 4096
	MaxPerAddress  = 320
	// spare connections beyond a limit are taken just long enough to be told why not.
	spare = 32

	// From one address but loopback come at most so many connections and requests a second, and so many joins, each
	// of which everyone in the room is told of. The bursts let all who are behind one router come back at once.
	requestsPerSecond, requestBurst = 200, 8 * MaxPerAddress
	joinsPerSecond, joinBurst       = 2, 2 * MaxPerAddress
	// maxPaced bounds the addresses whose rates are remembered.
	maxPaced = 4 * MaxConnections

	// sendBuffer keeps stale poses from piling up in the kernel behind a slow reader.
	sendBuffer = 128 << 10
)

// Listener counts and limits connections.
type Listener struct {
	net.Listener
	counts  *tally.Counts
	proxies []netip.Prefix

	mu    sync.Mutex
	total int
	from  map[netip.Prefix]int
	paces map[netip.Prefix]pace
}

type pace struct{ requests, joins *rate.Limiter }

// NewListener wraps inner. Its connections are of type *Conn. Those from
// loopback and from proxies count against no address until [Conn.CountAs].
func NewListener(inner net.Listener, counts *tally.Counts, proxies ...netip.Prefix) *Listener {
	return &Listener{Listener: inner, counts: counts, proxies: proxies, from: map[netip.Prefix]int{}, paces: map[netip.Prefix]pace{}}
}

// Open returns how many connections there are.
func (l *Listener) Open() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.total
}

// Accept implements net.Listener.
func (l *Listener) Accept() (net.Conn, error) {
	for {
		raw, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		c := &Conn{Conn: raw, listener: l}
		from := c.Peer()
		if from.IsLoopback() || slices.ContainsFunc(l.proxies, func(p netip.Prefix) bool { return p.Contains(from) }) {
			from = netip.Addr{}
		}
		if c.CountAs(from) > spare || !c.MayAsk(false) {
			_ = c.Close()
			continue
		}
		if tcp, ok := raw.(*net.TCPConn); ok {
			_ = tcp.SetWriteBuffer(sendBuffer)
		}
		return c, nil
	}
}

// count returns by how many connections a limit is now exceeded. It needs mu.
func (l *Listener) count(source netip.Prefix, change int) int {
	if l.total += change; source.IsValid() {
		if l.from[source] += change; l.from[source] == 0 {
			delete(l.from, source)
		}
	}
	return max(l.total-MaxConnections, l.from[source]-MaxPerAddress)
}

// Conn is a connection that counts towards the limits until it is closed.
type Conn struct {
	net.Conn
	// Excess means that it is beyond a limit.
	Excess bool

	listener *Listener
	// These are guarded by the listener's mu. With no source, only the relay's own limit applies.
	source          netip.Prefix
	counted, closed bool
}

// Peer returns the address at the other end. A connection that is not over IP is from loopback.
func (c *Conn) Peer() netip.Addr {
	parsed, err := netip.ParseAddrPort(c.RemoteAddr().String())
	if err != nil {
		return netip.IPv6Loopback()
	}
	return parsed.Addr().Unmap().WithZone("")
}

// CountAs counts the connection against this address from now on, as when a proxy
// sends someone's request on it. It returns by how many connections a limit is exceeded.
func (c *Conn) CountAs(from netip.Addr) (excess int) {
	l := c.listener
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.closed {
		return 0
	} else if c.counted {
		l.count(c.source, -1)
	}
	c.source, _ = from.Prefix(min(from.BitLen(), 64))
	excess = l.count(c.source, 1)
	c.counted, c.Excess = true, excess > 0
	return excess
}

// MayAsk counts a request, which may be to join a room, and says whether its address is within its rates.
func (c *Conn) MayAsk(join bool) bool {
	l := c.listener
	l.mu.Lock()
	defer l.mu.Unlock()
	if !c.source.IsValid() {
		return true
	}
	p, known := l.paces[c.source]
	if !known {
		if len(l.paces) >= maxPaced {
			clear(l.paces)
		}
		p = pace{rate.NewLimiter(requestsPerSecond, requestBurst), rate.NewLimiter(joinsPerSecond, joinBurst)}
		l.paces[c.source] = p
	}
	allowed := p.requests.Allow() && (!join || p.joins.Allow())
	if !allowed {
		l.counts.Drop(tally.RequestRate, 1)
	}
	return allowed
}

// Close implements net.Conn.
func (c *Conn) Close() error {
	c.listener.mu.Lock()
	if !c.closed {
		c.closed = true
		c.listener.count(c.source, -1)
	}
	c.listener.mu.Unlock()
	return c.Conn.Close()
}
