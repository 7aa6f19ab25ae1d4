// Package rules is what players can do in a world, and what follows. All of it
// is driven by the world's file: nothing here knows any one world.
//
// A step applies its inputs in order, then moves vehicles, players, what they
// hold, and everything else. Every product of floats is written so that it cannot be
// fused with a sum: see package vec.
package rules

import (
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/arena"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/view"
)

// TicksPerSecond is the rate of steps, and dt the seconds in one.
const (
	TicksPerSecond = 100
	dt             = 1.0 / TicksPerSecond
)

// Game is the whole state of a room's world.
type Game struct {
	*Setting

	tick   uint64
	paused bool
	// players ascend by id.
	players []*player
	physics *physics.World
	// arena is nil in a world without one.
	arena *arena.Arena
	// These follow the file's lists. things points into those above it, by id.
	bodies   []body
	controls []control
	rides    []ride
	things   []*thing
	sockets  []socket
	task     task
	round    round
	shots    []shot
	// nextSearch is the first tick in which a way may be searched for.
	nextSearch uint64
	load       load

	// Within one step: its events, the stamp of the input being applied, and working space.
	events  []view.Event
	stamp   int64
	regions []arena.Region
}

// New returns a world at tick 0, with nobody in it.
func New(s *Setting) *Game {
	g := newGame(s)
	g.layOut()
	return g
}

func newGame(s *Setting) *Game {
	s = s.copy()
	return &Game{Setting: s, load: newLoad(s.scenery)}
}

// layOut puts all but the players as the file has it.
func (g *Game) layOut() {
	g.addThings()
	if g.file.Arena != nil {
		g.arena = arena.New(g.arenaConfig(), g.physics)
	}
}

func (g *Game) addThings() {
	g.physics = physics.NewWorld(g.scenery)
	g.physics.Gravity = g.file.Gravity
	g.things = nil
	g.bodies = make([]body, len(g.file.Bodies))
	for i := range g.bodies {
		g.addBody(&g.bodies[i], i)
	}
	g.controls = make([]control, len(g.file.Controls))
	for i := range g.controls {
		g.addControl(&g.controls[i], i)
	}
	g.rides = make([]ride, len(g.file.Vehicles))
	for i := range g.rides {
		g.addRide(&g.rides[i], i)
	}
	g.sockets = make([]socket, len(g.file.Sockets))
	g.task, g.round, g.shots = task{}, round{}, nil
}

func (g *Game) Tick() uint64 { return g.tick }

func (g *Game) Step(inputs []*pb.OrderedInput) []view.Event {
	g.tick++
	g.events, g.scenery.Work = nil, 0
	g.load.bodies.refill()
	g.load.walking.refill()
	for _, input := range inputs {
		g.stamp = input.GetStampUs()
		g.apply(input)
	}
	g.stamp = 0
	if g.load.resetDue {
		g.reset()
	}
	if g.arena != nil {
		g.load.bodies.spend(g.arena.Restock)
	}
	if !g.paused {
		g.advance()
	}
	for _, p := range g.players {
		p.trail.record(g.tick, p.position)
	}
	for _, t := range g.things {
		t.trail.record(g.tick, t.position)
	}
	return g.events
}

func (g *Game) advance() {
	g.moveRides()
	g.findWay()
	for _, p := range g.players {
		g.move(p)
		g.timeLap(p)
	}
	for i := range g.bodies {
		g.carry(&g.bodies[i])
	}
	if !g.load.bodies.spend(g.moveBodies) {
		g.physics.Skip()
		g.slowed()
	}
	for i := range g.sockets {
		g.fit(i)
	}
	for i := range g.controls {
		g.turn(&g.controls[i])
	}
	g.progress()
	g.referee()
}

func (g *Game) moveBodies() {
	g.stepBodies()
	g.reportImpacts()
	for i := range g.bodies {
		g.watch(&g.bodies[i])
	}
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
	case input.GetHost() != nil:
		g.host(p, input.GetHost().GetAction())
	case p == nil:
	case input.GetLeave() != nil:
		g.leave(p)
	case input.GetPresence() != nil:
		g.setPresence(p, input.GetPresence())
	case input.GetRecording() != nil:
		p.recording = input.GetRecording().GetOn()
	case input.GetConsent() != nil:
		p.consents = input.GetConsent().GetAgree()
	case input.GetChat() != nil:
		g.emit(view.Event{Kind: view.Said, Player: id, Text: input.GetChat().GetText()})
	case input.GetRumble() != nil:
		g.emit(view.Event{Kind: view.Rumbled, Player: id, Position: p.position.View(), Side: view.Left, Amplitude: 1, Duration: rumbleLength})
	case !p.away || input.GetRelease() != nil:
		g.act(p, input)
	}
}

// act applies what a player who is here does. In a pause their legs and hands
// are still heard, since those inputs are only sent when they change.
func (g *Game) act(p *player, input *pb.Input) {
	switch {
	case input.GetWalk() != nil:
		p.setWalk(input.GetWalk())
	case input.GetHold() != nil:
		g.hold(p, input.GetHold())
	case input.GetRelease() != nil:
		g.release(p, input.GetRelease())
	case input.GetInfluence() != nil:
		g.influence(p, input.GetInfluence())
	case input.GetSetting() != nil:
		g.set(p, input.GetSetting())
	case g.paused:
	case input.GetGrab() != nil:
		g.grab(p, input.GetGrab())
	case input.GetTeleport() != nil:
		g.attempt(p, func() { g.teleport(p, metres(input.GetTeleport().GetTo())) })
	case input.GetTravel() != nil:
		g.attempt(p, func() { g.travel(p, metres(input.GetTravel().GetTo())) })
	case input.GetShoot() != nil:
		g.attempt(p, func() { g.shoot(p, input.GetShoot()) })
	case input.GetCommand() != nil:
		g.command(p, input.GetCommand().GetName())
	}
}
