package nav

import (
	"math"
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

const (
	// greed weighs the distance left. Above 1 a search is much shorter, and its way a little longer.
	greed = 1.4
	// climb is how many metres of floor a metre of height is taken to cost.
	climb = 2
	// hopeless is the most visits in a row that may come no nearer to a goal where nobody can stand.
	hopeless = 1500
	none     = -1
)

// place is a point of the lattice. Its height is in centimetres.
type place struct{ x, z, height int32 }

func placeOf(p vec.Vec) place {
	whole := func(f float64) int32 { return int32(vec.Clamp(math.Round(f), -1e9, 1e9)) }
	return place{whole(p.X / spacing), whole(p.Z / spacing), whole(p.Y * 100)}
}

func (p place) point() vec.Vec {
	return vec.New(vec.Mul(float64(p.x), spacing), float64(p.height)/100, vec.Mul(float64(p.z), spacing))
}

type node struct {
	place
	allowed, linked bool
	links           [8]int32
	// These are the work that it took to find allowed and links.
	allowedWork, linksWork int

	// The rest belongs to the search whose number is seen.
	seen   uint64
	closed bool
	from   int32
	cost   float64
}

// search is A*, and the lattice so far.
type search struct {
	nodes  []node
	index  map[place]int32
	number uint64
	open   queue
}

func (m *Map) node(p place) int32 {
	i, known := m.index[p]
	if known {
		m.scenery.Work += m.nodes[i].allowedWork
		return i
	}
	i, before := int32(len(m.nodes)), m.scenery.Work
	allowed := m.allowed(p.point())
	m.index[p], m.nodes = i, append(m.nodes, node{place: p, allowed: allowed, allowedWork: m.scenery.Work - before})
	return i
}

// link tries the way from a point to a place of the lattice at any height.
func (m *Map) link(from vec.Vec, to place) int32 {
	feet, ok := m.step(from, to.point())
	if !ok {
		return none
	}
	to.height = placeOf(feet).height
	if i := m.node(to); m.nodes[i].allowed {
		return i
	}
	return none
}

func (m *Map) links(i int32) [8]int32 {
	m.scenery.Work += visitWork
	if p, before := m.nodes[i].place, m.scenery.Work; m.nodes[i].linked {
		m.scenery.Work += m.nodes[i].linksWork
	} else {
		var links [8]int32
		for k, by := range [8][2]int32{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}} {
			links[k] = m.link(p.point(), place{x: p.x + by[0], z: p.z + by[1]})
		}
		m.nodes[i].links, m.nodes[i].linked, m.nodes[i].linksWork = links, true, m.scenery.Work-before
	}
	return m.nodes[i].links
}

// explore returns the points of the lattice that lead nearest to a goal.
func (m *Map) explore(start, goal vec.Vec, canStand bool) []vec.Vec {
	if m.index == nil || len(m.nodes) > maxKnown {
		m.nodes, m.index = m.nodes[:0], map[place]int32{}
	}
	m.number++
	m.open = m.open[:0]
	left := func(p vec.Vec) float64 { return goal.Sub(p).Flat().Len() + vec.Mul(climb, math.Abs(goal.Y-p.Y)) }
	reach := func(i, from int32, at vec.Vec, cost float64) {
		if i == none {
			return
		}
		n := &m.nodes[i]
		cost += n.point().Sub(at).Len()
		if n.seen != m.number || !n.closed && cost < n.cost {
			n.seen, n.closed, n.from, n.cost = m.number, false, from, cost
			m.open.push(entry{cost + vec.Mul(greed, left(n.point())), i})
		}
	}
	first := placeOf(start)
	for k := range int32(25) {
		reach(m.link(start, place{x: first.x + k%5 - 2, z: first.z + k/5 - 2}), none, start, 0)
	}
	best, nearest, limit := int32(none), left(start), maxVisits
	if !canStand {
		limit = hopeless
	}
	for visits := 0; len(m.open) > 0 && visits < limit && nearest > spacing && m.scenery.Work < maxWork; {
		i := m.open.pop().node
		if m.nodes[i].closed {
			continue
		}
		visits++
		m.nodes[i].closed = true
		at := m.nodes[i].point()
		if distance := left(at); distance < nearest {
			if best, nearest = i, distance; !canStand {
				limit = min(visits+hopeless, maxVisits)
			}
		}
		for _, next := range m.links(i) {
			reach(next, i, at, m.nodes[i].cost)
		}
	}
	var way []vec.Vec
	for i := best; i != none; i = m.nodes[i].from {
		way = append(way, m.nodes[i].point())
	}
	slices.Reverse(way)
	return way
}

type entry struct {
	rank float64
	node int32
}

// queue is a binary heap, with the lowest rank first.
type queue []entry

func (q *queue) push(e entry) {
	*q = append(*q, e)
	h := *q
	for i := len(h) - 1; i > 0 && h[i].rank < h[(i-1)/2].rank; i = (i - 1) / 2 {
		h[i], h[(i-1)/2] = h[(i-1)/2], h[i]
	}
}

func (q *queue) pop() entry {
	h := *q
	top := h[0]
	h[0], h = h[len(h)-1], h[:len(h)-1]
	for i, child := 0, 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1].rank < h[child].rank {
			child++
		}
		if h[i].rank <= h[child].rank {
			break
		}
		h[i], h[child] = h[child], h[i]
	}
	*q = h
	return top
}
