package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	scenewire "github.com/tandem-vr/tandem/scene/wire"
)

const (
	sitePings    = 3
	pingTimeout  = 2 * time.Second
	askTimeout   = 20 * time.Second
	stageTimeout = time.Minute
	// maxReplySize holds the largest stage.
	maxReplySize = 64 << 20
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
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := l.Machine.Dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return closesAtOnce{conn}, nil
	}
	return web{&http.Transport{DialContext: dial, TLSClientConfig: in.TLSConfig(), TLSHandshakeTimeout: dialTimeout}, in}
}

// closesAtOnce is for net/http, which closes with a lock held. An emulated path's Close waits for what is in flight.
type closesAtOnce struct{ net.Conn }

func (c closesAtOnce) Close() error {
	go c.Conn.Close()
	return nil
}

// find returns the first address that answers, and keeps the connection to it.
func (w web) find(ctx context.Context, addresses []string) (string, error) {
	if len(addresses) == 0 {
		return "", protocolError("a site", errors.New("it has no address"))
	}
	address, failure := reach(ctx, addresses, func(ctx context.Context, address string) (string, error) {
		_, _, err := w.do(ctx, http.MethodGet, address, wire.HealthPath, nil)
		return address, err
	}, func(string) {})
	if failure != nil {
		return "", failure
	}
	return address, nil
}

// fetchStage asks a relay for the stage of an invite's room.
func (l Lobby) fetchStage(ctx context.Context, in invite.Invite, address string) (*view.Stage, *Error) {
	ctx, cancel := context.WithTimeout(ctx, stageTimeout)
	defer cancel()
	web := l.newWeb(in)
	defer web.CloseIdleConnections()
	status, data, err := web.do(ctx, http.MethodGet, address, wire.StagePath, nil)
	if err != nil {
		return nil, unreachableError(address, err)
	} else if refusal := new(wire.Refusal); status != http.StatusOK && json.Unmarshal(data, refusal) == nil && refusal.Reason != "" {
		return nil, &Error{Reason: string(refusal.Reason), Sentence: refusal.Sentence, passing: refusal.Reason.Retry()}
	} else if status != http.StatusOK {
		// A proxy answers for a relay that is restarting.
		return nil, &Error{Reason: ReasonUnreachable, Sentence: fmt.Sprintf("%s answered with status %d in place of the room's stage", address, status), passing: status >= http.StatusInternalServerError}
	}
	encoded := new(pb.Stage)
	err = proto.Unmarshal(data, encoded)
	stage, unsafe := scenewire.DecodeStage(encoded)
	if err = cmp.Or(err, unsafe); err != nil {
		return nil, protocolError("a stage", err)
	}
	return stage, nil
}

// do follows no redirect, so the keys go to that address alone.
func (w web) do(ctx context.Context, method, address, path string, body []byte) (int, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, w.invite.URL(address)+path, bytes.NewReader(body))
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
