//go:build full

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/view"
)

const firstReleaseCommit = "45a544b1b70a614ae5e6b2829cb1371803b1a0e0"

// buildingRelease keeps parallel tests from building it twice.
var buildingRelease sync.Mutex

// firstRelease returns the path of the first release's program. It is built from
// git's history once, and kept in the user's cache folder.
func firstRelease(t testing.TB) string {
	t.Helper()
	buildingRelease.Lock()
	defer buildingRelease.Unlock()
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	folder := filepath.Join(cache, "tandem-releases")
	program := filepath.Join(folder, "tandem-"+firstReleaseCommit[:7]+"-"+runtime.GOOS+"-"+runtime.GOARCH)
	if _, err := os.Stat(program); err == nil {
		return program
	}
	if exec.Command("git", "cat-file", "-e", firstReleaseCommit+"^{commit}").Run() != nil {
		t.Skipf("git's history here lacks the first release, commit %.7s; a shallow clone gets it with \"git fetch --unshallow\"", firstReleaseCommit)
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	// Built beside its place and then renamed, so that no other run finds half a program.
	source, err := os.MkdirTemp(folder, "source")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(source)
	run := func(in string, line ...string) {
		cmd := exec.Command(line[0], line[1:]...)
		cmd.Dir = in
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("building the first release: %v: %v\n%s", line, err, output)
		}
	}
	run("../../..", "git", "archive", "--output", filepath.Join(source, "source.tar"), firstReleaseCommit)
	run(source, "tar", "-xf", "source.tar")
	run(source, "go", "build", "-buildvcs=false", "-o", "tandem", ".")
	if err := os.Rename(filepath.Join(source, "tandem"), program); err != nil {
		t.Fatal(err)
	}
	return program
}

// Its rules are older, so it follows. Its bots steer by what they see, so a grab shows that both ways work.
func TestFullTheFirstReleasesClientJoinsAndPlays(t *testing.T) {
	old, relay := firstRelease(t), newProcess(t, "home", freeAddresses(t, 1)[0])
	cluster{relay}.start()
	witness := guest{t, relay}.play(relay.invite, client.Options{})
	felt, grabs := count(witness, view.Rumbled), count(witness, view.Possession)
	bots := exec.CommandContext(t.Context(), old, "bots", relay.invite, "--players", "2", "--duration", "5m")
	bots.Stderr = t.Output()
	if err := bots.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = bots.Wait() })
	await.Until(t, "the old bots to rumble, and to take and throw a ball", func() bool { return felt.Load() > 0 && grabs.Load() >= 2 })
	if closes := relay.metrics()["tandem_closes_total"]; closes > 0 {
		t.Errorf("%v connections were closed", closes)
	}
}
