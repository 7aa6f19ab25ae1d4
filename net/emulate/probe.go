package emulate

import (
	"context"

	"github.com/tandem-vr/tandem/net/internal/hooks"
)

// Stage is a point on a message's way from sender to receiver.
type Stage uint8

// The stages, in order.
const (
	// Made is at the sender.
	Made = Stage(hooks.Made)
	// Ingested is at the sender's relay, and Relayed at the receiver's.
	Ingested = Stage(hooks.Ingested)
	Relayed  = Stage(hooks.Relayed)
	// Received is at the receiver, and Applied when the receiver's app is handed it.
	Received = Stage(hooks.Received)
	Applied  = Stage(hooks.Applied)
)

// Mark says that a message has just reached a stage.
type Mark struct {
	Stage Stage
	// Kind is "pose", "voice", "haptic" for a rumble, or the name of any other input's action.
	Kind   string
	Sender uint32
	// Sequence is an input's or a voice packet's. A pose's wraps at 256.
	Sequence uint64
	// Late, from Received on: it missed its frame, or came after it was due.
	Late bool
}

// WithProbe returns a context with which a client or relay calls probe at the moment
// that a message reaches a stage. It is called from many goroutines, and must not block.
func WithProbe(ctx context.Context, probe func(Mark)) context.Context {
	h := hooks.From(ctx)
	earlier := h.Probe
	h.Probe = func(m hooks.Mark) {
		probe(Mark{Stage(m.Stage), m.Kind, m.Sender, m.Sequence, m.Late})
		if earlier != nil {
			earlier(m)
		}
	}
	return hooks.With(ctx, h)
}
