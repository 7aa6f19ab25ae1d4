// Package room is one relay's part in one room: its clients' seats, its copy of
// the order, and, when its turn comes, the arbiter's work.
//
// A Room has no socket, goroutine or clock. Its caller passes the time in, calls
// Advance at Next, and carries out what comes through the Outlet, so a simulation
// on virtual time drives the same code as a relay. Times are microseconds of the
// relay's own clock, unless they are called room time.
//
// It has four parts:
//
//   - replication keeps this relay's copy of the order equal to the arbiter's.
//   - failover decides which relay is the arbiter, and runs the arbiter while that is this one.
//   - fanout serves this relay's clients from the copy. It knows nothing of failover.
//   - attendance tells the arbiter who those clients are, and what they ask for.
//
// Every message may be lost. A member therefore says what it wants until it sees
// that in the order, and the arbiter makes the roster match what members say.
package room

import (
	"log/slog"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/mesh"
	"github.com/tandem-vr/tandem/net/internal/stream"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// Never is the time of something that is not due.
const Never = stream.Never

const (
	// beatEvery paces attendance and every timeout, while a room is in use.
	beatEvery = 200_000
	// ownStall is a gap between calls that only a stall of this relay explains.
	// The silence of others during it says nothing about them.
	ownStall = 2 * beatEvery
)

// Everyone addresses all the other relays.
const Everyone = ""

// Outlet is how a Room acts. No method may block or call back into the Room.
type Outlet interface {
	Send(to string, message *rpb.Envelope)
	// Bid tries a compare-and-set in the store, and is answered by Room.Decided.
	Bid(Bid)
	// Simulate queues a job for the room's Simulator, whose results go to Room.Simulated.
	Simulate(Job)
	// Save stores a checkpoint, if Room.MaySave then agrees.
	Save(*rpb.Checkpoint)
	Map() *mesh.Map
}

// Config describes a Room.
type Config struct {
	Site, ID string
	Spec     *rpb.Spec
	// World is the spec's world. If it is nil, it comes from the arbiter or the store.
	World []byte
	// Kept is what ShutdownCheckpoint returned when this relay last stopped.
	Kept *rpb.Checkpoint
	// Founder arbitrates the first epoch without asking the store.
	Founder string
	// Eager finds an arbiter before anybody joins.
	Eager bool
	// Keys make the key of each new invite.
	Keys invite.Keys
	// PlayerHosted means that the relay stops when the room's host leaves.
	PlayerHosted bool

	Outlet Outlet
	Counts *tally.Counts
	Logger *slog.Logger
	Probe  func(machine.Mark)
}

// Room hands each call and message to the part that it concerns. It is not safe for concurrent use.
type Room struct {
	*env
	log        *replication
	failover   *failover
	attendance *attendance
	fanout     *fanout
	beatAt     int64
}

// New returns a relay's part in a room.
func New(now int64, config Config) *Room {
	e := &env{
		Site: config.Site, ID: config.ID, Outlet: config.Outlet, Counts: config.Counts, Logger: config.Logger, Probe: config.Probe,
		now: now, term: new(rpb.Term),
	}
	log := &replication{env: e, spec: config.Spec, world: config.World, resting: true}
	attendance := &attendance{env: e, log: log}
	failover := &failover{env: e, log: log, eager: config.Eager, termChanged: attendance.dueNow}
	fanout := &fanout{
		env: e, log: log, attendance: attendance, submit: failover.submit,
		keys: config.Keys, playerHosted: config.PlayerHosted, tokens: map[string]*Guest{}, flushAt: Never, linksAt: Never,
	}
	fanout.streams = &streamLane{env: e, log: log, fanout: fanout, hub: stream.NewHub(config.Counts), publishAt: Never}
	log.reader = fanout
	r := &Room{env: e, log: log, failover: failover, attendance: attendance, fanout: fanout}
	if config.Kept != nil {
		log.restore(config.Kept)
		// The store hands out epochs, but this one is used even if the store has been wiped.
		failover.led, fanout.released = log.last.GetEpoch(), log.last.GetTick()
	}
	if config.Founder != "" {
		e.term = &rpb.Term{Epoch: 1, Arbiter: config.Founder}
		if config.Founder == config.Site {
			failover.lead()
		}
	}
	r.settle()
	return r
}

// Next returns when Advance is next due.
func (r *Room) Next() int64 {
	if !r.active {
		return Never
	}
	return min(r.beatAt, r.attendance.attendAt, r.failover.next(), r.fanout.next())
}

// Advance does what is due.
func (r *Room) Advance(now int64) {
	r.begin(now)
	defer r.settle()
	if !r.active {
		return
	}
	r.failover.advance()
	if r.now >= r.beatAt {
		r.beatAt = r.now + beatEvery
		r.failover.beat()
		r.fanout.watchGuests()
		r.fanout.choosePairing()
	}
	if r.now >= r.attendance.attendAt {
		r.attendance.report(r.fanout.guests)
	}
	r.fanout.advance()
}

// begin starts every call from outside.
func (r *Room) begin(now int64) {
	if r.active && now-r.now > ownStall {
		r.failover.discountStall(now)
		for _, g := range r.fanout.guests {
			g.heardAt += now - r.now
		}
	}
	r.now = max(r.now, now)
}

// settle ends every call from outside.
func (r *Room) settle() {
	for i := 0; i < len(r.local); i++ {
		r.receive(r.local[i])
	}
	clear(r.local)
	r.local = r.local[:0]
	active := !r.log.resting || r.failover.eager || len(r.fanout.guests) > 0 || r.attendance.pending() || r.failover.handover.outgoing != nil
	if active && !r.active {
		r.log.heardAt, r.beatAt, r.attendance.attendAt = r.now, r.now, r.now
		r.log.estimate = clock.Estimator{}
	}
	r.active = active
}

// Admit takes a client whose hello has passed CheckHello and whose key is right.
// The client is welcomed or refused through its link, once the arbiter has answered.
func (r *Room) Admit(now int64, hello *pb.Hello, host bool, link Link) *Guest {
	r.begin(now)
	defer r.settle()
	return r.fanout.admit(hello, host, link)
}

// Drop forgets a client whose connection has ended. Its seat is kept for a while.
func (r *Room) Drop(now int64, g *Guest) {
	r.begin(now)
	r.fanout.drop(g)
	r.settle()
}

// Dismiss closes every client's connection.
func (r *Room) Dismiss(refusal *wire.Refusal) {
	r.fanout.closeGuests(refusal, func(*Guest) bool { return true })
}

// Forward tells this relay's clients, now and once they are welcomed, where the room has moved to.
func (r *Room) Forward(now int64, guestInvite, hostInvite string) {
	r.begin(now)
	defer r.settle()
	r.fanout.movedTo = map[bool]string{false: guestInvite, true: hostInvite}
	r.fanout.serveAll()
}

// Handle takes a message that has passed CheckMessage, and that arrived at now.
// It keeps no reference to a pose. For a packet, it returns the limit.Cost of the new messages in it.
func (r *Room) Handle(now int64, g *Guest, message *pb.ClientMessage) (units int) {
	r.begin(now)
	defer r.settle()
	if r.fanout.takeMessage(now, g, message); message.GetPacket() == nil || g.dropped {
		return 0
	}
	return r.fanout.takePacket(now, g, message.GetPacket())
}

// RoundTrip takes the time that the relay measured to a client and back, over its WebSocket.
func (r *Room) RoundTrip(now int64, g *Guest, length int64) {
	r.begin(now)
	r.fanout.takeRoundTrip(g, length)
}

// Drain sends this relay's clients elsewhere, and starts handing the room over.
func (r *Room) Drain(now int64) {
	r.begin(now)
	defer r.settle()
	r.draining, r.failover.eager, r.beatAt = true, false, r.now
	if r.failover.arbiter != nil {
		// A later release cannot replay frames, so the last checkpoint must be fresh.
		r.failover.arbiter.saveAt = r.now
	}
	r.Dismiss(r.fanout.stopping())
}

// Drained says whether stopping this relay now would cost the room nothing.
func (r *Room) Drained() bool { return r.failover.drained() }

// Decided takes the store's answer to a bid.
func (r *Room) Decided(now int64, d Decision) {
	r.begin(now)
	defer r.settle()
	r.failover.decided(d)
}

// Simulated takes what the simulator made of a job.
func (r *Room) Simulated(now int64, result Result) {
	r.begin(now)
	defer r.settle()
	if a := r.failover.arbiter; a != nil && result.Epoch == r.term.GetEpoch() {
		a.simulated(result)
	}
}

// MaySave takes the store's term, read just before a save. An arbiter that was
// succeeded, and whose successor has since lost its memory, learns of it only here.
func (r *Room) MaySave(now int64, stored *rpb.Term) bool {
	r.begin(now)
	defer r.settle()
	return r.failover.maySave(stored)
}

// ShutdownCheckpoint returns all that this relay has of the room, or nil if that is nothing.
func (r *Room) ShutdownCheckpoint() *rpb.Checkpoint {
	if r.log.base == nil {
		return nil
	}
	checkpoint := withWorld(r.log.base, nil)
	checkpoint.Spec, checkpoint.Entries = r.log.spec, r.log.sinceBase()
	return checkpoint
}
