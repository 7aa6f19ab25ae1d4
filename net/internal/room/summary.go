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
		Spec: r.log.spec, Model: r.log.model().Name, Arbiter: r.term.GetArbiter(), DelayUs: r.log.last.GetDelayUs(), Guests: len(r.fanout.guests),
		Ready: !r.failover.eager, Resting: !r.active, Invite: r.log.inviteNumber(), InviteKey: r.fanout.keys.Key(r.log.inviteNumber()),
	}
	if r.active {
		s.Stalled = r.log.stalled
	}
	if r.log.roster != nil {
		s.Seats = proto.CloneOf(&rpb.Roster{Seats: r.log.roster.sorted()}).GetSeats()
	}
	if r.log.roster != nil && !r.log.resting {
		s.Observers = slices.DeleteFunc(slices.Clone(r.log.roster.visitors), (*rpb.Visitor).GetWaiting)
	}
	return s
}

// Occupied says whether this relay has clients in the room.
func (r *Room) Occupied() bool { return len(r.fanout.guests) > 0 }

// Sealing says whether this relay is the arbiter of a room that is in use.
func (r *Room) Sealing() bool { return r.failover.arbiter != nil && !r.log.resting }

// Idle says whether nobody is in the room and its checkpoint covers every frame. If so, it gives the size of that and of the world.
func (r *Room) Idle() (size int, idle bool) {
	return len(r.log.world) + len(r.log.base.GetState()), !r.active && r.log.backlog() == 0
}
