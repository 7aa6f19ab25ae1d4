//go:build full

package e2e

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/dev/await"
)

// binary is the real program.
var binary string

func TestMain(m *testing.M) {
	flag.StringVar(&binary, "binary", "", "a tandem program to try, in place of building one")
	if flag.Parse(); binary != "" {
		m.Run()
		return
	}
	folder, err := os.MkdirTemp("", "tandem-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	binary = filepath.Join(folder, "tandem")
	if output, err := exec.Command("go", "build", "-o", binary, "../../..").CombinedOutput(); err != nil {
		panic(string(output))
	}
	m.Run()
}

func listen(t testing.TB) net.Listener {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// freeAddresses are for what must be known in advance, or be the same after a restart.
func freeAddresses(t testing.TB, count int) []string {
	var addresses []string
	for range count {
		listener := listen(t)
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

// process is one "tandem relay".
type process struct {
	t             testing.TB
	site, address string
	// prefix is a command through which to run it.
	prefix, args []string
	data, log    string
	// client asks it for its health and metrics.
	client http.Client

	cmd     *exec.Cmd
	invites chan string
	invite  string
}

func newProcess(t testing.TB, site, address string, args ...string) *process {
	folder := t.TempDir()
	p := &process{t: t, site: site, address: address, data: filepath.Join(folder, "data"), log: filepath.Join(folder, "log")}
	p.client.Timeout = await.Patience
	p.args = append([]string{binary, "relay", "--site", site, "--listen", address, "--data", p.data}, args...)
	t.Cleanup(func() {
		p.end(syscall.SIGKILL)
		if log, _ := os.ReadFile(p.log); t.Failed() {
			t.Logf("the end of %s's log:\n%s", site, log[max(0, len(log)-6000):])
		}
	})
	return p
}

func (p *process) start() {
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		p.t.Fatal(err)
	}
	defer log.Close()
	line := slices.Concat(p.prefix, p.args)
	p.cmd, p.invites = exec.Command(line[0], line[1:]...), make(chan string, 1)
	p.cmd.Stderr = log
	output, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		p.t.Fatal(err)
	}
	go func(invites chan<- string) {
		defer close(invites)
		var last string
		for lines := bufio.NewScanner(output); lines.Scan(); last = lines.Text() {
			if lines.Text() == "ready" {
				invites <- strings.TrimPrefix(last, p.site+" ")
			}
		}
	}(p.invites)
}

func (p *process) ready() {
	select {
	case p.invite = <-p.invites:
	case <-time.After(await.Patience):
		p.invite = ""
	}
	if p.invite == "" {
		p.t.Fatal(p.site, "never said that it was ready")
	}
	p.reports("ok\n")
}

// reports waits until /healthz says this, with the status that goes with it.
func (p *process) reports(text string) {
	p.t.Helper()
	var last string
	await.Until(p.t, fmt.Sprintf("%s to report %q", p.site, text), func() bool {
		body, status := p.get("/healthz")
		if body != last {
			p.t.Logf("%s: %d %s", p.site, status, strings.TrimSpace(body))
		}
		last = body
		return strings.Contains(body, text) && (status == http.StatusOK) == (text == "ok\n")
	})
}

// end signals the process and waits for it. After SIGTERM it must exit with status 0.
func (p *process) end(signal syscall.Signal) {
	if p.cmd == nil || p.cmd.Process == nil {
		return
	}
	cmd := p.cmd
	p.cmd = nil
	_ = cmd.Process.Signal(signal)
	defer time.AfterFunc(await.Patience, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); err != nil && signal == syscall.SIGTERM {
		p.t.Errorf("%s did not stop cleanly: %v", p.site, err)
	}
}

func (p *process) get(path string) (string, int) {
	response, err := p.client.Get("http://" + p.address + path)
	if err != nil {
		p.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		p.t.Fatal(err)
	}
	return string(body), response.StatusCode
}

// metrics reads the relay's /metrics, summing each over its labels.
func (p *process) metrics() map[string]float64 {
	body, _ := p.get("/metrics")
	metrics := map[string]float64{}
	for line := range strings.Lines(body) {
		if fields := strings.Fields(line); len(fields) >= 2 && fields[0] != "#" {
			name, _, _ := strings.Cut(fields[0], "{")
			value, _ := strconv.ParseFloat(fields[len(fields)-1], 64)
			metrics[name] += value
		}
	}
	return metrics
}

type cluster []*process

// startCluster runs relays with NATS embedded.
func startCluster(t testing.TB, size int) cluster {
	c := newCluster(t, size)
	c.start()
	return c
}

// newCluster of size 1 is a relay that runs alone.
func newCluster(t testing.TB, size int, flags ...string) cluster {
	addresses := freeAddresses(t, 2*size)
	if size == 1 {
		return cluster{newProcess(t, "home", addresses[0], flags...)}
	}
	var c cluster
	for i := range size {
		args := []string{"--cluster", addresses[size+i]}
		for _, peer := range addresses[size:] {
			args = append(args, "--peer", peer)
		}
		c = append(c, newProcess(t, fmt.Sprint("site", i+1), addresses[i], append(args, flags...)...))
	}
	return c
}

func (c cluster) start() {
	for _, p := range c {
		p.start()
	}
	for _, p := range c {
		p.ready()
	}
}

func (c cluster) invites() []string {
	var invites []string
	for _, p := range c {
		invites = append(invites, p.invite)
	}
	return invites
}

func (c cluster) index(site string) int {
	return slices.IndexFunc(c, func(p *process) bool { return p.site == site })
}
