//go:build !linux

package clock

import "time"

// Elsewhere the runtime's own sleep is finer than a millisecond.
type alarm struct{}

func newAlarm() *alarm           { return nil }
func (*alarm) set(time.Duration) {}
func (*alarm) close()            {}
