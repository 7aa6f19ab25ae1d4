package bots

import (
	"slices"
	"strings"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// companions is how many bots ride along with a human.
	companions = 2
	// A Walk of hardPedal metres a second is a bicycle's top speed. At easyPedal a human catches up.
	hardPedal, easyPedal = 5.5, 2.4
	// A bot eases off for a moving human who is behind it and within waitRange metres.
	waitRange = 30
	// A rider makes for the next mark of the course once within markReach metres, and foresight seconds, of the last.
	markReach, foresight = 2, 0.4
	rideLasts            = 10 * time.Minute
)

func isBicycle(thing *view.Thing) bool {
	return thing != nil && strings.Contains(thing.Name, "bicycle")
}

// cyclist returns a human who is on a bicycle, or nil.
func (p *pitch) cyclist() *view.Player {
	for _, human := range p.humans {
		if isBicycle(p.view.Thing(human.Rides)) {
			return human
		}
	}
	return nil
}

// freeBicycle returns the nearest to a point that nobody has or is going for, or nil.
func (p *pitch) freeBicycle(near mgl32.Vec3) (best *view.Thing) {
	for i := range p.view.Things {
		t := &p.view.Things[i]
		free := isBicycle(t) && len(t.Holders) == 0 && p.count(func(bot *mind) bool { return bot.job.Thing == t.ID }) == 0
		if free && (best == nil || apart(t.Position, near) < apart(best.Position, near)) {
			best = t
		}
	}
	return best
}

// saddles counts the bots that should still get on a bicycle.
func (p *pitch) saddles() int {
	if p.cyclist() == nil || p.freeBicycle(p.centre) == nil {
		return 0
	}
	return companions - p.count(func(bot *mind) bool { return bot.job.Kind == view.Ride })
}

// ride gets on a bicycle, and goes round the course for as long as a human rides.
func (m *mind) ride() {
	id, progress := m.pitch.freeBicycle(m.me.Position).ID, &rider{}
	m.job = view.Goal{Kind: view.Ride, Thing: id}
	m.do(rideLasts, func() {
		bicycle, human := m.pitch.view.Thing(id), m.pitch.cyclist()
		switch {
		case m.me.Rides != 0 && human != nil:
			m.pedal(progress, bicycle, human)
		case m.me.Rides != 0:
			m.toggleSaddle(bicycle)
		case human == nil || len(bicycle.Holders) > 0 || m.now > m.since+jobLasts:
			m.finish()
		case apart(bicycle.Position, m.me.Position) > 2.5:
			m.travelTo(bicycle.Position)
		default:
			m.toggleSaddle(bicycle)
		}
	})
}

// toggleSaddle gets on or off, and waits to see that before it would do so again.
func (m *mind) toggleSaddle(bicycle *view.Thing) {
	// Getting on ends a journey. A message to end it would get the bot off again.
	m.legs.underway = false
	if m.now >= m.grabbedAt+2*grabPatience {
		m.sendGrab(bicycle, bicycle.Position)
	}
}

// rider is a bot's progress round the course.
type rider struct {
	// mark counts the marks of the course that it has passed. At 0 it steers for the last one, which is just before the start.
	mark int
	// movingAt is when it last had speed. Until backUntil it backs away along back.
	movingAt, backUntil time.Duration
	back                mgl32.Vec3
}

func (m *mind) pedal(r *rider, bicycle *view.Thing, human *view.Player) {
	course := slices.DeleteFunc(slices.Clone(m.pitch.view.Board.Goals), func(g view.Goal) bool { return g.Kind != view.Ride })
	if len(course) == 0 {
		return
	}
	speed, forward, pace := bicycle.Velocity.Len(), heading(m.me.Heading), float32(hardPedal)
	to := course[(r.mark+len(course)-1)%len(course)].Position
	if gap := apart(to, m.me.Position); gap < markReach+speed*foresight || gap < 2*markReach && to.Sub(m.me.Position).Dot(forward) < 0 {
		r.mark++
	}
	behind := human.Position.Sub(m.me.Position)
	if r.mark == 0 || behind.Dot(forward) < -2 && behind.Len() < waitRange && m.pitch.view.Thing(human.Rides).Velocity.Len() > 1 {
		pace = easyPedal
	}
	if speed > 1 || r.movingAt == 0 {
		r.movingAt = m.now
	} else if m.now > r.movingAt+2*time.Second {
		r.movingAt, r.backUntil, r.back = m.now, m.now+m.seconds(1, 2), heading(m.me.Heading+m.between(-0.6, 0.6)).Mul(-1)
	}
	if m.legs.wanted = towards(m.me.Position, m.swerve(to)).Mul(pace); m.now < r.backUntil {
		m.legs.wanted = r.back.Mul(pace)
	}
	m.facing = forward
	m.lookAt(faceOf(m.me).Add(forward.Mul(5)).Add(m.legs.wanted))
}

// swerve returns a point to steer for: the given one, or one beside a vehicle that is in the way.
func (m *mind) swerve(to mgl32.Vec3) mgl32.Vec3 {
	const lookAhead, leastRadius, clearance = 9, 0.6, 0.7 // m
	forward := towards(m.me.Position, to)
	right := forward.Cross(up)
	for i := range m.pitch.view.Things {
		t := &m.pitch.view.Things[i]
		way, room := t.Position.Sub(m.me.Position), t.Radius+clearance
		if t.ID == m.me.Rides || t.Radius < leastRadius || t.Velocity.Len() > easyPedal*2 ||
			way.Dot(forward) < 0 || way.Dot(forward) > lookAhead || mgl32.Abs(way.Dot(right)) > room {
			continue
		}
		if way.Dot(right) > 0 {
			room = -room
		}
		return t.Position.Add(right.Mul(room * 1.1))
	}
	return to
}
