// Package stream fans poses, voice and updates out to one relay's clients in one room.
// It has no I/O; times are microseconds of room time.
package stream

import (
	"encoding/binary"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// Never is the time of something that is not due.
const Never = math.MaxInt64

const (
	// posesField is ServerMessage.poses.
	posesField = 1
	// maxWaiting bounds the poses that wait for a flush, and those that are held.
	maxWaiting = 1 << 15
	// maxUpdateBytes bounds the updates of one flush, which are copied for every listener.
	maxUpdateBytes = 64 << 10
)

// Sink takes encoded parts of a ServerMessage. It copies them, and does not block.
type Sink interface{ Stream(encoded []byte) }

// Listener is one client.
type Listener struct {
	sink   Sink
	player uint32
	// tiers has each avatar's tier bit, by slot. They are out of date once placed differs from the hub's.
	tiers  []uint8
	placed int
}

// Hub gathers what has come since the last flush.
type Hub struct {
	counts    *tally.Counts
	listeners []*Listener
	poses     []byte
	held      []heldPose
	updates   []packet
	// updateBytes is the size of updates.
	updateBytes int
	thinning
	voices
	shared, own []byte
}

type heldPose struct {
	due    int64
	record [pose.RecordSize]byte
}

// NewHub returns a hub with no listeners.
func NewHub(counts *tally.Counts) *Hub {
	return &Hub{counts: counts, thinning: thinning{slots: map[uint32]int{}}}
}

// Listen adds a client, who is player, or 0 for an observer.
func (h *Hub) Listen(player uint32, sink Sink) *Listener {
	l := &Listener{sink: sink, player: player}
	h.listeners = append(h.listeners, l)
	return l
}

// Remove forgets a client.
func (h *Hub) Remove(l *Listener) {
	h.listeners = slices.DeleteFunc(h.listeners, func(other *Listener) bool { return other == l })
}

// Sender returns whose pose a record is.
func Sender(record []byte) uint32 { return uint32(binary.BigEndian.Uint16(record)) }

// AddPose queues a record for the next flush.
func (h *Hub) AddPose(record []byte) {
	if len(h.poses) >= maxWaiting*pose.RecordSize {
		h.counts.Drop(tally.StreamBacklog, 1)
		return
	}
	h.poses = append(h.poses, record...)
}

// AddUpdate queues an update for all but its sender.
func (h *Hub) AddUpdate(update *pb.Update) {
	if h.updateBytes >= maxUpdateBytes {
		h.counts.Drop(tally.StreamBacklog, 1)
		return
	}
	encoded := wire.Encode(&pb.ServerMessage{Updates: []*pb.Update{update}})
	h.updates, h.updateBytes = append(h.updates, packet{update.GetPlayer(), encoded}), h.updateBytes+len(encoded)
}

// HoldPose queues a record for the first flush from due on.
func (h *Hub) HoldPose(record []byte, due int64) {
	if len(h.held) >= maxWaiting {
		h.counts.Drop(tally.StreamBacklog, 1)
		return
	}
	at := len(h.held)
	for at > 0 && h.held[at-1].due > due {
		at--
	}
	h.held = slices.Insert(h.held, at, heldPose{due, [pose.RecordSize]byte(record)})
}

// Waiting says whether a flush would send anything that is not held.
func (h *Hub) Waiting() bool { return len(h.poses) > 0 || len(h.packets) > 0 || len(h.updates) > 0 }

// Due returns when the first held pose is due, or Never.
func (h *Hub) Due() int64 {
	if len(h.held) == 0 {
		return Never
	}
	return h.held[0].due
}

// Flush gives each listener its share. orderBytes is what the order lane has
// sent to each since the last flush, which comes out of the same budget.
func (h *Hub) Flush(now int64, orderBytes int) {
	for len(h.held) > 0 && h.held[0].due <= now {
		h.AddPose(h.held[0].record[:])
		h.held = h.held[1:]
	}
	h.measure(now, len(h.poses), orderBytes+h.voiceBytes())
	if h.Waiting() {
		h.forgetSpeakers(now)
		h.fanOut()
	}
	h.poses, h.packets, h.updates, h.updateBytes = h.poses[:0], h.packets[:0], h.updates[:0], 0
}

func (h *Hub) fanOut() {
	thin := h.level > 0
	if thin {
		h.mark(h.poses)
	} else {
		h.shared = appendPoses(h.shared[:0], h.poses)
	}
	ranked := 0
	for _, l := range h.listeners {
		if thin {
			if l.placed != h.placed && ranked < ranksPerFlush {
				h.rank(l)
				ranked++
			}
			h.own = h.pick(h.own[:0], l, h.poses)
			h.counts.Drop(tally.PoseThinned, (len(h.poses)-len(h.own))/pose.RecordSize)
			h.shared = appendPoses(h.shared[:0], h.own)
		}
		batch := h.appendVoices(h.shared, l)
		for _, update := range h.updates {
			if update.player != l.player {
				batch = append(batch, update.encoded...)
			}
		}
		if len(batch) > 0 {
			l.sink.Stream(batch)
			h.shared = batch[:len(h.shared)]
		}
	}
}

func appendPoses(encoded, records []byte) []byte {
	if len(records) == 0 {
		return encoded
	}
	return protowire.AppendBytes(protowire.AppendTag(encoded, posesField, protowire.BytesType), records)
}
