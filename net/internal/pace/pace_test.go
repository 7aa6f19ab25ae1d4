package pace

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// path is one bottleneck. Its rate is in bytes a second, and its times are in microseconds.
type path struct {
	rate          func(now int64) float64
	delay, jitter int64
	// stalls is the share of tenths of a second in which a radio or a busy computer adds 10 ms.
	stalls float64
}

func steady(bits float64) func(int64) float64 { return func(int64) float64 { return bits / 8 } }

// send paces a file over a path for 25 s. It returns the share of the path that it used, and the queue that each tick's frame met, in order of size.
func (link path) send(seed uint64) (used float64, queues []int64) {
	type pong struct{ at, length int64 }
	const idle, end = 3_000_000, 28_000_000
	random, p := rand.New(rand.NewPCG(seed, 0)), New(0)
	var pongs []pong
	var freeAt, sendAt, stall int64
	var bytes int
	var sent, capacity float64
	for now := int64(0); now < end; now += 250 {
		for now >= idle && now >= sendAt {
			freeAt, sent = max(freeAt, now)+int64(float64(bytes)*1e6/link.rate(now)), sent+float64(bytes)
			bytes, sendAt = p.Take(now, 1<<20, 2_000, false)
			sendAt += now
		}
		if now%100_000 == 0 {
			if stall = 0; random.Float64() < link.stalls {
				stall = 10_000
			}
		}
		queue := max(0, freeAt-now)
		if now >= idle && now%10_000 == 0 {
			queues, capacity = append(queues, queue), capacity+link.rate(now)/100
		}
		if now%SampleEvery == 0 && (now >= idle || now%100_000 == 0) {
			length := 2*link.delay + queue + stall + random.Int64N(link.jitter+1) + random.Int64N(link.jitter+1)
			pongs = append(pongs, pong{now + length, length})
		}
		for ; len(pongs) > 0 && pongs[0].at <= now; pongs = pongs[1:] {
			p.RoundTrip(now, pongs[0].length)
		}
	}
	slices.Sort(queues)
	return sent / capacity, queues
}

func TestAFileUsesMostOfAPathAndLeavesLittleQueue(t *testing.T) {
	changing := func(from, to float64) func(int64) float64 {
		return func(now int64) float64 { return map[bool]float64{true: from, false: to}[now < 12_000_000] / 8 }
	}
	for name, c := range map[string]struct {
		path
		used       float64
		p99, worst int64
	}{
		"20 Mbit/s":  {path{rate: steady(20e6), delay: 10_000}, 0.8, 3_500, 11_000},
		"100 Mbit/s": {path{rate: steady(100e6), delay: 2_000}, 0.8, 6_000, 11_000},
		"2 Mbit/s":   {path{rate: steady(2e6), delay: 10_000}, 0.8, 8_500, 14_000},
		"far":        {path{rate: steady(20e6), delay: 40_000}, 0.7, 3_500, 11_000},
		"uneven":     {path{rate: steady(20e6), delay: 5_000, jitter: 5_000}, 0.75, 8_000, 18_000},
		"stalling":   {path{rate: steady(20e6), delay: 10_000, jitter: 500, stalls: 0.02}, 0.75, 5_000, 15_000},
		"widening":   {path{rate: changing(5e6, 20e6), delay: 10_000}, 0.4, 5_000, 11_000},
		"narrowing":  {path{rate: changing(20e6, 10e6), delay: 10_000}, 0.75, 160_000, 160_000},
	} {
		least, p99, worst := 1.0, int64(0), int64(0)
		for seed := range uint64(10) {
			used, queues := c.send(seed)
			least, p99, worst = min(least, used), max(p99, queues[len(queues)*99/100]), max(worst, queues[len(queues)-1])
		}
		if least < c.used || p99 > c.p99 || worst > c.worst {
			t.Errorf("%s: it used %.2f of the path, with a queue of %d µs at p99 and %d at worst", name, least, p99, worst)
		}
	}
}
