package bots

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// Distances, in metres.
const (
	// A bot stops at pickRange from a ball, short of kicking it, and takes one that flies within catchRange.
	pickRange, catchRange = 1.15, 1.3
	shortestThrow         = 3
	longestThrow          = 11
	// holdStep is the least movement of a held ball that is worth an input.
	holdStep = 0.04
)

const (
	// lead is how far ahead a bot judges a ball's flight, in seconds: its grab takes the room's delay.
	lead = 0.09
	// grabPatience outlasts the longest delay. A grab not seen by then was lost.
	grabPatience = 600 * time.Millisecond
	stoop        = 300 * time.Millisecond
	windUp       = 400 * time.Millisecond
	armSwing     = 100 * time.Millisecond
	bowlLasts    = 5 * time.Second
)

// pickBall returns a ball to go for, if the bot feels like it. Half of the bots stay free to catch.
func (m *mind) pickBall() *view.Thing {
	var best *view.Thing
	cost := func(ball *view.Thing) float32 {
		if m.pitch.owed[ball.ID] != 0 {
			return apart(ball.Position, m.me.Position) / 4
		}
		return apart(ball.Position, m.me.Position)
	}
	for i := range m.pitch.view.Things {
		if ball := &m.pitch.view.Things[i]; ball.ID != m.shunned && (best == nil || cost(ball) < cost(best)) && m.pitch.free(ball, m) {
			best = ball
		}
	}
	busy := m.pitch.count(func(bot *mind) bool { return bot.ball != 0 })
	if best != nil && m.pitch.owed[best.ID] == 0 && (2*busy >= len(m.pitch.bots) || !m.chance(m.keen)) {
		return nil
	}
	return best
}

func (m *mind) fetch(id view.ThingID) {
	m.ball, m.shunned = id, id
	var stooped time.Duration
	m.do(12*time.Second, func() {
		ball := m.pitch.view.Thing(id)
		if !m.pitch.free(ball, m) {
			m.finish()
			return
		}
		m.lookAt(ball.Position)
		near := float32(pickRange)
		if stooped > 0 {
			near *= 1.4
		}
		if !m.walkTo(ball.Position.Add(flat(ball.Velocity).Mul(0.25)), m.pace+1.3+min(flat(ball.Velocity).Len(), 2), near) {
			stooped = 0
			return
		}
		m.reachFor(ball)
		if stooped == 0 {
			stooped = m.now
		}
		if m.now >= stooped+stoop {
			m.grab(ball)
		}
	})
}

func (m *mind) reachFor(ball *view.Thing) {
	m.face(ball.Position)
	m.gesture, m.point = reaching, m.gaze
}

func (m *mind) catchable(ball *view.Thing) bool {
	return ball.Position.Add(ball.Velocity.Mul(lead)).Sub(m.me.Position.Add(up.Mul(1.1))).Len() < catchRange
}

// watchForCatch takes a ball that a human throws this way.
func (m *mind) watchForCatch() {
	for i := range m.pitch.view.Things {
		if ball := &m.pitch.view.Things[i]; m.pitch.owed[ball.ID] != 0 && m.catchable(ball) && m.pitch.free(ball, m) {
			m.grab(ball)
			return
		}
	}
}

// await stands ready for another bot's pass, and runs after it if it goes wide.
func (m *mind) await(id view.ThingID) {
	m.ball = id
	var thrown time.Duration
	m.do(8*time.Second, func() {
		ball := m.pitch.view.Thing(id)
		if ball == nil {
			m.finish()
			return
		}
		m.face(ball.Position)
		m.gesture = catching
		if len(ball.Holders) > 0 {
			return
		}
		if thrown == 0 {
			thrown = m.now
		}
		if m.catchable(ball) && m.pitch.free(ball, m) {
			m.grab(ball)
		} else if m.now > thrown+1800*time.Millisecond {
			m.fetch(id)
		}
	})
}

// grab takes a ball, and goes on to throw it if the world agrees.
func (m *mind) grab(ball *view.Thing) {
	id, gesture, point := ball.ID, m.gesture, m.point
	m.ball = id
	m.takeHold(ball, ball.Position)
	m.do(grabPatience, func() {
		m.gesture, m.point = gesture, point
		if m.me.Holds[view.Right] == id {
			m.shunned = 0
			m.carry()
		}
	})
}

// takeHold grabs a thing by a point of the world.
func (m *mind) takeHold(thing *view.Thing, by mgl32.Vec3) {
	m.gripping, m.heldAt = true, by.Sub(m.me.Position)
	m.sendGrab(thing, by)
}

func (m *mind) sendGrab(thing *view.Thing, by mgl32.Vec3) {
	m.grabbedAt = m.now
	m.send(&pb.Input{Action: &pb.Input_Grab{Grab: &pb.Grab{
		Hand: pb.Hand_HAND_RIGHT, Thing: uint32(thing.ID), SeenTick: m.pitch.view.Tick, Position: scene.Millis(by.Sub(m.me.Position)),
	}}})
}

// holdAt moves what is held to a point relative to the body.
func (m *mind) holdAt(point mgl32.Vec3) {
	if m.gripping && point.Sub(m.heldAt).Len() > holdStep {
		m.heldAt = point
		m.send(&pb.Input{Action: &pb.Input_Hold{Hold: &pb.Hold{Hand: pb.Hand_HAND_RIGHT, Position: scene.Millis(point)}}})
	}
}

func (m *mind) holdInHand() { m.holdAt(m.body.rig.Hands[view.Right].Position) }

func (m *mind) letGo(velocity mgl32.Vec3) {
	if m.gripping {
		m.gripping = false
		m.send(&pb.Input{Action: &pb.Input_Release{Release: &pb.Release{Hand: pb.Hand_HAND_RIGHT, Velocity: scene.Millis(velocity)}}})
	}
}

// carry finds someone to throw to, and gets within range of them.
func (m *mind) carry() {
	var partner view.PlayerID
	ready := m.now + m.seconds(0.5, 1.1)
	won := m.pitch.race.racer == m && m.pitch.race.ball == m.ball && m.now < m.pitch.race.at+raceLasts
	if won {
		ready = m.now + 1500*time.Millisecond
	}
	m.do(10*time.Second, func() {
		if m.me.Holds[view.Right] != m.ball {
			m.finish()
			return
		}
		m.holdInHand()
		if m.gesture = carrying; won && m.now < ready {
			m.gesture = cheering
		}
		other := m.pitch.view.Player(partner)
		if other == nil {
			if partner = m.pickPartner(); partner == 0 && m.now > ready+2*time.Second {
				m.throw(0)
			}
			return
		}
		m.face(faceOf(other))
		if m.walkTo(other.Position, m.pace+0.8, longestThrow) && m.now >= ready {
			m.throw(partner)
		}
	})
}

// pickPartner prefers the human whose ball this is, then one who has none, then a bot with free hands.
func (m *mind) pickPartner() view.PlayerID {
	for _, human := range m.pitch.humans {
		wanting := apart(human.Position, m.pitch.centre) < fetchRadius && !m.pitch.hasBall(human) && m.chance(0.6)
		if m.pitch.owed[m.ball] == human.ID && apart(human.Position, m.me.Position) < fetchRadius || wanting {
			return human.ID
		}
	}
	other := m.anyPlayer()
	bot := m.pitch.bots[other.ID]
	if distance := apart(other.Position, m.me.Position); bot == nil || !bot.idle || distance < shortestThrow || distance > 1.5*longestThrow {
		return 0
	}
	bot.await(m.ball)
	return other.ID
}

// throw winds up and lets go: to a bot's chest, or so that the ball rolls to a human's feet or to nobody.
func (m *mind) throw(partner view.PlayerID) {
	target := m.me.Position.Add(towards(m.me.Position, m.pitch.centre.Add(m.anyHeading())).Mul(4))
	m.do(windUp+armSwing+400*time.Millisecond, func() {
		if other := m.pitch.view.Player(partner); other != nil {
			target = other.Position.Add(up.Mul(1.2))
		}
		m.face(target)
		m.holdInHand()
		if m.gesture = windingUp; m.now >= m.since+windUp {
			m.gesture = throwing
		}
		if m.gripping && m.now >= m.since+windUp+armSwing {
			from := m.me.Position.Add(m.heldAt)
			velocity := bowl(from, target)
			if m.pitch.bots[partner] != nil {
				velocity = lob(from, target, m.loft*(0.55+0.06*apart(from, target)))
			} else if partner != 0 {
				m.pitch.bowled[m.ball] = m.now + bowlLasts
			}
			m.letGo(capped(velocity, 20))
			delete(m.pitch.owed, m.ball)
			m.ball = 0
		}
	})
}

// startRace stands ready beside the race's ball, on the far side from the nearest human.
func (m *mind) startRace() {
	r := m.pitch.race
	m.ball = r.ball
	m.do(r.at-m.now+time.Second, func() {
		ball := m.pitch.view.Thing(r.ball)
		if ball == nil || m.pitch.race != r {
			m.finish()
			return
		}
		m.letGo(mgl32.Vec3{})
		side := towards(ball.Position, m.me.Position)
		if human := m.pitch.nearestHuman(ball.Position); human != nil {
			side = towards(human.Position, ball.Position)
			m.pitch.owed[r.ball] = human.ID
		}
		const sprint = 4.5
		spot := ball.Position.Add(side.Mul(pickRange + 0.2))
		spot[1] = m.me.Position.Y()
		switch left := r.at - m.now; {
		case left <= 0:
			m.grab(ball)
		case apart(spot, m.me.Position) > sprint*float32(left.Seconds())+1 && m.now >= m.legs.leaptAt+grabPatience:
			m.legs.leaptAt = m.now
			m.send(&pb.Input{Action: &pb.Input_Teleport{Teleport: &pb.Teleport{To: scene.Millis(spot)}}})
		case apart(ball.Position, m.me.Position) < pickRange+0.6 || m.walkTo(spot, sprint, 0.6):
			m.reachFor(ball)
		}
	})
}
