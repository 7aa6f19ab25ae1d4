// Package governor chooses a 3D resolution and a frame rate from how long frames take.
package governor

import (
	"slices"
	"time"
)

// scales are the steps of resolution, as 3D pixels to one of the window's.
var scales = [...]float32{2, 1.5, 1, 0.75, 0.625, 0.5, 0.375, 0.25}

// native indexes the scale at which they are the same.
const native = 2

const (
	// Supersampling is given up below 45 frames a second, and native resolution only below 18.
	smoothFrame = time.Second / 45
	sharpFrame  = time.Second / 18
	// The scale is reviewed every samples frames, or sooner if the frames so far have taken patience.
	samples  = 15
	patience = 400 * time.Millisecond
	// A step that was too slow is tried again after firstRetry, then ever more rarely.
	firstRetry = 4 * time.Second
	// A machine that is drawing below native resolution rests for a share of each
	// frame, and draws at most 30 a second.
	restShare    = 6
	longestRest  = 25 * time.Millisecond
	busiestFrame = time.Second / 30
)

// Governor starts at native resolution.
type Governor struct {
	// offset is the steps down from native.
	offset int
	frames []time.Duration
	total  time.Duration
	// wait is the time left until a finer step may be tried; backoff is the last such wait.
	wait, backoff time.Duration
}

// Frame is told how long the last frame took, rest excluded. It returns the
// scale for the next, and how long to rest first.
func (g *Governor) Frame(took time.Duration) (scale float32, rest time.Duration) {
	g.frames = append(g.frames, took)
	g.total += took
	g.wait -= took
	// Three frames outvote one stall.
	if len(g.frames) >= samples || len(g.frames) >= 3 && g.total >= patience {
		slices.Sort(g.frames)
		g.judge(g.frames[len(g.frames)/2])
		g.frames, g.total = g.frames[:0], 0
	}
	if g.offset > 0 {
		rest = max(min(took/restShare, longestRest), busiestFrame-took)
	}
	return scales[native+g.offset], rest
}

func (g *Governor) judge(median time.Duration) {
	tooSlow, fastEnough := sharpFrame, sharpFrame*2/3
	if g.offset < 0 {
		tooSlow = smoothFrame
	}
	if g.offset <= 0 {
		fastEnough = smoothFrame * 4 / 5
	}
	switch {
	case median > tooSlow:
		steps := 1
		if median > 2*sharpFrame {
			steps = 2
		}
		if next := min(g.offset+steps, len(scales)-1-native); next != g.offset {
			g.offset = next
			g.backoff = min(max(firstRetry, 2*g.backoff), 2*time.Minute)
			g.wait = g.backoff
		}
	case median < fastEnough && g.wait <= 0 && g.offset > -native:
		g.offset--
	}
}
