package rules

import (
	"slices"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/arena"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// MaxName is the most characters in the name of a player or a site.
	MaxName = 64
	// maxPlayer is the highest id, which is all that a pose's record can name.
	maxPlayer    = 1<<16 - 1
	rumbleLength = 120 * time.Millisecond
	// eyeHeight is where a player is taken to look from, since rules never read poses.
	eyeHeight = 1.6

	// firstWalker plus a player's id is the body with which they kick. Things come before.
	firstWalker physics.ID = 1 << 16
	// unkickedGroup is the group of walkers, and of all that they must not kick.
	unkickedGroup = 1
)

type player struct {
	id                  view.PlayerID
	name, site          string
	colour              uint32
	sequence            uint64
	away                bool
	recording, consents bool
	looks               looks
	feeds               feeds
	// remote is true if their own state steps them in place of this one.
	remote bool
	// place numbers where they start. No two players have the same.
	place int
	// arrived is the tick at which they were last put at their start.
	arrived uint64

	position vec.Vec
	heading  float64
	trail    trail
	// walk is the velocity that they ask for, and velocity the one that they have.
	walk, velocity vec.Vec
	// falling is their speed downwards, and 0 on a floor.
	falling float64
	hands   [2]hand
	region  arena.Region

	journey journey
	// rides is the vehicle that they are on, since the tick boarded, and seat which of its seats.
	boarded uint64
	rides   view.ThingID
	seat    int
	lap     lap

	hits, taken int
	loadedAt    uint64
}

func (p *player) walker() physics.ID { return firstWalker + physics.ID(p.id) }

func isWalker(id physics.ID) bool { return id > firstWalker && id <= firstWalker+maxPlayer }

func (g *Game) Sequence(id view.PlayerID) uint64 {
	if p := g.player(id); p != nil {
		return p.sequence
	}
	return 0
}

// join seats a player. One who has a seat already keeps their place and sequence.
func (g *Game) join(id view.PlayerID, join *pb.Join) {
	if id == 0 || id > maxPlayer {
		return
	}
	i, found := g.find(id)
	if !found {
		p := &player{id: id, place: g.freePlace(), looks: g.newLooks(join.GetName())}
		g.players = slices.Insert(g.players, i, p)
		g.emit(view.Event{Kind: view.Joined, Player: id, Text: join.GetName()})
		g.walkers.start(p)
	}
	p := g.players[i]
	p.name, p.site, p.colour, p.away = join.GetName(), join.GetSite(), join.GetColour(), false
}

func (g *Game) leave(p *player) {
	g.holds.dropAll(p)
	g.holds.unseat(p)
	g.shares.stop(p)
	g.journal.forget(p)
	g.physics.Remove(p.walker())
	i, _ := g.find(p.id)
	g.players = slices.Delete(g.players, i, i+1)
	g.emit(view.Event{Kind: view.Departed, Player: p.id, Text: p.name})
}

func (g *Game) setPresence(p *player, presence *pb.Presence) {
	if p.away = presence.GetAway(); p.away {
		p.walk, p.journey = vec.Vec{}, journey{}
	}
	if p.away && !presence.GetHolding() {
		g.holds.dropAll(p)
		g.rides.alight(p)
		g.shares.stop(p)
	}
}

func (g *Game) host(p *player, input *pb.Host) {
	switch input.GetAction() {
	case pb.HostAction_HOST_ACTION_GATHER:
		g.walkers.gather(p)
	case pb.HostAction_HOST_ACTION_PAUSE:
		g.paused = true
		g.tell(everyone, "The host paused the world.")
	case pb.HostAction_HOST_ACTION_RESUME:
		g.paused = false
		g.tell(everyone, "The host resumed the world.")
	case pb.HostAction_HOST_ACTION_RESET:
		g.tell(everyone, "The host reset the world.")
		g.sockets.vary(input)
		g.reset()
	}
}

// reset begins the world again, with the same players, as soon as there is time for it.
func (g *Game) reset() { g.load.resetDue = !g.load.bodies.spend(g.resetNow) }

func (g *Game) resetNow() {
	// This is for laying out one of the file's things.
	const thingWork = 2000
	g.scenery.Work += thingWork * len(g.holds.all)
	for _, p := range g.players {
		g.holds.dropAll(p)
		g.holds.unseat(p)
	}
	g.layOut()
	for _, p := range g.players {
		p.hits, p.taken, p.lap = 0, 0, lap{}
		g.walkers.start(p)
	}
}

const resetCommand = "restart"

func (g *Game) hasTask() bool {
	return len(g.file.Steps) > 0 || len(g.file.Sockets) > 0 || g.file.Tag != nil
}

func (g *Game) command(p *player, name string) {
	if name == resetCommand && g.hasTask() {
		g.tell(everyone, p.name+" started again.")
		g.reset()
	} else if g.regions.arena != nil {
		g.regions.arena.Command(name)
	}
}
