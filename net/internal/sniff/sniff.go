// Package sniff serves TLS and plain text on one port, so that a client who uses the wrong one can be told.
package sniff

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
)

// handshake is the first byte of every TLS connection, and of no HTTP request.
const handshake = 0x16

// Listener accepts connections of type *Conn.
type Listener struct {
	net.Listener
	TLS *tls.Config
}

// Accept implements net.Listener. It does not wait for the first byte, so a silent client delays nobody.
func (l Listener) Accept() (net.Conn, error) {
	raw, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &Conn{Conn: raw, config: l.TLS}, nil
}

// Conn is TLS or not, as its first byte says.
type Conn struct {
	net.Conn
	config *tls.Config
	// inner is set by the first Read, which HTTP makes before anything else.
	inner net.Conn
}

// Secure says whether the connection has turned out to be TLS.
func (c *Conn) Secure() bool {
	_, secure := c.inner.(*tls.Conn)
	return secure
}

func (c *Conn) Read(p []byte) (int, error) {
	if c.inner == nil {
		first := make([]byte, 1)
		if _, err := io.ReadFull(c.Conn, first); err != nil {
			return 0, err
		}
		if c.inner = (replayed{c.Conn, io.MultiReader(bytes.NewReader(first), c.Conn)}); first[0] == handshake {
			c.inner = tls.Server(c.inner, c.config)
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

// replayed gives back the byte that was looked at.
type replayed struct {
	net.Conn
	reader io.Reader
}

func (r replayed) Read(p []byte) (int, error) { return r.reader.Read(p) }

type connKey struct{}

// ConnContext is for the field of that name in an http.Server, which gives a handler no other way to its connection.
func ConnContext(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, c)
}

// Of returns a request's connection, or nil if that did not come from a [Listener].
func Of(request *http.Request) *Conn {
	c, _ := request.Context().Value(connKey{}).(*Conn)
	return c
}
