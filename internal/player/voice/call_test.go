package voice

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/sound"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	roomDelay   = 65 * time.Millisecond
	tenMs       = sound.Rate / 100
	speakerID   = 2
	lostForGood = -1
)

// wire is a room of two, in which player 2 stands 2 m to the right of player 1.
// Like TCP, it keeps packets in order.
type wire struct {
	path func(sequence uint32, since time.Duration) time.Duration
	// farther is how many more metres away player 2 is.
	farther    float32
	presenting bool

	mu       sync.Mutex
	listener client.Listener
	packets  [][]byte
	start    time.Time
	arrival  time.Time
}

func (*wire) Me() view.PlayerID { return 1 }

func (w *wire) View(v *view.View) {
	v.Players = append(v.Players[:0], view.Player{ID: 1}, view.Player{ID: speakerID, Position: mgl32.Vec3{2 + w.farther, 0, 0}, Presenting: w.presenting})
}

func (w *wire) Listen(l client.Listener) func() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.listener = l
	return func() {}
}

func (w *wire) SendSpeech(opus []byte, captured time.Time, _ float32) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.packets = append(w.packets, opus); len(w.packets) == 1 {
		w.start = time.Now()
	}
	packet := client.VoicePacket{Player: speakerID, Sequence: uint32(len(w.packets)), Due: captured.Add(roomDelay), Opus: opus}
	delay := w.path(packet.Sequence, time.Since(w.start))
	if delay == lostForGood {
		return
	}
	w.arrival = slices.MaxFunc([]time.Time{w.arrival.Add(time.Microsecond), time.Now().Add(delay)}, time.Time.Compare)
	hear := w.listener.Voice
	time.AfterFunc(time.Until(w.arrival), func() { hear(packet) })
}

func steady(delay time.Duration) *wire {
	return &wire{path: func(uint32, time.Duration) time.Duration { return delay }}
}

func facingForward() view.Pose { return view.Pose{Position: standingHead, Rotation: mgl32.QuatIdent()} }

// fed returns a voice that opens no device.
func fed(mixer *sound.Mixer, room Room, mode Mode) *Voice {
	v := New(mixer)
	v.change(func() { v.diverted = true })
	v.Enter(room, facingForward)
	v.SetMode(mode)
	return v
}

// call says speech into one room and returns what is mixed from the other. Sample n
// of all three is at the same instant.
func call(from, to Room, speech []float32, prepare func(speaker, listener *Voice)) (left, right []float32) {
	mixer := sound.NewMixer()
	speaker := fed(sound.NewMixer(), from, Open)
	defer speaker.Close()
	listener := fed(mixer, to, Muted)
	defer listener.Close()
	time.Sleep(2 * placeEvery)
	if prepare != nil {
		prepare(speaker, listener)
	}
	block, start := make([]float32, 2*tenMs), time.Now()
	for samples := range slices.Chunk(append(slices.Clone(speech), make([]float32, sound.Rate)...), tenMs) {
		mixer.Mix(block, start.Add(lengthOf(len(left))))
		for i := range tenMs {
			left, right = append(left, block[2*i]), append(right, block[2*i+1])
		}
		time.Sleep(time.Until(start.Add(lengthOf(len(left)))))
		speaker.Feed(pcmOf(samples))
	}
	return left, right
}

func pcmOf(samples []float32) []byte { return sound.AppendPCM(nil, samples) }

// babble is syllables of a voice whose pitch wanders, and never repeats.
func babble(length time.Duration) []float32 {
	samples, phase := make([]float32, length*sound.Rate/time.Second), 0.0
	for i := range samples {
		t := float64(i) / sound.Rate
		phase += 2 * math.Pi * (190 + 50*math.Sin(5.3*t) + 25*math.Sin(13.1*t)) / sound.Rate
		syllable := math.Abs(math.Sin(9*t + math.Sin(2.3*t)))
		samples[i] = float32(syllable * (0.05*math.Sin(phase) + 0.2*math.Sin(3*phase) + 0.12*math.Sin(4*phase) + 0.05*math.Sin(9*phase)))
	}
	return samples
}

func correlation(a, b []float32) float64 {
	var sumA, sumB, ab, aa, bb float64
	n := min(len(a), len(b))
	for i := range n {
		x, y := float64(a[i]), float64(b[i])
		sumA, sumB, ab, aa, bb = sumA+x, sumB+y, ab+x*y, aa+x*x, bb+y*y
	}
	return (ab - sumA*sumB/float64(n)) / math.Sqrt((aa-sumA*sumA/float64(n))*(bb-sumB*sumB/float64(n))+1e-18)
}

// envelope is the level around each millisecond.
func envelope(samples []float32) (levels []float32) {
	for at := 0; at+tenMs <= len(samples); at += tenMs / 10 {
		levels = append(levels, float32(rootMeanSquare(samples[at:at+tenMs])))
	}
	return levels
}

func bestLag(said, heard []float32, from, to int) (lag int, likeness float64) {
	for at := max(from, 0); at < min(to, len(heard)-len(said)+1); at++ {
		if c := correlation(said, heard[at:]); c > likeness {
			lag, likeness = at, c
		}
	}
	return lag, likeness
}

// compare finds how late speech is heard and how alike its loudness runs, and counts the loud 20 ms
// of it whose waveform is not there at that lag: gaps, however well they were concealed.
func compare(said, heard []float32) (lag time.Duration, likeness float64, gaps int) {
	ms, likeness := bestLag(envelope(said), envelope(heard), 0, 900)
	for at := 0; at+packetSamples <= len(said); at += packetSamples {
		piece, near := said[at:at+packetSamples], at+ms*tenMs/10
		if rootMeanSquare(piece) < 0.05 {
			continue
		}
		if _, alike := bestLag(piece, heard, near-tenMs/4, near+tenMs/4); alike < 0.5 {
			gaps++
		}
	}
	return time.Duration(ms) * time.Millisecond, likeness, gaps
}
