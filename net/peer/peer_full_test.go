//go:build full && unix

package peer

import (
	"bufio"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/dev/await"
)

// process is a real "tandem peer --headless", and its last line about its balls.
type process struct {
	cmd    *exec.Cmd
	invite string

	mu   sync.Mutex
	last struct {
		Event        string
		Owned        []int
		Known, Peers int
	}
}

func startProcess(t *testing.T, program string, more ...string) *process {
	t.Helper()
	p := &process{cmd: exec.Command(program, append([]string{"peer", "--listen", "127.0.0.1:0", "--headless"}, more...)...)}
	p.cmd.Stderr = os.Stderr
	out, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = p.cmd.Process.Kill() // it may have ended
		_ = p.cmd.Wait()
	})
	lines := bufio.NewScanner(out)
	lines.Scan()
	p.invite = strings.TrimPrefix(lines.Text(), "peer ")
	if lines.Scan(); !IsInvite(p.invite) || lines.Text() != "ready" {
		t.Fatalf("it printed %q and %q", p.invite, lines.Text())
	}
	go func() {
		for lines.Scan() {
			p.mu.Lock()
			if err := json.Unmarshal(lines.Bytes(), &p.last); err != nil {
				t.Error(err)
			}
			p.mu.Unlock()
		}
	}()
	return p
}

// awaitEven waits until the peers have every ball once, in shares within 10% of even, and logs how long that took.
func awaitEven(t *testing.T, what string, peers []*process) {
	t.Helper()
	const balls = 1000
	start, even := time.Now(), float64(balls)/float64(len(peers))
	await.Until(t, "even shares after "+what, func() bool {
		var all []int
		fair := true
		for _, p := range peers {
			p.mu.Lock()
			all = append(all, p.last.Owned...)
			fair = fair && p.last.Peers == len(peers) && math.Abs(float64(len(p.last.Owned))-even) <= even/10
			p.mu.Unlock()
		}
		// Lines of the first second may be from before.
		slices.Sort(all)
		if count, distinct := len(all), len(slices.Compact(all)); time.Since(start) > time.Second {
			return fair && count == balls && distinct == balls
		}
		return false
	})
	t.Logf("%d peers: %.1f s after %s, by lines that come once a second", len(peers), time.Since(start).Seconds(), what)
}

func TestFullRealPeersShareTheBallsAndLoseNone(t *testing.T) {
	program := filepath.Join(t.TempDir(), "tandem")
	if out, err := exec.Command("go", "build", "-o", program, "../..").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	peers := []*process{startProcess(t, program, "--balls", "1000")}
	for _, count := range []int{4, 16} {
		for len(peers) < count {
			peers = append(peers, startProcess(t, program, "--join", peers[len(peers)-1].invite))
		}
		awaitEven(t, "joining", peers)
		// A stopped process keeps its connections open, as a machine that lost its power seems to.
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
			victim := peers[0]
			if err := victim.cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			awaitEven(t, signal.String(), peers[1:])
			if peers = peers[1:]; signal == syscall.SIGSTOP {
				_ = victim.cmd.Process.Signal(syscall.SIGCONT) // a failure shows in the wait
				peers = append(peers, victim)
				awaitEven(t, "waking", peers)
			}
		}
	}
	if err := peers[0].cmd.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	awaitEven(t, "quitting", peers[1:])
	if err := peers[0].cmd.Wait(); err != nil {
		t.Errorf("the one that quit ended with %v", err)
	}
}
