package polygon

import (
	"math"
	"slices"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

func TestTrianglesCoverAConcavePolygonOnceInAnyPlaneFromAnyCorner(t *testing.T) {
	random := vec.Random(1)
	outlines := [][][2]float64{
		{{0, 0}, {0, 3}, {3, 3}, {3, 0}, {2, 0}, {2, 2}, {1, 2}, {1, 0}},
		// Corners in line, and a hole that is joined to the outside by a slit.
		{{0, 0}, {1, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 1}},
		{{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}},
	}
	for range 20 {
		var star [][2]float64
		for i := range 24 {
			p := vec.Forward(float64(i) * math.Pi / 12).Scale(random.Between(0.1, 2))
			star = append(star, [2]float64{p.X, p.Z})
		}
		outlines = append(outlines, star)
	}
	for n, outline := range outlines {
		want := 0.0
		for i, p := range outline {
			q := outline[(i+1)%len(outline)]
			want += (p[0]*q[1] - p[1]*q[0]) / 2
		}
		for trial := range 4 * len(outline) {
			turn := vec.Identity()
			if trial%4 >= 2 {
				turn = vec.AxisAngle(vec.New(random.Between(-1, 1), random.Between(-1, 1), 1).Unit(), random.Between(0, 6))
			}
			var corners []vec.Vec
			for i := range outline {
				p := outline[(i+trial/4)%len(outline)]
				corners = append(corners, turn.Rotate(vec.New(p[0], 1, p[1])))
			}
			if trial%2 == 1 {
				slices.Reverse(corners)
			}
			area, work := 0.0, 1<<20
			triangles := Triangulate(corners, &work)
			for _, c := range triangles {
				area += corners[c[1]].Sub(corners[c[0]]).Cross(corners[c[2]].Sub(corners[c[0]])).Len() / 2
			}
			if len(triangles) != len(corners)-2 || math.Abs(area-math.Abs(want)) > 1e-9 {
				t.Errorf("outline %d, trial %d: %d triangles cover %v m², want %v", n, trial, len(triangles), area, math.Abs(want))
			}
		}
	}
}
