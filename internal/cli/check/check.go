// Package check says what was understood of a file that someone brought.
package check

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/format/motion"
	"github.com/tandem-vr/tandem/internal/format/netfile"
	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/internal/lab/experiment"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/modelfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// Layouts are what the user has said of a trace, or of a motion file.
type Layouts struct {
	Trace  table.Layout
	Motion motion.Layout
}

// File reads a file of a kind, or of whichever it looks like if kind is empty, and describes it in JSON.
func File(path, kind string, layouts Layouts) ([]byte, error) {
	for named, given := range map[string]bool{"trace": layouts.Trace.Given(), "motion": layouts.Motion.Given() || layouts.Motion.Origin != nil} {
		if given && cmp.Or(kind, named) != named {
			return nil, errors.New("a file is of one kind; give only the options of that kind")
		} else if given {
			kind = named
		}
	}
	if kind == "" && (strings.EqualFold(filepath.Ext(path), ".toml") || slices.Contains(scene.Builtin(), path)) {
		kind = "world"
		if isExperiment, _ := table.Load(path, hasConditions); isExperiment {
			kind = "experiment"
		}
	}
	if kind == "" && (slices.Contains(modelfile.Extensions, strings.ToLower(filepath.Ext(path))) || modelfile.Unreadable(path, nil) != nil) {
		kind = "model"
	}
	switch kind {
	case "model":
		return describeModel(path)
	case "":
		return table.Load(path, layouts.describeTable)
	case "topology":
		return table.Load(path, describeTopology)
	case "trace":
		return table.Load(path, layouts.describeTrace)
	case "motion":
		return table.Load(path, layouts.describeMotion)
	case "world":
		return describeWorld(path)
	case "experiment":
		return describeExperiment(path)
	}
	return nil, fmt.Errorf("there is no kind of file %q; choose topology, trace, motion, model, world or experiment", kind)
}

func (l Layouts) describeTable(text string) ([]byte, error) {
	topology, trace, recording := netfile.ScoreTopology(text), netfile.ScoreTrace(text), motion.Score(text)
	switch max(topology, trace, recording) {
	case 0:
		if columns := table.DescribeColumns(text); columns != "" {
			return nil, fmt.Errorf("cannot tell what kind of file this is; %s; say which is which, as in --trace-columns t_ms=1,rtt_ms=2, "+
				"or name the kind with --as to see what it lacks", columns)
		}
		return nil, errors.New("cannot tell what kind of file this is; name the kind with --as to see what it lacks")
	case trace:
		return l.describeTrace(text)
	case topology:
		return describeTopology(text)
	}
	return l.describeMotion(text)
}

func ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func describeTopology(text string) ([]byte, error) {
	t, err := netfile.ParseTopology(text)
	if err != nil {
		return nil, err
	}
	paths := map[string]map[string]float64{}
	for _, a := range t.Sites() {
		paths[a] = map[string]float64{}
		for _, b := range t.Sites() {
			if a != b {
				paths[a][b] = ms(t.OneWay(a, b))
			}
		}
	}
	return json.Marshal(struct {
		Kind   string                        `json:"kind"`
		Sites  []string                      `json:"sites"`
		Links  int                           `json:"links"`
		OneWay map[string]map[string]float64 `json:"one_way_ms"`
	}{"topology", t.Sites(), len(t.Links()), paths})
}

type delays struct {
	Min float64 `json:"min"`
	P50 float64 `json:"p50"`
	P99 float64 `json:"p99"`
	Max float64 `json:"max"`
}

func (l Layouts) describeTrace(text string) ([]byte, error) {
	trace, err := netfile.ParseTrace(text, l.Trace)
	if err != nil {
		return nil, err
	}
	var sorted []time.Duration
	for _, sample := range trace.Samples {
		sorted = append(sorted, sample.OneWay)
	}
	slices.Sort(sorted)
	over := func(legs float64) delays {
		at := func(share float64) float64 {
			return legs * ms(sorted[max(int(math.Ceil(share*float64(len(sorted))))-1, 0)])
		}
		return delays{at(0), at(0.5), at(0.99), at(1)}
	}
	return json.Marshal(struct {
		Kind      string  `json:"kind"`
		Samples   int     `json:"samples"`
		Lost      int     `json:"lost"`
		Seconds   float64 `json:"duration_s"`
		OneWay    delays  `json:"one_way_ms"`
		RoundTrip delays  `json:"rtt_ms"`
	}{"trace", len(sorted), trace.Lost, seconds(trace.Samples[len(sorted)-1].At), over(1), over(2)})
}

func seconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1e6 }

// part sums up a head or a hand over the samples in which it is tracked.
type part struct {
	Tracked int        `json:"tracked"`
	Mean    [3]float64 `json:"mean_position_m"`
	// First is x, y, z and w.
	First [4]float32 `json:"first_rotation"`
}

func describePart(rigs []view.Rig, pick func(view.Rig) view.Hand) part {
	var p part
	for _, rig := range rigs {
		hand := pick(rig)
		if !hand.Tracked {
			continue
		}
		if p.Tracked++; p.Tracked == 1 {
			p.First = hand.Rotation.V.Vec4(hand.Rotation.W)
		}
		for axis, metres := range hand.Position {
			p.Mean[axis] += float64(metres)
		}
	}
	for axis, sum := range p.Mean {
		p.Mean[axis] = math.Round(sum/float64(max(p.Tracked, 1))*1e4) / 1e4
	}
	return p
}

func (l Layouts) describeMotion(text string) ([]byte, error) {
	r, err := motion.Parse(text, l.Motion)
	if err != nil {
		return nil, err
	}
	var rate float64
	if r.Length() > 0 {
		rate = math.Round(10*float64(len(r.Times)-1)/r.Length().Seconds()) / 10
	}
	return json.Marshal(struct {
		Kind    string  `json:"kind"`
		Samples int     `json:"samples"`
		Seconds float64 `json:"duration_s"`
		Rate    float64 `json:"rate_hz"`
		Head    part    `json:"head"`
		Left    part    `json:"left"`
		Right   part    `json:"right"`
	}{
		"motion", len(r.Times), seconds(r.Length()), rate,
		describePart(r.Rigs, func(rig view.Rig) view.Hand { return view.Hand{Pose: rig.Head, Tracked: true} }),
		describePart(r.Rigs, func(rig view.Rig) view.Hand { return rig.Hands[view.Left] }),
		describePart(r.Rigs, func(rig view.Rig) view.Hand { return rig.Hands[view.Right] }),
	})
}

func describeModel(path string) ([]byte, error) {
	m, err := modelfile.Load(path)
	if err != nil {
		return nil, err
	}
	// Most files hold 32-bit numbers, so further digits would be noise.
	size := m.Size()
	return json.Marshal(struct {
		Triangles int        `json:"triangles"`
		Size      [3]float32 `json:"size"`
		Area      float32    `json:"area"`
		Materials int        `json:"materials"`
		Textures  int        `json:"textures"`
		Warnings  []string   `json:"warnings"`
	}{len(m.Triangles), [3]float32{float32(size[0]), float32(size[1]), float32(size[2])}, float32(m.Area()), len(m.Materials), len(m.Pictures), append([]string{}, m.Warnings...)})
}

func describeWorld(path string) ([]byte, error) {
	world, err := scene.Load(path)
	if err != nil {
		return nil, err
	}
	var v view.View
	scene.NewState(world).View(&v)
	things, steps := []string{}, []string{}
	for _, thing := range v.Things {
		things = append(things, thing.Name)
	}
	for _, row := range v.Board.Rows {
		if row.Mark != view.Unmarked {
			steps = append(steps, row.Text)
		}
	}
	return json.Marshal(struct {
		Kind     string   `json:"kind"`
		Title    string   `json:"title"`
		Summary  string   `json:"summary"`
		Scenery  int      `json:"scenery"`
		Things   []string `json:"things"`
		Steps    []string `json:"steps"`
		Warnings []string `json:"warnings,omitempty"`
	}{"world", world.Title(), world.Summary(), len(world.Stage().Scenery), things, steps, world.Warnings()})
}

func hasConditions(text string) (bool, error) { return strings.Contains(text, "[[condition]]"), nil }

func describeExperiment(path string) ([]byte, error) {
	plan, err := experiment.Load(path)
	if err != nil {
		return nil, err
	}
	if err := plan.CheckWorld(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	orders := make([][]string, plan.Orders())
	for row := range orders {
		for _, condition := range plan.Order(row + 1) {
			orders[row] = append(orders[row], condition.Name)
		}
	}
	return json.Marshal(struct {
		Kind   string     `json:"kind"`
		Title  string     `json:"title"`
		World  string     `json:"world"`
		Limit  float64    `json:"time_limit_s"`
		Orders [][]string `json:"orders"`
	}{"experiment", plan.Title, plan.World, seconds(plan.TimeLimit), orders})
}
