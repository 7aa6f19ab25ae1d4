package echo

import (
	"math"
	"math/bits"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
)

func samples(seconds float64) int { return int(seconds * rate) }

// speech is syllables of a voice with about this pitch: buzz or hiss through three moving formants, with pauses.
func speech(seed uint64, pitch, seconds float64) []float64 {
	random, out := rand.New(rand.NewPCG(seed, 1)), make([]float64, 0, samples(seconds+1))
	between := func(least, most float64) float64 { return least + (most-least)*random.Float64() }
	vowel := func() [3]float64 { return [3]float64{between(300, 800), between(900, 2200), between(2400, 3200)} }
	var phase, soft float64
	var ringing [3][2]float64
	for to := vowel(); len(out) < samples(seconds); {
		from, length, hiss := to, samples(between(0.1, 0.28)), random.IntN(5) == 0
		if to = vowel(); hiss {
			from, length = [3]float64{2500, between(3500, 5000), between(6000, 9000)}, length/2
		}
		start, glide, syllable := pitch*between(0.8, 1.25), between(-0.2, 0.2), make([]float64, length)
		for n := range syllable {
			t, source := float64(n)/float64(length), random.NormFloat64()
			if phase += start * (1 + glide*t) / rate; !hiss {
				source = source/300 + math.Floor(phase)
				follow(&soft, source, 0.2)
				source = soft
			}
			phase -= math.Floor(phase)
			for i := range ringing {
				r, formant, radius := &ringing[i], from[i]+(to[i]-from[i])*t, 0.993
				if hiss {
					formant, radius = from[i], 0.9
				}
				turn := 2 * math.Pi * formant / rate
				r[0], r[1] = source*math.Sin(turn)+2*radius*math.Cos(turn)*r[0]-radius*radius*r[1], r[0]
				syllable[n] += r[0] / float64(1+i) * math.Sqrt(math.Sin(math.Pi*t))
			}
		}
		level := between(0.04, 0.12) / math.Sqrt(meanSquare(syllable))
		if ringing = [3][2]float64{}; hiss {
			level /= 3
		}
		for _, sample := range syllable {
			out = append(out, sample*level)
		}
		if random.IntN(4) == 0 {
			out = append(out, make([]float64, samples(between(0.03, 0.3)))...)
		}
	}
	return out[:samples(seconds)]
}

// room is two speakers and a microphone.
type room struct {
	seed uint64
	// delay is from handing sound to the speakers until it is captured, and ringing the time in which it falls by 60 dB, in seconds.
	delay, ringing float64
	// gain is the echo's amplitude. The microphone's clock is drift parts in a million slow.
	gain, drift float64
	// A speaker that is overdriven bends its output towards this level.
	overdriven float64
}

var livingRoom = room{seed: 1, delay: 0.12, ringing: 0.35, gain: 0.7}

// response has a direct sound, and as much again in early reflections and a tail that is duller.
func (r room) response(random *rand.Rand) []float64 {
	response, direct, dull := make([]float64, samples(r.ringing)), random.IntN(60), 0.0
	for n := direct + 100; n < len(response); n++ {
		follow(&dull, random.NormFloat64(), 0.4)
		response[n] = dull * math.Pow(1000, -float64(n)/float64(len(response)))
	}
	size := math.Sqrt(meanSquare(response) * float64(len(response)) * 5)
	for n := range response {
		response[n] /= size
	}
	for range 6 {
		response[direct+100+random.IntN(900)] += 0.2 * random.NormFloat64()
	}
	response[direct] = 1
	return response
}

// echo is what the microphone hears of the speakers.
func (r room) echo(played [2][]float64) []float64 {
	random, length := rand.New(rand.NewPCG(r.seed, 2)), len(played[0])
	fft := fourier.NewFFT(1 << bits.Len(uint(length+samples(r.ringing))))
	padded := func(signal []float64) []float64 {
		return append(slices.Clone(signal), make([]float64, fft.Len()-len(signal))...)
	}
	sum := make([]complex128, fft.Len()/2+1)
	for _, channel := range played {
		if channel = padded(channel); r.overdriven > 0 {
			for n, sample := range channel {
				channel[n] = r.overdriven * math.Tanh(sample/r.overdriven)
			}
		}
		response := fft.Coefficients(nil, padded(r.response(random)))
		for k, z := range fft.Coefficients(nil, channel) {
			sum[k] += scale(z*response[k], r.gain/2/float64(fft.Len()))
		}
	}
	air, heard := fft.Sequence(nil, sum), make([]float64, length)
	for n := range heard {
		// A windowed sinc, which is not the canceller's own way to read between samples.
		const half = 8
		position := float64(n)*(1+r.drift/1e6) - float64(samples(r.delay))
		whole := int(math.Floor(position))
		if t := position - float64(whole); t == 0 && whole >= 0 {
			heard[n] = air[whole]
		} else if sine := math.Sin(math.Pi*t) / math.Pi; whole >= half {
			for i := 1 - half; i <= half; i++ {
				x := t - float64(i)
				taper := 1 - x*x/(half*half)
				heard[n] += air[whole+i] * sine * float64(1-2*(i&1)) / x * taper * taper
			}
		}
	}
	return heard
}

// panned puts a sound between left (-1) and right (1) at each time, as the mixer does.
func panned(mono []float64, side func(seconds float64) float64) (played [2][]float64) {
	for n, sample := range mono {
		right, left := math.Sincos((1 + 0.75*side(float64(n)/rate)) * math.Pi / 4)
		played[0], played[1] = append(played[0], sample*left), append(played[1], sample*right)
	}
	return played
}

func aside(float64) float64 { return 0.4 }

// mixed adds signals to a microphone's own noise, which is at -70 dB.
func mixed(signals ...[]float64) []float64 {
	random, sum := rand.New(rand.NewPCG(3, 3)), make([]float64, len(signals[0]))
	for n := range sum {
		sum[n] = 3e-4 * random.NormFloat64()
		for _, signal := range signals {
			sum[n] += signal[n]
		}
	}
	return sum
}

// after is silence and then a signal, cut to its own length.
func after(seconds float64, signal []float64) []float64 {
	return append(make([]float64, samples(seconds)), signal[:len(signal)-samples(seconds)]...)
}

// cancel runs both devices in bursts of their own, and returns the result in step with what was heard.
func cancel(c *Canceller, played [2][]float64, heard []float64) (clean []float64) {
	random := rand.New(rand.NewPCG(4, 4))
	var stereo, captured, out []float32
	for handed, at := 0, 0; at < len(heard); {
		captured = captured[:0]
		for end := min(at+200+random.IntN(800), len(heard)); at < end; at++ {
			captured = append(captured, float32(heard[at]))
		}
		stereo = stereo[:0]
		for end := min(at+random.IntN(block), len(played[0])); handed < end; handed++ {
			stereo = append(stereo, float32(played[0][handed]), float32(played[1][handed]))
		}
		c.Play(stereo)
		out = c.Clean(out, captured)
	}
	for _, sample := range out[Delay:] {
		clean = append(clean, float64(sample))
	}
	return append(clean, make([]float64, len(heard)-len(clean))...)
}

// less is by how many decibels b is weaker than a, between two times.
func less(a, b []float64, from, to float64) float64 {
	return 10 * math.Log10(meanSquare(a[samples(from):samples(to)])/meanSquare(b[samples(from):samples(to)]))
}

// intelligibility is STOI (Taal, Hendriks, Heusdens and Jensen, 2011), computed at 48 kHz: how alike the envelopes
// of 15 third-octave bands run over each 384 ms in which there is speech. 1 is untouched, and over 0.75 is well understood.
func intelligibility(said, heard []float64) float64 {
	const frame, size, bands, span = 1228, 2400, 15, 30
	fft := fourier.NewFFT(size)
	var envelopes [2][bands][]float64
	var loudest float64
	for at := 0; at+frame <= len(said); at += frame / 2 {
		loudest = max(loudest, meanSquare(said[at:at+frame]))
	}
	for at := 0; at+frame <= len(said); at += frame / 2 {
		for i, signal := range [][]float64{said, heard} {
			if meanSquare(said[at:at+frame]) < loudest/1e4 {
				break
			}
			piece := make([]float64, size)
			for n := range frame {
				piece[n] = signal[at+n] * (1 - math.Cos(2*math.Pi*float64(n)/frame))
			}
			spectrum := fft.Coefficients(nil, piece)
			for band := range bands {
				edge := func(side float64) int {
					return int(math.Round(150 * math.Pow(2, (float64(band)+side)/3) * size / rate))
				}
				var level float64
				for _, z := range spectrum[edge(-0.5):edge(0.5)] {
					level = math.Hypot(level, cmplx.Abs(z))
				}
				envelopes[i][band] = append(envelopes[i][band], level)
			}
		}
	}
	var sum, count float64
	for band := range bands {
		for at := 0; at+span <= len(envelopes[0][band]); at++ {
			x, y := envelopes[0][band][at:at+span], envelopes[1][band][at:at+span]
			var sx, sy, xx, yy, xy float64
			gain := math.Sqrt(meanSquare(x) / meanSquare(y))
			for n, a := range x {
				b := min(y[n]*gain, a*(1+math.Pow(10, 15.0/20)))
				sx, sy, xx, yy, xy = sx+a, sy+b, xx+a*a, yy+b*b, xy+a*b
			}
			sum, count = sum+(xy-sx*sy/span)/math.Sqrt((xx-sx*sx/span)*(yy-sy*sy/span)), count+1
		}
	}
	return sum / count
}
