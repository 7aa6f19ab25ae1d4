// Package await lets a test on the real clock wait for something to happen.
package await

import (
	"testing"
	"time"
)

// Patience is enough for a heavily loaded machine. It is no measure of how long anything should take.
const Patience = 90 * time.Second

// Until calls done until it is true, and returns how long that took. It fails the test after Patience.
func Until(t testing.TB, what string, done func() bool) time.Duration {
	t.Helper()
	return Within(t, Patience, what, done)
}

// Within is Until for something that needs a longer limit.
func Within(t testing.TB, limit time.Duration, what string, done func() bool) time.Duration {
	t.Helper()
	start := time.Now()
	for ; !done(); time.Sleep(15 * time.Millisecond) {
		if time.Since(start) > limit {
			t.Fatal("gave up waiting:", what)
		}
	}
	return time.Since(start).Round(10 * time.Millisecond)
}
