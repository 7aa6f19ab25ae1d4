package rules

import (
	"math"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/assets"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

func builtin(t *testing.T, name string) *Layout {
	text, err := assets.Worlds.ReadFile("worlds/" + name + ".toml")
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, string(text))
}

func TestTheStudiosSpawnsAreClearAndLeadToEachFixture(t *testing.T) {
	s := builtin(t, "studio")
	for _, spawn := range s.file.Spawns {
		ahead := vec.Forward(spawn.Heading).Scale(2)
		if feet := s.scenery.Walk(spawn.Position, ahead); !within(feet.Sub(spawn.Position).Sub(ahead), 0.01) {
			t.Errorf("from %v a walk of 2 m ends at %v", spawn.Position, feet)
		}
	}
	for _, f := range s.file.Fixtures {
		before := f.Position.Flat().Add(f.Rotation.Rotate(vec.Vec{Z: 1.4}))
		if way, _ := s.ways.Find(s.file.Spawns[0].Position, before); len(way) == 0 || !within(way[len(way)-1].Sub(before), 0.3) {
			t.Errorf("the way to the %s is %v", f.Name, way)
		}
	}
}

func TestEachOfTheStudiosSeatsCanBeLeftAndItsChairsFaceTheScreen(t *testing.T) {
	g := playIn(t, builtin(t, "studio"), 1)
	screen, chairs := g.file.Fixtures[0], 0
	for _, seat := range g.file.Vehicles {
		g.jump(ana, seat.Position.AddScaled(seat.Position.Unit(), -1.5).Flat())
		g.take(ana, seat.Name)
		g.run(2)
		g.wantHolders(seat.Name, ana)
		g.take(ana, seat.Name)
		g.run(2)
		if feet, fits := g.stand(g.player(ana).position); !fits || feet.Y > 0.01 || !within(feet.Sub(seat.Position), 1) {
			t.Errorf("from %s she stands at %v", seat.Name, feet)
		}
		if way := screen.Position.Sub(seat.Position).Flat(); strings.HasPrefix(seat.Name, "chair") {
			// On a slide that fills a screen as wide as it is far, 18 points are 11 pixels of a window that is 720 high.
			if chairs++; way.Len() > screen.Width || way.Unit().Dot(vec.Forward(seat.Heading)) < 0.95 {
				t.Errorf("%s is %v from the screen", seat.Name, way)
			}
		}
	}
	if chairs < 8 {
		t.Errorf("there are %d chairs", chairs)
	}
}

func TestNobodyStartsTagFacingAWallOrTheRigWithoutTheLeverAhead(t *testing.T) {
	tag, rig := builtin(t, "tag"), builtin(t, "rig")
	for _, spawn := range tag.file.Spawns {
		if free, _ := tag.scenery.Cast(spawn.Position.Add(up(eyeHeight)), vec.Forward(spawn.Heading), 20); free < 12 {
			t.Errorf("from %.1f there is a wall at %.1f m", spawn.Position, free)
		}
	}
	lever := playIn(t, rig, 1).named("alarm").position
	for _, spawn := range rig.file.Spawns[:8] {
		if lever.Sub(spawn.Position).Flat().Unit().Dot(vec.Forward(spawn.Heading)) < 0.99 {
			t.Errorf("from %.1f the lever is not ahead", spawn.Position)
		}
	}
}

func TestTheTourCarStopsAWalkerAndPushesOneAsideAndIsNotSteered(t *testing.T) {
	g := playIn(t, builtin(t, "park"), 2)
	car := g.rides.byID(g.named("tour").id)
	within := func(id view.PlayerID) vec.Vec {
		return vec.Yaw(-car.frame.Heading).Rotate(g.player(id).position.Sub(car.frame.Position))
	}
	right := vec.Yaw(car.frame.Heading).Rotate(vec.Vec{X: 1})
	g.jump(ana, car.frame.Position.AddScaled(right, -2.5))
	g.walk(ana, 3*right.X, 3*right.Z)
	if g.run(150); within(ana).X > -1 || within(ana).X < -1.5 {
		t.Errorf("walking at its side, Ana gets to %.2f", within(ana))
	}
	g.walk(ana, 0, 0)
	g.take(ana, "tour")
	g.jump(ben, car.frame.Position.AddScaled(vec.Forward(car.frame.Heading), 3))
	for range 60 {
		if g.run(10); math.Abs(within(ben).X) < 1 && math.Abs(within(ben).Z) < 2 {
			t.Fatalf("Ben is inside it, at %.2f", within(ben))
		}
	}
	g.jump(ben, g.named("bicycle-1").position.Flat())
	g.take(ben, "bicycle-1")
	if g.run(1); car.travelled < 3 || g.look().Players[0].Steers || !g.look().Players[1].Steers {
		t.Errorf("after %v m the players are %+v", car.travelled, g.look().Players)
	}
}
