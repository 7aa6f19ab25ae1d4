package physics

import (
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// A solid that is out of reach turns the short way off, and changes nothing else.
func TestRollingTheShortWayGivesWhatTheSolverDoes(t *testing.T) {
	far := []Solid{{Box, vec.New(500, 0, 0), vec.Identity(), vec.New(1, 1, 1)}}
	var random vec.Random
	for i := range 60 {
		velocity := vec.New(random.Between(-4, 4), random.Between(-1, 1), random.Between(-4, 4))
		spin, height := vec.New(random.Between(-9, 9), random.Between(-9, 9), random.Between(-9, 9)), random.Between(0.24, 0.4)
		var ends [2]*Body
		for j, solids := range [][]Solid{nil, far} {
			w := NewWorld(NewScenery(solids, 3))
			w.Grip, w.Integrator = Grip(i%3), Integrator(i%2)
			ends[j] = w.Add(1, Ball(0.25, 3), vec.New(0, height, 0))
			ends[j].Velocity, ends[j].Spin = velocity, spin
			for range 200 {
				w.Step(0.01, nil)
			}
		}
		near(t, "the distance between the two", ends[0].Position.Sub(ends[1].Position).Len(), 0, 1e-6)
		near(t, "the difference in spin", ends[0].Spin.Sub(ends[1].Spin).Len(), 0, 1e-6)
	}
}
