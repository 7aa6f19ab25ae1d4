package rules

import (
	"time"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// everyone stands for all players in an event.
	everyone view.PlayerID = 0

	// An impact is heard from quietSpeed, and is at its loudest from loudSpeed, in m/s.
	quietSpeed, loudSpeed = 0.6, 8
	// maxBounces is the most that one step reports, so that a heap costs no more than a ball.
	maxBounces = 4
	// contactPause is the ticks between two contact haptics in one hand.
	contactPause = 12
)

// pulse is a haptic.
type pulse struct {
	amplitude float32
	length    time.Duration
}

var (
	tapPulse    = pulse{0.3, 20 * time.Millisecond}
	detentPulse = pulse{0.5, 25 * time.Millisecond}
	snapPulse   = pulse{1, 90 * time.Millisecond}
	joltPulse   = pulse{0.8, 250 * time.Millisecond}
	alarmPulse  = pulse{1, 700 * time.Millisecond}
)

func (g *Game) emit(e view.Event) {
	e.Tick, e.Stamp = g.tick, g.stamp
	g.events = append(g.events, e)
}

func (g *Game) tell(to view.PlayerID, sentence string) {
	g.emit(view.Event{Kind: view.Told, Player: to, Text: sentence})
}

func (g *Game) feel(who view.PlayerID, side view.Side, p pulse) {
	g.emit(view.Event{Kind: view.Felt, Player: who, Side: side, Amplitude: p.amplitude, Duration: p.length})
}

func (g *Game) feelInBothHands(who view.PlayerID, p pulse) {
	g.feel(who, view.Left, p)
	g.feel(who, view.Right, p)
}

// feelThrough gives a haptic to each hand that holds a thing.
func (g *Game) feelThrough(t *thing, p pulse) {
	for _, id := range t.holders {
		g.feel(id, g.player(id).sideOn(t), p)
	}
}

func (g *Game) sound(name string, at vec.Vec, amplitude float64) {
	g.emit(view.Event{Kind: view.Sounded, Text: name, Position: at.View(), Amplitude: float32(amplitude)})
}

// reportImpacts turns the last step's into sounds, and haptics for what is held.
func (g *Game) reportImpacts() {
	heard := 0
	for _, impact := range g.physics.Impacts() {
		strength := min(vec.Mul(impact.Speed, 1.0/loudSpeed), 1)
		if impact.Speed >= quietSpeed && heard < maxBounces {
			heard++
			name := view.SoundBounce
			if isWalker(impact.A) || isWalker(impact.B) {
				name = view.SoundKick
			} else if b := g.body(view.ThingID(impact.A)); b != nil && !b.round() {
				name = view.SoundClank
			}
			g.sound(name, impact.Point, strength)
		}
		g.feelContact(g.body(view.ThingID(impact.A)), strength)
		g.feelContact(g.body(view.ThingID(impact.B)), strength)
	}
}

func (g *Game) feelContact(b *body, strength float64) {
	if b == nil || len(b.holders) == 0 || g.tick < b.quietUntil {
		return
	}
	b.quietUntil = g.tick + contactPause
	g.feelThrough(&b.thing, pulse{float32(min(0.25+strength, 1)), 30 * time.Millisecond})
}
