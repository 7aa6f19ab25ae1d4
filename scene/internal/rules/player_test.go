package rules

import (
	"testing"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

var rumbling = &pb.Input{Action: &pb.Input_Rumble{Rumble: &pb.Rumble{}}}

func TestAResentInputCountsOnce(t *testing.T) {
	g := play(t, "yard", 1)
	for _, sequence := range []uint64{1, 1, 2, 1, 2} {
		g.relay(ana, rumbling).Sequence = sequence
	}
	g.relay(ben, rumbling).Sequence = 1
	g.relay(ana, joining("Ana", 0))
	g.run(1)
	got := g.saw(view.Rumbled)
	if len(got) != 2 || g.Sequence(ana) != 2 || len(g.saw(view.Joined)) != 0 {
		t.Fatalf("got %+v and the sequence %d", g.log, g.Sequence(ana))
	}
	if e := got[1]; e.Player != ana || e.Side != view.Left || e.Amplitude != 1 || e.Duration != 120*time.Millisecond || e.Stamp != 102_000 {
		t.Errorf("the rumble is %+v", e)
	}
}

func TestWalkersStopAtWallsBoundsAndWater(t *testing.T) {
	for name, c := range map[string]struct{ velocity, want vec.Vec }{
		"wall":   {vec.New(-100, 0, 0), vec.New(-4.6, 0, 0)},
		"bounds": {vec.New(0, 0, 6), vec.New(0, 0, 30)},
	} {
		g := play(t, "yard", 1)
		g.walk(ana, c.velocity.X, c.velocity.Z)
		g.run(50)
		g.wantNear(name, g.player(ana).position, c.velocity.Unit().Scale(maxWalk*0.5), 0.01)
		g.run(550)
		g.wantNear(name, g.player(ana).position, c.want, 0.02)
	}
	g := play(t, "yard", 1)
	g.jump(ana, vec.New(10, 0, 1))
	g.walk(ana, 4, 0)
	for range 400 {
		if g.run(1); g.sunk(g.player(ana).position) {
			t.Fatal("Ana walked into the pond")
		}
	}
	if at := g.player(ana).position; at.X < 18 {
		t.Errorf("Ana did not follow the shore round, and is at %v", at)
	}
}

func TestWalkersClimbRampsAndFallOffEdges(t *testing.T) {
	g := play(t, "yard", 1)
	g.jump(ana, vec.New(0, 0, -6))
	g.walk(ana, 0, -4)
	g.run(200)
	g.wantNear("Ana", g.player(ana).position, vec.New(0, 2, -14), 0.1)
	g.run(80)
	g.walk(ana, 0, 0)
	if y := g.player(ana).position.Y; y < 1.5 || y >= 2 {
		t.Fatalf("just off the edge, Ana is %v m up", y)
	}
	g.run(70)
	g.wantNear("Ana", g.player(ana).position, vec.New(0, 0, -17.2), 0.1)
}

func TestATeleportFindsTheFloorOrIsRefused(t *testing.T) {
	g := play(t, "yard", 1)
	g.jump(ana, vec.New(0, 0, -10))
	g.wantNear("Ana", g.player(ana).position, vec.New(0, 1, -10), 0.05)
	for _, to := range []vec.Vec{{X: 15}, {X: 31}, {Z: -14.5, Y: -1}} {
		g.log = nil
		g.jump(ana, to)
		g.wantText(view.Told, ana, "nowhere to stand")
	}
	g.wantNear("Ana", g.player(ana).position, vec.New(0, 1, -10), 0.05)
}

func TestACrowdStartsApartAndOnDryLand(t *testing.T) {
	g := play(t, "yard", 0)
	for id := range view.PlayerID(60) {
		g.relay(id+1, joining("Bot", 0))
	}
	g.run(2)
	for i, p := range g.players {
		for _, q := range g.players[:i] {
			if g.sunk(p.position) || within(p.position.Sub(q.position), 0.05) {
				t.Fatalf("players %d and %d start at %v and %v", q.id, p.id, q.position, p.position)
			}
		}
	}
}

func TestSomeoneAwayStandsStillAndComesBackInPlace(t *testing.T) {
	g := play(t, "yard", 1)
	g.walk(ana, 2, 0)
	g.run(50)
	g.dropOut(ana)
	g.walk(ana, 2, 0)
	g.run(50)
	if !g.look().Players[0].Away {
		t.Error("Ana is not shown as away")
	}
	g.relay(ana, joining("Ana", 0))
	g.run(5)
	g.wantNear("Ana", g.player(ana).position, vec.New(1, 0, 0), 0.001)
	if g.look().Players[0].Away {
		t.Error("Ana is still away")
	}
}

func TestTheHostGathersPausesAndResets(t *testing.T) {
	g := play(t, "yard", 3)
	g.jump(ben, vec.New(0, 2, -14))
	g.hosts(ben, pb.HostAction_HOST_ACTION_GATHER)
	for _, p := range g.players {
		g.wantNear(p.name, p.position, vec.New(0, 2, -14), 2)
	}
	g.jump(ana, vec.Vec{})
	g.take(ana, "ball")
	g.reach(ana, vec.New(0, 2, -1))
	g.run(30)
	g.fling(ana, vec.Vec{})
	g.hosts(ben, pb.HostAction_HOST_ACTION_PAUSE)
	g.walk(ana, 1, 0)
	g.run(100)
	g.wantNear("the ball", g.named("ball").position, vec.New(0, 2, -1), 0.01)
	g.wantNear("Ana", g.player(ana).position, vec.Vec{}, 0)
	g.hosts(ben, pb.HostAction_HOST_ACTION_RESUME)
	g.run(49)
	g.wantNear("Ana", g.player(ana).position, vec.New(0.5, 0, 0), 0.001)
	g.take(ana, "ball")
	g.run(1)
	g.wantHolders("ball", ana)
	g.hosts(ben, pb.HostAction_HOST_ACTION_RESET)
	g.wantHolders("ball")
	g.wantNear("the ball", g.named("ball").position, vec.New(0, 0.2, -2), 0.01)
	g.wantNear("Cy", g.player(cy).position, vec.New(-20, 0, 20), 0.01)
}

func TestRecordingAndConsentAreShownAndOutlastADropOut(t *testing.T) {
	g := play(t, "yard", 2)
	g.send(ana, &pb.Input{Action: &pb.Input_Recording{Recording: &pb.Recording{On: true}}})
	g.send(ben, &pb.Input{Action: &pb.Input_Consent{Consent: &pb.Consent{Agree: true}}})
	g.dropOut(ana)
	g.relay(ben, joining("Ben", 0))
	g.run(20)
	if p := g.look().Players; !p[0].Recording || p[0].Consents || p[1].Recording || !p[1].Consents {
		t.Errorf("got %+v", p)
	}
}

func TestWhoeverFallsIntoTheSeaStartsAgainEmptyHanded(t *testing.T) {
	g := play(t, "yard", 1)
	g.take(ana, "ball")
	g.run(1)
	g.jump(ana, vec.New(15, 3, 2))
	g.wantNear("Ana, on the diving board", g.player(ana).position, vec.New(15, 3, 2), 1e-6)
	g.walk(ana, 0, -2)
	g.run(50)
	g.walk(ana, 0, 0)
	g.run(100)
	g.wantText(view.Told, ana, "You fell")
	g.wantHolders("ball")
	g.wantNear("Ana", g.player(ana).position, vec.Vec{}, 0)
}
