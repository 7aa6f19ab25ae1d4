package rules

import (
	"math"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/snap"
)

// ReadVersion1 reads a snapshot of rules version 1, the only one that was stored without an
// arrangement. The game has its players and named things, but not the solver's caches or the
// arena's balls. The caller checks r before using it.
//
// The end of such a snapshot has the layout of Game.list. A change to that needs a copy of it here.
func ReadVersion1(r *snap.Reader, s *Layout) *Game {
	g := New(s)
	readVersion1Bodies(r, g)
	if g.regions.arena != nil {
		g.regions.arena.Arrange(readVersion1Arena(r))
	}
	if g.list(fields{r: r}); r.Err() == nil {
		g.relink(r)
	}
	if r.Err() == nil {
		for _, p := range g.players {
			g.physics.Add(p.walker(), physics.Walker(), p.position).Group = unkickedGroup
		}
	}
	return g
}

func readVersion1Bodies(r *snap.Reader, g *Game) {
	const isGhost, hasVelocity, hasSpin, skinPoints = 1, 8, 16, 92
	// Gravity, then five choices and switches.
	skip(r.Float, 1)
	skip(r.Uint, 5)
	var id uint64
	// skinned says, of each shape so far, whether it has a skin.
	var skinned []bool
	for range r.Len(math.MaxInt32) {
		id += r.Uint()
		shape := r.UpTo(len(skinned)) - 1
		if shape < 0 {
			// Mass, friction, bounce, drag and rolling; the skin's radius; a centre and a radius for each sphere.
			skip(r.Float, 5)
			shape, skinned = len(skinned), append(skinned, r.Float() != 0)
			skip(r.Float, 4*r.Len(math.MaxUint8))
		}
		flags, _, group := r.Uint(), r.Uint(), r.Uint32()
		position, rotation := r.Vec(), r.Quat()
		solid := new(physics.Body)
		if id >= 1 && id <= uint64(len(g.bodies.all)) {
			g.bodies.place(&g.bodies.all[id-1], position, rotation)
			solid = g.bodies.solid(&g.bodies.all[id-1])
		}
		solid.Ghost, solid.Group = flags&isGhost != 0, group
		if flags&hasVelocity != 0 {
			solid.Velocity = r.Vec()
		}
		if flags&hasSpin != 0 {
			solid.Spin = r.Vec()
		}
		if skinned[shape] {
			skip(r.Float32, 3*skinPoints)
		}
		// Each contact has a key and four impulses.
		for range r.Len(math.MaxInt32) {
			skip(r.Uint, 1)
			skip(r.Float32, 4)
		}
		if r.Err() != nil {
			return
		}
	}
}

func readVersion1Arena(r *snap.Reader) *pb.Arrangement {
	a := &pb.Arrangement{Settings: map[string]int64{}}
	for _, name := range []string{"collisions", "rotation", "integrator", "gravity", "bounce", "drag", "balls", "deformable", "light", "medium", "heavy"} {
		a.Settings[name] = r.Int()
	}
	a.ArenaPaused = r.Bool()
	// A single step is asked for; the random state; a centre, radius and strength for each region.
	skip(r.Uint, 2)
	skip(r.Float, 5*r.Len(math.MaxUint16))
	return a
}

func skip[T any](read func() T, count int) {
	for range count {
		read()
	}
}
