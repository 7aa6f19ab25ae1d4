package rules

import "github.com/tandem-vr/tandem/scene/internal/vec"

// trailTicks is how far back a grab or a shot is checked. It outlasts the
// longest delay, 25 ticks, with a slow frame and a late input on top.
const trailTicks = 64

// trail is where something was after each recent tick, in millimetres.
type trail [trailTicks][3]int32

func millimetres(p vec.Vec) [3]int32 {
	return [3]int32{vec.Thousandths(p.X), vec.Thousandths(p.Y), vec.Thousandths(p.Z)}
}

func (t *trail) record(tick uint64, p vec.Vec) { t[tick%trailTicks] = millimetres(p) }

// restart makes it seem that the thing was always here.
func (t *trail) restart(p vec.Vec) {
	here := millimetres(p)
	for i := range t {
		t[i] = here
	}
}

// at takes a tick from room.remembered.
func (t *trail) at(tick uint64) vec.Vec {
	p := t[tick%trailTicks]
	return vec.New(float64(p[0]), float64(p[1]), float64(p[2])).Scale(0.001)
}

// remembered returns the nearest tick to one that a player saw that trails still hold.
func (rm *room) remembered(seen uint64) uint64 {
	return max(min(seen, rm.tick-1), rm.tick-min(rm.tick, trailTicks))
}
