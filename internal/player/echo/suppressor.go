package echo

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"
)

const (
	// bandWidth is how many bins share a measure of what the filter leaves.
	bandWidth = 10
	// talkLasts is for how many blocks the player counts as talking after they were last heard, so that words keep their ends.
	talkLasts = 40
	// The echo that is left is taken to be so many times what it could be while the player does not talk.
	firmly = 30
	// The player talks if what is standsOut times more than echo could be adds up to a share, enough, of all that could be.
	standsOut, enough = 6, 0.1
	// A voice stands out in at least so many bins, which a tone of the effects does not.
	fewestBins = 4
	// loudestNoise is the most power in a bin that is taken for a room's noise: -40 dB.
	loudestNoise = block * 1e-4
	// nudge is the share of the echo, in each of three bins, that a small change of the room can leave.
	nudge = 0.01
)

// window is the root of a Hann window. Applied before and after, its halves add up to 1.
var window = func() (w [2 * block]float64) {
	for n := range w {
		w[n] = math.Sin(math.Pi * (float64(n) + 0.5) / (2 * block))
	}
	return w
}()

// suppressor turns down each frequency by how much of it is echo that the filter has left: what it has yet to learn,
// a room's longest ringing, and a small speaker's distortion. It never goes below the room's own noise, which would pump.
type suppressor struct {
	fft *fourier.FFT
	// rest and echo are the last two blocks, and overlap the second half of the last result.
	rest, echo [2 * block]float64
	overlap    [block]float64
	// These are running powers. The echo's falls only as fast as a room's ringing.
	ofRest, ofEcho, noise [bins]float64
	// leak is the share of the echo's power that is left, in each band.
	leak    [bins/bandWidth + 1]float64
	talking int
	// upset is the filter's recent misfit. It halves in a third of a second.
	upset float64

	samples  [2 * block]float64
	spectrum [bins]complex128
}

func newSuppressor() *suppressor {
	s := &suppressor{fft: fourier.NewFFT(2 * block)}
	for k := range s.noise {
		s.noise[k] = loudestNoise
	}
	return s
}

// flush drops the sound that has yet to come out.
func (s *suppressor) flush() {
	clear(s.rest[:])
	clear(s.overlap[:])
}

// distrust is for a new filter.
func (s *suppressor) distrust() {
	for band := range s.leak {
		s.leak[band] = 0.1
	}
	s.talking, s.upset = 0, 0.2
}

// pass only delays a block or, if shut, leaves nothing of it but the noise.
func (s *suppressor) pass(heard []float64, shut bool) []float64 {
	s.analyse(heard)
	clear(s.ofEcho[:])
	for k := 0; shut && k < bins; k++ {
		s.turnDown(k, 0)
	}
	return s.synthesise()
}

// suppress takes what the filter left of a block, its echo, the power that it expects to have missed, and its misfit.
func (s *suppressor) suppress(rest, echo []float64, unsure *[bins]float64, misfit float64) []float64 {
	for k, z := range s.transform(&s.echo, echo) {
		s.ofEcho[k] = max(power(z), fading*s.ofEcho[k])
	}
	s.analyse(rest)
	s.measureLeak()
	// left is the likely echo. A room that changes a little could leave more, but only where the echo is.
	var left, could [bins]float64
	s.upset = max(misfit, 0.98*s.upset)
	for k := range left {
		// The filter is kept in more doubt than it need be, so that it goes on learning.
		left[k] = unsure[k]/4 + (s.leak[k/bandWidth]+2*misfit)*s.ofEcho[k]
		could[k] = left[k] + (nudge+2*s.upset)*(s.ofEcho[max(k-1, 0)]+s.ofEcho[k]+s.ofEcho[min(k+1, bins-1)])
	}
	if s.talking--; s.talks(&could) {
		s.talking = talkLasts
	} else if misfit > 0.05 {
		s.talking = 0
	}
	for k := range left {
		if s.talking <= 0 {
			left[k] = firmly * could[k]
		}
		s.turnDown(k, 1-left[k]/(s.ofRest[k]+1e-20))
	}
	return s.synthesise()
}

// talks says whether more is left than could be echo.
func (s *suppressor) talks(could *[bins]float64) bool {
	var unexplained, explained float64
	count := 0
	for k := 2; k < speechBand; k++ {
		if more := s.ofRest[k] - standsOut*(could[k]+2*s.noise[k]); more > 0 {
			unexplained, count = unexplained+more, count+1
		}
		explained += could[k] + s.noise[k]
	}
	return count >= fewestBins && unexplained > enough*explained
}

// measureLeak follows a low quantile of the rest over the echo. The player's speech has gaps in every band, so it hardly raises that.
func (s *suppressor) measureLeak() {
	for band := range s.leak {
		var rest, echo, noise float64
		for k := band * bandWidth; k < min((band+1)*bandWidth, bins); k++ {
			rest, echo, noise = rest+s.ofRest[k], echo+s.ofEcho[k], noise+s.noise[k]
		}
		switch leak := &s.leak[band]; {
		case echo < 30*noise:
		case rest-2*noise < *leak*echo:
			*leak = max(*leak*0.93, 1e-4)
		case s.talking > 0:
			*leak = min(*leak*1.01, 1)
		default:
			*leak = min(*leak*1.07, 1)
		}
	}
}

func (s *suppressor) transform(last *[2 * block]float64, next []float64) []complex128 {
	slide(last[:], next)
	for n, sample := range last {
		s.samples[n] = sample * window[n]
	}
	return s.fft.Coefficients(s.spectrum[:], s.samples[:])
}

// analyse leaves the spectrum in s.spectrum. The noise is the least recent power, which may rise by 3 dB a second.
func (s *suppressor) analyse(rest []float64) {
	for k, z := range s.transform(&s.rest, rest) {
		follow(&s.ofRest[k], power(z), 0.6)
		if s.ofRest[k] < s.noise[k] {
			follow(&s.noise[k], s.ofRest[k], 0.1)
		}
		s.noise[k] = min(s.noise[k]*1.007, 30*s.ofRest[k], loudestNoise) + 1e-12
	}
}

func (s *suppressor) turnDown(k int, gain float64) {
	s.spectrum[k] = scale(s.spectrum[k], min(max(gain, math.Sqrt(s.noise[k]/(s.ofRest[k]+1e-20))), 1))
}

func (s *suppressor) synthesise() []float64 {
	out := s.fft.Sequence(s.samples[:], s.spectrum[:])
	for n := range block {
		out[n], s.overlap[n] = s.overlap[n]+out[n]*window[n]/(2*block), out[block+n]*window[block+n]/(2*block)
	}
	return out[:block]
}
