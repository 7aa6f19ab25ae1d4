package rules

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/lab/ownership"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// clamped makes any vector safe to simulate with.
func clamped(v mgl32.Vec3) vec.Vec { return vec.From(v).Clamp(-1e4, 1e4) }

// ownable finds one of the world's own things, or returns nil. Items have no owner, since only ordered inputs move them.
func (g *Game) ownable(id view.ThingID) *thing {
	if id >= firstFixture {
		return nil
	}
	return g.holds.thing(id)
}

func (g *Game) Stance(id view.PlayerID) ownership.Stance {
	p := g.player(id)
	if p == nil {
		return ownership.Stance{}
	}
	s := ownership.Stance{Position: p.position.View(), Heading: float32(p.heading), Rides: p.rides, Seat: p.seat, Hits: p.hits, Pace: travelSpeed}
	for side, h := range p.hands {
		s.Holds[side], s.Grips[side] = h.thing, h.point.View()
	}
	for _, corner := range p.journey.way {
		s.Way = append(s.Way, corner.View())
	}
	return s
}

// keepEvents saves the changes of hands and the sounds among the events from one on, which the next step would drop.
func (g *Game) keepEvents(from int) {
	for _, e := range g.events[from:] {
		if e.Kind == view.Possession || e.Kind == view.Sounded {
			g.early = append(g.early, e)
		}
	}
}

func (g *Game) SetStance(id view.PlayerID, s ownership.Stance) {
	p := g.player(id)
	if p == nil || p.away {
		return
	}
	defer g.keepEvents(len(g.events))
	feet := clamped(s.Position)
	if p.rides == 0 && !within(feet.Sub(p.position), 1) {
		// A leap must not kick all that lies between.
		g.physics.Place(p.walker(), feet, vec.Identity())
	}
	p.remote, p.walk, p.falling, p.journey = true, vec.Vec{}, 0, journey{}
	p.position, p.heading = feet, vec.Clamp(float64(s.Heading), -furthest, furthest)
	if p.rides != s.Rides {
		g.holds.unseat(p)
		if r := g.rides.byID(s.Rides); r != nil && s.Seat >= 0 && s.Seat < r.capacity && g.yieldTo(p, &r.thing) {
			p.rides, p.seat = r.id, s.Seat
			r.addHolder(p.id)
			g.holds.announce(&r.thing)
		}
	}
	for side, id := range s.Holds {
		g.setHand(p, view.Side(side), id, clamped(s.Grips[side]))
	}
	if g.file.Tag != nil && g.tag.round.clock >= TicksPerSecond {
		// In a round's first second, a score may still be the last round's.
		p.hits = min(max(s.Hits, 0), g.file.Tag.Score)
		g.tag.checkWinner(p)
	}
}

func (g *Game) setHand(p *player, side view.Side, id view.ThingID, point vec.Vec) {
	h := &p.hands[side]
	if h.thing != id {
		g.holds.letGo(p, side)
		t := g.ownable(id)
		if b := g.bodies.byID(id); t == nil || g.rides.byID(id) != nil || b != nil && b.seated || t.heldBy(p.id) || !g.yieldTo(p, t) {
			return
		}
		// The stamp is unknown, so a grab that loses to this one is told of no lead.
		*h = hand{thing: id, since: g.tick + 1, stamp: 1 << 62, rotation: vec.Identity(), goalRotation: vec.Identity(), attitude: vec.Identity()}
		t.addHolder(p.id)
		g.holds.announce(t)
	}
	if id != 0 {
		h.point, h.goal = point, point
	}
}

// yieldTo reports whether there is room on a thing for a player. Its owner displaces another.
func (g *Game) yieldTo(p *player, t *thing) bool {
	if len(t.holders) == t.capacity && t.owner == p.id {
		if last := g.player(t.holders[t.capacity-1]); last.rides == t.id {
			g.rides.alight(last)
		} else {
			last.loosen(t)
		}
	}
	return len(t.holders) < t.capacity
}

func (g *Game) Motion(id view.ThingID) (ownership.Motion, bool) {
	t := g.ownable(id)
	if t == nil {
		return ownership.Motion{}, false
	}
	m := ownership.Motion{Pose: view.Pose{Position: t.position.View(), Rotation: mgl32.QuatIdent()}}
	if b := g.bodies.byID(id); b != nil {
		solid := g.bodies.solid(b)
		m.Rotation, m.Velocity, m.Spin = solid.Rotation.View(), solid.Velocity.View(), solid.Spin.View()
		if b.seated {
			m.Progress = 1
		}
	} else if r := g.rides.byID(id); r != nil {
		m.Rotation, m.Velocity, m.Progress = r.frame.Rotation().View(), r.frame.Velocity().View(), float32(r.travelled)
	} else {
		m.Progress = float32(g.controls.byID(id).progress)
	}
	return m, true
}

func (g *Game) SetMotion(id view.ThingID, owner view.PlayerID, m ownership.Motion) {
	t := g.ownable(id)
	if t == nil {
		return
	}
	defer g.keepEvents(len(g.events))
	t.owner = owner
	axis, position, velocity := clamped(m.Rotation.V), clamped(m.Position), clamped(m.Velocity).Limit(2*maxThrow)
	turn := vec.Quat{X: axis.X, Y: axis.Y, Z: axis.Z, W: vec.Clamp(float64(m.Rotation.W), -1, 1)}.Unit()
	if b := g.bodies.byID(id); b != nil && !b.seated {
		solid := g.bodies.solid(b)
		b.position, solid.Position, solid.Rotation, solid.Velocity, solid.Spin = position, position, turn, velocity, clamped(m.Spin)
		solid.Wake()
		// Updates come in any order. A part waits for its turn, or its fitter would be credited with an earlier step.
		if socket := g.sockets.forBody(b); m.Progress >= 1 && socket >= 0 && g.sockets.open(socket) && owner != 0 && g.tick >= g.task.staleUntil {
			g.sockets.snap(socket)
		}
	} else if r := g.rides.byID(id); r != nil {
		forward := turn.Rotate(vec.Vec{Z: -1})
		r.position, r.travelled = position, vec.Clamp(float64(m.Progress), 0, furthest)
		r.frame.Position, r.frame.Heading, r.frame.Speed = position.Sub(up(saddleHeight)), vec.Heading(forward), velocity.Dot(forward)
		r.frame.Lean = vec.Clamp(vec.Atan2(turn.Rotate(vec.Vec{X: 1}).Y, turn.Rotate(up(1)).Y), -1, 1)
	} else if c := g.controls.byID(id); c != nil {
		g.controls.turnTo(c, vec.Clamp(float64(m.Progress), 0, 1))
	}
}
