package rules

import (
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/arena"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// firstRegion is the radius of a newcomer's region of influence, in metres.
const firstRegion = 5

func (s *Setting) arenaConfig() arena.Config {
	a := s.file.Arena
	return arena.Config{Balls: a.Balls, Deformable: a.Deformable, BallRadius: a.BallRadius, SkinMesh: a.SkinMesh}
}

func (g *Game) setRegion(p *player, centre vec.Vec, radius, strength float64) {
	if g.arena != nil {
		p.region = g.arena.Clamp(arena.Region{Player: p.id, Centre: centre, Radius: radius, Strength: strength})
	}
}

func (g *Game) influence(p *player, input *pb.Influence) {
	g.setRegion(p, metres(input.GetCentre()), float64(input.GetRadiusMm())/1000, float64(input.GetStrength())/1000)
}

func (g *Game) set(p *player, setting *pb.Setting) {
	if g.arena == nil {
		g.tell(p.id, "This world has no settings.")
	} else if err := g.arena.Set(setting.GetName(), setting.GetThousandths()); err != nil {
		g.tell(p.id, err.Error())
	}
}

// stepBodies advances physics. In an arena, the regions of those who are here act on it.
func (g *Game) stepBodies() {
	if g.arena == nil {
		g.physics.Step(dt, g.mayMove())
		return
	}
	g.regions = g.regions[:0]
	for _, p := range g.players {
		if !p.away {
			g.regions = append(g.regions, p.region)
		}
	}
	g.arena.Step(dt, g.regions)
}

func (p *player) regionView() view.Region {
	return view.Region{Centre: p.region.Centre.View(), Radius: float32(p.region.Radius), Strength: float32(p.region.Strength)}
}
