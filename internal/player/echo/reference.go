package echo

import (
	"math"
	"slices"
)

const (
	// kept is how many played samples are remembered: 2.7 s.
	kept = 1 << 17
	// longestDelay is in blocks. It is what the finder looks through, with a little for the room.
	longestDelay = 70
	// mostDrift is 1,000 parts in a million, in samples a block. Sound cards differ by a tenth of that.
	mostDrift = block / 1000.0
)

// reference is what has been played, as its mid and side: half the sum and half the difference of left and right.
// It is read at the pace of the microphone, which a phase-locked loop follows (as in Pawig, Enzner and Vary, 2010).
type reference struct {
	ring    [2][kept]float32
	written int64
	// cursor is the position of the next sample to read, and drift what it gains in a block.
	cursor, drift float64
	// blocks has the last two blocks that were read, of the mid and of the side.
	blocks [2][2 * block]float64

	// recent has the mean square of what was written by each of the last calls of levels, up to measured.
	recent   [longestDelay]float64
	measured int64
}

func (r *reference) write(stereo []float32) {
	for i := 0; i < len(stereo); i, r.written = i+2, r.written+1 {
		r.ring[0][r.written%kept], r.ring[1][r.written%kept] = (stereo[i]+stereo[i+1])/2, (stereo[i]-stereo[i+1])/2
	}
}

// at is silent outside what is kept.
func (r *reference) at(channel int, position int64) float64 {
	if position >= r.written || position < max(r.written-kept, 0) {
		return 0
	}
	return float64(r.ring[channel][position&(kept-1)])
}

// levels is called once a block. It says whether something has just been played, and gives the loudest block that could still be heard.
func (r *reference) levels() (playing bool, loudest float64) {
	var sum [1]float64
	from := max(r.measured, r.written-kept)
	for i := from; i < r.written; i++ {
		sum[0] += r.at(0, i) * r.at(0, i) / float64(r.written-from)
	}
	r.measured = r.written
	slide(r.recent[:], sum[:])
	return slices.Max(r.recent[longestDelay-5:]) > quiet, slices.Max(r.recent[:])
}

// read moves on by a block. It interpolates by Lagrange's cubic, whose error is 55 dB down at 4 kHz.
func (r *reference) read() *[2][2 * block]float64 {
	step := 1 + r.drift/block
	for channel := range r.blocks {
		out := r.blocks[channel][:]
		copy(out, out[block:])
		for n := range block {
			position := r.cursor + float64(n)*step
			whole := math.Floor(position)
			i, t := int64(whole), position-whole
			a, b, c, d := r.at(channel, i-1), r.at(channel, i), r.at(channel, i+1), r.at(channel, i+2)
			out[block+n] = t*(t-1)*(d*(t+1)-a*(t-2))/6 + (t+1)*(t-2)*(b*(t-1)-c*t)/2
		}
	}
	r.cursor += block + r.drift
	return &r.blocks
}

// steer takes by how many samples the real echo came before the filter's.
func (r *reference) steer(ahead float64) {
	r.cursor += 0.3 * ahead
	r.drift = clamp(r.drift+0.01*ahead, mostDrift)
}

// overrun says that the microphone has gone on while the speakers have stopped, or the other way round.
func (r *reference) overrun() bool {
	behind := float64(r.written) - r.cursor
	return behind < -2*block || behind > kept/2
}
