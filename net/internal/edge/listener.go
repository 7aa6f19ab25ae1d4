// Package edge is a relay's side of its clients' connections: their limits,
// TLS, and a reader and a writer for each WebSocket.
package edge

import (
	"crypto/tls"
	"io"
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
	// tlsHandshake is the first byte of every TLS connection, and of no HTTP request.
	tlsHandshake = 0x16
)

// Listener counts connections, and serves TLS and plain text on one port.
type Listener struct {
	net.Listener
	tls    *tls.Config
	counts *tally.Counts

	mu    sync.Mutex
	total int
	from  map[netip.Prefix]int
	paces map[netip.Prefix]pace
}

type pace struct{ requests, joins *rate.Limiter }

// NewListener wraps inner. Its connections are of type *Conn.
func NewListener(inner net.Listener, config *tls.Config, counts *tally.Counts) *Listener {
	return &Listener{Listener: inner, tls: config, counts: counts, from: map[netip.Prefix]int{}, paces: map[netip.Prefix]pace{}}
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

// Conn is TLS or not, as its first byte says.
type Conn struct {
	net.Conn
	// Excess means that it is beyond a limit.
	Excess bool

	listener *Listener
	source   netip.Prefix
	// inner is set by the first Read, which HTTP makes before anything else.
	inner   io.ReadWriter
	secure  bool
	closing sync.Once
}

// MayAsk counts a request, which may be to join a room, and says whether its address is within its rates.
func (c *Conn) MayAsk(join bool) bool {
	if !c.source.IsValid() {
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

// Private says whether nobody on the way can read the connection.
func (c *Conn) Private() bool { return c.secure || !c.source.IsValid() }

func (c *Conn) Read(p []byte) (int, error) {
	if c.inner == nil {
		first := make([]byte, 1)
		if _, err := io.ReadFull(c.Conn, first); err != nil {
			return 0, err
		}
		whole := &replayed{Conn: c.Conn, first: first}
		if c.inner, c.secure = whole, first[0] == tlsHandshake; c.secure {
			c.inner = tls.Server(whole, c.listener.tls)
		}
	}
	return c.inner.Read(p)
}

func (c *Conn) Write(p []byte) (int, error) {
	if c.inner == nil {
		return c.Conn.Write(p)
	}
	return c.inner.Write(p)
}

// Close implements net.Conn.
func (c *Conn) Close() error {
	c.closing.Do(func() { c.listener.count(c.source, -1) })
	return c.Conn.Close()
}

// replayed gives back the byte that was looked at.
type replayed struct {
	net.Conn
	first []byte
}

func (r *replayed) Read(p []byte) (int, error) {
	if len(r.first) == 0 {
		return r.Conn.Read(p)
	}
	n := copy(p, r.first)
	r.first = r.first[n:]
	return n, nil
}
