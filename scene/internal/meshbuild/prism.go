package meshbuild

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/polygon"
	"github.com/tandem-vr/tandem/scene/internal/vec"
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
	var corners []vec.Vec
	for _, p := range outline {
		corners = append(corners, vec.New(float64(p[0]), 0, float64(p[2])))
		s.add(mgl32.Vec3{p[0], -half, p[2]}, mgl32.Vec3{p[0] * taper, half, p[2] * taper})
	}
	for i := range n {
		next := (i + 1) % n
		s.face(2*i, 2*next, 2*next+1, 2*i+1)
	}
	// An outline has few corners, so the work needs no bound.
	unbounded := math.MaxInt
	for _, t := range polygon.Triangulate(corners, &unbounded) {
		s.face(2*t[0]+1, 2*t[1]+1, 2*t[2]+1)
		s.face(2*t[2], 2*t[1], 2*t[0])
	}
}
