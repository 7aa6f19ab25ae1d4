package relay

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/edge"
	"github.com/tandem-vr/tandem/net/internal/wire"
)

// get asks in plain text from an address, on a connection that stays open, and returns the status and where it leads.
func (l *lone) get(from, path, header string) string {
	l.pipes.from = net.ParseIP(from)
	conn := must(l.pipes.dial(l.t.Context(), "", ""))
	l.t.Cleanup(func() { _ = conn.Close() })
	fmt.Fprintf(conn, "GET %s HTTP/1.1\r\n%s\r\n\r\n", path, strings.TrimSpace("Host: relay.test:7650\r\n"+wire.KeyHeader+": "+l.invite.Key+"\r\n"+header))
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", response.Header.Get("Location")))
}

var proxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32"), netip.MustParsePrefix("10.0.0.0/24")}

func TestThePageAndKeysTravelOnlyByPrivateWaysAndUnderThePublicPath(t *testing.T) {
	behind := Config{PublicURL: "https://a.test/play", TrustedProxies: proxies}
	for _, test := range []struct {
		config                   Config
		from, path, header, want string
	}{
		{Config{}, "127.0.0.1", "/", "", "200"},
		{Config{}, "127.0.0.1", "/nothing", "", "404"},
		{Config{}, "192.0.2.1", "/", "", "307 https://relay.test:7650/"},
		{Config{}, "192.0.2.1", "/healthz", "", "200"},
		{Config{}, "192.0.2.1", "/rooms", "X-Forwarded-Proto: https", "403"},
		{behind, "10.0.0.7", "/", "", "200"},
		{behind, "10.0.0.7", "/play/", "", "200"},
		{behind, "10.0.0.7", "/play", "", "307 /play/"},
		{behind, "10.0.0.7", "/play/rooms", "", "200"},
		{behind, "10.0.0.7", "/playrooms", "", "404"},
		{behind, "10.0.1.7", "/rooms", "X-Forwarded-For: 10.0.0.7", "403"},
		{behind, "127.0.0.1", "/rooms", "X-Forwarded-Proto: http", "403"},
		{behind, "127.0.0.1", "/play/", "X-Forwarded-Proto: http", "307 https://a.test/play/"},
		{Config{PublicURL: "https://a.test/rooms"}, "127.0.0.1", "/rooms", "", "200"},
	} {
		synctest.Test(t, func(t *testing.T) {
			l := startLone(t, test.config)
			if err := l.Ready(t.Context()); err != nil {
				t.Fatal(err)
			}
			if got := l.get(test.from, test.path, test.header); got != test.want {
				t.Errorf("%s from %s with %q, behind %q: got %s, want %s", test.path, test.from, test.header, test.config.PublicURL, got, test.want)
			}
		})
	}
}

func TestLimitsCountByTheRealAddressOnlyBehindATrustedProxy(t *testing.T) {
	const url, forged = "https://a.test", "X-Forwarded-For: 192.0.2.%d, 198.51.100.1"
	for name, test := range map[string]struct {
		config Config
		// One guest fills their share of connections from this address, with this header and a changing number.
		from, header string
		// These say whether that guest, and then one at another address, are refused.
		guest, other bool
	}{
		"no proxy":                    {Config{}, "127.0.0.1", "X-Other: %d", false, false},
		"a proxy that is not named":   {Config{}, "127.0.0.1", forged, true, true},
		"a proxy that says nothing":   {Config{PublicURL: url}, "127.0.0.1", "X-Other: %d", true, true},
		"a proxy that is not trusted": {Config{PublicURL: url}, "127.0.0.1", forged, true, true},
		"a trusted proxy":             {Config{PublicURL: url, TrustedProxies: proxies}, "127.0.0.1", forged, true, false},
		"two, on other machines":      {Config{PublicURL: url, TrustedProxies: proxies}, "10.0.0.7", forged + ":1, 10.0.0.8", true, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			l := startLone(t, test.config)
			ask := func(header string) (refused bool) { return l.get(test.from, wire.RoomsPath, header) != "200" }
			for i := range edge.MaxPerAddress {
				if ask(fmt.Sprintf(test.header, i%250)) {
					t.Fatalf("%s: connection %d was refused", name, i)
				}
			}
			if guest, other := ask(fmt.Sprintf(test.header, 251)), ask("X-Forwarded-For: 198.51.100.2"); guest != test.guest || other != test.other {
				t.Errorf("%s: the guest is refused: %v, and another: %v", name, guest, other)
			}
		})
	}
}

func TestALinkOpenedInTheAppIsPinned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{TLS: true})
		link := must(client.Link(l.Invite()))
		l.play(link, "ana")
		keys, _, _ := strings.Cut(link, "/pin=")
		if _, err := l.seat(keys+"/pin="+strings.Repeat("A", 43), client.Options{}); err == nil || !strings.Contains(err.Error(), "not the one in the invite") {
			t.Errorf("with another pin: %v", err)
		}
	})
}
