package bots

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	human      view.PlayerID = 100
	delayTicks uint64        = 7
)

// game plays real minds against the real rules on virtual time, with a room's delay between them.
type game struct {
	t        *testing.T
	state    *scene.State
	pitch    *pitch
	minds    []*mind
	frames   map[uint64][]*pb.OrderedInput
	sequence map[view.PlayerID]uint64
	// held sees each change of a thing's holder.
	held   func(ball *view.Thing, holder view.PlayerID)
	inputs int
	waves  int
}

func newGame(t *testing.T, worldName string, seed uint64, withHuman bool) *game {
	world, err := scene.Load(worldName)
	if err != nil {
		t.Fatal(err)
	}
	g := &game{t: t, state: scene.NewState(world), pitch: newPitch(), frames: map[uint64][]*pb.OrderedInput{}, sequence: map[view.PlayerID]uint64{}}
	for id := view.PlayerID(1); id <= 8; id++ {
		g.join(id)
		g.minds = append(g.minds, newMind(id, g.pitch, rand.New(rand.NewPCG(seed, uint64(id)))))
	}
	g.state.View(&g.pitch.view)
	g.pitch.findCentre()
	g.pitch.radius = 10
	if withHuman {
		g.join(human)
	}
	return g
}

func (g *game) join(id view.PlayerID) {
	join := &pb.OrderedInput{Player: uint32(id), Input: &pb.Input{Action: &pb.Input_Join{Join: &pb.Join{Name: nameOf(int(id))}}}}
	g.state.Step(append(g.frames[g.state.Tick()], join))
}

func (g *game) now() time.Duration { return time.Duration(g.state.Tick()) * scene.Tick }

func (g *game) send(id view.PlayerID, input *pb.Input) {
	if err := scene.CheckInput(input); err != nil {
		g.t.Fatal(err)
	}
	g.sequence[id]++
	g.inputs++
	due := g.state.Tick() + delayTicks
	g.frames[due] = append(g.frames[due], &pb.OrderedInput{Player: uint32(id), Sequence: g.sequence[id], StampUs: g.now().Microseconds(), Input: input})
}

func (g *game) play(d time.Duration) {
	for end := g.now() + d; g.now() < end; {
		events := g.state.Step(g.frames[g.state.Tick()])
		for _, event := range events {
			if event.Kind == view.Possession && len(event.Holders) > 0 && g.held != nil {
				g.held(g.pitch.view.Thing(event.Thing), event.Holders[0])
			}
		}
		if g.state.Tick()%3 != 0 {
			continue
		}
		g.state.View(&g.pitch.view)
		g.pitch.survey(g.now())
		for _, m := range g.minds {
			for _, input := range m.think(g.now()) {
				g.send(m.id, input)
			}
			rig := m.body.move(g.now(), m.posture)
			if rig.Hands[view.Right].Shape == view.Wave {
				g.waves++
			}
			if reach := rig.Hands[view.Right].Position.Sub(rig.Head.Position).Len(); g.now() > time.Second && !(reach < 1.3) {
				g.t.Fatalf("a hand is %v m from its head", reach)
			}
		}
	}
}

func (g *game) human() *view.Player { return g.pitch.view.Player(human) }

func (g *game) humansBall() *view.Thing {
	var nearest *view.Thing
	for i := range g.pitch.view.Things {
		if ball := &g.pitch.view.Things[i]; isBall(ball) && (nearest == nil || apart(ball.Position, g.human().Position) < apart(nearest.Position, g.human().Position)) {
			nearest = ball
		}
	}
	return nearest
}

func (g *game) humanGrabs(ball view.ThingID) {
	reach := scene.Millis(g.pitch.view.Thing(ball).Position.Sub(g.human().Position))
	g.send(human, &pb.Input{Action: &pb.Input_Grab{Grab: &pb.Grab{Hand: pb.Hand_HAND_RIGHT, Thing: uint32(ball), SeenTick: g.pitch.view.Tick, Position: reach}}})
	g.send(human, &pb.Input{Action: &pb.Input_Hold{Hold: &pb.Hold{Hand: pb.Hand_HAND_RIGHT, Position: &pb.Millis{Y: 1300}}}})
}

func TestBotsWaveFetchAndCatchAndStayTogether(t *testing.T) {
	g := newGame(t, "park", 1, false)
	holders, catches, pickups := map[view.PlayerID]bool{}, 0, 0
	g.held = func(ball *view.Thing, holder view.PlayerID) {
		if holders[holder] = true; ball.Position.Y() > 0.9 {
			catches++
		} else {
			pickups++
		}
	}
	g.play(90 * time.Second)
	rate := float64(g.inputs) / 90 / 8
	t.Logf("%d catches, %d pickups, %.1f inputs a second each", catches, pickups, rate)
	if len(holders) < 8 || catches < 30 || g.waves == 0 || rate > 15 {
		t.Errorf("%d bots held a ball, and they waved for %d thoughts", len(holders), g.waves)
	}
	for _, player := range g.pitch.view.Players {
		if distance := apart(player.Position, g.pitch.centre); distance > fetchRadius {
			t.Errorf("%s has strayed %.0f m", player.Name, distance)
		}
	}
}

func TestBotsLeaveAHumanTheirBall(t *testing.T) {
	for seed := range uint64(3) {
		g := newGame(t, "park", seed, true)
		g.held = func(ball *view.Thing, holder view.PlayerID) {
			if distance := apart(ball.Position, g.human().Position); distance < personalSpace-0.5 {
				t.Errorf("seed %d: bot %d took a ball %.1f m from the human", seed, holder, distance)
			}
		}
		g.play(30 * time.Second)
		if distance := apart(g.humansBall().Position, g.human().Position); distance > ownBallRange {
			t.Errorf("seed %d: the nearest ball is %.1f m from the human", seed, distance)
		}
	}
}

func TestAThrownBallComesBack(t *testing.T) {
	for seed := range uint64(5) {
		g := newGame(t, "park", seed, true)
		g.play(time.Second / 10)
		ball := g.humansBall().ID
		g.humanGrabs(ball)
		g.play(time.Second)
		throw := towards(g.human().Position, g.pitch.centre).Mul(8).Add(mgl32.Vec3{0, 4, 0})
		g.send(human, &pb.Input{Action: &pb.Input_Release{Release: &pb.Release{Hand: pb.Hand_HAND_RIGHT, Velocity: scene.Millis(throw)}}})
		fetched := false
		g.held = func(thing *view.Thing, _ view.PlayerID) { fetched = fetched || thing.ID == ball }
		for !fetched || apart(g.pitch.view.Thing(ball).Position, g.human().Position) > personalSpace {
			if g.play(time.Second / 10); g.now() > 30*time.Second {
				t.Fatalf("seed %d: fetched is %v, and the ball is %.1f m away", seed, fetched, apart(g.pitch.view.Thing(ball).Position, g.human().Position))
			}
		}
		back := g.now()
		g.play(3 * time.Second)
		t.Logf("seed %d: back after %v, and %.1f m away 3 s later", seed, back, apart(g.pitch.view.Thing(ball).Position, g.human().Position))
	}
}

func TestARacerGrabsAtItsMomentSoTheEarlierWins(t *testing.T) {
	for i, humanIsLater := range []time.Duration{-60 * time.Millisecond, 60 * time.Millisecond} {
		for _, notice := range []time.Duration{600 * time.Millisecond, 3 * time.Second} {
			g := newGame(t, "park", uint64(i), true)
			g.play(5 * time.Second)
			ball, racer := g.humansBall().ID, g.minds[3]
			g.pitch.startRace(race{racer, ball, g.now() + notice})
			g.play(notice + humanIsLater)
			g.humanGrabs(ball)
			g.play(time.Second / 2)
			want := human
			if humanIsLater > 0 {
				want = racer.id
			}
			if holders := g.pitch.view.Thing(ball).Holders; len(holders) != 1 || holders[0] != want {
				t.Errorf("with %v of notice and the human %v later, the holders are %v", notice, humanIsLater, holders)
			}
		}
	}
}

func TestInTheArenaBotsAttractAndRepel(t *testing.T) {
	g := newGame(t, "arena", 1, false)
	var attracted, repelled bool
	for !attracted || !repelled {
		if g.play(time.Second / 4); g.now() > 15*time.Second {
			t.Fatalf("attracted is %v, and repelled %v", attracted, repelled)
		}
		for _, player := range g.pitch.view.Players {
			attracted, repelled = attracted || player.Region.Strength > 0, repelled || player.Region.Strength < 0
		}
	}
}

func TestBotsKeepOutOfAHumansFace(t *testing.T) {
	looks, blocked := 0, 0
	for seed := range uint64(4) {
		g := newGame(t, "park", seed, true)
		for range 80 {
			g.play(time.Second / 4)
			looks++
			if slices.ContainsFunc(g.minds, func(m *mind) bool {
				me := g.human()
				return apart(m.me.Position, me.Position) < personalSpace && towards(me.Position, m.me.Position).Dot(heading(me.Heading)) > 0.8
			}) {
				blocked++
			}
		}
	}
	if t.Logf("a bot stood just in front of the human at %d of %d looks", blocked, looks); blocked > looks/20 {
		t.Fail()
	}
}

func TestBotsInTheStudioMingleAndLeaveTheSeatsAndFixturesAlone(t *testing.T) {
	g := newGame(t, "studio", 1, true)
	g.held = func(thing *view.Thing, holder view.PlayerID) { t.Errorf("bot %d took %s", holder, thing.Name) }
	g.play(30 * time.Second)
	if rate := float64(g.inputs) / 30 / 8; g.inputs == 0 || rate > 15 || g.waves == 0 {
		t.Errorf("each sent %.1f inputs a second, and they waved for %d thoughts", rate, g.waves)
	}
}
