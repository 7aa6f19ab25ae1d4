package grid

import (
	"math"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

func TestPairsAreExactlyThoseThatOverlap(t *testing.T) {
	var g Grid
	var random vec.Random
	for round := range 200 {
		width, depth := random.Between(0, 30), random.Between(0, 30)
		spheres := make([]sphere, int(random.Uint()%120))
		for i := range spheres {
			at, radius := vec.New(random.Between(-width, width), random.Between(0, 2), random.Between(0, depth)), random.Between(0.3, 0.6)
			if int(random.Uint()%20) < round%4 {
				radius = float64(1 + int(random.Uint()%8))
			}
			g.Add(i, at, radius, i%7 == 0)
			spheres[i] = g.added[i]
		}
		found := map[Pair]int{}
		for _, p := range g.Pairs() {
			found[p]++
		}
		for j := range spheres {
			for i := range j {
				want := 0
				if spheres[i].overlaps(&spheres[j]) && (i%7 != 0 || j%7 != 0) {
					want = 1
				}
				if got := found[Pair{int32(i), int32(j)}]; got != want {
					t.Fatalf("round %d: %v and %v came %d times, want %d", round, spheres[i], spheres[j], got, want)
				}
			}
		}
	}
}

func TestWorkIsBoundedWhateverTheSpheres(t *testing.T) {
	var g Grid
	for _, stray := range []float64{0, 1e30, math.Inf(-1), math.NaN()} {
		for i := range 1000 {
			g.Add(i, vec.Vec{}, 1, false)
		}
		g.Add(1000, vec.New(stray, 0, stray), math.Abs(stray), false)
		if n := len(g.Pairs()); n > sparePairs+(pairsEach+1)*1001 || len(g.starts) > 2*cellsEach*1001 {
			t.Errorf("with one at %v: %d pairs and %d cells", stray, n, len(g.starts))
		}
	}
}
