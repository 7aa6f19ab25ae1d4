package cli

import (
	"io"
	"path/filepath"
	"strings"
	"testing"
)

func TestJoinNamesBadUsage(t *testing.T) {
	dir := t.TempDir()
	for want, args := range map[string][]string{
		"invite":           {"--headless"},
		"--last-hop":       {"--last-hop", "-1ms"},
		"--bridge":         {"--bridge", "7660"},
		"needs":            {"--after", "1s"},
		"screenshot":       {"--headless", "--screenshot", "a.png"},
		"is there already": {"--record", dir},
		"no folder":        {"--record", filepath.Join(dir, "missing", "room.tandem")},
	} {
		var stderr strings.Builder
		t.Setenv("TANDEM_HOME", t.TempDir())
		status := run(t.Context(), append([]string{"join", "no-invite"}, args...), io.Discard, &stderr)
		if status != exitUsage || !strings.Contains(stderr.String(), want) {
			t.Errorf("%q: status %d and %q, want it to mention %q", args, status, &stderr, want)
		}
	}
}
