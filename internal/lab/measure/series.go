package measure

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/lab/condition"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// Varied is a setting, and the values that it takes in turn.
type Varied struct {
	Name   string
	Values []string
}

// series is one model with one value of the varied setting, and its repeats.
type series struct {
	// model is empty for a room's own. value is empty if nothing is varied, or the model has no use for it.
	model, value string
	named        map[string]string
	settings     *pb.Conditions
	runs         []*run
	tasks        []*trials
}

func (s *series) label(c Config) string {
	name := s.model
	if len(s.runs) > 0 {
		name = s.runs[0].model
	}
	if name = cmp.Or(name, "the room"); s.value != "" {
		return fmt.Sprintf("%s, %s %s", name, c.Varied.Name, s.value)
	}
	return name
}

// Check refuses a setting that is out of range, that none of the models uses, or that one cannot carry out.
func (c Config) Check() error {
	_, err := c.series()
	return err
}

// series gives each model those of the settings that it uses.
func (c Config) series() (all []*series, err error) {
	room := condition.Room{Delay: c.Delay}
	if len(c.Invites) > 0 {
		room.Delay = 0
	} else if room.Arena, err = IsArena(c.World); err != nil {
		return nil, err
	}
	if _, both := c.Settings[c.Varied.Name]; both {
		return nil, fmt.Errorf("%s is both set and swept; give it once", c.Varied.Name)
	}
	models, choices, used, unused := c.Models, c.Varied.Values, map[string]bool{}, map[string]error{}
	if len(models) == 0 {
		models = []string{""}
	}
	if len(choices) == 0 {
		choices = []string{""}
	}
	for _, model := range models {
		for _, value := range choices {
			s := &series{model: model, named: map[string]string{}}
			if maps.Copy(s.named, c.Settings); value != "" {
				s.named[c.Varied.Name] = value
			}
			if err := s.choose(room, unused); err != nil {
				return nil, err
			}
			for name := range s.named {
				used[name] = true
			}
			if s.value = s.named[c.Varied.Name]; !slices.ContainsFunc(all, func(t *series) bool { return t.model == model && t.value == s.value }) {
				all = append(all, s)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unused)) {
		if !used[name] {
			return nil, unused[name]
		}
	}
	return all, nil
}

// choose drops the settings that the model has no use for, and notes why.
func (s *series) choose(room condition.Room, unused map[string]error) (err error) {
	if s.settings, err = condition.Parse(s.named); err != nil || s.model == "" {
		return err
	}
	for name := range s.named {
		if why := condition.Unused(name, s.settings, s.model); why != nil {
			unused[name] = why
			delete(s.named, name)
		}
	}
	if s.settings, err = condition.Parse(s.named); err != nil {
		return err
	}
	s.settings.Model = s.model
	return condition.Check(s.settings, room)
}

// IsArena reports whether a world is one, and so cannot run the owned models.
func IsArena(name string) (bool, error) {
	world, err := scene.Load(name)
	if err != nil {
		return false, err
	}
	var v view.View
	scene.NewState(world).View(&v)
	return v.Regions, nil
}

// apply has a player put the settings in force, unless they change nothing. It returns a way to put back what the room had.
func (s *series) apply(host *client.Client) (restore func(), err error) {
	status := host.Status()
	var v view.View
	host.View(&v)
	changesNothing := len(s.named) == 0 && cmp.Or(s.model, status.Model) == status.Model
	if changesNothing && s.model == "" {
		return func() {}, nil
	}
	if err := condition.Check(s.settings, condition.Room{Model: status.Model, Delay: status.SetDelay, Arena: v.Regions}); err != nil || changesNothing {
		return func() {}, err
	}
	if !status.Host {
		return nil, fmt.Errorf("the room runs %s, and only its host can change that or a setting; give the host's invite first", status.Model)
	}
	settings := proto.CloneOf(s.settings)
	settings.Model = cmp.Or(s.model, status.Model)
	// A room that does not take them back has lost this player, and nothing more can be done.
	restore = func() { _ = impose(host, cmp.Or(status.Conditions, new(pb.Conditions))) }
	if err := impose(host, settings); err != nil {
		restore()
		return nil, err
	}
	// Relays take a few round trips to learn that a path has become longer.
	time.Sleep(2 * condition.Longest(settings))
	return restore, nil
}

func impose(host *client.Client, settings *pb.Conditions) error {
	if err := host.SetConditions(settings); err != nil {
		return err
	}
	for start := time.Now(); !proto.Equal(cmp.Or(host.Status().Conditions, new(pb.Conditions)), settings); time.Sleep(samplePeriod) {
		if time.Since(start) > settleLimit {
			return errors.New("the room did not take the model and its settings")
		}
	}
	return nil
}

// pool returns the repeats as one long run.
func (s *series) pool() *run {
	first := s.runs[0]
	all := &run{model: first.model, arbiter: first.arbiter, delay: first.delay, players: first.players, lightInvites: first.lightInvites, light: first.light}
	for _, r := range s.runs {
		all.to, all.upBytes, all.downBytes = all.to+r.to-r.from, all.upBytes+r.upBytes, all.downBytes+r.downBytes
		all.events, all.links, all.grabs = append(all.events, r.events...), append(all.links, r.links...), all.grabs+r.grabs
		all.divergences, all.hashes.compared = all.divergences+r.divergences, all.hashes.compared+r.hashes.compared
		all.taken.Add(r.taken.Load())
	}
	return all
}

// spread sums up one kind of value over the repeats.
func (s *series) spread(of func(*run) sample) Spread {
	var samples []sample
	for _, r := range s.runs {
		samples = append(samples, of(r))
	}
	return pooled(samples)
}
