package bots

import (
	"slices"
	"strings"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// Distances, in metres.
const (
	// Bots stroll within playRadius of where the room's players first stood, and fetch from fetchRadius.
	playRadius, fetchRadius = 8, 24
	// A ball within personalSpace of a human is theirs, and so is their nearest one within ownBallRange.
	personalSpace, ownBallRange = 3, 7
)

// pitch is what the bots of one crowd know together, so that they do not all chase one ball.
type pitch struct {
	view view.View
	bots map[view.PlayerID]*mind
	// centre is the middle of the play. radius is how far regions may roam from it.
	centre mgl32.Vec3
	radius float32
	// owed gives, for a ball that a human last held, who should get it back.
	owed map[view.ThingID]view.PlayerID
	// bowled gives, for a ball on its way to a human, until when it is left alone.
	bowled map[view.ThingID]time.Duration
	// humans and spared are remade with each view.
	humans []*view.Player
	spared map[view.ThingID]bool
	race   race
}

// race is one bot's promise to grab a ball at a given moment.
type race struct {
	racer *mind
	ball  view.ThingID
	at    time.Duration
}

// raceLasts is how long after a race the other bots still leave its ball alone.
const raceLasts = 5 * time.Second

func newPitch() *pitch {
	return &pitch{
		bots: map[view.PlayerID]*mind{}, owed: map[view.ThingID]view.PlayerID{},
		bowled: map[view.ThingID]time.Duration{}, spared: map[view.ThingID]bool{},
	}
}

func isBall(thing *view.Thing) bool { return strings.Contains(thing.Name, "ball") }

// findCentre is called once, when the bots have arrived.
func (p *pitch) findCentre() {
	for _, player := range p.view.Players {
		p.centre = p.centre.Add(player.Position.Mul(1 / float32(len(p.view.Players))))
	}
}

// survey takes in a new view.
func (p *pitch) survey(now time.Duration) {
	p.humans = p.humans[:0]
	clear(p.spared)
	for i := range p.view.Players {
		if player := &p.view.Players[i]; p.bots[player.ID] == nil && !player.Away {
			p.humans = append(p.humans, player)
			p.spareFor(player)
		}
	}
	for ball, until := range p.bowled {
		p.spared[ball] = p.spared[ball] || now < until
	}
	if p.race.racer != nil && now < p.race.at+raceLasts {
		p.spared[p.race.ball] = true
	}
}

func (p *pitch) spareFor(human *view.Player) {
	var nearest view.ThingID
	least := float32(ownBallRange)
	for i := range p.view.Things {
		ball := &p.view.Things[i]
		switch distance := apart(ball.Position, human.Position); {
		case !isBall(ball):
		case ball.ID == human.Holds[view.Left] || ball.ID == human.Holds[view.Right]:
			p.owed[ball.ID] = human.ID
			nearest, least = ball.ID, 0
		case len(ball.Holders) > 0:
		case distance < personalSpace:
			p.spared[ball.ID], least = true, 0
		case distance < least && p.owed[ball.ID] != human.ID:
			nearest, least = ball.ID, distance
		}
	}
	if least > 0 {
		p.spared[nearest] = true
	}
}

// free reports whether a bot may go for a ball.
func (p *pitch) free(ball *view.Thing, asker *mind) bool {
	if ball == nil || !isBall(ball) || len(ball.Holders) > 0 || p.spared[ball.ID] || apart(ball.Position, p.centre) > fetchRadius {
		return false
	}
	return p.count(func(other *mind) bool { return other != asker && other.ball == ball.ID }) == 0
}

// count returns how many of the bots pass a test.
func (p *pitch) count(test func(*mind) bool) (n int) {
	for _, bot := range p.bots {
		if test(bot) {
			n++
		}
	}
	return n
}

// hasBall reports whether a human holds a ball or has one at their feet.
func (p *pitch) hasBall(human *view.Player) bool {
	return slices.ContainsFunc(p.view.Things, func(t view.Thing) bool { return isBall(&t) && apart(t.Position, human.Position) < personalSpace })
}

func (p *pitch) nearestHuman(point mgl32.Vec3) *view.Player {
	var nearest *view.Player
	for _, human := range p.humans {
		if nearest == nil || apart(human.Position, point) < apart(nearest.Position, point) {
			nearest = human
		}
	}
	return nearest
}

// startRace has the racer make ready, and whoever has its ball put it down.
func (p *pitch) startRace(r race) {
	p.race = r
	p.spared[r.ball] = true
	for _, bot := range p.bots {
		if bot.ball == r.ball {
			bot.finish()
		}
	}
	r.racer.startRace()
}
