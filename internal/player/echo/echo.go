// Package echo takes out of a microphone's sound what it has picked up from the speakers.
//
// Four parts work on blocks of 10 ms. The finder says how much later the microphone hears what was
// played. The reference reads what was played from there, at the pace of the microphone's clock. The filter
// learns the room and subtracts its echo, and the suppressor turns down what is left.
// Until the finder has heard an echo, sound is only delayed by one block, so headphones cost nothing.
//
// There is no clock, goroutine or device here. Time is counted in samples, at 48 kHz.
package echo

import (
	"sync"
)

const (
	rate = 48000
	// block is in samples. Spectra are of two blocks, so their bins are 50 Hz apart.
	block = rate / 100
	bins  = block + 1
	// Delay is how many samples late the sound comes out.
	Delay = block
	// quiet is the mean square of a block in which nothing counts as played: -70 dB.
	quiet = 1e-7

	// lead is how many samples of the filter come before the strongest echo, for a nearer speaker or a weaker direct path.
	lead = block / 2
	// An echo that is found more than early samples before its place in the filter, or late after it, has moved.
	early, late = lead / 2, 3 * block
	// wariness is for how many blocks of played sound an echo that was lost is expected back.
	wariness = 150
	// patience is for how many an echo may go unconfirmed, before it is taken for two voices that happened to match.
	patience = 100
)

// Canceller serves one microphone and one pair of speakers. One goroutine may call Play while another calls the rest.
type Canceller struct {
	// mu guards incoming, which is all that Play touches, so that the speakers never wait for the filter.
	mu       sync.Mutex
	incoming []float32

	pending    []float64
	reference  reference
	finder     *finder
	suppressor *suppressor
	// filter is nil while no echo is known.
	filter *filter
	// unconfirmed counts the blocks of played sound since the finder last had the echo, until the filter has proved that there is one.
	unconfirmed int
	// While wary counts down, the microphone is shut unless it is louder than an echo of this gain, in power, could be.
	wary int
	gain float64
}

// New returns a canceller that has heard nothing.
func New() *Canceller { return &Canceller{finder: newFinder(), suppressor: newSuppressor()} }

// Play takes what is being handed to the speakers: left and right samples in turn.
func (c *Canceller) Play(stereo []float32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.incoming) > 2*kept {
		// The microphone has stalled, so the echo will have to be found again anyway.
		c.incoming = c.incoming[:0]
	}
	c.incoming = append(c.incoming, stereo[:len(stereo)/2*2]...)
}

// Restart says that the microphone has been opened again, so that its delay is no longer known.
func (c *Canceller) Restart() {
	c.pending = c.pending[:0]
	c.suppressor.flush()
	c.lose()
}

// Clean takes what the microphone has captured, and appends to out each whole block of it, without its echo.
func (c *Canceller) Clean(out, captured []float32) []float32 {
	c.mu.Lock()
	c.reference.write(c.incoming)
	c.incoming = c.incoming[:0]
	c.mu.Unlock()
	for _, sample := range captured {
		if c.pending = append(c.pending, float64(sample)); len(c.pending) == block {
			for _, clean := range c.step(c.pending) {
				out = append(out, float32(clean))
			}
			c.pending = c.pending[:0]
		}
	}
	return out
}

// step cleans one block.
func (c *Canceller) step(heard []float64) []float64 {
	r := &c.reference
	playing, loudest := r.levels()
	c.finder.hear(heard)
	if loudest > quiet {
		if found, ok := c.finder.find(r, c.filter != nil && c.filter.proven); ok {
			c.align(found)
		}
	}
	if c.filter == nil {
		if playing {
			c.wary = max(c.wary-1, 0)
		}
		return c.suppressor.pass(heard, c.wary > 0 && meanSquare(heard) < 2*c.gain*loudest)
	}
	f := c.filter
	if !f.step(r.read(), heard) {
		return c.suppressor.pass(heard, false)
	}
	if f.misfit() == 0 {
		r.steer(clamp(f.timing(), 0.5))
	}
	if playing && !f.proven {
		c.unconfirmed++
	}
	if f.wrong() || r.overrun() || c.unconfirmed > patience {
		c.lose()
		return c.suppressor.pass(heard, c.wary > 0)
	}
	return c.suppressor.suppress(f.rest[block:], f.echo[block:], &f.unsure, f.misfit())
}

// align starts a filter on an echo, unless the one that is running has it.
func (c *Canceller) align(found finding) {
	r := &c.reference
	start := found.position - block + lead
	c.unconfirmed = 0
	if moved := r.cursor - start; c.filter != nil && moved > -early && moved < late {
		return
	}
	// With next to no delay, the filter cannot begin before the echo.
	r.cursor = min(start, float64(r.written-block-2))
	c.filter, c.gain = newFilter(found.gain), found.gain
	c.suppressor.distrust()
	// The room still rings with what was played before.
	r.cursor -= partitions * block
	for range partitions {
		c.filter.push(r.read())
	}
}

// lose drops the filter. If it had been cancelling an echo, that is probably still there.
func (c *Canceller) lose() {
	if c.filter != nil && c.filter.proven {
		c.wary = wariness
	}
	c.filter = nil
	c.finder.forget()
}

func meanSquare(samples []float64) (sum float64) {
	for _, sample := range samples {
		sum += sample * sample
	}
	return sum / float64(len(samples))
}

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func scale(z complex128, by float64) complex128 { return complex(real(z)*by, imag(z)*by) }

// follow moves a running mean a share of the way to a value.
func follow(mean *float64, value, share float64) { *mean += share * (value - *mean) }

func clamp(value, limit float64) float64 { return max(-limit, min(value, limit)) }

// slide drops the start of a window to make room for more at its end.
func slide(window, more []float64) { copy(window[copy(window, window[len(more):]):], more) }
