//go:build full

package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/tandem-vr/tandem/internal/dev/await"
)

// isolated is set in the environment of a test that isolate has started.
const isolated = "TANDEM_TEST_ISOLATED"

// isolate runs a test or benchmark again in namespaces of its own, from which no packet can
// leave and no process outlives it. There it returns the host on which the test itself runs,
// which has only loopback. Outside it returns nil once that run is over, and the caller returns.
//
//	here := isolate(t)
//	if here == nil {
//		return
//	}
//	server := here.newHost("server")
//	link := newLink(here, "10.0.0.1/24", server, "10.0.0.2/24")
//	relay := server.newRelay("home", "10.0.0.2:7650")
//	link.set(conditions{delay: 15 * time.Millisecond, loss: 0.02})
func isolate(t testing.TB) *host {
	if os.Getenv(isolated) == t.Name() {
		if os.Getpid() != 1 {
			t.Fatal(isolated, "is set outside the test's own namespaces")
		}
		here := thisHost(t)
		// The names of namespaces are kept in /run.
		here.run("mount", "-t", "tmpfs", "run", "/run")
		here.run("ip", "netns", "attach", here.name, "1")
		here.run("ip", "link", "set", "lo", "up")
		return here
	}
	line := []string{"--net", "--mount-proc", "--pid", "--kill-child"}
	if os.Geteuid() != 0 {
		line = append(line, "--map-root-user")
	}
	only := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	// Of two flags with one name, the later counts.
	line = slices.Concat(line, os.Args, []string{"-binary", binary, "-test.count=1", "-test.testlogfile=", "-test.run", only, "-test.bench", only})
	cmd := exec.Command("unshare", line...)
	cmd.Env = append(os.Environ(), isolated+"="+t.Name())
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("in its own namespaces: %v\n%s", err, output)
	}
	if _, isBenchmark := t.(*testing.B); isBenchmark {
		// The figures are the inner run's.
		fmt.Printf("%s", output)
		t.SkipNow()
	}
	t.Logf("%s", output)
	return nil
}

// host is one network namespace.
type host struct {
	t       testing.TB
	name    string
	devices int
}

// thisHost is where the test itself runs.
func thisHost(t testing.TB) *host { return &host{t: t, name: "here"} }

// newHost makes another host, with only loopback.
func (h *host) newHost(name string) *host {
	h.run("ip", "netns", "add", name)
	other := &host{t: h.t, name: name}
	other.run("ip", "link", "set", "lo", "up")
	return other
}

// prefix is a command through which to run another on this host.
func (h *host) prefix() []string {
	if h.name == "here" {
		return nil
	}
	return []string{"nsenter", "--net=/run/netns/" + h.name}
}

func (h *host) command(line ...string) *exec.Cmd {
	line = slices.Concat(h.prefix(), line)
	return exec.Command(line[0], line[1:]...)
}

// run runs a command to its end, and returns what it printed.
func (h *host) run(line ...string) string {
	h.t.Helper()
	output, err := h.command(line...).CombinedOutput()
	if err != nil {
		h.t.Fatalf("%v on %s: %v\n%s", line, h.name, err, output)
	}
	return string(output)
}

// start runs a server until the test ends, and returns the file that has its output.
func (h *host) start(line ...string) (log string) {
	h.t.Helper()
	file, err := os.Create(filepath.Join(h.t.TempDir(), "log"))
	if err != nil {
		h.t.Fatal(err)
	}
	defer file.Close()
	cmd := h.command(line...)
	cmd.Stdout, cmd.Stderr = file, file
	if err := cmd.Start(); err != nil {
		h.t.Fatal(err)
	}
	h.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if log, _ := os.ReadFile(file.Name()); h.t.Failed() {
			h.t.Logf("the end of the log of %v on %s:\n%s", line, h.name, log[max(0, len(log)-4000):])
		}
	})
	return file.Name()
}

// filter adds nftables rules.
func (h *host) filter(rules string) {
	h.t.Helper()
	h.run("nft", rules)
}

// route sends what is for a network, or "default", through a neighbour.
func (h *host) route(to, via string) { h.run("ip", "route", "replace", to, "via", via) }

// forward makes the host a router.
func (h *host) forward() { h.run("sh", "-c", "echo 1 >/proc/sys/net/ipv4/ip_forward") }

// /proc/net shows the first thread's namespace, so enter must never get that thread.
func init() { runtime.LockOSThread() }

// enter calls f on a thread in the host's namespace. Sockets that f opens itself stay
// there, but those of goroutines that it starts are the test's own host's.
func (h *host) enter(f func() error) error {
	done := make(chan error)
	go func() {
		// The thread is never unlocked, so it ends with this goroutine.
		runtime.LockOSThread()
		namespace, err := os.Open("/run/netns/" + h.name)
		if err == nil {
			defer namespace.Close()
			err = unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET)
		}
		if err == nil {
			err = f()
		}
		done <- err
	}()
	return <-done
}

// dial connects from this host. It fits machine.Machine's Dialer.
func (h *host) dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	err = h.enter(func() (err error) {
		conn, err = (&net.Dialer{FallbackDelay: -1}).DialContext(ctx, network, address)
		return err
	})
	return conn, err
}

// newRelay is newProcess on this host. Its health and metrics are asked for there, so no link is in their way.
func (h *host) newRelay(site, address string, args ...string) *process {
	p := newProcess(h.t, site, address, args...)
	p.prefix, p.client.Transport = h.prefix(), &http.Transport{DialContext: h.dial}
	return p
}

// newDevice returns the next name of eth0, eth1 and so on.
func (h *host) newDevice() string {
	h.devices++
	return fmt.Sprint("eth", h.devices-1)
}

func (h *host) bringUp(device, address string) {
	h.run("ip", "address", "add", address, "dev", device)
	h.run("ip", "link", "set", device, "up")
}

// newCable joins two hosts in the kernel, with no delay or loss. Addresses are such as 10.0.0.1/24.
func newCable(a *host, addressA string, b *host, addressB string) {
	deviceA, deviceB := a.newDevice(), b.newDevice()
	a.run("ip", "link", "add", "name", deviceA, "type", "veth", "peer", "name", deviceB, "netns", b.name)
	a.bringUp(deviceA, addressA)
	b.bringUp(deviceB, addressB)
	await.Until(a.t, "the cable to come up", func() bool {
		return strings.Contains(a.run("ip", "link", "show", deviceA), "state UP") && strings.Contains(b.run("ip", "link", "show", deviceB), "state UP")
	})
}
