package lod

import (
	"math"
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// Simplifying moves one end of an edge onto the other, again and again, where that strays least from the planes of the
// triangles that the point has stood for (Garland and Heckbert, 1997). No point or look is ever made, so levels agree wherever they meet.
// In place of a heap, each pass sorts the points by cost and moves the cheapest.

const (
	// rimWeight is how much more a rim, or a seam between paints, resists being moved than a face does.
	rimWeight = 2
	// lengthCost makes short edges go first on a flat face, where all else is equal.
	lengthCost = 1e-6
	// maxTries bounds the edges tried from one point, when a move would turn a triangle over.
	maxTries = 4
	// maxPasses is far beyond the ten or so that are needed.
	maxPasses = 60
	gone      = -1
)

// quadric sums the squares of the distances from some planes.
type quadric struct{ xx, yy, zz, xy, xz, yz, x, y, z, c, weight float64 }

func plane(n, through vec.Vec, weight float64) quadric {
	d, w := -n.Dot(through), n.Scale(weight)
	return quadric{w.X * n.X, w.Y * n.Y, w.Z * n.Z, w.X * n.Y, w.X * n.Z, w.Y * n.Z, w.X * d, w.Y * d, w.Z * d, weight * d * d, weight}
}

func (q *quadric) add(o *quadric) {
	*q = quadric{q.xx + o.xx, q.yy + o.yy, q.zz + o.zz, q.xy + o.xy, q.xz + o.xz, q.yz + o.yz, q.x + o.x, q.y + o.y, q.z + o.z, q.c + o.c, q.weight + o.weight}
}

// at is the mean of the squares.
func (q *quadric) at(p vec.Vec) float64 {
	sum := p.X*(q.xx*p.X+2*(q.xy*p.Y+q.xz*p.Z+q.x)) + p.Y*(q.yy*p.Y+2*(q.yz*p.Z+q.y)) + p.Z*(q.zz*p.Z+2*q.z) + q.c
	return math.Abs(sum) / (q.weight + 1)
}

// simplifier keeps its memory from one mesh to the next. Within it, a corner's point indexes its vertices.
type simplifier struct {
	looks     []look
	points    []point
	triangles []triangle
	vertices  []vertex
	// local has each point's vertex, plus 1, while a mesh is being taken in.
	local []int32
	fans  fans
	order []uint64
	// edges are those from the vertex that is being visited. Visits are numbered.
	edges []edge
	visit int32
	// worst is the highest cost so far.
	worst float64
}

type edge struct {
	to   int32
	cost float64
}

type vertex struct {
	position vec.Vec
	quadric
	point, triangles int32
	// edge is that which leads to it, in a visit to a neighbour.
	visit, edge int32
	// A seam has several paints. A vertex has grown if another was moved onto it in this pass, so that its fan is out of date.
	locked, seam, grown bool
}

// take begins on some triangles, and returns how many of their points are locked.
func (s *simplifier) take(triangles []triangle, locked func(point int32) bool) (locks int) {
	s.triangles, s.vertices, s.visit, s.worst = append(s.triangles[:0], triangles...), s.vertices[:0], 0, 0
	for i := range s.triangles {
		for k, c := range s.triangles[i] {
			if s.local[c.point] == 0 {
				v := vertex{position: s.points[c.point].vec(), point: c.point, locked: locked(c.point)}
				if s.vertices = append(s.vertices, v); v.locked {
					locks++
				}
				s.local[c.point] = int32(len(s.vertices))
			}
			s.triangles[i][k].point = s.local[c.point] - 1
			s.vertices[s.local[c.point]-1].triangles++
		}
	}
	for i := range s.vertices {
		s.local[s.vertices[i].point] = 0
	}
	return locks
}

// reduce returns about so many of the triangles that were taken, and how far they stray from those, in steps.
func (s *simplifier) reduce(target int) ([]triangle, float64) {
	s.fans.fill(s.triangles, len(s.vertices))
	s.survey()
	for pass := 0; pass < maxPasses && len(s.triangles) > target+target/32; pass++ {
		if s.pass(len(s.triangles)-target) == 0 {
			break
		}
		s.triangles = slices.DeleteFunc(s.triangles, func(t triangle) bool { return t[0].point == gone })
		s.fans.fill(s.triangles, len(s.vertices))
	}
	kept := slices.Clone(s.triangles)
	for i := range kept {
		for k, c := range kept[i] {
			kept[i][k].point = s.vertices[c.point].point
		}
	}
	return kept, math.Sqrt(s.worst)
}

// survey gives each vertex the planes of its triangles, and planes that stand on its rims and seams.
// They weigh by length and not by area, or else the narrow edge of a plate would count for nothing.
func (s *simplifier) survey() {
	for i := range s.triangles {
		t := &s.triangles[i]
		a := s.vertices[t[0].point].position
		ab, ac := s.vertices[t[1].point].position.Sub(a), s.vertices[t[2].point].position.Sub(a)
		normal := ab.Cross(ac).Unit()
		face := plane(normal, a, math.Sqrt(max(ab.LenSqr(), ac.LenSqr())))
		for k, c := range t {
			from, to := &s.vertices[c.point], &s.vertices[t[after[k]].point]
			from.add(&face)
			if rim, seam := s.across(c, t[after[k]]); rim || seam {
				along := to.position.Sub(from.position)
				wall := plane(along.Cross(normal).Unit(), from.position, rimWeight*along.Len())
				wall.weight = 0
				from.add(&wall)
				to.add(&wall)
				from.seam, to.seam = from.seam || seam, to.seam || seam
			}
		}
	}
}

// across says whether an edge has no triangle on its other side, or one that is painted otherwise.
func (s *simplifier) across(a, b corner) (rim, seam bool) {
	fan, other := s.fans.at(a.point), &before
	if len(s.fans.at(b.point)) < len(fan) {
		a, b, fan, other = b, a, s.fans.at(b.point), &after
	}
	for _, c := range fan[:min(len(fan), 8*maxFan)] {
		t := &s.triangles[c>>2]
		if far := t[other[c&3]]; far.point == b.point {
			return false, s.differ(a, t[c&3]) || s.differ(b, far)
		}
	}
	return true, false
}

func (s *simplifier) differ(a, b corner) bool {
	return a.look != b.look && s.looks[a.look].paint != s.looks[b.look].paint
}

// cost is the square of how far things seem to stray, if one corner's point is moved onto another's.
// Paint that is dragged along counts as if the surface had moved as far.
func (s *simplifier) cost(a, b corner) float64 {
	from, to := &s.vertices[a.point], &s.vertices[b.point]
	dragged := lengthCost
	if from.seam && !to.seam {
		dragged = 1
	} else if x, y := s.looks[a.look].colour, s.looks[b.look].colour; x != y {
		dragged += point{int32(x[0]) - int32(y[0]), int32(x[1]) - int32(y[1]), int32(x[2]) - int32(y[2])}.vec().LenSqr() / (3 * 255 * 255)
	}
	return from.at(to.position) + dragged*to.position.Sub(from.position).LenSqr()
}

// cheapest returns the neighbour that a vertex is best moved onto, of those that cost more than some amount.
func (s *simplifier) cheapest(from int32, above float64) (to int32, least float64) {
	to, least = gone, math.Inf(1)
	s.edges, s.visit = s.edges[:0], s.visit+1
	for _, c := range s.fans.at(from) {
		t := &s.triangles[c>>2]
		if t[0].point == gone {
			continue
		}
		ends := [2]corner{t[after[c&3]], t[before[c&3]]}
		for k, end := range ends {
			v := &s.vertices[end.point]
			if v.visit != s.visit {
				v.visit, v.edge, s.edges = s.visit, int32(len(s.edges)), append(s.edges, edge{end.point, s.cost(t[c&3], end)})
			}
			// Closing the last sliver of a rod strays from no plane, but loses its whole length.
			if third := ends[1-k].point; s.vertices[third].triangles <= 2 && s.isTip(third, end.point) {
				s.edges[v.edge].cost = max(s.edges[v.edge].cost, s.vertices[third].position.Sub(v.position).LenSqr())
			}
		}
	}
	for _, e := range s.edges {
		if e.cost < least && e.cost > above {
			to, least = e.to, e.cost
		}
	}
	return to, least
}

// isTip says whether all of a vertex's triangles have one neighbour in them.
func (s *simplifier) isTip(v, neighbour int32) bool {
	return !slices.ContainsFunc(s.fans.at(v), func(c int32) bool {
		t := &s.triangles[c>>2]
		return t[0].point != gone && t[after[c&3]].point != neighbour && t[before[c&3]].point != neighbour
	})
}

// pass removes up to about so many triangles, and returns how many it did.
func (s *simplifier) pass(wanted int) (removed int) {
	s.order = s.order[:0]
	for i := range s.vertices {
		v := &s.vertices[i]
		if v.grown = false; !v.locked {
			if to, cost := s.cheapest(int32(i), -1); to != gone {
				s.order = append(s.order, uint64(math.Float32bits(float32(cost)))<<32|uint64(i))
			}
		}
	}
	slices.Sort(s.order)
	// A move removes two triangles. One that is dearer than the last that should be needed waits for the next pass, when more are free.
	needed := wanted / 2
	for rank, entry := range s.order {
		limit := max(s.worst, 1.5*float64(math.Float32frombits(uint32(s.order[min(max(needed, rank), len(s.order)-1)]>>32))))
		if removed >= wanted || rank > needed && removed > wanted/4 && float64(math.Float32frombits(uint32(entry>>32))) > s.worst {
			break
		}
		from := int32(entry & math.MaxInt32)
		if s.vertices[from].grown {
			continue
		}
		count := s.moveWithin(from, limit)
		if removed += count; count == 0 {
			needed++
		}
	}
	return removed
}

// moveWithin moves a vertex if it can for no more than a cost, and returns how many triangles that removed.
func (s *simplifier) moveWithin(from int32, limit float64) int {
	cost := -1.0
	for range maxTries {
		var to int32
		if to, cost = s.cheapest(from, cost); to == gone || cost > limit {
			break
		} else if !s.flips(from, to) {
			s.worst = max(s.worst, cost)
			return s.move(from, to)
		}
	}
	return 0
}

// flips says whether a move would turn a triangle by more than 75°.
func (s *simplifier) flips(from, to int32) bool {
	old, moved := s.vertices[from].position, s.vertices[to].position
	for _, c := range s.fans.at(from) {
		t := &s.triangles[c>>2]
		a, b := t[after[c&3]].point, t[before[c&3]].point
		if t[0].point == gone || a == to || b == to {
			continue
		}
		start := s.vertices[a].position
		edge := s.vertices[b].position.Sub(start)
		was, is := edge.Cross(old.Sub(start)), edge.Cross(moved.Sub(start))
		if dot := was.Dot(is); was != (vec.Vec{}) && (dot <= 0 || dot*dot < was.LenSqr()*is.LenSqr()/16) {
			return true
		}
	}
	return false
}

// move returns how many triangles it removed. Those say which look at the far end goes on from which at this end. Any other look is carried along.
func (s *simplifier) move(from, to int32) (removed int) {
	fan, looks := s.fans.at(from), make([][2]int32, 0, 4)
	for _, c := range fan {
		t := &s.triangles[c>>2]
		if at := slices.IndexFunc(t[:], func(c corner) bool { return c.point == to }); at >= 0 && t[0].point != gone {
			looks = append(looks[:min(len(looks), 3)], [2]int32{t[c&3].look, t[at].look})
			for _, c := range t {
				s.vertices[c.point].triangles--
			}
			t[0].point = gone
			removed++
		}
	}
	for _, c := range fan {
		if t := &s.triangles[c>>2]; t[0].point != gone {
			t[c&3].point = to
			if at := slices.IndexFunc(looks, func(pair [2]int32) bool { return pair[0] == t[c&3].look }); at >= 0 {
				t[c&3].look = looks[at][1]
			}
		}
	}
	v := &s.vertices[to]
	v.add(&s.vertices[from].quadric)
	v.grown, v.seam, v.triangles = true, v.seam || s.vertices[from].seam, v.triangles+s.vertices[from].triangles
	return removed
}
