package bots

import (
	"slices"
	"strings"
	"testing"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestBotsAloneFinishEachTask(t *testing.T) {
	for _, world := range []string{"hangar", "rig", "tag"} {
		for seed := range uint64(2) {
			g := newGame(t, world, seed, false)
			for !g.pitch.view.Board.Done {
				if g.play(time.Second); g.now() > 4*time.Minute {
					t.Fatalf("%s, seed %d: stuck with the goals %+v", world, seed, g.pitch.view.Board.Goals)
				}
			}
			t.Logf("%s, seed %d: done in %v", world, seed, g.now())
		}
	}
}

func TestBotsLeaveATaskToAHumanButHelpToCarry(t *testing.T) {
	g := newGame(t, "hangar", 1, false)
	for goals := &g.pitch.view.Board.Goals; len(*goals) == 0 || (*goals)[0].Players < 2; {
		if g.play(time.Second / 10); g.now() > time.Minute {
			t.Fatal("no part for two came up")
		}
	}
	g.join(human)
	g.held = func(thing *view.Thing, holder view.PlayerID) {
		t.Errorf("bot %d took %s unasked", holder, thing.Name)
	}
	g.play(15 * time.Second)
	g.held = nil

	goal := g.pitch.view.Board.Goals[0]
	part := func() *view.Thing { return g.pitch.view.Thing(goal.Thing) }
	start := part().Position
	g.send(human, &pb.Input{Action: &pb.Input_Travel{Travel: &pb.Travel{To: scene.Millis(start.Add(towards(start, goal.Position).Mul(1.6)))}}})
	g.play(10 * time.Second)
	g.humanGrabs(goal.Thing)
	g.play(12 * time.Second)
	if len(part().Holders) != 2 {
		t.Fatalf("the part's holders are %v", part().Holders)
	}
	walk := scene.Millis(towards(start, goal.Position))
	g.send(human, &pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: walk.GetX(), ZMmS: walk.GetZ()}}})
	g.play(2 * time.Second)
	if len(part().Holders) != 2 || apart(part().Position, start) < 1.5 || apart(part().Position, g.human().Position) > 1.5 {
		t.Errorf("the part is at %v with holders %v, and the human at %v", part().Position, part().Holders, g.human().Position)
	}
}

func TestBotsRideLapsForAsLongAsAHumanRides(t *testing.T) {
	for seed := range uint64(2) {
		g := newGame(t, "park", seed, true)
		g.play(time.Second)
		bicycle := g.pitch.freeBicycle(g.human().Position)
		id := bicycle.ID
		g.send(human, &pb.Input{Action: &pb.Input_Teleport{Teleport: &pb.Teleport{To: scene.Millis(flat(bicycle.Position))}}})
		g.play(time.Second)
		g.humanGrabs(id)
		for lapped := 0; lapped < companions; {
			if g.play(time.Second); g.now() > 100*time.Second {
				t.Fatalf("seed %d: the board is %+v", seed, g.pitch.view.Board.Rows)
			}
			lapped = 0
			for _, row := range g.pitch.view.Board.Rows {
				lapped += strings.Count(row.Value, "best")
			}
		}
		t.Logf("seed %d: after %v, %+v", seed, g.now(), g.pitch.view.Board.Rows)
		g.humanGrabs(id)
		g.play(3 * time.Second)
		for _, player := range g.pitch.view.Players {
			if player.Rides != 0 {
				t.Errorf("seed %d: player %d rides on alone", seed, player.ID)
			}
		}
	}
}

// alone leaves one bot in the room.
func (g *game) alone() {
	for _, m := range g.minds[1:] {
		g.leave(m)
	}
}

func (g *game) leave(m *mind) {
	g.send(m.id, &pb.Input{Action: &pb.Input_Leave{Leave: &pb.Leave{}}})
	delete(g.pitch.bots, m.id)
	g.minds = slices.DeleteFunc(slices.Clone(g.minds), func(other *mind) bool { return other == m })
}

func TestOneBotAloneGetsOnlyAsFarAsWhatTakesTwo(t *testing.T) {
	for world, kind := range map[string]view.GoalKind{"hangar": view.Bring, "rig": view.Turn} {
		g := newGame(t, world, 1, false)
		g.alone()
		g.play(3 * time.Minute)
		board := g.pitch.view.Board
		if board.Done || len(board.Goals) == 0 || board.Goals[0].Kind != kind || board.Goals[0].Players != 2 {
			t.Fatalf("%s: the board is %+v", world, board)
		}
		if part := g.pitch.view.Thing(board.Goals[0].Thing); kind == view.Bring && apart(part.Position, board.Goals[0].Position) < 3 {
			t.Errorf("%s: the part was moved to %v", world, part.Position)
		}
	}
}
