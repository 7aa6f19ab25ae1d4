package bots

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// regionPeriod is the time between moves of a region.
const regionPeriod = 66 * time.Millisecond

// region is a bot's circle of influence. It gathers balls along a path, scatters them, and rests.
type region struct {
	view.Region
	goal          mgl32.Vec3
	nextAt, until time.Duration
}

func (m *mind) steerRegion() {
	r := &m.region
	if m.now < r.nextAt {
		return
	}
	r.nextAt = m.now + regionPeriod
	unchanged := r.Strength == 0
	switch {
	case m.now < r.until:
	case r.until == 0:
		r.Centre, r.Radius, r.until = flat(m.me.Position), 2, m.now+m.seconds(0, 6)
		unchanged = false
	case r.Strength > 0:
		r.Strength, r.until = -m.between(0.6, 1), m.now+m.seconds(0.6, 1.2)
	case r.Strength < 0:
		r.Strength, r.until = 0, m.now+m.seconds(4, 9)
	default:
		r.goal = m.anyHeading().Mul(m.between(0.2, 0.8) * m.pitch.radius)
		r.Radius = m.between(0.1, 0.2) * m.pitch.radius
		r.Strength, r.until = m.between(0.4, 0.8), m.now+m.seconds(4, 7)
	}
	if r.Strength > 0 {
		r.Centre = r.Centre.Add(capped(r.goal.Sub(r.Centre), 2*m.pace*float32(regionPeriod.Seconds())))
	} else if unchanged && r.Strength == 0 {
		return
	}
	m.send(&pb.Input{Action: &pb.Input_Influence{Influence: scene.Influence(r.Region)}})
}

// pointAtRegion shows whose doing the region is.
func (m *mind) pointAtRegion() {
	if m.region.Strength != 0 && m.gesture == resting && m.legs.wanted.Len() == 0 {
		m.face(m.region.Centre)
		m.gesture, m.point = pointing, m.gaze
	}
}
