package vehicle

import (
	"math"
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// axle is how far a tour's wheels are ahead of and behind its middle, in metres.
// It faces from one to the other, so it turns smoothly over the corners of its line.
const axle = 1.2

// Tour is a line to follow for ever: round and round if it ends where it
// starts, and otherwise there and back. Where a vehicle is follows from the
// tick alone, so nothing about it crosses the network but the world's file.
type Tour struct {
	points []vec.Vec
	// along[i] is the distance from the start to points[i].
	along []float64
}

// NewTour takes a line of at least two points.
func NewTour(line []vec.Vec) *Tour {
	t := &Tour{points: slices.Clone(line), along: []float64{0}}
	if line[0] != line[len(line)-1] {
		for _, p := range slices.Backward(line[:len(line)-1]) {
			t.points = append(t.points, p)
		}
	}
	for i, p := range t.points[1:] {
		t.along = append(t.along, t.along[i]+max(p.Sub(t.points[i]).Len(), 1e-9))
	}
	return t
}

// Length is that of one round.
func (t *Tour) Length() float64 { return t.along[len(t.along)-1] }

// At returns where a vehicle is after going any distance, and its heading.
func (t *Tour) At(distance float64) (position vec.Vec, heading float64) {
	return t.point(distance), vec.Heading(t.point(distance + axle).Sub(t.point(distance - axle)))
}

func (t *Tour) point(distance float64) vec.Vec {
	if distance = math.Mod(distance, t.Length()); distance < 0 {
		distance += t.Length()
	}
	i, _ := slices.BinarySearch(t.along, distance)
	i = min(max(i, 1), len(t.along)-1)
	return t.points[i-1].Lerp(t.points[i], (distance-t.along[i-1])/(t.along[i]-t.along[i-1]))
}
