package owned

import (
	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// snapBeyond is the error, in metres, that is never smoothed over: the thing was put there.
	snapBeyond = 5
	// maxTwines is the most that wait to be shown: one for each tick of their lag, and a stall's worth.
	maxTwines = 128
)

// interpolator shows one point of someone else's, between their updates.
type interpolator struct {
	known  bool
	course course
	// told is the velocity in the last update, whether or not it is reckoned with.
	told mgl32.Vec3
	// From since to until it converges on its course, from the pose from.
	from         view.Pose
	fromVelocity mgl32.Vec3
	since, until int64
	curved       bool
	// twines wait for their turn, in order, with stamps of the time at which they are shown to end.
	twines []course
}

// place starts an interpolator from a pose that was worked out here.
func (in *interpolator) place(pose view.Pose, velocity mgl32.Vec3, now int64) {
	*in = interpolator{known: true, course: course{stamp: now, Pose: pose, velocity: velocity}}
}

// receive takes a track that was made at stamp.
func (in *interpolator) receive(track *pb.Track, stamp, now int64, p policy) {
	next := courseOf(track, stamp)
	if next.span > 0 && in.known {
		next.stamp = now + longestTwine
		if len(in.twines) == maxTwines {
			in.twines = in.twines[1:]
		}
		in.twines = append(in.twines, next)
		return
	}
	shown := in.at(now)
	velocity := in.at(now + 1000).Position.Sub(shown.Position).Mul(1000)
	over, told := int64(convergeOver), next.velocity
	if !p.predicts() {
		// With nothing to guess from, it takes a period to get to each place.
		over, next = p.period, course{stamp: stamp, Pose: next.Pose}
	}
	if !in.known || p.convergence == pb.Convergence_CONVERGENCE_SNAP || next.at(now).Position.Sub(shown.Position).Len() > snapBeyond {
		over = 0
	}
	*in = interpolator{
		known: true, course: next, told: told, from: shown, fromVelocity: velocity,
		since: now, until: now + over, curved: p.convergence == pb.Convergence_CONVERGENCE_CURVE,
	}
}

func (in *interpolator) at(now int64) view.Pose {
	for len(in.twines) > 0 && in.twines[0].stamp-in.twines[0].span <= now {
		in.course, in.twines, in.until = in.twines[0], in.twines[1:], 0
	}
	if now >= in.until || in.until == in.since {
		return in.course.at(now)
	}
	over := in.until - in.since
	u, end := max(float32(now-in.since)/float32(over), 0), in.course.at(in.until)
	pose := in.from.Blend(end, u)
	if in.curved {
		// It leaves with the velocity that it had, and arrives with that of its course.
		start, third := in.from.Position.Sub(end.Position), seconds(over)/3
		pose.Position = end.Position.Add(bezier([3]mgl32.Vec3{start, start.Add(in.fromVelocity.Mul(third)), in.course.velocityAt(in.until).Mul(-third)}, u))
	}
	return pose
}

// velocity is the best guess at the true one, for whoever takes the thing over.
func (in *interpolator) velocity(now int64, p policy) mgl32.Vec3 {
	if p.predicts() {
		return in.course.velocityAt(now)
	}
	return in.told
}
