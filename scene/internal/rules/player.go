package rules

import (
	"cmp"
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
	// gentle is the group of walkers, and of all that they must not kick.
	gentle = 1
)

type player struct {
	id                  view.PlayerID
	name, site          string
	colour              uint32
	sequence            uint64
	away                bool
	recording, consents bool
	// puppet is true if their own state steps them in place of this one.
	puppet bool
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

func (g *Game) find(id view.PlayerID) (int, bool) {
	return slices.BinarySearchFunc(g.players, id, func(p *player, id view.PlayerID) int { return cmp.Compare(p.id, id) })
}

func (g *Game) player(id view.PlayerID) *player {
	if i, found := g.find(id); found {
		return g.players[i]
	}
	return nil
}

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
		p := &player{id: id, place: g.freePlace()}
		g.players = slices.Insert(g.players, i, p)
		g.emit(view.Event{Kind: view.Joined, Player: id, Text: join.GetName()})
		g.start(p)
	}
	p := g.players[i]
	p.name, p.site, p.colour, p.away = join.GetName(), join.GetSite(), join.GetColour(), false
}

func (g *Game) freePlace() int {
	used := make([]bool, len(g.players)+1)
	for _, p := range g.players {
		if p.place < len(used) {
			used[p.place] = true
		}
	}
	return slices.Index(used, false)
}

// start puts a player at their spawn, or near it if they have to share one.
func (g *Game) start(p *player) {
	spawns := g.file.Spawns
	spawn := spawns[p.place%len(spawns)]
	g.physics.Add(p.walker(), physics.Walker(), spawn.Position).Group = gentle
	g.put(p, g.placeNear(spawn.Position, p.place/len(spawns)))
	// The rest of the way down, if the spawn is above its floor.
	p.falling = startOfFall
	p.heading, p.arrived = spawn.Heading, g.tick
	p.trail.restart(p.position)
	g.setRegion(p, p.position.AddScaled(vec.Forward(p.heading), firstRegion), firstRegion, 0)
}

// placeNear is standNear, or the centre itself if there is no time to look for a place.
func (g *Game) placeNear(centre vec.Vec, n int) vec.Vec {
	g.load.walking.spend(func() { centre = g.standNear(centre, n) })
	return centre
}

func (g *Game) leave(p *player) {
	g.dropAll(p)
	g.unseat(p)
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
		g.dropAll(p)
		g.alight(p)
	}
}

// dropAll parts a player from all that they hold.
func (g *Game) dropAll(p *player) {
	g.letGo(p, view.Left)
	g.letGo(p, view.Right)
}

func (g *Game) anyoneHere() bool {
	return slices.ContainsFunc(g.players, func(p *player) bool { return !p.away })
}

func (g *Game) host(p *player, action pb.HostAction) {
	switch action {
	case pb.HostAction_HOST_ACTION_GATHER:
		g.gather(p)
	case pb.HostAction_HOST_ACTION_PAUSE:
		g.paused = true
		g.tell(everyone, "The host paused the world.")
	case pb.HostAction_HOST_ACTION_RESUME:
		g.paused = false
		g.tell(everyone, "The host resumed the world.")
	case pb.HostAction_HOST_ACTION_RESET:
		g.tell(everyone, "The host reset the world.")
		g.reset()
	}
}

// gather brings everyone to the host, or to their starts if the host has no seat.
func (g *Game) gather(host *player) {
	g.tell(everyone, "The host gathered everyone.")
	for i, p := range g.players {
		if host == nil {
			g.start(p)
		} else if p != host {
			g.put(p, g.placeNear(host.position, i+1))
		}
	}
}

// reset begins the world again, with the same players, as soon as there is time for it.
func (g *Game) reset() { g.load.resetDue = !g.load.bodies.spend(g.resetNow) }

func (g *Game) resetNow() {
	// This is for laying out one of the file's things.
	const thingWork = 2000
	g.scenery.Work += thingWork * len(g.things)
	for _, p := range g.players {
		g.dropAll(p)
		g.unseat(p)
	}
	g.layOut()
	for _, p := range g.players {
		p.hits, p.taken, p.lap = 0, 0, lap{}
		g.start(p)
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
	} else if g.arena != nil {
		g.arena.Command(name)
	}
}
