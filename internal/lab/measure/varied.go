package measure

import (
	"html/template"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// estimate is a figure with its interval.
type estimate struct {
	Figure
	interval Interval
}

func (s Spread) median(scale Figure) estimate {
	return estimate{scale * s.P50, Interval{scale * s.Interval[0], scale * s.Interval[1]}}
}

// exactly is a figure that needs no interval, or has none.
func exactly[N ~int | ~float64](x N) estimate { return estimate{Figure(x), noInterval} }

// curve is a line through points, with a whisker for each interval.
type curve struct {
	colour color.NRGBA
	points [][2]estimate
	labels []string
}

// add leaves out a point that was not measured.
func (c *curve) add(x, y estimate, label string) {
	if x.Measured() && y.Measured() {
		c.points, c.labels = append(c.points, [2]estimate{x, y}), append(c.labels, label)
	}
}

// draw returns the highest point.
func (c *curve) draw(p *plot.Plot) (top float64) {
	var line plotter.XYs
	for _, point := range c.points {
		x, y := float64(point[0].Figure), float64(point[1].Figure)
		line, top = append(line, plotter.XY{X: x, Y: y}), max(top, y)
		if across := point[0].interval; across[0].Measured() {
			addLine(p, faded(c.colour, 0x90), 1.2, plotter.XY{X: float64(across[0]), Y: y}, plotter.XY{X: float64(across[1]), Y: y})
		}
		if up := point[1].interval; up[0].Measured() {
			addLine(p, faded(c.colour, 0x90), 1.2, plotter.XY{X: x, Y: float64(up[0])}, plotter.XY{X: x, Y: float64(up[1])})
		}
	}
	if len(line) == 0 {
		return 0
	}
	addLine(p, c.colour, 2, line...)
	addDots(p, c.colour, 3, draw.CircleGlyph{}, line...)
	p.Add(&plotter.Labels{XYs: line, Labels: c.labels, TextStyle: slices.Repeat([]text.Style{p.X.Label.TextStyle}, len(line)), Offset: vg.Point{X: 12, Y: 4}})
	return top
}

// headroom is how far above the highest point a plot goes, at most. The interval of two repeats could otherwise flatten every line.
const headroom = 1.5

// variedPlots show free play under each value of the varied setting, with a line for each model.
func variedPlots(varied Varied, models []modelView) (plots []sweepPlot) {
	if len(varied.Values) == 0 {
		return nil
	}
	chart := func(xLabel, yLabel string, add func(*curve, modelView)) *plot.Plot {
		p, top := newChart(xLabel, yLabel), 0.0
		for i := 0; i < len(models); {
			c := curve{colour: models[i].colour}
			for name := models[i].Model; i < len(models) && models[i].Model == name; i++ {
				add(&c, models[i])
			}
			top = max(top, c.draw(p))
		}
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, max(p.X.Max*1.1, 1), 0, max(min(p.Y.Max*1.12, top*headroom), 1)
		return p
	}
	against := func(yLabel string, y func(modelView) estimate) template.HTML {
		return inline(chart("traffic up, kbit/s a player", yLabel, func(c *curve, m modelView) { c.add(estimate{m.Up, m.UpInterval}, y(m), m.Value) }), chartHeight)
	}
	along := func(y func(modelView) estimate) template.HTML {
		p := chart(varied.Name, "ms, median", func(c *curve, m modelView) {
			for i, value := range varied.Values {
				// A model that has no use for the setting is level.
				if m.Value == value || m.Value == "" {
					c.add(exactly(i), y(m), "")
				}
			}
		})
		var ticks plot.ConstantTicks
		for i, value := range varied.Values {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: value})
		}
		p.X.Tick.Marker, p.X.Min, p.X.Max = ticks, -0.3, float64(len(ticks))-0.7
		return inline(p, chartHeight)
	}
	return []sweepPlot{
		{"Traffic against error", "each point has its value beside it", against("error, cm, median", func(m modelView) estimate { return m.Error.median(100) })},
		{"Traffic against the largest errors", "", against("error, cm, p99", func(m modelView) estimate { return exactly(100 * m.Error.P99) })},
		{"A grab, at the doer", "", along(func(m modelView) estimate { return m.Act("grab").Own.median(1) })},
		{"A grab, at the others", "", along(func(m modelView) estimate { return m.Act("grab").Others.median(1) })},
	}
}
