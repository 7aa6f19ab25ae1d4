package emulate

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/video"
	"github.com/tandem-vr/tandem/net/video/videotest"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// passages notes when each pose reached each relay.
type passages struct {
	mu       sync.Mutex
	ingested map[machine.Mark]passage
	// taken lists, for each pair of sites, how long its poses took.
	taken map[[2]string][]time.Duration
}

type passage struct {
	site string
	at   time.Time
}

func (p *passages) probe(site string) func(machine.Mark) {
	return func(m machine.Mark) {
		p.mu.Lock()
		defer p.mu.Unlock()
		key := machine.Mark{Kind: m.Kind, Sender: m.Sender, Sequence: m.Sequence}
		// Only a sequence's first use is followed, so that a slow pose is never taken for a later one.
		switch from, seen := p.ingested[key]; {
		case m.Kind != "pose":
		case m.Stage == machine.Ingested && !seen:
			p.ingested[key] = passage{site, time.Now()}
		case m.Stage == machine.Relayed && seen && from.site != site:
			pair := [2]string{from.site, site}
			p.taken[pair] = append(p.taken[pair], time.Since(from.at))
		}
	}
}

func (p *passages) pairsWith(samples int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	count := 0
	for _, times := range p.taken {
		if len(times) >= samples {
			count++
		}
	}
	return count
}

// A busy machine can only slow poses down, so it cannot fail this test.
func TestNoPairOfRelaysBeatsItsPath(t *testing.T) {
	p := &passages{ingested: map[machine.Mark]passage{}, taken: map[[2]string][]time.Duration{}}
	continent, err := Start(t.Context(), Config{Probe: p.probe})
	if err != nil {
		t.Fatal(err)
	}
	defer continent.Close()
	var players []*client.Client
	for _, site := range continent.Topology().Sites() {
		if in, err := invite.Parse(continent.Invite(site)); err != nil || len(in.Addresses) == 0 || !strings.HasPrefix(in.Addresses[0], "127.0.0.1:") {
			t.Fatalf("%s is not on loopback: %v, %v", site, in.Addresses, err)
		}
		player, err := client.Join(t.Context(), continent.Invite(site), client.Options{Name: site, Simulation: pb.Simulation_SIMULATION_NONE})
		if err != nil {
			t.Fatal(err)
		}
		defer player.Close()
		players = append(players, player)
	}
	await.Until(t, "poses to flow between all 56 pairs", func() bool {
		for _, player := range players {
			player.SendPose(view.Rig{})
		}
		return p.pairsWith(60) >= 56
	})
	showCameraToAll(t, players)
	p.mu.Lock()
	defer p.mu.Unlock()
	for pair, times := range p.taken {
		if fastest, path := slices.Min(times), continent.Topology().OneWay(pair[0], pair[1]); fastest < path {
			t.Errorf("a pose went from %s to %s in %v, and the path takes %v", pair[0], pair[1], fastest, path)
		}
	}
}

func showCameraToAll(t *testing.T, players []*client.Client) {
	feed := video.Feed{Player: players[0].Me(), Kind: video.Camera}
	picture, err := (&video.Encoder{Kind: video.Camera}).Encode(videotest.Photo(640, 480, 0))
	if err = cmp.Or(err, players[0].Share(&pb.Share{Feed: pb.Feed_FEED_CAMERA, On: true, Width: 640, Height: 480}), players[0].SendPicture(picture)); err != nil {
		t.Fatal(err)
	}
	for _, player := range players {
		player.Watch("test", []video.Want{{Feed: feed, Height: 480}})
	}
	await.Until(t, "a camera to reach every site", func() bool {
		return !slices.ContainsFunc(players, func(c *client.Client) bool { return c.Picture(feed) == nil })
	})
}

func TestAPortInUseIsNamedAndNothingIsLeftRunning(t *testing.T) {
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", loopback)
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	if _, err := Start(t.Context(), Config{Listen: taken.Addr().String()}); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Error(err)
	}
}

func TestSitesTakeConsecutivePorts(t *testing.T) {
	for first, want := range map[string]string{"127.0.0.1:7650": "127.0.0.1:7650 127.0.0.1:7651", "[::1]:0": "[::1]:0 [::1]:0", ":65535": "", "7650": ""} {
		if got, err := consecutive(first, 2); strings.Join(got, " ") != want || (err != nil) != (want == "") {
			t.Errorf("%s: %v, %v", first, got, err)
		}
	}
}

func TestTheDeadEndRefusesConnections(t *testing.T) {
	end, err := newDeadEnd(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer (&network{ends: []*deadEnd{end}}).close()
	if conn, err := new(net.Dialer).DialContext(context.Background(), "tcp", end.address()); err == nil {
		t.Error("it accepted one", conn.Close())
	}
}

func TestTheDefaultTopologyHasThePublishedPaths(t *testing.T) {
	topology := DefaultTopology()
	for pair, want := range map[[2]string]time.Duration{{"SJC", "DFW"}: 17e6, {"SJC", "ATL"}: 25.5e6, {"SJC", "NYC"}: 33e6, {"DFW", "NYC"}: 18e6, {"ATL", "NYC"}: 9.5e6} {
		if got := topology.OneWay(pair[0], pair[1]); got != want {
			t.Errorf("%v takes %v", pair, got)
		}
	}
	if centre := topology.centre(); centre != "DFW" {
		t.Errorf("the centre is %s", centre)
	}
}
