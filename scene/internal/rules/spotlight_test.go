package rules

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestASpotlightNamesItsThingOrElseItsPoint(t *testing.T) {
	g := play(t, "yard", 1)
	g.hosts(ana, pb.HostAction_HOST_ACTION_PAUSE)
	ball := g.named("ball")
	for _, id := range []view.ThingID{ball.id, 0, 9999} {
		g.send(ana, &pb.Input{Action: &pb.Input_Spotlight{Spotlight: &pb.Spotlight{Thing: uint32(id), Position: &pb.Millis{X: 2000}}}})
	}
	g.run(1)
	saw := g.saw(view.Spotlit)
	if len(saw) != 3 || saw[0].Player != ana || saw[0].Thing != ball.id || saw[0].Text != ball.title || saw[0].Position != ball.position.View() {
		t.Fatalf("got %+v", saw)
	}
	for _, e := range saw[1:] {
		if e.Thing != 0 || e.Position != (mgl32.Vec3{2, 0, 0}) {
			t.Errorf("got %+v", e)
		}
	}
	if CheckInput(&pb.Input{Action: &pb.Input_Spotlight{Spotlight: &pb.Spotlight{Position: &pb.Millis{Y: maxPointMM + 1}}}}) == nil {
		t.Error("a point beyond any world is taken")
	}
}
