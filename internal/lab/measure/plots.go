package measure

import (
	"html/template"
	"image/color"
	"math"
	"strconv"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const chartHeight vg.Length = 240

// sitePlot shows, for each receiving site, when events arrived and when they were handled.
func sitePlot(sites []siteRow, delay, most float64, c color.NRGBA) template.HTML {
	p := newChart("ms after the event was made", "")
	var ticks plot.ConstantTicks
	for i, site := range sites {
		y := float64(len(sites) - 1 - i)
		ticks = append(ticks, plot.Tick{Value: y, Label: site.Name})
		for _, series := range []struct {
			values values
			colour color.NRGBA
			y      float64
		}{{site.timings.received, slate, y + 0.13}, {site.timings.applied, c, y - 0.13}} {
			if len(series.values) == 0 {
				continue
			}
			span := func(low, high float64) plotter.XYs {
				return plotter.XYs{{X: series.values.at(low), Y: series.y}, {X: series.values.at(high), Y: series.y}}
			}
			addLine(p, faded(series.colour, 0x90), 1.4, span(0.01, 0.99)...)
			addLine(p, faded(series.colour, 0x90), 5, span(0.25, 0.75)...)
			addDots(p, series.colour, 3.4, draw.CircleGlyph{}, span(0.5, 0.5)[0])
		}
	}
	p.Y.Tick.Marker, p.Y.Min, p.Y.Max = ticks, -0.6, float64(len(sites))-0.4
	addGuide(p, plotter.XY{X: delay, Y: p.Y.Min}, plotter.XY{X: delay, Y: p.Y.Max})
	p.X.Min, p.X.Max = 0, most
	return inline(p, vg.Length(48+26*max(len(sites), 2)))
}

// skewPlot shows the share of events whose skew was within each value. Models can differ
// a hundredfold, so the scale is logarithmic.
func skewPlot(models []modelView) template.HTML {
	const least = 0.01
	p := newChart("skew, ms", "% of acts within")
	most := 10.0
	for _, m := range models {
		var curve plotter.XYs
		for share := 0.0; share < 0.9995 && len(m.timings.skew) > 0; share += min(0.01, (1-share)/4) {
			curve = append(curve, plotter.XY{X: max(m.timings.skew.at(share), least), Y: 100 * share})
		}
		if len(curve) > 0 {
			addLine(p, m.colour, 2, curve...)
			addDots(p, m.colour, 3.4, draw.CircleGlyph{}, plotter.XY{X: max(m.timings.skew.at(0.99), least), Y: 99})
			most = max(most, curve[len(curve)-1].X)
		}
	}
	var ticks plot.ConstantTicks
	for decade := least; decade < 10*most; decade *= 10 {
		ticks = append(ticks, plot.Tick{Value: decade, Label: strconv.FormatFloat(rounded(decade), 'f', -1, 64)})
	}
	p.X.Scale, p.X.Tick.Marker, p.X.Min, p.X.Max = plot.LogScale{}, ticks, least, ticks[len(ticks)-1].Value
	p.Y.Min, p.Y.Max = 0, 100
	return inline(p, chartHeight)
}

// timePlot shows latency through each run, so that one stall can be told from a steady tail.
func timePlot(models []modelView, kind string) template.HTML {
	const slots = 40
	p := newChart("seconds into the run", "latency, ms")
	for _, m := range models {
		var latencies [slots]values
		run := m.first
		width := (run.to-run.from)/slots + 1
		for _, e := range run.events {
			for _, d := range e.deliveries {
				if slot := &latencies[(e.made-run.from)/width]; e.kind == kind && d.receiver != e.sender {
					*slot = append(*slot, ms(d.applied-e.made))
				}
			}
		}
		var middle, tail plotter.XYs
		for i, slot := range latencies {
			if x := (width*time.Duration(i) + width/2).Seconds(); len(slot) > 0 {
				middle, tail = append(middle, plotter.XY{X: x, Y: slot.sorted().at(0.5)}), append(tail, plotter.XY{X: x, Y: slot.at(0.99)})
			}
		}
		addGuide(p, plotter.XY{X: 0, Y: m.Delay}, plotter.XY{X: (run.to - run.from).Seconds(), Y: m.Delay})
		if len(middle) > 0 {
			addLine(p, faded(m.colour, 0x80), 1, tail...)
			addLine(p, m.colour, 2, middle...)
		}
	}
	p.Y.Min, p.Y.Max = math.Floor(p.Y.Min-1), math.Ceil(p.Y.Max+1)
	return inline(p, chartHeight)
}

// pairPlot shows what each pair of relays adds to its shortest path.
func pairPlot(pairs []Pair, published []publishedRow, c color.NRGBA) template.HTML {
	p := newChart("shortest path, ms", "median pose delay over the path, ms")
	var ours, theirs plotter.XYs
	for _, pair := range pairs {
		ours = append(ours, plotter.XY{X: pair.Shortest, Y: pair.Median - pair.Shortest})
	}
	for _, row := range published {
		theirs = append(theirs, plotter.XY{X: row.Shortest, Y: row.Published - row.Shortest})
	}
	addDots(p, faded(c, 0xB0), 3, draw.CircleGlyph{}, ours...)
	if len(theirs) > 0 {
		addDots(p, ink, 3.4, draw.SquareGlyph{}, theirs...)
	}
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, p.X.Max+1, min(p.Y.Min, 0)-0.25, max(p.Y.Max, 1)+0.25
	addGuide(p, plotter.XY{}, plotter.XY{X: p.X.Max})
	return inline(p, chartHeight)
}
