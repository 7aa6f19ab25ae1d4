// Package sound mixes effects and voices around a listener, and plays them.
package sound

import (
	"slices"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// Rate is samples a second, everywhere.
const Rate = 48000

// maxEffects is how many effects play at once. A heap of balls makes far more.
const maxEffects = 24

// Source is a mono sound that goes on, such as a voice.
type Source interface {
	// Read fills all of out with the sound from the given time, and says where in
	// the world it is. A gain of 0 means that there is nothing to hear.
	Read(out []float32, at time.Time) (position mgl32.Vec3, gain float32)
}

// Mixer is safe for any number of goroutines.
type Mixer struct {
	mu       sync.Mutex
	listener view.Pose
	volume   float32
	effects  []effect
	sources  []*placed
	mono     []float32
	diverted bool
	tap      func(stereo []float32)
	// playedAt is when speakers last took sound. It is zero for a mixer that no device plays.
	playedAt time.Time
	// spent is true while the driver cannot be opened again.
	spent  bool
	closed func()
}

type effect struct {
	samples []float32
	ears    ears
}

type placed struct {
	Source
	ears ears
}

// NewMixer returns a mixer that no device plays.
func NewMixer() *Mixer {
	return &Mixer{listener: view.Pose{Rotation: mgl32.QuatIdent()}, volume: 1}
}

// SetListener moves the ears, in the world.
func (m *Mixer) SetListener(head view.Pose) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.listener = head
}

// SetVolume scales effects, but not sources, from 0 to 1.
func (m *Mixer) SetVolume(volume float32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.volume = min(max(volume, 0), 1)
}

// Play starts an effect that comes from nowhere in particular.
func (m *Mixer) Play(name string, amplitude float32) {
	samples := effectNamed(name)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.start(samples, ears{centred, centred}.times(amplitude))
}

// PlayAt starts an effect at a point of the world.
func (m *Mixer) PlayAt(name string, position mgl32.Vec3, amplitude float32) {
	samples := effectNamed(name)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.start(samples, hear(m.listener, position).times(amplitude))
}

// start gives a new effect the place of the faintest, if there is no other.
func (m *Mixer) start(samples []float32, heard ears) {
	next := effect{samples, heard.times(m.volume)}
	if audible := next.ears.sum() > 0.002; !audible {
		return
	}
	if len(m.effects) < maxEffects {
		m.effects = append(m.effects, next)
		return
	}
	faintest := &m.effects[0]
	for i := range m.effects {
		if m.effects[i].ears.sum() < faintest.ears.sum() {
			faintest = &m.effects[i]
		}
	}
	if faintest.ears.sum() <= next.ears.sum() {
		*faintest = next
	}
}

// Add mixes in a source until remove is called.
func (m *Mixer) Add(source Source) (remove func()) {
	p := &placed{Source: source}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sources = append(m.sources, p)
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.sources = slices.DeleteFunc(m.sources, func(other *placed) bool { return other == p })
	}
}

// Mix fills out with left and right samples in turn, from the given time.
func (m *Mixer) Mix(out []float32, at time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	clear(out)
	n := len(out) / 2
	for i := range m.effects {
		e := &m.effects[i]
		played := min(n, len(e.samples))
		addPanned(out, e.samples[:played], e.ears, e.ears)
		e.samples = e.samples[played:]
	}
	m.effects = slices.DeleteFunc(m.effects, func(e effect) bool { return len(e.samples) == 0 })
	m.mono = slices.Grow(m.mono[:0], n)[:n]
	for _, s := range m.sources {
		position, gain := s.Read(m.mono, at)
		heard := hear(m.listener, position).times(gain)
		if gain > 0 {
			addPanned(out, m.mono, s.ears, heard)
		}
		s.ears = heard
	}
	for i, sample := range out {
		out[i] = soften(sample)
	}
}

// soften leaves ordinary levels alone, and bends louder ones so that they never clip.
func soften(sample float32) float32 {
	const knee = 0.7
	over := (mgl32.Abs(sample) - knee) / (1 - knee)
	if over <= 0 {
		return sample
	}
	bent := knee + (1-knee)*over/(1+over)
	if sample < 0 {
		return -bent
	}
	return bent
}
