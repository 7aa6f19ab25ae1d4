// Package pace keeps files behind a player's lanes: it sends them evenly, at a rate just under the one at which
// the round trips of those lanes begin to show a queue. It has no clock: times are arguments, in microseconds.
//
// A stream.Budget lets a queue of 15 ms build before it acts, which poses can bear and frames cannot.
package pace

import (
	"math"
	"sync"
)

// Rates are in bytes a second.
const minRate, firstRate, maxRate = 16_000, 125_000, 40_000_000

const (
	// SampleEvery is how often round trips are needed while a pacer is busy.
	SampleEvery = 20_000
	// Only the shortest round trip of a period counts, since a queue delays every packet and jitter only some.
	period, periodSamples = 35_000, 2
	// queueLimit, and three times the path's jitter, is the queue at which the rate is cut to cutTo of what it was. The cut stands if the next period has one too.
	queueLimit, cutTo = 1_500, 0.85
	// Jitter is the mean change over so many round trips, each of which counts for at most maxJitter.
	idleMemory, busyMemory, maxJitter = 32, 200, 20_000
	// A queue builds gradually. A delay that jumps by stallJump more than that limit, and then stays level, is a stall and not the files' doing.
	stallJump = 3_000
	// Each search for a higher rate ends in a queue. So once two have ended within sameCeiling of one rate, the next waits for rest.
	sameCeiling, rest = 0.12, 10_000_000
	// baseFor is how long the shortest round trip stands for a path with no queue, at least.
	baseFor = 4_000_000
	// A rate that grows by g a second, and is stopped t too late, builds a queue of g·t²/2. The fastest growth builds this one, in seconds.
	overshoot = 0.005
	// After a cut, growth is regrowth times the square of the seconds since. That is slow near the old rate, and fast if the path has become wider.
	// It is for a queue that is seen after nearLag seconds. One that takes longer to see is looked for more gently.
	regrowth, nearLag = 0.05, 0.07
	// A pacer is busy for busyFor after it was last used. After idleAfter it starts again from idleShare of its rate, since others may now share the path.
	busyFor, idleAfter, idleShare = 200_000, 2_000_000, 0.125
	longAgo                       = 100 * idleAfter
	// segment is the least that is sent at a time, in bytes.
	segment = 1400
)

// Pacer paces all files in one direction of one player's path. It is safe for concurrent use.
type Pacer struct {
	mu   sync.Mutex
	rate float64
	// growth is that of the last period, as a share of the rate a second.
	growth float64
	// queued counts the periods in a row that have had a queue, and stalled says that it looks like a stall.
	queued  int
	stalled bool
	// before is the rate at which that queue began, and ceiling the one at which an earlier did.
	before, ceiling float64
	// The next bytes may go at sendAt.
	sendAt, cutAt, growFrom int64

	// In the period from since, so many bytes were sent, and this was the shortest round trip. earlier is the period before's.
	since, shortest, earlier int64
	bytes, samples           int

	// bases are the shortest round trips from baseAt on, and in the span before.
	bases                        [2]int64
	baseAt, last, jitter, memory int64
}

// New returns a pacer that has yet to measure its path.
func New(now int64) *Pacer {
	const never = math.MaxInt64
	return &Pacer{sendAt: now - longAgo, growFrom: now - longAgo, since: now, baseAt: now, shortest: never, last: -1, bases: [2]int64{never, never}}
}

// Take reserves what may be sent at once, which is span's worth and no more than most. It returns how many
// bytes that is, and how long to wait first. A local peer is on this machine, so it has no path that could fill.
func (p *Pacer) Take(now int64, most int, span int64, local bool) (bytes int, wait int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now-p.sendAt > idleAfter {
		p.rate, p.sendAt, p.growFrom, p.queued = max(p.rate*idleShare, firstRate), now, now-longAgo, 0
	}
	if local {
		p.rate = maxRate
	}
	bytes = min(most, max(segment, int(p.rate*float64(span)/1e6)))
	// A sender that wakes a little late makes up for it.
	at := max(p.sendAt, now-span)
	p.sendAt, p.bytes = at+int64(float64(bytes)*1e6/p.rate), p.bytes+bytes
	return bytes, max(0, at-now)
}

// Busy says whether files are being sent, so that a round trip is needed each SampleEvery.
func (p *Pacer) Busy(now int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return now-p.sendAt < busyFor
}

// RoundTrip takes one that has just ended.
func (p *Pacer) RoundTrip(now, length int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now-p.baseAt > baseFor {
		p.bases, p.baseAt = [2]int64{length, p.bases[0]}, now
	}
	// The queues that the files build are no jitter of the path's, so those times count for less.
	if p.memory = min(p.memory+1, busyMemory); now-p.sendAt > busyFor {
		p.memory = min(p.memory, idleMemory)
	}
	if p.last >= 0 {
		p.jitter += (min(max(length-p.last, p.last-length), maxJitter) - p.jitter) / p.memory
	}
	p.last, p.bases[0], p.shortest = length, min(p.bases[0], length), min(p.shortest, length)
	if p.samples++; now-p.since >= period && p.samples >= periodSamples {
		if now-p.sendAt < busyFor {
			p.decide(now)
		}
		p.since, p.bytes, p.samples, p.earlier, p.shortest = now, 0, 0, p.shortest, math.MaxInt64
	}
}

func (p *Pacer) decide(now int64) {
	elapsed, base := float64(now-p.since)/1e6, min(p.bases[0], p.bases[1])
	queue, limit, rise := p.shortest-base, queueLimit+3*p.jitter, float64(p.shortest-p.earlier)/1e6/elapsed
	// It takes so many seconds for a queue to be seen here.
	lag := float64(base+2*period) / 1e6
	switch {
	case queue > limit && p.queued == 0:
		p.queued, p.before, p.stalled = 1, p.rate*math.Exp(-p.growth*lag), p.shortest-p.earlier > limit+stallJump
		p.rate, p.growth, p.cutAt = p.before*cutTo, 0, now
	case queue > limit:
		p.queued, p.stalled = p.queued+1, p.stalled && p.shortest-p.earlier < limit
		if p.since-p.shortest > p.cutAt && rise > -0.05 {
			// The last cut has had its time, and was not enough. A queue that rises by a tenth of the time that passes shows a rate a tenth too high.
			p.rate, p.cutAt = p.rate*cutTo/(1+min(max(rise, 0), 1)), now
		}
	case p.queued > 0:
		p.endQueue(now)
	case queue < limit/2 && float64(p.bytes) > 0.6*p.rate*elapsed && now > p.growFrom:
		growing := float64(now-p.growFrom) / 1e6
		p.growth = min(2*overshoot/(lag*lag), regrowth*math.Pow(nearLag/lag, 4)*growing*growing)
		p.rate *= math.Exp(p.growth * min(elapsed, lag))
	}
	p.rate = min(max(p.rate, minRate), maxRate)
}

func (p *Pacer) endQueue(now int64) {
	switch {
	case p.queued == 1 || p.stalled:
		// A busy computer or a radio made that delay. Cuts for those would leave no rate at all.
		p.rate = p.before
	case math.Abs(p.before/p.ceiling-1) < sameCeiling:
		p.growFrom = now + rest
	default:
		p.ceiling, p.growFrom = p.before, now
	}
	p.queued = 0
}
