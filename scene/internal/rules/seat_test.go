package rules

import (
	"math"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

const lounge = `version = 1
seat = [{ at = [2, -1], turn = 90 }, { name = "sofa", shape = "box", size = [0.7, 1.6, 0.6], solid = true, at = [-2, -1] }]
body = { name = "ball", radius = 0.1, at = [1, 0.1, -1] }`

func TestASeatHoldsOnePlayerUntilTheyWalk(t *testing.T) {
	g := playIn(t, parse(t, lounge), 2)
	g.walk(ana, 1, 0)
	g.take(ana, "seat")
	g.take(ben, "seat")
	// She was still walking as she sat.
	g.run(20)
	g.walk(ana, 0, 0)
	g.run(200)
	g.wantText(view.Told, ben, "Seat is taken by Ana")
	g.wantNear("Ana", g.player(ana).position, vec.New(2, 0, -1), 0)
	if p := g.look().Players; !p[0].Seated || math.Abs(float64(p[0].Heading)-math.Pi/2) > 1e-6 || p[1].Seated {
		t.Errorf("the players are %+v", p)
	}
	g.take(ana, "ball")
	g.run(10)
	g.wantHolders("ball", ana)
	g.wantHolders("seat", ana)
	g.walk(ana, 0, 1)
	g.run(100)
	g.wantHolders("seat")
	g.wantHolders("ball", ana)
	g.wantNear("Ana", g.player(ana).position, vec.New(2, 0, 0), 0.03)
}

func TestGrabbingAgainStandsAPlayerBeforeASolidSeat(t *testing.T) {
	g := playIn(t, parse(t, lounge), 1)
	g.take(ana, "sofa")
	g.run(10)
	g.wantHolders("sofa", ana)
	g.take(ana, "sofa")
	g.run(10)
	g.wantHolders("sofa")
	g.wantNear("Ana", g.player(ana).position, vec.New(-2, 0, -1.7), 0.01)
}
