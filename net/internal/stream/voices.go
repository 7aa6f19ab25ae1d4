package stream

import (
	"slices"

	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// MaxSpeakers is how many others a listener hears at once, on a path that has room for them.
	MaxSpeakers = 8
	// speakingFor is how long a pause in speech keeps a speaker's turn.
	speakingFor = 400_000
)

// Precedence ranks speakers before their distance does.
type Precedence uint8

// The presenter keeps even the last place that a thin path has.
const (
	Presenter Precedence = iota
	Host
	Guest
)

// voices forwards a few speakers to each listener: the presenter, the hosts, and then the nearest.
type voices struct {
	packets  []packet
	speakers []speaker
	nearest  []uint64
}

type packet struct {
	player  uint32
	encoded []byte
}

type speaker struct {
	player     uint32
	heard      int64
	precedence Precedence
}

// AddVoice queues a packet for the next flush.
func (h *Hub) AddVoice(now int64, voice *pb.Voice, precedence Precedence) {
	if len(h.packets) >= maxWaiting {
		h.counts.Drop(tally.StreamBacklog, 1)
		return
	}
	h.packets = append(h.packets, packet{voice.GetPlayer(), wire.Encode(&pb.ServerMessage{Voices: []*pb.Voice{voice}})})
	at := slices.IndexFunc(h.speakers, func(s speaker) bool { return s.player == voice.GetPlayer() })
	if at < 0 {
		at, h.speakers = len(h.speakers), append(h.speakers, speaker{player: voice.GetPlayer()})
	}
	h.speakers[at].heard, h.speakers[at].precedence = now, precedence
}

func (v *voices) forgetSpeakers(now int64) {
	v.speakers = slices.DeleteFunc(v.speakers, func(s speaker) bool { return now-s.heard > speakingFor || now < s.heard })
}

// bytesPerSpeaker is the mean of what the speakers have waiting.
func (v *voices) bytesPerSpeaker() (size int) {
	for _, p := range v.packets {
		size += len(p.encoded)
	}
	return size / max(1, len(v.speakers))
}

func (h *Hub) appendVoices(encoded []byte, l *Listener) []byte {
	if len(h.packets) == 0 {
		return encoded
	}
	from := h.position(l.player)
	h.nearest = h.nearest[:0]
	for _, s := range h.speakers {
		if s.player != l.player {
			key := uint64(s.precedence)<<62 | min(squared(from, h.position(s.player)), 1<<46-1)<<16 | uint64(s.player)
			if at, _ := slices.BinarySearch(h.nearest, key); at < l.speakers {
				h.nearest = slices.Insert(h.nearest[:min(len(h.nearest), l.speakers-1)], at, key)
			}
		}
	}
	far := 0
	for _, p := range h.packets {
		if slices.ContainsFunc(h.nearest, func(key uint64) bool { return uint16(key) == uint16(p.player) }) {
			encoded = append(encoded, p.encoded...)
		} else if p.player != l.player {
			far++
		}
	}
	h.counts.Drop(tally.VoiceFar, far)
	return encoded
}
