package emulate

import (
	"testing"
	"time"
)

const ms = time.Millisecond

func TestATraceRepeats(t *testing.T) {
	trace := Trace{{0, 1 * ms}, {10 * ms, 2 * ms}, {20 * ms, 3 * ms}}
	for moment, want := range map[time.Duration]time.Duration{0: 1 * ms, 19 * ms: 2 * ms, 29 * ms: 3 * ms, 30 * ms: 1 * ms, 40 * ms: 2 * ms} {
		if got := trace.At(moment); got != want {
			t.Errorf("at %v: %v", moment, got)
		}
	}
}
