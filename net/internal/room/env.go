package room

import (
	"log/slog"

	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/machine"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

// env is what all parts of a Room share: the time, the term, and the way to the other relays.
type env struct {
	Site, ID string
	Outlet   Outlet
	Counts   *tally.Counts
	Logger   *slog.Logger
	Probe    func(machine.Mark)

	now int64
	// term is changed by failover alone.
	term *rpb.Term
	// A room is active unless it is at rest with nothing to do here. It is draining once its relay is stopping.
	active, draining bool
	// local are messages from this relay to itself.
	local []*rpb.Envelope
}

func (e *env) send(to string, message *rpb.Envelope) {
	message.From, message.Room, message.Term = e.Site, e.ID, e.term
	if to == e.Site {
		e.local = append(e.local, message)
	} else {
		e.Outlet.Send(to, message)
	}
}

// sendToArbiter drops the message if there is none yet.
func (e *env) sendToArbiter(message *rpb.Envelope) {
	if arbiter := e.term.GetArbiter(); arbiter != "" {
		e.send(arbiter, message)
	}
}

// announce sends to all relays, this one too.
func (e *env) announce(message *rpb.Envelope) {
	e.send(Everyone, message)
	e.local = append(e.local, message)
}

func (e *env) mark(stage machine.Stage, kind string, sender uint32, sequence uint64) {
	if e.Probe != nil {
		e.Probe(machine.Mark{Stage: stage, Kind: kind, Sender: sender, Sequence: sequence})
	}
}
