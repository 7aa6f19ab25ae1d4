package client

import (
	"errors"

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

// ReasonNoFile is the relay's for a file that the room does not have.
const ReasonNoFile = string(wire.NoFile)

// Error says why a player is not in a room, or why a relay refused them something.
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
	// The codes are those of RFC 6455.
	const goingAway, abnormal, internalError, restart, tryLater = 1001, 1006, 1011, 1012, 1013
	code, text := closeFrame(err)
	if code == abnormal || text == "" {
		return fromSession(session.Lost)
	}
	refusal := wire.ParseRefusal(text)
	if refusal == nil {
		refusal = wire.Refuse(ReasonUnreachable, "the relay closed the connection: "+text)
	}
	passing := refusal.Reason.Retry() || code == goingAway || code == internalError || code == restart || code == tryLater
	return &Error{Reason: string(refusal.Reason), Sentence: refusal.Sentence, passing: passing}
}
