// Package clock keeps monotonic time in microseconds, estimates another
// machine's, and wakes goroutines on time. It never reads the wall clock.
package clock

import "time"

// Clock counts microseconds from an arbitrary start.
type Clock struct {
	start  time.Time
	offset int64
	drift  float64
}

// New returns a clock that reads offset now, or 0 if that is negative, and gains drift seconds a second.
func New(offset time.Duration, drift float64) *Clock {
	return &Clock{start: time.Now(), offset: max(0, offset.Microseconds()), drift: drift}
}

// Now returns the clock's reading.
func (c *Clock) Now() int64 {
	elapsed := time.Since(c.start).Microseconds()
	return c.offset + elapsed + int64(float64(elapsed)*c.drift)
}

// Duration converts microseconds.
func Duration(us int64) time.Duration { return time.Duration(us) * time.Microsecond }
