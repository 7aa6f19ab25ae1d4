//go:build full

package bots

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// patience is generous: each task takes about a minute.
const patience = 5 * time.Minute

// outing is bots who each step the world themselves, at the far corners of the continent.
type outing struct {
	t         *testing.T
	continent *emulate.Continent
	crowd     *Crowd

	mu     sync.Mutex
	hashes map[uint64][]uint64
	// tags are each bot's verdicts, in order.
	tags [][]view.Event
}

func newOuting(t *testing.T, world string) *outing {
	continent, err := emulate.Start(t.Context(), emulate.Config{World: world})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = continent.Close() })
	var seats []Seat
	for _, site := range []string{"SJC", "NYC", "ATL", "DFW"} {
		seats = append(seats, Seat{Invite: continent.Invite(site)})
	}
	crowd, err := Start(t.Context(), Config{Seats: seats, Seed: 1, PoseRate: 30, AllSimulate: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(crowd.Close)
	o := &outing{t: t, continent: continent, crowd: crowd, hashes: map[uint64][]uint64{}, tags: make([][]view.Event, len(seats))}
	for i, bot := range crowd.Bots() {
		bot.Client.Listen(client.Listener{
			Hash: func(tick, hash uint64) {
				o.mu.Lock()
				defer o.mu.Unlock()
				o.hashes[tick] = append(o.hashes[tick], hash)
			},
			Event: func(e view.Event) {
				o.mu.Lock()
				defer o.mu.Unlock()
				if e.Kind == view.Tagged {
					o.tags[i] = append(o.tags[i], e)
				}
			},
		})
	}
	return o
}

// until waits for something to be true of the first bot's view, and returns that view.
func (o *outing) until(what string, holds func(*view.View) bool) *view.View {
	o.t.Helper()
	var v view.View
	await.Within(o.t, patience, what, func() bool {
		if err := o.crowd.Err(); err != nil {
			o.t.Fatalf("waiting until %s: %v; the board is %+v", what, err, v.Board)
		}
		o.crowd.Bots()[0].Client.View(&v)
		return holds(&v)
	})
	return &v
}

func done(v *view.View) bool { return v.Board.Done }

// wantOneWorld checks every hash so far, and that all the bots have one from after the end.
func (o *outing) wantOneWorld(end *view.View) {
	o.t.Helper()
	o.until("all have hashed a later tick", func(*view.View) bool {
		o.mu.Lock()
		defer o.mu.Unlock()
		for tick, hashes := range o.hashes {
			if tick > end.Tick && len(hashes) >= len(o.crowd.Bots()) {
				return true
			}
		}
		return false
	})
	o.mu.Lock()
	defer o.mu.Unlock()
	for tick, hashes := range o.hashes {
		if slices.Min(hashes) != slices.Max(hashes) {
			o.t.Errorf("tick %d has the hashes %x", tick, hashes)
		}
	}
	for _, bot := range o.crowd.Bots() {
		if n := bot.Client.Status().Divergences; n != 0 {
			o.t.Errorf("%s at %s differed from the arbiter %d times", bot.Name, bot.Site, n)
		}
	}
	o.t.Logf("%d ticks compared; the board is %+v", len(o.hashes), end.Board.Rows)
}

// visitor joins as a person would.
func (o *outing) visitor() *client.Client {
	visitor, err := client.Join(o.t.Context(), o.continent.Invite("NYC"), client.Options{Name: "visitor"})
	if err != nil {
		o.t.Fatal(err)
	}
	o.t.Cleanup(func() { _ = visitor.Close() })
	return visitor
}

// grabbing returns a function that reports whether a visitor has a thing, and if not has them go and grab it.
func (o *outing) grabbing(visitor *client.Client, id view.ThingID) func(*view.View) bool {
	var next time.Time
	return func(*view.View) bool {
		var v view.View
		visitor.View(&v)
		thing, me := v.Thing(id), v.Player(visitor.Me())
		if has := slices.Contains(thing.Holders, me.ID); has || time.Now().Before(next) || visitor.Status().Behind {
			return has
		}
		next = time.Now().Add(3 * time.Second)
		input := &pb.Input{Action: &pb.Input_Grab{Grab: &pb.Grab{
			Hand: pb.Hand_HAND_RIGHT, Thing: uint32(id), SeenTick: v.Tick, Position: scene.Millis(thing.Position.Sub(me.Position)),
		}}}
		if apart(thing.Position, me.Position) > 3 {
			beside := flat(thing.Position).Add(towards(thing.Position, me.Position).Mul(1.5))
			input, next = &pb.Input{Action: &pb.Input_Teleport{Teleport: &pb.Teleport{To: scene.Millis(beside)}}}, time.Now().Add(time.Second/4)
		}
		if err := visitor.Send(input); err != nil {
			o.t.Fatal(err)
		}
		return false
	}
}

// The tasks mostly wait, so all run at once, however few cores there are.
func TestFullBotsAcrossTheContinentFinishEachTaskWithEqualHashes(t *testing.T) {
	var running sync.WaitGroup
	for world, task := range map[string]func(*testing.T, *outing){
		"hangar": buildTheEngineThoughACarrierDropsOut, "rig": finishTheDrill, "tag": agreeOnEveryShot, "park": rideALap,
	} {
		running.Go(func() { t.Run(world, func(t *testing.T) { task(t, newOuting(t, world)) }) })
	}
	running.Wait()
}

func buildTheEngineThoughACarrierDropsOut(t *testing.T, o *outing) {
	goal := o.until("a part needs two", func(v *view.View) bool { return len(v.Board.Goals) > 0 && v.Board.Goals[0].Players == 2 }).Board.Goals[0]
	// The bots stand back for a person, and one of them takes the other end.
	visitor := o.visitor()
	seen := o.until("the bots see the visitor", func(v *view.View) bool { return v.Player(visitor.Me()) != nil })
	if seen.Thing(goal.Thing) == nil {
		t.Fatal("the part was fitted before the visitor came")
	}
	o.until("the visitor has it", o.grabbing(visitor, goal.Thing))
	rest := o.until("a bot helps", func(v *view.View) bool { return len(v.Thing(goal.Thing).Holders) == 2 }).Thing(goal.Thing).Position.Y()
	if err := visitor.Send(&pb.Input{Action: &pb.Input_Hold{Hold: &pb.Hold{Hand: pb.Hand_HAND_RIGHT, Position: &pb.Millis{Y: 2000}}}}); err != nil {
		t.Fatal(err)
	}
	o.until("it is off the ground", func(v *view.View) bool { return v.Thing(goal.Thing).Position.Y() > min(rest+0.3, 1.5) })
	_ = visitor.Close()
	o.wantOneWorld(o.until("the engine is built", done))
}

func finishTheDrill(t *testing.T, o *outing) {
	end := o.until("the drill is over", done)
	var turners []view.PlayerID
	for _, row := range end.Board.Rows {
		if strings.Contains(row.Text, "valve: turned") {
			turners = append(turners, row.Player)
		}
	}
	if len(turners) != 2 || turners[0] == turners[1] {
		t.Errorf("the valves were turned by %v", turners)
	}
	o.wantOneWorld(end)
}

func agreeOnEveryShot(t *testing.T, o *outing) {
	end := o.until("the round is won", done)
	o.wantOneWorld(end)
	o.mu.Lock()
	defer o.mu.Unlock()
	inRound := func(events []view.Event) []view.Event {
		// The first seconds are left out, as the listeners began at different ticks.
		return slices.DeleteFunc(slices.Clone(events), func(e view.Event) bool { return e.Tick > end.Tick || e.Tick < end.Tick/4 })
	}
	same := func(a, b view.Event) bool { return a.Tick == b.Tick && a.Player == b.Player && a.Other == b.Other }
	for i, tags := range o.tags {
		if first := inRound(o.tags[0]); len(first) == 0 || !slices.EqualFunc(inRound(tags), first, same) {
			t.Errorf("bot %d saw the tags %v, and the first saw %v", i, inRound(tags), first)
		}
	}
}

func rideALap(_ *testing.T, o *outing) {
	things := o.until("there is a view", func(v *view.View) bool { return len(v.Things) > 0 }).Things
	riding := o.grabbing(o.visitor(), things[slices.IndexFunc(things, func(t view.Thing) bool { return isBicycle(&t) })].ID)
	o.wantOneWorld(o.until("two have ridden a lap", func(v *view.View) bool {
		return riding(v) && len(v.Board.Rows) >= companions && strings.Contains(v.Board.Rows[companions-1].Value, "best")
	}))
}
