package bots

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

const (
	// A change of velocity is sent if it is over walkChange metres a second, at most once in walkPeriod.
	walkChange = 0.3
	walkPeriod = 100 * time.Millisecond
	// A bot that covers under a third of what it should in stuckAfter steps aside for detourLasts.
	stuckAfter, detourLasts = 700 * time.Millisecond, 900 * time.Millisecond
	// elbowRoom is the distance at which a bot starts to steer round someone, in metres.
	elbowRoom = 1.8
	// viewRoom is the distance that a bot keeps from a human, in metres, unless its goal is nearer to them.
	viewRoom = 4.2
	// travelSpeed only sets the swing of the arms.
	travelSpeed = 3
	replanAfter = 4 * time.Second
)

// legs turn a wanted velocity into few inputs, and get round what is in the way.
type legs struct {
	wanted, sent mgl32.Vec3
	sentAt       time.Duration
	// last is the bot's position at the thought before. mark is its position at markedAt, to tell whether it is stuck.
	last, mark mgl32.Vec3
	markedAt   time.Duration
	// detour is an angle to add until detourEnds.
	detour     float32
	detourEnds time.Duration
	// leaptAt is the time of the last teleport.
	leaptAt time.Duration
	// The world finds the way to destination. travelling is true if this thought wants that, and underway if a Travel was sent.
	destination          mgl32.Vec3
	travelling, underway bool
	setOutAt             time.Duration
}

// walkTo heads for a point, and reports whether the bot is within near of it.
func (m *mind) walkTo(point mgl32.Vec3, speed, near float32) bool {
	if apart(point, m.me.Position) <= near {
		return true
	}
	direction := towards(m.me.Position, point)
	for i := range m.pitch.view.Players {
		other := &m.pitch.view.Players[i]
		if gap := apart(other.Position, m.me.Position); other.ID != m.id && gap < elbowRoom {
			direction = direction.Add(towards(other.Position, m.me.Position).Mul(1 - gap/elbowRoom))
		}
	}
	for _, human := range m.pitch.humans {
		// A bot that cuts across just in front of someone fills their view.
		if gap := apart(human.Position, m.me.Position); gap < viewRoom && apart(human.Position, point) > viewRoom {
			direction = direction.Add(towards(human.Position, m.me.Position).Mul(min(viewRoom-gap, 1)))
		}
	}
	direction = towards(mgl32.Vec3{}, direction)
	if m.now < m.legs.detourEnds {
		direction = mgl32.QuatRotate(m.legs.detour, up).Rotate(direction)
	}
	m.legs.wanted, m.facing = direction.Mul(speed), direction
	return false
}

// travelTo has the world walk the bot to a point, round obstacles and by stairs.
func (m *mind) travelTo(point mgl32.Vec3) {
	l := &m.legs
	if age := m.now - l.setOutAt; !l.underway || age > replanAfter || age > replanAfter/8 && point.Sub(l.destination).Len() > 1 {
		l.destination, l.setOutAt, l.underway = point, m.now, true
		m.send(&pb.Input{Action: &pb.Input_Travel{Travel: &pb.Travel{To: scene.Millis(point)}}})
	}
	l.travelling = true
}

func (m *mind) stepLegs() {
	l := &m.legs
	moved := m.me.Position.Sub(l.last)
	if l.last = m.me.Position; l.underway && !l.travelling {
		l.underway = false
		m.send(&pb.Input{Action: &pb.Input_Travel{Travel: &pb.Travel{To: scene.Millis(m.me.Position)}}})
	}
	if walked := m.now - l.markedAt; l.sent.Len() == 0 || walked >= stuckAfter {
		if apart(l.mark, m.me.Position) < l.sent.Len()*float32(walked.Seconds())/3 {
			l.detour, l.detourEnds = m.between(1.2, 2)*float32(1-2*m.random.IntN(2)), m.now+detourLasts
		}
		l.mark, l.markedAt = m.me.Position, m.now
	}
	stops := l.wanted.Len() == 0 && l.sent.Len() > 0
	if stops || l.wanted.Sub(l.sent).Len() > walkChange && m.now >= l.sentAt+walkPeriod {
		l.sent, l.sentAt = l.wanted, m.now
		mm := scene.Millis(l.wanted)
		m.send(&pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: mm.X, ZMmS: mm.Z}}})
	}
	if m.speed = l.sent.Len(); l.underway && flat(moved).Len() > 0.01 {
		m.speed, m.facing = travelSpeed, moved.Normalize()
	}
}
