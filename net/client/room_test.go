package client

import (
	"context"
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/net/internal/memnet"
	"github.com/tandem-vr/tandem/net/internal/session"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const ms = time.Millisecond

// testRoom is a real relay and real clients on virtual time.
type testRoom struct {
	*testing.T
	network memnet.Network
	config  relay.Config
	relay   *relay.Relay
	joined  int
}

func inRoom(t *testing.T, config relay.Config, test func(*testRoom)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		config.Site, config.Listen = "NYC", "127.0.0.1:7650"
		r := &testRoom{T: t, config: config}
		r.start()
		// Timers that were left running must end inside the bubble.
		t.Cleanup(func() {
			r.relay.Close()
			time.Sleep(time.Minute)
		})
		test(r)
	})
}

func (r *testRoom) start() {
	var err error
	r.config.Machine.Listener, r.config.Machine.Accepter = r.network.Listen, r.network.Accept
	if r.relay, err = relay.Start(context.Background(), r.config); err != nil {
		r.Fatal(err)
	}
}

type heard struct {
	view.Event
	at time.Time
}

// testPlayer notes all that a client's listener is told.
type testPlayer struct {
	*Client
	t    *testing.T
	path *memnet.Path

	noted   sync.Mutex
	events  []heard
	hashes  map[uint64]uint64
	resyncs []string
	timings map[view.PlayerID]*pb.Timings
}

// join gives the first player the host's rights, and each a clock of their own.
func (r *testRoom) join(oneWay time.Duration, options Options) *testPlayer {
	r.Helper()
	invite := r.relay.Invite()
	if r.joined++; r.joined == 1 {
		invite = r.relay.HostInvite()
	}
	p := &testPlayer{t: r.T, path: r.network.Path(func() time.Duration { return oneWay }), hashes: map[uint64]uint64{}, timings: map[view.PlayerID]*pb.Timings{}}
	options.Machine = machine.Machine{Dialer: p.path.Dial, Answerer: p.path.Answer, ClockOffset: time.Duration(r.joined) * time.Hour, ClockDrift: float64(r.joined%3-1) * 50e-6}
	options.Name = string(rune('a' + r.joined))
	var err error
	if p.Client, err = Join(r.Context(), invite, options); err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { p.Close() })
	note := func(f func()) {
		p.noted.Lock()
		defer p.noted.Unlock()
		f()
	}
	p.Listen(Listener{
		Event:   func(e view.Event) { note(func() { p.events = append(p.events, heard{e, time.Now()}) }) },
		Hash:    func(tick, hash uint64) { note(func() { p.hashes[tick] = hash }) },
		Resync:  func(reason string) { note(func() { p.resyncs = append(p.resyncs, reason) }) },
		Timings: func(id view.PlayerID, t *pb.Timings) { note(func() { p.timings[id] = t }) },
	})
	return p
}

func wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (p *testPlayer) do(input *pb.Input) time.Time {
	p.t.Helper()
	if err := p.Send(input); err != nil {
		p.t.Fatal(err)
	}
	return time.Now()
}

func (p *testPlayer) set(conditions *pb.Conditions) {
	p.t.Helper()
	if err := p.SetConditions(conditions); err != nil {
		p.t.Fatal(err)
	}
	wait(3 * time.Second)
}

func (p *testPlayer) heard(kind view.EventKind) []heard {
	p.noted.Lock()
	defer p.noted.Unlock()
	return slices.DeleteFunc(slices.Clone(p.events), func(h heard) bool { return h.Kind != kind })
}

func (p *testPlayer) sees(other *testPlayer) view.Player {
	p.t.Helper()
	var v view.View
	if p.View(&v); v.Player(other.Me()) == nil {
		p.t.Fatalf("player %d does not see player %d", p.Me(), other.Me())
	}
	return *v.Player(other.Me())
}

// wantSameWorld compares the last hash that a has with b's.
func wantSameWorld(a, b *testPlayer) {
	a.t.Helper()
	wait(2 * time.Second)
	a.noted.Lock()
	defer a.noted.Unlock()
	b.noted.Lock()
	defer b.noted.Unlock()
	tick := slices.Max(append(slices.Collect(maps.Keys(a.hashes)), session.HashEvery)) - session.HashEvery
	if a.hashes[tick] == 0 || a.hashes[tick] != b.hashes[tick] {
		a.t.Errorf("at tick %d the hashes are %x and %x", tick, a.hashes[tick], b.hashes[tick])
	}
}

func rumble() *pb.Input { return &pb.Input{Action: &pb.Input_Rumble{Rumble: &pb.Rumble{}}} }
func chat(text string) *pb.Input {
	return &pb.Input{Action: &pb.Input_Chat{Chat: &pb.Chat{Text: text}}}
}
func walk(mmPerSecond int32) *pb.Input {
	return &pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: mmPerSecond}}}
}

func headAt(x float32) view.Rig {
	return view.Rig{Head: view.Pose{Position: mgl32.Vec3{x, 1.6, 0}, Rotation: mgl32.QuatIdent()}}
}

func near(got, want, within time.Duration) bool { return (got - want).Abs() <= within }
