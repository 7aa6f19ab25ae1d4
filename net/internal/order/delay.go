package order

import (
	"cmp"
	"slices"
)

// Bounds on a room's delay.
const (
	DefaultDelay = 65_000
	MinDelay     = 2 * Tick
	MaxDelay     = 250_000
)

const (
	// legMargin is for timers and queues, on the way to the arbiter and again on the way back.
	legMargin = 2_500
	// A change of delay stretches or squeezes time for everyone: by a fifth on the
	// way up, when somebody is running late, and by a fiftieth on the way down.
	risePerTick = 2_000
	fallPerTick = 200
	// calmTicks pass after a rise before the delay falls, so that it does not hunt.
	calmTicks = 300
	// fallSlack is the least gain for which the delay starts to fall.
	fallSlack = 2_000
	// smallRoom is the most players for whom the delay fits everyone.
	smallRoom = 4
)

// Needed returns the delay that fits a player who is leg from the arbiter, if frames are sealed whole.
func Needed(leg int64) int64 { return Tick + 2*(leg+legMargin) }

// ChooseLag returns the next frame's lag, given the last one's, and what the players need of whole frames.
// Parts cost up to four times the messages, so they are used only while the delay is too short without them.
func ChooseLag(last, delay, need int64) int64 {
	if delay < need || last > 0 && delay < need+fallSlack {
		return Lag
	}
	return 0
}

// Fit returns the delay for players with these needs, which it sorts. In a
// large room, the worst tenth are left out if they are far worse than the rest.
func Fit(needs []int64) int64 {
	if len(needs) == 0 {
		return 0
	}
	slices.Sort(needs)
	last := len(needs) - 1
	if len(needs) > smallRoom {
		usual := needs[last-max(1, len(needs)/10)]
		for needs[last] > usual+usual/4+Tick {
			last--
		}
	}
	return needs[last]
}

// Delay moves a room's delay smoothly towards what its players need. Its zero value stays at 0.
type Delay struct {
	value, floor, ceiling int64
	calm                  int
	falling               bool
}

// NewDelay starts at current. A set delay of 0 is auto.
func NewDelay(set int64, pinned bool, current int64) *Delay {
	d := &Delay{floor: set, ceiling: max(set, MaxDelay), calm: calmTicks}
	switch {
	case set == 0:
		d.floor = MinDelay
	case pinned:
		d.ceiling = set
	}
	d.value = min(max(cmp.Or(current, set, DefaultDelay), d.floor), d.ceiling)
	return d
}

// Value returns the delay of the next frame.
func (d *Delay) Value() int64 { return d.value }

// Step moves one tick's worth towards need. A need of 0 is unknown, and moves nothing.
func (d *Delay) Step(need int64) {
	if need == 0 {
		return
	}
	target := min(max(need, d.floor), d.ceiling)
	d.calm++
	switch {
	case target > d.value:
		d.value = min(target, d.value+risePerTick)
		d.calm, d.falling = 0, false
	case target == d.value:
		d.falling = false
	case d.calm >= calmTicks && (d.falling || target == d.floor || d.value-target >= fallSlack):
		d.value = max(target, d.value-fallPerTick)
		d.falling = true
	}
}
