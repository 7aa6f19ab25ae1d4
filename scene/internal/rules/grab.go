package rules

import (
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A grab may miss a thing's surface by grabGap metres plus grabSpread of its
	// distance. Less would refuse grabs that a client's aiming help offered.
	grabGap, grabSpread = 0.35, 0.08
	// reachSlack is how far beyond a thing's reach it is still grabbed and held, in metres.
	reachSlack = 0.5
	// armsLength is the furthest, over the floor, that a thing is taken from another's hand.
	armsLength = 1.8
	// settledTicks is how long a thing must have been seen in a hand before it can be
	// taken from it. Any grab before that is part of the race for it.
	settledTicks = 50
	// easing is the share of the way to its last Hold that a hand goes in a tick,
	// which smooths inputs at 30 Hz.
	easing = 0.45
)

// hand is all zero unless it holds something.
type hand struct {
	thing view.ThingID
	// since and stamp are the tick and the room time of the grab.
	since uint64
	stamp int64
	// point and rotation ease towards goal and goalRotation. All are relative to the body.
	point, goal            vec.Vec
	rotation, goalRotation vec.Quat
	// anchor and attitude say how the hand and its thing sit together: see bodies.carry.
	anchor   vec.Vec
	attitude vec.Quat
}

func (h *hand) ease() {
	if h.thing != 0 {
		h.point = h.point.Lerp(h.goal, easing)
		h.rotation = h.rotation.Turn(h.rotation.To(h.goalRotation).Scale(easing))
	}
}

// sideOn returns the hand with which a holder holds a thing. It is never both.
func (p *player) sideOn(t *thing) view.Side {
	if p.hands[view.Right].thing == t.id {
		return view.Right
	}
	return view.Left
}

func (g *Game) grab(p *player, grab *pb.Grab) {
	t, side, point := g.holds.thing(view.ThingID(grab.GetThing())), sideOf(grab.GetHand()), metres(grab.GetPosition())
	it := g.items.byID(view.ThingID(grab.GetThing()))
	if it != nil && it.kind() == view.TurntableItem && within(it.position.Sub(p.position), it.reach+reachSlack) {
		it.stopped = !it.stopped
		g.feel(p.id, side, detentPulse)
	}
	if t == nil || p.hands[side].thing == t.id {
		return
	}
	seen := g.remembered(grab.GetSeenTick())
	miss, ok := t.missedBy(p.trail.at(seen), point, seen)
	if !ok {
		// A player who has just teleported may grab from where they are going to be.
		miss, ok = t.missedBy(p.position, point, seen)
	}
	if r := g.rides.byID(t.id); r != nil {
		if ok || p.rides == r.id {
			g.attempt(p, func() { g.rides.board(p, r, grab.GetSeenTick()) })
		}
		return
	}
	if !ok || !g.available(p, t) || !g.holds.makeRoom(p, t, grab.GetSeenTick()) {
		return
	}
	g.holds.letGo(p, side)
	point, turn := point.Limit(t.reach+reachSlack), rotation(grab.GetRotation())
	p.hands[side] = hand{
		thing: t.id, since: g.tick, stamp: g.stamp,
		point: point, goal: point, rotation: turn, goalRotation: turn, attitude: vec.Identity(),
	}
	t.addHolder(p.id)
	g.holds.announce(t)
	if b := g.bodies.byID(t.id); b != nil {
		g.takeUp(b, p, miss)
	} else if c := g.controls.byID(t.id); c != nil {
		_, c.lastGrip = g.holds.grip(p.id, t)
	} else if it != nil {
		g.journal.begin(p, nil, it)
		g.mover.takeUp(it, p, miss)
	}
}

// missedBy checks a grab against what its player saw. It returns the way from the grab to the thing.
func (t *thing) missedBy(feet, point vec.Vec, seen uint64) (vec.Vec, bool) {
	offset := t.trail.at(seen).Sub(feet)
	miss := offset.Sub(point)
	return miss, within(offset, t.reach+reachSlack) && within(miss, t.radius+grabGap+vec.Mul(grabSpread, offset.Len()))
}

// available reports whether a thing can be grabbed at this stage of the task, and says why not.
func (g *Game) available(p *player, t *thing) bool {
	if b := g.bodies.byID(t.id); b != nil {
		return !b.seated
	}
	if it := g.items.byID(t.id); it != nil && it.kept.GetLocked() {
		g.tell(p.id, t.title+" is locked.")
		return false
	}
	if c := g.controls.byID(t.id); c != nil && g.controls.locked(c) {
		g.tell(p.id, t.title+" is locked. "+g.task.whatNext())
		return false
	}
	return true
}

// loosen takes a holder's hand off a thing, with no event.
func (p *player) loosen(t *thing) {
	p.hands[p.sideOn(t)] = hand{}
	t.removeHolder(p.id)
}

func (g *Game) release(p *player, release *pb.Release) {
	side := sideOf(release.GetHand())
	b, it := g.bodies.byID(p.hands[side].thing), g.items.byID(p.hands[side].thing)
	if g.holds.letGo(p, side); it != nil {
		g.editor.letGo(p, it)
	}
	if b != nil && b.spec.Holders == 1 {
		g.bodies.throw(b, metres(release.GetVelocity()), p.velocity)
	}
}
