//go:build full && linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/platform/version"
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

func TestFullTheLinuxPackageInstallsHostsAndPlays(t *testing.T) {
	out := t.TempDir()
	if err := release("../../..", out, []string{"linux/" + runtime.GOARCH}); err != nil {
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
	s.run("grep", "Apache License", folder+"/NOTICES.txt")
	if got := s.run(tandem, "--version"); !strings.HasPrefix(got, "tandem "+version.Release) {
		t.Errorf("the version is %q", got)
	}

	relay := s.start(tandem, "relay", "--site", "home", "--listen", "127.0.0.1:0", "--data", "data")
	if !relay.Scan() {
		t.Fatal("the relay printed no invite")
	}
	invite := strings.TrimPrefix(relay.Text(), "home ")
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
	if left := s.run("find", ".local", "-type", "f"); left != "" {
		t.Errorf("removing left %s", left)
	}
}
