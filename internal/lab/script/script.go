// Package script steps a world with seeded players and no network. The players
// know no world: they do what its view offers. The same seed gives the same
// inputs on every machine, because all that they decide is in whole numbers.
package script

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// lookEvery is how many ticks pass between the players' looks at the world, and their inputs.
const lookEvery = 4

// Setting is a value for one of the settings that a world's view lists.
type Setting struct {
	Name  string
	Value float64
}

// Options say who plays, and under which settings.
type Options struct {
	Players  int
	Seed     uint64
	Settings []Setting
}

// Run is a world and its players.
type Run struct {
	// State may be replaced by an equal one between steps.
	State *scene.State
	// Spent is the time that the state's steps have taken, without the players'.
	Spent time.Duration

	random  *rand.PCG
	players []*player
	view    view.View
	frame   []*pb.OrderedInput
}

// Start returns a run at tick 0. It fails if the world does not allow a setting.
func Start(world *scene.World, o Options) (*Run, error) {
	r := &Run{State: scene.NewState(world), random: rand.NewPCG(o.Seed, 0)}
	r.State.View(&r.view)
	for i := range max(o.Players, 1) {
		p := &player{run: r, id: view.PlayerID(i + 1)}
		r.players = append(r.players, p)
		p.join()
	}
	for _, s := range o.Settings {
		if err := check(world, r.view.Settings, s); err != nil {
			return nil, err
		}
		r.players[0].send(&pb.Input{Action: &pb.Input_Setting{Setting: &pb.Setting{Name: s.Name, Thousandths: int64(math.Round(s.Value * 1000))}}})
	}
	if len(o.Settings) > 0 {
		// So that the world starts as it would with these settings in its file.
		r.players[0].send(&pb.Input{Action: &pb.Input_Command{Command: &pb.Command{Name: "reset"}}})
	}
	return r, nil
}

func check(world *scene.World, offered []view.Setting, s Setting) error {
	var names []string
	for _, o := range offered {
		if names = append(names, o.Name); o.Name != s.Name {
			continue
		}
		if s.Value >= o.Min && s.Value <= o.Max && (o.Step < 1 || s.Value == math.Round(s.Value)) {
			return nil
		}
		kind, choices := "a number", ""
		if o.Step >= 1 {
			kind = "a whole number"
		}
		if len(o.Choices) > 0 {
			choices = " (" + strings.Join(o.Choices, ", ") + ")"
		}
		return fmt.Errorf("%s is %.12g; it must be %s from %g to %g%s", s.Name, s.Value, kind, o.Min, o.Max, choices)
	}
	if len(names) == 0 {
		return fmt.Errorf("the world %s has no setting %q; only an arena has settings", world.Name(), s.Name)
	}
	return fmt.Errorf("the world %s has no setting %q; it has %s", world.Name(), s.Name, strings.Join(names, ", "))
}

// Step lets the players act, advances one tick, and returns what happened.
func (r *Run) Step() []view.Event {
	if tick := r.State.Tick(); tick > 0 && tick%lookEvery == 0 {
		r.State.View(&r.view)
		for _, p := range r.players {
			p.act()
		}
	}
	start := time.Now()
	events := r.State.Step(r.frame)
	r.Spent += time.Since(start)
	r.frame = r.frame[:0]
	return events
}

// between returns a number from low to high.
func (r *Run) between(low, high int32) int32 {
	return low + int32(r.random.Uint64()%uint64(high-low+1))
}

// Modes returns every combination of the choices that a world offers, or none if it has none.
func Modes(world *scene.World) [][]Setting {
	var v view.View
	scene.NewState(world).View(&v)
	modes := [][]Setting{nil}
	for _, s := range v.Settings {
		if len(s.Choices) == 0 {
			continue
		}
		var more [][]Setting
		for _, mode := range modes {
			for i := range s.Choices {
				more = append(more, append(slices.Clip(mode), Setting{s.Name, float64(i)}))
			}
		}
		modes = more
	}
	if len(modes) == 1 {
		return nil
	}
	return modes
}
