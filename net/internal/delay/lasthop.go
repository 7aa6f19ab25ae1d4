package delay

import (
	"context"
	"net"
	"time"
)

type lastHopKey struct{}

// WithLastHop returns a context whose connections each take what oneWay returns. It is the one
// thing that travels in a context, because the manual of the package emulate promises that.
func WithLastHop(ctx context.Context, oneWay func() time.Duration) context.Context {
	return context.WithValue(ctx, lastHopKey{}, oneWay)
}

// OverLastHop returns a connection that was made with ctx, delayed by the context's last hop if it has one.
func OverLastHop(ctx context.Context, conn net.Conn) net.Conn {
	if oneWay, ok := ctx.Value(lastHopKey{}).(func() time.Duration); ok {
		return Wrap(conn, oneWay)
	}
	return conn
}
