package script

import (
	"fmt"

	"github.com/tandem-vr/tandem/scene"
)

// Case is a run that must give the same bits everywhere.
type Case struct {
	Name  string
	World *scene.World
	Options
}

// Cases returns every built-in world as it comes, and in each of its modes.
func Cases() ([]Case, error) {
	// Few, so that a dozen modes take seconds under emulation.
	few := []Setting{{"balls", 60}, {"deformable", 4}}
	var cases []Case
	for _, name := range scene.Builtin() {
		world, err := scene.Load(name)
		if err != nil {
			return nil, err
		}
		cases = append(cases, Case{name, world, Options{Players: 8, Seed: 1}})
		for i, mode := range Modes(world) {
			c := Case{name, world, Options{Players: 4, Seed: uint64(i), Settings: mode}}
			for _, s := range mode {
				c.Name += fmt.Sprintf(",%s=%g", s.Name, s.Value)
			}
			if _, err := Start(world, Options{Settings: few}); err == nil {
				c.Settings = append(c.Settings, few...)
			}
			cases = append(cases, c)
		}
	}
	return cases, nil
}
