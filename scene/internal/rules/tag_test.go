package rules

import (
	"testing"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// fire has Ana shoot at the chest of someone who stands at a point. It returns whom she hit.
func (g *table) fire(at vec.Vec, seen uint64) view.PlayerID {
	g.log = nil
	g.send(ana, &pb.Input{Action: &pb.Input_Shoot{Shoot: &pb.Shoot{
		Hand: pb.Hand_HAND_RIGHT, SeenTick: seen, Origin: millis(up(1.2)), Direction: millis(at.Sub(g.player(ana).position)),
	}}})
	g.run(1)
	g.look()
	for _, e := range g.saw(view.Tagged) {
		return e.Other
	}
	return 0
}

func TestAShotIsJudgedAgainstWhatItsShooterSaw(t *testing.T) {
	g := play(t, "range", 2)
	g.walk(ben, -6, 0)
	g.run(50)
	seen, where := g.tick, g.player(ben).position
	g.run(20)
	if g.fire(where, seen) != ben {
		t.Error("a shot at where Ben was seen missed")
	}
	g.run(50)
	if g.fire(g.player(ben).position, g.tick-20) != 0 {
		t.Error("a shot at where Ben was not yet seen hit")
	}
	g.run(50)
	if g.fire(where, seen) != 0 {
		t.Error("a shot from more than a second ago hit")
	}
}

func TestAShotStopsAtTheFirstThingInItsWay(t *testing.T) {
	g := play(t, "range", 3)
	if got := g.fire(g.player(cy).position, g.tick); got != ben {
		t.Errorf("a shot through Ben hit player %d", got)
	}
	g.jump(ben, vec.New(10, 0, -10))
	g.run(50)
	if g.fire(g.player(ben).position, g.tick) != 0 {
		t.Error("a shot went through a wall")
	}
}

func TestABeamIsDrawnFromTheMuzzleAndJudgedFromTheEye(t *testing.T) {
	g := play(t, "range", 2)
	feet, hand := g.player(ana).position, vec.New(0.3, 1.3, 1)
	g.send(ana, &pb.Input{Action: &pb.Input_Shoot{Shoot: &pb.Shoot{
		Hand: pb.Hand_HAND_RIGHT, SeenTick: g.tick, Origin: millis(up(1.6)), Muzzle: millis(hand), Direction: millis(g.player(ben).position.Sub(feet)),
	}}})
	if g.run(1); g.tag.shots[0].victim != ben {
		t.Error("it missed")
	}
	g.wantNear("the beam's start", g.tag.shots[0].from, feet.Add(hand), 0.01)
}

func TestARoundIsScoredWonAndBegunAgain(t *testing.T) {
	g := play(t, "range", 2)
	target := g.player(ben).position
	if g.fire(target, g.tick) != ben || g.fire(target, g.tick) != 0 {
		t.Fatal("want one hit, and none before reloading")
	}
	for range 2 {
		g.run(50)
		g.fire(target, g.tick)
	}
	g.wantText(view.Told, everyone, "Ana wins")
	if board := g.look().Board; !board.Done || board.Rows[0] != (view.Row{Text: "Ana", Value: "3 of 3", Mark: view.Finished, Player: ana}) {
		t.Errorf("the board is %+v", board)
	}
	g.run(restTicks)
	if board := g.look().Board; board.Done || board.Rows[0].Value != "0 of 3" {
		t.Errorf("the next round's board is %+v", board)
	}
}
