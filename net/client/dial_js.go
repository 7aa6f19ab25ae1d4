package client

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall/js"
	"time"

	browser "github.com/tandem-vr/tandem/internal/platform/web"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/machine"
)

// maxBacklog is how many bytes may wait in the browser, about what a system's socket holds.
const maxBacklog = 256 << 10

// ownAnswerer is nil, since a worker has no WebRTC. Its page supplies one.
var ownAnswerer machine.Answerer

// socket is the browser's WebSocket. Its messages pass as a stream, each after its length,
// so that the lab delays them with the same code as it does a native player's.
type socket struct {
	net.Conn
	raw *browser.Socket
}

func (c *connector) dialSocket(ctx context.Context, address, path string) (socket, error) {
	raw, err := browser.Dial(ctx, "ws"+strings.TrimPrefix(c.invite.URL(address), "http")+path)
	if err != nil {
		return socket{}, err
	}
	return socket{c.impairment.Stream(&messageStream{raw: raw}), raw}, nil
}

func (s socket) read(into *bytes.Buffer) error {
	var length [4]byte
	_, err := io.ReadFull(s, length[:])
	if err == nil {
		_, err = io.CopyN(into, s, int64(binary.BigEndian.Uint32(length[:])))
	}
	return err
}

func (s socket) write(data []byte) bool {
	_, err := s.Write(framed(data))
	return err == nil
}

func (s socket) interrupt() { _ = s.raw.Close() }
func (s socket) finish()    { _ = s.Close() }

func framed(message []byte) []byte {
	return append(binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(message)), uint32(len(message))), message...)
}

// messageStream is a net.Conn with no addresses or deadlines.
type messageStream struct {
	net.Conn
	raw             *browser.Socket
	unread, written []byte
}

func (m *messageStream) Read(p []byte) (int, error) {
	if len(m.unread) == 0 {
		message, err := m.raw.Receive()
		if err != nil {
			return 0, err
		} else if len(message) > maxMessageBytes {
			return 0, errors.New("the relay's message is too large")
		}
		m.unread = framed(message)
	}
	n := copy(p, m.unread)
	m.unread = m.unread[n:]
	return n, nil
}

func (m *messageStream) Write(p []byte) (int, error) {
	for m.written = append(m.written, p...); len(m.written) >= 4; {
		end := 4 + int(binary.BigEndian.Uint32(m.written))
		if len(m.written) < end {
			break
		}
		if !m.raw.Send(m.written[4:end], maxBacklog) {
			return 0, errors.Join(io.ErrClosedPipe, m.Close())
		}
		m.written = m.written[end:]
	}
	return len(p), nil
}

func (m *messageStream) Close() error                   { return m.raw.Close() }
func (*messageStream) SetDeadline(time.Time) error      { return nil }
func (*messageStream) SetReadDeadline(time.Time) error  { return nil }
func (*messageStream) SetWriteDeadline(time.Time) error { return nil }

func closeFrame(err error) (code int, text string) {
	if closed, ok := errors.AsType[*browser.Closed](err); ok {
		return closed.Code, closed.Text
	}
	return 0, ""
}

type transport struct{}

func (Lobby) newWeb(in invite.Invite) web { return web{invite: in} }
func (transport) CloseIdleConnections()   {}

// pacesBodies is false, since a browser sends each request's body at once.
const pacesBodies = false

// breathe gives the worker's one thread back to the browser, so that the session gets its messages.
func breathe() { time.Sleep(time.Millisecond) }

func (transport) request(ctx context.Context, method, url string, header map[string]string, body []byte, _ func(int) (int, error)) (int, []byte, error) {
	if !strings.HasPrefix(url, js.Global().Get("origin").String()+"/") {
		return 0, nil, errors.New("the page may ask only its own relay")
	}
	return browser.Fetch(ctx, method, url, header, body, maxReplySize)
}

// unreachableError names no cause, because a browser keeps that from its pages.
func unreachableError(address string, _ error) *Error {
	return &Error{Reason: ReasonUnreachable, passing: true, Sentence: fmt.Sprintf("the relay at %s does not answer", address)}
}
