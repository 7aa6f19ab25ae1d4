package echo

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
)

const (
	// partitions is the filter's length in blocks. By then a living room's echo has fallen by over 30 dB.
	partitions = 24
	// From the partition wideBand on, only the bins below narrowBand (8 kHz) are kept. Higher sound dies away soon.
	wideBand, narrowBand = 6, 160
	// speechBand (4 kHz) bounds the bins by which the filter is judged.
	speechBand = 80

	// fading is the share of an echo's power that is expected to be left a block later.
	fading = 0.7
	// wander is the share of its power by which the room is expected to change in a block.
	wander = 3e-4
	// learning is the share of its doubt that a block can remove. Theory says a half, of blocks that have nothing in common, and speech is not so.
	learning = 0.3
	// trims is how many partitions are trimmed in a block.
	trims = 2
)

// filter is a Kalman filter in the frequency domain, in partitions (Enzner and Vary, 2006; Kuech, Mabande and Enzner, 2014).
// It steps by how much it doubts itself beside how much else it hears, so it all but stands still while
// the player talks, and needs no detector for that.
type filter struct {
	fft *fourier.FFT
	// played has the spectra of the mid and the side, by age from newest on.
	played [partitions][bins][2]complex128
	newest int
	taps   [partitions][]tap
	// silent counts the blocks since something was played, and trimmed the partitions that have been trimmed.
	silent, trimmed int

	// The second halves of echo and rest are the last block's echo, and what is left without it. The first are zero.
	echo, rest     [2 * block]float64
	ofEcho, ofRest [bins]complex128
	// unsure is the power of the echo that the filter expects to have missed, and other the running power of the rest.
	unsure, other [bins]float64

	// excess over weight is the share of the filter's echo that is not in the microphone.
	excess, weight float64
	// heard and left are running powers. proven means that they have shown the filter to work.
	heard, left float64
	proven      bool

	samples  [2 * block]float64
	spectrum [bins]complex128
}

// tap is one bin of one partition.
type tap struct {
	gain [2]complex128
	// These are the covariance of its error. A voice is the same sound in both speakers, so it teaches only one mixture
	// of the two gains. With the cross term, the filter knows that it has yet to learn a voice from another side.
	mid, cross, side float64
}

// newFilter expects an echo with this gain in power.
func newFilter(gain float64) *filter {
	f := &filter{fft: fourier.NewFFT(2 * block)}
	for p := range f.taps {
		if f.taps[p] = make([]tap, bins); p >= wideBand {
			f.taps[p] = f.taps[p][:narrowBand]
		}
		doubt := gain * (1 - fading) * math.Pow(fading, float64(p))
		for k := range f.taps[p] {
			f.taps[p][k] = tap{mid: doubt, side: doubt}
		}
	}
	return f
}

// push takes the next block of what was played.
func (f *filter) push(blocks *[2][2 * block]float64) {
	if f.silent++; meanSquare(blocks[0][:]) > quiet {
		f.silent = 0
	}
	f.newest = (f.newest + partitions - 1) % partitions
	for channel := range blocks {
		for k, z := range f.fft.Coefficients(f.spectrum[:], blocks[channel][:]) {
			f.played[f.newest][k][channel] = z
		}
	}
}

// step subtracts the echo from a block, and learns from what is left. It returns false if there can be no echo.
func (f *filter) step(blocks *[2][2 * block]float64, heard []float64) bool {
	if f.push(blocks); f.silent > 2*partitions {
		return false
	}
	f.predict()
	for n, sample := range f.fft.Sequence(f.samples[:], f.spectrum[:])[block:] {
		f.echo[block+n] = sample / (2 * block)
		f.rest[block+n] = heard[n] - f.echo[block+n]
	}
	f.fft.Coefficients(f.ofEcho[:], f.echo[:])
	f.fft.Coefficients(f.ofRest[:], f.rest[:])
	follow(&f.heard, meanSquare(heard), 0.05)
	follow(&f.left, meanSquare(f.rest[block:]), 0.05)
	f.proven = f.proven || f.left < f.heard/4
	f.compare()
	f.correct()
	for range trims {
		f.trim()
	}
	return true
}

// predict leaves the echo's spectrum in f.spectrum.
func (f *filter) predict() {
	clear(f.spectrum[:])
	clear(f.unsure[:])
	for p, taps := range f.taps {
		played := &f.played[(f.newest+p)%partitions]
		for k := range taps {
			t, m, s := &taps[k], played[k][0], played[k][1]
			f.spectrum[k] += t.gain[0]*m + t.gain[1]*s
			// Half of the spectrum's two blocks is thrown away.
			f.unsure[k] += (t.mid*power(m) + t.side*power(s) + 2*t.cross*(real(m)*real(s)+imag(m)*imag(s))) / 2
		}
	}
}

// compare looks for a change of the room. What is left of a block is unrelated
// to the filter's echo if the player talks, but holds that echo, upside down, if the real one has gone elsewhere.
func (f *filter) compare() {
	var excess, weight float64
	for k := 2; k < speechBand; k++ {
		echo, rest := f.ofEcho[k], f.ofRest[k]
		// Every bin has the same say, but for those that are faint beside what has just been heard.
		share := 1 / (power(echo) + power(rest) + block*(f.heard/50+quiet))
		excess, weight = excess-share*real(rest*cmplx.Conj(echo)), weight+share*power(echo)
	}
	follow(&f.excess, excess, 0.25)
	follow(&f.weight, weight, 0.25)
}

// misfit is how much the room seems to have changed, as a share of its power.
func (f *filter) misfit() float64 {
	// Chance alone gives up to 0.12, and a filter that is still growing as much again the other way.
	return max(f.mismatch()-0.12, -f.mismatch()-0.24, 0)
}

// mismatch counts as little where little of the filter's echo stands out.
func (f *filter) mismatch() float64 { return f.excess / (f.weight + speechBand/8) }

// wrong says that the echo has moved or gone, and it is quicker to start again.
func (f *filter) wrong() bool { return f.proven && f.mismatch() > 0.4 }

func (f *filter) correct() {
	var inverse [bins]float64
	for k, rest := range f.ofRest {
		follow(&f.other[k], power(rest), 0.5)
		inverse[k] = 1 / (2*f.unsure[k] + f.other[k] + block*quiet/100)
	}
	change := min(2*f.misfit(), 1)
	if f.silent == 0 {
		change += wander
	}
	for p, taps := range f.taps {
		played := &f.played[(f.newest+p)%partitions]
		for k := range taps {
			t, m, s := &taps[k], cmplx.Conj(played[k][0]), cmplx.Conj(played[k][1])
			toMid, toSide := scale(m, t.mid)+scale(s, t.cross), scale(m, t.cross)+scale(s, t.side)
			rest, learnt := scale(f.ofRest[k], inverse[k]), learning*inverse[k]
			t.gain[0] += toMid * rest
			t.gain[1] += toSide * rest
			size := power(t.gain[0]) + power(t.gain[1])
			// Doubt stops growing at the size of the tap, in a direction that nothing is played from too.
			t.mid += change*max(size-t.mid, 0) - learnt*power(toMid)
			t.side += change*max(size-t.side, 0) - learnt*power(toSide)
			t.cross -= learnt * (real(toMid)*real(toSide) + imag(toMid)*imag(toSide))
		}
	}
}

// trim cuts one partition back to a block's length. Each step smears it a little beyond, and trimming all at each would cost more than the rest together.
func (f *filter) trim() {
	// The first partitions hold most of the echo, so they have every other turn.
	p := f.trimmed / 2 % partitions
	if f.trimmed++; f.trimmed%2 == 0 {
		p %= 3
	}
	taps := f.taps[p]
	for channel := range 2 {
		clear(f.spectrum[:])
		for k := range taps {
			f.spectrum[k] = scale(taps[k].gain[channel], 1.0/(2*block))
		}
		clear(f.fft.Sequence(f.samples[:], f.spectrum[:])[block:])
		for k, z := range f.fft.Coefficients(f.spectrum[:], f.samples[:])[:len(taps)] {
			taps[k].gain[channel] = z
		}
	}
}

// timing is by how many samples the real echo came before the filter's. A shift leaves the echo's slope in the rest.
func (f *filter) timing() float64 {
	// A block that says little is pulled towards no shift, as if shifts were about a tenth of a sample.
	shift, certainty := 0.0, 100.0
	for k := 2; k < speechBand; k++ {
		turn, noise := math.Pi*float64(k)/block, f.other[k]+block*quiet/100
		shift += turn * imag(f.ofRest[k]*cmplx.Conj(f.ofEcho[k])) / noise
		certainty += turn * turn * power(f.ofEcho[k]) / noise
	}
	return shift / certainty
}
