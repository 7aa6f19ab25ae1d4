package room

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/limit"
	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/stream"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

const (
	// quietAfter is the silence that makes a player away, and silentAfter that which ends the connection.
	quietAfter  = 1_100_000
	silentAfter = 10_000_000
	// seatWithin is how long a joiner waits for a room that has no arbiter. A store may elect for 9 s.
	seatWithin = 15_000_000
	// waitWithin is how long a client that can wait does so for the host. It is told so every waitingEvery.
	waitWithin   = 1_800_000_000
	waitingEvery = 1_000_000
	// MaxObservers is for each room at each relay.
	MaxObservers = 64
	// reportWindow is how many of a client's reports its need is the median of.
	reportWindow = 5
)

var (
	replaced     = wire.Refuse(wire.Replaced, "You have joined this room again from another connection.")
	hostLeft     = wire.Refuse(wire.HostLeft, "The host has left.")
	notLetIn     = wire.Refuse(wire.Locked, "The host has not let you in. Try again when they are ready for you.")
	seatLost     = wire.Refuse(wire.SeatLost, "The room no longer has your seat.")
	worldChanged = wire.Refuse(wire.SeatLost, "The room has a new world.")
	silent       = wire.Refuse(wire.Silent, "Nothing has come from you for 10 seconds.")
	left         = wire.Refuse(wire.Left, "You have left the room.")
)

func (f *fanout) full(g *Guest) *wire.Refusal {
	switch size := f.log.spec.GetSize(); {
	case f.log.synced() && f.log.roster.access.judge(g.claim(0)) == mustWait:
		return wire.Refuse(wire.Full, fmt.Sprintf("%d people are already waiting to be let in. Try again later.", maxWaiting))
	case size == 1:
		return wire.Refuse(wire.Full, "The room is full: its one seat is taken.")
	default:
		return wire.Refuse(wire.Full, fmt.Sprintf("The room is full: all %d seats are taken.", size))
	}
}

func (f *fanout) stopping() *wire.Refusal {
	if f.playerHosted {
		return hostLeft
	}
	return wire.Stopping
}

// Guest is one client of this relay.
type Guest struct {
	down            *downlink
	transport       transport
	cost            limit.Cost
	hello           *pb.Hello
	token, identity []byte
	host            bool
	// invite is the number of the one that it came with.
	invite uint32

	// waiting means that the host has yet to let it in. waitedAt is when that was last so, or else when it came.
	waiting   bool
	waitedAt  int64
	reminders pause

	since, heardAt           int64
	welcomed, quiet, dropped bool
	player                   uint32
	simulation               pb.Simulation
	listener                 *stream.Listener

	// next is the tick of the next frame to send, or 0 while a snapshot is awaited.
	next uint64
	// oldestSnapshot is the earliest tick that an awaited snapshot may be of.
	oldestSnapshot   uint64
	reloads, fetches limit.Bucket
	reloadWanted     bool
	status           []byte
	// follower names this client's run of views, of which views have been sent.
	follower, views uint64

	uplink order.Uplink
	// sequence is the highest that has been forwarded.
	sequence uint64
	// legs are how long frames took from sealing to this client, at worst, in its last reports.
	legs []int64
	// Among the frames sent since its last report, these are the greatest delay, and the greatest age on leaving here.
	longestDelay, oldestSent            int64
	poses, voices, updates, updateBytes limit.Bucket
	// updateInputs paces the rumbles and shots that updates hold.
	updateInputs limit.Inputs
	fileRequests limit.Bucket
	near         bool
	// left is closed when it is dropped.
	left   chan struct{}
	saving saving
}

func (f *fanout) makeWayFor(g *Guest) *wire.Refusal {
	old := f.tokens[string(g.token)]
	switch {
	case f.draining:
		return f.stopping()
	case old != nil && old.hello.GetConnection() > g.hello.GetConnection():
		return replaced
	case old != nil:
		f.close(old, replaced)
	}
	observers := 0
	for _, other := range f.guests {
		if other.hello.GetObserver() {
			observers++
		}
	}
	if g.host {
		observers -= hostSeats
	}
	if g.hello.GetObserver() && observers >= MaxObservers {
		return wire.Refuse(wire.Full, fmt.Sprintf("The room has its %d observers at this relay.", MaxObservers))
	}
	return nil
}

func (f *fanout) drop(g *Guest) {
	if g.dropped {
		return
	}
	g.dropped = true
	close(g.left)
	// A new slice, because callers may be ranging over the old one.
	f.guests = slices.DeleteFunc(slices.Clone(f.guests), func(other *Guest) bool { return other == g })
	delete(f.tokens, string(g.token))
	f.Counts.Guests.Add(-1)
	f.setTrial(&g.transport, false)
	g.down.drop()
	f.streams.hub.Remove(g.listener)
	f.attendance.changed()
}

func (f *fanout) close(g *Guest, refusal *wire.Refusal) {
	f.drop(g)
	g.down.link.Close(refusal)
}

func (f *fanout) closeGuests(refusal *wire.Refusal, which func(*Guest) bool) {
	for _, g := range f.guests {
		if which(g) {
			f.close(g, refusal)
		}
	}
}

func (f *fanout) watchGuests() {
	for _, g := range f.guests {
		switch {
		case g.waiting && (f.now-g.since > waitWithin || !g.hello.GetCanWait() && f.now-g.since > seatWithin):
			f.close(g, notLetIn)
		case !g.welcomed && f.now-g.waitedAt > seatWithin:
			f.close(g, wire.Refuse(wire.Unavailable, cmp.Or(f.log.stalled, "The room's arbiter does not answer.")))
		case !g.welcomed:
		case f.now-g.heardAt > silentAfter:
			f.close(g, silent)
		case f.now-g.heardAt > quietAfter && !g.quiet:
			g.quiet = true
			f.attendance.changed()
		}
		f.chooseTransport(g)
	}
	f.startTrials()
	f.serveAll()
}

// need returns the delay that fits this client, whose relay is path from the arbiter.
func (g *Guest) need(path int64) int64 {
	leg := g.leg() + path
	// A first report includes the catching up after a join.
	if len(g.legs) > reportWindow/2 {
		legs := slices.Sorted(slices.Values(g.legs))
		leg = max(leg, legs[(len(legs)-1)/2])
	}
	return order.Needed(min(leg, 10*order.MaxDelay))
}

func (g *Guest) claim(path int64) *rpb.Claim {
	claim := &rpb.Claim{Token: g.token, Connection: g.hello.GetConnection(), Observer: g.hello.GetObserver(), Quiet: g.quiet, Follower: g.follower}
	claim.Name, claim.Colour, claim.Identity, claim.Host, claim.Invite = g.hello.GetName(), g.hello.GetColour(), g.identity, g.host, g.invite
	if g.uplink.Samples > 0 {
		claim.NeededDelayUs = uint32(g.need(path))
	}
	return claim
}

func (f *fanout) admit(hello *pb.Hello, host bool, link Link) *Guest {
	g := &Guest{
		down: newDownlink(f.env, link, &f.linksAt), hello: hello, token: hash(hello.GetSecret()), identity: hash(hello.GetIdentity()), host: host, invite: invite.Number(hello.GetKey()),
		since: f.now, waitedAt: f.now, heardAt: f.now, simulation: hello.GetSimulation(), left: make(chan struct{}),
	}
	if g.simulation == pb.Simulation_SIMULATION_UNSPECIFIED && hello.GetRulesVersion() != scene.RulesVersion {
		g.simulation = pb.Simulation_SIMULATION_FOLLOW
	}
	if refusal := f.makeWayFor(g); refusal != nil {
		g.dropped = true
		link.Close(refusal)
		return g
	}
	f.guests, f.tokens[string(g.token)], f.unserved = append(f.guests, g), g, true
	f.Counts.Guests.Add(1)
	f.attendance.arrived(g.token)
	return g
}
