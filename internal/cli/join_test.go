package cli

import (
	"errors"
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

func TestLinkPrintsALinkAndNoErrorRepeatsAKey(t *testing.T) {
	const invite = "tandems://a.test:443/den/key=hunter2/path=%2Fplay"
	var stdout strings.Builder
	if status := run(t.Context(), []string{"link", invite}, &stdout, io.Discard); status != exitDone || stdout.String() != "https://a.test/play/#den/key=hunter2\n" {
		t.Errorf("status %d and %q", status, &stdout)
	}
	for _, args := range [][]string{
		{"link", "https://a.test:0/#den/key=hunter2"}, {"link", "tandem://a.test/den/key=hunter2"}, {"link", invite + "/pin=short"}, {"--", invite, "relay"},
	} {
		var stderr strings.Builder
		if status := run(t.Context(), args, io.Discard, &stderr); status != exitUsage || strings.Contains(stderr.String(), "hunter2") {
			t.Errorf("%q: status %d and %q", args, status, &stderr)
		}
	}
}

func TestALastHopIsUpAndThenDown(t *testing.T) {
	var hop hopValue
	var hops hopsValue
	if err := errors.Join(hop.Set("18ms/2ms"), hops.Set("1ms..5ms/2ms")); err != nil || hop.Up != 18e6 || hop.Down != 2e6 || hops.Up.Most != 5e6 || hops.Down.Least != 2e6 {
		t.Errorf("%v and %v: %v", &hop, &hops, err)
	}
	if err := hop.Set("4ms"); err != nil || hop.Up != 4e6 || hop.Down != 4e6 {
		t.Errorf("%v: %v", &hop, err)
	}
}
