package arena

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/scene/internal/physics"
)

// The settings, in the order of the panel.
const (
	collisions = iota
	rotation
	integrator
	gravity
	bounce
	drag
	balls
	deformable
	lightShare
	mediumShare
	heavyShare
	settingCount
)

// setting describes a number or a choice. Its values are thousandths, from 0 to most.
type setting struct {
	name, label, unit string
	first, most, step int64
	// whole is true for a count.
	whole   bool
	choices []string
}

var settings = [settingCount]setting{
	collisions:  choice("collisions", "Collisions", 2, "Frictionless", "Friction", "Friction and spin"),
	rotation:    choice("rotation", "Rotation", 0, "Physical", "Follows travel"),
	integrator:  choice("integrator", "Integrator", 0, "Euler", "RK4"),
	gravity:     {name: "gravity", label: "Gravity", unit: "m/s²", first: 9800, most: 30000, step: 100},
	bounce:      {name: "bounce", label: "Bounce", first: 600, most: 1000, step: 50},
	drag:        {name: "drag", label: "Drag", unit: "/s", first: 200, most: 3000, step: 50},
	balls:       {name: "balls", label: "Balls", most: MaxBalls * 1000, step: 50000, whole: true},
	deformable:  {name: "deformable", label: "Deformable balls", most: MaxDeformable * 1000, step: 1000, whole: true},
	lightShare:  {name: "light", label: "Mix: light", first: 3000, most: 10000, step: 1000, whole: true},
	mediumShare: {name: "medium", label: "Mix: medium", first: 2000, most: 10000, step: 1000, whole: true},
	heavyShare:  {name: "heavy", label: "Mix: heavy", first: 1000, most: 10000, step: 1000, whole: true},
}

func choice(name, label string, first int64, choices ...string) setting {
	return setting{name: name, label: label, first: first * 1000, most: int64(len(choices)-1) * 1000, step: 1000, whole: true, choices: choices}
}

func (s setting) allows(thousandths int64) bool {
	return thousandths >= 0 && thousandths <= s.most && (!s.whole || thousandths%1000 == 0)
}

func (s setting) refuse(thousandths int64) error {
	kind := "a number"
	if s.whole {
		kind = "a whole number"
	}
	limits := fmt.Sprintf("%s from 0 to %g", kind, float64(s.most)/1000)
	if len(s.choices) > 0 {
		limits += " (" + strings.Join(s.choices, ", ") + ")"
	}
	return fmt.Errorf("%s must be %s, not %.12g", s.name, limits, float64(thousandths)/1000)
}

func noSetting(name string) error { return fmt.Errorf("this arena has no setting named %q", name) }

// Set changes a setting, or says why it cannot. The balls follow at the next Restock.
func (a *Arena) Set(name string, thousandths int64) error {
	i := slices.IndexFunc(settings[:], func(s setting) bool { return s.name == name })
	switch {
	case i < 0:
		return noSetting(name)
	case !settings[i].allows(thousandths):
		return settings[i].refuse(thousandths)
	case a.values[i] == thousandths:
		return nil
	}
	a.values[i] = thousandths
	a.setLaws()
	a.stale = true
	return nil
}

func (a *Arena) number(setting int) float64 { return float64(a.values[setting]) / 1000 }
func (a *Arena) count(setting int) int      { return int(a.values[setting] / 1000) }

func (a *Arena) setLaws() {
	a.world.Laws = physics.Laws{
		Gravity:      a.number(gravity),
		Grip:         physics.Grip(a.count(collisions)),
		Integrator:   physics.Integrator(a.count(integrator)),
		FollowTravel: a.count(rotation) == 1,
	}
}
