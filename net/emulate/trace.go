package emulate

import (
	"sort"
	"time"
)

// Sample is a path's one-way delay from a moment until the next sample.
type Sample struct {
	At, OneWay time.Duration
}

// Trace is a recorded path: samples in order of time, the first at 0.
type Trace []Sample

// Length is the time after which the trace repeats. The last sample lasts as long as the average one.
func (t Trace) Length() time.Duration {
	if len(t) < 2 {
		return 0
	}
	last := t[len(t)-1].At
	return last + last/time.Duration(len(t)-1)
}

// At returns the delay at a moment. An empty trace has none.
func (t Trace) At(moment time.Duration) time.Duration {
	if len(t) == 0 {
		return 0
	}
	if length := t.Length(); length > 0 {
		moment %= length
	}
	next := sort.Search(len(t), func(i int) bool { return t[i].At > moment })
	return t[max(next-1, 0)].OneWay
}
