package rules

import (
	"time"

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
	// anchor and attitude say how the hand and its thing sit together: see Game.carry.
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

// grip returns a holder's hand on a thing, and the point of the world where it is.
func (g *Game) grip(holder view.PlayerID, t *thing) (*hand, vec.Vec) {
	p := g.player(holder)
	h := &p.hands[p.sideOn(t)]
	return h, p.position.Add(h.point)
}

func (g *Game) grab(p *player, grab *pb.Grab) {
	t, side, point := g.thing(view.ThingID(grab.GetThing())), sideOf(grab.GetHand()), metres(grab.GetPosition())
	if t == nil || p.hands[side].thing == t.id {
		return
	}
	seen := g.remembered(grab.GetSeenTick())
	miss, ok := t.missedBy(p.trail.at(seen), point, seen)
	if !ok {
		// A player who has just teleported may grab from where they are going to be.
		miss, ok = t.missedBy(p.position, point, seen)
	}
	if r := g.ride(t.id); r != nil {
		if ok || p.rides == r.id {
			g.attempt(p, func() { g.board(p, r, grab.GetSeenTick()) })
		}
		return
	}
	if !ok || !g.available(p, t) || !g.makeRoom(p, t, grab.GetSeenTick()) {
		return
	}
	g.letGo(p, side)
	point, turn := point.Limit(t.reach+reachSlack), rotation(grab.GetRotation())
	p.hands[side] = hand{
		thing: t.id, since: g.tick, stamp: g.stamp,
		point: point, goal: point, rotation: turn, goalRotation: turn, attitude: vec.Identity(),
	}
	t.addHolder(p.id)
	g.announceHolders(t)
	if b := g.body(t.id); b != nil {
		g.takeUp(b, p, miss)
	} else if c := g.control(t.id); c != nil {
		_, c.lastGrip = g.grip(p.id, t)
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
	if b := g.body(t.id); b != nil {
		return !b.seated
	}
	if c := g.control(t.id); c != nil && g.locked(c) {
		g.tell(p.id, t.title+" is locked. "+g.whatNext())
		return false
	}
	return true
}

// makeRoom frees a place on a thing for a player, or tells them why there is none.
func (g *Game) makeRoom(p *player, t *thing, seen uint64) bool {
	if t.heldBy(p.id) {
		p.loosen(t)
	}
	if len(t.holders) < t.room {
		return true
	}
	rival := g.player(t.holders[0])
	held, _ := g.grip(rival.id, t)
	for _, id := range t.holders[1:] {
		if other, _ := g.grip(id, t); other.since >= held.since {
			rival, held = g.player(id), other
		}
	}
	switch {
	case g.tick < held.since+settledTicks || seen < held.since+settledTicks && g.tick < held.since+settledTicks+trailTicks:
		lead := time.Duration(max(g.stamp-held.stamp, 0)) * time.Microsecond
		g.emit(view.Event{Kind: view.Lost, Player: p.id, Other: rival.id, Thing: t.id, Text: t.title, Duration: lead})
	case t.room == 1 && g.body(t.id) != nil && seen >= held.since+settledTicks && within(t.position.Sub(p.position).Flat(), armsLength):
		g.feel(rival.id, rival.sideOn(t), tapPulse)
		rival.loosen(t)
		return true
	default:
		g.tell(p.id, t.title+" is held by "+g.names(t.holders)+".")
	}
	return false
}

// loosen takes a holder's hand off a thing, with no event.
func (p *player) loosen(t *thing) {
	p.hands[p.sideOn(t)] = hand{}
	t.removeHolder(p.id)
}

func (g *Game) letGo(p *player, side view.Side) {
	if t := g.thing(p.hands[side].thing); t != nil {
		p.loosen(t)
		g.announceHolders(t)
	}
}

// free takes every hand off a thing.
func (g *Game) free(t *thing) {
	if len(t.holders) == 0 {
		return
	}
	for _, id := range t.holders {
		g.player(id).loosen(t)
	}
	g.announceHolders(t)
}

func (g *Game) hold(p *player, hold *pb.Hold) {
	h := &p.hands[sideOf(hold.GetHand())]
	if t := g.thing(h.thing); t != nil {
		h.goal, h.goalRotation = metres(hold.GetPosition()).Limit(t.reach+reachSlack), rotation(hold.GetRotation())
	}
}

func (g *Game) release(p *player, release *pb.Release) {
	side := sideOf(release.GetHand())
	b := g.body(p.hands[side].thing)
	g.letGo(p, side)
	if b != nil && b.spec.Holders == 1 {
		g.throw(b, metres(release.GetVelocity()), p.velocity)
	}
}
