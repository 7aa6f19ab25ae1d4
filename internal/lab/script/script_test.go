package script

import (
	"bytes"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

func eachCase(t *testing.T, test func(t *testing.T, c Case)) {
	cases, err := Cases()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

func start(t *testing.T, world *scene.World, o Options) *Run {
	t.Helper()
	r, err := Start(world, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// restoreAtEveryTick steps two runs, and rebuilds one of them from its snapshot before each step.
func restoreAtEveryTick(t *testing.T, c Case, ticks int) {
	straight, restored := start(t, c.World, c.Options), start(t, c.World, c.Options)
	for tick := range ticks {
		snapshot := restored.State.Snapshot()
		if !bytes.Equal(snapshot, straight.State.Snapshot()) {
			t.Fatalf("the states differ at tick %d", tick)
		}
		var err error
		if restored.State, err = scene.Restore(c.World, snapshot); err != nil {
			t.Fatalf("at tick %d: %v", tick, err)
		}
		straight.Step()
		restored.Step()
	}
}

func TestARestoredWorldGoesOnExactlyAsTheOriginal(t *testing.T) {
	eachCase(t, func(t *testing.T, c Case) { restoreAtEveryTick(t, c, 300) })
}

// A change to a built-in world changes its own hash. Any other change needs a new scene.RulesVersion.
func TestTheRulesGiveTheResultsOfTheirVersion(t *testing.T) {
	for name, want := range map[string]uint64{
		"park": 0x5827123497f1d7fd, "arena": 0xf26b5c77fb46c7c1, "hangar": 0x2b19884ab2e538ee, "rig": 0xecaaa518e9063ea6, "tag": 0xdb48e3246e46770a, "studio": 0xfe5f419cd0b3e486,
	} {
		world, err := scene.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		r := start(t, world, Options{Players: 8, Seed: 1})
		for range 1000 {
			r.Step()
		}
		if got := r.State.Hash(); got != want {
			t.Errorf("%s ends with the hash %#x, want %#x", name, got, want)
		}
	}
}

func TestThePlayersUseWhatAWorldOffers(t *testing.T) {
	eachCase(t, func(t *testing.T, c Case) {
		r := start(t, c.World, c.Options)
		var held, pulled bool
		for range 400 {
			for _, e := range r.Step() {
				held = held || e.Kind == view.Possession && len(e.Holders) > 0
			}
			for _, p := range r.view.Players {
				pulled = pulled || p.Region.Strength != 0
			}
		}
		if held != (len(r.view.Things) > 0) || pulled != r.view.Regions {
			t.Errorf("of %d things, held any: %v; regions %v, used any: %v", len(r.view.Things), held, r.view.Regions, pulled)
		}
	})
}

func arena(t *testing.T) *scene.World {
	t.Helper()
	world, err := scene.Load("arena")
	if err != nil {
		t.Fatal(err)
	}
	return world
}

func TestEachModeAndSeedMovesTheBallsItsOwnWay(t *testing.T) {
	world := arena(t)
	options := []Options{{Seed: 1}}
	for _, mode := range Modes(world) {
		options = append(options, Options{Settings: mode})
	}
	seen := map[view.Pose]bool{}
	for _, o := range options {
		o.Players, o.Settings = 8, append(o.Settings, Setting{"balls", 30})
		r := start(t, world, o)
		for range 300 {
			r.Step()
		}
		var sum view.Pose
		for _, ball := range r.view.Instances[:30] {
			sum = view.Pose{Position: sum.Position.Add(ball.Position), Rotation: sum.Rotation.Add(ball.Rotation)}
		}
		seen[sum] = true
	}
	if len(seen) != 3*2*2+1 {
		t.Errorf("%d runs gave %d results", len(options), len(seen))
	}
}

func TestASettingOutOfRangeIsRefusedWithItsLimits(t *testing.T) {
	for s, want := range map[Setting]string{
		{"balls", 20001}:    "a whole number from 0 to 20000",
		{"balls", 2.5}:      "a whole number",
		{"bounce", -1}:      "a number from 0 to 1",
		{"integrator", 2}:   "Euler, RK4",
		{"stickiness", 0.5}: "it has collisions, rotation",
	} {
		if _, err := Start(arena(t), Options{Settings: []Setting{s}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", s, err, want)
		}
	}
}
