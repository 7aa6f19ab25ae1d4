// Package web is the browser as a WebAssembly program uses it: promises, bytes, fetch and sockets.
// It stands in for net/http and a WebSocket library, which would add a third to what a guest downloads.
package web

import "fmt"

// Closed is how a socket ended. Code and Text are those of a WebSocket's close frame.
type Closed struct {
	Code int
	Text string
}

func (c *Closed) Error() string { return fmt.Sprintf("the socket closed (%d) %s", c.Code, c.Text) }
