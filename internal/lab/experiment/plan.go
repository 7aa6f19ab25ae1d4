// Package experiment runs a room through a file of conditions, in a counterbalanced
// order, and keeps what each trial measured. The players may be people or bots.
package experiment

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

const (
	version          = 1
	maxConditions    = 64
	defaultTimeLimit = 10 * time.Minute
)

// Plan is an experiment's file.
type Plan struct {
	Title string
	// World is where bots play it. People play it in their room's world.
	World      string
	TimeLimit  time.Duration
	Record     bool
	Conditions []Condition
}

// Condition is one way for the room to be.
type Condition struct {
	Name     string
	Settings *pb.Conditions
}

type planFile struct {
	Version    int             `toml:"version"`
	Title      string          `toml:"title"`
	World      string          `toml:"world"`
	TimeLimit  duration        `toml:"time_limit"`
	Record     bool            `toml:"record"`
	Hide       []string        `toml:"hide"`
	Conditions []conditionFile `toml:"condition"`
}

type conditionFile struct {
	Name         string   `toml:"name"`
	Model        string   `toml:"model"`
	Delay        duration `toml:"delay"`
	Latency      duration `toml:"latency"`
	Jitter       duration `toml:"jitter"`
	LossPercent  float64  `toml:"loss_percent"`
	Acknowledged bool     `toml:"acknowledged"`
	TimeToAct    duration `toml:"time_to_act"`
	RateHz       uint32   `toml:"rate_hz"`
	SecondOrder  bool     `toml:"second_order"`
	ThresholdMM  uint32   `toml:"threshold_mm"`
	Heartbeat    duration `toml:"heartbeat"`
	Convergence  string   `toml:"convergence"`
	Sending      string   `toml:"sending"`
}

// duration is a struct so that a bare number, whose unit nobody knows, is refused.
type duration struct{ time.Duration }

func (d *duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = time.ParseDuration(strings.NewReplacer(" ", "", "min", "m").Replace(string(text)))
	if err != nil || d.Duration < 0 {
		return fmt.Errorf(`%.20q is not a length of time; write one with its unit, such as "65ms"`, text)
	}
	return nil
}

func (d duration) micros() uint32 { return uint32(min(d.Microseconds(), math.MaxUint32)) }

// Load reads an experiment. A world file that it names is found from the experiment's folder.
func Load(path string) (*Plan, error) {
	plan, err := table.Load(path, Parse)
	if err == nil && !slices.Contains(scene.Builtin(), plan.World) && !filepath.IsAbs(plan.World) {
		plan.World = filepath.Join(filepath.Dir(path), plan.World)
	}
	return plan, err
}

// Parse reads an experiment's text.
func Parse(text string) (*Plan, error) {
	f := planFile{World: "hangar", TimeLimit: duration{defaultTimeLimit}, Record: true}
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&f)
	unknown, malformed := new(toml.StrictMissingError), new(toml.DecodeError)
	switch {
	case f.Version > version:
		return nil, fmt.Errorf("this experiment is of version %d, and this Tandem reads up to version %d; update Tandem", f.Version, version)
	case errors.As(err, &unknown):
		line, _ := unknown.Errors[0].Position()
		return nil, table.Errorf(line, "an experiment has no setting %q", strings.Join(unknown.Errors[0].Key(), "."))
	case errors.As(err, &malformed):
		line, _ := malformed.Position()
		return nil, table.Errorf(line, "%s", strings.TrimPrefix(malformed.Error(), "toml: "))
	case err != nil:
		return nil, err
	case f.Version != version:
		return nil, fmt.Errorf(`an experiment must begin with "version = %d"`, version)
	case len(f.Conditions) == 0 || len(f.Conditions) > maxConditions:
		return nil, fmt.Errorf("an experiment needs from 1 to %d of [[condition]], and this has %d", maxConditions, len(f.Conditions))
	case f.TimeLimit.Duration < time.Second:
		return nil, errors.New("time_limit must be at least 1s")
	}
	return f.plan()
}

func (f *planFile) plan() (*Plan, error) {
	for _, hidden := range f.Hide {
		if _, err := choose("hide", hidden, "metrics", "notices", "ghosts"); err != nil {
			return nil, err
		}
	}
	plan := &Plan{Title: f.Title, World: f.World, TimeLimit: f.TimeLimit.Duration, Record: f.Record}
	for i, c := range f.Conditions {
		settings, err := c.settings()
		if c.Name == "" || slices.ContainsFunc(plan.Conditions, func(earlier Condition) bool { return earlier.Name == c.Name }) {
			err = errors.New("it needs a name of its own")
		}
		if err != nil {
			return nil, fmt.Errorf("condition %d, %q: %w", i+1, c.Name, err)
		}
		settings.HideMetrics, settings.HideNotices = slices.Contains(f.Hide, "metrics"), slices.Contains(f.Hide, "notices")
		settings.HideGhosts = slices.Contains(f.Hide, "ghosts")
		plan.Conditions = append(plan.Conditions, Condition{c.Name, settings})
	}
	return plan, nil
}

func (c conditionFile) settings() (*pb.Conditions, error) {
	// The choices are in the order of their numbers on the wire.
	convergence, err := choose("convergence", c.Convergence, "linear", "snap", "curve")
	if err != nil {
		return nil, err
	}
	sending, err := choose("sending", c.Sending, "states", "destinations", "twines")
	if err != nil {
		return nil, err
	}
	if !(c.LossPercent >= 0 && c.LossPercent <= 100) {
		return nil, fmt.Errorf("loss_percent is %v, which is no percentage", c.LossPercent)
	}
	settings := &pb.Conditions{
		Model: c.Model, DelayUs: c.Delay.micros(), LatencyUs: c.Latency.micros(), JitterUs: c.Jitter.micros(), LossPermille: uint32(math.Round(10 * c.LossPercent)),
		Acknowledged: c.Acknowledged, ActUs: c.TimeToAct.micros(), RateHz: c.RateHz,
		SecondOrder: c.SecondOrder, ThresholdMm: c.ThresholdMM, HeartbeatUs: c.Heartbeat.micros(),
		Convergence: pb.Convergence(convergence), Sending: pb.Sending(sending),
	}
	return settings, client.CheckConditions(settings)
}

// choose returns a value's place among the choices. No value is the first.
func choose(setting, value string, choices ...string) (int32, error) {
	if i := slices.Index(choices, value); i >= 0 || value == "" {
		return int32(max(i, 0)), nil
	}
	return 0, fmt.Errorf("%s cannot be %.20q; choose from %s", setting, value, strings.Join(choices, ", "))
}
