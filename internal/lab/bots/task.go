package bots

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// Bots alone do a world's task. With a human in the room they only help: they take the
// other end of a heavy part or the other valve, and come when everyone is needed.

const (
	// jobLasts is how long a bot tries before it, or another, starts afresh.
	jobLasts = 45 * time.Second
	// windRate is in radians a second.
	windRate = 4
)

// takeJob starts on a goal that needs this bot, if there is one.
func (m *mind) takeJob() bool {
	for _, goal := range m.pitch.view.Board.Goals {
		if m.pitch.vacancies(goal) <= 0 {
			continue
		}
		switch goal.Kind {
		case view.Bring:
			m.bring(goal)
		case view.Turn:
			m.wind(goal)
		case view.Visit:
			m.visit(goal)
		case view.HandOver:
			m.handOver(goal)
		case view.Ride:
			m.ride()
			return true
		}
		m.job = goal
		return true
	}
	return false
}

func sameGoal(a, b view.Goal) bool {
	return a.Kind == b.Kind && a.Thing == b.Thing && (a.Position == b.Position || a.Kind == view.HandOver)
}

// vacancies counts the bots that a goal still needs.
func (p *pitch) vacancies(goal view.Goal) int {
	if goal.Kind == view.Ride {
		return p.saddles()
	}
	needed := goal.Players - p.count(func(bot *mind) bool { return sameGoal(bot.job, goal) || goal.Thing != 0 && bot.job.Thing == goal.Thing })
	switch {
	case len(p.humans) == 0, goal.Kind == view.Visit && goal.Players > 1, goal.Kind == view.Turn && p.leftByHumans(goal):
		return needed
	case (goal.Kind == view.Bring || goal.Kind == view.HandOver) && p.humanHolders(goal.Thing) > 0:
		return needed - p.humanHolders(goal.Thing)
	}
	return 0
}

func (p *pitch) humanHolders(id view.ThingID) int {
	count := 0
	for _, human := range p.humans {
		if human.Holds[view.Left] == id || human.Holds[view.Right] == id {
			count++
		}
	}
	return count
}

// leftByHumans reports whether every human is nearer to some other thing to turn.
func (p *pitch) leftByHumans(goal view.Goal) bool {
	for _, human := range p.humans {
		nearer := func(other view.Goal) bool {
			return other.Kind == view.Turn && other.Position.Sub(human.Position).Len() < goal.Position.Sub(human.Position).Len()
		}
		if !slices.ContainsFunc(p.view.Board.Goals, nearer) {
			return false
		}
	}
	return true
}

// work does a job for as long as its goal stands and wants this bot. The goal's thing may be nil.
func (m *mind) work(goal view.Goal, step func(goal view.Goal, thing *view.Thing)) {
	m.do(jobLasts, func() {
		goals := m.pitch.view.Board.Goals
		i := slices.IndexFunc(goals, func(g view.Goal) bool { return sameGoal(g, goal) })
		m.job = view.Goal{}
		thing := m.pitch.view.Thing(goal.Thing)
		if i < 0 || m.pitch.vacancies(goals[i]) <= 0 || goal.Thing != 0 && thing == nil {
			m.finish()
			return
		}
		m.job = goal
		step(goals[i], thing)
	})
}

// secure goes to a thing and grabs it by a point, and reports whether the bot now holds it.
func (m *mind) secure(thing *view.Thing, stand, by mgl32.Vec3) bool {
	switch {
	case m.me.Holds[view.Right] == thing.ID:
		return true
	case m.gripping && m.now < m.grabbedAt+grabPatience:
	case m.gripping:
		m.letGo(mgl32.Vec3{})
	case thing.Position.Sub(m.me.Position.Add(up)).Len() > thing.Radius+1.5:
		m.travelTo(stand)
	default:
		m.takeHold(thing, by)
	}
	return false
}

func (m *mind) holdInWorld(point mgl32.Vec3) {
	m.face(point)
	m.gesture, m.point = reaching, m.gaze
	m.holdAt(m.gaze)
}

// bring carries a thing to its goal. With a human it only keeps up, so that they steer.
func (m *mind) bring(goal view.Goal) {
	var side mgl32.Vec3
	m.work(goal, func(goal view.Goal, thing *view.Thing) {
		if !m.gripping {
			side = towards(thing.Position, m.me.Position)
			for _, id := range thing.Holders {
				if other := m.pitch.view.Player(id); other != nil && id != m.id {
					side = towards(other.Position, thing.Position)
				}
			}
		}
		var grip mgl32.Vec3
		if goal.Players > 1 {
			grip = side.Mul(thing.Radius * 0.7)
		}
		stand := thing.Position.Add(side.Mul(thing.Radius + 0.6))
		if !m.secure(thing, stand, thing.Position.Add(grip)) {
			return
		}
		if m.pitch.humanHolders(thing.ID) > 0 || len(thing.Holders) < goal.Players {
			m.walkTo(stand, 2.5, 0.6)
			m.holdInWorld(thing.Position.Add(grip))
			return
		}
		m.deliver(goal, thing, side, grip)
	})
}

// deliver walks to a goal with the thing held high, and lowers it into place. The hand is
// never aimed from where the thing is seen, which a long delay would turn into a swing.
func (m *mind) deliver(goal view.Goal, thing *view.Thing, side, grip mgl32.Vec3) {
	var middle mgl32.Vec3
	for _, id := range thing.Holders {
		middle = middle.Add(m.pitch.view.Player(id).Position.Mul(1 / float32(len(thing.Holders))))
	}
	lead := float32(0.5)
	if goal.Players == 1 {
		side, lead = towards(goal.Position, m.me.Position), thing.Radius+0.3
	}
	if apart(middle, goal.Position) < thing.Radius+1.5 {
		lead = thing.Radius + 1.5
	}
	if stand := goal.Position.Add(side.Mul(thing.Radius + 0.6)); apart(stand, m.me.Position) > 0.7 {
		m.travelTo(stand)
	}
	to := middle.Add(capped(flat(goal.Position.Sub(middle)), lead))
	to[1] = goal.Position.Y() + min(apart(goal.Position, thing.Position), 1)*0.6
	m.holdInWorld(to.Add(grip))
}

// handOver picks a thing up and holds it out, or takes it from whoever has.
func (m *mind) handOver(goal view.Goal) {
	var offeredAt time.Duration
	m.work(goal, func(_ view.Goal, thing *view.Thing) {
		if offeredAt = cmp.Or(offeredAt, m.now); len(thing.Holders) == 0 {
			offeredAt = m.now
		}
		stand := thing.Position.Add(towards(thing.Position, m.me.Position).Mul(thing.Radius + 0.6))
		switch {
		case m.me.Holds[view.Right] == thing.ID:
			if other := m.quarry(); other != nil {
				m.holdInWorld(m.me.Position.Add(towards(m.me.Position, other.Position).Mul(0.5)).Add(up.Mul(1.1)))
			}
		case len(thing.Holders) > 0 && (m.now < offeredAt+time.Second || apart(thing.Position, m.me.Position) > 1.4):
			// A thing can be taken from a hand only from nearby, and once it has settled there.
			m.letGo(mgl32.Vec3{})
			m.travelTo(stand)
		default:
			m.secure(thing, stand, thing.Position)
		}
	})
}

// wind turns a control, never far ahead of any other that must finish with it.
func (m *mind) wind(goal view.Goal) {
	var arm mgl32.Vec3
	var last time.Duration
	m.work(goal, func(goal view.Goal, thing *view.Thing) {
		elapsed := float32((m.now - last).Seconds())
		if last = m.now; !m.gripping {
			// A lever's thing is its end, and a valve's is its hub.
			if arm = thing.Position.Sub(goal.Position); arm.Len() < goal.Radius/2 {
				arm = goal.Axis.Cross(mgl32.Vec3{0.6, 0.1, 0.8}).Normalize().Mul(goal.Radius)
			}
		}
		if !m.secure(thing, goal.Position, goal.Position.Add(arm)) {
			return
		}
		lagging := func(other view.Goal) bool { return other.Kind == view.Turn && other.Progress < goal.Progress-0.08 }
		if !slices.ContainsFunc(m.pitch.view.Board.Goals, lagging) {
			arm = mgl32.QuatRotate(windRate*elapsed, goal.Axis).Rotate(arm)
		}
		m.holdInWorld(goal.Position.Add(arm))
	})
}

func (m *mind) visit(goal view.Goal) {
	spot := goal.Position.Add(m.anyHeading().Mul(goal.Radius * m.between(0.2, 0.6)))
	m.work(goal, func(view.Goal, *view.Thing) {
		if spot.Sub(m.me.Position).Len() > 0.4 {
			m.travelTo(spot)
		}
	})
}

// quarry returns the nearest of a few players picked at random, or nil.
func (m *mind) quarry() (nearest *view.Player) {
	for range 4 {
		other := m.anyPlayer()
		if other.ID != m.id && !other.Away && (nearest == nil || apart(other.Position, m.me.Position) < apart(nearest.Position, m.me.Position)) {
			nearest = other
		}
	}
	return nearest
}

// shootAt takes aim and fires. Bots are poorer shots at humans, who should have a chance to win.
func (m *mind) shootAt(id view.PlayerID) {
	spread := float32(0.03)
	if m.pitch.bots[id] == nil {
		spread = 0.09
	}
	fire := m.now + m.seconds(0.7, 1.4)
	m.do(fire-m.now+300*time.Millisecond, func() {
		target := m.pitch.view.Player(id)
		if target == nil {
			return
		}
		m.face(target.Position.Add(up.Mul(1.1)))
		if m.gesture, m.point = pointing, m.gaze; m.now < fire {
			return
		}
		fire = m.until
		hand := m.body.rig.Hands[view.Right].Position
		way := m.gaze.Sub(hand)
		way = way.Add(m.anyHeading().Mul(way.Len() * spread * m.between(0, 2)))
		m.send(&pb.Input{Action: &pb.Input_Shoot{Shoot: &pb.Shoot{
			Hand: pb.Hand_HAND_RIGHT, SeenTick: m.pitch.view.Tick, Origin: scene.Millis(hand), Direction: scene.Millis(capped(way, 50)),
		}}})
	})
}
