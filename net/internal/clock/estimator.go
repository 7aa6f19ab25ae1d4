package clock

const (
	// window is how many round trips are kept.
	window = 64
	// worstDrift is how fast two clocks are assumed to part, in seconds a second.
	// Raising it favours fresh round trips over short ones.
	worstDrift = 100e-6
	// slewRate is how fast a correction is made, in seconds a second.
	slewRate = 0.005
	// settling is how many first round trips may each step the estimate.
	settling = 5
	// jump is an error, in µs, that only a suspend or a restart explains.
	jump = 50_000
)

// Estimator follows a remote clock. Of the last round trips it trusts the one
// that bounds the error best, which is the shortest unless that has grown old.
// All times are microseconds. The zero value is ready; it has no lock.
type Estimator struct {
	trips [window]trip
	count int
	best  trip
	// The offset in use was from at local time since, and slews towards best's.
	from, since int64
	last        int64
}

type trip struct{ at, offset, length int64 }

func (t trip) bound(local int64) int64 { return t.length/2 + int64(float64(local-t.at)*worstDrift) }

// Add takes a round trip that left at local time sent, spent from remoteIn to
// remoteOut on the other machine, and came back at local time back.
func (e *Estimator) Add(sent, remoteIn, remoteOut, back int64) {
	length := back - sent - (remoteOut - remoteIn)
	if back < sent || remoteOut < remoteIn {
		return
	}
	latest := trip{back, ((remoteIn - sent) + (remoteOut - back)) / 2, max(length, 0)}
	if e.count > 0 && abs(latest.offset-e.offset(back)) > latest.length/2+e.best.bound(back)+jump {
		e.count = 0
	}
	e.from, e.since, e.last = e.offset(back), back, latest.length
	e.trips[e.count%window] = latest
	e.count++
	e.best = latest
	for _, t := range e.trips[:min(e.count, window)] {
		// A trip that contradicts the latest was made before the remote clock was corrected.
		agrees := abs(t.offset-latest.offset) <= t.bound(back)+latest.bound(back)
		if agrees && t.bound(back) < e.best.bound(back) {
			e.best = t
		}
	}
	if e.count <= settling {
		e.from = e.best.offset
	}
}

// Ready reports whether there is an estimate.
func (e *Estimator) Ready() bool { return e.count > 0 }

// Settled reports whether the estimate has stopped stepping.
func (e *Estimator) Settled() bool { return e.count >= settling }

// Remote converts a local time, no earlier than the last round trip.
func (e *Estimator) Remote(local int64) int64 { return local + e.offset(local) }

// Bound is the most by which Remote can be wrong, however unequal the two paths.
func (e *Estimator) Bound(local int64) int64 {
	if e.count == 0 {
		return 0
	}
	return e.best.bound(local) + abs(e.best.offset-e.offset(local))
}

// RoundTrip is the length of the trip that is trusted.
func (e *Estimator) RoundTrip() int64 { return e.best.length }

// LastRoundTrip is the length of the latest trip.
func (e *Estimator) LastRoundTrip() int64 { return e.last }

func (e *Estimator) offset(local int64) int64 {
	most := max(int64(float64(local-e.since)*slewRate), 0)
	return e.from + min(max(e.best.offset-e.from, -most), most)
}

func abs(n int64) int64 { return max(n, -n) }
