package room

import (
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// A client costs a relay three times as much on datagrams as on its WebSocket. With more
	// clients than datagramCrowd in all its rooms, a relay gives them only to paths that lose packets.
	datagramCrowd = 48
	// A WebSocket shows a loss only as a stall, which has other causes too. So a client whose frames have
	// stalled by stallSign gets datagrams on trial, for trialFor, and a relay runs maxTrials at a time.
	stallSign, trialFor, maxTrials = 8_000, 3_000_000, 6
	// A channel that has not worked for deadAfter is closed. The next offer waits, longer each time.
	deadAfter                                = 8_000_000
	firstRetry, longestRetry, longestRetrial = 1_000_000, 30_000_000, 300_000_000
	// sampleEvery paces the round trips of datagrams that measure an uplink, as the WebSocket's pings are paced.
	sampleEvery = 500_000
)

var notCarried = wire.Refuse(wire.Malformed, "A packet holds ClientMessages, and no packet or answer.")

// transport is how a client stands with datagrams.
type transport struct {
	offered, onTrial bool
	// stalled means that its WebSocket has shown a sign of loss.
	stalled bool
	// workedAt is when datagrams were last offered or in use, and idleAt when they were last not in use.
	workedAt, idleAt int64
	retryAt, retry   int64
	sampledAt        int64
}

// chooseTransport offers a client datagrams, or takes them away.
func (f *fanout) chooseTransport(g *Guest) {
	if !g.welcomed || g.dropped || !g.hello.GetDatagrams() {
		return
	}
	t, crowded := &g.transport, f.Counts.Guests.Load() > datagramCrowd
	if g.down.up() {
		t.workedAt = f.now
	} else {
		t.idleAt = f.now
	}
	switch {
	case !t.offered:
		if f.now >= t.retryAt && (!crowded || t.stalled && f.Counts.Trials.Load() < maxTrials) {
			t.offered, t.workedAt = true, f.now
			f.setTrial(t, crowded)
			g.down.offer()
		}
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
	t.offered, t.stalled, t.retryAt = false, false, f.now+t.retry
	f.setTrial(t, false)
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
	if roundTrip >= 0 && f.now-g.transport.sampledAt >= sampleEvery {
		g.transport.sampledAt = f.now
		g.uplink.Observe(roundTrip)
	}
	return units
}

// takeRoundTrip takes one of the WebSocket's. While datagrams are in use, its stalls say nothing of the path that counts.
func (f *fanout) takeRoundTrip(g *Guest, length int64) {
	if g.down.up() {
		return
	}
	g.uplink.Observe(length)
	g.down.budget.RoundTrip(f.now, length)
	// Half a round trip is the least that a repair takes.
	g.transport.stalled = g.transport.stalled || length > 3*g.uplink.Path+2*stallSign
}

// advanceLinks sends the copies, repeats and receipts that are due.
func (f *fanout) advanceLinks() {
	f.linksAt = Never
	for _, g := range f.guests {
		g.down.advance()
	}
}
