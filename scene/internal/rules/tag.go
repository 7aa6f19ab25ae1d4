package rules

import (
	"fmt"
	"slices"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A player is hit as a stack of targetSpheres, each of targetRadius metres.
	targetSpheres, targetRadius = 5, 0.33
	// muzzleReach is the furthest from the body that a shot starts, in metres.
	muzzleReach = 2.5
	// A shot is seen for shotTicks. At most maxShots are, the newest.
	shotTicks, maxShots = 30, 64
	// restTicks is how long the scores of a finished round stay up.
	restTicks = 8 * TicksPerSecond
)

// shot is the beam of a recent one.
type shot struct {
	from, to        vec.Vec
	tick            uint64
	shooter, victim view.PlayerID
}

// shoot judges a shot in the world as its shooter saw it. Everyone has the same
// trails, so everyone reaches the same verdict.
func (g *Game) shoot(p *player, shoot *pb.Shoot) {
	tag, direction := g.file.Tag, metres(shoot.GetDirection()).Unit()
	if tag == nil || g.tick < p.loadedAt && !p.puppet || direction == (vec.Vec{}) {
		return
	}
	p.loadedAt = g.tick + ticks(tag.Reload)
	seen := g.remembered(shoot.GetSeenTick())
	from, reach := g.muzzle(p.trail.at(seen), metres(shoot.GetOrigin())), tag.Range
	if hit, ok := g.scenery.Cast(from, direction, reach); ok {
		reach = hit.Distance
	}
	var victim *player
	for _, other := range g.players {
		if other == p || other.away || other.arrived > seen {
			continue
		}
		if distance, ok := castAtPlayer(from, direction, other.trail.at(seen)); ok && distance < reach {
			victim, reach = other, distance
		}
	}
	s := shot{from: from, to: from.AddScaled(direction, reach), tick: g.tick, shooter: p.id}
	side := sideOf(shoot.GetHand())
	g.sound(view.SoundShot, from, 1)
	if victim == nil {
		g.feel(p.id, side, tapPulse)
	} else {
		s.victim = victim.id
		g.feel(p.id, side, snapPulse)
		g.score(p, victim)
	}
	g.shots = append(g.shots[max(0, len(g.shots)+1-maxShots):], s)
}

// muzzle returns where a shot starts. A hand that pokes through a wall shoots from the eye.
func (g *Game) muzzle(feet, origin vec.Vec) vec.Vec {
	eye, hand := feet.Add(up(eyeHeight)), feet.Add(origin.Limit(muzzleReach))
	if _, blocked := g.scenery.Cast(eye, hand.Sub(eye).Unit(), hand.Sub(eye).Len()); blocked {
		return eye
	}
	return hand
}

func castAtPlayer(from, direction, feet vec.Vec) (nearest float64, hit bool) {
	for i := range targetSpheres {
		centre := feet.Add(up(vec.Mul(float64(i+1), targetRadius)))
		distance, ok := physics.CastSphere(from, direction, centre, targetRadius)
		if within(centre.Sub(from), targetRadius) {
			distance, ok = 0, centre.Sub(from).Dot(direction) > 0
		}
		if ok && (!hit || distance < nearest) {
			nearest, hit = distance, true
		}
	}
	return nearest, hit
}

func (g *Game) score(p, victim *player) {
	g.feelInBothHands(victim.id, joltPulse)
	g.emit(view.Event{Kind: view.Tagged, Player: p.id, Other: victim.id})
	g.sound(view.SoundHit, victim.position.Add(up(1)), 1)
	if g.round.won {
		return
	}
	g.tell(victim.id, p.name+" tagged you.")
	victim.taken++
	if !p.puppet {
		p.hits++
		g.checkWinner(p)
	}
}

func (g *Game) checkWinner(p *player) {
	if p.hits >= g.file.Tag.Score && !g.round.won {
		g.round.won = true
		g.complete("Win the round", []view.PlayerID{p.id}, g.round.clock)
		g.celebrate(fmt.Sprintf("%s wins, with %d tags in %s.", p.name, p.hits, minutes(g.round.clock)))
	}
}

// round is a game of tag. Its clock stops when it is won, and rested then counts.
type round struct {
	clock, rested uint64
	won           bool
}

// referee takes a game of tag through one tick.
func (g *Game) referee() {
	g.shots = slices.DeleteFunc(g.shots, func(s shot) bool { return g.tick-s.tick >= shotTicks })
	switch r := &g.round; {
	case g.file.Tag == nil:
	case !r.won:
		r.clock++
	case r.rested < restTicks:
		r.rested++
	default:
		*r = round{}
		for _, p := range g.players {
			p.hits, p.taken = 0, 0
		}
		g.tell(everyone, "A new round has begun.")
	}
}
