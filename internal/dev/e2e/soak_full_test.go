//go:build full

package e2e

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/lab/bots"
)

var soakFor = flag.Duration("soak", 0, "run TestSoak for this long")

// levels are what must not grow. The heap is judged by its objects, and its bytes are only logged:
// NATS keeps one buffer for each store's last file, which steps up by megabytes as that file fills.
var levels = []string{"go_memstats_heap_objects", "process_resident_memory_bytes", "go_goroutines", "process_open_fds"}

// TestSoak keeps three players on three relays while others come and go. In each tenth of the run
// it takes each relay's lowest readings, which leaves out garbage and visitors, and sums them.
func TestSoak(t *testing.T) {
	const parts, heap = 10, "go_memstats_heap_alloc_bytes"
	if *soakFor == 0 {
		t.Skip("give -soak")
	}
	c := startCluster(t, 3)
	residents := startParty(t, c.invites())
	random := rand.New(rand.NewPCG(1, 0))
	series := map[string][]float64{}
	start, visits := time.Now(), 0
	for part := range parts {
		readings := make([][]map[string]float64, len(c))
		for len(readings[0]) == 0 || time.Since(start) < *soakFor*time.Duration(part+1)/parts {
			visits += visit(t, c, random)
			for i, relay := range c {
				readings[i] = append(readings[i], relay.metrics())
			}
		}
		residents.agree()
		for _, name := range append([]string{heap}, levels...) {
			sum := 0.0
			for _, relay := range readings {
				sum += slices.MinFunc(relay, func(a, b map[string]float64) int { return cmp.Compare(a[name], b[name]) })[name]
			}
			series[name] = append(series[name], sum)
		}
		t.Logf("%7v, %4d visits: %.0f objects in %.1f MiB, %.0f MiB resident, %.0f goroutines, %.0f files", time.Since(start).Round(time.Second), visits,
			series[levels[0]][part], series[heap][part]/(1<<20), series[levels[1]][part]/(1<<20), series[levels[2]][part], series[levels[3]][part])
	}
	for _, name := range levels {
		if early, late := median(series[name][1:4]), median(series[name][parts-3:]); early == 0 || late > 1.15*early {
			t.Errorf("%s went from %.0f to %.0f", name, early, late)
		}
	}
}

// visit has a few bots play for a moment, and returns how many.
func visit(t *testing.T, c cluster, random *rand.Rand) int {
	seats := make([]bots.Seat, 1+random.IntN(3))
	for i := range seats {
		seats[i].Invite = c[random.IntN(len(c))].invite
	}
	visitors, err := bots.Start(t.Context(), bots.Config{Seats: seats, Seed: random.Uint64(), RumbleEvery: time.Second})
	if err != nil {
		t.Fatal(err)
	}
	defer visitors.Close()
	time.Sleep(time.Duration(random.Int64N(int64(3 * time.Second))))
	return len(seats)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
