// Package machine describes the computer on which a client or a relay runs, so that
// the emulated continent and tests can give one another clock and network, and watch its messages.
package machine

import (
	"context"
	"net"
	"time"

	"github.com/tandem-vr/tandem/net/internal/netem"
)

// Machine is a clock, a network and a probe. The zero value is this computer.
type Machine struct {
	// The clock starts at ClockOffset, or at 0 if that is negative, and gains ClockDrift seconds a second.
	ClockOffset time.Duration
	ClockDrift  float64
	// Dialer and Listener, unless nil, replace TCP between client and relay.
	Dialer   func(ctx context.Context, network, address string) (net.Conn, error)
	Listener func(address string) (net.Listener, error)
	// Answerer, unless nil, replaces a client's own WebRTC. A client in a browser has none of its own.
	Answerer Answerer
	// Overlay, unless nil, replaces UDP between this relay and its peers. The relay closes it.
	Overlay net.PacketConn
	// Accepter, unless nil, is shown each answer before a relay's own WebRTC is, and returns nil
	// for those that are not its own. A relay with a Listener has no WebRTC.
	Accepter func(answer string) Datagrams
	// NoDatagrams keeps a client, or all of a relay's clients, on the WebSocket.
	NoDatagrams bool
	// Probe, unless nil, is called from many goroutines at the moment that a message reaches a stage. It must not block.
	Probe func(Mark)
}

// Dial connects to a relay.
func (m Machine) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if m.Dialer == nil {
		m.Dialer = new(net.Dialer).DialContext
	}
	conn, err := m.Dialer(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return netem.LastHop(ctx).Stream(conn), nil
}

// Listen waits for clients.
func (m Machine) Listen(ctx context.Context, address string) (net.Listener, error) {
	if m.Listener != nil {
		return m.Listener(address)
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", address)
}
