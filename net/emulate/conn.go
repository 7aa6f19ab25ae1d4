package emulate

import (
	"cmp"
	"io"
	"net"
	"sync"
	"time"
)

// linger bounds how long closing waits for what is still in flight.
const linger = time.Second

// delayedConn puts a line on each direction of a connection.
type delayedConn struct {
	net.Conn
	up, down *line
	pumps    sync.WaitGroup
	flushed  chan struct{}
}

func delayConn(conn net.Conn, delay func() time.Duration) *delayedConn {
	c := &delayedConn{Conn: conn, up: newLine(delay), down: newLine(delay), flushed: make(chan struct{})}
	c.pumps.Go(func() {
		defer close(c.flushed)
		_ = pump(conn, c.up) // The reader is told of a broken connection.
		c.up.close()
	})
	c.pumps.Go(func() { c.down.end(cmp.Or(pump(c.down, conn), io.EOF)) })
	return c
}

// pump is io.Copy without the shortcuts that a TCP connection offers.
func pump(to io.Writer, from io.Reader) error {
	_, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, make([]byte, 16<<10))
	return err
}

func (c *delayedConn) Read(p []byte) (int, error)  { return c.down.Read(p) }
func (c *delayedConn) Write(p []byte) (int, error) { return c.up.Write(p) }

func (c *delayedConn) SetReadDeadline(t time.Time) error {
	c.down.setDeadline(t)
	return nil
}

// SetWriteDeadline allows for the time that a write spends in the line.
func (c *delayedConn) SetWriteDeadline(t time.Time) error {
	if !t.IsZero() {
		t = t.Add(maxLinkDelay)
	}
	return c.Conn.SetWriteDeadline(t)
}

func (c *delayedConn) SetDeadline(t time.Time) error {
	c.down.setDeadline(t)
	return c.SetWriteDeadline(t)
}

// Close lets what was written arrive first, as a real socket's does.
func (c *delayedConn) Close() error {
	c.down.close()
	c.up.end(io.EOF)
	select {
	case <-c.flushed:
	case <-time.After(linger):
	}
	return c.drop()
}

// drop closes at once.
func (c *delayedConn) drop() error {
	c.down.close()
	c.up.close()
	err := c.Conn.Close()
	c.pumps.Wait()
	return err
}
