//go:build full

package e2e

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/dev/chromium"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// BenchmarkBrowserLastHop counts the rumbles that reach a guest's worker after they are due, or never. The guest is
// 15 ms from the relay, with and without 2% loss each way, and the sender is at the relay. Give -benchtime 1x.
func BenchmarkBrowserLastHop(b *testing.B) {
	here := isolate(b)
	if here == nil {
		return
	}
	server, relay, lastHop := farRelay(here)
	// The delay is pinned, so that it cannot rise to hide what is late.
	invite := pinnedRoom(b, relay, "bench", 4)[0]
	sender, err := client.Join(b.Context(), invite, client.Options{Name: "sender", Machine: machine.Machine{Dialer: server.dial, NoDatagrams: true}})
	if err != nil {
		b.Fatal(err)
	}
	defer sender.Close()
	var sent atomic.Int64
	sender.Listen(client.Listener{Event: func(e view.Event) {
		if e.Kind == view.Rumbled {
			sent.Add(1)
		}
	}})
	link, _ := client.Link(invite)
	browser := chromium.Start(b, chromium.Phone)
	browser.Open(link)
	browser.Enter("guest")
	browser.Until("watched.calls > 0")

	for _, loss := range []float64{0, 0.02} {
		lastHop.set(conditions{delay: homeDelay, loss: loss})
		time.Sleep(10 * time.Second)
		browser.Do("watched.early = []")
		sent.Store(0)
		for end := time.Now().Add(12 * *loadFor); time.Now().Before(end); time.Sleep(57 * time.Millisecond) {
			if err := sender.Send(&pb.Input{Action: &pb.Input_Rumble{Rumble: &pb.Rumble{}}}); err != nil {
				b.Fatal(err)
			}
		}
		time.Sleep(time.Second)
		var spare []float64
		if browser.Run(&spare, "watched.early"); len(spare) == 0 {
			b.Fatal("no rumble reached the guest")
		}
		slices.Sort(spare)
		late, _ := slices.BinarySearch(spare, 0)
		missing := int(sent.Load()) - len(spare)
		b.Logf("%g%% loss: %.3f%% of %d rumbles late or missing (%d missing); a median of %.1f ms to spare; %v player on datagrams", 100*loss,
			100*float64(late+missing)/float64(sent.Load()), sent.Load(), missing, spare[len(spare)/2], relay.metrics()["tandem_players_on_datagrams"])
	}
}
