package measure

import (
	"html/template"
	"image/color"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// These match the page's style sheet.
var (
	ink   = color.NRGBA{0x47, 0x52, 0x63, 0xFF}
	rule  = color.NRGBA{0xE3, 0xE7, 0xEE, 0xFF}
	slate = color.NRGBA{0x8A, 0x96, 0xA8, 0xFF}
	// modelColours stay distinct to colour-blind readers.
	modelColours = []color.NRGBA{
		{0x1F, 0x6F, 0xEB, 0xFF}, {0xE0, 0x7B, 0x12, 0xFF}, {0x0E, 0x9F, 0x74, 0xFF},
		{0xC2, 0x4E, 0x99, 0xFF}, {0x6E, 0x56, 0xCF, 0xFF}, {0x8A, 0x6D, 0x1B, 0xFF},
	}
)

// chartWidth is that of half the page.
const chartWidth vg.Length = 380

func faded(c color.NRGBA, alpha uint8) color.NRGBA {
	c.A = alpha
	return c
}

func newChart(xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = color.Transparent
	p.X.Label.Text, p.Y.Label.Text = xLabel, yLabel
	face := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 9.5}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color, axis.Label.Padding = face, ink, 6
		axis.Tick.Label.Font, axis.Tick.Label.Color = face, ink
		axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Padding = color.Transparent, color.Transparent, 3, 0
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	line := draw.LineStyle{Color: rule, Width: 0.7}
	p.Add(&plotter.Grid{Vertical: line, Horizontal: line})
	return p
}

// roundTicks labels about six multiples of 1, 2 or 5.
func roundTicks(least, most float64) []plot.Tick {
	step := math.Pow(10, math.Floor(math.Log10((most-least)/8)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (most-least)/step > 8 {
			step *= factor
		}
	}
	var ticks []plot.Tick
	for n := math.Ceil(least / step); n*step <= most; n++ {
		ticks = append(ticks, plot.Tick{Value: n * step, Label: strconv.FormatFloat(rounded(n*step)+0, 'f', -1, 64)})
	}
	return ticks
}

func addLine(p *plot.Plot, c color.Color, width vg.Length, points ...plotter.XY) *plotter.Line {
	line := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: c, Width: width}}
	p.Add(line)
	return line
}

func addGuide(p *plot.Plot, from, to plotter.XY) {
	addLine(p, ink, 0.8, from, to).Dashes = []vg.Length{3, 3}
}

func addDots(p *plot.Plot, c color.Color, radius vg.Length, shape draw.GlyphDrawer, points ...plotter.XY) {
	p.Add(&plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: c, Radius: radius, Shape: shape}})
}

// inline returns a chart as an element of the page.
func inline(p *plot.Plot, height vg.Length) template.HTML {
	canvas := vgsvg.New(chartWidth, height)
	p.Draw(draw.Crop(draw.New(canvas), 2, -8, 2, -4))
	var svg strings.Builder
	_, _ = canvas.WriteTo(&svg) // A buffer takes everything.
	_, element, _ := strings.Cut(svg.String(), "<svg")
	// The canvas escapes all text, so a site's name cannot become markup.
	return template.HTML("<svg" + element)
}
