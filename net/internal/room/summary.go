package room

import (
	"slices"

	"google.golang.org/protobuf/proto"

	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

// Summary is a room as a lobby lists it.
type Summary struct {
	Spec           *rpb.Spec
	Arbiter, Model string
	DelayUs        uint32
	// Seats are copies, by player.
	Seats []*rpb.Seat
	// Observers are shared, and must not be changed.
	Observers []*rpb.Visitor
	// Guests counts this relay's clients.
	Guests int
	// Ready means that the room has had an arbiter.
	Ready, Resting bool
	Stalled        string
	// Invite is the number of the room's present invite, and InviteKey its key.
	Invite    uint32
	InviteKey string
}

// Summary describes the room.
func (r *Room) Summary() Summary {
	s := Summary{
		Spec: r.Spec, Model: r.model().Name, Arbiter: r.term.GetArbiter(), DelayUs: r.last.GetDelayUs(), Guests: len(r.guests),
		Ready: !r.Eager, Resting: !r.active, Invite: r.inviteNumber(), InviteKey: r.Keys.Key(r.inviteNumber()),
	}
	if r.active {
		s.Stalled = r.stalled
	}
	if r.roster != nil {
		s.Seats = proto.CloneOf(&rpb.Roster{Seats: r.roster.sorted()}).GetSeats()
	}
	if r.roster != nil && !r.resting {
		s.Observers = slices.DeleteFunc(slices.Clone(r.roster.visitors), (*rpb.Visitor).GetWaiting)
	}
	return s
}

// inviteNumber is known even at a relay that has no copy of a resting room.
func (r *Room) inviteNumber() uint32 {
	if r.roster == nil {
		return r.answeredInvite
	}
	return max(r.roster.access.invite, r.answeredInvite)
}

// Occupied says whether this relay has clients in the room.
func (r *Room) Occupied() bool { return len(r.guests) > 0 }

// Sealing says whether this relay is the arbiter of a room that is in use.
func (r *Room) Sealing() bool { return r.arbiter != nil && !r.resting }
