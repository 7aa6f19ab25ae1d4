package measure

import (
	"cmp"
	_ "embed" // for go:embed
	"fmt"
	"html/template"
	"image/color"
	"io"
	"runtime"
	"slices"

	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/model"
	"github.com/tandem-vr/tandem/net/relay"
)

//go:embed report.html
var reportTemplate string

// published holds the one-way delays between relays that Wu, Fremin, Lei and Hsu
// measured on the default topology, in milliseconds.
var published = []publishedRow{
	{A: "SJC", B: "DFW", Published: 19.1}, {A: "SJC", B: "ATL", Published: 27.3}, {A: "SJC", B: "NYC", Published: 34.3},
	{A: "DFW", B: "ATL", Published: 8.1}, {A: "DFW", B: "NYC", Published: 20.0}, {A: "ATL", B: "NYC", Published: 11.0},
}

var explanations = map[string]string{
	relay.Synchronous: "Messages travel at once, and each client holds them until one delay after they were made.",
	relay.RelayHeld:   "The relay stamps on arrival, holds and then sends, so both last hops are added on top.",
	relay.Total:       "One order from the server, applied as it arrives.",
	relay.Eventual:    "One's own actions at once; each owner sends its bodies' state at a fixed rate.",
	relay.Predicted:   "Dead reckoning: an owner sends only when others' guesses stray, or on a heartbeat.",
}

var titles = map[string]string{hapticKind: "rumble"}

type page struct {
	Config  Config
	Machine string
	Stride  uint64
	// Kinds are those of the acts, and Kind the one that the plots of all models show.
	Kinds         []string
	Kind          string
	Varied        []sweepPlot
	Models        []modelView
	SkewPlot      template.HTML
	TimePlot      template.HTML
	PairPlot      template.HTML
	LossPlot      template.HTML
	TransportPlot template.HTML
	Published     []publishedRow
	Comparison    *comparison
	// Matrix has a row for each occupied site, and a cell for each row.
	Matrix []matrixRow
}

type modelView struct {
	Summary
	Colour   template.CSS
	Sites    []siteRow
	SitePlot template.HTML

	// first is the first repeat. timings are of the kind that is plotted.
	first   *run
	colour  color.NRGBA
	timings timings
}

// siteRow sums up the deliveries at one site.
type siteRow struct {
	Name              string
	Received, Handled Spread
	Late              Figure
	timings           timings
}

type publishedRow struct {
	A, B                      string
	Shortest, Ours, Published float64
}

type matrixRow struct {
	Site  string
	Cells []*Pair
}

func newRow(name string, t timings) siteRow {
	return siteRow{name, t.received.spreadOf(t.events), t.applied.spreadOf(t.events), share(t.late, t.due), t}
}

func (r *Result) writeReport(w io.Writer) error {
	p := page{
		Config: r.config, Stride: r.series[0].runs[0].recorder.stride, Kind: poseKind,
		Machine: fmt.Sprintf("%s/%s with %d processors", runtime.GOOS, runtime.GOARCH, runtime.NumCPU()),
	}
	summaries := r.Summaries()
	// Poses are the most numerous, but pass by the order where there is no delay, and are not timed in the owned models.
	if p.Kinds = kindsOf(summaries); slices.ContainsFunc(summaries, func(s Summary) bool { return !model.Named(s.Model).Delayed() }) {
		p.Kind = hapticKind
	}
	longest := 1.0
	for i, summary := range summaries {
		m := newModelView(r.series[i], summary, p.Kind, colourOf(summaries, i))
		for _, site := range m.Sites {
			longest = max(longest, site.timings.applied.at(0.99), m.Delay)
		}
		p.Models = append(p.Models, m)
	}
	for i, m := range p.Models {
		p.Models[i].SitePlot = sitePlot(m.Sites, m.Delay, longest*1.05, m.colour)
	}
	p.SkewPlot, p.TimePlot, p.Comparison = skewPlot(p.Models), timePlot(p.Models, p.Kind), compare(p.Models)
	p.Varied = variedPlots(r.config.Varied, p.Models)
	p.LossPlot = linkPlot(p.Models, "% of datagrams lost", 1, linkSample.lost)
	p.TransportPlot = linkPlot(p.Models, "% of players on datagrams", 100, func(s linkSample) float64 { return s.datagrams })
	if first := p.Models[0]; len(first.RelayPairs) > 0 {
		p.Matrix, p.Published = matrix(first), besidePublished(r.config.Topology, first.RelayPairs)
		p.PairPlot = pairPlot(first.RelayPairs, p.Published, first.colour)
	}
	report, err := template.New("").Funcs(template.FuncMap{
		"percent":    func(share Figure) string { return (100 * share).text(2, "") },
		"whole":      func(share Figure) string { return (100 * share).text(0, "") },
		"figure":     func(f Figure, places int) string { return f.text(places, "") },
		"tenths":     func(x float64) string { return fmt.Sprintf("%.1f", x) },
		"hundredths": func(x float64) string { return fmt.Sprintf("%.2f", x) },
		"in":         func(unit string, s Spread) spreadView { return spreadView{s, units[unit].scale, units[unit].places} },
		"explain":    func(model string) string { return explanations[model] },
		"title":      func(kind string) string { return cmp.Or(titles[kind], kind) },
		"span": func(r Range) string {
			if r.Least == r.Most {
				return fmt.Sprint(ms(r.Most))
			}
			return fmt.Sprint(ms(r.Least), " to ", ms(r.Most))
		},
	}).Parse(reportTemplate)
	if err != nil {
		return err
	}
	return report.Execute(w, p)
}

// colourOf gives each model a hue, and its later values paler shades of it.
func colourOf(summaries []Summary, index int) color.NRGBA {
	var names []string
	var before, count int
	for i, s := range summaries {
		if names = append(names, s.Model); s.Model == summaries[index].Model {
			if count++; i < index {
				before++
			}
		}
	}
	c := modelColours[slices.Index(slices.Compact(names), summaries[index].Model)%len(modelColours)]
	paler := func(part uint8) uint8 { return part + uint8(int(255-part)*before*3/(4*count)) }
	return color.NRGBA{paler(c.R), paler(c.G), paler(c.B), c.A}
}

func newModelView(s *series, summary Summary, kind string, c color.NRGBA) modelView {
	all := s.pool()
	m := modelView{Summary: summary, Colour: template.CSS(fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)), first: s.runs[0], colour: c, timings: all.timings(ofKind(kind))}
	for _, p := range all.players {
		if !slices.ContainsFunc(m.Sites, func(row siteRow) bool { return row.Name == p.site }) {
			m.Sites = append(m.Sites, newRow(p.site, all.timings(func(e *event, d delivery) bool {
				return e.kind == kind && d.receiver.site == p.site && d.receiver != e.sender
			})))
		}
	}
	return m
}

// spreadView is a Spread in the unit of a table's column.
type spreadView struct {
	Spread
	scale  Figure
	places int
}

var units = map[string]struct {
	scale  Figure
	places int
}{"ms": {1, 1}, "fine ms": {1, 2}, "whole ms": {1, 0}, "cm": {100, 1}}

// Show gives one of the spread's figures.
func (v spreadView) Show(f Figure) string { return (v.scale * f).text(v.places, "") }

func findPair(pairs []Pair, from, to string) *Pair {
	if i := slices.IndexFunc(pairs, func(p Pair) bool { return p.From == from && p.To == to }); i >= 0 {
		return &pairs[i]
	}
	return nil
}

func matrix(m modelView) []matrixRow {
	rows := make([]matrixRow, len(m.Sites))
	for i, from := range m.Sites {
		rows[i].Site = from.Name
		for _, to := range m.Sites {
			rows[i].Cells = append(rows[i].Cells, findPair(m.RelayPairs, from.Name, to.Name))
		}
	}
	return rows
}

// besidePublished returns the published pairs that this run has too, with the same paths.
func besidePublished(topology *emulate.Topology, pairs []Pair) []publishedRow {
	var rows []publishedRow
	theirs := emulate.DefaultTopology()
	for _, row := range published {
		there, back := findPair(pairs, row.A, row.B), findPair(pairs, row.B, row.A)
		if there != nil && back != nil && topology.OneWay(row.A, row.B) == theirs.OneWay(row.A, row.B) {
			row.Shortest, row.Ours = there.Shortest, (there.Median+back.Median)/2
			rows = append(rows, row)
		}
	}
	return rows
}
