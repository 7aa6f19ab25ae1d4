package rules

import (
	"cmp"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

const (
	// travelSpeed is in m/s.
	travelSpeed = 3.5
	// searchTicks is the least between two searches for a way in the whole room.
	// A search can cost more than a tick, so nobody may be able to cause one in each.
	searchTicks = 10
	// A journey is given up after stuckTicks with no headway.
	stuckTicks = 50
)

// journey is a walk to a spot that a player chose.
type journey struct {
	// asked is the tick since which it has waited for a search to find its way to goal, or 0.
	asked uint64
	goal  vec.Vec
	// way holds the corners still to be reached.
	way   []vec.Vec
	stuck int
}

func (ws *walkers) travel(p *player, to vec.Vec) {
	if feet, ok := ws.floorAt(to); ok {
		to = feet
	}
	p.walk, p.journey = vec.Vec{}, journey{asked: cmp.Or(p.journey.asked, ws.tick), goal: to}
}

// findWay serves whoever has waited longest for a search.
func (ws *walkers) findWay() {
	if ws.tick < ws.nextSearch {
		return
	}
	var first *player
	for _, p := range ws.players {
		if p.journey.asked != 0 && (first == nil || p.journey.asked < first.journey.asked) {
			first = p
		}
	}
	if first == nil {
		return
	}
	goal, end := first.journey.goal, first.position
	way, work := ws.ways.Find(first.position, goal)
	first.journey, ws.nextSearch = journey{way: way}, ws.tick+max(searchTicks, uint64(work/searchWork))
	if len(way) > 0 {
		end = way[len(way)-1]
	}
	if !within(end.Sub(goal), 3) {
		ws.tell(first.id, "There is no way to walk there.")
	}
}

// pace returns the velocity that a player's legs want in this tick.
func (p *player) pace() vec.Vec {
	j := &p.journey
	for len(j.way) > 0 && within(j.way[0].Sub(p.position).Flat(), 0.02) {
		j.way = j.way[1:]
	}
	if len(j.way) == 0 {
		return p.walk
	}
	if j.stuck++; !within(p.velocity, 0.3) {
		j.stuck = 0
	}
	if j.stuck >= stuckTicks {
		*j = journey{}
		return p.walk
	}
	return j.way[0].Sub(p.position).Flat().Scale(TicksPerSecond).Limit(travelSpeed)
}

// hint marks where each traveller is going.
func (ws *walkers) hint(out *painter) {
	first := out.end
	out.reserve(maxPlayer + 1)
	for _, p := range ws.players {
		if way := p.journey.way; len(way) > 0 {
			out.id = first + uint32(p.id)
			out.ring(way[len(way)-1].Add(up(0.03)), 0.3+vec.Mul(out.throb(), 0.08), p.tint())
		}
	}
}
