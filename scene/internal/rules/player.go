package rules

import (
	"cmp"
	"slices"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// MaxName is the most characters in the name of a player or a site.
	MaxName = 64
	// maxPlayer is the highest id, which is all that a pose's record can name.
	maxPlayer    = 1<<16 - 1
	rumbleLength = 120 * time.Millisecond
)

type player struct {
	id             view.PlayerID
	name, site     string
	colour         uint32
	sequence       uint64
	away           bool
	position, walk vec.Vec
	heading        float64
}

func (g *Game) seat(id view.PlayerID) (int, bool) {
	return slices.BinarySearchFunc(g.players, id, func(p *player, id view.PlayerID) int { return cmp.Compare(p.id, id) })
}

func (g *Game) player(id view.PlayerID) *player {
	if i, found := g.seat(id); found {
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
	i, found := g.seat(id)
	if !found {
		spawn := g.file.Spawns[len(g.players)%len(g.file.Spawns)]
		g.players = slices.Insert(g.players, i, &player{id: id, position: spawn.Position, heading: spawn.Heading})
		g.emit(view.Event{Kind: view.Joined, Player: id, Text: join.GetName()})
	}
	p := g.players[i]
	p.name, p.site, p.colour, p.away = join.GetName(), join.GetSite(), join.GetColour(), false
}

func (g *Game) leave(p *player) {
	i, _ := g.seat(p.id)
	g.players = slices.Delete(g.players, i, i+1)
	g.emit(view.Event{Kind: view.Departed, Player: p.id, Text: p.name})
}

func (g *Game) setAway(p *player, away bool) {
	if p.away = away; away {
		p.walk = vec.Vec{}
	}
}
