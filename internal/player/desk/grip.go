package desk

import "time"

const (
	// A first press that lasts dragTime holds only until it is let go, as a controller's does.
	dragTime = 450 * time.Millisecond
	// A throw gathers speed, in metres a second, for chargeTime.
	chargeTime         = 900 * time.Millisecond
	softest, strongest = 6, 17
)

type stage uint8

const (
	open stage = iota
	reaching
	dragging
	carrying
	charging
)

// grip works a hand with one button: a click takes hold, and the next throws,
// the harder the longer it is held.
type grip struct {
	stage stage
	since time.Time
}

// step returns the speed of a throw that is made now.
func (g *grip) step(now time.Time, b Button, putDown bool) (throw float32) {
	switch {
	case g.stage == open:
		if b.Pressed {
			*g = grip{reaching, now}
		}
		return 0
	case putDown, g.stage == dragging && !b.Down:
		g.stage = open
	case g.stage != charging && b.Pressed:
		*g = grip{charging, now}
	case g.stage == reaching && !b.Down:
		g.stage = carrying
	case g.stage == reaching && now.Sub(g.since) >= dragTime:
		g.stage = dragging
	}
	if g.stage == charging && !b.Down {
		throw = softest + (strongest-softest)*g.charge(now)
		g.stage = open
	}
	return throw
}

// charge is from 0 to 1.
func (g *grip) charge(now time.Time) float32 {
	if g.stage != charging {
		return 0
	}
	return min(1, float32(now.Sub(g.since))/float32(chargeTime))
}
