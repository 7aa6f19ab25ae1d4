package measure

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/tandem-vr/tandem/net/relay"
)

// comparison is the report's part on the tasks.
type comparison struct {
	// Added is the least latency of the sweep, which the tables are for.
	Added  float64
	Tables []taskTable
	Sweeps []sweepPlot
	// Losses are sentences on where another model beat the default.
	Losses     []string
	HasDefault bool
}

type taskTable struct {
	Name, Success string
	Rows          []taskRow
}

type taskRow struct {
	*Task
	Model  string
	Colour template.CSS
}

type sweepPlot struct {
	Title string
	Plot  template.HTML
}

// yardstick is one way to compare models. Less is better, and a gap under noise means nothing.
type yardstick struct {
	title, unit string
	noise       float64
	of          func(*Task) float64
}

var yardsticks = []yardstick{
	{"Response at the player who acts", "ms", 8, func(t *Task) float64 { return t.Response.P50 }},
	{"Time until the other sees it", "ms", 8, func(t *Task) float64 { return t.Remote.P50 }},
	{"Skew", "ms", 8, func(t *Task) float64 { return t.Skew.P50 }},
	{"Disagreement, p99", "cm", 2, func(t *Task) float64 { return 100 * t.Disagreement.P99 }},
	{"Trials that fail or conflict", "%", 15, func(t *Task) float64 {
		return 100 * float64(max(t.Trials-t.Successes, min(t.Conflicts, t.Trials))) / float64(max(t.Trials, 1))
	}},
	{"Traffic up", "kbit/s", 2, func(t *Task) float64 { return t.Up }},
}

// mean averages a yardstick over the course's tasks at one added latency.
func (y yardstick) mean(tasks []Task, added float64) (mean float64, ok bool) {
	count := 0.0
	for i := range tasks {
		if t := &tasks[i]; t.Added == added && t.Task != crowdTask {
			mean, count = mean+y.of(t), count+1
		}
	}
	return mean / max(count, 1), count > 0
}

func compare(models []modelView) *comparison {
	var added []float64
	var names []string
	for _, m := range models {
		for _, t := range m.Tasks {
			if !slices.Contains(names, t.Task) {
				names = append(names, t.Task)
			}
			if t.Task != crowdTask {
				added = append(added, t.Added)
			}
		}
	}
	if slices.Sort(added); len(added) == 0 {
		return nil
	}
	added = slices.Compact(added)
	c := &comparison{Added: added[0]}
	for _, name := range names {
		table, at := taskTable{Name: name}, added[0]
		if name == crowdTask {
			at = 0
		}
		for _, m := range models {
			if t := findTask(m.Tasks, name, at); t != nil {
				table.Success, table.Rows = t.Success, append(table.Rows, taskRow{t, m.Model, m.Colour})
			}
		}
		c.Tables = append(c.Tables, table)
	}
	ours := slices.IndexFunc(models, func(m modelView) bool { return m.Model == relay.Synchronous })
	c.HasDefault = ours >= 0 && len(models) > 1
	for _, y := range yardsticks {
		if len(added) > 1 {
			c.Sweeps = append(c.Sweeps, sweepPlot{y.title, y.plot(models, added)})
		}
		if c.HasDefault {
			c.Losses = append(c.Losses, y.losses(models[ours], models, added)...)
		}
	}
	return c
}

// losses names the models that beat ours clearly, at the least latency at which any does.
func (y yardstick) losses(ours modelView, models []modelView, added []float64) []string {
	for _, at := range added {
		own, ok := y.mean(ours.Tasks, at)
		var winners []string
		for _, m := range models {
			if theirs, measured := y.mean(m.Tasks, at); ok && measured && theirs < own-max(y.noise, own/10) {
				winners = append(winners, fmt.Sprintf("%.0f for %s", theirs, m.Model))
			}
		}
		if len(winners) > 0 {
			return []string{fmt.Sprintf("%s, with %g ms added: %.0f %s, against %s.", y.title, at, own, y.unit, strings.Join(winners, ", "))}
		}
	}
	return nil
}

func (y yardstick) plot(models []modelView, added []float64) template.HTML {
	p := newChart("latency added to each last hop, ms", y.unit)
	for _, m := range slices.Backward(models) {
		var points plotter.XYs
		for _, at := range added {
			if mean, ok := y.mean(m.Tasks, at); ok {
				points = append(points, plotter.XY{X: at, Y: mean})
			}
		}
		if len(points) > 0 {
			addLine(p, m.colour, 2, points...)
			addDots(p, m.colour, 3, draw.CircleGlyph{}, points...)
		}
	}
	p.Y.Min, p.Y.Max = 0, max(p.Y.Max*1.08, y.noise)
	return inline(p, 200)
}
