package desk

import (
	"slices"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/scene/view"
)

// promptRange is how far away a thing is still worth walking to, in metres.
const promptRange = 12

// Prompt is what to say under the crosshair, with no Key if that is nothing. The thing, unless nil, is the one that it is about.
func (p *Player) Prompt() (Hint, *view.Thing) {
	room, walk := panel.Room{View: p.View, Me: p.Me.ID}, p.Either(WalkKeys(), "Left stick")
	if thing := p.Target(); thing != nil {
		text, offered := room.Offer(thing)
		switch {
		case offered:
			return p.Hint(RightHand, text), thing
		case thing.TakeWithin > 0:
			return Hint{walk, text}, thing
		}
		return Hint{"Taken", text}, thing
	}
	if p.aimsAtFarGoal() {
		return Hint{walk, "Walk nearer"}, nil
	}
	if thing := p.farThing(); thing != nil {
		return Hint{walk, "Walk nearer: " + thing.Title}, nil
	}
	return Hint{}, nil
}

// aimsAtFarGoal says whether the crosshair is on what a goal needs next, from too far away.
func (p *Player) aimsAtFarGoal() bool {
	ray := p.aimRay()
	return slices.ContainsFunc(p.View.Board.Goals, func(goal view.Goal) bool {
		thing := p.View.Thing(goal.Thing)
		if thing == nil {
			return false
		}
		place, reach := thing.Position, thing.Reach
		if slices.Contains(thing.Holders, p.Me.ID) {
			if goal.Kind != view.Bring || len(thing.Holders) < goal.Players {
				return false
			}
			place, reach = goal.Position, reach-pilot.HoldMargin
		}
		depth := place.Sub(ray.From).Dot(ray.Along)
		return depth > 0 && ray.At(depth).Sub(place).Len() < aimNear && place.Sub(p.Me.Position).Len() > reach
	})
}

// farThing is the nearest of the world's things that is under the crosshair and free, but out of reach. It may be nil.
func (p *Player) farThing() (far *view.Thing) {
	if p.Holding() || p.Me.Rides != 0 || p.Tools.Armed() || p.FreesMouse() || p.View.Regions || p.Tools.Aimed(p.View) != nil {
		return nil
	}
	ray, nearest := p.aimRay(), float32(promptRange)
	for i := range p.View.Things {
		t := &p.View.Things[i]
		depth := t.Position.Sub(ray.From).Dot(ray.Along)
		if depth > 0 && depth < nearest && !t.Full && ray.At(depth).Sub(t.Position).Len() < t.Radius && t.Position.Sub(p.Me.Position).Len() > t.Reach && p.View.Item(t.ID) == nil {
			far, nearest = t, depth
		}
	}
	if far == nil || ray.Cast(p.Stage, nearest) < nearest-far.Radius {
		return nil
	}
	return far
}
