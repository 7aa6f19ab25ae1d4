package cli

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// stopAtReady ends a command once it has said that it is ready.
type stopAtReady struct {
	bytes.Buffer
	stop context.CancelFunc
}

func (s *stopAtReady) Write(p []byte) (int, error) {
	if bytes.HasSuffix(p, []byte("ready\n")) {
		s.stop()
	}
	return s.Buffer.Write(p)
}

func TestRelayPrintsOneInviteHoweverItsSecretWasSaved(t *testing.T) {
	keys := map[string]bool{}
	for _, saved := range []string{"0123456789abcdef", "0123456789abcdef\n", "\ufeff0123456789abcdef\r\n"} {
		secret := filepath.Join(t.TempDir(), "secret")
		if err := os.WriteFile(secret, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithCancel(t.Context())
		out := &stopAtReady{stop: stop}
		status := run(ctx, []string{"relay", "--site", "home", "--listen", "127.0.0.1:0", "--data", t.TempDir(), "--secret-file", secret}, out, io.Discard)
		stop()
		match := regexp.MustCompile(`^home tandem://127\.0\.0\.1:\d+/main/key=(\w+)\nready\n$`).FindStringSubmatch(out.String())
		if status != exitDone || match == nil {
			t.Fatalf("status %d, and the output %q", status, out.String())
		}
		keys[match[1]] = true
	}
	if len(keys) != 1 {
		t.Errorf("the keys are %v", keys)
	}
}

func TestRelayRefusesBadUsage(t *testing.T) {
	for flags, want := range map[string]string{
		"--delay soon":           "20ms to 250ms",
		"--max-players 0":        "at least 1",
		"--world nowhere.toml":   "nowhere.toml",
		"--secret-file nowhere":  "--secret-file",
		"--cluster 127.0.0.1:0":  "at least one peer",
		"--tls-cert cert.pem":    "tls-key",
		"--log-level everything": "--log-level",
	} {
		var stderr strings.Builder
		args := append([]string{"relay", "--site", "home", "--listen", "127.0.0.1:0", "--data", t.TempDir()}, strings.Fields(flags)...)
		if status := run(t.Context(), args, io.Discard, &stderr); status != exitUsage || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: status %d, %q", flags, status, stderr.String())
		}
	}
}
