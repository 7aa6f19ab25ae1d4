// Package datagram carries a connection's messages over datagrams, while those work, and otherwise leaves them
// to its WebSocket. A client and a relay each have an End, and the two are alike. See docs/protocol.md.
//
// A message that must not be lost is a piece. Pieces are numbered, repeated until they are acknowledged, and handed on
// once and in order, so that the rest of the protocol need not know how they came. Other messages are sent once.
//
// Nothing here has a socket, goroutine or clock. Times are microseconds of the caller's own clock.
package datagram

import (
	"math"

	"github.com/tandem-vr/tandem/net/internal/repair"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// Never is the time of something that is not due.
const Never = math.MaxInt64

const (
	// MaxBytes keeps a datagram under 1,200 bytes once SCTP and DTLS have wrapped it.
	MaxBytes = 1100
	// headerBytes is the most that a Packet's numbers take, and fieldBytes what each message in it adds.
	headerBytes, fieldBytes = 60, 3
	// MaxMessage is the largest that fits a datagram.
	MaxMessage = MaxBytes - headerBytes - fieldBytes

	// repeatEvery is a little over a tick, so that a relay's repeats go with its next frame.
	repeatEvery = 12_000
	// roundEvery is about how far apart the usual repeats are: a tick at a relay, and at most repeatEvery at a client.
	roundEvery = 11_000
	// With nothing to say, an end sends its receipt this often while datagrams work, and this often while they do not.
	receiptEvery, probeEvery = 40_000, 100_000
	// silence is how long without a new receipt it takes to give up on datagrams.
	silence = 250_000
	// Pieces that have been sent often enough are still repeated, up to so many bytes a datagram, in case of an outage.
	spareBytes, thriftySpareBytes = 256, 48
)

// Outlet is how an End acts. No method may block or call back into the End.
type Outlet interface {
	Datagram([]byte)
	// Reliable sends a packet over the WebSocket.
	Reliable(*pb.Packet)
}

// End is one end of one connection.
type End struct {
	// Thrifty, on a slow path, sends no extra copies and few repeats.
	Thrifty bool

	outlet Outlet
	// An end is open while there is a channel for datagrams, and up while the other end is getting them.
	open, up bool
	path     path
	out      outgoing
	in       incoming
	once     [][]byte

	// copies is how many extra datagrams are still to follow the last, copyEvery apart.
	copies    int
	copyEvery int64
}

// NewEnd returns an end that is closed.
func NewEnd(outlet Outlet) *End { return &End{outlet: outlet} }

// Open starts to try datagrams.
func (e *End) Open() { e.open = true }

// Close goes back to the WebSocket, and loses no piece.
func (e *End) Close() {
	e.open = false
	e.fallBack()
}

func (e *End) fallBack() {
	e.up, e.copies, e.once = false, 0, nil
	e.out.spill(e.outlet)
}

// Up says whether datagrams are in use.
func (e *End) Up() bool { return e.up }

// Blocked says whether pieces have come that wait for an earlier one.
func (e *End) Blocked() bool { return len(e.in.ahead) > 0 }

// Loss is the share of recent datagrams that were lost, in the worse direction.
func (e *End) Loss() float64 { return min(1, max(e.path.out.Share(), e.path.in.Share())) }

// Order takes a message that must not be lost, for the next Flush. Its bytes must never change.
// If Order returns false, the caller must send the message over the WebSocket, where it will be in order.
func (e *End) Order(message []byte) bool {
	if !e.up || len(message) > MaxMessage || e.out.full() {
		e.Bypass()
		return false
	}
	e.out.add(message, e.outlet)
	return true
}

// Bypass comes before a message that the caller sends over the WebSocket, and keeps it in order with the pieces.
func (e *End) Bypass() {
	e.out.spill(e.outlet)
	e.out.continues = false
}

// Stream takes a message that may be lost, and needs its bytes until the next Flush.
// If Stream returns false, the caller should send the message over the WebSocket.
func (e *End) Stream(message []byte) bool {
	fits := e.up && len(message) <= MaxMessage
	if fits {
		e.once = append(e.once, message)
	}
	return fits
}

// Hurry says that the pieces of the next Flush can be late by only so much. On a lossy
// path they then get extra copies, unless enough of the usual repeats will be in time.
func (e *End) Hurry(spare int64) {
	if !e.up || e.Thrifty {
		return
	}
	rounds := int(1 + max(0, spare)/roundEvery)
	if each := (e.sends() + rounds - 1) / rounds; each > 1 {
		// Whole milliseconds let a relay send the copies for all its clients in a few wakings.
		e.copies, e.copyEvery = max(e.copies, each-1), repair.CopyEvery*min(max(spare/int64(each)/repair.CopyEvery, 1), 2)
	}
}

// sends is how often each piece is sent, whatever its size, unless it is acknowledged first.
func (e *End) sends() int {
	loss := e.path.out.Share()
	if loss == 0 {
		// An end that sends little is slow to see its own losses, and most paths that lose do so both ways.
		loss = e.path.in.Share()
	}
	if e.Thrifty {
		return min(2, repair.Copies(loss))
	}
	return repair.Copies(loss)
}

// Flush sends what Order and Stream have taken.
func (e *End) Flush(now int64) {
	if len(e.once) > 0 || e.out.owes(1) {
		e.transmit(now, e.sends())
	}
}

// transmit sends the pieces that are due and the waiting messages, in as few datagrams as will hold them.
func (e *End) transmit(now int64, sends int) {
	spare := spareBytes
	if e.Thrifty {
		spare = thriftySpareBytes
	}
	pieces, once := e.out.due(sends, spare), e.once
	for first := true; first || len(pieces)+len(once) > 0; first = false {
		packet, room := e.path.next(now), MaxBytes-headerBytes
		packet.Acknowledged = e.in.last
		for ; len(pieces) > 0 && len(pieces[0].data)+fieldBytes <= room; pieces = pieces[1:] {
			p := &pieces[0]
			if len(packet.GetPieces()) == 0 {
				packet.First = p.number
			}
			packet.Pieces, room = append(packet.Pieces, p.data), room-len(p.data)-fieldBytes
			p.sends, p.lastIn = p.sends+1, packet.GetSequence()
		}
		fit := 0
		for ; fit < len(once) && len(once[fit])+fieldBytes <= room; fit++ {
			room -= len(once[fit]) + fieldBytes
		}
		packet.Once, once = once[:fit], once[fit:]
		e.outlet.Datagram(wire.Encode(packet))
	}
	clear(e.once)
	e.once = e.once[:0]
}

// Next returns when Advance is next due.
func (e *End) Next() int64 {
	switch {
	case !e.open:
		return Never
	case !e.up:
		return e.path.lastSent + probeEvery
	}
	wait := int64(receiptEvery)
	if e.copies > 0 {
		wait = e.copyEvery
	} else if e.out.owes(max(2, e.sends())) {
		wait = repeatEvery
	}
	return min(e.path.lastSent+wait, e.path.confirmedAt+silence)
}

// Advance does what is due.
func (e *End) Advance(now int64) {
	if e.up && now >= e.path.confirmedAt+silence {
		e.fallBack()
	}
	if now >= e.Next() {
		e.copies = max(0, e.copies-1)
		e.transmit(now, max(2, e.sends()))
	}
}

// Receive takes a packet that came by either way, and hands on each message that is new and in order.
// It returns what the packet tells of the path there and back, which is zero if that is nothing new.
func (e *End) Receive(now int64, packet *pb.Packet, deliver func(message []byte)) (receipt Receipt) {
	isDatagram := packet.GetSequence() != 0
	if isDatagram {
		if !e.open || !e.path.arrived(now, packet.GetSequence(), e.up) {
			return receipt
		}
		if receipt = e.path.confirm(now, packet, e.up); receipt.Packets > 0 {
			e.up = true
			if lost := e.out.acknowledge(packet.GetAcknowledged(), packet.GetHighest()); lost {
				e.out.spill(e.outlet)
			}
			if len(e.out.queue) == 0 {
				e.copies = 0
			}
		}
	}
	e.in.take(packet.GetFirst(), packet.GetPieces(), deliver)
	for _, message := range packet.GetOnce() {
		deliver(message)
	}
	return receipt
}
