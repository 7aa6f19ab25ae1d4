// Package room is one relay's part in one room: its clients' seats, its copy of
// the order, and, when its turn comes, the arbiter's work.
//
// A Room has no socket, goroutine or clock. Its caller passes the time in, calls
// Advance at Next, and carries out what comes through the Outlet, so a simulation
// on virtual time drives the same code as a relay. Times are microseconds of the
// relay's own clock, unless they are called room time.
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
	"github.com/tandem-vr/tandem/net/machine"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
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
	// Kept is what Parting returned when this relay last stopped.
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

// Room is not safe for concurrent use.
type Room struct {
	Config
	now, beatAt int64
	// local are messages from this relay to itself.
	local []*rpb.Envelope

	term *rpb.Term
	// arbiter is nil unless this relay is the term's, and has begun.
	arbiter *arbiter
	// led is the last epoch that this relay began.
	led uint64
	// heardAt is when the arbiter last spoke.
	heardAt int64
	// stalled says why no frames are coming.
	stalled                   string
	resting, active, draining bool
	estimate                  clock.Estimator

	history
	copying
	attending
	electing
	inheriting
	serving
	streaming
	flushing
}

// New returns a relay's part in a room.
func New(now int64, config Config) *Room {
	r := &Room{Config: config, now: now, term: new(rpb.Term), resting: true}
	r.hub, r.flushAt, r.publishAt = stream.NewHub(config.Counts), Never, Never
	r.tokens = map[string]*Guest{}
	if config.Kept != nil {
		r.restore(config.Kept)
		r.Kept = nil
	}
	if config.Founder != "" {
		r.term = &rpb.Term{Epoch: 1, Arbiter: config.Founder}
		if config.Founder == config.Site {
			r.lead()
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
	next := min(r.beatAt, r.attendAt, r.flushAt, r.publishAt)
	if r.poll != nil {
		next = min(next, r.poll.endsAt)
	}
	if r.arbiter != nil {
		next = min(next, r.ownTime(r.nextSeal()))
	}
	return min(next, r.ownTime(r.nextRelease()))
}

// Advance does what is due.
func (r *Room) Advance(now int64) {
	r.begin(now)
	defer r.settle()
	if !r.active {
		return
	}
	if r.arbiter != nil {
		r.seal()
	}
	if r.poll != nil && r.now >= r.poll.endsAt {
		r.endPoll()
	}
	if r.now >= r.beatAt {
		r.beatAt = r.now + beatEvery
		r.beat()
	}
	if r.now >= r.attendAt {
		r.attend()
	}
	if r.now >= r.publishAt {
		r.publish()
	}
	if r.now >= r.flushAt || r.Time() >= r.nextRelease() {
		r.flush()
	}
}

func (r *Room) beat() {
	if r.arbiter != nil {
		r.preside()
	} else {
		r.catchUp()
		r.repeatHandover()
		r.watchArbiter()
	}
	r.watchGuests()
	r.choosePairing()
}

// begin starts every call from outside.
func (r *Room) begin(now int64) {
	if r.active && now-r.now > ownStall {
		r.heardAt, r.poll = now, nil
		if r.arbiter != nil {
			r.arbiter.members.excuse(now - r.now)
		}
		for _, g := range r.guests {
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
	active := !r.resting || r.Eager || len(r.guests) > 0 || len(r.leaving)+len(r.commands) > 0 || r.handing != nil
	if active && !r.active {
		r.heardAt, r.beatAt, r.attendAt = r.now, r.now, r.now
		r.estimate = clock.Estimator{}
	}
	r.active = active
}

// Time returns room time as of the last call.
func (r *Room) Time() int64 { return r.roomTime(r.now) }

func (r *Room) roomTime(now int64) int64 {
	if r.arbiter != nil {
		return now + r.arbiter.offset
	}
	return r.estimate.Remote(now)
}

func (r *Room) ownTime(roomTime int64) int64 {
	if roomTime == Never {
		return Never
	}
	return roomTime - r.Time() + r.now
}

func (r *Room) timeKnown() bool { return r.arbiter != nil || r.estimate.Settled() }

func (r *Room) pathToArbiter() int64 {
	if path := r.Outlet.Map().Path(r.Site, r.term.GetArbiter()); path != mesh.Unknown {
		return path
	}
	return r.estimate.RoundTrip() / 2
}

func (r *Room) mark(stage machine.Stage, kind string, sender uint32, sequence uint64) {
	if r.Probe != nil {
		r.Probe(machine.Mark{Stage: stage, Kind: kind, Sender: sender, Sequence: sequence})
	}
}
