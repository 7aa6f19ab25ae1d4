//go:build full

package proof

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/bots"
)

var soakFor = flag.Duration("soak", 0, "run TestSoak for this long")

// TestSoak keeps three players on three relays while others come and go, and compares the
// relays' memory and goroutines in the last quarter with those in the second.
func TestSoak(t *testing.T) {
	const samples = 40
	if *soakFor == 0 {
		t.Skip("give -soak")
	}
	c := startCluster(t, 3)
	residents := startParty(t, c.invites())
	random := rand.New(rand.NewPCG(1, 0))
	var heap, goroutines []float64
	start, visits := time.Now(), 0
	for sample := 1; sample <= samples; sample++ {
		for time.Since(start) < *soakFor*time.Duration(sample)/samples {
			seats := make([]bots.Seat, 1+random.IntN(3))
			for i := range seats {
				seats[i].Invite = c[random.IntN(len(c))].invite
			}
			visitors, err := bots.Start(t.Context(), bots.Config{Seats: seats, Seed: uint64(visits), RumbleEvery: time.Second})
			if err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Duration(random.Int64N(int64(3 * time.Second))))
			visitors.Close()
			visits += len(seats)
		}
		residents.agree()
		sum := map[string]float64{}
		for _, relay := range c {
			for name, value := range relay.metrics() {
				sum[name] += value
			}
		}
		// The collector's next goal follows the live heap, without the sawtooth of garbage.
		heap, goroutines = append(heap, sum["go_memstats_next_gc_bytes"]/(1<<20)), append(goroutines, sum["go_goroutines"])
		t.Logf("%8v %5d visits: heap goal %.1f MiB, resident %.0f MiB, %.0f goroutines, %.0f files", time.Since(start).Round(time.Second),
			visits, heap[sample-1], sum["process_resident_memory_bytes"]/(1<<20), goroutines[sample-1], sum["process_open_fds"])
	}
	for name, series := range map[string][]float64{"heap": heap, "goroutines": goroutines} {
		early, late := median(series[samples/4:samples/2]), median(series[samples*3/4:])
		if t.Logf("%s: %.1f, then %.1f", name, early, late); early == 0 || late > 1.15*early {
			t.Errorf("%s did not stay level", name)
		}
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
