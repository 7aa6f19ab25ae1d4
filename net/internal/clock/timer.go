package clock

import (
	"context"
	"time"
)

// Timer is a time.Timer that is more punctual where the system allows.
//
// An idle Go program sleeps in whole milliseconds, so its timers run about
// 0.7 ms late. A Timer sets a system alarm beside each deadline, whose only job
// is to wake the runtime.
type Timer struct {
	C     <-chan time.Time
	timer *time.Timer
	alarm *alarm
}

// NewTimer returns a stopped timer. Close it to free its alarm.
func NewTimer() *Timer {
	timer := time.NewTimer(time.Hour)
	timer.Stop()
	return &Timer{C: timer.C, timer: timer, alarm: newAlarm()}
}

// Reset makes the timer fire once, after d.
func (t *Timer) Reset(d time.Duration) {
	t.timer.Reset(d)
	if t.alarm != nil && d > 0 {
		t.alarm.set(d)
	}
}

// Wait returns true when the timer fires, or false if ctx ends first.
func (t *Timer) Wait(ctx context.Context) bool { return Signal(nil).Wait(ctx, t.C) }

// Close stops the timer for good.
func (t *Timer) Close() {
	t.timer.Stop()
	if t.alarm != nil {
		t.alarm.close()
		t.alarm = nil
	}
}
