package arena

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/snap"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

const dt = 0.01

func newArena(wall float64, balls, deformable int) *Arena {
	return New(Config{Balls: balls, Deformable: deformable, BallRadius: 0.25, SkinMesh: 20}, physics.NewWorld(physics.NewScenery(nil, wall)))
}

func (a *Arena) run(steps int, regions ...Region) {
	for range steps {
		a.Step(dt, regions)
	}
}

func (a *Arena) snapshot() []byte {
	var out snap.Writer
	a.world.Write(&out)
	a.Write(&out)
	return out.Bytes()
}

func (a *Arena) look() *view.View {
	v := new(view.View)
	a.View(v)
	return v
}

func set(t *testing.T, a *Arena, name string, thousandths int64) {
	t.Helper()
	if err := a.Set(name, thousandths); err != nil {
		t.Fatal(err)
	}
	a.Restock()
}

func TestAHeapUnderFullAttractionSettles(t *testing.T) {
	for mode := range int64(6) {
		t.Run(fmt.Sprintf("collisions %d integrator %d", mode/2, mode%2), func(t *testing.T) {
			t.Parallel()
			a, all := newArena(9, 250, 5), Region{Radius: 12, Strength: 1}
			set(t, a, "collisions", mode/2*1000)
			set(t, a, "integrator", mode%2*1000)
			first := a.world.Energy()
			awake := func(b physics.Body) bool { return !b.Asleep() }
			for steps := 0; slices.ContainsFunc(a.balls(), awake); steps += 100 {
				if a.run(100, all); steps > 4000 || a.world.Energy() > 5*first {
					t.Fatalf("after %d steps it is not at rest, with %v J", steps, a.world.Energy())
				}
			}
			// Sleep must not be what hides a tremble.
			a.world.NoSleep = true
			before := slices.Clone(a.balls())
			a.run(20, all)
			top := 0.0
			for i, b := range a.balls() {
				top = max(top, b.Position.Y)
				if moved := b.Position.Sub(before[i].Position).Len(); moved > 0.015 {
					t.Errorf("ball %d moved %v m", i, moved)
				}
				for _, other := range a.balls()[5:max(i, 5)] {
					if overlap := 0.5 - b.Position.Sub(other.Position).Len(); overlap > 0.01 {
						t.Errorf("ball %d overlaps another by %v m", i, overlap)
					}
				}
			}
			if top < 0.6 {
				t.Errorf("the heap is only %v m high", top)
			}
		})
	}
}

func TestRegionsAttractRepelAndAddUp(t *testing.T) {
	a := newArena(20, 0, 0)
	pull := func(mass float64, regions ...Region) vec.Vec {
		a.run(1, regions...)
		return a.field.Acceleration(vec.New(3, 1, 0), mass)
	}
	in, aside := Region{Radius: 6, Strength: 1}, Region{Centre: vec.New(3, 0, 2), Radius: 4, Strength: -0.5}
	for name, c := range map[string]struct{ got, want vec.Vec }{
		"attract":      {pull(3, in), vec.Vec{X: -fullPull}},
		"repel":        {pull(3, aside), vec.Vec{Z: -fullPull / 2.0}},
		"overlap":      {pull(3, in, in, aside), vec.New(-2*fullPull, 0, -fullPull/2.0)},
		"outside":      {pull(3, Region{Radius: 2.9, Strength: 1}), vec.Vec{}},
		"a heavy ball": {pull(9, in), vec.Vec{X: -fullPull / math.Sqrt(3)}},
	} {
		if c.got.Sub(c.want).Len() > 1e-9 {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestARegionWakesOnlyTheBallsUnderIt(t *testing.T) {
	a := newArena(20, 30, 0)
	a.run(2000)
	region := Region{Centre: a.balls()[0].Position.Flat().Add(vec.Vec{X: 0.5}), Radius: 1, Strength: 1}
	a.run(5, region)
	for i, b := range a.balls() {
		if b.Asleep() != (i != 0) {
			t.Errorf("ball %d: asleep is %v", i, b.Asleep())
		}
	}
}

func TestSettingsChangeTheBallsThatAreThere(t *testing.T) {
	a := newArena(22, 600, 6)
	a.run(20)
	kept := a.world.Body(firstRigid).Position
	set(t, a, "balls", 5000_000)
	set(t, a, "deformable", 10_000)
	set(t, a, "light", 1000)
	set(t, a, "heavy", 7000)
	set(t, a, "bounce", 250)
	finishes, covered := map[view.Finish]int{}, 0.0
	for _, b := range a.look().Instances {
		if finishes[b.Finish]++; b.Points == nil {
			covered += float64(b.Scale[0]*b.Scale[0]) / (22 * 22)
		}
	}
	if finishes[view.Striped] != 499 || finishes[view.Banded] != 998 || finishes[view.Spotted] != 3493 || finishes[view.Glossy] != 10 || covered > cover {
		t.Errorf("the balls are %v, and cover %v", finishes, covered)
	}
	if b := a.world.Body(firstRigid); b.Position != kept || b.Shape().Bounce != 0.25 {
		t.Errorf("the first ball is at %v, with %+v", b.Position, b.Shape())
	}
	// A joiner must have it within two seconds, on a line of 5 Mbit/s.
	if a.run(30); len(a.snapshot()) > 700_000 {
		t.Errorf("a snapshot has %d bytes", len(a.snapshot()))
	}
	set(t, a, "balls", 0)
	if a.run(1); len(a.look().Instances) != 0 {
		t.Error("balls remain")
	}
}

func TestASettingOutOfRangeIsRefusedWithItsLimits(t *testing.T) {
	a := newArena(10, 10, 0)
	before := a.snapshot()
	for _, s := range a.look().Settings {
		for _, value := range []float64{s.Min - 1, s.Max + 1} {
			if err := a.Set(s.Name, int64(value*1000)); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("from %g to %g", s.Min, s.Max)) {
				t.Errorf("%s = %v gives %v", s.Name, value, err)
			}
		}
	}
	if a.Set("balls", 1500) == nil || a.Set("colour", 0) == nil || a.Command("explode") || !bytes.Equal(before, a.snapshot()) {
		t.Error("nonsense was accepted")
	}
}

func TestPauseSingleStepAndReset(t *testing.T) {
	a, free := newArena(6, 80, 3), newArena(6, 80, 3)
	same := func(what string, other *Arena) {
		t.Helper()
		if !slices.EqualFunc(a.balls(), other.balls(), func(a, b physics.Body) bool { return a.Position == b.Position }) {
			t.Errorf("%s, the balls are not where they should be", what)
		}
	}
	a.run(100)
	free.run(100)
	a.Command("pause")
	a.run(10)
	same("paused", free)
	a.Command("step")
	a.run(10)
	free.run(1)
	same("after a single step", free)
	a.Command("pause")
	a.run(50)
	free.run(50)
	same("resumed", free)
	a.Command("reset")
	a.Restock()
	same("reset", newArena(6, 80, 3))
}

func TestAViewShowsRegionsInTheirPlayersColoursAndIDsAscend(t *testing.T) {
	v := &view.View{Players: []view.Player{{Region: view.Region{Radius: 3, Strength: -1}}, {Region: view.Region{Radius: 5}}}}
	v.Players[1].Colour.G = 200
	newArena(10, 20, 2).View(v)
	for i, in := range v.Instances[1:] {
		if in.ID <= v.Instances[i].ID {
			t.Fatalf("id %d follows %d", in.ID, v.Instances[i].ID)
		}
	}
	if ring := v.Instances[len(v.Instances)-1]; ring.Mesh != view.MeshRing || ring.Scale[0] != 5 || ring.Colour.G != 200 {
		t.Errorf("the last circle is %+v", ring)
	}
	mesh := SkinMesh()
	if soft := v.Instances[0]; soft.Mesh != 20 || len(soft.Points) != len(mesh.Vertices) || len(mesh.Indices) != 3*(2*len(mesh.Vertices)-4) {
		t.Errorf("a deformable ball has mesh %d and %d points, of a mesh that is not closed", soft.Mesh, len(soft.Points))
	}
}

func FuzzSnapshot(f *testing.F) {
	a := newArena(2, 6, 1)
	a.run(150, Region{Radius: 2, Strength: 1})
	f.Add(a.snapshot())
	f.Fuzz(func(t *testing.T, data []byte) {
		in := snap.NewReader(data)
		restored := Read(in, a.config, physics.ReadWorld(in, a.world.Scenery()))
		if in.Done() != nil {
			return
		}
		restored.run(3)
		restored.look()
		if restored.Reset(); len(restored.balls()) < restored.count(balls) {
			t.Errorf("after a reset there are %d balls", len(restored.balls()))
		}
	})
}
