package virtual

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/netem"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

const ballWorld = "../../relay/testdata/ball.toml"

// noise is an item with one file, which is no description, so that only its size matters.
func noise(size int) *asset.Asset {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	digest := view.DigestOf(data)
	return &asset.Asset{Add: &pb.Add{Kind: pb.ItemKind_ITEM_KIND_PICTURE, File: digest[:], Half: &pb.Point{X: 50000, Y: 50000}, Pages: 1}, Blobs: [][]byte{data}}
}

// lane gathers how the order lane reaches some players: each frame's age on arrival, the time that each of the first player's inputs took to reach the relay, and the inputs that were late.
type lane struct {
	sync.Mutex
	ages, ups     []time.Duration
	made          []time.Time
	applied, late int
}

type spread struct{ median, p99, worst time.Duration }

func spreadOf(times []time.Duration) spread {
	slices.Sort(times)
	n := len(times)
	return spread{times[n/2], times[n*99/100], times[n-1]}
}

func (s spread) laterThan(idle spread, link netem.Profile) bool {
	// A frame may always find one of the file's packets ahead of it.
	packet := 8 * 1500 * time.Second / time.Duration(link.Rate)
	return s.median > idle.median+packet+ms || s.p99 > idle.p99+packet+8*ms
}

func (l *lane) probe(m machine.Mark) {
	l.Lock()
	defer l.Unlock()
	switch {
	case m.Kind != "walk":
	case m.Stage == machine.Made && m.Sender == 1:
		l.made = append(l.made, time.Now())
	case m.Stage == machine.Ingested && m.Sender == 1:
		l.ups, l.made = append(l.ups, time.Since(l.made[0])), l.made[1:]
	case m.Stage == machine.Applied:
		if l.applied++; m.Late {
			l.late++
		}
	}
}

type lateness struct {
	down, up      spread
	applied, late int
	delay, took   time.Duration
}

func (s spread) String() string { return fmt.Sprint(s.median, s.p99, s.worst) }

func (l lateness) String() string {
	return fmt.Sprintf("in %v, %d of %d inputs were late; median, p99 and worst of frames' ages %v, and of the sender's uplink %v; delay %v", l.took, l.late, l.applied, l.down, l.up, l.delay)
}

func (r *room) joinLane(l *lane, hop netem.Hop, datagrams bool) *client.Client {
	computer := machine.Machine{Dialer: r.network.Path(func() time.Duration { return 0 }).Dial, Answerer: r.network.Answer, NoDatagrams: !datagrams, Probe: l.probe}
	c, err := client.Join(netem.WithLastHop(context.Background(), hop), r.relay.Invite(), client.Options{Name: "ana", Machine: computer, Simulation: pb.Simulation_SIMULATION_NONE, Arrived: func(a client.Arrival) {
		l.Lock()
		defer l.Unlock()
		l.ages = append(l.ages, a.Frames...)
	}})
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { _ = c.Close() })
	return c
}

// during has everyone send 20 inputs a second until work is done.
func (l *lane) during(players []*client.Client, work func()) lateness {
	l.Lock()
	l.ages, l.ups, l.applied, l.late = nil, nil, 0, 0
	l.Unlock()
	began, done := time.Now(), make(chan struct{})
	go func() { defer close(done); work() }()
	for turn := 0; ; turn++ {
		select {
		case <-time.After(50 * ms / time.Duration(len(players))):
			_ = players[turn%len(players)].Send(&pb.Input{Action: &pb.Input_Walk{Walk: new(pb.Walk)}})
			continue
		case <-done:
		}
		delay := players[0].Status().Delay
		l.Lock()
		defer l.Unlock()
		return lateness{spreadOf(l.ages), spreadOf(l.ups), l.applied, l.late, delay, time.Since(began).Round(10 * ms)}
	}
}

// sendToAll has one player add a file, and then all fetch it, each over a link of their own. Half of them have no datagrams.
func sendToAll(t *testing.T, count, size int, link netem.Profile) (idle, up, down lateness) {
	a := noise(size)
	var l lane
	inRoom(t, relay.Config{World: ballWorld, Machine: machine.Machine{Probe: l.probe}}, func(r *room) {
		var players []*client.Client
		for i := range count {
			players = append(players, r.joinLane(&l, netem.NewHop(uint64(i), func() netem.Profile { return link }), i%2 == 0))
		}
		l.during(players, func() { time.Sleep(2 * time.Second) })
		idle = l.during(players, func() { time.Sleep(3 * time.Second) })
		up = l.during(players, func() {
			if err := players[0].Add(r.Context(), a, mgl32.QuatIdent(), nil); err != nil {
				r.Error(err)
			}
		})
		down = l.during(players, func() {
			var fetches sync.WaitGroup
			for _, p := range players {
				fetches.Go(func() {
					if _, err := p.Fetch(r.Context(), view.AsDigest(a.Add.GetFile()), nil); err != nil {
						r.Error(err)
					}
				})
			}
			fetches.Wait()
		})
	})
	t.Logf("%d players, %d MB, %+v\nno file:  %v\nupload:   %v\ndownload: %v", count, size/1e6, link, idle, up, down)
	return idle, up, down
}

// wantBehind also wants half of the link's rate, once that has been found.
func wantBehind(t *testing.T, count, size int, link netem.Profile) {
	idle, up, down := sendToAll(t, count, size, link)
	for _, busy := range []lateness{up, down} {
		if busy.applied == 0 || busy.late > idle.late || busy.delay > idle.delay || busy.down.laterThan(idle.down, link) || busy.up.laterThan(idle.up, link) {
			t.Error("the order lane was later")
		}
		if busy.took > 3*time.Second+2*time.Duration(8*size)*time.Second/time.Duration(link.Rate) {
			t.Error("the file was slow")
		}
	}
}

func TestAFileGoesBehindTheOrderLaneInBothDirections(t *testing.T) {
	wantBehind(t, 2, 5e6, netem.Profile{Delay: 10 * ms, Rate: 20e6})
}

func TestOnOneMachineAFileIsNotHeldBack(t *testing.T) {
	if _, up, down := sendToAll(t, 2, 5e6, netem.Profile{}); up.took+down.took > time.Second {
		t.Error("it was slow")
	}
}
