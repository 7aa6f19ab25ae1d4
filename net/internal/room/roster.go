package room

import (
	"bytes"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// maxBanned bounds the kicked players that a room remembers.
const maxBanned = 256

// roster says who has a seat after some frame, and under what conditions. It follows from the entries
// alone, so whichever relay succeeds already has it.
type roster struct {
	seats      map[uint32]*rpb.Seat
	byToken    map[string]*rpb.Seat
	banned     [][]byte
	lastPlayer uint32
	conditions *pb.Conditions
}

func newRoster(stored *rpb.Roster) *roster {
	r := &roster{
		seats: map[uint32]*rpb.Seat{}, byToken: map[string]*rpb.Seat{},
		banned: slices.Clone(stored.GetBanned()), lastPlayer: stored.GetLastPlayer(), conditions: stored.GetConditions(),
	}
	for _, seat := range stored.GetSeats() {
		r.put(proto.CloneOf(seat))
	}
	return r
}

func (r *roster) put(seat *rpb.Seat) {
	r.seats[seat.GetPlayer()], r.byToken[string(seat.GetToken())] = seat, seat
}

func (r *roster) apply(entry *rpb.Entry) {
	if entry.GetConditions() != nil {
		r.conditions = entry.GetConditions()
	}
	for _, player := range entry.GetBanned() {
		r.banned = append(r.banned[max(0, len(r.banned)+1-maxBanned):], r.seats[player].GetToken())
	}
	for _, player := range entry.GetVacated() {
		delete(r.byToken, string(r.seats[player].GetToken()))
		delete(r.seats, player)
	}
	for _, changed := range entry.GetSeats() {
		seat, before := proto.CloneOf(changed), r.seats[changed.GetPlayer()]
		seat.Sequence = before.GetSequence()
		if before == nil {
			r.lastPlayer = seat.GetPlayer()
		}
		r.put(seat)
	}
	for _, in := range entry.GetFrame().GetInputs() {
		if seat := r.seats[in.GetPlayer()]; seat != nil && in.GetSequence() != 0 {
			seat.Sequence = in.GetSequence()
		}
	}
}

func (r *roster) isBanned(token []byte) bool {
	return slices.ContainsFunc(r.banned, func(banned []byte) bool { return bytes.Equal(banned, token) })
}

// sorted returns the seats by player.
func (r *roster) sorted() []*rpb.Seat {
	seats := make([]*rpb.Seat, 0, len(r.seats))
	for _, player := range slices.Sorted(maps.Keys(r.seats)) {
		seats = append(seats, r.seats[player])
	}
	return seats
}

func (r *roster) stored() *rpb.Roster {
	return proto.CloneOf(&rpb.Roster{Seats: r.sorted(), Banned: r.banned, LastPlayer: r.lastPlayer, Conditions: r.conditions})
}
