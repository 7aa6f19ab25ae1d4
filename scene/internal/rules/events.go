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

func (rm *room) emit(e view.Event) {
	e.Tick, e.Stamp = rm.tick, rm.stamp
	rm.events = append(rm.events, e)
}

func (rm *room) tell(to view.PlayerID, sentence string) {
	rm.emit(view.Event{Kind: view.Told, Player: to, Text: sentence})
}

func (rm *room) feel(who view.PlayerID, side view.Side, p pulse) {
	rm.emit(view.Event{Kind: view.Felt, Player: who, Side: side, Amplitude: p.amplitude, Duration: p.length})
}

func (rm *room) feelInBothHands(who view.PlayerID, p pulse) {
	rm.feel(who, view.Left, p)
	rm.feel(who, view.Right, p)
}

func (rm *room) sound(name string, at vec.Vec, amplitude float64) {
	rm.emit(view.Event{Kind: view.Sounded, Text: name, Position: at.View(), Amplitude: float32(amplitude)})
}

func (rm *room) complete(text string, doers []view.PlayerID, took uint64) {
	e := view.Event{Kind: view.Completed, Text: text, Holders: doers, Duration: duration(took)}
	if len(doers) > 0 {
		e.Player = doers[0]
	}
	rm.emit(e)
}

func (rm *room) celebrate(sentence string) {
	rm.tell(everyone, sentence)
	rm.feelInBothHands(everyone, joltPulse)
}
