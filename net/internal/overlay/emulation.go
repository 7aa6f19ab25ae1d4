// Package overlay joins relays with NATS: core NATS for messages, JetStream for the store.
package overlay

import "context"

// Emulation holds what a relay of the emulated continent needs beyond its public
// Config. Such a relay never restarts, so it neither saves nor hands over its rooms on closing.
type Emulation struct {
	// RouteAdvertise is where NATS tells other servers to find this one. An address
	// that refuses connections keeps them to the delay lines given as peers.
	RouteAdvertise string
	// Founder is the site that arbitrates "main" first, without waiting for the store.
	Founder string
}

type emulationKey struct{}

// WithEmulation returns a context that carries e to relay.Start.
func WithEmulation(ctx context.Context, e Emulation) context.Context {
	return context.WithValue(ctx, emulationKey{}, e)
}

// EmulationFrom returns the context's Emulation, or the zero one.
func EmulationFrom(ctx context.Context) Emulation {
	e, _ := ctx.Value(emulationKey{}).(Emulation)
	return e
}
