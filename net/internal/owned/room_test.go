package owned

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	ball, farBall, crate, bicycle view.ThingID = 1, 2, 3, 4
	latency                                    = 50_000
)

// models has each way of sending and of converging.
var models = map[string]*pb.Conditions{
	"eventual":     {Model: "eventual"},
	"first order":  {Model: "predicted", Convergence: pb.Convergence_CONVERGENCE_SNAP},
	"second order": {Model: "predicted", SecondOrder: true, Convergence: pb.Convergence_CONVERGENCE_CURVE},
	"destinations": {Model: "predicted", Sending: pb.Sending_SENDING_DESTINATIONS},
	"twines":       {Model: "predicted", Sending: pb.Sending_SENDING_TWINES},
}

func inEachModel(t *testing.T, players int, test func(*testing.T, *room)) {
	for name, conditions := range models {
		t.Run(name, func(t *testing.T) { test(t, newRoom(t, conditions, players)) })
	}
}

// room joins replicas by a network on virtual time. Their timers are a little uneven, as real ones are.
type room struct {
	t          testing.TB
	world      *scene.World
	conditions *pb.Conditions
	ordered    *scene.State
	players    []*player
	now        int64
	random     *rand.Rand
	// loss is the share of updates that are dropped.
	loss   float64
	flying []delivery
}

type delivery struct {
	due    int64
	to     *player
	update *pb.Update
}

type player struct {
	*Replica
	room   *room
	cutOff bool
	sent   []*pb.Update
	log    []view.Event
}

// newRoom returns once the first player owns everything.
func newRoom(t testing.TB, conditions *pb.Conditions, players int) *room {
	world, err := scene.Load("testdata/field.toml")
	if err != nil {
		t.Fatal(err)
	}
	r := &room{t: t, world: world, conditions: conditions, ordered: scene.NewState(world), now: 1000 * second, random: rand.New(rand.NewPCG(1, 1))}
	for range players {
		r.join()
	}
	r.run(3 * second)
	for _, p := range r.players {
		p.sent, p.log = nil, nil
	}
	return r
}

func (r *room) order(id view.PlayerID, input *pb.Input) {
	frame := []*pb.OrderedInput{{Player: uint32(id), Input: input}}
	r.ordered.Step(frame)
	for _, p := range r.players {
		p.Ordered(frame)
	}
}

func (r *room) join() *player {
	id := view.PlayerID(len(r.players) + 1)
	r.order(id, &pb.Input{Action: &pb.Input_Join{Join: &pb.Join{Name: "player"}}})
	own, err := scene.Restore(r.world, r.ordered.Snapshot())
	if err != nil {
		r.t.Fatal(err)
	}
	p := &player{Replica: New(own, id, r.conditions), room: r}
	r.players = append(r.players, p)
	return p
}

func (r *room) run(us int64) {
	for end := r.now + us; r.now < end; {
		r.now += tick
		for len(r.flying) > 0 && r.flying[0].due <= r.now {
			r.flying[0].to.Receive(r.flying[0].update, r.now)
			r.flying = r.flying[1:]
		}
		for _, p := range r.players {
			late := int64(0)
			if p.started {
				late = r.random.Int64N(2000)
			}
			events, update := p.Step(r.now + late)
			p.log = append(p.log, events...)
			p.broadcast(update)
		}
	}
}

func (p *player) broadcast(update *pb.Update) {
	if update == nil {
		return
	}
	r := p.room
	if size := proto.Size(update); size > 8<<10 {
		r.t.Fatalf("an update has %d bytes", size)
	}
	p.sent = append(p.sent, update)
	for _, to := range r.players {
		if to != p && !p.cutOff && !to.cutOff && r.random.Float64() >= r.loss {
			r.flying = append(r.flying, delivery{r.now + latency, to, update})
		}
	}
}

func (p *player) do(input *pb.Input) {
	if !p.Handles(input) {
		p.room.t.Fatalf("%v is not handled", input)
	}
	p.broadcast(p.Input(&pb.OrderedInput{Player: uint32(p.me), StampUs: p.room.now, Input: input}))
}

func (p *player) look() *view.View {
	var v view.View
	p.View(&v)
	return &v
}

func (p *player) where(id view.PlayerID) mgl32.Vec3 { return p.seen.Player(id).Position }

func (p *player) whereIs(id view.ThingID) mgl32.Vec3 {
	m, _ := p.parts.Motion(id)
	return m.Position
}

func (p *player) walk(x, z float32) {
	p.do(&pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: scene.Thousandths(x), ZMmS: scene.Thousandths(z)}}})
}

func (p *player) grab(id view.ThingID) {
	point := scene.Millis(p.whereIs(id).Sub(p.where(p.me)))
	p.do(&pb.Input{Action: &pb.Input_Grab{Grab: &pb.Grab{Hand: pb.Hand_HAND_RIGHT, Thing: uint32(id), SeenTick: p.seen.Tick, Position: point}}})
}

func (p *player) hold(x, y, z float32) {
	p.do(&pb.Input{Action: &pb.Input_Hold{Hold: &pb.Hold{Hand: pb.Hand_HAND_RIGHT, Position: scene.Millis(mgl32.Vec3{x, y, z})}}})
}

func (p *player) throw(x, y, z float32) {
	p.do(&pb.Input{Action: &pb.Input_Release{Release: &pb.Release{Hand: pb.Hand_HAND_RIGHT, Velocity: scene.Millis(mgl32.Vec3{x, y, z})}}})
}

func (p *player) saw(kind view.EventKind) []view.Event {
	return slices.DeleteFunc(slices.Clone(p.log), func(e view.Event) bool { return e.Kind != kind })
}

func (r *room) wantHolders(id view.ThingID, want ...view.PlayerID) {
	r.t.Helper()
	for _, p := range r.players {
		if got := p.seen.Thing(id).Holders; !p.cutOff && !slices.Equal(got, want) {
			r.t.Fatalf("player %d sees thing %d held by %v, want %v", p.me, id, got, want)
		}
	}
}

// wantAgreement checks that each thing has one owner, and that all see everything in one place.
func (r *room) wantAgreement() {
	r.t.Helper()
	players := slices.DeleteFunc(slices.Clone(r.players), func(p *player) bool { return p.cutOff })
	for _, p := range players {
		for _, q := range players {
			if off := p.where(q.me).Sub(q.where(q.me)).Len(); off > 0.01 {
				r.t.Fatalf("player %d sees player %d %v m from the truth", p.me, q.me, off)
			}
		}
		for i, t := range p.things {
			off := p.whereIs(t.id).Sub(players[0].whereIs(t.id)).Len()
			if t.claim != players[0].things[i].claim || (t.source != nil) != (t.owner == p.me) || t.owner == 0 || r.players[t.owner-1].cutOff || off > 0.01 {
				r.t.Fatalf("thing %d: player %d has the claim %+v and another %+v, %v m apart", t.id, p.me, t.claim, players[0].things[i].claim, off)
			}
		}
	}
}
