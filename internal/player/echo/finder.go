package echo

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
)

const (
	// The finder works at 6 kHz. It looks for the last heardLength samples among the last playedLength, so up to 680 ms back.
	decimation                = 8
	heardLength, playedLength = 4096, 8192
	// An echo is looked for every so many blocks, and one that is being cancelled less often.
	findEvery, checkEvery = 8, 32
	// distinct is how many times its surroundings a peak must be. Two voices that have nothing to do with each other seldom reach 8.
	distinct = 10
	// aroundPeak is how many lags before a peak are its surroundings, but for the nearest besidePeak.
	aroundPeak, besidePeak = 240, 12
)

// finder looks for the echo by cross-correlation with the phase transform (Knapp and Carter, 1976).
// That gives every frequency the same say, so a voice's pitch and a room's ringing leave one sharp peak.
type finder struct {
	fft   *fourier.FFT
	heard [heardLength]float64
	// blocks counts those heard, and asked is its value at the last search.
	blocks, asked int64
	// last is how far the reference was ahead of the microphone by the search before, or NaN.
	last float64

	samples           [playedLength]float64
	ofHeard, ofPlayed [playedLength/2 + 1]complex128
}

// finding is an echo: the position in the reference that the microphone has just reached, and how much of its power it hears.
type finding struct{ position, gain float64 }

func newFinder() *finder { return &finder{fft: fourier.NewFFT(playedLength), last: math.NaN()} }

func (f *finder) hear(samples []float64) {
	var slow [block / decimation]float64
	for i, sample := range samples {
		slow[i/decimation] += sample
	}
	slide(f.heard[:], slow[:])
	f.blocks++
}

// forget drops what was heard before a change, which would be found at the old delay.
func (f *finder) forget() {
	clear(f.heard[:])
	f.last = math.NaN()
}

// find reports an echo that two searches in a row agree on.
func (f *finder) find(r *reference, cancelling bool) (found finding, ok bool) {
	if since := f.blocks - f.asked; since < findEvery || cancelling && since < checkEvery {
		return found, false
	}
	before := f.last
	f.asked, f.last = f.blocks, math.NaN()
	first := r.written - playedLength*decimation
	played := func(i int) (sum float64) {
		for n := range decimation {
			sum += r.at(0, first+int64(i*decimation+n))
		}
		return sum
	}
	f.transform(f.ofPlayed[:], playedLength, played)
	f.transform(f.ofHeard[:], heardLength, func(i int) float64 { return f.heard[i] })
	lag, ok := peak(f.correlate())
	if !ok {
		return found, false
	}
	var ofHeard, ofPlayed float64
	for i, sample := range f.heard {
		if sample != 0 {
			ofHeard, ofPlayed = ofHeard+sample*sample, ofPlayed+played(lag+i)*played(lag+i)
		}
	}
	found = finding{float64(first + int64(lag+heardLength)*decimation), min(ofHeard/(ofPlayed+quiet), 100)}
	f.last = found.position - float64(f.blocks*block)
	return found, math.Abs(f.last-before) <= early
}

// transform fades both ends of a signal, since two cut ends would match.
func (f *finder) transform(into []complex128, length int, at func(int) float64) {
	const fade = 60
	clear(f.samples[:])
	for i := range length {
		f.samples[i] = at(i) * min(float64(min(i+1, length-i))/fade, 1)
	}
	f.fft.Coefficients(into, f.samples[:])
}

// correlate returns how well what was heard matches what was played, by where in that it starts.
func (f *finder) correlate() []float64 {
	const lowest, highest = 150 * playedLength * decimation / rate, 2800 * playedLength * decimation / rate
	var mean float64
	for k := range f.ofPlayed {
		f.ofPlayed[k] *= cmplx.Conj(f.ofHeard[k])
		mean += math.Sqrt(power(f.ofPlayed[k])) / float64(len(f.ofPlayed))
	}
	for k, z := range f.ofPlayed {
		// Frequencies that hold next to nothing get less of a say.
		if f.ofPlayed[k] = scale(z, 1/(math.Sqrt(power(z))+mean/1000+1e-20)); k < lowest || k > highest {
			f.ofPlayed[k] = 0
		}
	}
	return f.fft.Sequence(f.samples[:], f.ofPlayed[:])
}

// peak compares the best match with all the others, and with the slightly shorter delays, at which no room echoes.
func peak(matches []float64) (lag int, ok bool) {
	for i, match := range matches[:playedLength-heardLength+1] {
		if math.Abs(match) > math.Abs(matches[lag]) {
			lag = i
		}
	}
	return lag, matches[lag]*matches[lag] > distinct*distinct*max(meanSquare(matches), meanSquare(matches[lag+besidePeak:lag+aroundPeak]))
}
