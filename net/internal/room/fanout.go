package room

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/limit"
	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// partSize keeps poses flowing between the pieces of a snapshot.
	partSize = 32 << 10
	// snapshotAge is the most frames that a joiner has to catch up on, beyond those on their way.
	snapshotAge = 50

	// The field numbers of ServerMessage.parts and Part.data.
	partsField    = 7
	partDataField = 4
)

// fanout serves this relay's clients. It only reads the log, and reaches the arbiter through attendance and submit.
type fanout struct {
	*env
	log          *replication
	attendance   *attendance
	submit       func(*rpb.Submit)
	streams      *streamLane
	keys         invite.Keys
	playerHosted bool
	// movedTo is the invite of the room that replaces this one, by whether it is for a host.
	movedTo map[bool]string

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

	flushAt int64
	// linksAt is when some client's datagrams next need attention.
	linksAt int64
	// pairing means that frames are written two at a time.
	pairing bool
}

func (f *fanout) recorded(entry *rpb.Entry) {
	f.holdCues(entry.GetFrame())
	if changesRoster(entry) || f.unserved {
		f.serveAll()
	}
}

func (f *fanout) dismissWelcomed() {
	f.closeGuests(worldChanged, func(g *Guest) bool { return g.welcomed })
}

// refuseFull takes the tokens for which the arbiter found no place.
func (f *fanout) refuseFull(tokens [][]byte) {
	for _, token := range tokens {
		if g := f.tokens[string(token)]; g != nil && !g.welcomed {
			f.close(g, f.full(g))
		}
	}
	if f.unserved {
		f.serveAll()
	}
}

// serveAll brings each client into line with the roster.
func (f *fanout) serveAll() {
	f.unserved = false
	if len(f.guests) == 0 {
		return
	}
	statuses, path := map[bool]*pb.RoomStatus{false: f.status(false), true: f.status(true)}, f.log.pathToArbiter()
	for _, g := range f.guests {
		if f.log.synced() {
			f.checkPlace(g)
		}
		if g.welcomed && !g.dropped {
			f.sendStatus(g, statuses[g.host], path)
			f.sendSnapshot(g)
		}
		f.unserved = f.unserved || g.next == 0 && !g.dropped && !g.waiting
	}
}

// place is a seat, or an observer's entry among the visitors.
type place interface {
	GetSite() string
	GetConnection() uint32
}

// checkPlace welcomes or closes a client as the roster says. Nobody hears the room who is not in the roster.
func (f *fanout) checkPlace(g *Guest) {
	var seat *rpb.Seat
	var held place
	if g.hello.GetObserver() {
		if v := f.log.roster.visitor(g.token); v != nil && v.GetObserver() && !v.GetWaiting() {
			held = v
		}
	} else if seat = f.log.roster.byToken[string(g.token)]; seat != nil {
		held = seat
	}
	// A roster that is behind the arbiter's may neither welcome a client nor turn it away.
	switch connection := g.hello.GetConnection(); {
	case held == nil && g.welcomed && f.log.roster.access.judge(g.claim(0)) == isBanned:
		f.close(g, refusals[isBanned])
	case g.welcomed && (held == nil || seat.GetPlayer() != g.player):
		f.close(g, seatLost)
	case held != nil && held.GetConnection() > connection:
		f.close(g, replaced)
	case g.welcomed || !f.log.live():
	case held == nil:
		f.holdAtDoor(g)
	case held.GetSite() == f.Site && held.GetConnection() == connection && !seat.GetAway():
		f.welcome(g, seat)
	}
}

// holdAtDoor refuses a client that has no place, or tells it to wait, if the host has said so.
func (f *fanout) holdAtDoor(g *Guest) {
	verdict := f.log.roster.access.judge(g.claim(0))
	if refusal := refusals[verdict]; refusal != nil {
		f.close(g, refusal)
	}
	if g.waiting = verdict == mustWait; !g.waiting {
		return
	}
	if g.waitedAt = f.now; g.hello.GetCanWait() && g.reminders.pass(f.now, waitingEvery) {
		g.down.apart(wire.Encode(&pb.ServerMessage{Waiting: true}), nil)
		g.down.flush()
	}
}

func (f *fanout) welcome(g *Guest, seat *rpb.Seat) {
	g.welcomed, g.waiting, g.player, g.sequence, g.heardAt = true, false, seat.GetPlayer(), seat.GetSequence(), f.now
	welcome := &pb.Welcome{Player: g.player, Site: f.Site, Sequence: g.sequence, Simulation: g.simulation, Host: g.host, Relays: f.otherRelays(), PlayerHosted: f.playerHosted, Video: true}
	g.down.order(wire.Encode(&pb.ServerMessage{Welcome: welcome}))
	f.sendStatus(g, f.status(g.host), f.log.pathToArbiter())
	if g.simulation != pb.Simulation_SIMULATION_NONE {
		sendParts(g, &pb.Part{Kind: pb.PartKind_PART_KIND_WORLD}, f.log.world)
	}
	g.listener = f.streams.hub.Listen(g.player, g.down)
	g.listener.Host = g.host
	f.restart(g)
	f.chooseTransport(g)
	f.Logger.Info("joined", "player", g.player, "name", g.hello.GetName(), "connection", g.hello.GetConnection())
}

// otherRelays lists their addresses, the nearest first.
func (f *fanout) otherRelays() (addresses []string) {
	for _, site := range f.Outlet.Map().Nearest(f.Site) {
		addresses = append(addresses, site.Addresses...)
	}
	return addresses[:min(len(addresses), invite.MaxAddresses)]
}

// restart makes a client wait for a snapshot.
func (f *fanout) restart(g *Guest) {
	g.next, g.oldestSnapshot, f.unserved = 0, max(f.log.last.GetTick(), snapshotAge)-snapshotAge, true
	g.saving.unsaved = nil
	f.restartViews(g)
}

func (f *fanout) restartGuests() {
	f.released, f.cues = f.log.last.GetTick(), nil
	for _, g := range f.guests {
		if g.welcomed {
			f.restart(g)
		}
	}
}

func (f *fanout) sendSnapshot(g *Guest) {
	if g.reloadWanted && f.log.synced() && g.reloads.Take(f.now, limit.Reloads, 1) {
		g.reloadWanted = false
		f.restart(g)
	}
	if g.next != 0 || !f.log.synced() {
		return
	}
	last, state := f.log.last, []byte(nil)
	if g.simulation == pb.Simulation_SIMULATION_UNSPECIFIED {
		if last, state = f.log.base.GetLast(), f.log.base.GetState(); last.GetTick() < g.oldestSnapshot || len(state) == 0 {
			f.log.askForCheckpoint()
			return
		}
	}
	sequence := f.log.roster.seats[g.player].GetSequence()
	sendParts(g, &pb.Part{Kind: pb.PartKind_PART_KIND_SNAPSHOT, Epoch: last.GetEpoch(), Tick: last.GetTick(), Sequence: sequence}, state)
	g.next = last.GetTick() + 1
	f.sendFrames(g)
	g.down.flush()
}

func sendParts(g *Guest, part *pb.Part, data []byte) {
	part.Total = uint32(len(data))
	for offset := 0; offset == 0 || offset < len(data); offset += partSize {
		part.Offset = uint32(offset)
		piece := data[offset:min(len(data), offset+partSize)]
		// All but the data is encoded here, so that clients share one copy of that.
		fields := protowire.AppendVarint(protowire.AppendTag(wire.Encode(part), partDataField, protowire.BytesType), uint64(len(piece)))
		head := protowire.AppendVarint(protowire.AppendTag(nil, partsField, protowire.BytesType), uint64(len(fields)+len(piece)))
		g.down.apart(append(head, fields...), piece)
	}
}

func (f *fanout) sendFrames(g *Guest) {
	for ; g.next != 0 && g.next <= f.released; g.next++ {
		rec := f.log.at(g.next)
		if rec == nil {
			f.restart(g)
			return
		}
		g.longestDelay = max(g.longestDelay, int64(rec.entry.GetFrame().GetDelayUs()))
		// Frames go at most two at a time. Older ones are those that the client asked for again.
		if g.next+1 >= f.released {
			g.oldestSent = max(g.oldestSent, order.Age(rec.entry.GetFrame(), f.log.time()))
		}
		g.down.timely(rec.frame(), f.spare(g, firstDue(rec.entry.GetFrame())))
	}
}

// firstDue is when the first of a frame's inputs is due, or else what its step makes happen.
func firstDue(frame *pb.Frame) int64 {
	stamp := frame.GetStartUs() + order.Tick
	if inputs := frame.GetInputs(); len(inputs) > 0 {
		stamp = inputs[0].GetStampUs()
	}
	return stamp + int64(frame.GetDelayUs())
}

// spare is by how much something that is sent now may be held up, and still reach a client before it is due.
func (f *fanout) spare(g *Guest, due int64) int64 { return due - f.log.time() - g.uplink.Leg }

func (f *fanout) status(host bool) *pb.RoomStatus {
	status := &pb.RoomStatus{Model: f.log.model().Name, Arbiter: f.term.GetArbiter(), Stalled: f.log.stalled, Conditions: f.log.conditions()}
	status.MovedTo = f.movedTo[host]
	status.SetDelayUs, status.Pinned = f.log.setDelay()
	// The last frame may be of the conditions before.
	status.DelayUs = uint32(f.log.newDelay().Value())
	if f.log.roster != nil {
		f.log.roster.describe(status, host)
	}
	if number := f.log.inviteNumber(); number > 0 {
		status.Key = f.keys.Key(number)
	}
	return status
}

func (f *fanout) sendStatus(g *Guest, status *pb.RoomStatus, path int64) {
	status.NeededDelayUs = uint32((g.need(path) - int64(f.log.last.GetLagUs()) + 500) / 1000 * 1000)
	if encoded := wire.Encode(&pb.ServerMessage{Status: status}); !bytes.Equal(encoded, g.status) {
		g.status = encoded
		g.down.apart(encoded, nil)
		f.flushSoon()
	}
}

func (f *fanout) takeCheck(check *pb.Check) {
	f.check = check
	f.flushSoon()
}

// dueCheck returns the waiting check, encoded, once its frame has been released.
func (f *fanout) dueCheck() []byte {
	check := f.check
	if check == nil || check.GetTick() > f.released {
		return nil
	}
	f.check = nil
	return wire.Encode(&pb.ServerMessage{Checks: []*pb.Check{check}})
}
