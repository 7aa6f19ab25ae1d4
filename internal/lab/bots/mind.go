package bots

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// character makes one bot unlike the next.
type character struct {
	// pace is a stroll's speed, in metres a second.
	pace float32
	// keen is the chance of going for a ball that is free, and sociable that of waving.
	keen, sociable float32
	// loft is a throw's time in the air, as a multiple of the usual.
	loft float32
}

// mind decides what one bot does. It has no clock or socket: it is given the time and
// the pitch, and leaves inputs in out and a posture for its body.
type mind struct {
	id     view.PlayerID
	pitch  *pitch
	random *rand.Rand
	character
	body body
	legs legs

	now time.Duration
	me  *view.Player
	out []*pb.Input
	posture

	// doing is called at each thought until the time until, when the bot chooses again.
	doing        func()
	since, until time.Duration
	// ball is the one that this bot is fetching, awaiting or holding. No other will take it.
	ball view.ThingID
	// job is the goal of the world's task that this bot is working on.
	job view.Goal
	// gripping is true from a grab until the release, whether or not the grab wins.
	gripping  bool
	grabbedAt time.Duration
	heldAt    mgl32.Vec3
	// shunned is a ball that could not be reached.
	shunned view.ThingID
	// idle is true while a pass or a passing ball may interrupt.
	idle bool

	nextWave, nextGlance time.Duration
	glance               mgl32.Vec3
	region               region
}

func newMind(id view.PlayerID, p *pitch, random *rand.Rand) *mind {
	m := &mind{id: id, pitch: p, random: random}
	m.character = character{pace: m.between(1, 1.7), keen: m.between(0.55, 0.95), sociable: m.between(0.3, 0.9), loft: m.between(0.9, 1.25)}
	m.body.height = m.between(1.52, 1.78)
	p.bots[id] = m
	return m
}

func (m *mind) between(low, high float32) float32 { return low + (high-low)*m.random.Float32() }

func (m *mind) seconds(low, high float32) time.Duration {
	return time.Duration(m.between(low, high) * float32(time.Second))
}

func (m *mind) chance(p float32) bool { return m.random.Float32() < p }

func (m *mind) anyHeading() mgl32.Vec3 { return heading(m.between(-math.Pi, math.Pi)) }

// think returns the inputs to send now. They are good until the next call.
func (m *mind) think(now time.Duration) []*pb.Input {
	m.now, m.out = now, m.out[:0]
	if m.me = m.pitch.view.Player(m.id); m.me == nil {
		return nil
	}
	if m.doing == nil {
		m.facing = heading(m.me.Heading)
		m.body.yaw = m.me.Heading
	}
	needed := func(goal view.Goal) bool { return m.pitch.vacancies(goal) > 0 }
	if m.doing == nil || now >= m.until || m.idle && slices.ContainsFunc(m.pitch.view.Board.Goals, needed) {
		m.choose()
	}
	m.gesture, m.legs.wanted, m.legs.travelling = resting, mgl32.Vec3{}, false
	m.lookAbout()
	if m.idle {
		m.watchForCatch()
	}
	m.doing()
	if m.pitch.view.Regions {
		m.steerRegion()
		m.pointAtRegion()
	}
	m.stepLegs()
	return m.out
}

func (m *mind) send(input *pb.Input) { m.out = append(m.out, input) }

// do starts an activity, which is given up after limit.
func (m *mind) do(limit time.Duration, activity func()) {
	m.doing, m.since, m.until, m.idle = activity, m.now, m.now+limit, false
}

func (m *mind) finish() { m.until = m.now }

func (m *mind) choose() {
	m.letGo(mgl32.Vec3{})
	m.ball, m.job = 0, view.Goal{}
	if m.takeJob() {
		return
	}
	human := m.pitch.nearestHuman(m.me.Position)
	switch ball := m.pickBall(); {
	case human != nil && m.now >= m.nextWave && apart(human.Position, m.me.Position) < 14 && m.chance(m.sociable):
		m.wave(human.ID)
	case m.pitch.view.Shooting && m.chance(0.45):
		if target := m.quarry(); target != nil {
			m.shootAt(target.ID)
		} else {
			m.stroll()
		}
	case ball != nil:
		m.fetch(ball.ID)
	case m.now >= m.nextWave && m.chance(m.sociable/8):
		m.wave(m.anyPlayer().ID)
	case m.chance(0.5) || apart(m.me.Position, m.pitch.centre) > playRadius || human != nil && apart(human.Position, m.me.Position) < viewRoom:
		m.stroll()
	default:
		m.do(m.seconds(0.8, 2.5), func() { m.facing = m.gaze })
		m.idle = true
	}
}

func (m *mind) anyPlayer() *view.Player {
	return &m.pitch.view.Players[m.random.IntN(len(m.pitch.view.Players))]
}

func (m *mind) lookAt(point mgl32.Vec3) { m.gaze = point.Sub(m.me.Position) }

func (m *mind) face(point mgl32.Vec3) {
	m.lookAt(point)
	m.facing = m.gaze
}

func faceOf(player *view.Player) mgl32.Vec3 { return player.Position.Add(up.Mul(1.6)) }

// lookAbout follows a ball in the air, and otherwise glances at people and the scenery.
func (m *mind) lookAbout() {
	for i := range m.pitch.view.Things {
		if t := &m.pitch.view.Things[i]; t.Velocity.LenSqr() > 16 && apart(t.Position, m.me.Position) < 6 {
			m.glance, m.nextGlance = t.Position, m.now+time.Second/2
			break
		}
	}
	if m.now >= m.nextGlance {
		m.nextGlance = m.now + m.seconds(1, 3)
		m.glance = faceOf(m.me).Add(m.anyHeading().Mul(10)).Add(up.Mul(m.between(-1, 3)))
		if other := m.anyPlayer(); other.ID != m.id && m.chance(0.7) {
			m.glance = faceOf(other)
		}
	}
	m.lookAt(m.glance)
}

func (m *mind) wave(at view.PlayerID) {
	m.nextWave = m.now + m.seconds(20, 45)
	m.do(m.seconds(1.6, 2.6), func() {
		if other := m.pitch.view.Player(at); other != nil && at != m.id {
			m.face(faceOf(other))
		}
		m.gesture = waving
	})
}

// stroll walks to a spot with room round it.
func (m *mind) stroll() {
	var spot mgl32.Vec3
	best := float32(-2 * viewRoom)
	for range 4 {
		candidate, room := m.pitch.centre.Add(m.anyHeading().Mul(m.between(2, playRadius))), float32(4)
		for i := range m.pitch.view.Players {
			room = min(room, apart(m.pitch.view.Players[i].Position, candidate))
		}
		if human := m.pitch.nearestHuman(candidate); human != nil {
			room = min(room, apart(human.Position, candidate)-viewRoom)
		}
		if room > best {
			spot, best = candidate, room
		}
	}
	m.do(m.seconds(4, 7), func() {
		if m.walkTo(spot, m.pace, 0.5) {
			m.finish()
		}
	})
	m.idle = true
}

// rename follows a bot that was gone so long that it has a new seat.
func (m *mind) rename(id view.PlayerID) {
	if id != m.id {
		delete(m.pitch.bots, m.id)
		m.id, m.pitch.bots[id], m.legs = id, m, legs{}
	}
}
