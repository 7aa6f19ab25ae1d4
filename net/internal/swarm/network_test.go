package swarm

import (
	"fmt"
	"image/color"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

var arena = sync.OnceValues(func() (*scene.World, error) { return scene.Load("arena") })

// link is one direction of a connection: in order, with a delay of its own.
type link struct {
	from, to *node
	delay    time.Duration
	queue    []packet
}

// packet opens a link, carries a message, or closes the link.
type packet struct {
	due           time.Duration
	opens, closes bool
	message       *pb.PeerMessage
}

type node struct {
	*Peer
	gone bool
	out  map[view.PlayerID]*link
	// received counts bytes.
	received int
}

// network runs peers on virtual time.
type network struct {
	t      testing.TB
	random *rand.Rand
	// Links take from 1 ms to slowest each way.
	slowest, now time.Duration
	nodes        []*node
	links        []*link
	// measure is whether to count bytes, which is slow.
	measure bool
	remade  int
}

func newNetwork(t testing.TB, seed uint64, balls, peers int) *network {
	n := &network{t: t, random: rand.New(rand.NewPCG(seed, 0)), slowest: 40 * time.Millisecond}
	for range peers {
		n.join(balls)
	}
	return n
}

func (n *network) join(balls int) *node {
	world, err := arena()
	if err != nil {
		n.t.Fatal(err)
	}
	id := view.PlayerID(n.random.Uint32() | 1)
	colour := color.NRGBA{R: 255, A: 255}
	p, err := New(world, Config{ID: id, Name: fmt.Sprint("peer ", id), Colour: colour, First: len(n.nodes) == 0, Balls: balls})
	if err != nil {
		n.t.Fatal(err)
	}
	joiner := &node{Peer: p, out: map[view.PlayerID]*link{}}
	for _, other := range n.nodes {
		n.connect(joiner, other)
	}
	n.nodes = append(n.nodes, joiner)
	return joiner
}

// connect opens a connection after a few round trips, as dialling takes.
func (n *network) connect(a, b *node) {
	delay := time.Millisecond + time.Duration(n.random.Int64N(int64(n.slowest)))
	for _, l := range []*link{{from: a, to: b, delay: delay}, {from: b, to: a, delay: delay}} {
		l.queue = []packet{{due: n.now + 3*delay, opens: true}}
		l.from.out[l.to.self.ID], n.links = l, append(n.links, l)
	}
}

func (n *network) flush(from *node) {
	from.Flush(func(to view.PlayerID, m *pb.PeerMessage) {
		l := from.out[to]
		jitter := time.Duration(n.random.Int64N(int64(l.delay)))
		l.queue = append(l.queue, packet{due: n.now + l.delay + jitter/2, message: m})
	})
}

// end takes a peer away. A crash loses some of what it had sent, and may be a silent one.
func (n *network) end(victim *node, crash bool) {
	if !crash {
		victim.Leave()
		n.flush(victim)
	}
	silent := crash && n.random.IntN(2) == 0
	for _, l := range n.links {
		if l.from != victim {
			continue
		}
		if crash {
			l.queue = l.queue[:n.random.IntN(len(l.queue)+1)]
		}
		if !silent {
			l.queue = append(l.queue, packet{due: n.now + l.delay, closes: true})
		}
	}
	victim.gone, n.remade = true, n.remade+victim.Remade
	n.nodes = slices.DeleteFunc(n.nodes, func(other *node) bool { return other == victim })
}

func (n *network) deliver(l *link) {
	for ; len(l.queue) > 0 && l.queue[0].due <= n.now; l.queue = l.queue[1:] {
		switch p, from := l.queue[0], l.from.self; {
		case p.opens:
			l.to.Meet(from.ID, &pb.Join{Name: from.Name, Colour: 0xFF0000})
		case p.closes:
			l.to.Part(from.ID)
		default:
			if n.measure {
				l.to.received += proto.Size(p.message)
				if err := Check(p.message); err != nil {
					n.t.Fatal(err)
				}
			}
			l.to.Receive(from.ID, p.message)
		}
	}
}

func (n *network) run(d time.Duration) {
	for end := n.now + d; n.now < end; {
		n.now += scene.Tick
		n.links = slices.DeleteFunc(n.links, func(l *link) bool { return l.to.gone || l.from.gone && len(l.queue) == 0 })
		for _, l := range n.links {
			n.deliver(l)
		}
		for _, node := range n.nodes {
			for _, id := range node.Silent() {
				node.Part(id)
			}
			node.Step(scene.Tick)
			n.flush(node)
		}
	}
}

// owners counts each ball's: those who have it, and those to whom it is on its way.
func (n *network) owners() []int {
	counts := make([]int, len(n.nodes[0].balls))
	for _, node := range n.nodes {
		owned, _, _ := node.Holdings()
		for _, ball := range owned {
			counts[ball]++
		}
	}
	for _, l := range n.links {
		for _, p := range l.queue {
			for _, b := range p.message.GetHandovers() {
				counts[b.GetClaim().GetBall()]++
			}
		}
	}
	return counts
}

func (n *network) expectOneOwnerEach(when string) {
	n.t.Helper()
	for ball, count := range n.owners() {
		if count != 1 {
			n.t.Fatalf("%s, ball %d has %d owners", when, ball, count)
		}
	}
}

func (n *network) expectNoneRemade() {
	n.t.Helper()
	remade := n.remade
	for _, node := range n.nodes {
		remade += node.Remade
	}
	if remade > 0 {
		n.t.Errorf("%d balls were lost, and made afresh", remade)
	}
}

func (n *node) influence(x, z, radius, strength float32) {
	region := &pb.Influence{Centre: &pb.Millis{X: scene.Thousandths(x), Z: scene.Thousandths(z)}, RadiusMm: uint32(scene.Thousandths(radius)), Strength: scene.Thousandths(strength)}
	n.Input(&pb.Input{Action: &pb.Input_Influence{Influence: region}})
}

func (n *node) change(name string, value float64) {
	n.Input(&pb.Input{Action: &pb.Input_Setting{Setting: &pb.Setting{Name: name, Thousandths: int64(value * 1000)}}})
}
