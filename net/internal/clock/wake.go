package clock

import (
	"context"
	"time"
)

// Signal wakes one goroutine, however often it is raised. Make it with room for one.
type Signal chan struct{}

// Raise does not block.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Wait returns true once the signal is raised or timeout, which may be nil, fires. It returns false if ctx ends first.
func (s Signal) Wait(ctx context.Context, timeout <-chan time.Time) bool {
	select {
	case <-s:
	case <-timeout:
	case <-ctx.Done():
		return false
	}
	return true
}

// Sleep returns true after d, or false if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) bool { return Signal(nil).Wait(ctx, time.After(d)) }
