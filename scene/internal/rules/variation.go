package rules

import (
	"fmt"
	"slices"
	"strings"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
)

// MaxParameters bounds those of one reset, and maxParameterName the bytes of each one's name.
const MaxParameters, maxParameterName = 16, 160

// vary moves the sockets by a reset's seed, and sizes them by its parameters.
func (ss *sockets) vary(by *pb.Host) {
	ss.variation, ss.specs = by, slices.Clone(ss.file.Sockets)
	random := vec.Random(by.GetSeed())
	for i := range ss.specs {
		s := &ss.specs[i]
		if by.GetSeed() != 0 {
			off := func(most float64) float64 { return random.Between(-most, most) }
			s.Position = s.Position.Add(vec.New(off(s.Spread.X), off(s.Spread.Y), off(s.Spread.Z)))
		}
		for _, p := range by.GetParameters() {
			if s.Parameter != "" && strings.EqualFold(p.GetName(), s.Parameter) {
				s.Reach = vec.Clamp(float64(p.GetThousandths())/1000, worldfile.MinReach, worldfile.MaxReach)
			}
		}
	}
}

// varyArena gives a fresh arena those of a reset's parameters that are its settings.
func (rg *regions) varyArena(by *pb.Host) {
	for _, p := range by.GetParameters() {
		_ = rg.arena.Set(p.GetName(), p.GetThousandths()) // It may be a socket's.
	}
}

// CheckParameter says why a world would not take a parameter as it is.
func CheckParameter(g *Game, p *pb.Setting) error {
	var names []string
	for _, s := range g.file.Sockets {
		if s.Parameter == "" {
			continue
		}
		if reach := float64(p.GetThousandths()) / 1000; !strings.EqualFold(p.GetName(), s.Parameter) {
			names = append(names, s.Parameter)
		} else if reach < worldfile.MinReach || reach > worldfile.MaxReach {
			return fmt.Errorf("%s is %g, and must be from %g to %d metres", s.Parameter, reach, worldfile.MinReach, worldfile.MaxReach)
		} else {
			return nil
		}
	}
	if g.regions.arena != nil {
		return g.regions.arena.Set(p.GetName(), p.GetThousandths())
	} else if names == nil {
		return fmt.Errorf("the world has no parameter %q, nor any other; give a socket a reach_parameter", p.GetName())
	}
	return fmt.Errorf("the world has no parameter %q; it has %s", p.GetName(), strings.Join(names, ", "))
}

func checkParameters(all []*pb.Setting) error {
	if len(all) > MaxParameters || slices.ContainsFunc(all, func(p *pb.Setting) bool { return len(p.GetName()) > maxParameterName }) {
		return fmt.Errorf("a reset has at most %d parameters, with names of at most %d bytes", MaxParameters, maxParameterName)
	}
	return nil
}
