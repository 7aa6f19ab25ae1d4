package stream

import "math"

// Rates are in bytes a second, with the packets' headers.
const (
	// MaxRate is 2 Mbit/s, less room for a load that rises between measurements.
	MaxRate = 233_000
	// firstRate is 500 kbit/s. minRate still carries frames, a speaker and a few poses.
	firstRate, minRate = 62_500, 28_000
	// Below tightRate a path has no room for extra copies of frames.
	tightRate = 100_000
)

const (
	// decideEvery is the shortest time over which round trips are gathered. Only the shortest
	// of them counts, since a queue delays every packet, and jitter or a lost segment only some.
	decideEvery = 90_000
	// baseFor is how long the shortest round trip stands for a path with no queue, at least.
	baseFor = 4_000_000
	// queueLimit, and twice the path's jitter, is the queue at which the rate is cut.
	queueLimit = 15_000
	// maxJitter bounds what one round trip adds to the measure of jitter.
	maxJitter = 40_000
	// The rate doubles each second. From nearBelow to nearAbove times what the path delivered at the last cut, it grows by only slowGrowth.
	nearBelow, nearAbove, slowGrowth = 0.7, 1.4, 0.1
	// congestedFor is how long a path counts as congested after a cut.
	congestedFor = 4_000_000
	// Loss cuts the rate if it is lossLimit beyond twice the path's usual, over lossPackets or more.
	lossLimit, lossPackets = 0.1, 100
)

// Budget is the rate at which one client may be sent to. It is cut to below what the path delivers when a queue builds
// up there or its loss jumps, and otherwise grows. Times are microseconds of any one clock. Make one with NewBudget.
type Budget struct {
	rate float64
	// cutAt is when the rate was last cut, and capacity what the path then delivered. That is 0 until the first cut.
	cutAt    int64
	capacity float64

	// In the period from since, so many bytes were sent, and this was the shortest round trip. earlier is the period before's.
	since, shortest, earlier int64
	bytes                    int
	// sending is the last period's rate, and queued says whether it had a queue.
	sending          float64
	queued, draining bool

	// bases are the shortest round trips from baseAt on, and in the span before.
	bases        [2]int64
	baseAt       int64
	last, jitter int64

	// usual is the loss that a cut did not cure. testing is set from a cut for loss until that is known.
	usual         float64
	testing       bool
	packets, lost int
}

// NewBudget starts low, so that a slow path is not flooded before it has been measured.
func NewBudget(now int64) *Budget {
	return &Budget{rate: firstRate, sending: firstRate, since: now, baseAt: now, shortest: Never, bases: [2]int64{Never, Never}, last: -1}
}

// Rate is in bytes a second.
func (b *Budget) Rate() float64 { return b.rate }

// Congested says whether the path has lately been sent more than it carries.
func (b *Budget) Congested(now int64) bool { return b.capacity > 0 && now-b.cutAt < congestedFor }

// Queued says whether the path has a queue now that is not draining.
func (b *Budget) Queued() bool { return b.queued && !b.draining }

// Tight says whether the path has been found to be slow.
func (b *Budget) Tight() bool { return b.capacity > 0 && b.rate < tightRate }

// Watchful says whether the path is, or may be, near its limit, so that round trips are needed often.
func (b *Budget) Watchful() bool {
	return b.queued || b.rate < MaxRate && b.sending > b.rate/2
}

// Sent counts bytes.
func (b *Budget) Sent(bytes int) { b.bytes += bytes }

// RoundTrip takes one that has just ended.
func (b *Budget) RoundTrip(now, length int64) {
	if now-b.baseAt > baseFor {
		b.bases, b.baseAt = [2]int64{length, b.bases[0]}, now
	}
	if b.last >= 0 {
		b.jitter += (min(max(length-b.last, b.last-length), maxJitter) - b.jitter) / 16
	}
	b.last, b.bases[0], b.shortest = length, min(b.bases[0], length), min(b.shortest, length)
	if now-b.since >= decideEvery {
		b.decide(now)
	}
}

func (b *Budget) decide(now int64) {
	elapsed := float64(now - b.since)
	base, limit := min(b.bases[0], b.bases[1]), queueLimit+2*b.jitter
	queue, lasting := b.shortest-base, b.earlier-base > limit/3
	b.sending, b.queued = float64(b.bytes)*1e6/elapsed, queue > limit
	b.draining = float64(b.earlier-b.shortest) > elapsed/20
	switch {
	case b.queued && lasting && (b.capacity == 0 || now-b.last > b.cutAt):
		// A queue that grows by a tenth of the time that passes shows a path that delivers nine tenths of what is sent.
		delivered := b.sending * min(max(1-float64(b.shortest-b.earlier)/elapsed, 0.3), 2)
		// Below that, the queue is gone in about a second.
		b.cut(now, delivered, max(0.9-float64(queue)/1e6, 0.5))
	case queue > limit/2:
	case b.rate > nearBelow*b.capacity && b.rate < nearAbove*b.capacity:
		b.rate *= 1 + slowGrowth*min(elapsed/1e6, 1)
	default:
		b.rate *= math.Exp2(min(elapsed/1e6, 0.5))
	}
	b.rate = min(b.rate, MaxRate)
	b.since, b.bytes, b.earlier, b.shortest = now, 0, b.shortest, Never
}

// Delivered takes the fate of some datagrams. A path that always loses some is not congested, so only a rise in loss cuts the rate.
func (b *Budget) Delivered(now int64, packets, lost int) {
	if b.packets, b.lost = b.packets+packets, b.lost+lost; b.packets < lossPackets {
		return
	}
	switch loss := float64(b.lost) / float64(b.packets); {
	case b.testing:
		b.usual, b.testing = loss, false
	case loss > 2*b.usual+lossLimit:
		b.testing = true
		b.cut(now, b.sending*(1-loss), 0.9)
	case loss < b.usual/2:
		b.usual *= 0.9
	}
	b.packets, b.lost = 0, 0
}

func (b *Budget) cut(now int64, delivered, share float64) {
	if rate := max(delivered*share, minRate); delivered*share < b.rate && b.sending > minRate {
		b.rate, b.cutAt, b.capacity = rate, now, max(delivered, minRate)
	}
}
