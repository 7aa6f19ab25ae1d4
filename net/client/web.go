package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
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

// These HTTP statuses are named here, because a browser's build does without net/http.
const (
	statusOK, statusPartial, statusBeyondEnd = 200, 206, 416
	statusNotFound, statusWrongMethod        = 404, 405
	firstFailure, firstServerError           = 300, 500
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
	case status >= firstFailure && json.Unmarshal(data, &refusal) == nil && refusal.Reason != "":
		return in, &Error{Reason: string(refusal.Reason), Sentence: refusal.Sentence}
	case status >= firstFailure || reply != nil && json.Unmarshal(data, reply) != nil:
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
		status, why, err := web.do(ctx, "GET", address, wire.HealthPath, nil)
		if err != nil {
			return 0, unreachableError(address, err)
		} else if status != statusOK {
			return 0, &Error{Reason: string(wire.Unavailable), Sentence: fmt.Sprintf("the relay is not taking players: %.200q", bytes.TrimSpace(why))}
		}
		best = min(best, max(time.Since(began), time.Microsecond))
	}
	return best, nil
}

// web makes HTTP requests with an invite's trust and keys.
type web struct {
	transport
	invite invite.Invite
}

// find returns the first address that answers, and keeps the connection to it.
func (w web) find(ctx context.Context, addresses []string) (string, error) {
	if len(addresses) == 0 {
		return "", protocolError("a site", errors.New("it has no address"))
	}
	address, failure := reach(ctx, addresses, func(ctx context.Context, address string) (string, error) {
		_, _, err := w.do(ctx, "GET", address, wire.HealthPath, nil)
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
	status, data, err := web.do(ctx, "GET", address, wire.StagePath, nil)
	if err != nil {
		return nil, unreachableError(address, err)
	} else if status != statusOK {
		return nil, failed(address, status, data, "the room's stage")
	}
	encoded := new(pb.Stage)
	err = proto.Unmarshal(data, encoded)
	stage, unsafe := scenewire.DecodeStage(encoded)
	if err = cmp.Or(err, unsafe); err != nil {
		return nil, protocolError("a stage", err)
	}
	return scene.WithAvatars(stage), nil
}

// failed explains an answer that is not what was wanted.
func failed(address string, status int, data []byte, wanted string) *Error {
	if refusal := new(wire.Refusal); json.Unmarshal(data, refusal) == nil && refusal.Reason != "" {
		return &Error{Reason: string(refusal.Reason), Sentence: refusal.Sentence, passing: refusal.Reason.Retry()}
	}
	// A proxy answers for a relay that is restarting.
	return &Error{Reason: ReasonUnreachable, Sentence: fmt.Sprintf("%s answered with status %d in place of %s", address, status, wanted), passing: status >= firstServerError}
}

func (w web) keys() map[string]string {
	return map[string]string{
		wire.RoomHeader: url.QueryEscape(w.invite.Room), wire.KeyHeader: url.QueryEscape(w.invite.Key), wire.HostKeyHeader: url.QueryEscape(w.invite.HostKey),
	}
}

// do follows no redirect, so the keys go to that address alone.
func (w web) do(ctx context.Context, method, address, path string, body []byte) (int, []byte, error) {
	header := map[string]string{wire.PlayHeader: "1"}
	if path != wire.HealthPath {
		header = w.keys()
	}
	return w.request(ctx, method, w.invite.URL(address)+path, header, body, nil)
}
