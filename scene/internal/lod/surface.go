// Package lod makes a model into a tree of levels of detail, stores that compactly, and reads it back.
//
// The model is welded into one surface, and each part is cut into leaves that are close in space. A parent is its children,
// joined and simplified. The points that it shares with the rest of the model never move, so any mixture of levels fits without a crack.
package lod

import (
	"math"
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/modelfile"
)

// steps is how many a model's longest side has, so a metre is kept to a micrometre.
const steps = 1 << 20

// point is in steps from the middle of the model's box.
type point [3]int32

func (p point) vec() vec.Vec { return vec.New(float64(p[0]), float64(p[1]), float64(p[2])) }

// corner indexes a surface's points and its looks.
type corner struct{ point, look int32 }

type triangle [3]corner

// surface is a model whose triangles share a point wherever they meet.
type surface struct {
	points    []point
	looks     []look
	materials []material
	// triangles are in the order of their parts, each of which is a span of them.
	triangles []triangle
	parts     []span
	// sources has each triangle's index in the file, until the looks have been made.
	sources []int32
}

type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

// weld moves a model into its item's frame, and drops the triangles that are then only a line.
func weld(m *modelfile.Model, maxParts int) (*surface, []Part) {
	low, high := m.Bounds()
	size := m.Size()
	middle, scale := low.Lerp(high, 0.5), steps/max(slices.Max(size[:]), 1e-30)
	s := &surface{triangles: make([]triangle, 0, len(m.Triangles)), sources: make([]int32, 0, len(m.Triangles))}
	known, welded := make(map[point]int32, min(len(m.Positions), len(m.Triangles))), slices.Repeat([]int32{-1}, len(m.Positions))
	parts := make([]Part, len(m.Parts))
	for i := range m.Triangles {
		var t triangle
		for k, c := range m.Triangles[i].Corners {
			if welded[c.Position] < 0 {
				v := m.Positions[c.Position].Sub(middle).Scale(scale).Clamp(-steps/2, steps/2)
				p := point{round(v.X), round(v.Y), round(v.Z)}
				at, found := known[p]
				if !found {
					at, s.points = int32(len(s.points)), append(s.points, p)
					known[p] = at
				}
				welded[c.Position] = at
			}
			t[k].point = welded[c.Position]
		}
		if t[0].point != t[1].point && t[1].point != t[2].point && t[2].point != t[0].point {
			s.triangles, s.sources = append(s.triangles, t), append(s.sources, int32(i))
			parts[m.Triangles[i].Part].add(s.points[t[0].point].vec(), s.points[t[1].point].vec(), s.points[t[2].point].vec())
		}
	}
	parts, joined := joinParts(parts, m.Parts, maxParts)
	s.group(parts, func(source int32) int { return joined[m.Triangles[source].Part] })
	s.separate()
	return s, parts
}

func round(x float64) int32 { return int32(math.Floor(x + 0.5)) }

// group sorts the triangles by their parts.
func (s *surface) group(parts []Part, partOf func(source int32) int) {
	next := 0
	for _, part := range parts {
		s.parts, next = append(s.parts, span{next, next}), next+part.triangles
	}
	triangles, sources := make([]triangle, next), make([]int32, next)
	for i, source := range s.sources {
		at := &s.parts[partOf(source)].to
		triangles[*at], sources[*at] = s.triangles[i], source
		*at++
	}
	s.triangles, s.sources = triangles, sources
}

// separate gives a part a point of its own where it only touches another. Parts that are pieces of one skin still share its seams.
func (s *surface) separate() {
	open, own := make([]uint64, len(s.points)), make([]int32, len(s.points))
	taken := make([]bool, len(s.points))
	for _, part := range s.parts {
		triangles := s.triangles[part.from:part.to]
		for i := range triangles {
			for _, c := range triangles[i] {
				open[c.point], own[c.point] = 0, -1
			}
		}
		markOpen(triangles, open)
		for i := range triangles {
			for k, c := range triangles[i] {
				if own[c.point] < 0 {
					if own[c.point] = c.point; taken[c.point] && open[c.point] == 0 {
						own[c.point], s.points = int32(len(s.points)), append(s.points, s.points[c.point])
					}
					taken[c.point] = true
				}
				triangles[i][k].point = own[c.point]
			}
		}
	}
}

// markOpen adds a hash of each edge that leaves a point, and takes away that of each that
// arrives. They cancel only where the triangles close round the point and all face one way.
func markOpen(triangles []triangle, open []uint64) {
	hash := func(c corner) uint64 {
		h := uint64(c.point+1) * 0x9e3779b97f4a7c15
		return (h ^ h>>29) * 0xbf58476d1ce4e5b9
	}
	for i := range triangles {
		t := &triangles[i]
		a, b, c := hash(t[0]), hash(t[1]), hash(t[2])
		open[t[0].point] += b - c
		open[t[1].point] += c - a
		open[t[2].point] += a - b
	}
}

// solids says of each point whether it is on a closed shell that faces outward and hides its inside.
// Such a shell needs no back faces, which halves what a renderer draws.
func (s *surface) solids(hides func(triangle int) bool) []bool {
	shells, open := make([]int32, len(s.points)), make([]uint64, len(s.points))
	for p := range shells {
		shells[p] = int32(p)
	}
	shell := func(p int32) int32 {
		for shells[p] != p {
			shells[p] = shells[shells[p]]
			p = shells[p]
		}
		return p
	}
	for _, t := range s.triangles {
		first := shell(t[0].point)
		shells[shell(t[1].point)] = first
		shells[shell(t[2].point)] = first
	}
	markOpen(s.triangles, open)
	volumes := make([]float64, len(s.points))
	for i, t := range s.triangles {
		root := shell(t[0].point)
		volumes[root] += s.points[t[0].point].vec().Sub(s.points[root].vec()).Dot(s.normal(t))
		if open[t[0].point]|open[t[1].point]|open[t[2].point] != 0 || !hides(i) {
			volumes[root] = math.Inf(-1)
		}
	}
	solid := make([]bool, len(s.points))
	for p := range solid {
		solid[p] = volumes[shell(int32(p))] > 0
	}
	return solid
}

// normal is twice as long as the triangle's area.
func (s *surface) normal(t triangle) vec.Vec {
	a := s.points[t[0].point].vec()
	return s.points[t[1].point].vec().Sub(a).Cross(s.points[t[2].point].vec().Sub(a))
}

// fans lists the corners at each point. A corner is four times its triangle's index, plus its place in it.
type fans struct{ starts, corners []int32 }

func (f *fans) fill(triangles []triangle, points int) {
	f.starts, f.corners = zeroed(f.starts, points+2), zeroed(f.corners, 3*len(triangles))
	for i := range triangles {
		for _, c := range triangles[i] {
			f.starts[c.point+2]++
		}
	}
	for p := 2; p < len(f.starts); p++ {
		f.starts[p] += f.starts[p-1]
	}
	for i := range triangles {
		for k, c := range triangles[i] {
			f.corners[f.starts[c.point+1]] = int32(4*i + k)
			f.starts[c.point+1]++
		}
	}
}

func (f *fans) at(point int32) []int32 { return f.corners[f.starts[point]:f.starts[point+1]] }

// after and before give the other two places in a triangle.
var after, before = [4]int32{1, 2, 0}, [4]int32{2, 0, 1}

// zeroed returns n zero values, in the same memory if they fit.
func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
