package crash

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/platform/version"
)

// The test binary stands in for Tandem when fateVariable is set.
const fateVariable = "TANDEM_TEST_FATE"

func TestMain(m *testing.M) {
	fate := os.Getenv(fateVariable)
	if fate == "" {
		os.Exit(m.Run())
	}
	Watch()
	if fate == "panic" {
		go func() { panic("a wheel came off") }()
		time.Sleep(time.Minute)
	}
}

// suffer runs a program with an empty home, and returns what it and its watcher said.
func suffer(t *testing.T, fate, home string, more ...string) string {
	t.Helper()
	cmd := exec.Command(os.Args[0], "an-invite-with-a-key")
	cmd.Env = append(os.Environ(), fateVariable+"="+fate, "HOME="+home, "XDG_CACHE_HOME="+home, "LocalAppData="+home)
	cmd.Env = append(cmd.Env, more...)
	said, err := cmd.CombinedOutput()
	if (err != nil) != (fate == "panic") {
		t.Fatalf("%v: %s", err, said)
	}
	return string(said)
}

func TestACrashOnAnyGoroutineLeavesALogAndSaysWhere(t *testing.T) {
	home, spare := t.TempDir(), t.TempDir()
	for folder, said := range map[string]string{
		home:  suffer(t, "panic", home),
		spare: suffer(t, "panic", "", "TMPDIR="+spare, "TMP="+spare),
	} {
		_, path, _ := strings.Cut(strings.TrimSpace(said), "which is at ")
		log, err := os.ReadFile(path)
		if err != nil || !strings.HasPrefix(path, folder) {
			t.Fatalf("%v, after it said: %s", err, said)
		}
		for _, want := range []string{version.Release, "panic: a wheel came off", "crash_test.go"} {
			if !strings.Contains(string(log), want) || strings.Contains(string(log), "an-invite") {
				t.Errorf("the log lacks %q, or holds the command line:\n%s", want, log)
			}
		}
	}
}

func TestACleanExitLeavesNothing(t *testing.T) {
	home := t.TempDir()
	said := suffer(t, "exit", home)
	if left, _ := os.ReadDir(home); strings.Contains(said, "crash") || len(left) > 0 {
		t.Errorf("it said %q and left %v", said, left)
	}
}

func TestOnlyTheNewestLogsAreKept(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "another-file"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for i := range maxLogs + 5 {
		if _, err := saveIn(folder, fmt.Sprint(i), time.Unix(int64(i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	left, _ := os.ReadDir(folder)
	if oldest, _ := os.ReadFile(filepath.Join(folder, left[1].Name())); len(left) != maxLogs+1 || string(oldest) != "5" {
		t.Errorf("%d files are left, and the oldest log is number %s", len(left), oldest)
	}
}
