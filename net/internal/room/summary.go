package room

import rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"

// Summary is a room as a lobby lists it.
type Summary struct {
	Spec           *rpb.Spec
	Arbiter, Model string
	DelayUs        uint32
	// Seats are copies, by player.
	Seats []*rpb.Seat
	// Guests counts this relay's clients.
	Guests int
	// Ready means that the room has had an arbiter.
	Ready, Resting bool
	Stalled        string
}

// Summary describes the room.
func (r *Room) Summary() Summary {
	s := Summary{
		Spec: r.Spec, Model: r.model().Name, Arbiter: r.term.GetArbiter(), DelayUs: r.last.GetDelayUs(), Guests: len(r.guests),
		Ready: !r.Eager, Resting: !r.active,
	}
	if r.active {
		s.Stalled = r.stalled
	}
	if r.roster != nil {
		s.Seats = r.roster.stored().GetSeats()
	}
	return s
}

// Occupied says whether this relay has clients in the room.
func (r *Room) Occupied() bool { return len(r.guests) > 0 }

// Sealing says whether this relay is the arbiter of a room that is in use.
func (r *Room) Sealing() bool { return r.arbiter != nil && !r.resting }
