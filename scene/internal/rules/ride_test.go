package rules

import (
	"math"
	"strings"
	"testing"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// pedal has Ana ride to a point.
func (g *table) pedal(to vec.Vec) {
	g.t.Helper()
	for range 200 {
		way := to.Sub(g.player(ana).position)
		if within(way, 3) {
			return
		}
		g.walk(ana, way.Unit().X*4, way.Unit().Z*4)
		g.run(10)
	}
	g.t.Fatalf("Ana did not get to %v", to)
}

func (g *table) sendTo(id view.PlayerID, to vec.Vec) {
	g.send(id, &pb.Input{Action: &pb.Input_Travel{Travel: &pb.Travel{To: millis(to)}}})
}

func TestABicycleCarriesOneRiderWithMomentumAndLean(t *testing.T) {
	g := play(t, "track", 2)
	g.take(ana, "bicycle-1")
	g.take(ben, "bicycle-1")
	// An impatient second grab, made before she saw the first work, does not get her off.
	g.take(ana, "bicycle-1")
	g.walk(ana, 0, -fullPedal)
	g.run(250)
	g.wantText(view.Told, ben, "Bicycle is taken by Ana")
	g.wantNear("her velocity", g.player(ana).velocity, vec.New(0, 0, -8), 0.01)
	g.walk(ana, -fullPedal, 0)
	g.run(60)
	if lean := g.rides.all[0].frame.Lean; lean < 0.3 {
		t.Errorf("turning left, it leans by %v", lean)
	}
	g.walk(ana, 0, 0)
	g.run(100)
	if speed := g.player(ana).velocity.Len(); speed < 4 || g.look().Players[0].Rides != g.rides.all[0].id {
		t.Errorf("she coasts at %v m/s", speed)
	}
	g.take(ana, "bicycle-1")
	g.run(300)
	g.wantHolders("bicycle-1")
	g.wantNear("her velocity on foot", g.player(ana).velocity, vec.Vec{}, 0)
	g.jump(ana, vec.New(30, 0, 0))
	parked := g.rides.all[0].frame.Position
	g.run(60 * TicksPerSecond)
	g.wantNear("the parked bicycle", g.rides.all[0].frame.Position, parked, 0.01)
}

func TestRidersFeelACollision(t *testing.T) {
	g := play(t, "track", 2)
	g.take(ana, "bicycle-1")
	g.take(ben, "bicycle-2")
	g.walk(ana, 3, -3)
	g.walk(ben, -3, -3)
	for range 200 {
		if g.run(1); within(g.player(ana).position.Sub(g.player(ben).position), 0.8) {
			t.Fatal("the riders went through each other")
		}
	}
	if g.pulses(ana, snapPulse) == 0 || g.pulses(ben, snapPulse) == 0 {
		t.Error("they did not both feel it")
	}
}

func TestALapCountsOnlyThroughEveryZone(t *testing.T) {
	g := play(t, "track", 1)
	g.take(ana, "bicycle-1")
	for _, to := range []vec.Vec{{X: -20}, {Z: 20}, {X: -20}} {
		g.pedal(to)
	}
	if len(g.saw(view.Completed)) != 0 {
		t.Fatal("a short cut counted")
	}
	board := g.look().Board
	if marks := board.Goals; len(marks) < 20 || marks[0].Position.X() > -18 || marks[3].Position.Z() < 5 {
		t.Errorf("the course does not start in the west and go south: %+v", marks)
	}
	g.pedal(vec.New(20, 0, 0))
	g.pedal(vec.New(-20, 0, 0))
	laps := g.saw(view.Completed)
	if len(laps) != 1 || laps[0].Duration.Seconds() < 20 {
		t.Fatalf("got %+v", laps)
	}
	if row := g.look().Board.Rows[0]; !strings.HasSuffix(row.Value, "best "+minutes(ticks(laps[0].Duration.Seconds()))) {
		t.Errorf("the board says %+v of a lap of %v", row, laps[0].Duration)
	}
}

func TestATourWaitsForRidersAndGoesOnceRound(t *testing.T) {
	g := play(t, "track", 3)
	g.run(500)
	tour, station := &g.rides.all[2], vec.New(0, 0, -20)
	g.wantNear("the empty tour", tour.frame.Position, station, 0)
	for _, id := range []view.PlayerID{ana, ben, cy} {
		g.jump(id, vec.New(0, 0, -17))
		g.take(id, "tour")
	}
	g.run(boardingTicks + 800)
	g.wantHolders("tour", ana, ben)
	g.wantNear("the tour", tour.frame.Position, vec.New(20, 0, 0), 2)
	if apart := g.player(ana).position.Sub(g.player(ben).position).Len(); math.Abs(apart-0.8) > 1e-6 {
		t.Errorf("its riders are %v m apart", apart)
	}
	g.dropOut(ben)
	g.jump(ana, vec.Vec{})
	g.wantHolders("tour")
	g.run(2500)
	g.wantNear("the tour", tour.frame.Position, station, 1e-6)
}

func TestOneMessageWalksAPlayerRoundAWallAndUpARamp(t *testing.T) {
	g := play(t, "yard", 2)
	g.jump(ana, vec.New(-7, 0, 0))
	g.sendTo(ana, vec.New(1, 2, -15))
	g.sendTo(ben, vec.New(20, 0, 0))
	g.walk(ben, 0, 0)
	g.run(800)
	g.wantNear("Ana", g.player(ana).position, vec.New(1, 2, -15), 0.03)
	g.wantNear("Ben", g.player(ben).position, vec.New(20, 0, 0), 0.03)
	g.sendTo(ben, vec.New(20, 0, 20))
	g.run(100)
	g.walk(ben, 1, 0)
	g.run(100)
	g.wantNear("Ben, who took over", g.player(ben).position, vec.New(21, 0, travelSpeed), 0.03)
}

func TestAFloodOfJourneysStarvesNobody(t *testing.T) {
	g := play(t, "yard", 2)
	for tick := range 3 * searchTicks {
		if g.sendTo(ana, vec.New(0, 0, 20)); tick == 2 {
			g.sendTo(ben, vec.New(5, 0, 0))
		}
		g.run(1)
	}
	if g.player(ben).velocity.X < 3 {
		t.Error("Ben has not set off")
	}
}
