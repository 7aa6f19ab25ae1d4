package room

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/limit"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// partSize keeps poses flowing between the pieces of a snapshot.
	partSize = 32 << 10
	// snapshotAge is the most frames that a joiner has to catch up on, beyond those on their way.
	snapshotAge = 50

	// ServerMessage.parts and Part.data.
	partsField    = 7
	partDataField = 4
)

// serving is the order lane to this relay's clients.
type serving struct {
	guests []*Guest
	tokens map[string]*Guest
	// unserved means that some guest waits for a welcome or a snapshot.
	unserved bool
	// released is the last tick that clients may be sent.
	released uint64
	// followers counts the runs of views that have been asked for.
	followers uint64
	// cues are rumbles that wait for their due time, earliest first.
	cues  []cue
	check *pb.Check
}

// serveAll brings each client into line with the roster.
func (r *Room) serveAll() {
	r.unserved = false
	if len(r.guests) == 0 {
		return
	}
	statuses, path := map[bool]*pb.RoomStatus{false: r.status(false), true: r.status(true)}, r.pathToArbiter()
	for _, g := range r.guests {
		if r.synced() {
			r.checkPlace(g)
		}
		if g.welcomed && !g.dropped {
			r.sendStatus(g, statuses[g.host], path)
			r.sendSnapshot(g)
		}
		r.unserved = r.unserved || g.next == 0 && !g.dropped && !g.waiting
	}
}

// place is a seat, or an observer's entry among the visitors.
type place interface {
	GetSite() string
	GetConnection() uint32
}

// checkPlace welcomes or closes a client as the roster says. Nobody hears the room who is not in the roster.
func (r *Room) checkPlace(g *Guest) {
	var seat *rpb.Seat
	var held place
	if g.hello.GetObserver() {
		if v := r.roster.visitor(g.token); v != nil && v.GetObserver() && !v.GetWaiting() {
			held = v
		}
	} else if seat = r.roster.byToken[string(g.token)]; seat != nil {
		held = seat
	}
	// A roster that is behind the arbiter's may neither welcome a client nor turn it away.
	live := r.timeKnown() && !r.resting && r.stalled == "" && r.last.GetEpoch() == r.term.GetEpoch() && r.last.GetTick() >= r.sealed
	switch connection := g.hello.GetConnection(); {
	case held == nil && g.welcomed && r.roster.access.judge(g.claim(0)) == isBanned:
		r.close(g, refusals[isBanned])
	case g.welcomed && (held == nil || seat.GetPlayer() != g.player):
		r.close(g, seatLost)
	case held != nil && held.GetConnection() > connection:
		r.close(g, replaced)
	case g.welcomed || !live:
	case held == nil:
		r.holdAtDoor(g)
	case held.GetSite() == r.Site && held.GetConnection() == connection && !seat.GetAway():
		r.welcome(g, seat)
	}
}

// holdAtDoor refuses a client that has no place, or tells it to wait, if the host has said so.
func (r *Room) holdAtDoor(g *Guest) {
	verdict := r.roster.access.judge(g.claim(0))
	if refusal := refusals[verdict]; refusal != nil {
		r.close(g, refusal)
	}
	if g.waiting = verdict == mustWait; !g.waiting {
		return
	}
	if g.waitedAt = r.now; g.hello.GetCanWait() && g.reminders.pass(r.now, waitingEvery) {
		g.link.Apart(wire.Encode(&pb.ServerMessage{Waiting: true}), nil)
		g.link.Flush()
	}
}

func (r *Room) welcome(g *Guest, seat *rpb.Seat) {
	g.welcomed, g.waiting, g.player, g.sequence, g.heardAt = true, false, seat.GetPlayer(), seat.GetSequence(), r.now
	welcome := &pb.Welcome{Player: g.player, Site: r.Site, Sequence: g.sequence, Simulation: g.simulation, Host: g.host, Relays: r.otherRelays(), PlayerHosted: r.PlayerHosted}
	g.link.Order(wire.Encode(&pb.ServerMessage{Welcome: welcome}))
	r.sendStatus(g, r.status(g.host), r.pathToArbiter())
	if g.simulation != pb.Simulation_SIMULATION_NONE {
		sendParts(g, &pb.Part{Kind: pb.PartKind_PART_KIND_WORLD}, r.World)
	}
	g.listener = r.hub.Listen(g.player, g.link)
	r.restart(g)
	r.Logger.Info("joined", "player", g.player, "name", g.hello.GetName(), "connection", g.hello.GetConnection())
}

// otherRelays lists their addresses, the nearest first.
func (r *Room) otherRelays() (addresses []string) {
	known := r.Outlet.Map()
	for _, site := range known.Nearest(r.Site) {
		addresses = append(addresses, site.Addresses...)
	}
	return addresses[:min(len(addresses), invite.MaxAddresses)]
}

// restart makes a client wait for a snapshot.
func (r *Room) restart(g *Guest) {
	g.next, g.oldestSnapshot, r.unserved = 0, max(r.last.GetTick(), snapshotAge)-snapshotAge, true
	r.restartViews(g)
}

func (r *Room) restartGuests() {
	r.released, r.cues = r.last.GetTick(), nil
	for _, g := range r.guests {
		if g.welcomed {
			r.restart(g)
		}
	}
}

func (r *Room) sendSnapshot(g *Guest) {
	if g.reloadWanted && r.synced() && g.reloads.Take(r.now, limit.Reloads, 1) {
		g.reloadWanted = false
		r.restart(g)
	}
	if g.next != 0 || !r.synced() {
		return
	}
	last, state := r.last, []byte(nil)
	if g.simulation == pb.Simulation_SIMULATION_UNSPECIFIED {
		if last, state = r.base.GetLast(), r.base.GetState(); last.GetTick() < g.oldestSnapshot || len(state) == 0 {
			r.askForCheckpoint()
			return
		}
	}
	sequence := r.roster.seats[g.player].GetSequence()
	sendParts(g, &pb.Part{Kind: pb.PartKind_PART_KIND_SNAPSHOT, Epoch: last.GetEpoch(), Tick: last.GetTick(), Sequence: sequence}, state)
	g.next = last.GetTick() + 1
	r.sendFrames(g)
	g.link.Flush()
}

func sendParts(g *Guest, part *pb.Part, data []byte) {
	part.Total = uint32(len(data))
	for offset := 0; offset == 0 || offset < len(data); offset += partSize {
		part.Offset = uint32(offset)
		piece := data[offset:min(len(data), offset+partSize)]
		// All but the data is encoded here, so that clients share one copy of that.
		fields := protowire.AppendVarint(protowire.AppendTag(wire.Encode(part), partDataField, protowire.BytesType), uint64(len(piece)))
		head := protowire.AppendVarint(protowire.AppendTag(nil, partsField, protowire.BytesType), uint64(len(fields)+len(piece)))
		g.link.Apart(append(head, fields...), piece)
	}
}

func (r *Room) sendFrames(g *Guest) {
	for ; g.next != 0 && g.next <= r.released; g.next++ {
		rec := r.at(g.next)
		if rec == nil {
			r.restart(g)
			return
		}
		g.longestDelay = max(g.longestDelay, int64(rec.entry.GetFrame().GetDelayUs()))
		// Frames go at most two at a time. Older ones are those that the client asked for again.
		if g.next+1 >= r.released {
			g.oldestSent = max(g.oldestSent, r.Time()-rec.entry.GetFrame().GetStartUs())
		}
		g.link.Order(rec.frame())
	}
}

func (r *Room) status(host bool) *pb.RoomStatus {
	status := &pb.RoomStatus{Model: r.model().Name, Arbiter: r.term.GetArbiter(), Stalled: r.stalled, Conditions: r.conditions()}
	status.SetDelayUs, status.Pinned = r.setDelay()
	// The last frame may be of the conditions before.
	status.DelayUs = uint32(r.newDelay().Value())
	if r.roster != nil {
		r.roster.describe(status, host)
	}
	if number := r.inviteNumber(); number > 0 {
		status.Key = r.Keys.Key(number)
	}
	return status
}

func (r *Room) sendStatus(g *Guest, status *pb.RoomStatus, path int64) {
	status.NeededDelayUs = uint32((g.need(path) + 500) / 1000 * 1000)
	if encoded := wire.Encode(&pb.ServerMessage{Status: status}); !bytes.Equal(encoded, g.status) {
		g.status = encoded
		g.link.Apart(encoded, nil)
		r.flushSoon()
	}
}

func (r *Room) takeCheck(check *pb.Check) {
	r.check = check
	r.flushSoon()
}

// dueCheck returns the waiting check, encoded, once its frame has been released.
func (r *Room) dueCheck() []byte {
	check := r.check
	if check == nil || check.GetTick() > r.released {
		return nil
	}
	r.check = nil
	return wire.Encode(&pb.ServerMessage{Checks: []*pb.Check{check}})
}
