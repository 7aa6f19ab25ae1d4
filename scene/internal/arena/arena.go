// Package arena is the rules of a world with a great many balls inside a round
// wall: the balls, the players' regions of influence, and the settings that
// anyone can change for all.
package arena

import (
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/snap"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// Limits on the number of balls.
const (
	MaxBalls      = 20000
	MaxDeformable = 200
)

// The arena's bodies and instances have IDs from FirstID up.
const (
	FirstID     = 1 << 24
	firstRigid  = FirstID + MaxDeformable
	firstRegion = firstRigid + MaxBalls
)

// Config is what a world file says about its arena.
type Config struct {
	// Balls and Deformable are how many there are at first. The deformable ones count among the balls.
	Balls, Deformable int
	// BallRadius is that of a rigid ball, in metres, while there is room for all.
	BallRadius float64
	// SkinMesh is where the stage has the mesh that [SkinMesh] returns.
	SkinMesh view.MeshID
}

// Arena keeps balls in a world whose scenery has a wall. The world's other bodies have IDs below FirstID.
type Arena struct {
	config Config
	world  *physics.World
	// values are the settings, in thousandths.
	values [settingCount]int64
	paused bool
	// stepOnce lets the balls move for one step of a pause.
	stepOnce bool
	// Until Restock, stale says that a setting has changed, and resetDue that a reset was asked for.
	stale, resetDue bool
	random          vec.Random
	field           field
	// shared is true in a Share, whose balls come and go by its owner's word.
	shared bool
}

// values returns the settings with which an arena starts.
func (c Config) values() (values [settingCount]int64) {
	for i, s := range settings {
		values[i] = s.first
	}
	values[balls] = int64(min(max(c.Balls, 0), MaxBalls)) * 1000
	values[deformable] = int64(min(max(c.Deformable, 0), MaxDeformable)) * 1000
	return values
}

// New scatters balls into a world.
func New(config Config, world *physics.World) *Arena {
	a := &Arena{config: config, world: world, values: config.values()}
	world.Field = &a.field
	a.setLaws()
	a.Reset()
	return a
}

// Step advances the world, in place of its own Step.
func (a *Arena) Step(dt float64, regions []Region) {
	a.field.set(a, regions)
	// Each region pulls each ball once, or four times under RK4.
	a.world.Scenery().Work += pullWork * len(a.field.regions) * (1 + 3*a.count(integrator)) * len(a.world.Bodies())
	if a.paused && !a.stepOnce {
		a.world.Step(dt, func(id physics.ID) bool { return id < FirstID })
		return
	}
	a.stepOnce = false
	a.world.Step(dt, nil)
}

// Command runs one of the commands that a view lists, and reports whether it is one.
func (a *Arena) Command(name string) bool {
	switch name {
	case "pause":
		a.paused = !a.paused
	case "step":
		a.paused, a.stepOnce = true, true
	case "reset":
		a.resetDue = true
	default:
		return false
	}
	return true
}

// balls returns the arena's own bodies, the deformable ones first.
func (a *Arena) balls() []physics.Body {
	bodies := a.world.Bodies()
	if first := slices.IndexFunc(bodies, func(b physics.Body) bool { return b.ID >= FirstID }); first >= 0 {
		return bodies[first:]
	}
	return nil
}

// Write adds the arena's state to a snapshot. Its balls are in the world's.
func (a *Arena) Write(out *snap.Writer) {
	for _, value := range a.values {
		out.Int(value)
	}
	out.Bool(a.paused)
	out.Bool(a.stepOnce)
	out.Bool(a.stale)
	out.Bool(a.resetDue)
	out.Uint(uint64(a.random))
	out.Len(len(a.field.regions))
	for _, r := range a.field.regions {
		out.Vec(r.Centre)
		out.Float(r.Radius)
		out.Float(r.Strength)
	}
}

// Read reads what Write wrote. The caller checks the reader for a fault.
func Read(in *snap.Reader, config Config, world *physics.World) *Arena {
	a := &Arena{config: config, world: world}
	world.Field = &a.field
	for i, s := range settings {
		a.values[i] = in.Int()
		in.Check(s.allows(a.values[i]), "a setting is out of range")
	}
	a.paused, a.stepOnce, a.stale, a.resetDue, a.random = in.Bool(), in.Bool(), in.Bool(), in.Bool(), vec.Random(in.Uint())
	for range in.Len(maxRegions) {
		r := Region{Centre: in.Vec(), Radius: in.Between(MinRegion, 1e6), Strength: in.Between(-1, 1)}
		a.field.regions = append(a.field.regions, r)
	}
	return a
}
