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
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	version          = 1
	maxConditions    = 64
	maxBytes         = 512 << 10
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

// check refuses a setting that would have no effect under a model, in an arena or another world.
func (c Condition) check(name string, arena bool) error {
	m, s := model.Named(name), c.Settings
	if m.Owned && arena {
		return fmt.Errorf("an arena's balls have no owners, so it cannot run the model %s; choose another model or world", m.Name)
	}
	twines := s.GetSending() == pb.Sending_SENDING_TWINES
	for _, setting := range []struct {
		name        string
		given, used bool
		needs       string
	}{
		{"delay", s.GetDelayUs() != 0, m.Delayed(), "synchronous or relay-held; to slow another, give a latency"},
		{"acknowledged", s.GetAcknowledged(), m.Turns, "total"},
		{"time_to_act", s.GetActUs() != 0, m.Turns && s.GetAcknowledged(), "total, with acknowledged = true"},
		{"rate_hz", s.GetRateHz() != 0, m.Owned && !m.Predicts, "eventual"},
		{"threshold_mm", s.GetThresholdMm() != 0, m.Predicts, "predicted"},
		{"heartbeat", s.GetHeartbeatUs() != 0, m.Predicts, "predicted"},
		{"sending", s.GetSending() != 0, m.Predicts, "predicted"},
		{"second_order", s.GetSecondOrder(), m.Predicts && !twines, "predicted, sending states or destinations"},
		{"convergence", s.GetConvergence() != 0, m.Predicts && !twines, "predicted, sending states or destinations"},
	} {
		if setting.given && !setting.used {
			return fmt.Errorf("%s would have no effect under %s: it needs the model %s", setting.name, m.Name, setting.needs)
		}
	}
	return nil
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
	Name         string    `toml:"name"`
	Model        string    `toml:"model"`
	Delay        *duration `toml:"delay"`
	Latency      duration  `toml:"latency"`
	Jitter       duration  `toml:"jitter"`
	LossPercent  float64   `toml:"loss_percent"`
	Acknowledged bool      `toml:"acknowledged"`
	TimeToAct    duration  `toml:"time_to_act"`
	RateHz       *uint32   `toml:"rate_hz"`
	SecondOrder  bool      `toml:"second_order"`
	ThresholdMM  *uint32   `toml:"threshold_mm"`
	Heartbeat    *duration `toml:"heartbeat"`
	Convergence  string    `toml:"convergence"`
	Sending      string    `toml:"sending"`
}

// duration is a struct so that a bare number, whose unit nobody knows, is refused.
type duration struct{ time.Duration }

func (d *duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = time.ParseDuration(strings.NewReplacer(" ", "", "min", "m").Replace(string(text)))
	if err != nil || d.Duration < 0 {
		return fmt.Errorf(`%.20q is not a length of time; write one with its unit, such as "65ms"`, text)
	}
	if d.Duration%time.Microsecond != 0 {
		return fmt.Errorf("%.20q is finer than a microsecond", text)
	}
	return nil
}

// micros takes a length that was not given as 0.
func (d *duration) micros() uint32 {
	if d == nil {
		return 0
	}
	return uint32(min(d.Microseconds(), math.MaxUint32))
}

// Load reads an experiment. A world file that it names is found from the experiment's folder.
func Load(path string) (*Plan, error) {
	plan, err := table.Load(path, Parse)
	if err == nil && !slices.Contains(scene.Builtin(), plan.World) && !filepath.IsAbs(plan.World) {
		plan.World = filepath.Join(filepath.Dir(path), plan.World)
	}
	return plan, err
}

// CheckWorld refuses a plan whose world cannot be loaded, or cannot run one of its conditions.
func (p *Plan) CheckWorld() error {
	world, err := scene.Load(p.World)
	if err != nil {
		return err
	}
	var v view.View
	scene.NewState(world).View(&v)
	for _, c := range p.Conditions {
		if name := c.Settings.GetModel(); name != "" {
			if err := c.check(name, v.Regions); err != nil {
				return fmt.Errorf("condition %q: %w", c.Name, err)
			}
		}
	}
	return nil
}

// Parse reads an experiment's text.
func Parse(text string) (*Plan, error) {
	if len(text) > maxBytes {
		return nil, fmt.Errorf("an experiment is at most %d KiB", maxBytes>>10)
	}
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
		if err == nil && c.Model != "" {
			err = Condition{c.Name, settings}.check(c.Model, false)
		}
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
	// A room takes 0 as the default of these, which is not what was asked for.
	switch {
	case c.Delay != nil && c.Delay.Duration == 0:
		return nil, errors.New(`the delay is 0 ms, and must be from 20 to 250; for no delay at all, use model = "total"`)
	case c.RateHz != nil && *c.RateHz == 0, c.ThresholdMM != nil && *c.ThresholdMM == 0, c.Heartbeat != nil && c.Heartbeat.Duration == 0:
		return nil, errors.New("rate_hz, threshold_mm and heartbeat cannot be 0; leave one out to have its default")
	}
	loss := uint32(math.Round(1e4 * c.LossPercent))
	settings := &pb.Conditions{
		Model: c.Model, DelayUs: c.Delay.micros(), LatencyUs: c.Latency.micros(), JitterUs: c.Jitter.micros(), LossPermille: loss / 1000, LossPpm: loss % 1000,
		Acknowledged: c.Acknowledged, ActUs: c.TimeToAct.micros(), RateHz: *cmp.Or(c.RateHz, new(uint32)),
		SecondOrder: c.SecondOrder, ThresholdMm: *cmp.Or(c.ThresholdMM, new(uint32)), HeartbeatUs: c.Heartbeat.micros(),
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
