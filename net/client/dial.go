//go:build !js

package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/rtc"
	"github.com/tandem-vr/tandem/net/machine"
)

var ownAnswerer machine.Answerer = rtc.Answer

// socket is a WebSocket. dial_js.go has all that is in this file again, for a browser.
type socket struct{ *websocket.Conn }

func (c *connector) dialSocket(ctx context.Context, address, path string) (socket, error) {
	dialer := websocket.Dialer{NetDialContext: c.dialTCP, Proxy: proxyOf(c.options.Machine), TLSClientConfig: c.invite.TLSConfig()}
	conn, response, err := dialer.DialContext(ctx, "ws"+strings.TrimPrefix(c.invite.URL(address), "http")+path, nil)
	if response != nil {
		_ = response.Body.Close()
	}
	if err == nil {
		conn.SetReadLimit(maxMessageBytes)
	}
	return socket{conn}, err
}

// proxyOf follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY, which describe this computer's network and no other machine's.
func proxyOf(m machine.Machine) func(*http.Request) (*url.URL, error) {
	if m.Dialer != nil {
		return nil
	}
	return http.ProxyFromEnvironment
}

func (c *connector) dialTCP(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := c.options.Machine.Dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return c.impairment.Stream(conn), nil
}

func (s socket) read(into *bytes.Buffer) error {
	_, reader, err := s.NextReader()
	if err == nil {
		_, err = into.ReadFrom(reader)
	}
	return err
}

// interrupt ends the read that is under way.
func (s socket) interrupt() { _ = s.NetConn().SetReadDeadline(time.Now()) }

func (s socket) write(data []byte) bool {
	_ = s.SetWriteDeadline(time.Now().Add(writeTimeout))
	return s.WriteMessage(websocket.BinaryMessage, data) == nil
}

// finish tells the relay that nothing more will be written.
func (s socket) finish() {
	_ = s.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""))
}

// closeFrame returns what the relay said as it closed, if that is why a read failed.
func closeFrame(err error) (code int, text string) {
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		return closed.Code, closed.Text
	}
	return 0, ""
}

type transport struct{ *http.Transport }

func (l Lobby) newWeb(in invite.Invite) web {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := l.Machine.Dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return closesAtOnce{conn}, nil
	}
	return web{transport{&http.Transport{DialContext: dial, Proxy: proxyOf(l.Machine), TLSClientConfig: in.TLSConfig(), TLSHandshakeTimeout: dialTimeout, MaxIdleConnsPerHost: 2 * piecesAtOnce}}, in}
}

// closesAtOnce is for net/http, which closes with a lock held. An emulated path's Close waits for what is in flight.
type closesAtOnce struct{ net.Conn }

func (c closesAtOnce) Close() error {
	go c.Conn.Close()
	return nil
}

// pacesBodies says that a request's body can be sent a little at a time.
const pacesBodies = true

type pacedBody struct {
	rest []byte
	pace func(most int) (int, error)
}

func (b *pacedBody) Read(p []byte) (int, error) {
	if len(b.rest) == 0 {
		return 0, io.EOF
	}
	n, err := b.pace(min(len(p), len(b.rest)))
	b.rest = b.rest[copy(p, b.rest[:n]):]
	return n, err
}

// breathe lets the session run during long work, which threads do by themselves.
func breathe() {}

// request calls pace, unless that is nil, to wait for how much of the body may go next.
func (t transport) request(ctx context.Context, method, target string, header map[string]string, body []byte, pace func(most int) (int, error)) (int, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	if pace != nil && len(body) > 0 {
		request.Body, request.GetBody = io.NopCloser(&pacedBody{body, pace}), nil
	}
	for name, value := range header {
		request.Header.Set(name, value)
	}
	response, err := t.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplySize))
	return response.StatusCode, data, err
}

// unreachableError explains why no connection could be made.
func unreachableError(address string, err error) *Error {
	cause := "nothing answers there"
	timeout, isNet := errors.AsType[net.Error](err)
	switch {
	case awaitsPrompt(err):
		cause = "this Mac may be keeping Tandem from the local network; allow it in System Settings, under Privacy & Security, Local Network"
	case errors.Is(err, invite.ErrPin):
		cause = invite.ErrPin.Error()
	case errors.As(err, new(*tls.CertificateVerificationError)):
		cause = "its certificate is not one that this machine trusts"
	case errors.As(err, new(*net.DNSError)):
		cause = "no machine has that name"
	case errors.Is(err, websocket.ErrBadHandshake), errors.As(err, new(tls.RecordHeaderError)):
		cause = "what answers there is busy, or is not the relay in the invite"
	case errors.Is(err, context.DeadlineExceeded), isNet && timeout.Timeout():
		cause = "it did not answer in time"
	}
	// The proxy's URL may hold a password, so only its host is named.
	if proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: &url.URL{Scheme: "https", Host: invite.HostPort(address)}}); proxy != nil {
		return &Error{Reason: ReasonUnreachable, passing: true, Sentence: fmt.Sprintf(
			"cannot reach the relay at %s through the proxy %s: %v. If it needs no proxy, add its address to NO_PROXY", address, proxy.Host, err)}
	}
	_, port, _ := net.SplitHostPort(invite.HostPort(address))
	return &Error{Reason: ReasonUnreachable, passing: true, Sentence: fmt.Sprintf(
		"cannot reach the relay at %s: %s. If its host is on another network, they can forward TCP port %s, or make the room on a relay that you can both reach",
		address, cause, port)}
}
