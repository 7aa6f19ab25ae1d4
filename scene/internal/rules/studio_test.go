package rules

import (
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/assets"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

func studio(t *testing.T) *Layout {
	text, err := assets.Worlds.ReadFile("worlds/studio.toml")
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, string(text))
}

func TestTheStudiosSpawnsAreClearAndLeadToEachFixture(t *testing.T) {
	s := studio(t)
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
	g := playIn(t, studio(t), 1)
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
