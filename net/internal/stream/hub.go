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
	// PosesField is ServerMessage.poses.
	PosesField = 1
	// maxWaiting bounds the poses that wait for a flush, and those that are held.
	maxWaiting = 1 << 15
	// maxUpdateBytes bounds the updates of one flush, which are copied for every listener.
	maxUpdateBytes = 64 << 10
	// overPatience is how many measurements it takes to give up a speaker. A gap in speech is worse than a brief queue.
	overPatience = 10
)

// Sink takes encoded parts of a ServerMessage for one client, and does not block.
type Sink interface {
	// Stream copies poses and voice. Update's bytes never change.
	Stream(encoded []byte)
	Update(encoded []byte)
	// Allowance is what frames have lately left of the client's budget, in bytes a second. queued means that its path has a queue that is not draining.
	Allowance() (rate float64, queued bool)
}

// Listener is one client.
type Listener struct {
	sink   Sink
	player uint32
	// Host says that it gets answers.
	Host bool
	// tiers has each avatar's tier bit, by slot. They are out of date once placed differs from the hub's.
	tiers  []uint8
	placed int
	// It gets poses at this level of thinning, and hears so many speakers.
	level, speakers int
	// overFor counts the measurements in a row at which its path had a queue, and voice alone was beyond its allowance.
	overFor int
}

// Hub gathers what has come since the last flush.
type Hub struct {
	counts    *tally.Counts
	listeners []*Listener
	poses     []byte
	held      []heldPose
	updates   []update
	// updateBytes is the size of updates.
	updateBytes int
	// Since measuredAt, so many bytes of poses have come, and so many of voice from the average speaker.
	measuredAt              int64
	poseBytes, speakerBytes int
	thinning
	voices
	// shared holds all the waiting poses, encoded, and own those that were picked for one listener.
	shared, own, picked []byte
}

type update struct {
	packet
	forHosts bool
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
	l := &Listener{sink: sink, player: player, speakers: MaxSpeakers}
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

// AddUpdate queues an update for all but its sender, or an answer for the hosts.
func (h *Hub) AddUpdate(u *pb.Update) {
	if h.updateBytes >= maxUpdateBytes {
		h.counts.Drop(tally.StreamBacklog, 1)
		return
	}
	encoded := wire.Encode(&pb.ServerMessage{Updates: []*pb.Update{u}})
	h.updates, h.updateBytes = append(h.updates, update{packet{u.GetPlayer(), encoded}, u.GetAnswer() != nil}), h.updateBytes+len(encoded)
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

// Flush gives each listener its share.
func (h *Hub) Flush(now int64) {
	for len(h.held) > 0 && h.held[0].due <= now {
		h.AddPose(h.held[0].record[:])
		h.held = h.held[1:]
	}
	h.forgetSpeakers(now)
	h.poseBytes, h.speakerBytes = h.poseBytes+len(h.poses), h.speakerBytes+h.bytesPerSpeaker()
	if elapsed := now - h.measuredAt; elapsed < 0 || elapsed >= MeasureEvery {
		h.share(float64(max(elapsed, MeasureEvery)) / 1e6)
		h.measuredAt, h.poseBytes, h.speakerBytes = now, 0, 0
	}
	if h.Waiting() {
		h.fanOut()
	}
	h.poses, h.packets, h.updates, h.updateBytes = h.poses[:0], h.packets[:0], h.updates[:0], 0
}

// share fits each listener's allowance to the load of the last seconds: speakers first, and then poses.
func (h *Hub) share(seconds float64) {
	poses, speaker := h.rates(float64(h.poseBytes)/seconds), float64(h.speakerBytes)/seconds
	h.levels = 0
	for _, l := range h.listeners {
		allowed, queued := l.sink.Allowance()
		voice := func(speakers int) float64 { return speaker * float64(min(speakers, len(h.speakers))) }
		if l.overFor++; !queued || voice(l.speakers) <= allowed {
			l.overFor = 0
		}
		if l.overFor >= overPatience {
			// An allowance that has just been cut may be far too low, so at most half go at once.
			l.speakers, l.overFor = max(1, min(l.speakers, len(h.speakers))/2, int(allowed/max(speaker, 1))), 0
		} else if l.speakers < MaxSpeakers && !queued && voice(l.speakers+1) <= allowed {
			l.speakers++
		}
		allowed -= voice(l.speakers)
		for l.level = 0; l.level < len(poses)-1 && poses[l.level] > allowed; {
			l.level++
		}
		h.levels |= 1 << l.level
	}
}

func (h *Hub) fanOut() {
	h.mark(h.poses)
	h.shared = appendPoses(h.shared[:0], h.poses)
	ranked := 0
	for _, l := range h.listeners {
		poses := &h.shared
		if l.level > 0 {
			if l.placed != h.placed && ranked < ranksPerFlush {
				h.rank(l)
				ranked++
			}
			h.picked = h.pick(h.picked[:0], l, h.poses)
			h.counts.Drop(tally.PoseThinned, (len(h.poses)-len(h.picked))/pose.RecordSize)
			h.own, poses = appendPoses(h.own[:0], h.picked), &h.own
		}
		if batch := h.appendVoices(*poses, l); len(batch) > 0 {
			l.sink.Stream(batch)
			*poses = batch[:len(*poses)]
		}
		for _, update := range h.updates {
			if update.player != l.player && (l.Host || !update.forHosts) {
				l.sink.Update(update.encoded)
			}
		}
	}
}

func appendPoses(encoded, records []byte) []byte {
	if len(records) == 0 {
		return encoded
	}
	return protowire.AppendBytes(protowire.AppendTag(encoded, PosesField, protowire.BytesType), records)
}
