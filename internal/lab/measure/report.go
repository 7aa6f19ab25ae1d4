package measure

import (
	_ "embed" // for go:embed
	"fmt"
	"html/template"
	"image/color"
	"io"
	"runtime"
	"slices"

	"github.com/tandem-vr/tandem/net/emulate"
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
	relay.Eventual:    "One's own actions at once; each owner sends its bodies' state ten times a second.",
	relay.Predicted:   "Dead reckoning: an owner sends only when others' guesses stray, or on a heartbeat.",
}

type page struct {
	Config        Config
	Machine       string
	Stride        uint64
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
	Kinds    []siteRow
	SitePlot template.HTML

	run     *run
	colour  color.NRGBA
	timings timings
}

// siteRow sums up the deliveries at one site, or of one kind.
type siteRow struct {
	Name                    string
	Count                   int
	Received, Handled, Skew Spread
	LateFraction            float64
	timings                 timings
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
	return siteRow{name, len(t.applied), t.received.spread(), t.applied.spread(), t.skew.spread(), t.lateFraction(), t}
}

func (r *Result) writeReport(w io.Writer) error {
	p := page{
		Config: r.config, Stride: r.runs[0].recorder.stride,
		Machine: fmt.Sprintf("%s/%s with %d processors", runtime.GOOS, runtime.GOARCH, runtime.NumCPU()),
	}
	var longest float64
	for i, summary := range r.Summaries() {
		m := newModelView(r.runs[i], summary, modelColours[i%len(modelColours)])
		for _, site := range m.Sites {
			longest = max(longest, site.Handled.P99, m.Delay)
		}
		p.Models = append(p.Models, m)
	}
	for i, m := range p.Models {
		p.Models[i].SitePlot = sitePlot(m.Sites, m.Delay, longest*1.05, m.colour)
	}
	p.SkewPlot, p.TimePlot, p.Comparison = skewPlot(p.Models), timePlot(p.Models), compare(p.Models)
	p.LossPlot = linkPlot(p.Models, "% of datagrams lost", 1, func(s linkSample) float64 { return s.loss })
	p.TransportPlot = linkPlot(p.Models, "% of players on datagrams", 100, func(s linkSample) float64 { return s.datagrams })
	if first := p.Models[0]; len(first.RelayPairs) > 0 {
		p.Matrix, p.Published = matrix(first), besidePublished(r.config.Topology, first.RelayPairs)
		p.PairPlot = pairPlot(first.RelayPairs, p.Published, first.colour)
	}
	report, err := template.New("").Funcs(template.FuncMap{
		"percent":      func(share float64) string { return fmt.Sprintf("%.2f", 100*share) },
		"millimetres":  func(metres float64) string { return fmt.Sprintf("%.1f", 1000*metres) },
		"tenths":       func(x float64) string { return fmt.Sprintf("%.1f", x) },
		"hundredths":   func(x float64) string { return fmt.Sprintf("%.2f", x) },
		"centimetres":  func(metres float64) string { return fmt.Sprintf("%.1f", 100*metres) },
		"whole":        func(x float64) string { return fmt.Sprintf("%.0f", x) },
		"ppmAsPercent": func(n uint32) float64 { return float64(n) / 1e4 },
		"explain":      func(model string) string { return explanations[model] },
		"span": func(r Range) string {
			if r.Least == r.Most {
				return fmt.Sprint(ms(r.Most))
			}
			return fmt.Sprint(ms(r.Least), " to ", ms(r.Most))
		},
		"ms": ms,
	}).Parse(reportTemplate)
	if err != nil {
		return err
	}
	return report.Execute(w, p)
}

func newModelView(r *run, summary Summary, c color.NRGBA) modelView {
	m := modelView{Summary: summary, Colour: template.CSS(fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)), run: r, colour: c, timings: r.timings(everything)}
	var kinds []string
	for _, p := range r.players {
		if !slices.ContainsFunc(m.Sites, func(row siteRow) bool { return row.Name == p.site }) {
			m.Sites = append(m.Sites, newRow(p.site, r.timings(func(_ *event, d delivery) bool { return d.receiver.site == p.site })))
		}
	}
	for _, e := range r.events {
		kinds = append(kinds, e.kind)
	}
	slices.Sort(kinds)
	for _, kind := range slices.Compact(kinds) {
		m.Kinds = append(m.Kinds, newRow(kind, r.timings(func(e *event, _ delivery) bool { return e.kind == kind })))
	}
	return m
}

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
