package stream

import (
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/internal/netem"
)

// fill sends all that a budget allows over a path, one packet a tick. It returns the mean rate, the longest
// round trip and the share that was lost, from the tenth second on. police, unless 0, drops what is beyond that rate.
func fill(profile func(now time.Duration) netem.Profile, police float64) (rate float64, longest time.Duration, loss float64) {
	const tick, from, to = 10 * time.Millisecond, 10 * time.Second, 40 * time.Second
	var now time.Duration
	b, path, fates := NewBudget(0), netem.NewPath(1, func() netem.Profile { return profile(now) }), map[time.Duration][]time.Duration{}
	for tokens := 0.0; now < to; now += tick {
		for _, trip := range fates[now] {
			if trip == 0 {
				b.Delivered(now.Microseconds(), 1, 1)
			} else {
				b.Delivered(now.Microseconds(), 1, 0)
				b.RoundTrip(now.Microseconds(), trip.Microseconds())
			}
		}
		size, trip := b.Rate()*tick.Seconds(), time.Duration(0)
		b.Sent(int(size))
		tokens = min(tokens+police*tick.Seconds(), 5000)
		if takes := path.Pass(now, int(size)-48); len(takes) > 0 && (police == 0 || tokens >= size) {
			trip, tokens = takes[0], tokens-size
		}
		known := (now + max(trip, 30*time.Millisecond)).Truncate(tick) + tick
		if fates[known] = append(fates[known], trip); now >= from {
			share := float64(tick) / float64(to-from)
			if rate, longest = rate+b.Rate()*share, max(longest, trip); trip == 0 {
				loss += share
			}
		}
	}
	return rate, longest, loss
}

func TestABudgetFollowsAQueueAndARiseInLossAndNothingElse(t *testing.T) {
	const ms = time.Millisecond
	steady := func(p netem.Profile) func(time.Duration) netem.Profile {
		p.Delay = 30 * ms
		return func(time.Duration) netem.Profile { return p }
	}
	change := func(before, after netem.Profile) func(time.Duration) netem.Profile {
		return func(now time.Duration) netem.Profile {
			return map[bool]netem.Profile{true: before, false: after}[now < 3*time.Second]
		}
	}
	for name, test := range map[string]struct {
		profile             func(time.Duration) netem.Profile
		police, least, loss float64
		longest             time.Duration
	}{
		"500 kbit/s":     {steady(netem.Profile{Rate: 500_000}), 0, 50_000, 0, 110 * ms},
		"1 Mbit/s":       {steady(netem.Profile{Rate: 1_000_000}), 0, 100_000, 0, 110 * ms},
		"a falling rate": {change(netem.Profile{Delay: 30 * ms}, netem.Profile{Delay: 30 * ms, Rate: 500_000}), 0, 50_000, 0, 130 * ms},
		"a policer":      {steady(netem.Profile{}), 100_000, 80_000, 0.1, 30 * ms},
		"a longer path":  {change(netem.Profile{Delay: 30 * ms}, netem.Profile{Delay: 300 * ms}), 0, 0.8 * MaxRate, 0, 300 * ms},
		"5% loss":        {steady(netem.Profile{Loss: 0.05}), 0, 0.95 * MaxRate, 0.07, 30 * ms},
		"10% loss":       {steady(netem.Profile{Loss: 0.1}), 0, 0.9 * MaxRate, 0.12, 30 * ms},
		"jitter":         {steady(netem.Profile{Jitter: 80 * ms}), 0, 0.95 * MaxRate, 0, 110 * ms},
	} {
		rate, longest, loss := fill(test.profile, test.police)
		if t.Logf("%s: %.0f bytes a second, trips of at most %v, and %.1f%% lost", name, rate, longest, 100*loss); rate < test.least || longest > test.longest || loss > test.loss {
			t.Errorf("%s: that is not what the path allows", name)
		}
	}
}
