package relay

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/internal/lan"
)

func TestABadConfigNamesItsFault(t *testing.T) {
	secret := []byte("0123456789abcdef")
	for want, edit := range map[string]func(*Config){
		"a site's name":         func(c *Config) { c.Site = "" },
		"a host and a port":     func(c *Config) { c.Listen = "7650" },
		"is not a host":         func(c *Config) { c.Advertise = []string{"relay.test"} },
		"no model":              func(c *Config) { c.Model = "magic" },
		"20ms to 250ms":         func(c *Config) { c.Delay = time.Millisecond },
		"1 to 1024 players":     func(c *Config) { c.MaxPlayers = 5000 },
		"nowhere.toml":          func(c *Config) { c.World = "nowhere.toml" },
		"no scheme or port":     func(c *Config) { c.Domain = "https://relay.test" },
		"needs a data folder":   func(c *Config) { c.Domain = "relay.test" },
		"or is given one":       func(c *Config) { c.Domain, c.CertificateFile = "relay.test", "a.pem" },
		"needs the https":       func(c *Config) { c.PublicURL = "http://relay.test" },
		"no password":           func(c *Config) { c.PublicURL = "https://me:hunter2@relay.test" },
		"neither a domain":      func(c *Config) { c.PublicURL, c.Advertise = "https://relay.test", []string{"a:1"} },
		"at least 16":           func(c *Config) { c.Secret = []byte("short") },
		"at least one peer":     func(c *Config) { c.Cluster, c.Peers = "127.0.0.1:7651", []string{"127.0.0.1:7651"} },
		"0.0.0.0:0 is not on":   func(c *Config) { c.Cluster, c.Peers = "0.0.0.0:0", []string{"127.0.0.1:7651"} },
		"needs a shared secret": func(c *Config) { c.Cluster, c.Peers = "127.0.0.1:0", []string{"192.0.2.1:7651"} },
		"and not both":          func(c *Config) { c.Cluster, c.NATS = "127.0.0.1:0", "nats://127.0.0.1:4222" },
		"needs a tls:// URL":    func(c *Config) { c.NATS, c.Secret = "nats://me:hunter2@192.0.2.1:4222", secret },
	} {
		// Nothing here may reach the network, so only the checks before listening are run.
		config := Config{Site: "home", Listen: "127.0.0.1:0"}
		edit(&config)
		if _, _, err := config.mainRoom(); !errors.Is(err, ErrConfig) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAPortInUseGetsAPlainSentence(t *testing.T) {
	first := must(Start(t.Context(), Config{Site: "a", Listen: "127.0.0.1:0", World: "testdata/ball.toml"}))
	defer first.Close()
	if _, err := Start(t.Context(), Config{Site: "b", Listen: first.Address(), World: "testdata/ball.toml"}); !errors.Is(err, ErrPortInUse) {
		t.Errorf("for players: %v", err)
	}
	config := Config{Site: "b", Listen: "127.0.0.1:0", World: "testdata/ball.toml", Cluster: first.Address(), Peers: []string{silentPort(t)}}
	if _, err := Start(t.Context(), config); !errors.Is(err, ErrPortInUse) {
		t.Errorf("for relays: %v", err)
	}
}

func TestAnInviteHasTheAddressesThatOthersCanUse(t *testing.T) {
	for _, test := range []struct {
		listening, machine, want string
		reach                    Reach
	}{
		{"127.0.0.1:1", "192.168.1.2", "127.0.0.1:1", ThisMachine},
		{"[::]:1", "127.0.0.1 ::1 fe80::1 169.254.0.9", "127.0.0.1:1", ThisMachine},
		{"[::]:1", "127.0.0.1 2001:db8::1 192.168.1.2 100.100.3.4", "192.168.1.2:1 100.100.3.4:1", ThisNetwork},
		{"[::]:1", "172.17.0.1 10.0.0.2 192.168.1.2", "192.168.1.2:1 10.0.0.2:1 172.17.0.1:1", ThisNetwork},
		{"0.0.0.0:1", "203.0.113.5", "203.0.113.5:1", Anywhere},
		{"[::]:1", "::1 2001:db8::1", "[2001:db8::1]:1", Anywhere},
	} {
		var machine []netip.Addr
		for text := range strings.FieldsSeq(test.machine) {
			machine = append(machine, netip.MustParseAddr(text))
		}
		r := new(Relay)
		if r.invite.Addresses = lan.Reachable(test.listening, machine); !slices.Equal(r.invite.Addresses, strings.Fields(test.want)) || r.Reach() != test.reach {
			t.Errorf("%+v: got %v, reach %d", test, r.invite.Addresses, r.Reach())
		}
	}
}

func TestARelayFindsItselfAmongItsPeers(t *testing.T) {
	config := Config{Cluster: ":7651", Advertise: []string{"203.0.113.5:7650"}, Peers: []string{"203.0.113.5:7651", "127.0.0.1:7651", "127.0.0.1:7652", "203.0.113.6:7651", "203.0.113.6:7651"}}
	if got := config.otherPeers(); !slices.Equal(got, []string{"127.0.0.1:7652", "203.0.113.6:7651"}) {
		t.Errorf("got %v", got)
	}
}
