package emulate

import (
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"testing"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/replica"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const oneBall = `version = 1
title = "One ball"
[[spawn]]
ring = { count = 4, radius = 1.5 }
[[body]]
name = "ball"
radius = 0.2
mass = 0.4
at = [0, 0.2, 0]
`

// agenda is virtual time, in microseconds.
type agenda struct {
	now  int64
	todo []appointment
}

type appointment struct {
	at  int64
	run func()
}

func (a *agenda) at(at int64, run func()) {
	a.todo = slices.Insert(a.todo, sort.Search(len(a.todo), func(i int) bool { return a.todo[i].at > at }), appointment{at, run})
}

func (a *agenda) run() {
	for len(a.todo) > 0 {
		next := a.todo[0]
		a.now, a.todo = next.at, a.todo[1:]
		next.run()
	}
}

// contender is a player with the real clock estimate, outbox, clamp, log and state.
type contender struct {
	id                        view.PlayerID
	lastHop, toArbiter, clock int64
	estimator                 clock.Estimator
	uplink                    order.Uplink
	outbox                    replica.Outbox
	log                       replica.Log
	state                     *scene.State
	view                      view.View
	// grabbed is in true time, and stamp is what the player took it for.
	grabbed, stamp int64
	late           bool
}

// contest is one race for one ball.
type contest struct {
	agenda
	t          *testing.T
	random     *rand.Rand
	sequencer  *order.Sequencer
	contenders []*contender
}

const (
	contestStart = 1_000_000
	// The grabs come after everyone has seen everyone join.
	contestGrab, contestTicks = contestStart + 150_000, 32
)

func (c *contest) hop(p *contender) int64 { return p.lastHop + c.random.Int64N(3000) }

// backbone has jitter, and now and then a stall that makes a grab miss its frame.
func (c *contest) backbone(p *contender) int64 {
	if c.random.IntN(12) == 0 {
		return p.toArbiter + c.random.Int64N(50_000)
	}
	return p.toArbiter + c.random.Int64N(3000)
}

func (c *contest) seat(world *scene.World, topology *Topology) {
	site := topology.sites[c.random.IntN(len(topology.sites))]
	p := &contender{
		id: view.PlayerID(len(c.contenders) + 1), state: scene.NewState(world),
		lastHop: 1000 + c.random.Int64N(4000), toArbiter: topology.OneWay(site, topology.centre()).Microseconds(), clock: c.random.Int64N(1e12),
	}
	for sent := int64(0); sent < contestStart; sent += contestStart / 16 {
		up, down := c.hop(p), c.hop(p)
		p.estimator.Add(p.clock+sent, sent+up, sent+up, p.clock+sent+up+down)
		p.uplink.Observe(c.hop(p) + c.hop(p))
	}
	c.sequencer.Seat(uint32(p.id), 0)
	c.sequencer.Insert(uint32(p.id), &pb.Input{Action: &pb.Input_Join{Join: &pb.Join{Name: "contender", Site: site}}})
	c.contenders = append(c.contenders, p)
	c.at(contestGrab+c.random.Int64N(25_000), func() { c.grab(p) })
}

func (c *contest) grab(p *contender) {
	p.grabbed, p.stamp = c.now, p.estimator.Remote(p.clock+c.now)
	reach := p.view.Things[0].Position.Sub(p.view.Player(p.id).Position).Mul(1000)
	grab := &pb.Grab{Hand: pb.Hand_HAND_RIGHT, Thing: uint32(p.view.Things[0].ID), SeenTick: p.view.Tick, Position: &pb.Millis{X: int32(reach.X()), Y: int32(reach.Y()), Z: int32(reach.Z())}}
	if _, err := p.outbox.Add(&pb.Input{Action: &pb.Input_Grab{Grab: grab}}, p.stamp); err != nil {
		c.t.Fatal(err)
	}
	sent := p.outbox.Due(p.stamp)[0]
	c.at(c.now+c.hop(p), func() {
		in := &pb.OrderedInput{Player: uint32(p.id), Sequence: sent.GetSequence(), StampUs: p.uplink.Clamp(sent.GetStampUs(), c.now), Input: sent.GetInput()}
		c.at(c.now+c.backbone(p), func() { c.sequencer.Offer(in) })
	})
}

func (c *contest) seal() {
	frame := c.sequencer.Seal(order.DefaultDelay)
	for _, in := range frame.GetInputs() {
		c.contenders[in.GetPlayer()-1].late = in.GetLate()
	}
	for _, p := range c.contenders {
		c.at(c.now+c.backbone(p)+c.hop(p), func() { c.receive(p, frame) })
	}
	if frame.GetTick() < contestTicks {
		c.at(c.sequencer.SealAt(order.DefaultDelay), c.seal)
	}
}

func (c *contest) receive(p *contender, frame *pb.Frame) {
	p.log.Add(frame)
	for next, _ := p.log.Next(); next != nil; next, _ = p.log.Next() {
		p.state.Step(next.GetInputs())
		p.state.View(&p.view)
		if holders := p.view.Things[0].Holders; len(holders) > 1 {
			c.t.Errorf("at tick %d the ball has the holders %v", p.view.Tick, holders)
		}
	}
}

func TestOfAThousandRacesEachHasOneHolderAndTheEarlierGrabWins(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ball.toml")
	if err := os.WriteFile(path, []byte(oneBall), 0o600); err != nil {
		t.Fatal(err)
	}
	world, err := scene.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	topology := DefaultTopology()
	var fair, withLate, wonFromFurther int
	for seed := range uint64(1000) {
		c := &contest{t: t, random: rand.New(rand.NewPCG(seed, 0)), sequencer: order.NewSequencer(1, nil, contestStart)}
		for range 2 + c.random.IntN(3) {
			c.seat(world, topology)
		}
		for _, p := range c.contenders {
			p.log.Reset(1, 0)
		}
		c.at(c.sequencer.SealAt(order.DefaultDelay), c.seal)
		c.run()

		holders := c.contenders[0].view.Things[0].Holders
		for _, p := range c.contenders {
			if len(holders) != 1 || p.state.Tick() != contestTicks || !slices.Equal(p.view.Things[0].Holders, holders) || p.state.Hash() != c.contenders[0].state.Hash() {
				t.Fatalf("seed %d: player %d ends at tick %d with holders %v, and player 1 with %v", seed, p.id, p.state.Tick(), p.view.Things[0].Holders, holders)
			}
		}
		winner := c.contenders[holders[0]-1]
		for _, loser := range c.contenders {
			doubt := winner.estimator.Bound(winner.clock+winner.grabbed) + loser.estimator.Bound(loser.clock+loser.grabbed)
			switch {
			case loser == winner:
			case loser.late || winner.late:
				withLate++
			case cmp.Or(cmp.Compare(loser.stamp, winner.stamp), cmp.Compare(loser.id, winner.id)) < 0 || loser.grabbed+doubt < winner.grabbed:
				t.Errorf("seed %d: player %d grabbed %d µs before player %d, and lost", seed, loser.id, winner.grabbed-loser.grabbed, winner.id)
			case winner.grabbed+winner.lastHop+winner.toArbiter > loser.grabbed+loser.lastHop+loser.toArbiter:
				wonFromFurther++
				fallthrough
			default:
				fair++
			}
		}
	}
	t.Logf("%d pairs on time, of which %d were won by the grab that had further to go; %d pairs with a late grab", fair, wonFromFurther, withLate)
	if fair < 1000 || wonFromFurther < 100 || withLate < 20 {
		t.Error("the races were too easy to show anything")
	}
}
