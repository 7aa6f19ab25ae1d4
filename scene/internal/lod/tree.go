package lod

import (
	"errors"
	"math"
	"slices"

	"github.com/tandem-vr/tandem/scene/modelfile"
)

// These count triangles.
const (
	leafSize = 4096
	// The coarsest levels of all the parts come to about partsSize, and none is made smaller than smallestPart.
	partsSize, smallestPart = 16_000, 48
	// rootSize is the most for the whole model, seen from far away.
	rootSize = 600
)

// ratio is how many times fewer triangles each level has, at least.
const ratio = 3

// level is some triangles, and how far they stray from the finest, in steps.
type level struct {
	triangles []triangle
	stray     float64
}

// node stands for its children, unless it is no simpler than they are.
type node struct {
	level
	children []*node
	simpler  bool
}

type builder struct {
	*surface
	simplifier simplifier
	// used has the first and the last triangle at each point.
	used     [][2]int32
	progress func(share float32) error
	// err is the first from progress. Nothing is simplified after it.
	err error
}

// Build returns a model's stored form, in its item's frame, and at most so many parts. An error from progress ends it.
// A material's texture has the index of its picture.
func Build(m *modelfile.Model, maxParts int, progress func(share float32) error) ([]byte, []Part, error) {
	s, parts := weld(m, maxParts)
	if len(parts) == 0 {
		return nil, nil, errors.New("its triangles have no area")
	} else if err := progress(0.1); err != nil {
		return nil, nil, err
	}
	s.paint(m)
	b := builder{surface: s, progress: progress, simplifier: simplifier{looks: s.looks, points: s.points, local: make([]int32, len(s.points))}}
	b.arrange()
	roots := make([]*node, len(parts))
	for i, part := range s.parts {
		roots[i] = b.grow(part)
		for _, coarser := range b.coarsen(roots[i].level, part, smallestPart) {
			roots[i] = &node{coarser, []*node{roots[i]}, true}
		}
	}
	total, w := balance(roots), newWriter(s)
	var whole level
	for _, root := range roots {
		w.node(root)
		// A part that has been pulled away has no neighbours to fit, so those that were held back by their seams can go further.
		w.levels(b.coarsen(root.level, b.all(), max(smallestPart, int(float64(len(root.triangles))*partsSize/float64(total+1)))))
		whole = level{append(whole.triangles, root.triangles...), max(whole.stray, root.stray)}
	}
	w.levels(b.coarsen(whole, b.all(), rootSize))
	return w.data, parts, b.err
}

// balance drops the coarsest level of whichever part strays most, for as long as they fit partsSize. It returns their size.
func balance(roots []*node) (total int) {
	for _, root := range roots {
		total += len(root.triangles)
	}
	for {
		worst := -1
		for i, root := range roots {
			if len(root.children) == 1 && total+len(root.children[0].triangles)-len(root.triangles) <= partsSize && (worst < 0 || root.stray > roots[worst].stray) {
				worst = i
			}
		}
		if worst < 0 {
			return total
		}
		total -= len(roots[worst].triangles)
		roots[worst] = roots[worst].children[0]
		total += len(roots[worst].triangles)
	}
}

func (b *builder) all() span { return span{0, len(b.triangles)} }

// halves returns a span as it is, if it is small enough for a leaf.
func (s span) halves() []span {
	if s.len() <= leafSize {
		return []span{s}
	}
	return []span{{s.from, s.from + s.len()/2}, {s.from + s.len()/2, s.to}}
}

// grow makes the tree for a span of triangles.
func (b *builder) grow(s span) *node {
	if s.len() <= leafSize {
		if b.err == nil {
			b.err = b.progress(0.3 + 0.7*float32(s.from)/float32(len(b.triangles)))
		}
		return &node{level: level{triangles: b.triangles[s.from:s.to]}, simpler: true}
	}
	n := new(node)
	for _, half := range s.halves() {
		for _, quarter := range half.halves() {
			n.children = append(n.children, b.grow(quarter))
		}
	}
	for _, child := range n.children {
		n.level = level{append(n.triangles, child.triangles...), max(n.stray, child.stray)}
	}
	n.level, n.simpler = b.simplify(n.level, s, min(leafSize, len(n.triangles)/ratio))
	return n
}

// coarsen returns ever simpler levels, until one is about as small as wanted.
func (b *builder) coarsen(l level, within span, wanted int) (levels []level) {
	for simpler := true; simpler && len(l.triangles) > wanted*3/2 && len(levels) < maxDepth/2; {
		if l, simpler = b.simplify(l, within, max(wanted, len(l.triangles)/ratio)); simpler {
			levels = append(levels, l)
		}
	}
	return levels
}

// simplify moves no point that a triangle outside the span has. It returns the level as it is, if little can be saved.
func (b *builder) simplify(l level, within span, target int) (level, bool) {
	if b.err != nil {
		return level{}, false
	}
	locks := b.simplifier.take(l.triangles, func(p int32) bool { return int(b.used[p][0]) < within.from || int(b.used[p][1]) >= within.to })
	// A locked point takes a triangle, and the rest need some too.
	if target = max(target, locks*5/2); target > len(l.triangles)*3/4 {
		return l, false
	}
	triangles, stray := b.simplifier.reduce(target)
	if len(triangles) == 0 || len(triangles) > len(l.triangles)*7/8 {
		return l, false
	}
	return level{triangles, l.stray + stray}, true
}

// placed is a triangle's index, and three times its middle.
type placed struct {
	middle point
	index  int32
}

// arrange orders each part's triangles so that the halves of any span are apart in space.
func (b *builder) arrange() {
	places := make([]placed, len(b.triangles))
	for i, t := range b.triangles {
		p, q, r := b.points[t[0].point], b.points[t[1].point], b.points[t[2].point]
		places[i] = placed{point{p[0] + q[0] + r[0], p[1] + q[1] + r[1], p[2] + q[2] + r[2]}, int32(i)}
	}
	order := make([]int32, 0, len(places))
	for _, part := range b.parts {
		order = divide(places[part.from:part.to], order)
	}
	arranged := make([]triangle, len(order))
	b.used = slices.Repeat([][2]int32{{math.MaxInt32}}, len(b.points))
	for i, index := range order {
		arranged[i] = b.triangles[index]
		for _, c := range arranged[i] {
			b.used[c.point] = [2]int32{min(b.used[c.point][0], int32(i)), int32(i)}
		}
	}
	b.triangles = arranged
}

// divide cuts across the longest side of the triangles' box, again and again, and appends the indices of each leaf.
func divide(places []placed, order []int32) []int32 {
	if len(places) <= leafSize {
		for _, p := range places {
			order = append(order, p.index)
		}
		// In the file's order neighbours follow each other, which makes their differences small.
		slices.Sort(order[len(order)-len(places):])
		return order
	}
	low, high := places[0].middle, places[0].middle
	for i := range places {
		for axis, at := range places[i].middle {
			low[axis], high[axis] = min(low[axis], at), max(high[axis], at)
		}
	}
	sides := []int32{high[0] - low[0], high[1] - low[1], high[2] - low[2]}
	axis, middle := slices.Index(sides, slices.Max(sides)), len(places)/2
	partition(places, middle, axis, low[axis], high[axis])
	return divide(places[middle:], divide(places[:middle], order))
}

// partition brings the n least along an axis to the front. It halves the range of their values, so no order of them can make it slow.
func partition(places []placed, n, axis int, low, high int32) {
	for low < high && n > 0 && n < len(places) {
		pivot, less := low+(high-low)/2, 0
		for i := range places {
			if places[i].middle[axis] <= pivot {
				places[i], places[less] = places[less], places[i]
				less++
			}
		}
		if n < less {
			places, high = places[:less], pivot
		} else {
			places, n, low = places[less:], n-less, pivot+1
		}
	}
}
