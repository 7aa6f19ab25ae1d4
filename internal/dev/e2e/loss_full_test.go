//go:build full

package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

var lossFor = flag.Duration("loss", 0, "run TestRealPacketLoss for this long; it needs root, iproute2 and nftables")

func run(t *testing.T, input string, line ...string) string {
	t.Helper()
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", line, err, output)
	}
	return string(output)
}

// TestRealPacketLoss runs itself again in a network namespace of its own, where the kernel drops
// 2% of all packets: between players and relays, and between relays.
func TestRealPacketLoss(t *testing.T) {
	const inside = "TANDEM_TEST_NAMESPACE"
	if *lossFor == 0 {
		t.Skip("give -loss")
	}
	if os.Getenv(inside) == "" {
		name := fmt.Sprint("tandem-loss-", os.Getpid())
		run(t, "", "ip", "netns", "add", name)
		defer run(t, "", "ip", "netns", "delete", name)
		run(t, "", "ip", "-n", name, "link", "set", "lo", "up", "mtu", "1500")
		t.Log(run(t, "", "ip", "netns", "exec", name, "env", inside+"="+name, os.Args[0], "-test.v", "-test.run", "^TestRealPacketLoss$", "-loss", lossFor.String()))
		return
	}
	if name := strings.TrimSpace(run(t, "", "ip", "netns", "identify")); name != os.Getenv(inside) {
		t.Fatalf("this is the namespace %q, and not the test's own", name)
	}
	c := startCluster(t, 3)
	p := startParty(t, append(c.invites(), c.invites()...))
	run(t, `table inet lossy {
		chain input {
			type filter hook input priority 0;
			counter
			numgen random mod 100 < 2 counter drop
		}
	}`, "nft", "-f", "-")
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
	t.Log(run(t, "", "nft", "list", "table", "inet", "lossy"))
}
