//go:build full

package e2e

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// stalls is how a loss of 2% each way holds up the frames of a player on the WebSocket.
type stalls struct {
	mu   sync.Mutex
	ages []time.Duration
}

func (s *stalls) watch(ctx context.Context, b *testing.B, invite string) (stop func() error) {
	player, err := client.Join(ctx, invite, client.Options{
		Name: "watcher", Simulation: pb.Simulation_SIMULATION_NONE, Machine: machine.Machine{NoDatagrams: true},
		Arrived: func(a client.Arrival) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.ages = append(s.ages, a.Frames...)
		},
	})
	if err != nil {
		b.Fatal(err)
	}
	return player.Close
}

// sum returns the percentage of frames that came over 5 ms later than the median, and the mean time by which all did.
func (s *stalls) sum() (percent float64, mean time.Duration) {
	ages := s.ages[len(s.ages)/20:]
	median := slices.Sorted(slices.Values(ages))[len(ages)/2]
	for _, age := range ages {
		if age > median+5*time.Millisecond {
			percent, mean = percent+100/float64(len(ages)), mean+age-median
		}
	}
	return percent, mean / time.Duration(len(ages))
}

// BenchmarkModelOfTCP sets an emulated last hop beside the kernel's TCP over real lost packets, at two distances. Give -benchtime 1x.
func BenchmarkModelOfTCP(b *testing.B) {
	here := isolate(b)
	if here == nil {
		return
	}
	server, relay, lastHop := farRelay(here)
	newCable(here, "10.0.3.1/24", server, "10.0.3.2/24")
	invite := pinnedRoom(b, relay, "bench", 2)[0]
	for _, delay := range []time.Duration{2 * time.Millisecond, homeDelay} {
		var kernel, model stalls
		lastHop.set(conditions{delay: delay, loss: 0.02})
		stopKernel := kernel.watch(b.Context(), b, invite)
		stopModel := model.watch(emulate.WithLastHop(b.Context(), emulate.LastHop{Delay: delay, Loss: 0.02}), b, strings.Replace(invite, "10.0.2.2", "10.0.3.2", 1))
		time.Sleep(4 * *loadFor)
		_, _ = stopKernel(), stopModel()
		for name, s := range map[string]*stalls{"the kernel": &kernel, "the model": &model} {
			percent, mean := s.sum()
			b.Logf("%v each way, %s: %.1f%% of frames were held up, and a frame by %v on average", delay, name, percent, mean)
		}
	}
}
