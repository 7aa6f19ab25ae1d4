package room

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/order"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// seatKeptFor is how long a player who is away keeps their seat, in room time.
	seatKeptFor = 300_000_000
	// seatSafeFor is how much of that holds even when a newcomer finds the room full.
	seatSafeFor = 5_000_000
)

// wishes is what all members ask of the roster.
type wishes struct {
	// claims has the newest connection of each player.
	claims      map[string]sitedClaim
	newcomers   []string
	leaving     map[string]bool
	moderations map[uint32]pb.Moderation
	conditions  *pb.Conditions
}

type sitedClaim struct {
	*rpb.Claim
	site string
}

// seat writes into the next entry whatever makes the roster match the members' attendance.
func (r *Room) seat(entry *rpb.Entry) {
	a, w := r.arbiter, r.gatherWishes()
	a.unsettled = false
	if w.conditions != nil && !proto.Equal(w.conditions, r.conditions()) {
		entry.Conditions = w.conditions
	}
	var away []*rpb.Seat
	var needs []int64
	for _, seat := range r.roster.sorted() {
		c, claimed := w.claims[string(seat.GetToken())]
		claimed = claimed && c.GetConnection() >= seat.GetConnection()
		switch {
		case w.moderations[seat.GetPlayer()] == pb.Moderation_MODERATION_KICK:
			entry.Banned = append(entry.Banned, seat.GetPlayer())
			r.vacate(entry, seat)
		case !claimed && a.sequencer.Waiting(seat.GetPlayer()):
			// Their last inputs come before their going.
			a.unsettled = true
		case !claimed && (w.leaving[string(seat.GetToken())] || seat.GetAway() && r.Time()-seat.GetAwaySinceUs() > seatKeptFor):
			r.vacate(entry, seat)
		default:
			if !claimed {
				c = sitedClaim{}
			}
			if !r.update(entry, seat, c, w.moderations[seat.GetPlayer()]) && seat.GetAway() && r.Time()-seat.GetAwaySinceUs() > seatSafeFor {
				away = append(away, seat)
			}
			if c.GetNeededDelayUs() > 0 && !c.GetQuiet() {
				needs = append(needs, int64(c.GetNeededDelayUs()))
			}
		}
	}
	a.need = order.Fit(needs)
	slices.SortStableFunc(away, func(a, b *rpb.Seat) int { return cmp.Compare(a.GetAwaySinceUs(), b.GetAwaySinceUs()) })
	r.seatNewcomers(entry, w, away)
}

func (r *Room) gatherWishes() wishes {
	a := r.arbiter
	w := wishes{claims: map[string]sitedClaim{}, leaving: map[string]bool{}, moderations: map[uint32]pb.Moderation{}}
	a.followers = nil
	for _, site := range slices.Sorted(maps.Keys(a.members)) {
		m := a.members[site]
		for _, c := range m.GetClaims() {
			a.occupiedAt = r.now
			token := string(c.GetToken())
			seat := r.roster.byToken[token]
			if c.GetFollower() != 0 {
				a.followers = append(a.followers, Follower{Site: site, ID: c.GetFollower(), Player: seat.GetPlayer()})
			}
			rival, contested := w.claims[token]
			if c.GetObserver() || contested && c.GetConnection() <= rival.GetConnection() {
				continue
			}
			w.claims[token] = sitedClaim{c, site}
			if seat == nil && !contested && !r.roster.isBanned(c.GetToken()) {
				w.newcomers = append(w.newcomers, token)
			}
		}
		// A wish is granted once, so that one that has not yet been withdrawn undoes no later one.
		if m.GetConditions() != nil && !m.granted && w.conditions == nil {
			w.conditions, m.granted = m.GetConditions(), true
		}
		for _, token := range m.GetLeaving() {
			w.leaving[string(token)] = true
		}
		for _, moderation := range m.GetCommands() {
			if w.moderations[moderation.GetPlayer()] != pb.Moderation_MODERATION_KICK {
				w.moderations[moderation.GetPlayer()] = moderation.GetAction()
			}
		}
	}
	return w
}

// update reports whether it changed the seat. c is empty if nobody claims it.
func (r *Room) update(entry *rpb.Entry, seat *rpb.Seat, c sitedClaim, moderation pb.Moderation) bool {
	a := r.arbiter
	site, connection, away, muted := seat.GetSite(), seat.GetConnection(), seat.GetAway(), seat.GetMuted()
	switch {
	case c.Claim != nil:
		site, connection, away = c.site, c.GetConnection(), c.GetQuiet()
	case a.members[site] != nil || r.now > a.graceUntil:
		away = true
	}
	if moderation != pb.Moderation_MODERATION_UNSPECIFIED {
		muted = moderation == pb.Moderation_MODERATION_MUTE
	}
	if site == seat.GetSite() && connection == seat.GetConnection() && away == seat.GetAway() && muted == seat.GetMuted() {
		return false
	}
	changed := proto.CloneOf(seat)
	changed.Site, changed.Connection, changed.Away, changed.Muted, changed.Sequence = site, connection, away, muted, 0
	if away != seat.GetAway() {
		changed.AwaySinceUs = r.Time()
		a.sequencer.Insert(seat.GetPlayer(), &pb.Input{Action: &pb.Input_Presence{Presence: &pb.Presence{Away: away}}})
	}
	entry.Seats = append(entry.Seats, changed)
	return true
}

func (r *Room) vacate(entry *rpb.Entry, seat *rpb.Seat) {
	entry.Vacated = append(entry.Vacated, seat.GetPlayer())
	r.arbiter.sequencer.Unseat(seat.GetPlayer())
	r.arbiter.sequencer.Insert(seat.GetPlayer(), &pb.Input{Action: &pb.Input_Leave{Leave: new(pb.Leave)}})
}

// seatNewcomers makes room, if it must, by vacating the seats in away in turn.
func (r *Room) seatNewcomers(entry *rpb.Entry, w wishes, away []*rpb.Seat) {
	a, player := r.arbiter, r.roster.lastPlayer
	free := int(r.Spec.GetSize()) - len(r.roster.seats) + len(entry.GetVacated())
	var refused []string
	for _, token := range w.newcomers {
		c := w.claims[token]
		for ; free <= 0 && len(away) > 0; free, away = free+1, away[1:] {
			r.vacate(entry, away[0])
		}
		if free <= 0 {
			// A seat that is being given up is worth waiting a tick for.
			if !a.unsettled {
				a.members[c.site].full = append(a.members[c.site].full, c.GetToken())
				refused = append(refused, c.site)
			}
			continue
		}
		free--
		for player = player%math.MaxUint16 + 1; r.roster.seats[player] != nil; {
			player = player%math.MaxUint16 + 1
		}
		entry.Seats = append(entry.Seats, &rpb.Seat{
			Player: player, Token: c.GetToken(), Connection: c.GetConnection(), Site: c.site, Name: c.GetName(), Colour: c.GetColour(),
		})
		a.sequencer.Seat(player, 0)
		a.sequencer.Insert(player, &pb.Input{Action: &pb.Input_Join{Join: &pb.Join{Name: c.GetName(), Colour: c.GetColour(), Site: c.site}}})
	}
	for _, site := range slices.Compact(refused) {
		r.answer(site, 0)
	}
}
