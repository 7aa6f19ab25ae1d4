// Package nav finds a walker's way through scenery, over stairs and decks.
//
// It searches a lattice whose points have a height too, so that one may lie
// above another. A link exists if a walker who tries it gets there, so a way
// that is found can be walked. Links are remembered, but follow from the
// scenery alone: what was asked before never changes an answer.
package nav

import (
	"math"
	"slices"
	"sync"

	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

const (
	// spacing is the lattice's, in metres. A passage must be about this much wider than a walker to be found.
	spacing = 0.4
	// stray is how far a walker may be pushed aside and still have arrived, in metres.
	stray = 0.1
	// drop is the most that a way goes down at once, and shore how far it keeps from deep ground, in metres.
	drop  = 0.7
	shore = 0.3
	// maxVisits bounds one search, and maxKnown the points whose links are remembered.
	maxVisits = 30000
	maxKnown  = 200000
	// MaxPoints bounds a way.
	MaxPoints = 256
	// maxWork ends a search among very many solids, and again the tightening of its way. visitWork is
	// that of one visit, beside its walks. See physics.Scenery.Work.
	maxWork, visitWork = 300_000_000, 200
)

// Map finds ways in one world. Any number of goroutines may share one.
type Map struct {
	low, high vec.Vec
	deep      func(x, z float64) bool

	mu sync.Mutex
	// scenery counts the work of a search as if no link were remembered, so that the count is the same everywhere.
	scenery *physics.Scenery
	search
}

// New returns a map of the scenery between two corners. No way crosses ground that is deep; deep may be nil.
// The map takes the scenery for its own use.
func New(scenery *physics.Scenery, low, high vec.Vec, deep func(x, z float64) bool) *Map {
	return &Map{scenery: scenery, low: low, high: high, deep: deep}
}

// Find returns the points to walk through in straight lines, without the first.
// The way ends at to, or as near as can be reached. It is empty if that is from.
// It also returns the work that this took.
func (m *Map) Find(from, to vec.Vec) (way []vec.Vec, work int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scenery.Work = 0
	way = m.find(from, to)
	return way, m.scenery.Work
}

func (m *Map) find(from, to vec.Vec) []vec.Vec {
	to.X, to.Z = vec.Clamp(to.X, m.low.X, m.high.X), vec.Clamp(to.Z, m.low.Z, m.high.Z)
	to, fits := m.scenery.Stand(to)
	if fits && m.straight(from, to) {
		return []vec.Vec{to}
	}
	way := m.explore(from, to, fits && m.allowed(to))
	if n := len(way); n > 0 && fits && m.straight(way[n-1], to) {
		way = append(way, to)
	}
	return m.tighten(from, way)
}

// tighten leaves out the points that a straight walk can skip.
func (m *Map) tighten(from vec.Vec, way []vec.Vec) []vec.Vec {
	var tight []vec.Vec
	for len(way) > 0 && len(tight) < MaxPoints && m.scenery.Work < 2*maxWork {
		// The furthest in sight, by doubling and then halving.
		reached := 0
		for leap, growing := 1, true; leap > 0; {
			if next := min(reached+leap, len(way)-1); next > reached && m.straight(from, way[next]) {
				reached = next
			} else {
				growing = false
			}
			if growing {
				leap *= 2
			} else {
				leap /= 2
			}
		}
		from, way = way[reached], way[reached+1:]
		tight = append(tight, from)
	}
	return slices.Clip(tight)
}

func (m *Map) straight(from, to vec.Vec) bool {
	pieces := int(vec.Clamp(to.Sub(from).Flat().Len()/spacing, 0, maxVisits)) + 1
	feet, ok := from, true
	for i := 1; i <= pieces && ok; i++ {
		feet, ok = m.step(feet, from.Lerp(to, float64(i)/float64(pieces)))
		ok = ok && m.allowed(feet) && m.scenery.Work < 2*maxWork
	}
	return ok && math.Abs(feet.Y-to.Y) < physics.StepHeight
}

// step walks a short way to above or below a point, and reports whether it got there.
func (m *Map) step(from, to vec.Vec) (vec.Vec, bool) {
	by := to.Sub(from)
	by.Y = -100
	feet := m.scenery.Walk(from, by)
	return feet, feet.Sub(to).Flat().LenSqr() < stray*stray && feet.Y > from.Y-drop
}

func (m *Map) allowed(p vec.Vec) bool {
	if p.X < m.low.X || p.X > m.high.X || p.Z < m.low.Z || p.Z > m.high.Z {
		return false
	}
	return m.deep == nil || p.Y > 0.01 ||
		!m.deep(p.X-shore, p.Z) && !m.deep(p.X+shore, p.Z) && !m.deep(p.X, p.Z-shore) && !m.deep(p.X, p.Z+shore)
}
