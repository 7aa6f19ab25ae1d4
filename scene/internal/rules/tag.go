package rules

import (
	"cmp"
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

// tag is the game of tag.
type tag struct {
	*room

	round round
	shots []shot
}

// shot is the beam of a recent one.
type shot struct {
	from, to        vec.Vec
	tick            uint64
	shooter, victim view.PlayerID
}

// shoot judges a shot in the world as its shooter saw it. Everyone has the same
// trails, so everyone reaches the same verdict.
func (tg *tag) shoot(p *player, shoot *pb.Shoot) {
	tag, direction := tg.file.Tag, metres(shoot.GetDirection()).Unit()
	if tag == nil || tg.tick < p.loadedAt && !p.remote || direction == (vec.Vec{}) {
		return
	}
	p.loadedAt = tg.tick + ticks(tag.Reload)
	seen := tg.remembered(shoot.GetSeenTick())
	from := tg.muzzle(p.trail.at(seen), metres(shoot.GetOrigin()))
	reach, _ := tg.scenery.Cast(from, direction, tag.Range)
	var victim *player
	for _, other := range tg.players {
		if other == p || other.away || other.arrived > seen {
			continue
		}
		if distance, ok := castAtPlayer(from, direction, other.trail.at(seen)); ok && distance < reach {
			victim, reach = other, distance
		}
	}
	s := shot{from: from, to: from.AddScaled(direction, reach), tick: tg.tick, shooter: p.id}
	if muzzle := shoot.GetMuzzle(); muzzle != nil {
		s.from = p.trail.at(seen).Add(metres(muzzle).Limit(muzzleReach))
	}
	side := sideOf(shoot.GetHand())
	tg.sound(view.SoundShot, from, 1)
	if victim == nil {
		tg.feel(p.id, side, tapPulse)
	} else {
		s.victim = victim.id
		tg.feel(p.id, side, snapPulse)
		tg.score(p, victim)
	}
	tg.shots = append(tg.shots[max(0, len(tg.shots)+1-maxShots):], s)
}

// muzzle returns where a shot starts. A hand that pokes through a wall shoots from the eye.
func (tg *tag) muzzle(feet, origin vec.Vec) vec.Vec {
	eye, hand := feet.Add(up(eyeHeight)), feet.Add(origin.Limit(muzzleReach))
	if _, blocked := tg.scenery.Cast(eye, hand.Sub(eye).Unit(), hand.Sub(eye).Len()); blocked {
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

func (tg *tag) score(p, victim *player) {
	tg.feelInBothHands(victim.id, joltPulse)
	tg.emit(view.Event{Kind: view.Tagged, Player: p.id, Other: victim.id})
	tg.sound(view.SoundHit, victim.position.Add(up(1)), 1)
	if tg.round.won {
		return
	}
	tg.tell(victim.id, p.name+" tagged you.")
	victim.taken++
	if !p.remote {
		p.hits++
		tg.checkWinner(p)
	}
}

func (tg *tag) checkWinner(p *player) {
	if p.hits >= tg.file.Tag.Score && !tg.round.won {
		tg.round.won = true
		tg.complete("Win the round", []view.PlayerID{p.id}, tg.round.clock)
		tg.celebrate(fmt.Sprintf("%s wins, with %d tags in %s.", p.name, p.hits, minutes(tg.round.clock)))
	}
}

// round is a game of tag. Its clock stops when it is won, and rested then counts.
type round struct {
	clock, rested uint64
	won           bool
}

// step takes a game of tag through one tick.
func (tg *tag) step() {
	tg.shots = slices.DeleteFunc(tg.shots, func(s shot) bool { return tg.tick-s.tick >= shotTicks })
	switch r := &tg.round; {
	case tg.file.Tag == nil:
	case !r.won:
		r.clock++
	case r.rested < restTicks:
		r.rested++
	default:
		*r = round{}
		for _, p := range tg.players {
			p.hits, p.taken = 0, 0
		}
		tg.tell(everyone, "A new round has begun.")
	}
}

func (tg *tag) list(b *view.Board) {
	if !b.Timed {
		b.Timed, b.Seconds, b.Done = true, float32(duration(tg.round.clock).Seconds()), tg.round.won
	}
	ranked := slices.Clone(tg.players)
	slices.SortFunc(ranked, func(p, q *player) int {
		return cmp.Or(cmp.Compare(q.hits, p.hits), cmp.Compare(p.taken, q.taken), cmp.Compare(p.id, q.id))
	})
	for _, p := range ranked[:min(len(ranked), maxScores)] {
		row := view.Row{Text: p.name, Value: fmt.Sprintf("%d of %d", p.hits, tg.file.Tag.Score), Player: p.id}
		if p.hits >= tg.file.Tag.Score {
			row.Mark = view.Finished
		}
		b.Rows = append(b.Rows, row)
	}
}

func (tg *tag) paint(out *painter) {
	// A shot keeps its ids while others come and go, so that no beam is blended into another.
	first := out.end
	out.reserve(shotTicks * maxShots * 3)
	for slot := uint64(0); slot < shotTicks && len(tg.shots) > 0; slot++ {
		out.id = first + uint32(slot)*maxShots*3
		for _, s := range tg.shots {
			if s.tick%shotTicks == slot {
				tg.paintShot(out, s)
			}
		}
	}
}

func (tg *tag) paintShot(out *painter, s shot) {
	left, colour := 1-float64(tg.tick-s.tick)/shotTicks, white
	if p := tg.player(s.shooter); p != nil {
		colour = p.tint()
	}
	out.beam(s.from, s.to, 0.004+vec.Mul(left, 0.016), faded(colour, left+0.3))
	out.orb(s.to, 0.25-vec.Mul(left, 0.18), faded(colour, left))
	if victim := tg.player(s.victim); victim != nil {
		out.ring(victim.position.Add(up(1.9-vec.Mul(left, 1.7))), 0.55, colour)
	}
}
