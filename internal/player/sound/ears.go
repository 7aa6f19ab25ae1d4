package sound

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// Near is the distance, in metres, within which a sound is at full strength.
	Near = 3
	// faintest keeps a far speaker audible: two players may have to talk across a world.
	faintest = 0.12
	// width is how much of the way to one ear a sound can go. All of it is tiring in headphones.
	width = 0.75
	// behind is what is left of a sound from straight behind.
	behind  = 0.75
	centred = math.Sqrt2 / 2
)

// ears is a gain for the left ear and one for the right.
type ears [2]float32

func (e ears) times(gain float32) ears { return ears{e[0] * gain, e[1] * gain} }
func (e ears) sum() float32            { return e[0] + e[1] }

// hear pans a point at constant power, and weakens it with distance.
func hear(head view.Pose, point mgl32.Vec3) ears {
	offset := head.Rotation.Conjugate().Rotate(point.Sub(head.Position))
	distance := offset.Len()
	// Within half a metre, direction fades out, so that it cannot flip.
	direction := offset.Mul(1 / max(distance, 0.5))
	right, left := math.Sincos(float64(1+width*direction.X()) * math.Pi / 4)
	gain := max(Near/max(distance, Near), faintest) * (1 - (1-behind)*max(direction.Z(), 0))
	return ears{float32(left), float32(right)}.times(gain)
}

// addPanned adds mono samples to stereo ones, gliding between two gains so that nothing clicks.
func addPanned(out, mono []float32, from, to ears) {
	step := ears{to[0] - from[0], to[1] - from[1]}.times(1 / float32(max(len(mono), 1)))
	for i, sample := range mono {
		from[0], from[1] = from[0]+step[0], from[1]+step[1]
		out[2*i] += sample * from[0]
		out[2*i+1] += sample * from[1]
	}
}
