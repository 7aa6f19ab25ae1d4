package room

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/order"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// A player who is away keeps what they hold for holdFor, and their seat for seatKeptFor, in room time.
	holdFor     = 6_000_000
	seatKeptFor = 300_000_000
	// seatSafeFor is how long they keep their seat even when a newcomer finds the room full.
	seatSafeFor = 5_000_000
	// hostSeats are places for hosts, beyond a room's size and beyond its observers.
	hostSeats = 4
	// maxWaiting bounds a room's waiting room.
	maxWaiting = 64
)

// seating writes into one entry whatever makes the roster match the members' requests.
type seating struct {
	roster    *roster
	members   *members
	sequencer *order.Sequencer
	size      int
	// now is the relay's clock.
	now, roomTime int64
	// mayVisit allows visitors to come and go in this entry. Kicks remove them regardless.
	mayVisit bool
	entry    *rpb.Entry

	asked requests
	// newcomers may enter, and have no seat. visitors observe or wait.
	newcomers []sitedClaim
	visitors  []*rpb.Visitor
	// spare are the seats that a newcomer to a full room may have.
	spare []*rpb.Seat

	// needs are the delays that the players need. needWhole means that one of them takes no prefixes.
	needs     []int64
	needWhole bool
	// unsettled means that something has been left for a later entry.
	unsettled bool
	// refused are the sites that have tokens to be told that there is no place.
	refused []string
}

func (s *seating) run() {
	s.asked = s.members.requests(s.roster)
	if c := s.asked.conditions; c != nil && !proto.Equal(c, s.roster.conditions) {
		s.entry.Conditions = c
	}
	s.entry.Commands = s.asked.commands
	for _, command := range s.asked.commands {
		if command.GetAction() == pb.Moderation_MODERATION_KICK {
			s.entry.Banned = append(s.entry.Banned, command.GetPlayer())
		}
	}
	s.judgeClaims()
	for _, seat := range s.roster.sorted() {
		s.stopFeeds(seat)
		s.review(seat)
	}
	s.seatNewcomers()
	s.listVisitors()
}

// judgeClaims sorts those without a seat into newcomers and visitors. A member refuses the rest by itself.
func (s *seating) judgeClaims() {
	for _, token := range s.asked.tokens {
		c := s.asked.claims[token]
		if !c.GetObserver() && (s.roster.byToken[token] != nil || c.GetQuiet()) {
			continue
		}
		switch verdict := s.roster.access.judge(c.Claim); {
		case verdict == mayEnter && !c.GetObserver():
			s.newcomers = append(s.newcomers, c)
		case verdict == mayEnter || verdict == mustWait:
			s.visitors = append(s.visitors, &rpb.Visitor{
				Id: s.roster.visitor(c.GetToken()).GetId(), Token: c.GetToken(), Identity: c.GetIdentity(), Connection: c.GetConnection(),
				Name: c.GetName(), Site: c.site, Observer: c.GetObserver(), Waiting: verdict == mustWait,
			})
		}
	}
}

func (s *seating) review(seat *rpb.Seat) {
	c, claimed := s.asked.claims[string(seat.GetToken())]
	claimed = claimed && !c.GetObserver() && c.GetConnection() >= seat.GetConnection()
	awayFor := int64(0)
	if seat.GetAway() {
		awayFor = s.roomTime - seat.GetAwaySinceUs()
	}
	if slices.Contains(s.entry.GetBanned(), seat.GetPlayer()) {
		s.vacate(seat)
		return
	}
	if claimed && !c.GetQuiet() {
		s.needWhole = s.needWhole || !c.GetTakesPrefixes()
		if s.update(seat, c, false); c.GetNeededDelayUs() > 0 {
			s.needs = append(s.needs, int64(c.GetNeededDelayUs()))
		}
		return
	}
	gone := claimed || seat.GetAway() || s.members.accountedFor(s.now, seat.GetSite())
	leaving := !claimed && s.asked.leaving[string(seat.GetToken())]
	switch {
	case s.sequencer.Waiting(seat.GetPlayer()):
		// Their last inputs come before their going.
		s.unsettled = true
		s.takeReturning(seat)
	case leaving:
		s.vacate(seat)
	case !gone:
		// If this player turns out to be still there, a newcomer of theirs is a second app.
		s.takeReturning(seat)
	default:
		if back, found := s.takeReturning(seat); found {
			s.resume(seat, back)
		} else if !claimed && awayFor > seatKeptFor {
			s.vacate(seat)
		} else {
			if !claimed {
				c = sitedClaim{&rpb.Claim{Connection: seat.GetConnection(), Host: seat.GetHost()}, seat.GetSite()}
			}
			// One entry cannot both change a seat and vacate it.
			if changed := s.update(seat, c, true); awayFor > seatSafeFor && changed {
				s.unsettled = true
			} else if awayFor > seatSafeFor {
				s.spare = append(s.spare, seat)
			}
		}
	}
}

// takeReturning removes from the newcomers one who is of the same installation as a seat's player.
func (s *seating) takeReturning(seat *rpb.Seat) (c sitedClaim, found bool) {
	at := slices.IndexFunc(s.newcomers, func(c sitedClaim) bool {
		return len(c.GetIdentity()) > 0 && bytes.Equal(c.GetIdentity(), seat.GetIdentity())
	})
	if at < 0 {
		return c, false
	}
	c = s.newcomers[at]
	s.newcomers = slices.Delete(s.newcomers, at, at+1)
	return c, true
}

// update follows a seat's own connection, and reports whether that changed the seat.
func (s *seating) update(seat *rpb.Seat, c sitedClaim, away bool) bool {
	holding := away && (!seat.GetAway() || seat.GetHolding() && s.roomTime-seat.GetAwaySinceUs() < holdFor)
	samePresence := away == seat.GetAway() && holding == seat.GetHolding()
	if samePresence && c.site == seat.GetSite() && c.GetConnection() == seat.GetConnection() {
		return false
	}
	changed := proto.CloneOf(seat)
	changed.Site, changed.Connection, changed.Away, changed.Holding, changed.Sequence = c.site, c.GetConnection(), away, holding, 0
	if changed.Host = c.GetHost(); away != seat.GetAway() {
		changed.AwaySinceUs = s.roomTime
	}
	if !samePresence {
		s.sequencer.Insert(seat.GetPlayer(), &pb.Input{Action: &pb.Input_Presence{Presence: &pb.Presence{Away: away, Holding: holding}}})
	}
	s.entry.Seats = append(s.entry.Seats, changed)
	return true
}

// resume gives a seat to a new run of its player's app, which holds nothing and records nothing.
func (s *seating) resume(seat *rpb.Seat, c sitedClaim) {
	s.sequencer.Insert(seat.GetPlayer(), &pb.Input{Action: &pb.Input_Presence{Presence: &pb.Presence{Away: true}}})
	s.sequencer.Insert(seat.GetPlayer(), &pb.Input{Action: &pb.Input_Recording{Recording: new(pb.Recording)}})
	s.sequencer.Insert(seat.GetPlayer(), &pb.Input{Action: &pb.Input_Consent{Consent: new(pb.Consent)}})
	s.join(seat.GetPlayer(), c, seat.GetMuted())
}

func (s *seating) join(player uint32, c sitedClaim, muted bool) {
	s.entry.Seats = append(s.entry.Seats, &rpb.Seat{
		Player: player, Token: c.GetToken(), Identity: c.GetIdentity(), Connection: c.GetConnection(), Site: c.site,
		Name: c.GetName(), Colour: c.GetColour(), Muted: muted, Host: c.GetHost(),
	})
	s.sequencer.Insert(player, &pb.Input{Action: &pb.Input_Join{Join: &pb.Join{Name: c.GetName(), Colour: c.GetColour(), Site: c.site}}})
}

func (s *seating) vacate(seat *rpb.Seat) {
	s.entry.Vacated = append(s.entry.Vacated, seat.GetPlayer())
	s.sequencer.Unseat(seat.GetPlayer())
	s.sequencer.Insert(seat.GetPlayer(), &pb.Input{Action: &pb.Input_Leave{Leave: new(pb.Leave)}})
}

// seatNewcomers makes room, if it must, by vacating the spare seats that have been empty longest.
func (s *seating) seatNewcomers() {
	slices.SortStableFunc(s.spare, func(a, b *rpb.Seat) int { return cmp.Compare(a.GetAwaySinceUs(), b.GetAwaySinceUs()) })
	player, free := s.roster.lastPlayer, s.size-len(s.roster.seats)+len(s.entry.GetVacated())
	for _, c := range s.newcomers {
		for ; free <= 0 && len(s.spare) > 0; free, s.spare = free+1, s.spare[1:] {
			s.vacate(s.spare[0])
		}
		if free <= 0 && (!c.GetHost() || free <= -hostSeats) {
			// A seat that is being given up is worth waiting a tick for.
			if !s.unsettled {
				s.refuse(c.site, c.GetToken())
			}
			continue
		}
		free--
		for player = player%math.MaxUint16 + 1; s.roster.seats[player] != nil; {
			player = player%math.MaxUint16 + 1
		}
		s.sequencer.Seat(player, 0)
		s.join(player, c, !c.GetHost() && s.roster.access.isMuted(c))
	}
}

func (s *seating) refuse(site string, token []byte) {
	m := s.members.bySite[site]
	if m.full = append(m.full, token); !slices.Contains(s.refused, site) {
		s.refused = append(s.refused, site)
	}
}

func (s *seating) listVisitors() {
	for _, v := range s.roster.visitors {
		if _, claimed := s.asked.claims[string(v.GetToken())]; !claimed && !s.members.accountedFor(s.now, v.GetSite()) {
			s.visitors = append(s.visitors, v)
		}
	}
	// Those who are new have no id yet, and go last.
	slices.SortStableFunc(s.visitors, func(a, b *rpb.Visitor) int {
		return cmp.Compare(cmp.Or(a.GetId(), math.MaxUint32), cmp.Or(b.GetId(), math.MaxUint32))
	})
	var listed []*rpb.Visitor
	id, waiting := max(s.roster.lastVisitor, math.MaxUint16), 0
	for _, v := range s.visitors {
		if v.GetWaiting() {
			waiting++
		}
		switch {
		case slices.Contains(s.entry.GetBanned(), v.GetId()) && v.GetId() != 0:
			s.mayVisit = true
		case v.GetId() != 0:
			listed = append(listed, v)
		case v.GetWaiting() && waiting > maxWaiting:
			s.refuse(v.GetSite(), v.GetToken())
		default:
			id++
			v.Id, listed = id, append(listed, v)
		}
	}
	switch {
	case slices.EqualFunc(listed, s.roster.visitors, func(a, b *rpb.Visitor) bool { return proto.Equal(a, b) }):
	case s.mayVisit:
		s.entry.Visitors = &rpb.Visitors{All: listed}
	default:
		s.unsettled = true
	}
}
