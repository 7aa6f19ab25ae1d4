package rules

import (
	"math"
	"slices"
	"testing"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// liftBlock has Ana and Ben each raise an end of the block to a height of 1 m.
func (g *table) liftBlock() {
	g.grabAt(ana, "block", vec.New(-0.5, 0.25, -1), g.tick)
	g.grabAt(ben, "block", vec.New(0.5, 0.25, -1), g.tick)
	g.run(1)
	g.reach(ana, vec.New(-0.5, 1, -1))
	g.reach(ben, vec.New(0.5, 1, -1))
	g.run(50)
}

func (g *table) fitBlock() {
	g.liftBlock()
	g.walk(ana, 0, -2)
	g.walk(ben, 0, -2)
	g.run(200)
	g.walk(ana, 0, 0)
	g.walk(ben, 0, 0)
	g.run(glideTicks)
}

func (g *table) bring(id view.PlayerID, name string, to vec.Vec) {
	g.take(id, name)
	g.reach(id, to.Add(up(1)))
	g.run(40)
	g.reach(id, to)
	g.run(40)
}

func (g *table) build() {
	g.fitBlock()
	g.bring(ben, "cap", vec.New(0, 1.4, -5))
	g.bring(ana, "spanner", vec.New(0, 1.6, -5))
	g.run(fastenTicks)
}

// wind has each player go to a control and circle it so many times, all at once.
func (g *table) wind(turns float64, controls map[view.PlayerID]string) {
	const steps = 80
	for step := range steps + 1 {
		for _, p := range g.players {
			if controls[p.id] == "" {
				continue
			}
			c := g.controls.byID(g.named(controls[p.id]).id)
			point := c.spec.Position.Add(vec.AxisAngle(c.axis(), 2*math.Pi*turns*float64(step)/steps).Rotate(up(c.spec.Radius)))
			if step == 0 {
				g.jump(p.id, c.spec.Position.Flat().Add(vec.Vec{Z: 1}))
				g.grabAt(p.id, c.name, point, g.tick)
			}
			g.reach(p.id, point)
		}
		g.run(2)
	}
	g.run(10)
}

func TestOnePlayerCannotLiftOrShoveAPartForTwo(t *testing.T) {
	g := play(t, "workshop", 1)
	block := g.named("block")
	g.take(ana, "block")
	g.send(ana, &pb.Input{Action: &pb.Input_Grab{Grab: &pb.Grab{
		Hand: pb.Hand_HAND_LEFT, Thing: uint32(block.id), SeenTick: g.tick, Position: millis(vec.New(1, 0.25, -1)),
	}}})
	g.reach(ana, vec.New(0, 1.5, -1))
	g.run(100)
	g.wantHolders("block", ana)
	g.wantText(view.Told, ana, "takes 2 players")
	// Looking about for help keeps the grip, and walking off loses it.
	g.reach(ana, vec.New(3, 1.5, 2))
	g.run(200)
	g.wantHolders("block", ana)
	g.walk(ana, 2, -2)
	g.run(300)
	g.wantHolders("block")
	g.wantNear("the block", block.position, vec.New(0, 0.25, -1), 0.01)
}

func TestAPartForTwoFollowsBothHands(t *testing.T) {
	g := play(t, "workshop", 3)
	g.liftBlock()
	g.wantNear("the block", g.named("block").position, vec.New(0, 1, -1), 0.01)
	g.take(cy, "block")
	g.reach(ana, vec.New(1, 1, -1))
	g.reach(ben, vec.New(1, 1.6, -1.8))
	g.run(100)
	g.wantHolders("block", ana, ben)
	g.wantNear("the block", g.named("block").position, vec.New(1, 1.3, -1.4), 0.01)
	g.wantNear("its length", g.bodies.solid(&g.bodies.all[0]).Rotation.Rotate(vec.Vec{X: 1}), vec.New(0, 0.6, -0.8), 0.01)
}

func TestACarrierWhoDropsOutLeavesNoPartStuck(t *testing.T) {
	g := play(t, "workshop", 3)
	g.liftBlock()
	g.dropOut(ben)
	g.run(150)
	g.wantHolders("block", ana)
	g.wantNear("the block", g.named("block").position, vec.New(0, 0.25, -1), 0.3)
	g.take(cy, "block")
	g.run(1)
	g.reach(ana, vec.New(-0.5, 1.8, -1))
	g.reach(cy, vec.New(0, 1, -1))
	g.run(60)
	if y := g.named("block").position.Y; y < 0.9 {
		t.Errorf("Ana and Cy lifted it only to %v m", y)
	}
}

func TestPartsSnapHomeInOrderAndAToolFastens(t *testing.T) {
	g := play(t, "workshop", 2)
	g.bring(ben, "cap", vec.New(0, 1.4, -5))
	g.wantText(view.Told, ben, "Cap is not needed yet. Now: Build it")
	g.wantHolders("cap", ben)
	g.reach(ben, vec.New(3, 0.2, -1))
	g.run(50)
	g.fitBlock()
	g.wantHolders("block")
	g.wantNear("the block", g.named("block").position, vec.New(0, 1, -5), 0)
	if g.pulses(ana, snapPulse) != 1 || g.pulses(ben, snapPulse) != 1 {
		t.Error("the carriers did not each feel it snap")
	}
	g.take(ana, "block")
	g.bring(ben, "cap", vec.New(0, 1.4, -5))
	g.wantHolders("block")
	g.run(2 * fastenTicks)
	goals := g.look().Board.Goals
	if len(goals) != 1 || goals[0].Thing != g.named("spanner").id || g.task.step != 0 {
		t.Fatalf("before the tool, the step is %d and the goals are %+v", g.task.step, goals)
	}
	g.bring(ana, "spanner", vec.New(0, 1.6, -5))
	g.run(fastenTicks)
	if done := g.saw(view.Completed); len(done) != 1 || done[0].Text != "Build it" || !slices.Equal(done[0].Holders, []view.PlayerID{ana, ben}) {
		t.Errorf("got %+v", done)
	}
}

func TestValvesAreLockedUntilTheirStep(t *testing.T) {
	g := play(t, "workshop", 2)
	g.wind(1.2, map[view.PlayerID]string{ana: "west"})
	g.wantText(view.Told, ana, "West valve is locked")
	if g.controls.all[0].progress != 0 {
		t.Error("a locked valve turned")
	}
}

func TestOnePlayerCannotCloseBothValves(t *testing.T) {
	g := play(t, "workshop", 2)
	g.build()
	g.wind(0.9, map[view.PlayerID]string{ana: "east"})
	g.wind(1.05, map[view.PlayerID]string{ana: "west"})
	g.wind(0.4, map[view.PlayerID]string{ana: "east"})
	g.run(300)
	g.wantText(view.Told, everyone, "East valve kicked back")
	if g.task.step != 1 || math.Abs(g.controls.all[0].progress-(1-kickBack)) > 1e-9 {
		t.Errorf("the step is %d, and the first valve is at %v", g.task.step, g.controls.all[0].progress)
	}
}

func TestADrillEndsWithWhoDidWhatAndWhen(t *testing.T) {
	g := play(t, "workshop", 3)
	g.build()
	g.wantText(view.Told, everyone, "Gas!")
	if g.pulses(everyone, alarmPulse) != 2 {
		t.Error("the alarm was not felt in both hands")
	}
	g.log = nil
	g.wind(1.2, map[view.PlayerID]string{ana: "west", ben: "east"})
	if got := g.pulses(ana, detentPulse); got != 7 || g.pulses(ben, snapPulse) != 1 {
		t.Errorf("Ana felt %d detents before the end, want 7", got)
	}
	g.jump(ana, vec.New(0, 0, 15))
	g.jump(ben, vec.New(1, 0, 15))
	if board := g.look().Board; board.Done || board.Rows[1].Mark != view.Finished || board.Rows[2].Value != "2 of 3 · 20 s" {
		t.Fatalf("with Cy missing, the board is %+v", board)
	}
	g.dropOut(cy)
	g.run(1)
	board := g.look().Board
	var got []string
	for _, row := range board.Rows {
		got = append(got, row.Text)
	}
	want := []string{
		"Block: fitted by Ana and Ben", "Cap: fitted by Ben", "Cap: fastened by Ana", "Alarm",
		"West valve: turned by Ana", "East valve: turned by Ben", "Muster point: reached by Ana", "Muster point: reached by Ben",
	}
	if !board.Done || !slices.Equal(got, want) || board.Rows[0].Value != "0:02.3" {
		t.Errorf("the board is %+v", board)
	}
	if g.run(100); g.look().Board.Seconds != board.Seconds {
		t.Error("the timer ran on")
	}
	g.send(ana, &pb.Input{Action: &pb.Input_Command{Command: &pb.Command{Name: g.look().Commands[0].Name}}})
	g.run(1)
	if board := g.look().Board; board.Done || board.Seconds > 0.02 || board.Rows[0].Mark != view.Current || g.sockets.all[0].filled {
		t.Errorf("after starting again, the board is %+v", board)
	}
}

func TestAStepThatRunsOutOfTimeStartsTheTaskAgain(t *testing.T) {
	g := play(t, "workshop", 2)
	g.build()
	g.wind(1.2, map[view.PlayerID]string{ana: "west", ben: "east"})
	g.run(20 * TicksPerSecond)
	g.wantText(view.Told, everyone, "Time ran out")
	if g.task.step != 0 {
		t.Errorf("the step is %d", g.task.step)
	}
}

func TestALeverFollowsTheHandAndSpringsBack(t *testing.T) {
	g := play(t, "workshop", 1)
	g.wind(0.125, map[view.PlayerID]string{ana: "brake"})
	g.wantNear("its end", g.named("brake").position, vec.New(-0.212, 1.212, 5), 0.005)
	g.fling(ana, vec.Vec{})
	g.run(60)
	g.wantNear("its end", g.named("brake").position, vec.New(0, 1.3, 5), 1e-9)
}

func TestOneStraightFlickPullsALeverAllTheWay(t *testing.T) {
	g := play(t, "workshop", 1)
	g.jump(ana, vec.New(0, 0, 6))
	g.take(ana, "brake")
	g.run(1)
	g.reach(ana, vec.New(-1.5, 1.3, 5))
	g.run(20)
	if got := g.controls.all[2].progress; got != 1 {
		t.Errorf("it went %v of the way", got)
	}
}

func TestAPartGrabbedOffCentreKeepsItsGripInHandAndCentresFromAfar(t *testing.T) {
	g := play(t, "workshop", 1)
	part := g.named("cap")
	g.jump(ana, part.position.Flat().Add(vec.New(0, 0, 1)))
	g.run(20)
	feet, miss := g.player(ana).position, vec.New(part.radius, 0, 0)
	g.grabAt(ana, "cap", part.position.Sub(miss), g.tick)
	for _, test := range []struct{ hand, offset vec.Vec }{{vec.New(0, 2, -0.6), miss}, {vec.New(0, 2, -2.5), vec.Vec{}}} {
		g.reach(ana, feet.Add(test.hand))
		g.run(80)
		g.wantNear("the cap", part.position, feet.Add(test.hand).Add(test.offset), 0.01)
	}
}
