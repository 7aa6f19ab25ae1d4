package netfile

import (
	"cmp"
	"math"
	"slices"

	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/net/emulate"
)

var (
	timeNames   = []string{"t", "time", "timestamp", "elapsed"}
	traceHeader = table.Named(slices.Concat(timeNames, oneWayNames, roundTripNames)...)
)

// Trace is what a trace file holds.
type Trace struct {
	Samples emulate.Trace
	// Lost counts the probes that got no answer. The sample before one lasts through it.
	Lost int
}

// ScoreTrace says how much a text looks like a trace.
func ScoreTrace(text string) int {
	if isPing(text) {
		// Its repeated words would score as the header of a matrix.
		return math.MaxInt
	}
	return table.Score(text, traceHeader)
}

// ParseTrace reads a table of delays over time, or the saved output of ping.
func ParseTrace(text string) (Trace, error) {
	if isPing(text) {
		return parsePing(text)
	}
	t, err := table.Parse(text, traceHeader, `"t_ms,rtt_ms" or "t_ms,one_way_ms", unless the file holds replies to ping`)
	if err != nil {
		return Trace{}, err
	}
	clock, clockErr := t.Need(timeNames...)
	delay, delayErr := findDelayColumn(t)
	if err := cmp.Or(clockErr, delayErr, t.CheckWidths()); err != nil {
		return Trace{}, err
	}
	times, err := t.Times(clock)
	if err != nil {
		return Trace{}, err
	}
	trace, i := Trace{Samples: make(emulate.Trace, 0, t.Count)}, -1
	for row := range t.Rows() {
		i++
		if table.Missing(row.Cell(delay.Index)) {
			trace.Lost++
			continue
		}
		oneWay, err := delay.oneWay(t, row)
		if err != nil {
			return Trace{}, err
		}
		trace.Samples = append(trace.Samples, emulate.Sample{At: times[i], OneWay: oneWay})
	}
	if len(trace.Samples) == 0 {
		return Trace{}, table.Errorf(t.Header.Line, "no row has a value for %q", delay.Name)
	}
	trace.startAtZero()
	return trace, nil
}

func (t *Trace) startAtZero() {
	first := t.Samples[0].At
	for i := range t.Samples {
		t.Samples[i].At -= first
	}
}
