// Package memnet is a network in memory, so that real clients and a real relay
// can be tested on the virtual time of testing/synctest.
package memnet

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/netem"
)

var errRefused = errors.New("connection refused")

// Network joins paths to listeners. The zero value is ready.
type Network struct {
	mu        sync.Mutex
	listeners map[string]*listener
	dialled   uint16
	// answers holds the relay's end of each channel for datagrams, until it is accepted.
	answers sync.Map
}

// Listen takes an IP address and a port that is not 0.
func (n *Network) Listen(address string) (net.Listener, error) {
	parsed, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, err
	}
	l := &listener{address: net.TCPAddrFromAddrPort(parsed), accepted: make(chan net.Conn), closed: make(chan struct{})}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.listeners == nil {
		n.listeners = map[string]*listener{}
	}
	n.listeners[address] = l
	return l, nil
}

// Path is one player's way to the network.
type Path struct {
	network *Network

	mu           sync.Mutex
	oneWay       func() time.Duration
	stalledUntil time.Time
	down         bool
	conns        []*netem.Conn
}

// Path returns a path on which each write takes what oneWay then returns.
func (n *Network) Path(oneWay func() time.Duration) *Path { return &Path{network: n, oneWay: oneWay} }

// Dial connects at once.
func (p *Path) Dial(ctx context.Context, _, address string) (net.Conn, error) {
	n := p.network
	n.mu.Lock()
	n.dialled++
	l, from := n.listeners[address], &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(n.dialled)}
	n.mu.Unlock()
	p.mu.Lock()
	down := p.down
	p.mu.Unlock()
	if l == nil || down {
		return nil, errRefused
	}
	near, far := net.Pipe()
	select {
	case l.accepted <- addressed{far, l.address, from}:
	case <-l.closed:
		return nil, errRefused
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	conn := netem.NewHop(0, p.profile).Stream(near).(*netem.Conn)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns = append(p.conns, conn)
	return conn, nil
}

func (p *Path) profile() netem.Profile {
	p.mu.Lock()
	defer p.mu.Unlock()
	return netem.Profile{Delay: p.oneWay() + max(time.Until(p.stalledUntil), 0)}
}

// Stall holds back all that is written from now, until a time has passed.
func (p *Path) Stall(length time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stalledUntil = time.Now().Add(length)
}

// SetDown breaks the path's connections and refuses new ones, or allows them again.
func (p *Path) SetDown(down bool) {
	p.mu.Lock()
	var broken []*netem.Conn
	if p.down = down; down {
		broken, p.conns = p.conns, nil
	}
	p.mu.Unlock()
	for _, conn := range broken {
		_ = conn.Drop()
	}
}

type addressed struct {
	net.Conn
	local, remote net.Addr
}

func (c addressed) LocalAddr() net.Addr  { return c.local }
func (c addressed) RemoteAddr() net.Addr { return c.remote }

type listener struct {
	address  net.Addr
	accepted chan net.Conn
	closed   chan struct{}
	once     sync.Once
}

func (l *listener) Addr() net.Addr { return l.address }

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}
