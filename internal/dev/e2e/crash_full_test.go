//go:build full

package e2e

import (
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// killOne kills a relay, waits until all three players play and agree again, and logs what each lost.
func killOne(t *testing.T, c cluster, p *party, victim int) {
	t.Helper()
	t.Log("the store's leader is on the killed relay:", c[victim].metrics()["tandem_store_leader"] > 0)
	p.forget()
	c[victim].end(syscall.SIGKILL)
	await.Until(t, "the killed relay's player to come back", func() bool {
		status := p.player(victim).Status()
		return status.Connected && status.Site != c[victim].site
	})
	p.agree()
	a, b := (victim+1)%3, (victim+2)%3
	inputs, poses := p.pauses(a, b)
	own, _ := p.pauses(victim, a)
	t.Logf("the others went %v without inputs and %v without each other's poses; its own player went %v without inputs", inputs, poses, own)
	for _, i := range []int{a, b} {
		if status := p.player(i).Status(); status.Reconnections > 0 || status.Arbiter == c[victim].site {
			t.Errorf("the player at %s has reconnected %d times, and its arbiter is %s", c[i].site, status.Reconnections, status.Arbiter)
		}
	}
}

func TestFullKillingTheArbitersRelayResumesPlay(t *testing.T) {
	c := startCluster(t, 3)
	p := startParty(t, c.invites())
	killOne(t, c, p, c.index(p.player(0).Status().Arbiter))
}

func TestFullKillingAnotherRelayCostsOnlyItsPlayers(t *testing.T) {
	c := startCluster(t, 3)
	p := startParty(t, c.invites())
	arbiter := p.player(0).Status().Arbiter
	killOne(t, c, p, (c.index(arbiter)+1)%3)
	if now := p.player(0).Status().Arbiter; now != arbiter {
		t.Errorf("the arbiter moved from %s to %s", arbiter, now)
	}
}

func TestFullKillingTheArbiterAndTheStoresLeaderResumesPlay(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 5)
	p := startParty(t, c.invites())
	arbiter, leader := c.index(p.player(0).Status().Arbiter), -1
	await.Until(t, "the store to have a leader", func() bool {
		leader = slices.IndexFunc(c, func(relay *process) bool { return relay.metrics()["tandem_store_leader"] > 0 })
		return leader >= 0
	})
	p.forget()
	c[leader].end(syscall.SIGKILL)
	c[arbiter].end(syscall.SIGKILL)
	await.Until(t, "another arbiter", func() bool { return c.index(p.player(arbiter).Status().Arbiter) != arbiter })
	p.agree()
	var others []int
	for i := range c {
		if i != arbiter && i != leader {
			others = append(others, i)
		}
	}
	inputs, poses := p.pauses(others[0], others[1])
	t.Logf("the others went %v without inputs and %v without each other's poses", inputs, poses)
}

// restartAll stops every relay at once and starts them again. It returns the ticks of play that were lost.
func restartAll(t *testing.T, signal syscall.Signal) uint64 {
	t.Parallel()
	c := startCluster(t, 3)
	p := startParty(t, c.invites())
	// Long enough that a room which started afresh would show.
	await.Until(t, "a room worth saving", func() bool { return p.tick(0) > 650 })
	walker, err := client.Join(t.Context(), c[0].invite, client.Options{Name: "walker"})
	if err != nil {
		t.Fatal(err)
	}
	defer walker.Close()
	if err := walker.Send(&pb.Input{Action: &pb.Input_Teleport{Teleport: &pb.Teleport{To: &pb.Millis{X: 1500, Z: 12000}}}}); err != nil {
		t.Fatal(err)
	}
	id, v := walker.Me(), new(view.View)
	moved := func() bool {
		walker.View(v)
		return v.Player(id) != nil && v.Player(id).Position.Z() > 11
	}
	await.Until(t, "the walker to move", moved)

	var stopping sync.WaitGroup
	for _, relay := range c {
		stopping.Go(func() { relay.end(signal) })
	}
	stopping.Wait()
	// What was sealed is shown one delay later.
	time.Sleep(500 * time.Millisecond)
	reached, resumed := p.tick(0), new(atomic.Bool)
	p.player(0).Listen(client.Listener{Resync: func(string) { resumed.Store(true) }})
	invites, start := c.invites(), time.Now()
	for _, relay := range c {
		relay.start()
	}
	lowest := reached
	var took time.Duration
	await.Until(t, "the room to go on past where it was", func() bool {
		tick := p.tick(0)
		if lowest = min(lowest, tick); took == 0 && resumed.Load() {
			took = time.Since(start).Round(10 * time.Millisecond)
		}
		return took > 0 && tick > reached+10
	})
	for i, relay := range c {
		if relay.ready(); relay.invite != invites[i] {
			t.Errorf("%s's invite changed from %s to %s", relay.site, invites[i], relay.invite)
		}
	}
	p.agree()
	await.Until(t, "the walker to be where they went", func() bool { id = walker.Me(); return moved() || signal == syscall.SIGKILL })
	t.Logf("play went on %v after the restart, and went back %v", took, time.Duration(reached-lowest)*scene.Tick)
	return reached - lowest
}

func TestFullARoomSurvivesAKillOfEveryRelay(t *testing.T) {
	if lost := restartAll(t, syscall.SIGKILL); lost > 500 {
		t.Errorf("%d ticks were lost", lost)
	}
}

func TestFullACleanStopOfEveryRelayLosesNothing(t *testing.T) {
	if lost := restartAll(t, syscall.SIGTERM); lost > 0 {
		t.Errorf("%d ticks were lost", lost)
	}
}
