// Package experiment runs a room through a file of conditions, in a counterbalanced
// order, and keeps what each trial measured. The players may be people or bots.
package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/internal/lab/condition"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	version          = 1
	maxConditions    = 64
	maxBytes         = 512 << 10
	usualDelay       = 65 * time.Millisecond
	defaultTimeLimit = 10 * time.Minute
)

// Plan is an experiment's file.
type Plan struct {
	Title string
	// World is where bots play a condition that has none of its own. People play that in their room's world.
	World      string
	TimeLimit  time.Duration
	Record     bool
	Conditions []Condition
	Design
}

// Condition is one way for the room to be.
type Condition struct {
	Name     string
	Settings *pb.Conditions
	// World, unless empty, replaces the plan's.
	World string
	// Parameters vary the world.
	Parameters []*pb.Setting
}

// Load reads an experiment. A world file that it names is found from the experiment's folder.
func Load(path string) (*Plan, error) {
	plan, err := table.Load(path, Parse)
	if err != nil {
		return nil, err
	}
	find := func(world *string) {
		if *world != "" && !slices.Contains(scene.Builtin(), *world) && !filepath.IsAbs(*world) {
			*world = filepath.Join(filepath.Dir(path), *world)
		}
	}
	find(&plan.World)
	for _, conditions := range [][]Condition{plan.Conditions, plan.Practice} {
		for i := range conditions {
			find(&conditions[i].World)
		}
	}
	return plan, nil
}

// CheckWorld refuses a plan with a world that cannot be loaded, or cannot run one of its conditions.
func (p *Plan) CheckWorld() error {
	world, err := scene.Load(p.World)
	if err == nil {
		_, err = p.worlds(world)
	}
	return err
}

// worlds loads each condition's world, by its name in the plan, and checks the condition against it. The usual one is "", and may be nil.
func (p *Plan) worlds(usual *scene.World) (map[string]*scene.World, error) {
	worlds := map[string]*scene.World{"": usual}
	for _, c := range p.Conditions {
		var err error
		if _, loaded := worlds[c.World]; !loaded {
			worlds[c.World], err = scene.Load(c.World)
		}
		if world := worlds[c.World]; err == nil && world != nil {
			err = c.fits(world)
		}
		if err != nil {
			return nil, fmt.Errorf("condition %q: %w", c.Name, err)
		}
	}
	return worlds, nil
}

func (c Condition) fits(world *scene.World) error {
	for _, parameter := range c.Parameters {
		if err := world.CheckParameter(parameter); err != nil {
			return fmt.Errorf("in the world %q: %w", world.Title(), err)
		}
	}
	if c.Settings.GetModel() == "" {
		return nil
	}
	var v view.View
	scene.NewState(world).View(&v)
	return condition.Check(c.Settings, condition.Room{Arena: v.Regions})
}

// CheckRehearsal refuses a plan that so many bots could not carry out in a room of their own.
func (p *Plan) CheckRehearsal(players int) error {
	for _, c := range p.Conditions {
		_, empty := condition.Seated(c.Settings, slices.Repeat([]view.PlayerID{1}, players))
		if err := cmp.Or(empty, condition.Check(c.Settings, condition.Room{Delay: usualDelay})); err != nil {
			return fmt.Errorf("condition %q: %w", c.Name, err)
		}
	}
	return p.CheckWorld()
}

// Parse reads an experiment's text.
func Parse(text string) (*Plan, error) {
	if len(text) > maxBytes {
		return nil, fmt.Errorf("an experiment is at most %d KiB", maxBytes>>10)
	}
	doc, err := tomltree.Parse("", []byte(text))
	if err != nil {
		return nil, atLine(err)
	}
	switch given := doc.Root.Get("version").Whole(0, 0, math.MaxInt32); {
	case given > version:
		return nil, fmt.Errorf("this experiment is of version %d, and this Tandem reads up to version %d; update Tandem", given, version)
	case given != version:
		return nil, fmt.Errorf(`an experiment must begin with "version = %d"`, version)
	}
	plan := readPlan(doc.Root)
	if err := doc.Finish(); err != nil {
		return nil, atLine(err)
	}
	return plan, nil
}

// atLine words a mistake as those in tables are, since Load names the file.
func atLine(err error) error {
	if mistake, ok := errors.AsType[*tomltree.Error](err); ok {
		return table.Errorf(mistake.Line, "%s", mistake.Cause)
	}
	return err
}

func readPlan(v *tomltree.Value) *Plan {
	plan := &Plan{Title: v.Get("title").Text(""), World: v.Get("world").Text("hangar"), Record: v.Get("record").Bool(true)}
	if plan.TimeLimit = condition.Duration(v.Get("time_limit"), defaultTimeLimit); plan.TimeLimit < time.Second {
		v.Get("time_limit").Fail("time_limit must be at least 1s")
	}
	var hidden [3]bool
	for _, item := range v.Get("hide").List(maxConditions) {
		hidden[condition.Choose(item, "metrics", "notices", "ghosts")] = true
	}
	for i, entry := range v.Get("condition").List(maxConditions) {
		c := Condition{entry.Get("name").Text(""), condition.Read(entry), entry.Get("world").Text(""), readParameters(entry.Get("parameters"))}
		c.Settings.HideMetrics, c.Settings.HideNotices, c.Settings.HideGhosts = hidden[0], hidden[1], hidden[2]
		err := client.CheckConditions(c.Settings)
		switch {
		case c.Name == "" || slices.ContainsFunc(plan.Conditions, func(earlier Condition) bool { return earlier.Name == c.Name }):
			err = errors.New("it needs a name of its own")
		case c.World != "" && !v.Get("participants").Given():
			err = errors.New(`only a study takes its players from world to world; say how many make a group, as in "participants = 2"`)
		case err == nil && c.Settings.GetModel() != "":
			err = condition.Check(c.Settings, condition.Room{})
		}
		if err != nil {
			entry.Fail(fmt.Sprintf("condition %d, %q: %v", i+1, c.Name, err))
		}
		plan.Conditions = append(plan.Conditions, c)
	}
	if len(plan.Conditions) == 0 {
		v.Lacks("a [[condition]]")
	}
	plan.Design = readDesign(v, plan.Conditions)
	return plan
}
