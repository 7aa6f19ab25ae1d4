//go:build full

package e2e

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/lab/load"
	"github.com/tandem-vr/tandem/internal/lab/measure"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/machine"
)

const homeDelay = 15 * time.Millisecond

// farRelay is a relay that the test's own host reaches over a link, and through a router's NAT.
func farRelay(here *host) (server *host, relay *process, lastHop *link) {
	router, server := here.newHost("router"), here.newHost("server")
	lastHop = newLink(here, "10.0.1.2/24", router, "10.0.1.1/24")
	newCable(router, "10.0.2.1/24", server, "10.0.2.2/24")
	router.forward()
	router.filter(`table ip nat { chain out { type nat hook postrouting priority 100; oifname "eth1" masquerade random; }; }`)
	here.route("default", "10.0.1.1")
	relay = server.newRelay("home", "0.0.0.0:7650", "--advertise", "10.0.2.2:7650")
	relay.address = "10.0.2.2:7650"
	cluster{relay}.start()
	return server, relay, lastHop
}

func TestFullDatagramsCrossNATAndLossAndGiveWayWhileUDPIsBlocked(t *testing.T) {
	here := isolate(t)
	if here == nil {
		return
	}
	server, relay, lastHop := farRelay(here)
	lastHop.set(conditions{delay: homeDelay, loss: 0.02})
	p := startParty(t, []string{relay.invite, relay.invite})
	playsBy := func(transport client.Transport, onDatagrams float64) {
		await.Until(t, "both players to use the transport "+string(transport), func() bool {
			a, b := p.player(0).Status(), p.player(1).Status()
			return a.Transport == transport && b.Transport == transport && (a.Loss > 0) == (onDatagrams > 0) && relay.metrics()["tandem_players_on_datagrams"] == onDatagrams
		})
		p.agree()
	}
	playsBy(client.Datagram, 2)
	server.filter("table inet blocked { chain input { type filter hook input priority 0; meta l4proto udp drop; }; }")
	playsBy(client.WebSocket, 0)
	server.filter("delete table inet blocked")
	playsBy(client.Datagram, 2)
	if metrics := relay.metrics(); p.player(0).Status().Reconnections > 0 || metrics["tandem_datagram_fallbacks_total"] < 2 || metrics["tandem_lost_datagrams_total"] == 0 {
		t.Errorf("the status is %+v, and the metrics %v", p.player(0).Status(), metrics)
	}
}

// BenchmarkLastHop measures four bots 15 ms from their relay, with and without 2% loss each way. Give -benchtime 1x.
func BenchmarkLastHop(b *testing.B) {
	here := isolate(b)
	if here == nil {
		return
	}
	_, relay, lastHop := farRelay(here)
	for _, transport := range []client.Transport{client.Datagram, client.WebSocket} {
		for _, loss := range []float64{0, 0.02} {
			lastHop.set(conditions{delay: homeDelay, loss: loss})
			// The delay is pinned, so that it cannot rise to hide what is late.
			invite := pinnedRoom(b, relay, time.Now().Format(time.TimeOnly), 4)[0]
			result, err := measure.Run(b.Context(), measure.Config{Invites: []string{invite}, Players: 4, Duration: 6 * *loadFor, Transport: transport, Seed: 1})
			if err != nil {
				b.Fatal(err)
			}
			s := result.Summaries()[0]
			b.Logf("%s, %g%% loss: %.3f%% of inputs late or missing; skew p99 %.2f ms; %.0f kbit/s up and %.0f down; %g divergences",
				s.Transport, 100*loss, 100*s.OrderLate, s.Skew.P99, s.Up, s.Down, s.Divergences)
		}
	}
}

// BenchmarkSlowLink times the frames of a player who gets 500 kbit/s in a room of 60. Give -benchtime 1x.
func BenchmarkSlowLink(b *testing.B) {
	here := isolate(b)
	if here == nil {
		return
	}
	server, relay, lastHop := farRelay(here)
	newCable(here, "10.0.3.1/24", server, "10.0.3.2/24")
	invites := pinnedRoom(b, relay, "bench", 64)
	crowd, err := load.Start(b.Context(), slices.Repeat([]string{strings.Replace(invites[0], "10.0.2.2", "10.0.3.2", 1)}, 59))
	if err != nil {
		b.Fatal(err)
	}
	defer crowd.Close()
	// In a crowd, it takes loss to be given datagrams.
	for _, loss := range []float64{0, 0.02} {
		lastHop.set(conditions{delay: homeDelay, loss: loss})
		lastHop.down.conditions.Store(&conditions{delay: homeDelay, loss: loss, rate: 500_000})
		var counting sync.Mutex
		var behind []time.Duration
		var poses int
		player, err := client.Join(b.Context(), invites[0], client.Options{Name: "slow", Machine: machine.Machine{NoDatagrams: loss == 0}, Arrived: func(a client.Arrival) {
			counting.Lock()
			defer counting.Unlock()
			for _, age := range a.Frames {
				behind = append(behind, age-a.Delay)
			}
			poses += len(a.Poses)
		}})
		if err != nil {
			b.Fatal(err)
		}
		time.Sleep(*settleFor)
		counting.Lock()
		behind, poses = nil, 0
		counting.Unlock()
		time.Sleep(*loadFor)
		transport := player.Status().Transport
		_ = player.Close()
		b.Logf("%s, %g%% loss: at most %v behind; %.0f poses a second", transport, 100*loss, slices.Max(behind), float64(poses)/loadFor.Seconds())
	}
}
