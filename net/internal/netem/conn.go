package netem

import (
	"cmp"
	"io"
	"net"
	"sync"
	"time"
)

// linger bounds how long closing waits for what is still in flight.
const linger = time.Second

// longest is the most that a line is expected to delay.
const longest = 10 * time.Second

// Hop is the two directions between a connection's near end and its far one. Connections over
// one Hop share its rate and its outages. The zero value leaves a connection as it is.
type Hop struct{ Up, Down *Path }

// NewHop returns a Hop whose directions are alike, and lose different packets.
func NewHop(seed uint64, profile func() Profile) Hop {
	return Hop{NewPath(2*seed, profile), NewPath(2*seed+1, profile)}
}

// Stream returns a connection that behaves as TCP would over the hop. Unless the Hop is zero, it is a *Conn.
func (h Hop) Stream(conn net.Conn) net.Conn {
	if h == (Hop{}) {
		return conn
	}
	return wrap(conn, newStream(h.Up, h.Down), newStream(h.Down, h.Up))
}

// Datagrams is Stream for a connection on which each read and each write is one packet.
func (h Hop) Datagrams(conn net.Conn) net.Conn {
	if h == (Hop{}) {
		return conn
	}
	return wrap(conn, &packets{mailbox{newLine()}, h.Up}, &packets{mailbox{newLine()}, h.Down})
}

// direction is a stream, or packets.
type direction interface {
	io.ReadWriter
	// end gives the reader an error after what is in flight, and close fails both ends at once.
	end(error)
	close()
	setDeadline(time.Time)
}

// Conn is a connection over a Hop.
type Conn struct {
	net.Conn
	up, down direction
	pumps    sync.WaitGroup
	flushed  chan struct{}
}

func wrap(conn net.Conn, up, down direction) *Conn {
	c := &Conn{Conn: conn, up: up, down: down, flushed: make(chan struct{})}
	c.pumps.Go(func() {
		defer close(c.flushed)
		_ = Pump(conn, c.up) // The reader is told of a broken connection.
		c.up.close()
	})
	c.pumps.Go(func() { c.down.end(cmp.Or(Pump(c.down, conn), io.EOF)) })
	return c
}

// Pump is io.Copy without the shortcuts that a TCP connection offers.
func Pump(to io.Writer, from io.Reader) error {
	_, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, make([]byte, 16<<10))
	return err
}

func (c *Conn) Read(p []byte) (int, error)  { return c.down.Read(p) }
func (c *Conn) Write(p []byte) (int, error) { return c.up.Write(p) }

func (c *Conn) SetReadDeadline(t time.Time) error {
	c.down.setDeadline(t)
	return nil
}

// SetWriteDeadline allows for the time that a write spends in the line.
func (c *Conn) SetWriteDeadline(t time.Time) error {
	if !t.IsZero() {
		t = t.Add(longest)
	}
	return c.Conn.SetWriteDeadline(t)
}

func (c *Conn) SetDeadline(t time.Time) error {
	c.down.setDeadline(t)
	return c.SetWriteDeadline(t)
}

// Close lets what was written arrive first, as a real socket's does.
func (c *Conn) Close() error {
	c.down.close()
	c.up.end(io.EOF)
	select {
	case <-c.flushed:
	case <-time.After(linger):
	}
	return c.Drop()
}

// Drop closes at once.
func (c *Conn) Drop() error {
	c.down.close()
	c.up.close()
	err := c.Conn.Close()
	c.pumps.Wait()
	return err
}

// AsConn lets a connection with no addresses or deadlines go over a Hop.
func AsConn(conn io.ReadWriteCloser) net.Conn { return bare{conn} }

type bare struct{ io.ReadWriteCloser }

func (bare) LocalAddr() net.Addr              { return nil }
func (bare) RemoteAddr() net.Addr             { return nil }
func (bare) SetDeadline(time.Time) error      { return nil }
func (bare) SetReadDeadline(time.Time) error  { return nil }
func (bare) SetWriteDeadline(time.Time) error { return nil }
