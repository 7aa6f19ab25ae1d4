package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"syscall/js"
)

// A browser reads a socket whether or not we do, so a reader that falls this many messages behind loses the connection.
const maxUnread = 4096

// Socket is a WebSocket of binary messages, or a data channel.
type Socket struct {
	value    js.Value
	messages chan []byte
	// err is set before messages is closed.
	err   error
	stops []func()
}

// Dial opens a WebSocket. A browser does not say why one failed to open.
func Dial(ctx context.Context, url string) (_ *Socket, err error) {
	defer func() {
		// The constructor throws, as for ws: from an https: page.
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("the browser refused to connect: %v", thrown)
		}
	}()
	s, opened := NewSocket(js.Global().Get("WebSocket").New(url)), make(chan struct{})
	s.stops = append(s.stops, On(s.value, "open", func(js.Value) { close(opened) }))
	failed := make(chan struct{})
	s.stops = append(s.stops, func() { close(failed) })
	select {
	case <-opened:
		return s, nil
	case <-failed:
		return nil, errors.New("the socket did not open")
	case <-ctx.Done():
		_ = s.Close()
		return nil, ctx.Err()
	}
}

// NewSocket takes over a WebSocket or an RTCDataChannel, or an object that behaves like one.
func NewSocket(value js.Value) *Socket {
	s := &Socket{value: value, messages: make(chan []byte, maxUnread)}
	value.Set("binaryType", "arraybuffer")
	s.stops = []func(){
		On(value, "message", func(event js.Value) {
			if data := event.Get("data"); data.Type() == js.TypeObject && len(s.messages) < maxUnread {
				s.messages <- Bytes(data)
			} else {
				_ = s.Close()
			}
		}),
		On(value, "close", func(event js.Value) {
			closed := new(Closed)
			if code := event.Get("code"); code.Truthy() {
				*closed = Closed{code.Int(), event.Get("reason").String()}
			}
			s.end(closed)
		}),
	}
	return s
}

func (s *Socket) end(why error) {
	if s.err == nil {
		s.err = why
		close(s.messages)
		for _, stop := range s.stops {
			stop()
		}
	}
}

// Receive waits for a message. If the other end has closed, the error is a [*Closed].
func (s *Socket) Receive() ([]byte, error) {
	if message, open := <-s.messages; open {
		return message, nil
	}
	return nil, s.err
}

// Send never waits. It returns false, and sends nothing, if the socket is not open or more than backlog bytes have yet to go.
func (s *Socket) Send(message []byte, backlog int) (sent bool) {
	// A data channel throws until it has opened.
	defer func() { _ = recover() }()
	if s.err != nil || s.value.Get("bufferedAmount").Int() > backlog {
		return false
	}
	s.value.Call("send", Buffer(message))
	return true
}

// Close ends a Receive that is under way. What was sent still goes.
func (s *Socket) Close() error {
	s.end(io.ErrClosedPipe)
	s.value.Call("close")
	return nil
}
