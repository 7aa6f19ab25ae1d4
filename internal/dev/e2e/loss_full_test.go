//go:build full

package e2e

import (
	"flag"
	"testing"
	"time"
)

var lossFor = flag.Duration("loss", 0, "run TestRealPacketLoss for this long")

// TestRealPacketLoss has the kernel drop 2% of all packets: between players and relays, and between relays.
func TestRealPacketLoss(t *testing.T) {
	if *lossFor == 0 {
		t.Skip("give -loss")
	}
	here := isolate(t)
	if here == nil {
		return
	}
	here.run("ip", "link", "set", "lo", "mtu", "1500")
	c := startCluster(t, 3)
	p := startParty(t, append(c.invites(), c.invites()...))
	here.filter(`table inet lossy {
		chain input {
			type filter hook input priority 0;
			counter
			numgen random mod 100 < 2 counter drop
		}
	}`)
	for end := time.Now().Add(*lossFor); time.Now().Before(end); {
		p.agree()
	}
	for i, bot := range p.crowd.Bots() {
		status := bot.Client.Status()
		inputs, poses := p.pauses(i, (i+1)%6)
		t.Logf("%s at %s: delay %v, %d late; longest pauses %v in inputs and %v in poses", bot.Name, bot.Site, status.Delay, status.Late, inputs, poses)
		if status.Reconnections > 0 {
			t.Errorf("%s was dropped %d times", bot.Name, status.Reconnections)
		}
	}
	t.Log(here.run("nft", "list", "table", "inet", "lossy"))
}
