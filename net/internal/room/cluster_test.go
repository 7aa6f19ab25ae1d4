package room_test

import (
	"container/heap"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/mesh"
	"github.com/tandem-vr/tandem/net/internal/netem"
	"github.com/tandem-vr/tandem/net/internal/room"
	"github.com/tandem-vr/tandem/net/internal/route"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/model"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// This file is a cluster on virtual time: real Rooms, Routers, Meshes and Simulators, on
// a network, a store and clocks that a seed drives. Times are microseconds.

const (
	ms     = 1000
	second = 1000 * ms
)

func oneBall(t testing.TB) *scene.World {
	path := filepath.Join(t.TempDir(), "ball.toml")
	text := "version = 1\ntitle = 'One ball'\n[[spawn]]\nring = { count = 8, radius = 1.5 }\n[[body]]\nname = 'ball'\nradius = 0.2\nmass = 0.4\nat = [0, 0.2, 0]\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	world, err := scene.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return world
}

type event struct {
	at, serial int64
	run        func()
}

type events []event

func (e events) Len() int      { return len(e) }
func (e events) Swap(i, j int) { e[i], e[j] = e[j], e[i] }
func (e events) Less(i, j int) bool {
	return e[i].at < e[j].at || e[i].at == e[j].at && e[i].serial < e[j].serial
}
func (e *events) Push(x any) { *e = append(*e, x.(event)) }
func (e *events) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}

var cleanLink = netem.Profile{Delay: 50 * time.Microsecond, Jitter: 150 * time.Microsecond}

type frameID struct{ epoch, tick uint64 }

type cluster struct {
	t           testing.TB
	random      *rand.Rand
	now, serial int64
	events      events
	world       *scene.World
	spec        *rpb.Spec
	relays      []*relay
	players     []*player
	counts      tally.Counts

	// oneWay is the link between two relays, or less than 0 if there is none.
	oneWay func(from, to *relay) int64
	// links is what every link does to packets, beyond its length, and troubles replaces that for some.
	links    netem.Profile
	troubles map[[2]*relay]netem.Profile
	// The store does not answer before storeDownUntil.
	storeDownUntil int64
	term           *rpb.Term
	saved          *rpb.Checkpoint

	// tamper, unless nil, may change what a player sends.
	tamper func(*player, *pb.ClientMessage)
	// witness, unless nil, sees each event as a player is handed it.
	witness func(*player, view.Event)

	// frames has every frame that was ever sealed, and hashes every hash that anyone computed.
	frames map[frameID]*pb.Frame
	hashes map[frameID]uint64
	newest *pb.Frame
}

// newCluster has a relay at each position, which is in ms along a line.
func newCluster(t testing.TB, seed uint64, world *scene.World, positions ...int64) *cluster {
	c := &cluster{
		t: t, random: rand.New(rand.NewPCG(seed, 0)), world: world, links: cleanLink, troubles: map[[2]*relay]netem.Profile{}, term: new(rpb.Term),
		spec:   &rpb.Spec{Name: "main", Model: model.Synchronous, DelayUs: 65 * ms, Size: 16, WorldDigest: []byte("ball")},
		frames: map[frameID]*pb.Frame{}, hashes: map[frameID]uint64{},
		oneWay: func(from, to *relay) int64 { return max(from.position-to.position, to.position-from.position) },
	}
	for i, position := range positions {
		c.relays = append(c.relays, &relay{cluster: c, name: fmt.Sprint("r", i), position: position * ms, arrivals: map[*relay]int64{}, paths: map[*relay]*netem.Path{}})
	}
	return c
}

func (c *cluster) start() *cluster {
	for _, r := range c.relays {
		r.start()
	}
	return c
}

func (c *cluster) after(wait int64, run func()) {
	c.serial++
	heap.Push(&c.events, event{c.now + wait, c.serial, run})
}

func (c *cluster) run(span int64) {
	end := c.now + span
	for len(c.events) > 0 && c.events[0].at <= end {
		next := heap.Pop(&c.events).(event)
		c.now = next.at
		next.run()
	}
	c.now = end
}

func (c *cluster) between(least, most int64) int64 { return least + c.random.Int64N(most-least+1) }

// arbiter returns a relay that is sealing, or nil.
func (c *cluster) arbiter() *relay {
	for _, r := range c.relays {
		if r.room != nil && r.room.Sealing() && r.room.Summary().Stalled == "" {
			return r
		}
	}
	return nil
}

func (c *cluster) sealed(frame *pb.Frame) {
	id := frameID{frame.GetEpoch(), frame.GetTick()}
	if old := c.frames[id]; old != nil && old != frame && !proto.Equal(old, frame) {
		c.t.Fatalf("at %d ms, two frames were sealed as %v", c.now/ms, id)
	}
	if c.frames[id] = frame; id.epoch > c.newest.GetEpoch() || id.epoch == c.newest.GetEpoch() && id.tick > c.newest.GetTick() {
		c.newest = frame
	}
}

func (c *cluster) hashed(id frameID, hash uint64) {
	if old, known := c.hashes[id]; known && old != hash {
		c.t.Fatalf("at %d ms, %v has two hashes", c.now/ms, id)
	}
	c.hashes[id] = hash
}

// order returns the frames that lead to the newest.
func (c *cluster) order() []*pb.Frame {
	frames := make([]*pb.Frame, c.newest.GetTick())
	for frame := c.newest; frame != nil; {
		frames[frame.GetTick()-1] = frame
		before := frameID{frame.GetEpoch(), frame.GetTick() - 1}
		if frame.GetPreviousEpoch() != 0 {
			before.epoch = frame.GetPreviousEpoch()
		}
		if frame = c.frames[before]; frame == nil && before.tick > 0 {
			c.t.Fatalf("the order names %v, which was never sealed", before)
		}
	}
	return frames
}

// relay is a room.Outlet.
type relay struct {
	*cluster
	name     string
	position int64
	// side is its part of a partition.
	side int
	// paths are its links, and arrivals keeps what it sends by NATS to each other relay in order.
	paths    map[*relay]*netem.Path
	arrivals map[*relay]int64
	kept     *rpb.Checkpoint

	// These are of one run, and room is nil between runs.
	life                 int
	room                 *room.Room
	router               *route.Router
	mesh                 *mesh.Mesh
	known                *mesh.Map
	simulator            room.Simulator
	offset               int64
	drift                float64
	armed, frozenUntil   int64
	simulatedAt, slowest int64
	// backlog is what has come while it was frozen.
	backlog []func()
}

func (r *relay) clock() int64 { return r.offset + r.now + int64(float64(r.now)*r.drift) }

func (r *relay) start() {
	r.life++
	r.offset, r.drift, r.armed, r.frozenUntil, r.backlog = r.between(0, 2e12), (r.random.Float64()-0.5)*200e-6, room.Never, 0, nil
	r.mesh = mesh.New(mesh.Site{Name: r.name}, r.random.Uint64(), len(r.relays))
	r.known = r.mesh.Map(r.clock())
	var peers []string
	for _, other := range r.relays {
		if other != r && r.oneWay(r, other) >= 0 {
			peers = append(peers, other.name)
		}
	}
	r.router = route.New(r.clock(), route.Config{Site: r.name, Run: r.random.Uint64(), Peers: peers, Write: r.write, Counts: &r.counts})
	r.simulator = room.Simulator{Decode: func([]byte) (*scene.World, error) { return r.world, nil }}
	logger := slog.New(slog.DiscardHandler)
	if os.Getenv("TANDEM_TRACE") != "" {
		logger = slog.New(slog.NewTextHandler(r.t.Output(), &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey {
				return slog.Int64("ms", r.now/ms)
			}
			return a
		}})).With("site", r.name)
	}
	r.room = room.New(r.clock(), room.Config{
		Site: r.name, ID: "main", Spec: r.spec, World: r.world.Bytes(), Kept: r.kept, Eager: true, Outlet: r, Counts: &r.counts, Logger: logger,
	})
	r.router.Listen(r.clock(), "main", true)
	r.later(0, r.beacon)
}

func (r *relay) crash() {
	r.life++
	r.room = nil
	for _, p := range r.players {
		if p.link != nil && p.link.relay == r {
			p.link.cut()
		}
	}
}

// stop is a clean one.
func (r *relay) stop() {
	r.later(0, func() {
		r.mesh.Drain()
		r.room.Drain(r.clock())
		deadline := r.now + 3*second
		var check func()
		check = func() {
			if !r.room.Drained() && r.now < deadline {
				r.later(10*ms, check)
				return
			}
			r.kept = r.room.ShutdownCheckpoint()
			r.crash()
		}
		r.later(400*ms, check)
	})
}

// later runs something in this run of the relay, once it is not frozen.
func (r *relay) later(wait int64, run func()) {
	life := r.life
	r.after(wait, func() {
		if life == r.life && r.room != nil {
			r.backlog = append(r.backlog, run)
			r.work()
		}
	})
}

func (r *relay) work() {
	for len(r.backlog) > 0 && r.now >= r.frozenUntil && r.room != nil {
		run := r.backlog[0]
		r.backlog = r.backlog[1:]
		if run(); r.room == nil {
			return
		}
		if next := min(r.room.Next(), r.router.Next()); next < r.armed {
			r.armed = next
			r.later(max(1, next-r.clock()), func() {
				if r.armed == next {
					r.armed = room.Never
					r.router.Advance(r.clock())
					r.room.Advance(r.clock())
				}
			})
		}
	}
}

func (r *relay) freeze(span int64) {
	r.frozenUntil = max(r.frozenUntil, r.now+span)
	r.later(span, func() {})
}

func (r *relay) beacon() {
	if now := r.clock(); r.mesh.Next(now) <= now {
		r.Send(room.Everyone, &rpb.Envelope{From: r.name, Body: &rpb.Envelope_Beacon{Beacon: r.mesh.Beacon(now)}})
		r.known = r.mesh.Map(now)
	}
	r.later(50*ms, r.beacon)
}

func (r *relay) Map() *mesh.Map { return r.known }

// trouble changes both directions of a link.
func (c *cluster) trouble(a, b *relay, profile netem.Profile) {
	c.troubles[[2]*relay{a, b}], c.troubles[[2]*relay{b, a}] = profile, profile
}

func (r *relay) linkTo(other *relay) netem.Profile {
	profile, troubled := r.troubles[[2]*relay{r, other}]
	if !troubled {
		profile = r.links
	}
	profile.Delay += clock.Duration(r.oneWay(r, other))
	profile.Cut = profile.Cut || other.side != r.side
	return profile
}

func (r *relay) write(address string, packet []byte) {
	if len(packet) > 1200-37 {
		r.t.Fatalf("a packet of %d bytes leaves DTLS no room", len(packet))
	}
	other, packet := r.relays[slices.IndexFunc(r.relays, func(other *relay) bool { return other.name == address })], slices.Clone(packet)
	if r.paths[other] == nil {
		r.paths[other] = netem.NewPath(r.random.Uint64(), func() netem.Profile { return r.linkTo(other) })
	}
	for _, takes := range r.paths[other].Pass(clock.Duration(r.now), len(packet)) {
		other.later(takes.Microseconds(), func() {
			for _, m := range other.router.Receive(other.clock(), r.name, packet) {
				message := new(rpb.Envelope)
				if err := proto.Unmarshal(m.Data, message); err != nil {
					r.t.Fatal(err)
				}
				other.take(message)
			}
		})
	}
}

// Send leaves what datagrams do not serve to a stand-in for NATS, which is in order, and slow by a way round.
func (r *relay) Send(to string, message *rpb.Envelope) {
	var served []string
	if m, fits := route.ForEnvelope(to, message, wire.Encode(message)); fits {
		served = r.router.Send(r.clock(), m)
	}
	for _, other := range r.relays {
		if other == r || to != room.Everyone && to != other.name || other.side != r.side || slices.Contains(served, other.name) {
			continue
		}
		link := r.linkTo(other)
		if link.Cut || r.oneWay(r, other) < 0 {
			link.Delay = 100 * time.Millisecond
		}
		if r.random.Float64() >= link.Loss {
			r.arrivals[other] = max(r.arrivals[other], r.now+link.Delay.Microseconds()+r.between(0, link.Jitter.Microseconds()))
			other.later(r.arrivals[other]-r.now, func() { other.take(message) })
		}
	}
}

func (r *relay) take(message *rpb.Envelope) {
	if beacon := message.GetBeacon(); beacon == nil {
		r.room.Receive(r.clock(), message)
	} else {
		r.mesh.Receive(r.clock(), message.GetFrom(), beacon)
		r.known = r.mesh.Map(r.clock())
	}
}

func (r *relay) Simulate(job room.Job) {
	if job.Entry != nil {
		r.sealed(job.Entry.GetFrame())
	}
	r.simulatedAt = max(r.simulatedAt, r.now+r.between(0, r.slowest))
	r.later(r.simulatedAt-r.now, func() {
		result, err := r.simulator.Do(job)
		if err != nil {
			r.t.Fatal(err)
		}
		if check := result.Check; check != nil {
			r.hashed(frameID{check.GetEpoch(), check.GetTick()}, check.GetHash())
		}
		if !result.Empty() {
			r.room.Simulated(r.clock(), result)
		}
	})
}

func (r *relay) reachesStore() bool {
	reached := 0
	for _, other := range r.relays {
		if other.room != nil && other.side == r.side {
			reached++
		}
	}
	return reached > len(r.relays)/2 && r.now >= r.storeDownUntil
}

var errTimeout = errors.New("the store did not answer")

func (r *relay) Bid(bid room.Bid) {
	r.later(r.between(ms, 40*ms), func() {
		d, wait := room.Decision{Bid: bid, Err: errTimeout}, int64(900*ms)
		if r.reachesStore() {
			won := r.term.GetEpoch() <= bid.Known
			if won {
				r.term = &rpb.Term{Epoch: bid.Known + 1, Arbiter: bid.Arbiter}
			}
			// Under loss, some bids are stored and never answered.
			if r.random.Float64() >= 3*r.links.Loss {
				d, wait = room.Decision{Bid: bid, Won: won, Term: r.term}, r.between(ms, 40*ms)
			}
			if bid.Load != nil {
				d.Saved = r.saved
			}
		}
		r.later(wait, func() { r.room.Decided(r.clock(), d) })
	})
}

func (r *relay) Save(checkpoint *rpb.Checkpoint) {
	r.later(r.between(ms, 80*ms), func() {
		if r.reachesStore() && r.room.MaySave(r.clock(), r.term) {
			r.saved = checkpoint
		}
	})
}
