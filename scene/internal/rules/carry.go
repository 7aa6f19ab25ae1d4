package rules

import (
	"fmt"

	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxThrow is in m/s. maxMomentum, in kg·m/s, slows the throw of a heavy thing.
	maxThrow, maxMomentum = 25, 60
	// unkickedTicks is how long a thrown body passes through walkers, so that it clears its thrower.
	unkickedTicks = 30
	// A hand slips off a shared part when it is this much further from it than the part's size, in metres.
	slipDistance = 2
	settleIn     = 150
	// leastSpan is how far apart two hands must be, in metres, for the line between them to steer a part.
	leastSpan = 0.3
	// maxHeave is the fastest that a heavy part follows its carriers, in m/s.
	maxHeave = 5
	// A thing held beyond arm's length loses this share of its offset each tick, so that it goes where its holder points.
	centring = 0.1
)

// takeUp settles a body in a hand that has just grabbed it.
func (g *Game) takeUp(b *body, p *player, miss vec.Vec) {
	h, _ := g.holds.grip(p.id, &b.thing)
	if b.spec.Holders == 1 {
		h.anchor = h.rotation.Inverse().Rotate(miss.Limit(b.radius))
		h.attitude = h.rotation.Inverse().Mul(g.bodies.solid(b).Rotation).Unit()
	}
	if socket := g.sockets.forBody(b); socket >= 0 && !g.sockets.open(socket) && !g.steps.wantsHandedOver(b) {
		g.tell(p.id, b.title+" is not needed yet. "+g.task.whatNext())
	} else if missing := b.spec.Holders - len(b.holders); missing > 0 {
		g.tell(p.id, fmt.Sprintf("%s takes %d players to lift. Keep hold, and call %d more.", b.title, b.spec.Holders, missing))
	}
}

// carry moves a body with the hands that hold it, if they are enough.
//
// A lone holder's anchor and attitude are the body's pose as seen from the hand.
// With several, each anchor is where that hand is as seen from the body.
func (bs *bodies) carry(b *body) {
	if len(b.holders) > 0 {
		bs.slip(b)
		b.unkickedUntil = bs.tick + unkickedTicks
	}
	solid := bs.solid(b)
	if solid.Group = 0; b.heavy() || bs.tick < b.unkickedUntil {
		solid.Group = unkickedGroup
	}
	wasLifted := b.lifted
	if b.lifted = len(b.holders) == b.spec.Holders; !b.lifted {
		return
	}
	if !wasLifted && b.spec.Holders > 1 {
		bs.holds.feelThrough(&b.thing, detentPulse)
	}
	if b.owner != 0 {
		return
	}
	var position vec.Vec
	var turn vec.Quat
	if b.spec.Holders == 1 {
		h, point := bs.holds.grip(b.holders[0], &b.thing)
		if !within(h.point.Flat(), armsLength) {
			h.anchor = h.anchor.Scale(1 - centring)
		}
		position, turn = point.Add(h.rotation.Rotate(h.anchor)), h.rotation.Mul(h.attitude)
	} else {
		position, turn = bs.between(b, wasLifted)
	}
	if b.heavy() {
		position = b.position.Add(position.Sub(b.position).Limit(maxHeave * dt))
	}
	bs.physics.Drive(physics.ID(b.id), position, turn)
}

// between returns the pose that best fits several hands: centred between them,
// and turned with the line through the first two.
func (bs *bodies) between(b *body, anchored bool) (vec.Vec, vec.Quat) {
	turn := bs.solid(b).Rotation
	var points, anchors, span, anchorSpan vec.Vec
	for i, id := range b.holders {
		h, point := bs.holds.grip(id, &b.thing)
		if !anchored || h.since == bs.tick {
			h.anchor = turn.Inverse().Rotate(point.Sub(b.position).Limit(b.radius))
		}
		points, anchors = points.Add(point), anchors.Add(h.anchor)
		if i < 2 {
			span, anchorSpan = point.Sub(span), h.anchor.Sub(anchorSpan)
		}
	}
	// It hangs upright as far as the hands allow.
	upright := b.spec.Rotation.Inverse().Rotate(up(1))
	correction := turn.Rotate(upright).Cross(up(1)).Scale(0.05)
	if !within(span, leastSpan) && !within(anchorSpan, leastSpan) {
		line := span.Unit()
		correction = turn.Rotate(anchorSpan).Unit().Cross(line).Scale(0.15).AddScaled(line, correction.Dot(line))
	}
	turn = turn.Turn(correction)
	return points.Sub(turn.Rotate(anchors)).Scale(1 / float64(len(b.holders))), turn
}

// slip frees hands that a body has not followed: it is stuck, or its other carrier went elsewhere.
// A carrier who waits for help may move their hand anywhere, and has settleIn ticks to bring it back once help comes.
func (bs *bodies) slip(b *body) {
	shared := b.spec.Holders > 1 && len(b.holders) == b.spec.Holders
	for _, id := range b.holders {
		h, _ := bs.holds.grip(id, &b.thing)
		shared = shared && bs.tick >= h.since+settleIn
	}
	for _, id := range b.holders {
		p := bs.player(id)
		_, point := bs.holds.grip(id, &b.thing)
		near := within(b.position.Sub(p.position), b.reach+slipDistance)
		if p.remote || near && (!shared || within(b.position.Sub(point), b.radius+slipDistance)) {
			continue
		}
		side := p.sideOn(&b.thing)
		bs.feel(id, side, tapPulse)
		bs.tell(id, b.title+" slipped from your hand.")
		bs.holds.letGo(p, side)
	}
}

func (bs *bodies) throw(b *body, hand, walker vec.Vec) {
	solid := bs.solid(b)
	solid.Velocity = hand.Limit(min(maxThrow, maxMomentum/b.spec.Mass)).Add(walker)
	solid.Spin = solid.Spin.Limit(solid.Velocity.Len())
	solid.Wake()
}

// laden reports whether a player is carrying something heavy.
func (bs *bodies) laden(p *player) bool {
	for _, side := range [...]view.Side{view.Left, view.Right} {
		if b := bs.byID(p.hands[side].thing); b != nil && b.heavy() && b.lifted {
			return true
		}
	}
	return false
}
