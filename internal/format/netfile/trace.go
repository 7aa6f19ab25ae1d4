package netfile

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/net/emulate"
)

var (
	timeNames  = []string{"t", "time", "timestamp", "elapsed"}
	traceNames = slices.Concat(timeNames, oneWayNames, roundTripNames)
)

const traceAdvice = "unless it holds replies to ping, say which column is which by name or number, as in --trace-columns t_ms=1,rtt_ms=2 (or one_way_ms), " +
	"with --trace-interval 1s if it has no times, and --trace-unit ms for numbers with no unit"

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
	return table.Score(text, table.Named(traceNames...))
}

// ParseTrace reads a table of delays over time, or the saved output of ping.
func ParseTrace(text string, layout table.Layout) (Trace, error) {
	if isPing(text) {
		if len(layout.Columns)+len(layout.Units) > 0 || layout.Interval < 0 || layout.Interval > time.Hour {
			return Trace{}, errors.New("this is the output of ping, which has no columns or unit to name; it takes only an interval, of up to 1h")
		}
		return parsePing(text, layout.Interval)
	}
	t, err := layout.Parse(text, traceNames, traceAdvice)
	if err != nil {
		return Trace{}, err
	}
	delay, delayErr := findDelayColumn(t)
	times, clockErr := t.Clock(timeNames...)
	if err := cmp.Or(delayErr, t.CheckWidths(), clockErr); err != nil {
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
		return Trace{}, table.Errorf(max(t.Header.Line, 1), "no row has a value for %q", delay.Name)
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
