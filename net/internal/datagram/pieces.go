package datagram

import (
	"slices"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// window is the most pieces that are sent beyond the last one acknowledged.
	window = 512
	// spillBytes bounds a packet on the WebSocket.
	spillBytes = 16 << 10
)

// outgoing holds the pieces that have been neither acknowledged nor sent over the WebSocket.
type outgoing struct {
	// queue has consecutive numbers, ending at last.
	queue              []piece
	last, acknowledged uint64
	// continues is false while the latest message went over the WebSocket without a number.
	continues bool
}

type piece struct {
	number uint64
	data   []byte
	// sends counts the datagrams that held it, and lastIn is the sequence of the last.
	sends  int
	lastIn uint64
}

func (o *outgoing) full() bool { return o.last-o.acknowledged >= window-1 }

func (o *outgoing) add(message []byte, outlet Outlet) {
	if !o.continues {
		// An empty piece follows the unnumbered messages over the WebSocket, so no later piece is handed on before them.
		o.last, o.continues = o.last+1, true
		outlet.Reliable(&pb.Packet{First: o.last, Pieces: [][]byte{nil}})
	}
	o.last++
	o.queue = append(o.queue, piece{number: o.last, data: message})
}

// owes says whether some piece has been sent less often than this.
func (o *outgoing) owes(sends int) bool {
	return len(o.queue) > 0 && o.queue[len(o.queue)-1].sends < sends
}

// due returns the pieces that have been sent less often than sends, and before them as many others as fit in spare bytes.
func (o *outgoing) due(sends, spare int) []piece {
	from := len(o.queue)
	for ; from > 0; from-- {
		if p := o.queue[from-1]; p.sends >= sends {
			if spare -= len(p.data) + fieldBytes; spare < 0 {
				break
			}
		}
	}
	return o.queue[from:]
}

// acknowledge takes the last piece that the other end has in order, and the highest datagram that it has.
// It returns true if the next piece is lost: all the datagrams that held it should have come.
func (o *outgoing) acknowledge(number, highest uint64) (lost bool) {
	o.acknowledged = max(o.acknowledged, min(number, o.last))
	o.queue = slices.DeleteFunc(o.queue, func(p piece) bool { return p.number <= o.acknowledged })
	return len(o.queue) > 0 && o.queue[0].number == o.acknowledged+1 && o.queue[0].sends > 0 && o.queue[0].lastIn < highest
}

// spill sends all the pieces over the WebSocket.
func (o *outgoing) spill(outlet Outlet) {
	for rest := o.queue; len(rest) > 0; {
		packet := &pb.Packet{First: rest[0].number}
		for size := 0; len(rest) > 0 && size < spillBytes; rest = rest[1:] {
			packet.Pieces, size = append(packet.Pieces, rest[0].data), size+len(rest[0].data)+fieldBytes
		}
		outlet.Reliable(packet)
	}
	o.queue = nil
}

// incoming puts pieces in order.
type incoming struct {
	last  uint64
	ahead map[uint64][]byte
}

func (i *incoming) take(first uint64, pieces [][]byte, deliver func([]byte)) {
	for n, data := range pieces {
		switch number := first + uint64(n); {
		case number <= i.last || number-i.last > window || len(data) > MaxMessage:
		case number > i.last+1:
			if i.ahead == nil {
				i.ahead = map[uint64][]byte{}
			}
			i.ahead[number] = data
		default:
			for waiting := true; waiting; data, waiting = i.ahead[i.last+1] {
				i.last++
				if delete(i.ahead, i.last); len(data) > 0 {
					deliver(data)
				}
			}
		}
	}
}
