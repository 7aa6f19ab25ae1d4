package desk

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// A mouse has no depth and makes poor circles, so the hands get help with a world's goals.
const (
	// A carried thing goes to its goal's depth once the crosshair is within aimNear metres of that.
	aimNear = 0.7
	// A valve turns wheelTurn radians for a notch of the wheel, or keyTurn a second.
	wheelTurn, keyTurn = 0.4, 3
	// mostTurn is the most radians in a frame. The rules could not tell which way a jump of half a turn went.
	mostTurn = 1.2
	// Nearer the hub than hubGap metres, the crosshair has no angle.
	hubGap = 0.04
)

// crank is a hand on something that turns.
type crank struct {
	thing view.ThingID
	// spoke is the way from the hub to the crosshair, and extra how far keys have turned the hand beyond it.
	spoke mgl32.Vec3
	extra float32
}

// GoalIn finds the goal whose thing a hand holds.
func (p *Player) GoalIn(side view.Side) (view.Goal, bool) {
	for _, goal := range p.View.Board.Goals {
		if goal.Thing != 0 && goal.Thing == p.State.Hands[side].Held {
			return goal, true
		}
	}
	return view.Goal{}, false
}

func (p *Player) assist(in *Intent) {
	ray, before := p.aimRay(), p.crank
	p.Body.Placed, p.crank = [2]*mgl32.Vec3{}, crank{}
	for _, side := range [...]view.Side{view.Right, view.Left} {
		goal, found := p.GoalIn(side)
		if !found || p.State.Headset {
			continue
		}
		held, depth := p.Me.Position.Add(p.State.Hands[side].Point), goal.Position.Sub(ray.From).Dot(ray.Along)
		miss := ray.At(depth).Sub(goal.Position)
		switch {
		case goal.Kind == view.Bring && depth > 0 && miss.Len() < aimNear:
			p.Pilot.Reach(side, (depth-held.Sub(ray.From).Dot(ray.Along))*min(1, 5*p.Elapsed))
		case goal.Kind == view.Turn && p.crank.thing == 0:
			p.crank = crank{thing: goal.Thing, spoke: across(goal.Axis, mgl32.Vec3{0.1, 1, 0.2})}
			if before.thing == goal.Thing {
				p.crank = before
			}
			if spoke := across(goal.Axis, miss); spoke.Len() > hubGap {
				p.crank.spoke = spoke
			}
			// Scrolling either way turns it forward, since a player cannot know which way is meant.
			p.crank.extra += min(mostTurn, float32(math.Abs(float64(in.Wheel)))*wheelTurn+max(0, in.Axis(Nearer, Farther))*keyTurn*p.Elapsed)
			rim := mgl32.QuatRotate(p.crank.extra, goal.Axis).Rotate(p.crank.spoke.Normalize()).Mul(0.3)
			p.Body.Placed[side] = new(p.State.Space.Rotation.Conjugate().Rotate(goal.Position.Add(rim).Sub(p.Me.Position)))
		}
	}
}

// across is the part of v that is square to an axis.
func across(axis, v mgl32.Vec3) mgl32.Vec3 { return v.Sub(axis.Mul(v.Dot(axis))) }
