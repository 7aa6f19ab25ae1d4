package rules

import (
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// holds is who holds which thing, by a hand or from a seat.
type holds struct {
	*room

	// all has the bodies, then the controls, then the vehicles. A thing's id is 1 + its place here.
	all []*thing
}

// feelThrough gives a haptic to each hand that holds a thing.
func (hs *holds) feelThrough(t *thing, p pulse) {
	for _, id := range t.holders {
		hs.feel(id, hs.player(id).sideOn(t), p)
	}
}

// grip returns a holder's hand on a thing, and the point of the world where it is.
func (hs *holds) grip(holder view.PlayerID, t *thing) (*hand, vec.Vec) {
	p := hs.player(holder)
	h := &p.hands[p.sideOn(t)]
	return h, p.position.Add(h.point)
}

// makeRoom frees a place on a thing for a player, or tells them why there is none.
func (hs *holds) makeRoom(p *player, t *thing, seen uint64) bool {
	if t.heldBy(p.id) {
		p.loosen(t)
	}
	if len(t.holders) < t.capacity {
		return true
	}
	rival := hs.player(t.holders[0])
	held, _ := hs.grip(rival.id, t)
	for _, id := range t.holders[1:] {
		if other, _ := hs.grip(id, t); other.since >= held.since {
			rival, held = hs.player(id), other
		}
	}
	switch {
	case hs.tick < held.since+settledTicks || seen < held.since+settledTicks && hs.tick < held.since+settledTicks+trailTicks:
		lead := time.Duration(max(hs.stamp-held.stamp, 0)) * time.Microsecond
		hs.emit(view.Event{Kind: view.Lost, Player: p.id, Other: rival.id, Thing: t.id, Text: t.title, Duration: lead})
	case t.yields() && seen >= held.since+settledTicks && within(t.position.Sub(p.position).Flat(), armsLength):
		hs.feel(rival.id, rival.sideOn(t), tapPulse)
		rival.loosen(t)
		return true
	default:
		hs.tell(p.id, t.title+" is held by "+hs.names(t.holders)+".")
	}
	return false
}

func (hs *holds) letGo(p *player, side view.Side) {
	if t := hs.thing(p.hands[side].thing); t != nil {
		p.loosen(t)
		hs.announce(t)
	}
}

// free takes every hand off a thing.
func (hs *holds) free(t *thing) {
	if len(t.holders) == 0 {
		return
	}
	for _, id := range t.holders {
		hs.player(id).loosen(t)
	}
	hs.announce(t)
}

func (hs *holds) hold(p *player, hold *pb.Hold) {
	h := &p.hands[sideOf(hold.GetHand())]
	if t := hs.thing(h.thing); t != nil {
		h.goal, h.goalRotation = metres(hold.GetPosition()).Limit(t.reach+reachSlack), rotation(hold.GetRotation())
	}
}

// dropAll has a player let go with both hands.
func (hs *holds) dropAll(p *player) {
	hs.letGo(p, view.Left)
	hs.letGo(p, view.Right)
}

// unseat ends a ride, and leaves the player where they are.
func (hs *holds) unseat(p *player) {
	if t := hs.thing(p.rides); t != nil {
		p.rides, p.seat, p.lap.next, p.lap.clock = 0, 0, 0, 0
		t.removeHolder(p.id)
		hs.announce(t)
	}
}

func (hs *holds) add(t *thing) {
	hs.all = append(hs.all, t)
	t.id = view.ThingID(len(hs.all))
	t.trail.restart(t.position)
}

func (hs *holds) thing(id view.ThingID) *thing {
	if t := numbered(hs.all, 1, id); t != nil {
		return *t
	} else if it := hs.items.byID(id); it != nil && it.solid() && it.fixture == nil {
		return &it.thing
	}
	return nil
}

func (hs *holds) announce(t *thing) {
	hs.emit(view.Event{Kind: view.Possession, Thing: t.id, Text: t.name, Holders: t.holders, Position: t.position.View()})
}
