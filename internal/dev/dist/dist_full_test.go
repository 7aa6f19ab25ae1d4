//go:build full && linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/platform/version"
	"github.com/tandem-vr/tandem/net/client"
)

// stranger runs programs as someone with an empty home folder, far from the checkout.
type stranger struct {
	*testing.T
	ctx  context.Context
	home string
}

func (s stranger) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, name, args...)
	cmd.Dir, cmd.Env = s.home, []string{"HOME=" + s.home, "PATH=/usr/bin:/bin"}
	return cmd
}

func (s stranger) run(name string, args ...string) string {
	s.Helper()
	out, err := s.command(name, args...).CombinedOutput()
	if err != nil {
		s.Fatalf("%s %v: %v\n%s", name, args, err, out)
	}
	return string(out)
}

// start gives the lines of a program that runs until the test ends.
func (s stranger) start(name string, args ...string) *bufio.Scanner {
	s.Helper()
	cmd := s.command(name, args...)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return bufio.NewScanner(out)
}

// servesLink fetches the page and the program that it runs, and returns the link without its line end.
func servesLink(t *testing.T, link string) string {
	folder, _, _ := strings.Cut(link, "#")
	for name, want := range map[string]string{"": "<script", "wasm_exec.js": "globalThis.Go", "tandem.wasm": "\x00asm"} {
		response, err := http.Get(folder + name)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		if _ = response.Body.Close(); err != nil || response.StatusCode != http.StatusOK || !strings.Contains(string(body), want) {
			t.Errorf("%s%s: %s, %v, %.200q", folder, name, response.Status, err, body)
		}
	}
	return strings.TrimSpace(link)
}

func TestFullGoRunBuildsTheBrowsersProgramFromItsOwnSource(t *testing.T) {
	removeGenerated("../../..")
	relay := exec.Command("go", "run", ".", "relay", "--site", "home", "--listen", "127.0.0.1:0", "--data", t.TempDir())
	// The relay is a child of the go command, so both are ended as a group.
	relay.Dir, relay.SysProcAttr = "../../..", &syscall.SysProcAttr{Setpgid: true}
	out, err := relay.StdoutPipe()
	if err == nil {
		err = relay.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = syscall.Kill(-relay.Process.Pid, syscall.SIGKILL)
		_ = relay.Wait()
	}()
	line, _ := bufio.NewReader(out).ReadString('\n')
	link, err := client.Link(strings.TrimPrefix(line, "home "))
	if err != nil {
		t.Fatal(err)
	}
	servesLink(t, link)
}

func TestFullTheLinuxPackageInstallsHostsAndPlays(t *testing.T) {
	out := t.TempDir()
	if err := release("../../..", out, []string{"linux/" + runtime.GOARCH}, false); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	s, folder := stranger{t, ctx, filepath.Join(t.TempDir(), "a home")}, "tandem-"+version.Release+"-linux-"+runtime.GOARCH
	if err := os.Mkdir(s.home, 0o700); err != nil {
		t.Fatal(err)
	}
	s.run("sh", "-c", `cd "$0" && sha256sum --check SHA256SUMS`, out)
	s.run("tar", "xzf", filepath.Join(out, folder+".tar.gz"))
	s.run(folder + "/install.sh")
	tandem := filepath.Join(s.home, ".local/bin/tandem")
	s.run("grep", "-F", `"`+tandem+`"`, ".local/share/applications/tandem.desktop")
	for _, scheme := range []string{"tandem", "tandems"} {
		if got := s.run("gio", "mime", "x-scheme-handler/"+scheme); !strings.Contains(got, ": tandem.desktop\n") {
			t.Errorf("%s:// opens %q", scheme, got)
		}
	}
	s.run("grep", "Apache License", folder+"/NOTICES.txt")
	s.run("grep", "The FreeType Project LICENSE", folder+"/NOTICES.txt")
	if got := s.run(tandem, "--version"); !strings.HasPrefix(got, "tandem "+version.Release) {
		t.Errorf("the version is %q", got)
	}

	relay := s.start(tandem, "relay", "--site", "home", "--listen", "127.0.0.1:0", "--data", "data")
	if !relay.Scan() {
		t.Fatal("the relay printed no invite")
	}
	invite := strings.TrimPrefix(relay.Text(), "home ")
	// The stranger has no Go, so the browsers' program can come only from the package.
	invite = servesLink(t, s.run(tandem, "link", invite))
	s.start(tandem, "bots", invite, "--players", "2", "--duration", "2m")
	// Until it has seen a bot take a ball, and then hashed the world without falling out of step.
	player, held := s.start(tandem, "join", invite, "--headless"), false
	for done := false; !done; {
		var line struct{ Event string }
		if !player.Scan() || json.Unmarshal(player.Bytes(), &line) != nil || line.Event == "resync" {
			t.Fatalf("the player stopped at %q", player.Text())
		}
		held, done = held || line.Event == "possession", held && line.Event == "hash"
	}

	s.run(folder+"/install.sh", "--remove")
	if left := s.run("find", ".local", "-type", "f", "!", "-name", "mimeinfo.cache"); left != "" {
		t.Errorf("removing left %s", left)
	}
}
