package bots

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

// regionPeriod is the time between moves of a region.
const regionPeriod = 66 * time.Millisecond

// region is a bot's circle of influence. It gathers balls along a path, scatters them, and rests.
type region struct {
	centre, goal     mgl32.Vec3
	radius, strength float32
	nextAt, until    time.Duration
}

func (m *mind) steerRegion() {
	r := &m.region
	if m.now < r.nextAt {
		return
	}
	r.nextAt = m.now + regionPeriod
	unchanged := r.strength == 0
	switch {
	case m.now < r.until:
	case r.until == 0:
		r.centre, r.radius, r.until = flat(m.me.Position), 2, m.now+m.seconds(0, 6)
		unchanged = false
	case r.strength > 0:
		r.strength, r.until = -m.between(0.6, 1), m.now+m.seconds(0.6, 1.2)
	case r.strength < 0:
		r.strength, r.until = 0, m.now+m.seconds(4, 9)
	default:
		r.goal = m.anyHeading().Mul(m.between(0.2, 0.8) * m.pitch.radius)
		r.radius = m.between(0.1, 0.2) * m.pitch.radius
		r.strength, r.until = m.between(0.4, 0.8), m.now+m.seconds(4, 7)
	}
	if r.strength > 0 {
		r.centre = r.centre.Add(capped(r.goal.Sub(r.centre), 2*m.pace*float32(regionPeriod.Seconds())))
	} else if unchanged && r.strength == 0 {
		return
	}
	m.send(&pb.Input{Action: &pb.Input_Influence{Influence: &pb.Influence{
		Centre: scene.Millis(r.centre), RadiusMm: uint32(scene.Thousandths(r.radius)), Strength: scene.Thousandths(r.strength),
	}}})
}

// pointAtRegion shows whose doing the region is.
func (m *mind) pointAtRegion() {
	if m.region.strength != 0 && m.gesture == resting && m.legs.wanted.Len() == 0 {
		m.face(m.region.centre)
		m.gesture, m.point = pointing, m.gaze
	}
}
