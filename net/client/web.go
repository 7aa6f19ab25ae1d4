package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/wire"
)

const (
	sitePings    = 3
	pingTimeout  = 2 * time.Second
	askTimeout   = 20 * time.Second
	maxReplySize = 8 << 20
)

// ask makes a request of the first of an invite's addresses that answers.
func (l Lobby) ask(ctx context.Context, invitation, method string, body []byte, reply any) (invite.Invite, error) {
	in, err := invite.Parse(invitation)
	if err != nil {
		return in, &Error{Reason: ReasonInvite, Sentence: err.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	web := l.newWeb(in)
	defer web.CloseIdleConnections()
	address, err := web.find(ctx, in.Addresses)
	if err != nil {
		return in, err
	}
	status, data, err := web.do(ctx, method, address, wire.RoomsPath, body)
	var refusal wire.Refusal
	switch {
	case err != nil:
		return in, unreachableError(address, err)
	case status >= http.StatusMultipleChoices && json.Unmarshal(data, &refusal) == nil && refusal.Reason != "":
		return in, &Error{Reason: string(refusal.Reason), Sentence: refusal.Sentence}
	case status >= http.StatusMultipleChoices || reply != nil && json.Unmarshal(data, reply) != nil:
		return in, &Error{Reason: ReasonProtocol, Sentence: fmt.Sprintf("what answers at %s is not a Tandem relay", address)}
	}
	return in, nil
}

func (l Lobby) pingSite(ctx context.Context, in invite.Invite) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout+headStart*time.Duration(len(in.Addresses)))
	defer cancel()
	web := l.newWeb(in)
	defer web.CloseIdleConnections()
	address, err := web.find(ctx, in.Addresses)
	if err != nil {
		return 0, err
	}
	best := time.Hour
	for range sitePings {
		began := time.Now()
		status, why, err := web.do(ctx, http.MethodGet, address, wire.HealthPath, nil)
		if err != nil {
			return 0, unreachableError(address, err)
		} else if status != http.StatusOK {
			return 0, &Error{Reason: string(wire.Unavailable), Sentence: fmt.Sprintf("the relay is not taking players: %.200q", bytes.TrimSpace(why))}
		}
		best = min(best, max(time.Since(began), time.Microsecond))
	}
	return best, nil
}

// web makes HTTP requests with an invite's trust and keys.
type web struct {
	*http.Transport
	invite invite.Invite
}

func (l Lobby) newWeb(in invite.Invite) web {
	return web{&http.Transport{DialContext: l.Machine.Dial, TLSClientConfig: in.TLSConfig(), TLSHandshakeTimeout: dialTimeout}, in}
}

// find returns the first address that answers, and keeps the connection to it.
func (w web) find(ctx context.Context, addresses []string) (string, error) {
	if len(addresses) == 0 {
		return "", protocolError("a site", errors.New("it has no address"))
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	failures, ended := make([]error, len(addresses)), make(chan int, len(addresses))
	for started, running := 0, 0; started < len(addresses) || running > 0; {
		var next <-chan time.Time
		if i := started; i < len(addresses) {
			go func() {
				_, _, failures[i] = w.do(ctx, http.MethodGet, addresses[i], wire.HealthPath, nil)
				ended <- i
			}()
			started, running, next = started+1, running+1, time.After(headStart)
		}
		select {
		case i := <-ended:
			if running--; failures[i] == nil {
				return addresses[i], nil
			}
		case <-next:
		}
	}
	return "", unreachableError(addresses[0], failures[0])
}

// do follows no redirect, so the keys go to that address alone.
func (w web) do(ctx context.Context, method, address, path string, body []byte) (int, []byte, error) {
	target := url.URL{Scheme: "http", Host: address, Path: path}
	if w.invite.TLS {
		target.Scheme = "https"
	}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	if path == wire.HealthPath {
		request.Header.Set(wire.PlayHeader, "1")
	} else {
		request.Header.Set(wire.RoomHeader, url.QueryEscape(w.invite.Room))
		request.Header.Set(wire.KeyHeader, url.QueryEscape(w.invite.Key))
		request.Header.Set(wire.HostKeyHeader, url.QueryEscape(w.invite.HostKey))
	}
	response, err := w.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplySize))
	return response.StatusCode, data, err
}
