//go:build full

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
)

// publicNetwork exists only between the test's own hosts. miniupnpd refuses the networks that are reserved for examples.
const publicNetwork = "11.0.0"

// newHome puts the test's own host behind a router that translates addresses, and
// lets nothing in unasked. The router's outer address is the first of a network, and outside has the second.
func newHome(here *host, network, settings string) (router, outside *host) {
	router, outside = here.newHost("router"), here.newHost("outside")
	newCable(router, "192.168.1.1/24", here, "192.168.1.2/24")
	newCable(router, network+".1/24", outside, network+".2/24")
	here.route("default", "192.168.1.1")
	router.forward()
	router.filter(`table inet filter {
		chain miniupnpd {}
		chain prerouting_miniupnpd {}
		chain postrouting_miniupnpd {}
		chain forward { type filter hook forward priority 0; policy drop; ct state established accept; iifname eth0 accept; jump miniupnpd; }
		chain prerouting { type nat hook prerouting priority -100; jump prerouting_miniupnpd; }
		chain postrouting { type nat hook postrouting priority 100; jump postrouting_miniupnpd; oifname eth1 masquerade; }
	}`)
	if settings != "" {
		file := filepath.Join(here.t.TempDir(), "miniupnpd.conf")
		writeFile(here.t.(*testing.T), file, "listening_ip=eth0\next_ifname=eth1\nsecure_mode=yes\nuuid=3d3cec3a-8cf0-11e0-98ee-001a6bd2d07b\n"+settings)
		router.start("miniupnpd", "-d", "-f", file, "-P", file+".pid")
		await.Until(here.t, "miniupnpd", func() bool {
			return strings.Count(router.run("ss", "-Hlun"), ":1900")+strings.Count(router.run("ss", "-Hlun"), ":5351") > 0
		})
	}
	return router, outside
}

func hostAtHome(t *testing.T) *relay.Relay {
	r, err := relay.Start(t.Context(), relay.Config{Site: "Home", Listen: ":7650", PlayerHosted: true})
	check(t, err)
	t.Cleanup(func() { _ = r.Close() })
	check(t, r.Ready(t.Context()))
	return r
}

func TestFullAGuestReachesAHostThroughTheirRouter(t *testing.T) {
	for name, test := range map[string]struct {
		settings string
		port     int
	}{
		"UPnP":                    {"enable_upnp=yes\nenable_natpmp=no\n", 7650},
		"NAT-PMP":                 {"enable_upnp=no\nenable_natpmp=yes\n", 7650},
		"UPnP_with_a_port_denied": {"enable_upnp=yes\nenable_natpmp=no\ndeny 7650 0.0.0.0/0 0-65535\n", 7651},
	} {
		t.Run(name, func(t *testing.T) {
			here := isolate(t)
			if here == nil {
				return
			}
			router, outside := newHome(here, publicNetwork, test.settings)
			r, public := hostAtHome(t), fmt.Sprintf("%s.1:%d", publicNetwork, test.port)
			expectOpen := func(when string, want int) {
				t.Helper()
				rules := router.run("nft", "list", "chain", "inet", "filter", "prerouting_miniupnpd")
				conn, err := outside.dial(t.Context(), "tcp", public)
				if err == nil {
					_ = conn.Close()
				}
				if strings.Count(rules, "dnat") != want || (err == nil) != (want > 0) || (r.Reach() == relay.Anywhere) != (want > 0) && when != "at the end" {
					t.Fatalf("%s, dialling gives %v and the invite is %s, with the rules:\n%s", when, err, r.Invite(), rules)
				}
			}
			expectOpen("before it is asked for", 0)
			check(t, r.OpenToInternet(t.Context()))
			expectOpen("once it is asked for", 2)

			link, err := client.Link(r.Invite())
			if check(t, err); !strings.HasPrefix(link, "https://"+public+"/#") {
				t.Fatal("the link is", link)
			}
			guest := outside.start("env", "TANDEM_HOME="+t.TempDir(), binary, "join", link, "--headless")
			await.Until(t, "the guest to play, on datagrams", func() bool {
				_, metrics := fetch(t, nil, "http://127.0.0.1:7650/metrics")
				return strings.Contains(metrics, "tandem_players_on_datagrams 1") && strings.Contains(read(guest), `"hash"`)
			})
			enter(t, r.LocalInvite())

			r.CloseToInternet()
			expectOpen("once it is given back", 0)
			check(t, r.OpenToInternet(t.Context()))
			check(t, r.Close())
			expectOpen("at the end", 0)
		})
	}
}

func TestFullAHostIsToldWhyTheirRouterCannotHelp(t *testing.T) {
	const both = "enable_upnp=yes\nenable_natpmp=yes\n"
	for name, test := range map[string]struct{ network, settings, want string }{
		"switched_off": {publicNetwork, "", "no router here answers"},
		"two_routers":  {"192.168.0", both, "behind a second router"},
		"a_carrier":    {"100.72.0", both, "internet provider"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			here := isolate(t)
			if here == nil {
				return
			}
			newHome(here, test.network, test.settings)
			r := hostAtHome(t)
			err := r.OpenToInternet(t.Context())
			if t.Log(err); err == nil || !strings.Contains(err.Error(), test.want) || r.Reach() != relay.ThisNetwork {
				t.Errorf("the invite is %s", r.Invite())
			}
		})
	}
}
