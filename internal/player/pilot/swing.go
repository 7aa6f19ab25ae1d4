package pilot

import (
	"math"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// swingWindow is how much of a hand's past makes its velocity. Shorter is
	// noisier; longer misses the end of a throw.
	swingWindow = 60 * time.Millisecond
	// shortestFrame is a 120 Hz headset's. Samples that come closer were bunched on their way.
	shortestFrame = 8 * time.Millisecond
	// A hand that strays from its course by more than jumpGap metres, plus what
	// an acceleration of jumpForce m/s² explains, has jumped: no arm does that.
	jumpGap, jumpForce = 0.07, 200
	// jumpSpin is faster than any wrist, in radians a second.
	jumpSpin = 60
	// mostSteps bounds the memory of a sender that floods.
	mostSteps = 64
)

type sample struct {
	at        time.Duration
	grip, aim view.Pose
}

type step struct{ from, to sample }

// swing is a hand's recent movement in tracking space, less any tracking jumps.
type swing struct {
	steps []step
	last  sample
	begun bool
	// jumps counts those in a row. Several are a real movement.
	jumps int
}

func (s *swing) forget() { *s = swing{steps: s.steps[:0]} }

// add takes the next sample. Only a tracked device can jump: a mouse moves as it likes.
func (s *swing) add(next sample, mayJump bool) {
	if next.at < s.last.at {
		s.forget()
	}
	latest, begun := step{s.last, next}, s.begun
	s.last, s.begun = next, true
	if begun && mayJump && s.jumps < 2 && s.jumped(latest) {
		s.jumps++
	} else if begun {
		s.jumps = 0
		s.steps = append(s.steps, latest)
	}
	old := 0
	for old < len(s.steps) && (next.at-s.steps[old].to.at >= swingWindow || len(s.steps)-old > mostSteps) {
		old++
	}
	s.steps = slices.Delete(s.steps, 0, old)
}

func (s *swing) jumped(latest step) bool {
	elapsed := float32(max(latest.to.at-latest.from.at, shortestFrame).Seconds())
	stray := latest.to.grip.Position.Sub(latest.from.grip.Position).Sub(s.velocity(0).Mul(elapsed)).Len()
	angle := 2 * math.Acos(float64(min(mgl32.Abs(latest.to.aim.Rotation.Dot(latest.from.aim.Rotation)), 1)))
	return stray > jumpGap+jumpForce*elapsed*elapsed/2 || angle > float64(jumpSpin*elapsed)
}

// velocity is that of the point at a distance along the aim.
func (s *swing) velocity(distance float32) mgl32.Vec3 {
	var moved mgl32.Vec3
	var elapsed time.Duration
	for _, step := range s.steps {
		from, to := heldPose(step.from.grip, step.from.aim, distance), heldPose(step.to.grip, step.to.aim, distance)
		moved = moved.Add(to.Position.Sub(from.Position))
		elapsed += step.to.at - step.from.at
	}
	return moved.Mul(1 / float32(max(elapsed, shortestFrame).Seconds()))
}
