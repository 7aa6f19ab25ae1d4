package sound

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"sync"
	"time"
)

const (
	// block is the most that is mixed at once.
	block        = 10 * time.Millisecond
	blockSamples = 2 * Rate * int(block) / int(time.Second)
	// deviceBuffer trades delay against crackle on a busy machine.
	deviceBuffer = 30 * time.Millisecond
	// divertedBlock is what a headset is sent at once.
	divertedBlock = 2 * block

	// Stall is how long a device may take or give no sound before it counts as lost.
	// Drivers seldom report a loss, so this is how one is noticed.
	Stall = 2 * time.Second
	// checkEvery is how often speakers are checked, and lost ones are tried again.
	checkEvery = 500 * time.Millisecond
)

// driver is a way to the system's default speakers.
type driver interface {
	// play has them read 16-bit little-endian stereo until stop is called.
	play(from *speakers) (stop func(), err error)
	// present is false if the system is known to have no speakers.
	present() bool
}

// Open returns a mixer at once, and has the system's speakers play it whenever there are any.
func Open() *Mixer {
	quietenDrivers()
	return openOn(systemDriver())
}

func openOn(d driver) *Mixer {
	m := NewMixer()
	ctx, cancel := context.WithCancel(context.Background())
	m.closed, m.playedAt = cancel, time.Now()
	go func() {
		effects()
		for ctx.Err() == nil {
			m.playUntilLost(ctx, d)
			pause(ctx, checkEvery)
		}
	}()
	return m
}

func (m *Mixer) playUntilLost(ctx context.Context, d driver) {
	if !d.present() {
		return
	}
	stop, err := d.play(&speakers{mixer: m})
	m.mu.Lock()
	m.spent = errors.Is(err, errSpent)
	m.mu.Unlock()
	if err != nil {
		return
	}
	defer stop()
	for began := time.Now(); ctx.Err() == nil && d.present() && (time.Since(began) < Stall || !m.stalled()); {
		pause(ctx, checkEvery)
	}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

func (m *Mixer) stalled() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return !m.playedAt.IsZero() && time.Since(m.playedAt) > Stall
}

// Problem is a sentence on why nothing can be heard, or empty.
func (m *Mixer) Problem() string {
	stalled := m.stalled()
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.diverted || !stalled:
		return ""
	case m.spent:
		return "There is no sound: no speakers or headphones could be opened. Connect some, and if it does not return, start Tandem again."
	}
	return "There is no sound: waiting for speakers or headphones."
}

// Close stops the speakers. It does not wait for their driver.
func (m *Mixer) Close() {
	if m.closed != nil {
		m.closed()
	}
}

// speakers is the mix as a driver reads it, a block at a time.
type speakers struct {
	mixer   *Mixer
	samples [blockSamples]float32
}

func (s *speakers) Read(pcm []byte) (int, error) {
	samples, now := s.samples[:min(len(pcm)/4*2, blockSamples)], time.Now()
	s.mixer.mu.Lock()
	diverted, tap := s.mixer.diverted, s.mixer.tap
	s.mixer.playedAt = now
	s.mixer.mu.Unlock()
	if diverted {
		clear(samples)
	} else {
		s.mixer.Mix(samples, now)
	}
	if tap != nil {
		tap(samples)
	}
	return len(AppendPCM(pcm[:0], samples)), nil
}

// Tap shows a function every sample that the speakers take, effects included: left and right in turn.
// It must neither block nor keep them. There is one tap, and nil removes it.
func (m *Mixer) Tap(tap func(stereo []float32)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tap = tap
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
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		samples := make([]float32, blockSamples*int(divertedBlock/block))
		for next := time.Now(); ; next = next.Add(divertedBlock) {
			// A short stall is made up for; a long one is skipped.
			if time.Since(next) > 10*divertedBlock {
				next = time.Now()
			}
			if pause(ctx, time.Until(next)); ctx.Err() != nil {
				return
			}
			m.Mix(samples, next)
			play(AppendPCM(make([]byte, 0, 2*len(samples)), samples))
		}
	})
	return sync.OnceFunc(func() {
		cancel()
		running.Wait()
		divert(false)
	})
}

// AppendPCM appends samples as 16-bit little-endian, cut off at full scale.
func AppendPCM(pcm []byte, samples []float32) []byte {
	for _, sample := range samples {
		pcm = binary.LittleEndian.AppendUint16(pcm, uint16(int16(min(max(sample, -1), 1)*math.MaxInt16)))
	}
	return pcm
}

// AppendSamples undoes AppendPCM.
func AppendSamples(samples []float32, pcm []byte) []float32 {
	for ; len(pcm) >= 2; pcm = pcm[2:] {
		samples = append(samples, float32(int16(binary.LittleEndian.Uint16(pcm)))/32768)
	}
	return samples
}
