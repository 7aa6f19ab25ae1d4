package owned

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	turnScale = 4096
	// maxWay is the most corners in a destination. A longer journey is sent in pieces.
	maxWay = 64
)

// course is a decoded track, which gives a pose at any time. The sender decodes what it
// sent too, as its ghost, and so knows exactly what each receiver is showing.
type course struct {
	stamp int64
	view.Pose
	velocity, acceleration, spin mgl32.Vec3
	way                          []mgl32.Vec3
	pace                         float32
	twine                        [3]mgl32.Vec3
	span                         int64
}

// courseOf reads any track safely.
func courseOf(t *pb.Track, stamp int64) course {
	c := course{
		stamp: stamp, Pose: view.Pose{Position: scene.Metres(t.GetPosition()), Rotation: rotation(t.GetRotation())},
		velocity: scene.Metres(t.GetVelocity()), acceleration: scene.Metres(t.GetAcceleration()), spin: scene.Metres(t.GetSpin()),
	}
	if c.pace = float32(t.GetPaceMmS()) / 1000; c.pace > 0 {
		for _, corner := range t.GetWay()[:min(len(t.GetWay()), maxWay)] {
			c.way = append(c.way, scene.Metres(corner))
		}
	}
	if len(t.GetTwine()) == len(c.twine) {
		c.span = min(int64(t.GetSpanUs()), longestTwine)
		for i, point := range t.GetTwine() {
			c.twine[i] = scene.Metres(point)
		}
	}
	return c
}

func (c *course) at(now int64) view.Pose {
	if c.span > 0 {
		before := min(max(c.stamp-now, 0), c.span)
		return view.Pose{
			Position: c.Position.Add(bezier(c.twine, 1-float32(before)/float32(c.span))),
			Rotation: turned(c.Rotation, c.spin.Mul(-seconds(before))),
		}
	}
	t := seconds(max(now-c.stamp, 0))
	pose := view.Pose{Rotation: turned(c.Rotation, c.spin.Mul(t))}
	if len(c.way) > 0 {
		pose.Position = c.along(t)
	} else {
		pose.Position = c.Position.Add(c.velocity.Mul(t)).Add(c.acceleration.Mul(t * t / 2))
	}
	return pose
}

func (c *course) velocityAt(now int64) mgl32.Vec3 {
	return c.at(now + tick).Position.Sub(c.at(now).Position).Mul(second / tick)
}

// along walks the way for so many seconds. As in the rules, each leg takes whole ticks.
func (c *course) along(t float32) mgl32.Vec3 {
	from := c.Position
	for _, to := range c.way {
		leg := to.Sub(from)
		takes := mgl32.Vec2{leg.X(), leg.Z()}.Len() / c.pace
		if t < takes {
			return from.Add(leg.Mul(max(t, 0) / takes))
		}
		from, t = to, t-float32(math.Ceil(float64(takes-0.005)*100))/100
	}
	return from
}

// bezier is a cubic curve whose fourth control point is the origin.
func bezier(points [3]mgl32.Vec3, u float32) mgl32.Vec3 {
	v := 1 - u
	return points[0].Mul(v * v * v).Add(points[1].Mul(3 * u * v * v)).Add(points[2].Mul(3 * u * u * v))
}

// turned returns a rotation after a further turn: an axis of the world times an angle.
func turned(q mgl32.Quat, by mgl32.Vec3) mgl32.Quat {
	angle := by.Len()
	if angle < 1e-6 {
		return q
	}
	return mgl32.QuatRotate(angle, by.Mul(1/angle)).Mul(q)
}

// turnBetween is the shortest turn that takes one rotation to another.
func turnBetween(from, to mgl32.Quat) mgl32.Vec3 {
	d := to.Mul(from.Conjugate())
	if d.W < 0 {
		d = d.Scale(-1)
	}
	sin := d.V.Len()
	if sin < 1e-6 {
		return mgl32.Vec3{}
	}
	return d.V.Mul(2 * float32(math.Atan2(float64(sin), float64(d.W))) / sin)
}

// turnPart scales one part of a rotation, and takes one that is not a number as 0.
func turnPart(x float32) int32 {
	if scaled := float64(x) * turnScale; math.Abs(scaled) < 1e9 {
		return int32(math.Round(scaled))
	}
	return 0
}

// sparse is scene.Millis for a field that is left out when it is zero.
func sparse(v mgl32.Vec3) *pb.Millis {
	if m := scene.Millis(v); m.GetX() != 0 || m.GetY() != 0 || m.GetZ() != 0 {
		return m
	}
	return nil
}

func rotation(t *pb.Turn) mgl32.Quat {
	return mgl32.Quat{W: float32(t.GetW()), V: mgl32.Vec3{float32(t.GetX()), float32(t.GetY()), float32(t.GetZ())}}.Normalize()
}

func turn(q mgl32.Quat) *pb.Turn {
	if q.V == (mgl32.Vec3{}) {
		return nil
	}
	return &pb.Turn{X: turnPart(q.V[0]), Y: turnPart(q.V[1]), Z: turnPart(q.V[2]), W: turnPart(q.W)}
}
