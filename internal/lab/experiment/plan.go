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

	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/internal/format/tomltree"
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
	if plan.TimeLimit = duration(v.Get("time_limit"), defaultTimeLimit); plan.TimeLimit < time.Second {
		v.Get("time_limit").Fail("time_limit must be at least 1s")
	}
	var hidden [3]bool
	for _, item := range v.Get("hide").List(maxConditions) {
		hidden[choose(item, "metrics", "notices", "ghosts")] = true
	}
	for i, entry := range v.Get("condition").List(maxConditions) {
		c := Condition{entry.Get("name").Text(""), readSettings(entry)}
		c.Settings.HideMetrics, c.Settings.HideNotices, c.Settings.HideGhosts = hidden[0], hidden[1], hidden[2]
		err := client.CheckConditions(c.Settings)
		if c.Name == "" || slices.ContainsFunc(plan.Conditions, func(earlier Condition) bool { return earlier.Name == c.Name }) {
			err = errors.New("it needs a name of its own")
		} else if name := c.Settings.GetModel(); err == nil && name != "" {
			err = c.check(name, false)
		}
		if err != nil {
			entry.Fail(fmt.Sprintf("condition %d, %q: %v", i+1, c.Name, err))
		}
		plan.Conditions = append(plan.Conditions, c)
	}
	if len(plan.Conditions) == 0 {
		v.Lacks("a [[condition]]")
	}
	return plan
}

func readSettings(v *tomltree.Value) *pb.Conditions {
	micros := func(key string) uint32 { return uint32(min(duration(v.Get(key), 0).Microseconds(), math.MaxUint32)) }
	whole := func(key string) uint32 { return uint32(v.Get(key).Whole(0, 0, math.MaxInt32)) }
	ppm := uint32(math.Round(1e4 * v.Get("loss_percent").Number(0, 0, 100)))
	s := &pb.Conditions{
		Model: v.Get("model").Text(""), DelayUs: micros("delay"), LatencyUs: micros("latency"), JitterUs: micros("jitter"),
		LossPermille: ppm / 1000, LossPpm: ppm % 1000,
		Acknowledged: v.Get("acknowledged").Bool(false), ActUs: micros("time_to_act"), RateHz: whole("rate_hz"),
		SecondOrder: v.Get("second_order").Bool(false), ThresholdMm: whole("threshold_mm"), HeartbeatUs: micros("heartbeat"),
		// The choices are in the order of their numbers on the wire.
		Convergence: pb.Convergence(choose(v.Get("convergence"), "linear", "snap", "curve")),
		Sending:     pb.Sending(choose(v.Get("sending"), "states", "destinations", "twines")),
	}
	// A room takes 0 as the default of these, which is not what was asked for.
	if delay := v.Get("delay"); delay.Given() && s.GetDelayUs() == 0 {
		delay.Fail(`the delay is 0 ms, and must be from 20 to 250; for no delay at all, use model = "total"`)
	}
	for i, value := range []uint32{s.GetRateHz(), s.GetThresholdMm(), s.GetHeartbeatUs()} {
		if given := v.Get([]string{"rate_hz", "threshold_mm", "heartbeat"}[i]); given.Given() && value == 0 {
			given.Fail(given.Key() + " cannot be 0; leave it out to have its default")
		}
	}
	return s
}

// duration refuses a bare number, whose unit nobody knows.
func duration(v *tomltree.Value, fallback time.Duration) time.Duration {
	if !v.Given() {
		return fallback
	}
	shown, text := v.Key(), ""
	if v.IsText() {
		shown, text = v.Text(""), v.Text("")
	}
	d, err := time.ParseDuration(strings.NewReplacer(" ", "", "min", "m").Replace(text))
	if err != nil || d < 0 {
		v.Fail(fmt.Sprintf(`%.20q is not a length of time; write one with its unit, such as "65ms"`, shown))
	} else if d%time.Microsecond != 0 {
		v.Fail(fmt.Sprintf("%.20q is finer than a microsecond", shown))
	}
	return max(d, 0)
}

// choose returns a value's place among the choices. No value, or an empty one, is the first.
func choose(v *tomltree.Value, choices ...string) int {
	if v.Text("") == "" {
		return 0
	}
	return v.Choice(0, choices...)
}
