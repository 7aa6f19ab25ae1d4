package clock

import (
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// follow pings a drifting clock four times a second, and calls check after each answer.
func follow(e *Estimator, seed uint64, from, to int64, remote func(int64) int64, up, down int64, check func(now int64)) {
	random := rand.New(rand.NewPCG(seed, 1))
	for sent := from; sent < to; sent += 250_000 {
		there := sent + up + int64(random.ExpFloat64()*2000)
		back := there + down + int64(random.ExpFloat64()*2000)
		e.Add(sent, remote(there), remote(there), back)
		check(back)
	}
}

func TestEstimateIsCloseNeverRunsBackAndKeepsItsBound(t *testing.T) {
	for seed := range uint64(50) {
		var e Estimator
		remote := func(local int64) int64 { return 7e9 + local + local*80/1e6 }
		previous := int64(0)
		follow(&e, seed, 0, 60e6, remote, 3000, 3000, func(now int64) {
			wrong := abs(e.Remote(now) - remote(now))
			if wrong > e.Bound(now) || now > 10e6 && wrong > 1500 {
				t.Fatalf("seed %d: at %d µs, wrong by %d with a bound of %d", seed, now, wrong, e.Bound(now))
			}
			if offset := e.Remote(now) - now; now > 2e6 && abs(offset-previous) > 1400 {
				t.Fatalf("seed %d: stepped by %d µs", seed, offset-previous)
			}
			previous = e.Remote(now) - now
		})
	}
}

func TestUnequalPathsStayWithinTheBound(t *testing.T) {
	var e Estimator
	follow(&e, 1, 0, 20e6, func(local int64) int64 { return local }, 30_000, 1000, func(now int64) {
		if wrong := abs(e.Remote(now) - now); wrong < 10_000 || wrong > e.Bound(now) {
			t.Fatalf("wrong by %d µs with a bound of %d", wrong, e.Bound(now))
		}
	})
}

func TestASuspendIsSteppedAndASmallShiftIsSlewed(t *testing.T) {
	for shift, within := range map[int64]int64{3600e6: 500_000, 20_000: 8e6} {
		var e Estimator
		follow(&e, 1, 0, 10e6, func(local int64) int64 { return local }, 1000, 1000, func(int64) {})
		follow(&e, 2, 10e6, 20e6, func(local int64) int64 { return local + shift }, 1000, 1000, func(now int64) {
			wrong := abs(e.Remote(now) - now - shift)
			if now > 10e6+within && wrong > 3000 || shift < jump && now < 11e6 && wrong < 10_000 {
				t.Fatalf("shift %d: at %d µs, wrong by %d", shift, now, wrong)
			}
		})
	}
}

func TestTimerFiresExactlyOnVirtualTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, timer := New(time.Second, 0), NewTimer()
		defer timer.Close()
		timer.Reset(time.Hour)
		timer.Reset(1234 * time.Microsecond)
		<-timer.C
		if c.Now() != 1_001_234 {
			t.Fatalf("fired at %d", c.Now())
		}
	})
}

func BenchmarkLateness(b *testing.B) {
	run := func(b *testing.B, reset func(time.Duration), fired <-chan time.Time) {
		var late []time.Duration
		for b.Loop() {
			start := time.Now()
			reset(1300 * time.Microsecond)
			<-fired
			late = append(late, time.Since(start)-1300*time.Microsecond)
		}
		slices.Sort(late)
		b.ReportMetric(float64(late[len(late)/2].Microseconds()), "µs-late-p50")
	}
	b.Run("ours", func(b *testing.B) {
		timer := NewTimer()
		defer timer.Close()
		run(b, timer.Reset, timer.C)
	})
	b.Run("time.Timer", func(b *testing.B) {
		timer := time.NewTimer(time.Hour)
		run(b, func(d time.Duration) { timer.Reset(d) }, timer.C)
	})
}
