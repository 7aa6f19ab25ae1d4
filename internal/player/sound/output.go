package sound

import (
	"encoding/binary"
	"math"
	"sync"
	"time"

	"github.com/ebitengine/oto/v3"
)

const (
	// block is the most that is mixed at once.
	block        = 10 * time.Millisecond
	blockSamples = 2 * Rate * int(block) / int(time.Second)
	// deviceBuffer trades delay against crackle on a busy machine.
	deviceBuffer = 30 * time.Millisecond
	// divertedBlock is what a headset is sent at once.
	divertedBlock = 2 * block
)

// device is opened once, since a process can have only one. Ebitengine's own
// audio package is not used, because it ends the game when there is no device.
var device = sync.OnceValues(func() (*oto.Context, error) {
	quietenDrivers()
	context, ready, err := oto.NewContext(&oto.NewContextOptions{
		SampleRate: Rate, ChannelCount: 2, Format: oto.FormatSignedInt16LE, BufferSize: deviceBuffer, ApplicationName: "Tandem",
	})
	if err != nil {
		return nil, err
	}
	<-ready
	return context, context.Err()
})

// Open returns a mixer at once, and has the system's speakers play it as soon as they can.
func Open() *Mixer {
	m, closed := NewMixer(), make(chan struct{})
	m.closed = sync.OnceFunc(func() { close(closed) })
	go func() {
		effects()
		context, err := device()
		if err != nil {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.problem = "There is no sound: no speakers or headphones could be opened. Connect some, and start Tandem again."
			return
		}
		player := context.NewPlayer(&speakers{mixer: m})
		player.SetBufferSize(2 * blockSamples * int(deviceBuffer/block))
		player.Play()
		<-closed
		player.PauseAndStopReading()
	}()
	return m
}

// Problem is a sentence on why nothing can be heard, or empty.
func (m *Mixer) Problem() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.diverted {
		return ""
	}
	return m.problem
}

// Close stops the speakers.
func (m *Mixer) Close() {
	if m.closed != nil {
		m.closed()
	}
}

type speakers struct {
	mixer   *Mixer
	samples [blockSamples]float32
}

func (s *speakers) Read(pcm []byte) (int, error) {
	samples := s.samples[:min(len(pcm)/4*2, blockSamples)]
	s.mixer.mu.Lock()
	diverted := s.mixer.diverted
	s.mixer.mu.Unlock()
	if diverted {
		clear(samples)
	} else {
		s.mixer.Mix(samples, time.Now())
	}
	return len(appendPCM(pcm[:0], samples)), nil
}

// Divert silences the speakers, and hands the mix to play until stop is called: 20 ms
// at a time, as 16-bit little-endian stereo that play may keep. It must not block.
func (m *Mixer) Divert(play func(pcm []byte)) (stop func()) {
	divert := func(on bool) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.diverted = on
	}
	divert(true)
	stopping := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		samples := make([]float32, blockSamples*int(divertedBlock/block))
		for next := time.Now(); ; next = next.Add(divertedBlock) {
			// A short stall is made up for; a long one is skipped.
			if time.Since(next) > 10*divertedBlock {
				next = time.Now()
			}
			select {
			case <-time.After(time.Until(next)):
			case <-stopping:
				return
			}
			m.Mix(samples, next)
			play(appendPCM(make([]byte, 0, 2*len(samples)), samples))
		}
	})
	return sync.OnceFunc(func() {
		close(stopping)
		running.Wait()
		divert(false)
	})
}

func appendPCM(pcm []byte, samples []float32) []byte {
	for _, sample := range samples {
		pcm = binary.LittleEndian.AppendUint16(pcm, uint16(int16(sample*math.MaxInt16)))
	}
	return pcm
}
