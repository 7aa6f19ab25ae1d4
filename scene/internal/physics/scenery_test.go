package physics

import (
	"math"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// A ray and a distance are worked out in different ways, so each checks the other.
func TestRaysAndDistancesAgreeOnEverySolid(t *testing.T) {
	var random vec.Random
	point := func(reach float64) vec.Vec {
		return vec.New(random.Between(-reach, reach), random.Between(-reach, reach), random.Between(-reach, reach))
	}
	hits := 0
	for i := range 3000 {
		s := newSolid(Solid{Kind(i % 3), point(1), vec.AxisAngle(point(1).Unit(), random.Between(0, 6)), point(1).Add(vec.New(1.1, 1.1, 1.1))})
		from := point(5)
		distance, out := s.distance(from)
		if distance < 0 {
			surface, _ := s.distance(from.AddScaled(out, -distance))
			near(t, "the distance after leaving", surface, 0, 1e-8)
			continue
		}
		direction := point(2).Sub(from).Unit()
		along, normal, hit := s.cast(from, direction, 20)
		if !hit {
			for step := range 200 {
				if d, _ := s.distance(from.AddScaled(direction, float64(step)/10)); d < 0 {
					t.Fatalf("a ray passed through %v", s)
				}
			}
			continue
		}
		hits++
		above, away := s.distance(from.AddScaled(direction, along).AddScaled(normal, 0.1))
		near(t, "the distance above the hit", above, 0.1, 1e-8)
		near(t, "the normals' difference", away.Sub(normal).Len(), 0, 1e-6)
		if along < distance-1e-9 {
			t.Fatalf("a ray hit %v sooner than its nearest point", s)
		}
	}
	if hits < 500 {
		t.Errorf("only %d rays hit", hits)
	}
}

func TestARayFindsTheNearestOfSolidsAndGround(t *testing.T) {
	w := open(Solid{Position: vec.New(10, 1, 0), Half: vec.New(1, 1, 1)})
	for _, c := range []struct {
		direction vec.Vec
		distance  float64
	}{{vec.Vec{X: 1}, 9}, {vec.New(-0.6, -0.8, 0), 1.25}, {vec.Vec{Y: 1}, 50}} {
		distance, ok := w.Scenery().Cast(vec.Vec{Y: 1}, c.direction, 50)
		if ok != (c.distance < 50) || math.Abs(distance-c.distance) > 1e-9 {
			t.Errorf("%+v: got %v, %v", c, distance, ok)
		}
	}
}

func TestAWalkerClimbsStepsAndRampsAndStopsAtWhatIsHigher(t *testing.T) {
	block := func(bottom, top float64) Solid {
		return Solid{Position: vec.New(0, (top+bottom)/2, -6), Half: vec.New(3, (top-bottom)/2, 4)}
	}
	for name, c := range map[string]struct {
		solids []Solid
		wall   float64
		want   vec.Vec
	}{
		"a step":       {[]Solid{block(0, 0.4)}, 0, vec.New(0, 0.4, -5)},
		"a table":      {[]Solid{block(0.7, 0.8)}, 0, vec.New(0, 0, -1.7)},
		"a low beam":   {[]Solid{block(1.4, 1.6)}, 0, vec.New(0, 0, -1.7)},
		"under a deck": {[]Solid{block(2, 2.2)}, 0, vec.New(0, 0, -5)},
		"a steep ramp": {[]Solid{{Kind: Ramp, Position: vec.New(0, 4, -6), Half: vec.New(1, 4, 4)}}, 0, vec.New(0, 3, -5)},
		"a thin fence": {[]Solid{{Position: vec.New(0, 1, -2), Half: vec.New(3, 1, 0.001)}}, 0, vec.New(0, 0, -1.7)},
		"the wall":     {nil, 4, vec.New(0, 0, -3.7)},
	} {
		// In one leap or in many small steps.
		for _, steps := range []int{1, 100} {
			s, feet := NewScenery(c.solids, c.wall), vec.Vec{}
			for range steps {
				feet = s.Walk(feet, vec.New(0, 0, -5/float64(steps)))
			}
			if feet.Sub(c.want).Len() > 0.005 {
				t.Errorf("%s, in %d steps: ended at %v, want %v", name, steps, feet, c.want)
			}
		}
	}
}

func TestAWalkerSlidesAlongAWallAndFallsOffADeck(t *testing.T) {
	s := NewScenery([]Solid{{Position: vec.New(0, 1.5, -3), Half: vec.New(9, 1.5, 2)}}, 0)
	near(t, "the slide's end", s.Walk(vec.Vec{}, vec.New(4, 0, -4)).Sub(vec.New(4, 0, -0.7)).Len(), 0, 0.005)
	feet, fits := s.Stand(vec.New(0, 9, -1.2))
	if !fits || feet.Y != 3 {
		t.Fatalf("standing on the deck gives %v, %v", feet, fits)
	}
	if _, fits := s.Stand(vec.New(0, 0, -3)); fits {
		t.Error("there is room inside the deck")
	}
	for range 200 {
		next := s.Walk(feet, vec.New(0, -0.05, 0.02))
		if feet.Y-next.Y > StepHeight {
			t.Fatalf("fell from %v to %v at once", feet, next)
		}
		feet = next
	}
	near(t, "the height in the end", feet.Y, 0, 0)
}
