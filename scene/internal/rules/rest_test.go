package rules

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// wantRest steps a world for 10 s, after which every body must sleep, and 2 s more, in which none may move.
func wantRest(t *testing.T, g *Game, what string) {
	t.Helper()
	for range 10 * TicksPerSecond {
		g.Step(nil)
	}
	var rested []vec.Vec
	for i := range g.bodies.all {
		b := g.bodies.solid(&g.bodies.all[i])
		if rested = append(rested, b.Position); !b.Asleep() {
			t.Errorf("%s: after 10 s %s is awake at %.3v, with velocity %.2v and spin %.2v", what, g.bodies.all[i].name, b.Position, b.Velocity, b.Spin)
			return
		}
	}
	for range 2 * TicksPerSecond {
		g.Step(nil)
	}
	for i, at := range rested {
		if b := &g.bodies.all[i]; b.position != at {
			t.Errorf("%s: %s moved on from %v to %v", what, b.name, at, b.position)
		}
	}
}

func TestADroppedThingComesToRestWhateverItsShapeSizeAndPose(t *testing.T) {
	random := vec.Random(1)
	for trial := range 500 {
		scale := math.Exp(random.Between(math.Log(0.05), math.Log(2)))
		side := func() float64 { return scale * random.Between(0.15, 1) }
		shape := []string{
			fmt.Sprintf("shape = 'box'\nsize = [%f, %[1]f, %[1]f]", side()),
			fmt.Sprintf("shape = 'box'\nsize = [%f, %f, %f]", side(), side(), side()),
			fmt.Sprintf("shape = 'cylinder'\nradius = %f\nheight = %f", side()/2, side()),
			fmt.Sprintf("shape = 'cone'\nradius = %f\nheight = %f", side()/2, side()),
			fmt.Sprintf("shape = 'sphere'\nsize = [%f, %f, %f]", side(), side(), side()),
			fmt.Sprintf("radius = %f", scale/4),
			fmt.Sprintf("radius = 1\nspheres = [[%f, 0, 0, %f], [0, 0, 0, %f]]", side(), side(), side()),
		}[trial%7]
		floor := ""
		if trial%2 == 1 {
			floor = "[[scenery]]\nshape = 'box'\nsize = [30, 0.5, 30]\nat = [0, 0.25, 0]\nsolid = true\n"
		}
		text := fmt.Sprintf("version = 1\n%s[[body]]\nname = 'it'\n%s\nmass = %f\nat = [0, %f, 0]\nturn = [%.0f, %.0f, %.0f]", floor, shape,
			random.Between(0.1, 20), 0.5+2*scale+random.Between(0, 1.5), random.Between(-180, 180), random.Between(-180, 180), random.Between(-180, 180))
		wantRest(t, New(parse(t, text)), text)
	}
}

func TestACubeACartonAndACanLieWhereTheyFall(t *testing.T) {
	g := New(layout(t, "dropped"))
	wantRest(t, g, "dropped")
	for i := range g.bodies.all {
		b := &g.bodies.all[i]
		if height := b.position.Y; math.Abs(height-0.1) > 0.01 && b.name != "carton" || !within(b.position.Sub(b.spec.Position).Flat(), 1) {
			t.Errorf("%s lies at %.3v", b.name, b.position)
		}
	}
}

func TestTheHangarsPartsComeToRestWhenDropped(t *testing.T) {
	text, err := os.ReadFile("../../../assets/worlds/hangar.toml")
	if err != nil {
		t.Fatal(err)
	}
	s, random := parse(t, string(text)), vec.Random(2)
	for trial := range 8 {
		g := New(s)
		for i := range g.bodies.all {
			b := &g.bodies.all[i]
			turn := vec.Quat{X: random.Between(-1, 1), Y: random.Between(-1, 1), Z: random.Between(-1, 1), W: random.Between(-1, 1)}
			g.bodies.place(b, b.position.Add(up(b.radius+random.Between(0.2, 1))), turn)
		}
		wantRest(t, g, fmt.Sprint("drop ", trial))
	}
}

func TestFiveStackedCubesStayStacked(t *testing.T) {
	random := vec.Random(3)
	for _, side := range []float64{0.05, 0.12, 0.2, 0.5, 1} {
		// The second stack is as a hand would leave it: a little out of line, and let go just above.
		for _, sloppy := range []float64{0, 1} {
			var text strings.Builder
			for i := range 5 {
				fmt.Fprintf(&text, "[[body]]\nname = 'cube%d'\nshape = 'box'\nsize = [%f, %[2]f, %[2]f]\nat = [%f, %f, %f]\nturn = [0, %f, 0]\n", i, side,
					sloppy*side*random.Between(-0.1, 0.1), (side+sloppy*0.005)*(float64(i)+0.5), sloppy*side*random.Between(-0.1, 0.1), sloppy*random.Between(-20, 20))
			}
			g := New(parse(t, "version = 1\n"+text.String()))
			wantRest(t, g, text.String())
			for i := range g.bodies.all {
				b := &g.bodies.all[i]
				if want := b.spec.Position.Flat().Add(up(side * (float64(i) + 0.5))); !within(b.position.Sub(want), 0.01) {
					t.Errorf("of %v m cubes, sloppy %v, %s is at %.3v, want %.3v", side, sloppy, b.name, b.position, want)
				}
			}
		}
	}
}
