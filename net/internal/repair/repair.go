// Package repair has what both ends of a lossy path need: which packets have come, how many
// are being lost, and how many copies that calls for. It has no clock: times are microseconds.
package repair

import "math"

const (
	// CopyEvery spaces the copies of a packet, so that one full queue does not take them all.
	CopyEvery = 1_000
	// maxCopies bounds what a path that loses packets to congestion is made to carry.
	maxCopies = 6
	// residualLoss is the share of messages that may lose every copy on one hop. A delivery has four hops or more.
	residualLoss = 3e-5

	// lossMemory is about how many packets a path's loss is the mean of.
	lossMemory = 256
	// lossFor is how long after its last loss a path counts as clean again.
	lossFor = 10_000_000
	// leastLoss is assumed of a path that has lost anything lately.
	leastLoss = 0.002

	windowSize = 4096
)

// Copies returns how many times to send a packet that must arrive at the first attempt.
func Copies(loss float64) int {
	if loss <= 0 {
		return 1
	}
	return min(maxCopies, int(math.Ceil(math.Log(residualLoss)/math.Log(min(loss, 0.5)))))
}

// Loss is a path's recent loss. The zero value is clean.
type Loss struct {
	sent, lost float64
	lostAt     int64
}

// Add counts packets whose fate has become known.
func (l *Loss) Add(now int64, arrived, lost int) {
	if now-l.lostAt > lossFor || now < l.lostAt {
		l.lost = 0
	}
	if lost > 0 {
		l.lostAt = now
	}
	kept := math.Exp(-float64(arrived+lost) / lossMemory)
	l.sent, l.lost = l.sent*kept+float64(arrived+lost), l.lost*kept+float64(lost)
}

// Share is from 0 to 1.
func (l *Loss) Share() float64 {
	if l.lost == 0 {
		return 0
	}
	return max(l.lost/l.sent, leastLoss)
}

// Window remembers which of the latest sequence numbers have come. They count from 1. The zero value is empty.
type Window struct {
	highest uint64
	seen    [windowSize / 64]uint64
}

// Add returns false for a number that has come before, or is too old to tell.
func (w *Window) Add(sequence uint64) bool {
	if sequence > w.highest {
		for ahead := range min(sequence-w.highest, windowSize) {
			slot := (sequence - ahead) % windowSize
			w.seen[slot/64] &^= 1 << (slot % 64)
		}
		w.highest = sequence
	}
	if sequence == 0 || w.highest-sequence >= windowSize || w.has(sequence) {
		return false
	}
	w.seen[sequence%windowSize/64] |= 1 << (sequence % 64)
	return true
}

func (w *Window) has(sequence uint64) bool {
	return w.seen[sequence%windowSize/64]&(1<<(sequence%64)) != 0
}

// Highest is 0 until a number has come.
func (w *Window) Highest() uint64 { return w.highest }

// Missing has bit i set if the number Highest-i has not come.
func (w *Window) Missing() (bits uint64) {
	for back := range min(w.highest, 64) {
		if !w.has(w.highest - back) {
			bits |= 1 << back
		}
	}
	return bits
}
