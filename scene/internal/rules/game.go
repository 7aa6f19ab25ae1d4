// Package rules is what players can do in a world, and what follows. All of it
// is driven by the world's file: nothing here knows any one world.
//
// A step applies its inputs in order, then moves players, then what they hold,
// then everything else. Every product of floats is written so that it cannot be
// fused with a sum: see package vec.
package rules

import (
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// TicksPerSecond is the rate of steps, and dt the seconds in one.
const (
	TicksPerSecond = 100
	dt             = 1.0 / TicksPerSecond
)

// Game is the whole state of a room's world.
type Game struct {
	file *worldfile.File

	tick   uint64
	paused bool
	// players ascend by id.
	players []*player

	// Within one step: its events, and the stamp of the input being applied.
	events []view.Event
	stamp  int64
}

func New(file *worldfile.File) *Game { return &Game{file: file} }

func (g *Game) Tick() uint64 { return g.tick }

func (g *Game) Step(inputs []*pb.OrderedInput) []view.Event {
	g.tick++
	g.events = nil
	for _, input := range inputs {
		g.stamp = input.GetStampUs()
		g.apply(input)
	}
	g.stamp = 0
	for _, p := range g.players {
		p.position = p.position.AddScaled(p.walk, dt)
	}
	return g.events
}

func (g *Game) apply(ordered *pb.OrderedInput) {
	id, input := view.PlayerID(ordered.GetPlayer()), ordered.GetInput()
	p := g.player(id)
	if sequence := ordered.GetSequence(); sequence != 0 {
		if p == nil || sequence <= p.sequence {
			return
		}
		p.sequence = sequence
	}
	switch {
	case input.GetJoin() != nil:
		g.join(id, input.GetJoin())
	case p == nil:
	case input.GetLeave() != nil:
		g.leave(p)
	case input.GetPresence() != nil:
		g.setAway(p, input.GetPresence().GetAway())
	case input.GetChat() != nil:
		g.emit(view.Event{Kind: view.Said, Player: id, Text: input.GetChat().GetText()})
	case input.GetRumble() != nil:
		g.emit(view.Event{Kind: view.Rumbled, Player: id, Position: p.position.View(), Side: view.Left, Amplitude: 1, Duration: rumbleLength})
	case input.GetWalk() != nil && !p.away:
		p.walk = metres(&pb.Millis{X: input.GetWalk().GetXMmS(), Z: input.GetWalk().GetZMmS()}).Limit(6)
	}
}

func (g *Game) emit(e view.Event) {
	e.Tick, e.Stamp = g.tick, g.stamp
	g.events = append(g.events, e)
}
