// Package edge is a relay's side of its clients' connections: their limits,
// and a reader and a writer for each WebSocket.
package edge

import (
	"net"
	"net/netip"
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
	counts *tally.Counts

	mu    sync.Mutex
	total int
	from  map[netip.Prefix]int
	paces map[netip.Prefix]pace
}

type pace struct{ requests, joins *rate.Limiter }

// NewListener wraps inner. Its connections are of type *Conn.
func NewListener(inner net.Listener, counts *tally.Counts) *Listener {
	return &Listener{Listener: inner, counts: counts, from: map[netip.Prefix]int{}, paces: map[netip.Prefix]pace{}}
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
		c := &Conn{Conn: raw, listener: l, source: source(raw.RemoteAddr())}
		excess := l.count(c.source, 1)
		if excess > spare || !c.MayAsk(false) {
			_ = c.Close()
			continue
		}
		if tcp, ok := raw.(*net.TCPConn); ok {
			_ = tcp.SetWriteBuffer(sendBuffer)
		}
		c.Excess = excess > 0
		return c, nil
	}
}

// count returns by how many connections a limit is now exceeded.
func (l *Listener) count(source netip.Prefix, change int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.total += change; source.IsValid() {
		if l.from[source] += change; l.from[source] == 0 {
			delete(l.from, source)
		}
	}
	return max(l.total-MaxConnections, l.from[source]-MaxPerAddress)
}

// source is not valid for an address on this machine.
func source(address net.Addr) netip.Prefix {
	parsed, err := netip.ParseAddrPort(address.String())
	ip := parsed.Addr().Unmap()
	if err != nil || ip.IsLoopback() {
		return netip.Prefix{}
	}
	prefix, _ := ip.Prefix(min(ip.BitLen(), 64))
	return prefix
}

// Conn is a connection that counts towards the limits until it is closed.
type Conn struct {
	net.Conn
	// Excess means that it is beyond a limit.
	Excess bool

	listener *Listener
	source   netip.Prefix
	closing  sync.Once
}

// MayAsk counts a request, which may be to join a room, and says whether its address is within its rates.
func (c *Conn) MayAsk(join bool) bool {
	if c.Local() {
		return true
	}
	l := c.listener
	l.mu.Lock()
	defer l.mu.Unlock()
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

// Local says whether the connection is from this machine.
func (c *Conn) Local() bool { return !c.source.IsValid() }

// Close implements net.Conn.
func (c *Conn) Close() error {
	c.closing.Do(func() { c.listener.count(c.source, -1) })
	return c.Conn.Close()
}
