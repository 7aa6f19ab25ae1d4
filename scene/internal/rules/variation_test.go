package rules

import (
	"os"
	"strings"
	"testing"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

func playHandover(t *testing.T) *table {
	text, err := os.ReadFile("../../../docs/study/table.toml")
	if err != nil {
		t.Fatal(err)
	}
	return playIn(t, parse(t, string(text)), 2)
}

func TestAHandoverTakesTwoHandsWithNoRestBetweenThem(t *testing.T) {
	g := playHandover(t)
	g.take(ana, "cube")
	g.run(settledTicks)
	g.fling(ana, vec.Vec{})
	g.take(ana, "cube")
	g.fling(ana, vec.Vec{})
	g.run(2 * handoverTicks)
	g.take(ben, "cube")
	g.reach(ben, vec.New(0, 1.2, -2.5))
	g.run(2 * settledTicks)
	if g.wantHolders("cube", ben); g.task.step != 0 {
		t.Fatal("a cube that was put down, or held at its target, finished a step")
	}
	g.jump(ana, vec.New(0.5, 0, -2))
	g.run(2)
	g.take(ana, "cube")
	g.run(2)
	if done := g.saw(view.Completed); len(done) == 0 || len(done[0].Holders) != 2 || done[0].Holders[0] != ben {
		t.Errorf("the handover gave %+v", done)
	}
	if told := g.saw(view.Told); len(told) != 1 || told[0].Player != everyone {
		t.Errorf("they did as they were asked, and were told %+v", told)
	}
}

func TestAResetsSeedPlacesATargetAndItsParameterSizesIt(t *testing.T) {
	g := playHandover(t)
	vary := func(seed uint64, size int64) (vec.Vec, float64) {
		g.send(ana, &pb.Input{Action: &pb.Input_Host{Host: &pb.Host{
			Action: pb.HostAction_HOST_ACTION_RESET, Seed: seed, Parameters: []*pb.Setting{{Name: "Target", Thousandths: size}},
		}}})
		g.run(2)
		return g.sockets.specs[0].Position, g.sockets.specs[0].Reach
	}
	first, small := vary(1, 100)
	second, large := vary(2, 300)
	if again, _ := vary(1, 100); again != first || within(first.Sub(second), 0.01) || small != 0.1 || large != 0.3 {
		t.Errorf("the targets were %v, %v and %v, of %v and %v m", first, second, again, small, large)
	}
	g.wantNear("the target", first, g.file.Sockets[0].Position, g.file.Sockets[0].Spread.Len())
	if g.hosts(ana, pb.HostAction_HOST_ACTION_RESET); g.sockets.specs[0].Position != g.file.Sockets[0].Position {
		t.Error("a plain reset kept the variation")
	}
	for cause, p := range map[string]*pb.Setting{"it has target": {Name: "size"}, "from 0.02 to 5": {Name: "target", Thousandths: 6000}} {
		if err := CheckParameter(g.Game, p); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v gave %v", p, err)
		}
	}
}
