//go:build full

package e2e

import (
	"fmt"
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/tandem-vr/tandem/internal/dev/await"
)

// gate carries a NATS route, and holds everything back while either of its ends is cut off.
func gate(t *testing.T, target string, ends ...*sync.RWMutex) string {
	listener := listen(t)
	carry := func(to, from net.Conn) {
		defer to.Close()
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			for _, end := range ends {
				end.RLock()
				end.RUnlock() //nolint:staticcheck // it only waits
			}
			if _, failed := to.Write(buffer[:n]); err != nil || failed != nil {
				return
			}
		}
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", target)
			if err != nil {
				_ = near.Close()
				continue
			}
			go carry(near, far)
			go carry(far, near)
		}
	}()
	return listener.Addr().String()
}

// startOnNATS runs a NATS cluster of three, as an operator might have, and a relay on each
// of its servers. Locking one of the cuts isolates that server and its relay.
func startOnNATS(t *testing.T) (cluster, *[3]sync.RWMutex) {
	// Servers advertise the near end of an idle connection, which refuses others, so no route goes round its gate.
	deadEnd, err := net.Dial("tcp", listen(t).Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = deadEnd.Close() })
	addresses, cuts := freeAddresses(t, 6), new([3]sync.RWMutex)
	var c cluster
	for i := range 3 {
		port, _ := net.ResolveTCPAddr("tcp", addresses[3+i])
		options := &server.Options{
			ServerName: fmt.Sprint("nats", i), Host: "127.0.0.1", Port: server.RANDOM_PORT, NoLog: true, NoSigs: true, JetStream: true, StoreDir: t.TempDir(),
			Cluster: server.ClusterOpts{Name: "existing", Host: "127.0.0.1", Port: port.Port, Advertise: deadEnd.LocalAddr().String()},
		}
		for j := range 3 {
			if j != i {
				options.Routes = append(options.Routes, &url.URL{Scheme: "nats-route", Host: gate(t, addresses[3+j], &cuts[i], &cuts[j])})
			}
		}
		nats, err := server.NewServer(options)
		if err != nil {
			t.Fatal(err)
		}
		go nats.Start()
		t.Cleanup(nats.Shutdown)
		if !nats.ReadyForConnections(await.Patience) {
			t.Fatal("NATS did not start")
		}
		c = append(c, newProcess(t, fmt.Sprint("site", i+1), addresses[i], "--nats", nats.ClientURL()))
	}
	c.start()
	return c, cuts
}

func TestFullOnAnExistingNATSClusterARoomOutlivesItsArbiter(t *testing.T) {
	c, _ := startOnNATS(t)
	p := startParty(t, c.invites())
	killOne(t, c, p, c.index(p.player(0).Status().Arbiter))
}

func TestFullAMinorityCutOffStopsSaysWhyAndRejoins(t *testing.T) {
	c, cuts := startOnNATS(t)
	p := startParty(t, c.invites())
	victim := c.index(p.player(0).Status().Arbiter)
	cutOff(t, p, victim, cuts[victim].Lock, cuts[victim].Unlock)
}

// cutOff isolates the relay of one of three players, and then heals the cut.
func cutOff(t *testing.T, p *party, victim int, cut, heal func()) {
	t.Helper()
	a, b := (victim+1)%3, (victim+2)%3
	p.forget()
	cut()
	heal = sync.OnceFunc(heal)
	defer heal()
	var why string
	told := await.Until(t, "the minority to say why it has stopped", func() bool {
		why = p.player(victim).Status().Problem
		return why != ""
	})
	p.agree(a, b)
	stopped := p.tick(victim)
	p.agree(a, b)
	// A player may leave a relay that is cut off for one that is not.
	if status := p.player(victim).Status(); p.tick(victim) != stopped && status.Site == p.crowd.Bots()[victim].Site {
		t.Errorf("the minority went on from tick %d to %d", stopped, p.tick(victim))
	}
	inputs, _ := p.pauses(a, b)
	heal()
	rejoined := await.Until(t, "the minority to rejoin", func() bool { return p.player(victim).Status().Problem == "" && p.tick(victim) > stopped })
	await.Until(t, "the minority to be seated again", func() bool { return p.player(victim).Status().Connected })
	p.agree()
	t.Logf("the minority said %q after %v; the majority went %v without inputs; the minority played %v after the cut healed", why, told, inputs, rejoined)
}
