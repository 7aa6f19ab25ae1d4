package nav

import (
	"math"
	"slices"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

func pond(x, z float64) bool { return math.Hypot(x-15, z-15) < 6 }

// yard has a long wall, a pond, a closed pen, and a deck with a narrow stair behind it.
func yard() *Map {
	solids := []physics.Solid{
		{Position: vec.New(-15, 1, 0), Half: vec.New(0.02, 1, 10)},
		{Position: vec.New(0, 2.9, -10), Half: vec.New(4, 0.1, 4)},
		{Kind: physics.Cylinder, Position: vec.New(15, 1, -15), Half: vec.New(2, 1, 2)},
	}
	for i := range 15 {
		top := 3 - 0.2*float64(i)
		solids = append(solids, physics.Solid{Position: vec.New(2.13, top/2, -14.15-0.3*float64(i)), Half: vec.New(0.5, top/2, 0.15)})
	}
	return New(physics.NewScenery(solids, 0), vec.New(-25, 0, -25), vec.New(25, 10, 25), pond)
}

// follow walks a way as a player does, and returns where it ends and how far it was.
func follow(t *testing.T, m *Map, feet vec.Vec, way []vec.Vec) (vec.Vec, float64) {
	t.Helper()
	length := 0.0
	for _, point := range way {
		for point.Sub(feet).Flat().Len() > stray {
			feet = m.scenery.Walk(feet, point.Sub(feet).Flat().Limit(0.03).Add(vec.Vec{Y: -0.05}))
			if length += 0.03; length > 200 || pond(feet.X, feet.Z) {
				t.Fatalf("stuck or wet at %v on the way %v", feet, way)
			}
		}
	}
	return feet, length
}

func TestWaysCanBeWalkedAndAreShort(t *testing.T) {
	m := yard()
	for name, c := range map[string]struct {
		from, to     vec.Vec
		miss, length float64
	}{
		"in the open":       {vec.New(0, 0, 5), vec.New(-5, 0, 5), stray, 5},
		"round a thin wall": {vec.New(-14, 0, 0), vec.New(-16, 0, 0), stray, 22.5},
		"round the pond":    {vec.New(7, 0, 15), vec.New(23, 0, 15), stray, 23},
		"up to the deck":    {vec.New(0, 0, -10), vec.New(0, 3, -10), stray, 22},
		"down and under it": {vec.New(0, 3, -10), vec.New(0, 0, -10), stray, 22},
		"into the pond":     {vec.New(0, 0, 15), vec.New(12, 0, 15), 3.9, 10},
		"into a pillar":     {vec.New(5, 0, -15), vec.New(14.5, 0, -15), 2.3, 9},
		"onto a pillar":     {vec.New(5, 0, -15), vec.New(15, 2, -15), 3.5, 16},
		"out of bounds":     {vec.New(0, 0, 5), vec.New(0, 0, 1000), 975.2, 20},
	} {
		t.Run(name, func(t *testing.T) {
			way, _ := m.Find(c.from, c.to)
			end, length := follow(t, m, c.from, way)
			if end.Sub(c.to).Len() > c.miss || length > c.length {
				t.Errorf("ended at %v after %.1f m", end, length)
			}
		})
	}
}

func TestEarlierSearchesChangeNoAnswer(t *testing.T) {
	shared, random := yard(), vec.Random(1)
	for range 25 {
		from, _ := shared.scenery.Stand(vec.New(random.Between(-20, 8), random.Between(0, 5), random.Between(-20, 5)))
		to := vec.New(random.Between(-20, 20), random.Between(0, 5), random.Between(-20, 20))
		way, work := shared.Find(from, to)
		if fresh, freshWork := yard().Find(from, to); !slices.Equal(way, fresh) || work != freshWork {
			t.Fatalf("from %v to %v: %v, but afresh %v", from, to, way, fresh)
		}
		follow(t, shared, from, way)
	}
}
