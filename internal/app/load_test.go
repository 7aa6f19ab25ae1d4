//go:build unix

package app

import (
	"syscall"
	"testing"
	"time"
)

// BenchmarkLoadOfTryIt is the processor time of the continent, its bots and the player's own client, with nothing drawn.
func BenchmarkLoadOfTryIt(b *testing.B) {
	used := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	u := newUser(b, "", Options{})
	u.click("Try it")
	u.until("the room", func() bool { return u.room != nil })
	time.Sleep(6 * time.Second)
	before := used()
	for b.Loop() {
		time.Sleep(10 * time.Second)
	}
	b.ReportMetric(100*float64(used()-before)/float64(b.Elapsed()), "%core")
}
