package owned

import (
	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// leap is how far something goes in a tick, in metres, beyond which it was put there.
const leap = 0.6

type sample struct {
	at int64
	view.Pose
}

// trace is the recent past of one point of the sender's own, oldest first.
type trace struct {
	samples []sample
	// spin and way are as the rules last gave them. A point without them has neither.
	spin mgl32.Vec3
	way  []mgl32.Vec3
	pace float32
	// lever is the metres of error that a radian counts as.
	lever float32
}

func (t *trace) add(now int64, pose view.Pose) {
	for len(t.samples) > 0 && (t.samples[0].at < now-longestTwine-tick || t.last().at >= now) {
		t.samples = t.samples[1:]
	}
	t.samples = append(t.samples, sample{now, pose})
}

func (t *trace) last() sample { return t.samples[len(t.samples)-1] }

// miss is how far one pose is from another, in metres.
func (t *trace) miss(a, b view.Pose) float32 {
	distance := a.Position.Sub(b.Position).Len()
	if t.lever == 0 {
		return distance
	}
	return max(distance, t.lever*turnBetween(a.Rotation, b.Rotation).Len())
}

// rates estimates the velocity and acceleration now, from samples a stride apart.
// An acceleration that has just changed, as in a bounce, says nothing of what comes next.
func (t *trace) rates(stride int64, secondOrder bool) (velocity, acceleration mgl32.Vec3) {
	// The mean velocity of each of the last strides, and how long ago its middle was.
	var means []mgl32.Vec3
	var ages []float32
	later := t.last()
	for i := len(t.samples) - 2; i >= 0 && len(means) < 3; i-- {
		earlier := t.samples[i]
		if later.at-earlier.at < stride {
			continue
		}
		mean := later.Position.Sub(earlier.Position).Mul(1 / seconds(later.at-earlier.at))
		if mean.Len() > leap*second/tick {
			break
		}
		means, ages = append(means, mean), append(ages, seconds(2*t.last().at-later.at-earlier.at)/2)
		later = earlier
	}
	if len(means) == 0 {
		return velocity, acceleration
	}
	if len(means) == 3 && secondOrder {
		now, before := means[0].Sub(means[1]).Mul(1/(ages[1]-ages[0])), means[1].Sub(means[2]).Mul(1/(ages[2]-ages[1]))
		if now.Sub(before).Len() < 0.5+now.Len()/2 {
			acceleration = now.Add(before).Mul(0.5)
		}
	}
	return means[0].Add(acceleration.Mul(ages[0])), acceleration
}

// reckoned returns the track from which others guess what comes next.
func (t *trace) reckoned(p policy, stride int64) *pb.Track {
	now := t.last()
	track := &pb.Track{Position: sparse(now.Position), Rotation: turn(now.Rotation), Spin: sparse(t.spin)}
	if len(t.way) > 0 && p.sending == pb.Sending_SENDING_DESTINATIONS {
		track.PaceMmS = uint32(scene.Thousandths(t.pace))
		for _, corner := range t.way[:min(len(t.way), maxWay)] {
			track.Way = append(track.Way, scene.Millis(corner))
		}
		return track
	}
	velocity, acceleration := t.rates(stride, p.secondOrder)
	track.Velocity, track.Acceleration = sparse(velocity), sparse(acceleration)
	return track
}

// between returns the samples from one time to another, and the one before if none is at the start.
func (t *trace) between(from, until int64) []sample {
	samples := t.samples
	for len(samples) > 1 && samples[1].at <= from {
		samples = samples[1:]
	}
	for len(samples) > 1 && samples[len(samples)-1].at > until {
		samples = samples[:len(samples)-1]
	}
	return samples
}

// twined fits a curve to a stretch, and returns it with its greatest error.
// Its ends are exact, and its inner control points are found by least squares.
func (t *trace) twined(from, until int64) (*pb.Track, float32) {
	samples := t.between(from, until)
	first, last, span := samples[0], samples[len(samples)-1], max(until-from, 1)
	start := first.Position.Sub(last.Position)
	// A slight pull towards a straight line keeps a fit to few samples solvable.
	const pull = 1e-4
	aa, ab, bb := float32(pull), float32(0), float32(pull)
	ar, br := start.Mul(pull*2/3), start.Mul(pull/3)
	for _, s := range samples {
		u := max(float32(s.at-from)/float32(span), 0)
		a, b := 3*u*(1-u)*(1-u), 3*u*u*(1-u)
		rest := s.Position.Sub(last.Position).Sub(start.Mul((1 - u) * (1 - u) * (1 - u)))
		aa, ab, bb, ar, br = aa+a*a, ab+a*b, bb+b*b, ar.Add(rest.Mul(a)), br.Add(rest.Mul(b))
	}
	scale, spin := 1/(aa*bb-ab*ab), t.spin
	if t.lever > 0 {
		spin = turnBetween(first.Rotation, last.Rotation).Mul(1 / seconds(span))
	}
	track := &pb.Track{
		Position: sparse(last.Position), Rotation: turn(last.Rotation), Spin: sparse(spin), SpanUs: uint32(span),
		Twine: []*pb.Millis{scene.Millis(start), scene.Millis(ar.Mul(bb).Sub(br.Mul(ab)).Mul(scale)), scene.Millis(br.Mul(aa).Sub(ar.Mul(ab)).Mul(scale))},
	}
	fitted, worst := courseOf(track, until), float32(0)
	for _, s := range samples {
		worst = max(worst, t.miss(fitted.at(s.at), s.Pose))
	}
	return track, worst
}
