// Package delay slows connections down as a network would.
package delay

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

// Conn puts a line on each direction of a connection.
type Conn struct {
	net.Conn
	up, down *line
	pumps    sync.WaitGroup
	flushed  chan struct{}
}

// Wrap delays each write, and each read, by what delay then returns.
func Wrap(conn net.Conn, delay func() time.Duration) *Conn {
	c := &Conn{Conn: conn, up: newLine(delay), down: newLine(delay), flushed: make(chan struct{})}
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
