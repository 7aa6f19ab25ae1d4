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

// follower shows one point of someone else's, between their updates.
type follower struct {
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

// place starts a follower from a pose that was worked out here.
func (f *follower) place(pose view.Pose, velocity mgl32.Vec3, now int64) {
	*f = follower{known: true, course: course{stamp: now, Pose: pose, velocity: velocity}}
}

// receive takes a track that was made at stamp.
func (f *follower) receive(track *pb.Track, stamp, now int64, p policy) {
	next := courseOf(track, stamp)
	if next.span > 0 && f.known {
		next.stamp = now + longestTwine
		if len(f.twines) == maxTwines {
			f.twines = f.twines[1:]
		}
		f.twines = append(f.twines, next)
		return
	}
	shown := f.at(now)
	velocity := f.at(now + 1000).Position.Sub(shown.Position).Mul(1000)
	over, told := int64(convergeOver), next.velocity
	if !p.predicts() {
		// With nothing to guess from, it takes a period to get to each place.
		over, next = p.period, course{stamp: stamp, Pose: next.Pose}
	}
	if !f.known || p.convergence == pb.Convergence_CONVERGENCE_SNAP || next.at(now).Position.Sub(shown.Position).Len() > snapBeyond {
		over = 0
	}
	*f = follower{
		known: true, course: next, told: told, from: shown, fromVelocity: velocity,
		since: now, until: now + over, curved: p.convergence == pb.Convergence_CONVERGENCE_CURVE,
	}
}

func (f *follower) at(now int64) view.Pose {
	for len(f.twines) > 0 && f.twines[0].stamp-f.twines[0].span <= now {
		f.course, f.twines, f.until = f.twines[0], f.twines[1:], 0
	}
	if now >= f.until || f.until == f.since {
		return f.course.at(now)
	}
	over := f.until - f.since
	u, end := max(float32(now-f.since)/float32(over), 0), f.course.at(f.until)
	pose := f.from.Blend(end, u)
	if f.curved {
		// It leaves with the velocity that it had, and arrives with that of its course.
		start, third := f.from.Position.Sub(end.Position), seconds(over)/3
		pose.Position = end.Position.Add(bezier([3]mgl32.Vec3{start, start.Add(f.fromVelocity.Mul(third)), f.course.velocityAt(f.until).Mul(-third)}, u))
	}
	return pose
}

// velocity is the best guess at the true one, for whoever takes the thing over.
func (f *follower) velocity(now int64, p policy) mgl32.Vec3 {
	if p.predicts() {
		return f.course.velocityAt(now)
	}
	return f.told
}
