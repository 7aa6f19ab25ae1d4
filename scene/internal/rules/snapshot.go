package rules

import (
	"github.com/tandem-vr/tandem/scene/internal/snap"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

func (g *Game) Write(w *snap.Writer) {
	w.Uint(g.tick)
	w.Len(len(g.players))
	for _, p := range g.players {
		w.Uint(uint64(p.id))
		w.Text(p.name)
		w.Text(p.site)
		w.Uint(uint64(p.colour))
		w.Uint(p.sequence)
		w.Bool(p.away)
		w.Vec(p.position)
		w.Vec(p.walk)
		w.Float(p.heading)
	}
}

// Read is the inverse of Write. The caller checks r before using the game.
func Read(r *snap.Reader, file *worldfile.File) *Game {
	g := &Game{file: file, tick: r.Uint()}
	for range r.Len(maxPlayer) {
		g.players = append(g.players, &player{
			id: view.PlayerID(r.UpTo(maxPlayer)), name: r.Text(4 * MaxName), site: r.Text(4 * MaxName), colour: r.Uint32(),
			sequence: r.Uint(), away: r.Bool(), position: r.Vec(), walk: r.Vec(), heading: r.Float(),
		})
	}
	return g
}
