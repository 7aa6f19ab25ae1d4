// Package netfile reads the files that describe a network: topologies and traces.
package netfile

import (
	"cmp"
	"time"

	"github.com/tandem-vr/tandem/internal/format/table"
)

// maxOneWay is the longest delay that a file may give.
const maxOneWay = 10 * time.Second

var (
	oneWayNames    = []string{"one_way", "one_way_delay", "one_way_latency", "owd"}
	roundTripNames = []string{"rtt", "round_trip", "round_trip_time", "ping"}
)

// delayColumn holds delays over one leg of a path, or over two.
type delayColumn struct {
	table.Column
	legs time.Duration
}

func findDelayColumn(t *table.Table) (delayColumn, error) {
	oneWay, hasOneWay, oneWayErr := t.Find(oneWayNames...)
	roundTrip, hasRoundTrip, roundTripErr := t.Find(roundTripNames...)
	switch err := cmp.Or(oneWayErr, roundTripErr); {
	case err != nil:
		return delayColumn{}, err
	case hasOneWay && hasRoundTrip && t.Chose(oneWayNames...) == t.Chose(roundTripNames...):
		return delayColumn{}, table.Errorf(t.Header.Line, "both %q and %q give the delay; remove one", oneWay.Name, roundTrip.Name)
	case hasOneWay && !t.Chose(roundTripNames...):
		return delayColumn{oneWay, 1}, nil
	case hasRoundTrip:
		return delayColumn{roundTrip, 2}, nil
	}
	return delayColumn{}, t.Lacks(`"one_way_ms" or "rtt_ms", to say whether delays are one way or round trips`)
}

func (c delayColumn) oneWay(t *table.Table, row table.Row) (time.Duration, error) {
	delay, err := t.Duration(row, c.Column)
	switch {
	case err != nil:
		return 0, err
	case delay < 0:
		return 0, table.Errorf(row.Line, "the delay %s in %q is negative", row.Cell(c.Index), c.Name)
	case delay/c.legs > maxOneWay:
		return 0, table.Errorf(row.Line, "the delay %s in %q is over the limit of %v each way; check its unit", row.Cell(c.Index), c.Name, maxOneWay)
	}
	return delay / c.legs, nil
}
