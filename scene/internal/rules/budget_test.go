package rules

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

const crates = "[[body]]\nname = 'crate'\nshape = 'box'\nsize = [1, 1, 1]\nat = [5, 0.5, 5]\nrow = { count = 1000, step = [0.001, 0, 0] }\n"

// costlyWorlds are within the limits of a file, and as slow to step as they can be made.
func costlyWorlds() map[string]string {
	var spheres []string
	for i := range 32 {
		spheres = append(spheres, fmt.Sprintf("[%g, 0, 0, 0.5]", float64(i)/1000))
	}
	const floors = "[[scenery]]\nshape = 'box'\nsize = [60, 0.8, 60]\nat = [0, 0.4, 0]\nsolid = true\nrow = { count = 2000, step = [0.001, 0, 0] }\n"
	return map[string]string{
		"heap": "[[body]]\nname = 'b'\nradius = 0.5\nspheres = [" + strings.Join(spheres, ", ") +
			"]\nat = [5, 1, 5]\nrow = { count = 1000, step = [0.0001, 0, 0] }\n",
		"crates": crates,
		"solids": floors + floors + crates + "[[vehicle]]\nname = 'bike'\nradius = 0.5\nat = [9, 0, 9]\nrow = { count = 256, step = [0.01, 0, 0] }\n",
		"arena":  "[arena]\nballs = 20000\ndeformable = 200\n",
	}
}

// strain has Ana walk, jump and pull every ball to one place.
func (g *table) strain() {
	for name, value := range map[string]int64{"integrator": 1000, "gravity": 30_000, "bounce": 1000 - int64(g.tick%2)} {
		if g.regions.arena != nil && g.tick < 30 {
			g.send(ana, &pb.Input{Action: &pb.Input_Setting{Setting: &pb.Setting{Name: name, Thousandths: value}}})
		}
	}
	g.send(ana, &pb.Input{Action: &pb.Input_Influence{Influence: &pb.Influence{RadiusMm: 25_000, Strength: 1000}}})
	g.walk(ana, 1, 0)
}

func TestACostlyWorldSlowsDownWithinItsShareOfWorkAndMemory(t *testing.T) {
	for name, text := range costlyWorlds() {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&before)
			const ticks, peak = 100, 150_000_000
			g := &table{Game: New(parse(t, "version = 1\n"+text)), t: t}
			g.relay(ana, joining("Ana", 0))
			total := 0
			for range ticks {
				g.strain()
				g.log, g.inputs = append(g.log, g.Step(g.inputs)...), nil
				if total += g.scenery.Work; g.scenery.Work > peak {
					t.Fatalf("tick %d took %d of work", g.tick, g.scenery.Work)
				}
			}
			if most := (ticks+creditTicks)*(bodiesWork+walkingWork) + peak; total > most {
				t.Errorf("%d ticks took %d of work, want at most %d", ticks, total, most)
			}
			g.wantText(view.Told, everyone, "slow motion")
			runtime.GC()
			if runtime.ReadMemStats(&after); after.HeapAlloc > before.HeapAlloc+48<<20 {
				t.Errorf("the game holds %d MiB", (after.HeapAlloc-before.HeapAlloc)>>20)
			}
			runtime.KeepAlive(g)
		})
	}
}

func TestPlayersWalkAtFullSpeedAmongSlowedBodiesAndARestoredGameAgrees(t *testing.T) {
	g := playIn(t, parse(t, "version = 1\n"+crates), 1)
	from := g.player(ana).position
	g.walk(ana, -2, 0)
	g.run(50)
	g.wantNear("Ana", g.player(ana).position, from.Add(vec.Vec{X: -1}), 1e-6)
	if g.load.nextNotice == 0 {
		t.Error("the bodies were never slowed")
	}
}

func TestACrowdInAUsualArenaIsNeverSlowed(t *testing.T) {
	g := &table{Game: New(parse(t, "version = 1\n[arena]\nballs = 1000\ndeformable = 12\n")), t: t}
	const crowd = 128
	for id := range view.PlayerID(crowd) {
		g.relay(id+1, joining("Ana", 0))
		g.walk(id+1, 1, 0)
	}
	for tick := range int32(300) {
		for id := range view.PlayerID(crowd) {
			g.send(id+1, &pb.Input{Action: &pb.Input_Influence{Influence: &pb.Influence{RadiusMm: 25_000 - uint32(tick), Strength: 10}}})
		}
		g.Step(g.inputs)
		g.inputs = nil
	}
	if g.load.nextNotice != 0 {
		t.Errorf("it was slowed at tick %d", g.load.nextNotice-noticeTicks)
	}
}

func TestAFloodOfResetsAndSettingsIsDoneOnceThereIsTime(t *testing.T) {
	g := playIn(t, parse(t, "version = 1\n[arena]\nballs = 5000\n"), 1)
	for i := range int64(200) {
		g.send(ana, &pb.Input{Action: &pb.Input_Host{Host: &pb.Host{Action: pb.HostAction_HOST_ACTION_RESET}}})
		g.send(ana, &pb.Input{Action: &pb.Input_Command{Command: &pb.Command{Name: "reset"}}})
		g.send(ana, &pb.Input{Action: &pb.Input_Setting{Setting: &pb.Setting{Name: "balls", Thousandths: (20_000 - i) * 1000}}})
	}
	if g.run(1); g.scenery.Work > (creditTicks+2)*bodiesWork || !g.load.resetDue {
		t.Errorf("the flood took %d of work; a reset waits: %v", g.scenery.Work, g.load.resetDue)
	}
	if g.run(5); g.load.resetDue || len(g.physics.Bodies()) != 5001 {
		t.Errorf("there are %d bodies; a reset waits: %v", len(g.physics.Bodies()), g.load.resetDue)
	}
}

// BenchmarkCostlyWorlds shows how well counted work stands for time.
func BenchmarkCostlyWorlds(b *testing.B) {
	for name, text := range costlyWorlds() {
		b.Run(name, func(b *testing.B) {
			g := &table{Game: New(parse(b, "version = 1\n"+text)), t: b}
			g.relay(ana, joining("Ana", 0))
			work := 0
			for b.Loop() {
				g.strain()
				g.Step(g.inputs)
				g.inputs, work = nil, work+g.scenery.Work
			}
			b.ReportMetric(float64(work)/float64(b.N), "work/op")
		})
	}
}
