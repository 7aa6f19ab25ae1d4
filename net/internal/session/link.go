package session

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/datagram"
	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/pace"
	"github.com/tandem-vr/tandem/net/internal/repair"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// longestHold is further ahead than anything is ever due. Such a time was
// made before room time stepped back, and is taken as now.
const longestHold = 2_000_000

// Lost is the error of a connection that ended with no reason given.
var Lost = &Error{Reason: "unreachable", Sentence: "the connection to the relay was lost", Passing: true}

// link is what every part shares: the way to the relay, and the estimate of room time that comes by it.
type link struct {
	outlet   Outlet
	observer bool
	me       uint32
	counts   Counts

	open, welcomed bool
	end            *datagram.End
	// spare is by how much an input may be held up, and still reach the arbiter in time.
	spare int64
	// reloading is the reason, from asking for a snapshot until it has come.
	reloading *string

	now       int64
	estimator clock.Estimator
	// outdated is set from a welcome until its first pong. The old estimate is used meanwhile.
	outdated   bool
	relayError int64
	// delays are this player's under the room's conditions. leanedAt is when the gap between their up and down last changed.
	delays   wire.Delays
	leanedAt int64
	// saved is the player's last input that the room has saved.
	saved uint64

	// uploads paces the player's files. While transfers of any are under way, a probe goes at probeAt.
	uploads   *pace.Pacer
	transfers int
	probeAt   int64
	// timedAt is when the last ping left that the estimate took.
	timedAt int64
}

func (l *link) connect(now int64) {
	l.at(now)
	l.open, l.welcomed, l.reloading, l.end = true, false, nil, datagram.NewEnd(l)
	l.uploads = pace.New(now)
}

func (l *link) online() bool { return l.open && l.welcomed }

func (l *link) hangUp(why *Error) {
	if l.open {
		l.open = false
		l.outlet.HangUp(why)
	}
}

// send is for a message that must not be lost. It returns false if there is no connection, or its queue is full.
func (l *link) send(message *pb.ClientMessage) bool {
	if !l.online() {
		return false
	}
	if !l.end.Up() {
		l.end.Bypass()
	} else if encoded, err := proto.Marshal(message); err == nil && l.end.Order(encoded) {
		if message.GetInputs() != nil || message.GetUpdate() != nil {
			// A copy that came later than the relay's clamp allows would have its stamp moved, even with time to spare.
			l.end.Hurry(min(l.spare, order.ClampMargin-repair.CopyEvery))
		}
		l.end.Flush(l.now)
		return true
	}
	return l.outlet.Send(message)
}

func (l *link) stream(message *pb.ClientMessage) {
	if !l.sendOnce(message) && !l.outlet.Stream(message) {
		l.counts.Dropped++
	}
}

// sendOnce returns false unless datagrams are in use.
func (l *link) sendOnce(message *pb.ClientMessage) bool {
	sent := l.end.Up() && l.end.Stream(wire.Encode(message))
	l.end.Flush(l.now)
	return sent
}

// Datagram implements datagram.Outlet.
func (l *link) Datagram(data []byte) { l.outlet.Datagram(data) }

// Reliable implements datagram.Outlet. Nothing could follow a piece that was dropped.
func (l *link) Reliable(packet *pb.Packet) {
	if !l.outlet.Send(&pb.ClientMessage{Body: &pb.ClientMessage_Packet{Packet: packet}}) {
		l.hangUp(Lost)
	}
}

func (l *link) sendUpdate(update *pb.Update) {
	if update == nil || !l.online() || l.observer {
		return
	}
	update.StampUs = cmp.Or(update.GetStampUs(), l.time())
	if !l.send(&pb.ClientMessage{Body: &pb.ClientMessage_Update{Update: update}}) {
		l.counts.Dropped++
	}
}

// reload asks for a snapshot. If the connection is down, the next brings one anyway.
func (l *link) reload(reason string, diverged bool) {
	if !l.online() || l.reloading != nil {
		return
	}
	l.reloading = &reason
	if !l.send(&pb.ClientMessage{Body: &pb.ClientMessage_Reload{Reload: &pb.Reload{Reason: reason, Diverged: diverged}}}) {
		l.hangUp(Lost)
	}
}

func (l *link) ping() {
	if ping := (&pb.ClientMessage{Body: &pb.ClientMessage_Ping{Ping: &pb.Ping{ClientUs: l.now}}}); l.online() && !l.sendOnce(ping) {
		l.outlet.Send(ping)
	}
}

// nextProbe is when a ping is due that lets either end see whether files are building a queue.
func (l *link) nextProbe() int64 {
	if l.transfers == 0 || !l.online() {
		return Never
	}
	return l.probeAt
}

// pong asks again at once until the estimate has settled.
func (l *link) pong(pong *pb.Pong, arrived int64) {
	wasSettled := l.settled()
	l.saved = max(l.saved, pong.GetSavedSequence())
	l.uploads.RoundTrip(arrived, max(0, arrived-pong.GetClientUs()-(pong.GetSentUs()-pong.GetReceivedUs())))
	if wasSettled && l.transfers > 0 && pong.GetClientUs()-l.timedAt < beatEvery {
		// Probes would soon push every other round trip out of the estimate.
		return
	}
	// What the conditions add to one way more than to the other is known, so it need not put the clock out.
	lean, trip := l.lean(), arrived-pong.GetClientUs()
	if pong.GetClientUs() < l.leanedAt || lean != 0 && trip < (l.delays.Up+l.delays.Down)*99/100 {
		// This ping did not meet those conditions both ways.
		if !wasSettled {
			l.ping()
		}
		return
	}
	l.timedAt = pong.GetClientUs()
	if l.outdated {
		l.estimator, l.outdated = clock.Estimator{}, false
	}
	l.estimator.Add(pong.GetClientUs(), pong.GetReceivedUs()+lean, pong.GetSentUs()+lean, arrived)
	if l.relayError = int64(pong.GetErrorUs()); !wasSettled && !l.settled() {
		l.ping()
	}
}

func (l *link) lean() int64 { return (l.delays.Down - l.delays.Up) / 2 }

func (l *link) setDelays(delays wire.Delays) {
	before := l.lean()
	if l.delays = delays; l.lean() != before {
		l.leanedAt = l.now + 1
	}
}

func (l *link) at(now int64)  { l.now = max(l.now, now) }
func (l *link) time() int64   { return l.estimator.Remote(l.now) }
func (l *link) settled() bool { return !l.outdated && l.estimator.Settled() }

// when converts a room time to the driver's. It is Never while room time is not known.
func (l *link) when(due int64) int64 {
	switch wait := due - l.time(); {
	case !l.estimator.Ready():
		return Never
	case wait > longestHold:
		return l.now
	default:
		return l.now + wait
	}
}
