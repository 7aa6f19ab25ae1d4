package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/gorilla/websocket"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/session"
	"github.com/tandem-vr/tandem/net/internal/wire"
)

// ErrClosed is what a client reports after Close.
var ErrClosed = errors.New("this player has left the room")

// Reasons that the client finds by itself. The others are a relay's, and are listed in docs/protocol.md.
const (
	ReasonInvite      = "invite"
	ReasonUnreachable = "unreachable"
	ReasonProtocol    = "protocol"
)

// Error says why a player is not in a room.
type Error struct {
	// Reason is one word, for programs.
	Reason string
	// Sentence is for the player.
	Sentence string
	// passing is true if trying again may help.
	passing bool
}

func (e *Error) Error() string { return e.Sentence }

func fromSession(e *session.Error) *Error {
	return &Error{Reason: e.Reason, Sentence: e.Sentence, passing: e.Passing}
}

func protocolError(what string, cause error) *Error {
	return fromSession(session.Unreadable(what, cause))
}

// lostError explains why a connection ended.
func lostError(err error) *Error {
	closed, ok := errors.AsType[*websocket.CloseError](err)
	if !ok || closed.Code == websocket.CloseAbnormalClosure || closed.Text == "" {
		return fromSession(session.Lost)
	}
	refusal := wire.ParseRefusal(closed.Text)
	if refusal == nil {
		refusal = wire.Refuse(ReasonUnreachable, "the relay closed the connection: "+closed.Text)
	}
	passing := refusal.Reason.Retry() || websocket.IsCloseError(closed, websocket.CloseGoingAway, websocket.CloseInternalServerErr,
		websocket.CloseServiceRestart, websocket.CloseTryAgainLater)
	return &Error{Reason: string(refusal.Reason), Sentence: refusal.Sentence, passing: passing}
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
	_, port, _ := net.SplitHostPort(invite.HostPort(address))
	return &Error{Reason: ReasonUnreachable, passing: true, Sentence: fmt.Sprintf(
		"cannot reach the relay at %s: %s. If its host is on another network, they can forward TCP port %s, or make the room on a relay that you can both reach",
		address, cause, port)}
}
