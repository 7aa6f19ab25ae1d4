package netem

import "context"

type lastHopKey struct{}

// WithLastHop returns a context whose connections each go over hop. It is the one thing
// that travels in a context, because the manual of the package emulate promises that.
func WithLastHop(ctx context.Context, hop Hop) context.Context {
	return context.WithValue(ctx, lastHopKey{}, hop)
}

// LastHop returns a context's last hop, which is zero if it has none.
func LastHop(ctx context.Context) Hop {
	hop, _ := ctx.Value(lastHopKey{}).(Hop)
	return hop
}
