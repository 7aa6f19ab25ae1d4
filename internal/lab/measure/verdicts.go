package measure

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/internal/lab/measure/course"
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
	Label  string
	Colour template.CSS
}

type sweepPlot struct {
	Title, Note string
	Plot        template.HTML
}

// yardstick is one way to compare models. Less is better, and a gap under noise means nothing.
type yardstick struct {
	title, unit string
	noise       float64
	// of gives a value for each trial, or else for the whole repeat. It is nil for the share of trials that fail.
	of func(course.Figures) values
}

var yardsticks = []yardstick{
	{"Response at the player who acts", "ms", 8, response},
	{"Time until the other sees it", "ms", 8, remote},
	{"Skew", "ms", 8, skew},
	{"Largest disagreement in a trial", "cm", 2, func(f course.Figures) (v values) {
		for _, metres := range f.Worst {
			v = append(v, 100*metres)
		}
		return v
	}},
	{"Trials that fail", "%", 15, nil},
	{"Traffic up", "kbit/s", 2, trafficUp},
}

// mean averages a yardstick over the course's tasks at one added latency, and counts the values. Each task weighs
// the same. If one of them has no value, nothing is measured: a mean of the rest could not be compared.
func (y yardstick) mean(tasks []Task, added float64) (mean estimate, n int) {
	var groups []values
	for _, t := range tasks {
		if t.Added != added || t.Task == crowdTask {
			continue
		}
		group := append(make(values, t.Successes), slices.Repeat(values{100}, t.Trials-t.Successes)...)
		if y.of != nil {
			group = t.trials.all(y.of)
		}
		groups, n = append(groups, group), n+len(group)
	}
	if mean.Figure, mean.interval = meanOfMeans(groups...); y.of == nil && mean.Measured() {
		// Where no trial fails, t would give an interval of no width.
		shares := wilson(int(math.Round(float64(mean.Figure)/100*float64(n))), n)
		mean.interval = Interval{100 * shares[0], 100 * shares[1]}
	}
	return mean, n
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
				table.Success, table.Rows = t.Success, append(table.Rows, taskRow{t, m.Label, m.Colour})
			}
		}
		c.Tables = append(c.Tables, table)
	}
	ours := slices.IndexFunc(models, func(m modelView) bool { return m.Label == relay.Synchronous })
	c.HasDefault = ours >= 0 && len(models) > 1
	for _, y := range yardsticks {
		if len(added) > 1 {
			c.Sweeps = append(c.Sweeps, y.plot(models, added))
		}
		if c.HasDefault {
			c.Losses = append(c.Losses, y.losses(models[ours], models, added)...)
		}
	}
	return c
}

// losses names the models that beat ours clearly, at the least latency at which any does. Where both have intervals, those must not overlap.
func (y yardstick) losses(ours modelView, models []modelView, added []float64) []string {
	for _, at := range added {
		own, _ := y.mean(ours.Tasks, at)
		var winners []string
		for _, m := range models {
			theirs, _ := y.mean(m.Tasks, at)
			if overlap := theirs.interval[1] >= own.interval[0]; !overlap && theirs.Figure < own.Figure-max(Figure(y.noise), own.Figure/10) {
				winners = append(winners, fmt.Sprintf("%.0f for %s", theirs.Figure, m.Label))
			}
		}
		if len(winners) > 0 {
			return []string{fmt.Sprintf("%s, with %g ms added: %.0f %s, against %s.", y.title, at, own.Figure, y.unit, strings.Join(winners, "; "))}
		}
	}
	return nil
}

func (y yardstick) plot(models []modelView, added []float64) sweepPlot {
	p := newChart("latency added to each last hop, ms", y.unit)
	var counts []int
	var top float64
	for i, m := range slices.Backward(models) {
		c := curve{colour: m.colour}
		// Each model is set a little aside, so that its whiskers hide no other's.
		aside := (float64(i) - float64(len(models)-1)/2) * added[len(added)-1] / 120
		for _, at := range added {
			mean, n := y.mean(m.Tasks, at)
			counts = append(counts, n)
			c.add(exactly(at+aside), mean, "")
		}
		top = max(top, c.draw(p))
	}
	p.Y.Min, p.Y.Max = 0, max(min(p.Y.Max*1.08, top*headroom), y.noise)
	n := fmt.Sprint(slices.Min(counts))
	if most := slices.Max(counts); most > slices.Min(counts) {
		n = fmt.Sprint(n, " to ", most)
	}
	return sweepPlot{y.title, "n = " + n + " a point", inline(p, 200)}
}
