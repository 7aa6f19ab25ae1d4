//go:build full

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
)

// triangle is three relays on hosts of their own, with a link between each two. No host forwards
// IP packets, so only the relays can find a way round. Players reach each over a cable.
type triangle struct {
	cluster
	hosts []*host
	// links[i] joins relay i to the next.
	links []*link
}

var triangleDelays = []time.Duration{8 * time.Millisecond, 8 * time.Millisecond, 12 * time.Millisecond}

func newTriangle(here *host) *triangle {
	secret := filepath.Join(here.t.TempDir(), "secret")
	if err := os.WriteFile(secret, []byte("a secret for three relays"), 0o600); err != nil {
		here.t.Fatal(err)
	}
	tr, own := new(triangle), func(i int) string { return fmt.Sprint("10.9.0.", i+1) }
	for i := range 3 {
		h := here.newHost(fmt.Sprint("site", i+1))
		h.run("ip", "address", "add", own(i)+"/32", "dev", "lo")
		newCable(here, fmt.Sprintf("10.1.%d.1/24", i), h, fmt.Sprintf("10.1.%d.2/24", i))
		relay := h.newRelay(h.name, fmt.Sprintf("10.1.%d.2:7650", i), "--secret-file", secret, "--cluster", own(i)+":7651", "--peer", own((i+1)%3)+":7651", "--peer", own((i+2)%3)+":7651")
		tr.hosts, tr.cluster = append(tr.hosts, h), append(tr.cluster, relay)
	}
	for i, a := range tr.hosts {
		b, near, far := tr.hosts[(i+1)%3], fmt.Sprintf("10.2.%d.1", i), fmt.Sprintf("10.2.%d.2", i)
		tr.links = append(tr.links, newLink(a, near+"/24", b, far+"/24"))
		a.route(own((i+1)%3), far)
		b.route(own(i), near)
	}
	tr.lose(0, 0, 0)
	return tr
}

func (tr *triangle) lose(shares ...float64) {
	for i, l := range tr.links {
		l.set(conditions{delay: triangleDelays[i], loss: shares[i]})
	}
}

func (tr *triangle) awaitLinks(counts ...float64) {
	await.Until(tr.hosts[0].t, fmt.Sprint("the relays to have ", counts, " links"), func() bool {
		return slices.EqualFunc(tr.cluster, counts, func(p *process, count float64) bool { return p.metrics()["tandem_overlay_links"] == count })
	})
}

// newcomerMakesARoom needs the store from this relay, and a snapshot too large for datagrams from another.
func newcomerMakesARoom(t *testing.T, at, arbiter *process) {
	t.Helper()
	join := func(invite string) {
		player, err := client.Join(t.Context(), invite, client.Options{Name: "newcomer"})
		if err != nil {
			t.Fatalf("joining at %s: %v", at.site, err)
		}
		t.Cleanup(func() { _ = player.Close() })
	}
	join(at.invite)
	var invite string
	await.Until(t, "a room to be made at "+at.site, func() bool {
		var err error
		invite, err = client.CreateRoom(t.Context(), at.invite, client.RoomOptions{Name: fmt.Sprint("made ", time.Now().UnixMicro()), World: "arena"})
		return err == nil
	})
	await.Until(t, arbiter.site+" to know the room", func() bool { return arbiter.metrics()["tandem_rooms"] == at.metrics()["tandem_rooms"] })
	join(strings.Replace(invite, at.address, arbiter.address, 1))
	join(invite)
}

func TestFullPlayAndTheStoreGoRoundACutLink(t *testing.T) {
	here := isolate(t)
	if here == nil {
		return
	}
	tr := newTriangle(here)
	tr.start()
	p, leader := startParty(t, tr.invites()), -1
	await.Until(t, "the store to have a leader", func() bool {
		leader = slices.IndexFunc(tr.cluster, func(relay *process) bool { return relay.metrics()["tandem_store_leader"] > 0 })
		return leader >= 0
	})
	tr.awaitLinks(2, 2, 2)
	a, b, shares, counts := leader, (leader+1)%3, make([]float64, 3), []float64{2, 2, 2}
	shares[a], counts[a], counts[b] = 1, 1, 1
	tr.lose(shares...)
	p.agree()
	tr.awaitLinks(counts...)
	began := time.Now()
	newcomerMakesARoom(t, tr.cluster[b], tr.cluster[a])
	newcomerMakesARoom(t, tr.cluster[a], tr.cluster[b])
	t.Log("newcomers at both ends had made and joined rooms after", time.Since(began))
	for i, relay := range tr.cluster {
		if relay.reports("ok\n"); p.player(i).Status().Reconnections > 0 {
			t.Errorf("the player at %s lost their connection", relay.site)
		}
	}
	tr.lose(0, 0, 0)
	tr.awaitLinks(2, 2, 2)
	p.agree()
}

func TestFullRelaysWhoseUDPIsBlockedPlayOverNATS(t *testing.T) {
	here := isolate(t)
	if here == nil {
		return
	}
	tr := newTriangle(here)
	tr.start()
	p := startParty(t, tr.invites())
	tr.awaitLinks(2, 2, 2)
	block := func(device string) {
		tr.hosts[0].filter(fmt.Sprintf("table inet %s { chain input { type filter hook input priority 0; iifname %q meta l4proto udp drop; }; }", device, device))
	}
	playsOn := func() {
		p.agree()
		for i := range 3 {
			await.Until(t, "poses to reach "+tr.cluster[i].site, func() bool {
				p.forget()
				_, pause := p.pauses(i, (i+1)%3)
				return pause < 100*time.Millisecond && p.player(i).Status().Reconnections == 0
			})
		}
	}
	// With one link blocked there is a way round, but the direct one is shorter.
	block("eth1")
	await.Until(t, "the blocked link to run over NATS", func() bool {
		log, _ := os.ReadFile(tr.cluster[0].log)
		return strings.Contains(string(log), "to=[site2]")
	})
	playsOn()
	block("eth2")
	tr.awaitLinks(0, 1, 1)
	playsOn()
}

// BenchmarkOverlay counts the rumbles between six players that are late, or never come, while the links between their relays are troubled.
func BenchmarkOverlay(b *testing.B) {
	here := isolate(b)
	if here == nil {
		return
	}
	tr := newTriangle(here)
	tr.start()
	p := startParty(b, append(tr.invites(), tr.invites()...))
	// The arbiter settles where it is best.
	time.Sleep(5 * time.Second)
	for _, trouble := range []struct {
		name    string
		shares  []float64
		seconds int
	}{
		{"clean", []float64{0, 0, 0}, 30}, {"lossy", []float64{0.05, 0.05, 0.05}, 30}, {"healed", []float64{0, 0, 0}, 12},
		{"cut1", []float64{1, 0, 0}, 10}, {"cut2", []float64{0, 1, 0}, 10}, {"cut3", []float64{0, 0, 1}, 10},
	} {
		tr.lose(0, 0, 0)
		time.Sleep(2 * time.Second)
		sent := tr.overlayBytes()
		late, all := p.countLate(time.Duration(trouble.seconds)*time.Second, func() { tr.lose(trouble.shares...) })
		b.Logf("%s: %d of %d late (%.3f%%); %.0f kbit/s between relays", trouble.name, late, all, 100*float64(late)/float64(all), (tr.overlayBytes()-sent)*8/1000/float64(trouble.seconds+1))
	}
}

func (tr *triangle) overlayBytes() (sum float64) {
	for _, relay := range tr.cluster {
		sum += relay.metrics()["tandem_overlay_bytes_total"]
	}
	return sum
}
