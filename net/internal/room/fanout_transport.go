package room

import (
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// A client costs a relay three times as much on datagrams as on its WebSocket. With more
	// clients than datagramCrowd in all its rooms, a relay gives them only to paths that lose packets.
	datagramCrowd = 48
	// A WebSocket shows a loss only as a stall, which has other causes too. So the client that stalls most, if its mean is
	// beyond stallSign, gets datagrams on trial for trialFor. A relay runs maxTrials at a time. One that finds
	// no loss still counts for longestRetry, so that a relay whose own load makes everybody stall runs few.
	stallSign, trialFor, maxTrials = 2_000, 3_000_000, 6
	// longestStall bounds what one stall adds to the mean.
	longestStall = 50_000
	// A channel that has not worked for deadAfter is closed. The next offer waits, longer each time.
	deadAfter                                = 8_000_000
	firstRetry, longestRetry, longestRetrial = 1_000_000, 30_000_000, 300_000_000
	// sampleEvery paces the round trips of datagrams that measure an uplink, as the WebSocket's pings are paced.
	// The first firstSamples are taken as they come.
	sampleEvery, firstSamples = 500_000, 8
	// openWithin is how long after joining datagrams are expected to begin, if they can.
	openWithin = 2_000_000
)

var notCarried = wire.Refuse(wire.Malformed, "A packet holds ClientMessages, and no packet or answer.")

// transport is how a client stands with datagrams.
type transport struct {
	offered, onTrial bool
	// stall is the mean of how much longer than its path its WebSocket has lately taken.
	stall int64
	// workedAt is when datagrams were last offered or in use, and idleAt when they were last not in use.
	workedAt, idleAt            int64
	retryAt, retry, withdrawnAt int64
	// measured means that the uplink's round trips are those of datagrams.
	measured  bool
	sampledAt int64
}

func (t *transport) noteStall(excess int64) {
	t.stall += (min(max(excess, 0), longestStall) - t.stall) / 8
}

func (f *fanout) crowded() bool { return f.Counts.Guests.Load() > datagramCrowd }

func (f *fanout) mayOffer(g *Guest) bool {
	return g.welcomed && !g.dropped && g.hello.GetDatagrams() && !g.transport.offered && f.now >= g.transport.retryAt
}

func (f *fanout) offer(g *Guest) {
	g.transport.offered, g.transport.workedAt, g.transport.idleAt = true, f.now, f.now
	f.setTrial(&g.transport, f.crowded())
	g.down.offer()
}

// startTrials offers a crowded relay's datagrams to those who most probably lose packets.
func (f *fanout) startTrials() {
	for f.crowded() && f.Counts.Trials.Load() < maxTrials {
		var worst *Guest
		for _, g := range f.guests {
			if f.mayOffer(g) && g.transport.stall > stallSign && (worst == nil || g.transport.stall > worst.transport.stall) {
				worst = g
			}
		}
		if worst == nil {
			return
		}
		f.offer(worst)
	}
}

// chooseTransport offers a client datagrams, or takes them away.
func (f *fanout) chooseTransport(g *Guest) {
	t, crowded := &g.transport, f.crowded()
	if g.down.up() {
		t.workedAt = f.now
	} else {
		t.idleAt = f.now
	}
	switch {
	case !crowded && f.mayOffer(g):
		f.offer(g)
	case !t.offered:
		f.setTrial(t, t.onTrial && f.now-t.withdrawnAt < longestRetry)
	case f.now-t.workedAt > deadAfter:
		f.withdraw(g, longestRetry)
	case !g.down.up():
	case !crowded || g.down.end.Loss() > 0:
		t.retry = 0
		f.setTrial(t, false)
	case f.now-t.idleAt > trialFor:
		t.retry = max(t.retry, longestRetry)
		f.withdraw(g, longestRetrial)
	}
}

func (f *fanout) withdraw(g *Guest, longest int64) {
	t := &g.transport
	t.retry = min(max(2*t.retry, firstRetry), longest)
	t.offered, t.stall, t.withdrawnAt, t.retryAt = false, 0, f.now, f.now+t.retry
	g.down.withdraw()
}

func (f *fanout) setTrial(t *transport, onTrial bool) {
	if onTrial && !t.onTrial {
		f.Counts.Trials.Add(1)
	} else if !onTrial && t.onTrial {
		f.Counts.Trials.Add(-1)
	}
	t.onTrial = onTrial
}

// takePacket handles the messages in a packet as if each had come alone, and returns what they cost.
func (f *fanout) takePacket(now int64, g *Guest, packet *pb.Packet) (units int) {
	roundTrip := g.down.receive(packet, func(data []byte) {
		message := new(pb.ClientMessage)
		// Unknown fields would otherwise travel on, unchecked, in everybody's frames.
		err := proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, message)
		refusal := notCarried
		if err == nil && message.GetPacket() == nil && message.GetAnswer() == "" {
			refusal = CheckMessage(message)
		}
		if units += g.cost.Of(message, len(data)); refusal == nil {
			f.takeMessage(now, g, message)
		} else if !g.dropped {
			f.close(g, refusal)
		}
	})
	if roundTrip >= 0 && !g.transport.measured {
		g.transport.measured, g.uplink = true, order.Uplink{}
	}
	if roundTrip >= 0 && (g.uplink.Samples < firstSamples || f.now-g.transport.sampledAt >= sampleEvery) {
		g.transport.sampledAt = f.now
		g.uplink.Observe(roundTrip)
	}
	return units
}

// takeRoundTrip takes one of the WebSocket's. While datagrams are in use, its stalls say nothing of the path that counts.
func (f *fanout) takeRoundTrip(g *Guest, length int64) {
	if g.near = g.near || length < nearWithin; g.down.up() {
		return
	}
	g.transport.measured = false
	g.uplink.Observe(length)
	g.down.roundTrip(length)
	g.transport.noteStall(length - 2*g.uplink.Path)
}

// leg is what one way usually takes. One lost packet stalls all of a newcomer's first pings, and
// would raise the whole room's delay, so only the shortest counts while datagrams are expected.
func (g *Guest) leg() int64 {
	if g.transport.offered && !g.transport.measured && g.down.now-g.since < openWithin {
		return g.uplink.Path
	}
	return g.uplink.Leg
}

// advanceLinks sends the copies, repeats and receipts that are due.
func (f *fanout) advanceLinks() {
	f.linksAt = Never
	for _, g := range f.guests {
		g.down.advance()
	}
}
