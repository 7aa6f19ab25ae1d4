package rules

import (
	"testing"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

var ballHome = vec.New(0, 0.2, -2)

// toss has Ana throw the ball from a point.
func (g *table) toss(from, velocity vec.Vec) {
	g.take(ana, "ball")
	g.reach(ana, from)
	g.run(60)
	g.fling(ana, velocity)
}

func TestABallFollowsItsHolderInTheirColourAndIsThrown(t *testing.T) {
	g := play(t, "yard", 1)
	g.take(ana, "ball")
	g.reach(ana, vec.New(0.3, 1.2, -0.3))
	g.walk(ana, 2, 0)
	g.run(100)
	ball := g.named("ball")
	g.wantNear("the ball", ball.position, vec.New(2.3, 1.2, -0.3), 0.01)
	if v := g.look(); v.Instances[0].Colour != v.Players[0].Colour || v.Players[0].Holds[view.Right] != ball.id {
		t.Errorf("the ball is %v, and Ana is %+v", v.Instances[0].Colour, v.Players[0])
	}
	g.fling(ana, vec.New(0, 4, -5))
	g.run(1)
	g.wantNear("its velocity", g.bodies.solid(&g.bodies.all[0]).Velocity, vec.New(2, 3.9, -5), 0.05)
	if colour := g.look().Instances[0].Colour; colour.R != 255 {
		t.Errorf("the free ball is %v", colour)
	}
	g.run(120)
	g.wantText(view.Sounded, 0, view.SoundBounce)
}

func TestWalkingKicksABall(t *testing.T) {
	g := play(t, "yard", 1)
	g.walk(ana, 0, -4)
	g.run(70)
	if ball := g.named("ball").position; ball.Z > -3.4 {
		t.Errorf("the ball is only at %v", ball)
	}
	g.wantText(view.Sounded, 0, view.SoundKick)
}

func TestTheEarlierGrabWinsAndTheLoserIsTold(t *testing.T) {
	g := play(t, "yard", 2)
	g.jump(ben, vec.New(0.8, 0, -2))
	g.take(ana, "ball")
	g.take(ben, "ball")
	g.run(1)
	g.wantHolders("ball", ana)
	lost := g.saw(view.Lost)
	if len(lost) != 1 || lost[0].Player != ben || lost[0].Other != ana || lost[0].Duration != time.Millisecond {
		t.Errorf("got %+v", lost)
	}
}

func TestABallIsHandedOverButNeverSnatched(t *testing.T) {
	g := play(t, "yard", 2)
	before := g.tick
	g.take(ana, "ball")
	g.run(settledTicks + 10)
	g.jump(ben, vec.New(0.8, 0, -2))
	g.grabAt(ben, "ball", ballHome, before)
	g.run(1)
	g.wantText(view.Lost, ben, "Ball")
	g.jump(ben, vec.New(5, 0, -2))
	g.take(ben, "ball")
	g.run(1)
	g.wantText(view.Told, ben, "held by Ana")
	g.jump(ben, vec.New(0.8, 0, -2))
	g.take(ben, "ball")
	g.run(1)
	g.wantHolders("ball", ben)
	if held := g.look().Players[0].Holds; held != [2]view.ThingID{} {
		t.Errorf("Ana still holds %v", held)
	}
}

func TestAGrabIsCheckedAtTheTickThatWasSeen(t *testing.T) {
	g := play(t, "yard", 2)
	g.toss(vec.New(0, 1.5, -1), vec.New(12, 3, 0))
	g.run(10)
	seen, where := g.tick, g.named("ball").position
	g.run(25)
	g.grabAt(ben, "ball", where, g.tick)
	g.run(1)
	g.wantHolders("ball")
	g.grabAt(ben, "ball", where, seen)
	g.run(1)
	g.wantHolders("ball", ben)
}

func TestAGrabBeyondReachMisses(t *testing.T) {
	g := play(t, "yard", 1)
	g.jump(ana, vec.New(0, 0, 9))
	g.run(1)
	g.take(ana, "ball")
	g.run(1)
	g.wantHolders("ball")
}

func TestAHolderWhoGoesFreesTheBall(t *testing.T) {
	for _, going := range []*pb.Input{
		{Action: &pb.Input_Leave{Leave: &pb.Leave{}}},
		{Action: &pb.Input_Presence{Presence: &pb.Presence{Away: true}}},
	} {
		g := play(t, "yard", 1)
		g.take(ana, "ball")
		g.run(5)
		g.relay(ana, going)
		g.run(1)
		g.wantHolders("ball")
		if events := g.saw(view.Possession); len(events) != 2 || len(events[0].Holders) != 1 || len(events[1].Holders) != 0 || events[1].Text != "ball" {
			t.Errorf("got %+v", events)
		}
	}
}

func TestAHeldBallStopsAtAWallWithAHaptic(t *testing.T) {
	g := play(t, "yard", 1)
	g.take(ana, "ball")
	g.reach(ana, vec.New(-7, 1, 0))
	g.run(100)
	if x := g.named("ball").position.X; x < -4.75 || len(g.saw(view.Felt)) == 0 || len(g.saw(view.Felt)) > 3 {
		t.Errorf("the ball is at x = %v after %d haptics", x, len(g.saw(view.Felt)))
	}
}

func TestAnythingLostComesBack(t *testing.T) {
	for name, c := range map[string]struct {
		feet, from, velocity vec.Vec
		seconds              int
	}{
		"out of bounds": {vec.New(25, 0, 10), vec.New(26, 1.5, 10), vec.New(20, 5, 0), 1},
		"in the pond":   {vec.New(11, 0, 0), vec.New(15, 1, 0), vec.Vec{}, 3},
		"on a roof":     {vec.New(0, 0, 6), vec.New(0, 4.8, 10), vec.Vec{}, 9},
	} {
		g := play(t, "yard", 1)
		g.take(ana, "ball")
		g.reach(ana, up(5))
		g.run(40)
		g.jump(ana, c.feet)
		g.toss(c.from, c.velocity)
		g.run(1)
		g.wantNear(name, g.named("ball").position, c.from, 0.3)
		g.run(c.seconds * TicksPerSecond)
		g.wantNear(name, g.named("ball").position, ballHome, 0.01)
	}
}

func TestABallStaysWhereItWasLeft(t *testing.T) {
	g := play(t, "yard", 1)
	left := vec.New(3, 0.2, 3)
	g.toss(left, vec.Vec{})
	g.run(100)
	g.jump(ana, vec.New(-20, 0, 20))
	g.run(60 * TicksPerSecond)
	g.relay(cy, joining("Cy", 0))
	g.run(100)
	g.wantNear("the ball", g.named("ball").position, left, 0.01)
}
