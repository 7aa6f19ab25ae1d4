package room

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/feeds"
	"github.com/tandem-vr/tandem/net/internal/stream"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

// roster says who is in the room after some frame, who may come in, and under what conditions
// they play. It follows from the entries alone, so whichever relay succeeds already has it.
type roster struct {
	seats   map[uint32]*rpb.Seat
	byToken map[string]*rpb.Seat
	// visitors are shared with entries, so they are replaced and never changed.
	visitors                []*rpb.Visitor
	lastPlayer, lastVisitor uint32
	access                  access
	// presenter is a seated player, or 0.
	presenter uint32
	// commands are the ids of the latest that were carried out.
	commands   []uint64
	conditions *pb.Conditions
	// feeds are worked out from the seats when they are first asked for.
	feeds *feeds.On
}

func newRoster(stored *rpb.Roster) *roster {
	r := &roster{
		seats: map[uint32]*rpb.Seat{}, byToken: map[string]*rpb.Seat{}, visitors: stored.GetVisitors(),
		lastPlayer: stored.GetLastPlayer(), lastVisitor: stored.GetLastVisitor(), presenter: stored.GetPresenter(),
		commands: slices.Clone(stored.GetCommands()), conditions: stored.GetConditions(),
		access: access{
			locked: stored.GetLocked(), waitingRoom: stored.GetWaitingRoom(), invite: stored.GetInvite(),
			banned: slices.Clone(stored.GetBanned()), passes: slices.Clone(stored.GetPasses()), muted: slices.Clone(stored.GetMuted()),
			addingRestricted: stored.GetAddingRestricted(), adders: slices.Clone(stored.GetAdders()),
		},
	}
	for _, seat := range stored.GetSeats() {
		r.put(proto.CloneOf(seat))
	}
	return r
}

func (r *roster) stored() *rpb.Roster {
	a := &r.access
	return proto.CloneOf(&rpb.Roster{
		Seats: r.sorted(), Visitors: r.visitors, LastPlayer: r.lastPlayer, LastVisitor: r.lastVisitor, Commands: r.commands, Conditions: r.conditions,
		Locked: a.locked, WaitingRoom: a.waitingRoom, Invite: a.invite, Banned: a.banned, Passes: a.passes, Muted: a.muted,
		AddingRestricted: a.addingRestricted, Adders: a.adders, Presenter: r.presenter,
	})
}

// sorted returns the seats by player.
func (r *roster) sorted() []*rpb.Seat {
	return slices.SortedFunc(maps.Values(r.seats), func(a, b *rpb.Seat) int { return cmp.Compare(a.GetPlayer(), b.GetPlayer()) })
}

// visitor returns nil if there is none with the token.
func (r *roster) visitor(token []byte) *rpb.Visitor {
	for _, v := range r.visitors {
		if bytes.Equal(v.GetToken(), token) {
			return v
		}
	}
	return nil
}

// person returns the seat or visitor that an id names, or nil.
func (r *roster) person(id uint32) person {
	if seat := r.seats[id]; seat != nil {
		return seat
	}
	for _, v := range r.visitors {
		if v.GetId() == id {
			return v
		}
	}
	return nil
}

func (r *roster) put(seat *rpb.Seat) {
	r.remove(seat.GetPlayer())
	r.seats[seat.GetPlayer()], r.byToken[string(seat.GetToken())] = seat, seat
}

func (r *roster) remove(player uint32) {
	delete(r.byToken, string(r.seats[player].GetToken()))
	delete(r.seats, player)
}

// changesRoster says whether an entry holds more than a frame, or a Share.
func changesRoster(entry *rpb.Entry) bool {
	return len(entry.GetSeats())+len(entry.GetVacated())+len(entry.GetCommands()) > 0 || entry.GetVisitors() != nil || entry.GetConditions() != nil ||
		slices.ContainsFunc(entry.GetFrame().GetInputs(), isShare)
}

func (r *roster) apply(entry *rpb.Entry) {
	if changesRoster(entry) {
		r.feeds = nil
	}
	if entry.GetConditions() != nil {
		r.conditions = entry.GetConditions()
	}
	for _, id := range entry.GetBanned() {
		if p := r.person(id); p != nil {
			r.access.ban(p)
		}
	}
	for _, player := range entry.GetVacated() {
		if r.remove(player); player == r.presenter {
			r.presenter = 0
		}
	}
	for _, changed := range entry.GetSeats() {
		seat, before := proto.CloneOf(changed), r.seats[changed.GetPlayer()]
		seat.Sequence, seat.Feeds = before.GetSequence(), before.GetFeeds()
		if before == nil {
			r.lastPlayer = seat.GetPlayer()
			r.access.entered(seat)
		}
		r.put(seat)
	}
	if entry.GetVisitors() != nil {
		r.setVisitors(entry.GetVisitors().GetAll())
	}
	for _, command := range entry.GetCommands() {
		r.obey(command)
	}
	for _, in := range entry.GetFrame().GetInputs() {
		if seat := r.seats[in.GetPlayer()]; seat != nil {
			seat.Sequence = cmp.Or(in.GetSequence(), seat.GetSequence())
			r.followShares(seat, in.GetInput())
		}
	}
}

func (r *roster) setVisitors(visitors []*rpb.Visitor) {
	for _, v := range visitors {
		if r.visitor(v.GetToken()) == nil && !v.GetWaiting() {
			r.access.entered(v)
		}
		r.lastVisitor = max(r.lastVisitor, v.GetId())
	}
	r.visitors = visitors
}

// obey carries out a host's command. Whoever it kicks has been removed by the rest of its entry.
func (r *roster) obey(command *rpb.Command) {
	r.commands = appendBounded(r.commands, command.GetId(), 2*maxCommands)
	a := &r.access
	switch action := command.GetAction(); action {
	case pb.Moderation_MODERATION_MUTE, pb.Moderation_MODERATION_UNMUTE:
		if seat := r.seats[command.GetPlayer()]; seat != nil {
			seat.Muted = action == pb.Moderation_MODERATION_MUTE
			a.setMuted(seat, seat.GetMuted())
		}
	case pb.Moderation_MODERATION_ALLOW_ADDING, pb.Moderation_MODERATION_DISALLOW_ADDING:
		if seat := r.seats[command.GetPlayer()]; seat != nil {
			if a.adders.remove(passOf(seat)); action == pb.Moderation_MODERATION_ALLOW_ADDING {
				a.adders.add(passOf(seat))
			}
		}
	case pb.Moderation_MODERATION_PRESENT:
		if player := command.GetPlayer(); player == 0 || r.seats[player] != nil {
			r.presenter = player
		}
	case pb.Moderation_MODERATION_RESTRICT_ADDING, pb.Moderation_MODERATION_OPEN_ADDING:
		a.addingRestricted = action == pb.Moderation_MODERATION_RESTRICT_ADDING
	case pb.Moderation_MODERATION_ADMIT:
		if p := r.person(command.GetPlayer()); p != nil {
			a.passes.add(passOf(p))
		}
	case pb.Moderation_MODERATION_KICK, pb.Moderation_MODERATION_WAITING_ROOM_ON:
		// Anyone can make a new identity, so a ban alone would not keep them out.
		if !a.waitingRoom {
			a.waitingRoom = true
			r.reissuePasses()
		}
	case pb.Moderation_MODERATION_WAITING_ROOM_OFF:
		a.waitingRoom = false
	case pb.Moderation_MODERATION_LOCK:
		a.locked = true
		r.reissuePasses()
	case pb.Moderation_MODERATION_UNLOCK:
		a.locked = false
	case pb.Moderation_MODERATION_NEW_INVITE:
		a.invite++
		r.reissuePasses()
	case pb.Moderation_MODERATION_UNBAN_ALL:
		a.banned = nil
	}
}

// reissuePasses takes back every pass, and gives one to each player and observer who is in the room now.
func (r *roster) reissuePasses() {
	r.access.passes = nil
	for _, seat := range r.sorted() {
		r.access.passes = append(r.access.passes, passOf(seat))
	}
	for _, v := range r.visitors {
		if !v.GetWaiting() {
			r.access.passes = append(r.access.passes, passOf(v))
		}
	}
}

func (r *roster) mayAdd(seat *rpb.Seat) bool {
	return !r.access.addingRestricted || seat.GetHost() || r.access.adders.has(passOf(seat))
}

// precedence says who is heard when more speak than a listener is sent. The roster may be nil.
func (r *roster) precedence(player uint32) stream.Precedence {
	switch {
	case r == nil || r.seats[player] == nil:
	case player == r.presenter:
		return stream.Presenter
	case r.seats[player].GetHost():
		return stream.Host
	}
	return stream.Guest
}

// permits says whether the host lets a seat's player make an input.
func (r *roster) permits(seat *rpb.Seat, input *pb.Input) bool {
	if input.GetSpotlight() != nil && r.precedence(seat.GetPlayer()) == stream.Guest {
		return false
	}
	if share := input.GetShare(); share.GetOn() {
		return r.mayShare(seat, share.GetFeed())
	}
	return (!seat.GetMuted() || !wire.Speaks(input)) && (!scene.AddsOrDeletes(input) || r.mayAdd(seat))
}

// describe adds to a status what everyone is told, and what only a host is.
func (r *roster) describe(status *pb.RoomStatus, host bool) {
	status.Locked, status.WaitingRoom, status.AddingRestricted = r.access.locked, r.access.waitingRoom, r.access.addingRestricted
	status.Presenter, status.Screens, status.Cameras = r.presenter, r.sharers(pb.Feed_FEED_SCREEN), r.sharers(pb.Feed_FEED_CAMERA)
	for player, seat := range r.seats {
		if seat.GetMuted() {
			status.Muted = append(status.Muted, player)
		}
		if r.access.addingRestricted && r.mayAdd(seat) {
			status.Adders = append(status.Adders, player)
		}
	}
	slices.Sort(status.Muted)
	slices.Sort(status.Adders)
	for _, v := range r.visitors {
		listed := &pb.Visitor{Id: v.GetId(), Name: v.GetName(), Observer: v.GetObserver()}
		if !v.GetWaiting() {
			status.Observers = append(status.Observers, listed)
		} else if host {
			status.Waiting = append(status.Waiting, listed)
		}
	}
	if host {
		status.Banned = uint32(len(r.access.banned))
	}
}
