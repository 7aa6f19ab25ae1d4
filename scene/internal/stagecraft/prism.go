package stagecraft

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"
)

// prism raises an outline in x and z, which may be concave and run either way.
func (s *shell) prism(outline []mgl32.Vec3, half, taper float32) {
	var area float32
	for i, p := range outline {
		area += p.Cross(outline[(i+1)%len(outline)])[1]
	}
	if area < 0 {
		slices.Reverse(outline)
	}
	n := len(outline)
	for _, p := range outline {
		s.add(mgl32.Vec3{p[0], -half, p[2]}, mgl32.Vec3{p[0] * taper, half, p[2] * taper})
	}
	for i := range n {
		next := (i + 1) % n
		s.face(2*i, 2*next, 2*next+1, 2*i+1)
	}
	for _, t := range triangulate(outline) {
		s.face(2*t[0]+1, 2*t[1]+1, 2*t[2]+1)
		s.face(2*t[2], 2*t[1], 2*t[0])
	}
}

// triangulate clips ears off an outline that is anticlockwise from above.
// One that crosses itself is left with a hole.
func triangulate(outline []mgl32.Vec3) (triangles [][3]int) {
	turn := func(a, b, c int) float32 { return outline[b].Sub(outline[a]).Cross(outline[c].Sub(outline[a]))[1] }
	left := make([]int, len(outline))
	for i := range left {
		left[i] = i
	}
	for i, missed := 0, 0; len(left) >= 3 && missed < len(left); i++ {
		n := len(left)
		i %= n
		a, b, c := left[(i+n-1)%n], left[i], left[(i+1)%n]
		covers := func(p int) bool {
			corner := outline[p] == outline[a] || outline[p] == outline[b] || outline[p] == outline[c]
			return !corner && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0
		}
		if missed++; turn(a, b, c) >= 0 && !slices.ContainsFunc(left, covers) {
			triangles, left, missed = append(triangles, [3]int{a, b, c}), slices.Delete(left, i, i+1), 0
		}
	}
	return triangles
}
