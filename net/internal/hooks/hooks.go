// Package hooks lets the emulated continent and tests give a client or a relay
// another clock and network, and watch messages pass. They travel in a context,
// so that the public options stay small.
package hooks

import (
	"context"
	"net"

	"github.com/tandem-vr/tandem/net/internal/clock"
)

// Hooks are all optional.
type Hooks struct {
	// Clock replaces the machine's monotonic clock.
	Clock *clock.Clock
	// Dial and Listen replace TCP between client and relay.
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
	Listen func(address string) (net.Listener, error)
	// Probe is called at the moment that a message reaches a stage. It must not block.
	Probe func(Mark)
}

// Stage is a point on a message's way from sender to receiver.
type Stage uint8

// The stages, in order. Clients mark the first and the last two.
const (
	Made Stage = iota
	Ingested
	Relayed
	Received
	Applied
)

// Mark says that a message has reached a stage.
type Mark struct {
	Stage Stage
	// Kind is "pose", "voice", "haptic" for a rumble, or the name of any other input's action.
	Kind   string
	Sender uint32
	// Sequence is an input's or a voice packet's. A pose's wraps at 256.
	Sequence uint64
	// Late, from Received on: it missed its frame, or came after it was due.
	Late bool
}

type key struct{}

// With returns a context that carries h.
func With(ctx context.Context, h Hooks) context.Context {
	return context.WithValue(ctx, key{}, h)
}

// From returns the context's hooks, with a clock and a network filled in.
func From(ctx context.Context) Hooks {
	h, _ := ctx.Value(key{}).(Hooks)
	if h.Clock == nil {
		h.Clock = clock.New(0, 0)
	}
	if h.Dial == nil {
		h.Dial = new(net.Dialer).DialContext
	}
	if h.Listen == nil {
		h.Listen = func(address string) (net.Listener, error) {
			return new(net.ListenConfig).Listen(ctx, "tcp", address)
		}
	}
	return h
}
