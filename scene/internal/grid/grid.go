// Package grid finds which of many spheres overlap.
//
// It sorts them into square columns of the floor, row after row, so that a
// sphere's neighbours are two short runs of one flat array. The order of the
// pairs depends on nothing but the spheres.
package grid

import (
	"math"
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

const (
	// cellsEach bounds the cells to clear and sum, for each sphere.
	cellsEach = 4
	// pairsEach bounds the pairs, for each sphere, should all be in one place.
	// Packed spheres have six.
	pairsEach = 16
	// sparePairs lets a few large spheres overlap all the others.
	sparePairs = 48_000
	// maxTests bounds the overlaps tested in one search, should many spheres share a column.
	maxTests = 4 << 20
	// Cells are sized for spheres of up to usual times the mean radius. Larger spheres search further.
	usual = 1.5
)

// Pair is two spheres, by the numbers that they were added with. A is the lower.
type Pair struct{ A, B int32 }

type sphere struct {
	x, y, z, radius float32
	number, cell    int32
	passive         bool
}

// Grid keeps its memory from one use to the next. Its zero value is ready.
type Grid struct {
	added, sorted []sphere
	// starts[c] is where cell c begins in sorted.
	starts        []int32
	pairs         []Pair
	columns, rows int
	tests         int
	left, top     float64
	perMetre      float64
	// fits is the largest radius that reaches no further than the next cell.
	fits float32
}

// Add puts a sphere into the next search. Two that are both passive make no pair.
func (g *Grid) Add(number int, centre vec.Vec, radius float64, passive bool) {
	g.added = append(g.added, sphere{float32(centre.X), float32(centre.Y), float32(centre.Z), float32(radius), int32(number), 0, passive})
}

// Pairs returns the overlaps among the spheres added since it was last called.
func (g *Grid) Pairs() []Pair {
	g.pairs, g.tests = g.pairs[:0], 0
	if len(g.added) > 1 {
		g.measure()
		g.sort()
		g.search()
	}
	g.Clear()
	return g.pairs
}

// Tests returns how many overlaps the last search tested.
func (g *Grid) Tests() int { return g.tests }

// Clear forgets the spheres that were added.
func (g *Grid) Clear() { g.added = g.added[:0] }

// measure lays the cells over the spheres, with an empty border so that a search needs no edge cases.
func (g *Grid) measure() {
	first := g.added[0]
	left, right, top, bottom := first.x, first.x, first.z, first.z
	var sum, largest float32
	for i := range g.added {
		s := &g.added[i]
		if s.x < left {
			left = s.x
		}
		if s.x > right {
			right = s.x
		}
		if s.z < top {
			top = s.z
		}
		if s.z > bottom {
			bottom = s.z
		}
		if s.radius > largest {
			largest = s.radius
		}
		sum += s.radius
	}
	count := float64(len(g.added))
	across := math.Sqrt(cellsEach * count)
	width, depth := float64(right-left), float64(bottom-top)
	radius := min(float64(largest), vec.Mul(usual, float64(sum)/count))
	cell := max(radius+radius, max(width, depth)/across, 1e-3)
	g.left, g.top, g.perMetre, g.fits = float64(left), float64(top), 1/cell, float32(vec.Mul(cell, 0.5))
	g.columns = int(vec.Clamp(width/cell, 0, across)) + 3
	g.rows = int(vec.Clamp(depth/cell, 0, across)) + 2
}

func (g *Grid) column(x float32) int {
	return 1 + int(vec.Clamp((float64(x)-g.left)*g.perMetre, 0, float64(g.columns-3)))
}

func (g *Grid) row(z float32) int {
	return int(vec.Clamp((float64(z)-g.top)*g.perMetre, 0, float64(g.rows-2)))
}

func (g *Grid) sort() {
	cells := g.columns*g.rows + 1
	if cap(g.starts) < cells {
		// Room for the most that this many spheres can need.
		side := int(math.Sqrt(float64(cellsEach*len(g.added)))) + 4
		g.starts = make([]int32, side*side)
	}
	g.starts = g.starts[:cells]
	g.sorted = slices.Grow(g.sorted[:0], len(g.added))[:len(g.added)]
	starts := g.starts
	clear(starts)
	for i := range g.added {
		s := &g.added[i]
		s.cell = int32(g.row(s.z)*g.columns + g.column(s.x))
		starts[s.cell]++
	}
	var total int32
	for c, n := range starts {
		total += n
		starts[c] = total
	}
	for i := range g.added {
		s := &g.added[i]
		starts[s.cell]--
		g.sorted[starts[s.cell]] = *s
	}
}

func (g *Grid) search() {
	sorted, starts, columns, fits := g.sorted, g.starts, int32(g.columns), g.fits
	limit := sparePairs + pairsEach*len(sorted)
	for i := 0; i < len(sorted) && len(g.pairs) < limit && g.tests < maxTests; i++ {
		s := &sorted[i]
		if s.radius > fits {
			g.searchFar(s)
			continue
		}
		beside, below := sorted[i+1:starts[s.cell+2]], sorted[starts[s.cell+columns-1]:starts[s.cell+columns+2]]
		g.tests += len(beside) + len(below)
		for j := range beside {
			if t := &beside[j]; s.overlaps(t) && t.radius <= fits {
				g.pair(s, t)
			}
		}
		for j := range below {
			if t := &below[j]; s.overlaps(t) && t.radius <= fits {
				g.pair(s, t)
			}
		}
	}
}

// searchFar pairs a large sphere with all that are smaller.
func (g *Grid) searchFar(s *sphere) {
	reach := s.radius + s.radius
	first, last := g.column(s.x-reach), g.column(s.x+reach)
	for row, end := g.row(s.z-reach), g.row(s.z+reach); row <= end; row++ {
		for j := g.starts[row*g.columns+first]; j < g.starts[row*g.columns+last+1]; j++ {
			t := &g.sorted[j]
			g.tests++
			if s.overlaps(t) && (t.radius < s.radius || t.radius == s.radius && t.number < s.number) {
				g.pair(s, t)
			}
		}
	}
}

func (s *sphere) overlaps(t *sphere) bool {
	x, y, z, r := s.x-t.x, s.y-t.y, s.z-t.z, s.radius+t.radius
	return float32(x*x)+float32(y*y)+float32(z*z) < float32(r*r)
}

func (g *Grid) pair(s, t *sphere) {
	if !s.passive || !t.passive {
		g.pairs = append(g.pairs, Pair{min(s.number, t.number), max(s.number, t.number)})
	}
}
