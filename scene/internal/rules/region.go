package rules

import (
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/arena"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// firstRegion is the radius of a newcomer's region of influence, in metres.
const firstRegion = 5

// regions runs an arena, and the players' regions of influence in it.
type regions struct {
	*room

	// arena is nil in a world without one.
	arena *arena.Arena
	// acting is working space for one step.
	acting []arena.Region
}

func (rg *regions) place(p *player, centre vec.Vec, radius, strength float64) {
	if rg.arena != nil {
		p.region = rg.arena.Clamp(arena.Region{Player: p.id, Centre: centre, Radius: radius, Strength: strength})
	}
}

func (rg *regions) influence(p *player, input *pb.Influence) {
	rg.place(p, metres(input.GetCentre()), float64(input.GetRadiusMm())/1000, float64(input.GetStrength())/1000)
}

func (rg *regions) set(p *player, setting *pb.Setting) {
	if rg.arena == nil {
		rg.tell(p.id, "This world has no settings.")
	} else if err := rg.arena.Set(setting.GetName(), setting.GetThousandths()); err != nil {
		rg.tell(p.id, err.Error())
	}
}

// stepPhysics advances physics. In an arena, the regions of those who are here act on it.
func (rg *regions) stepPhysics(mayMove func(physics.ID) bool) {
	if rg.arena == nil {
		rg.physics.Step(dt, mayMove)
		return
	}
	rg.acting = rg.acting[:0]
	for _, p := range rg.players {
		if !p.away {
			rg.acting = append(rg.acting, p.region)
		}
	}
	rg.arena.Step(dt, rg.acting)
}

func (p *player) regionView() view.Region {
	return view.Region{Centre: p.region.Centre.View(), Radius: float32(p.region.Radius), Strength: float32(p.region.Strength)}
}
