package datagram

import (
	"github.com/tandem-vr/tandem/net/internal/repair"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// remembered is how many of the latest datagrams a round trip can be timed by.
	remembered = 512
	// overtakenFor is how long a datagram must be missing to count as lost, and not as overtaken.
	overtakenFor = 100_000
)

// Receipt is the other end's news of the datagrams that were sent to it.
type Receipt struct {
	// Packets is how many more it accounts for, and Lost how many more have turned out to be lost.
	Packets, Lost int
	// RoundTrip leaves out the time that the other end waited. It is -1 if it is not known.
	RoundTrip int64
}

// path numbers datagrams, and measures their round trip and their loss in each direction.
type path struct {
	sent     uint64
	sentAt   [remembered]int64
	lastSent int64
	out      lossMeter
	// confirmedAt is when the other end last told of a new datagram.
	confirmedAt int64

	window    repair.Window
	received  uint64
	highestAt int64
	in        lossMeter
}

// lossMeter turns a direction's running totals into its recent loss.
type lossMeter struct {
	repair.Loss
	// missing is how many are taken for lost. fewest is the least that have been missing from since on.
	highest, missing, fewest uint64
	since                    int64
}

// advance takes the highest sequence that has come, and how many have. What was missed while datagrams were not up is no measure of the path.
func (m *lossMeter) advance(now int64, highest, received uint64, up bool) (packets, lost int) {
	missing, packets := highest-min(received, highest), int(min(highest-m.highest, remembered))
	if m.highest, m.fewest = highest, min(m.fewest, missing); !up {
		// The first datagrams may have overtaken some, which are then not counted at all.
		m.missing, m.fewest, m.since = missing, missing, now
		return 1, 0
	}
	if now-m.since >= overtakenFor {
		lost = int(min(m.fewest-min(m.fewest, m.missing), remembered))
		m.missing, m.fewest, m.since = max(m.missing, m.fewest), missing, now
	}
	m.Add(now, packets-lost, lost)
	return packets, lost
}

// next returns the header of a datagram that is sent now.
func (p *path) next(now int64) *pb.Packet {
	p.sent++
	p.sentAt[p.sent%remembered], p.lastSent = now, now
	packet := &pb.Packet{Sequence: p.sent, Highest: p.window.Highest(), Received: p.received}
	if p.received > 0 {
		packet.HeldUs = uint32(min(max(0, now-p.highestAt), 1<<31))
	}
	return packet
}

// arrived returns false for a datagram that has come before.
func (p *path) arrived(now int64, sequence uint64, up bool) bool {
	if !p.window.Add(sequence) {
		return false
	}
	if p.received++; sequence == p.window.Highest() {
		p.highestAt = now
		p.in.advance(now, sequence, p.received, up)
	}
	return true
}

// confirm reads the receipt in a datagram.
func (p *path) confirm(now int64, packet *pb.Packet, up bool) Receipt {
	highest := packet.GetHighest()
	if highest <= p.out.highest || highest > p.sent {
		return Receipt{}
	}
	p.confirmedAt = now
	receipt := Receipt{RoundTrip: -1}
	receipt.Packets, receipt.Lost = p.out.advance(now, highest, packet.GetReceived(), up)
	if p.sent-highest < remembered {
		receipt.RoundTrip = max(0, now-p.sentAt[highest%remembered]-int64(packet.GetHeldUs()))
	}
	return receipt
}
