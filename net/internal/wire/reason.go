package wire

import "strings"

// Reason names why a relay closed a connection.
type Reason string

// Reasons after which trying again will not help.
const (
	Malformed  Reason = "malformed"
	Oversized  Reason = "oversized"
	OutOfRange Reason = "out-of-range"
	Forbidden  Reason = "forbidden"
	Flood      Reason = "flood"
	Version    Reason = "version"
	NoRoom     Reason = "no-room"
	WrongKey   Reason = "wrong-key"
	Full       Reason = "full"
	Locked     Reason = "locked"
	Kicked     Reason = "kicked"
	Replaced   Reason = "replaced"
	Left       Reason = "left"
	Taken      Reason = "taken"
	NoFile     Reason = "no-file"
)

// Reasons after which a client connects again, to another relay if it knows one.
const (
	Busy        Reason = "busy"
	Draining    Reason = "draining"
	HostLeft    Reason = "host-left"
	Unavailable Reason = "unavailable"
	Behind      Reason = "behind"
	Silent      Reason = "silent"
	SeatLost    Reason = "seat-lost"
)

// Retry says whether a client should connect again.
func (r Reason) Retry() bool {
	switch r {
	case Busy, Draining, HostLeft, Unavailable, Behind, Silent, SeatLost:
		return true
	}
	return false
}

// maxCloseText is what RFC 6455 leaves for text in a close frame.
const maxCloseText = 123

// Refusal is a reason, and a sentence for the player.
type Refusal struct {
	Reason   Reason `json:"reason"`
	Sentence string `json:"sentence"`
}

// Refuse makes a Refusal.
func Refuse(reason Reason, sentence string) *Refusal {
	return &Refusal{Reason: reason, Sentence: sentence}
}

// Stopping is the refusal of a relay that is shutting down.
var Stopping = Refuse(Draining, "This relay is stopping.")

// ParseRefusal reads a close frame's text. It returns nil for text of another form.
func ParseRefusal(text string) *Refusal {
	reason, sentence, found := strings.Cut(text, ": ")
	if !found || reason == "" || strings.ContainsRune(reason, ' ') {
		return nil
	}
	return Refuse(Reason(reason), sentence)
}

func (r *Refusal) Error() string { return string(r.Reason) + ": " + r.Sentence }

// CloseText is the refusal, cut to fit a close frame.
func (r *Refusal) CloseText() string {
	text := r.Error()
	return strings.ToValidUTF8(text[:min(len(text), maxCloseText)], "")
}
