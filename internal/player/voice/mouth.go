package voice

import (
	"cmp"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/thesyncim/gopus"

	"github.com/tandem-vr/tandem/internal/player/sound"
)

const (
	packetLength  = 20 * time.Millisecond
	packetSamples = sound.Rate * int(packetLength) / int(time.Second)
	bitrate       = 32_000
	// complexity is Opus's, from 0 to 10. Higher sounds little better and takes time from the network.
	complexity     = 5
	maxPacketBytes = 400
	// expectedLoss, a percentage, has each packet hold a coarser copy of the one before. A sender cannot know its listeners' paths.
	expectedLoss = 10
	// hangover is how many quiet packets are sent after speech, so that pauses between words are kept.
	hangover = 25
	// Speech is what is three times as loud as the room's noise, within these levels.
	quietestSpeech, loudestNoise = 0.002, 0.02
	// slip is how far the sample count may fall behind the clock before it is taken for a gap.
	slip = 100 * time.Millisecond
)

// mouth cuts captured sound into packets, and encodes those that hold speech.
type mouth struct {
	shown atomic.Pointer[reading]

	mu      sync.Mutex
	encoder *gopus.Encoder
	pending []float32
	// captured is when the first pending sample was.
	captured time.Time
	// noise is the room's level, and peak that of the loudest recent speech.
	noise, peak float64
	// open counts down the packets until the gate closes.
	open int
}

type reading struct {
	level    float32
	speaking bool
	at       time.Time
}

func lengthOf(samples int) time.Duration { return time.Duration(samples) * time.Second / sound.Rate }

// feed takes sound whose last sample was captured now. It is sent if heard is true and send is not nil.
func (m *mouth) feed(pcm []byte, now time.Time, heard bool, send func([]byte, time.Time, float32)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// Sound comes in bursts, so its time is counted in samples, and only steered by the clock.
	switch behind := now.Sub(m.captured) - lengthOf(len(m.pending)+len(pcm)/2); {
	case m.captured.IsZero() || behind > slip:
		m.pending, m.captured = m.pending[:0], now.Add(-lengthOf(len(pcm)/2))
	case behind < 0:
		m.captured = m.captured.Add(behind)
	default:
		m.captured = m.captured.Add(behind / 100)
	}
	for len(pcm) >= 2 {
		n := min(2*(packetSamples-len(m.pending)), len(pcm))
		if m.pending, pcm = sound.AppendSamples(m.pending, pcm[:n]), pcm[n:]; len(m.pending) < packetSamples {
			break
		}
		level := rootMeanSquare(m.pending)
		speaking := m.gate(level, heard)
		m.shown.Store(&reading{float32(max(1+math.Log10(level+1e-9)/3, 0)), speaking, now})
		if speaking && send != nil {
			level = rootMeanSquare(m.pending) // The gate may have silenced it.
			if packet, err := m.encode(); err == nil {
				send(packet, m.captured, m.loudness(level))
			}
		}
		m.pending, m.captured = m.pending[:0], m.captured.Add(packetLength)
	}
}

// gate says whether the pending packet is sent. It silences the last two packets of a
// stretch of speech, because a decoder that runs out of packets draws out the last one.
func (m *mouth) gate(level float64, heard bool) bool {
	const tail = 2
	m.noise = min(level, m.noise*1.005+1e-6)
	switch {
	case !heard:
		m.open = min(m.open, tail)
	case level > min(max(3*m.noise, quietestSpeech), loudestNoise):
		m.open = hangover
	}
	if m.open == 0 {
		return false
	}
	if m.open--; m.open < tail {
		clear(m.pending)
	}
	return true
}

// loudness is a packet's level beside the player's own peaks, so that a mouth moves as much with a quiet microphone as with a loud one.
func (m *mouth) loudness(level float64) float32 {
	// The peak halves in about three seconds of speech, and the mouth is shut at a tenth of it.
	const fading, shut = 0.995, 0.1
	m.peak = max(level, m.peak*fading, loudestNoise)
	return float32(max(math.Sqrt(level/m.peak)-math.Sqrt(shut), 0) / (1 - math.Sqrt(shut)))
}

func (m *mouth) encode() ([]byte, error) {
	if m.encoder == nil {
		encoder, err := gopus.NewEncoder(gopus.EncoderConfig{SampleRate: sound.Rate, Channels: 1, Application: gopus.ApplicationVoIP})
		if err == nil {
			err = cmp.Or(encoder.SetBitrate(bitrate), encoder.SetComplexity(complexity), encoder.SetPacketLoss(expectedLoss))
			encoder.SetFEC(true)
		}
		if err != nil {
			return nil, err
		}
		m.encoder = encoder
	}
	packet := make([]byte, maxPacketBytes)
	n, err := m.encoder.Encode(m.pending, packet)
	return packet[:n], err
}

func (m *mouth) meter(now time.Time) (level float32, speaking bool) {
	if r := m.shown.Load(); r != nil && now.Sub(r.at) < 10*packetLength {
		return r.level, r.speaking
	}
	return 0, false
}

func rootMeanSquare(samples []float32) float64 {
	var sum float64
	for _, sample := range samples {
		sum += float64(sample * sample)
	}
	return math.Sqrt(sum / float64(max(len(samples), 1)))
}
