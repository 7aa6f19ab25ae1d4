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
	"time"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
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

func TestRoomsListsAndClosesThoseOfARunningRelay(t *testing.T) {
	data := t.TempDir()
	r, err := relay.Start(t.Context(), relay.Config{Site: "home", Listen: "127.0.0.1:0", Data: data})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	den, err := client.CreateRoom(t.Context(), r.Invite(), client.RoomOptions{Name: "Zoë's den"})
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		args   []string
		status int
		want   string
	}{
		{nil, exitDone, r.HostInvite()},
		{[]string{"--expire", "0"}, exitUsage, "at least 1"},
		{[]string{"--expire", "1"}, exitDone, "No room"},
		{[]string{"--close", "Zoë's den", "--close", "main"}, exitFailed, "none was closed"},
		{nil, exitDone, den},
		{[]string{"--close", "Zoë's den"}, exitDone, "Closed"},
		{[]string{"--close", "Zoë's den"}, exitFailed, "no room named"},
	} {
		var out strings.Builder
		if status := run(t.Context(), append([]string{"rooms", "--data", data}, step.args...), &out, &out); status != step.status || !strings.Contains(out.String(), step.want) {
			t.Errorf("%v: status %d, and %q lacks %q", step.args, status, out.String(), step.want)
		}
	}
}

func TestOnlyARoomThatIsEmptyAndOldExpires(t *testing.T) {
	now, day := time.Now(), 24*time.Hour
	for i, c := range []struct {
		room client.Room
		want bool
	}{
		{client.Room{Used: now.Add(-31 * day)}, true},
		{client.Room{Used: now.Add(-30*day - time.Minute)}, false},
		{client.Room{Used: now.Add(-31 * day), Taken: 1}, false},
		{client.Room{}, false},
	} {
		if got := (&roomsFlags{expireDays: 30}).expired(c.room, now); got != c.want {
			t.Errorf("case %d: got %v", i, got)
		}
	}
}
