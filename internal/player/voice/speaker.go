package voice

import (
	"slices"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/thesyncim/gopus"

	"github.com/tandem-vr/tandem/internal/player/sound"
	"github.com/tandem-vr/tandem/net/client"
)

const (
	// headroom is how much later than the slowest recent packet one may arrive and still be played on time.
	headroom = 40 * time.Millisecond
	// maxLag is the most that a voice is played behind its avatar.
	maxLag = 300 * time.Millisecond
	// lagMemory is over how many packets a lag that is no longer needed fades.
	lagMemory = 100
	// drift is how far playing may run from its plan before it is put right.
	drift = 50 * time.Millisecond
	// maxConcealed is how many missing packets in a row are made up.
	maxConcealed = 5
	maxQueued    = 64
	// longestPacket is Opus's limit, 120 ms, in samples.
	longestPacket = 5760
)

// speaker is another player's voice: a jitter buffer and a decoder. A packet is
// played when its avatar is seen, or as little after that as its path allows.
type speaker struct {
	mu       sync.Mutex
	position mgl32.Vec3
	volume   float32
	heardAt  time.Time
	// queue ascends by sequence.
	queue   []client.VoicePacket
	lag     time.Duration
	decoder *gopus.Decoder
	buffer  [longestPacket]float32
	// decoded is the part of buffer that has not been played.
	decoded   []float32
	playing   bool
	next      uint32
	concealed int
}

func (s *speaker) add(packet client.VoicePacket, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heardAt = now
	// A packet later than maxLag is an outlier, and does not raise the lag.
	if late := now.Sub(packet.Due); late < maxLag {
		needed := min(max(late+headroom, 0), maxLag)
		s.lag = max(needed, s.lag-(s.lag-needed)/lagMemory)
	}
	at, repeated := slices.BinarySearchFunc(s.queue, packet.Sequence, func(p client.VoicePacket, sequence uint32) int {
		return int(int32(p.Sequence - sequence))
	})
	if passed := s.playing && int32(packet.Sequence-s.next) < 0; repeated || passed || len(packet.Opus) == 0 || packet.Due.Sub(now) > time.Second {
		return
	}
	if s.queue = slices.Insert(s.queue, at, packet); len(s.queue) > maxQueued {
		s.queue = s.queue[1:]
	}
}

// Read makes a speaker a [sound.Source].
func (s *speaker) Read(out []float32, at time.Time) (mgl32.Vec3, float32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(out)
	var gain float32
	for done := 0; done < len(out); {
		if len(s.decoded) == 0 {
			if wait := s.decodeNext(at.Add(lengthOf(done))); wait > 0 {
				done += int(min(wait, time.Second)*sound.Rate/time.Second) + 1
				continue
			}
		}
		n := copy(out[done:], s.decoded)
		s.decoded, done, gain = s.decoded[n:], done+n, s.volume
	}
	return s.position, gain
}

// decodeNext fills decoded with what is to be heard from now, or returns how long to be silent.
func (s *speaker) decodeNext(now time.Time) time.Duration {
	for len(s.queue) > 0 {
		packet := s.queue[0]
		overdue := now.Sub(packet.Due) - s.lag
		switch {
		case overdue < 0 && !s.playing, overdue < -drift && packet.Sequence == s.next:
			s.playing = false
			return -overdue
		case s.playing && packet.Sequence != s.next && overdue < -packetLength/2:
			if s.next++; packet.Sequence == s.next && s.decode(packet.Opus, true) {
				return 0
			}
			return s.conceal()
		}
		s.queue, s.next, s.playing, s.concealed = s.queue[1:], packet.Sequence+1, true, 0
		if !s.decode(packet.Opus, false) {
			return s.conceal()
		}
		// When playing is behind, quiet packets are skipped to catch up. When it is far behind, speech is too.
		if overdue < drift || overdue < 3*drift && rootMeanSquare(s.decoded) > loudestNoise/2 {
			return 0
		}
		s.decoded = nil
	}
	return s.conceal()
}

// conceal makes up a missing packet, or after too many ends the stretch of speech.
func (s *speaker) conceal() time.Duration {
	if s.concealed++; s.playing && s.concealed <= maxConcealed && s.decode(nil, false) {
		return 0
	}
	s.playing = false
	return packetLength / 2
}

// decode makes up a packet that is nil. With previous, it takes the copy that a packet holds of the one before.
func (s *speaker) decode(opus []byte, previous bool) bool {
	if s.decoder == nil {
		decoder, err := gopus.NewDecoder(gopus.DefaultDecoderConfig(sound.Rate, 1))
		if err != nil {
			return false
		}
		s.decoder = decoder
	}
	into := s.buffer[:]
	if opus == nil || previous {
		into = into[:packetSamples]
	}
	n, err := s.decoder.DecodeWithFEC(opus, into, previous)
	if err != nil {
		return false
	}
	s.decoded = s.buffer[:n]
	return n > 0
}

func (s *speaker) place(position mgl32.Vec3, volume float32) (heardAt time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.position, s.volume = position, volume
	return s.heardAt
}
