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

// Game is the whole state of a room's world. It has one part for each kind of rule, and
// hands each its inputs and its turn in a step. A part knows only parts that are listed before it.
type Game struct {
	// begun is true from a step's first inputs until its end.
	begun bool
	*room
	paused bool

	holds    *holds
	regions  *regions
	bodies   *bodies
	walkers  *walkers
	rides    *rides
	laps     *laps
	task     *task
	sockets  *sockets
	controls *controls
	steps    *steps
	tag      *tag
	mover    *items
	ink      *ink
	chat     *chat
	journal  *journal
	editor   *editor
	archives *archives
	shares   *shares
}

// New returns a world at tick 0, with nobody in it.
func New(s *Layout) *Game {
	g := newGame(s)
	g.layOut()
	return g
}

func newGame(s *Layout) *Game {
	s = s.copy()
	r := &room{Layout: s, load: newLoad(s.scenery), items: newFixtures(s.file.Fixtures)}
	g := &Game{room: r}
	g.holds = &holds{room: r}
	g.regions = &regions{room: r}
	g.bodies = &bodies{room: r, holds: g.holds, regions: g.regions}
	g.walkers = &walkers{room: r, holds: g.holds, regions: g.regions, bodies: g.bodies}
	g.rides = &rides{room: r, holds: g.holds, walkers: g.walkers}
	g.laps = &laps{room: r, rides: g.rides}
	g.task = &task{room: r}
	g.sockets = &sockets{room: r, holds: g.holds, bodies: g.bodies, task: g.task}
	g.sockets.vary(new(pb.Host))
	g.controls = &controls{room: r, holds: g.holds, task: g.task}
	g.steps = &steps{room: r, holds: g.holds, bodies: g.bodies, task: g.task, sockets: g.sockets, controls: g.controls}
	g.tag = &tag{room: r}
	g.mover = &items{room: r, holds: g.holds, bodies: g.bodies}
	g.ink, g.chat = &ink{room: r}, &chat{room: r}
	g.journal = &journal{room: r, mover: g.mover, ink: g.ink}
	g.editor = &editor{room: r, holds: g.holds, mover: g.mover, journal: g.journal, lastID: firstAdded}
	g.archives = &archives{ink: g.ink, chat: g.chat, journal: g.journal}
	g.shares = &shares{room: r, mover: g.mover, journal: g.journal, editor: g.editor}
	return g
}

// layOut puts all but the players as the file has it.
func (g *Game) layOut() {
	g.addThings()
	if g.file.Arena != nil {
		g.regions.arena = arena.New(g.file.Arena.Config, g.physics)
		g.regions.varyArena(g.sockets.variation)
	}
}

func (g *Game) addThings() {
	g.physics = physics.NewWorld(g.scenery)
	g.physics.Gravity = g.file.Gravity
	g.holds.all = nil
	g.bodies.layOut()
	g.controls.layOut()
	g.rides.layOut()
	g.sockets.all = make([]socket, len(g.file.Sockets))
	*g.task, *g.tag = task{room: g.room}, tag{room: g.room}
}

func (g *Game) Tick() uint64 { return g.tick }

func (g *Game) Begin(inputs []*pb.OrderedInput) []view.Event {
	if g.events, g.early = g.early, nil; !g.begun {
		g.tick++
		g.begun, g.scenery.Work = true, 0
		g.load.bodies.refill()
		g.load.walking.refill()
	}
	for _, input := range inputs {
		g.stamp = input.GetStampUs()
		g.apply(input)
	}
	g.stamp = 0
	return g.events
}

func (g *Game) Step(inputs []*pb.OrderedInput) []view.Event {
	g.Begin(inputs)
	g.begun = false
	if g.load.resetDue {
		g.reset()
	}
	if g.regions.arena != nil {
		g.load.bodies.spend(g.regions.arena.Restock)
	}
	if !g.paused {
		g.advance()
	}
	g.mover.step(g.paused)
	for _, p := range g.players {
		p.trail.record(g.tick, p.position)
	}
	for _, t := range g.holds.all {
		t.trail.record(g.tick, t.position)
	}
	return g.events
}

func (g *Game) advance() {
	g.rides.step()
	g.walkers.findWay()
	for _, p := range g.players {
		g.walkers.move(p, g.rides.byID(p.rides))
		g.laps.step(p)
	}
	g.bodies.step()
	for i := range g.sockets.all {
		g.sockets.fit(i)
	}
	for i := range g.controls.all {
		g.controls.turn(&g.controls.all[i])
	}
	if timedOut := g.steps.step(); timedOut {
		g.reset()
		g.task.staleUntil = g.tick + TicksPerSecond
	}
	g.tag.step()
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
		g.host(p, input.GetHost())
	case input.GetArchived() != nil:
		g.archives.stored(input.GetArchived())
	case p == nil:
	case input.GetLeave() != nil:
		g.leave(p)
	case input.GetPresence() != nil:
		g.setPresence(p, input.GetPresence())
	case input.GetRecording() != nil:
		p.recording = input.GetRecording().GetOn()
	case input.GetConsent() != nil:
		p.consents = input.GetConsent().GetAgree()
	case input.GetSpotlight() != nil:
		g.holds.spotlight(p, input.GetSpotlight())
	case p.looks.apply(input, g.tick):
	case input.GetShare() != nil:
		g.shares.apply(p, input.GetShare())
	case input.GetChat() != nil:
		g.chat.say(p, input.GetChat())
	case input.GetRumble() != nil:
		g.emit(view.Event{Kind: view.Rumbled, Player: id, Position: p.position.View(), Side: view.Left, Amplitude: 1, Duration: rumbleLength})
	case !p.away || input.GetRelease() != nil:
		g.act(p, input)
	}
}

// act applies what a player who is here does. In a pause their legs and hands
// are still heard, since those inputs are only sent when they change, and they can still add and write.
func (g *Game) act(p *player, input *pb.Input) {
	switch {
	case input.GetWalk() != nil:
		p.setWalk(input.GetWalk())
	case input.GetHold() != nil:
		g.holds.hold(p, input.GetHold())
	case input.GetRelease() != nil:
		g.release(p, input.GetRelease())
	case input.GetInfluence() != nil:
		g.regions.influence(p, input.GetInfluence())
	case input.GetSetting() != nil:
		g.regions.set(p, input.GetSetting())
	case input.GetAdd() != nil:
		g.editor.add(p, input.GetAdd())
	case input.GetEdit() != nil:
		g.editor.edit(p, input.GetEdit())
	case input.GetDraw() != nil:
		if g.ink.full && !input.GetDraw().GetMore() {
			g.archives.prune()
		}
		g.journal.draw(p, input.GetDraw())
	case input.GetErase() != nil:
		g.journal.erase(p, input.GetErase())
	case input.GetUndo() != nil:
		g.journal.undo(p)
	case g.paused:
	case input.GetGrab() != nil:
		g.grab(p, input.GetGrab())
	case input.GetTeleport() != nil:
		g.attempt(p, func() { g.walkers.teleport(p, metres(input.GetTeleport().GetTo())) })
	case input.GetTravel() != nil:
		g.attempt(p, func() {
			g.rides.alight(p)
			g.walkers.travel(p, metres(input.GetTravel().GetTo()))
		})
	case input.GetShoot() != nil:
		g.attempt(p, func() { g.tag.shoot(p, input.GetShoot()) })
	case input.GetCommand() != nil:
		g.command(p, input.GetCommand().GetName())
	}
}
