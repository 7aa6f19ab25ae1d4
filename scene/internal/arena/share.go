package arena

import (
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// coastSteps is for how long another's ball goes on as it was last heard to.
const coastSteps = 60

// Share is the part of an arena that one peer knows: the balls that it owns and
// moves, and others' balls, which only push. Balls are numbered from 0, and are all rigid.
type Share struct {
	arena *Arena
	// coasting is, for each ball of another owner, 1 + the steps for which it still goes on. It is 0 for the others.
	coasting [MaxBalls]uint8
}

// NewShare returns a share with no balls in it.
func NewShare(config Config, world *physics.World) *Share {
	count := config.Balls
	config.Balls, config.Deformable = 0, 0
	a := New(config, world)
	a.shared, a.values[balls], world.Recoil = true, int64(count)*1000, true
	return &Share{arena: a}
}

// Number returns which ball a body is, or a negative number if it is none.
func Number(id physics.ID) int { return int(id) - firstRigid }

// Count is the number of balls in the whole arena.
func (s *Share) Count() int { return s.arena.count(balls) }

// Set is as an arena's. With fewer balls, those beyond the count are gone.
func (s *Share) Set(name string, thousandths int64) error {
	if name == settings[deformable].name {
		return noSetting(name)
	}
	defer s.arena.Restock()
	return s.arena.Set(name, thousandths)
}

// Body returns a ball, or nil if it is not in the share.
func (s *Share) Body(ball int) *physics.Body {
	if ball < 0 || ball >= s.Count() {
		return nil
	}
	return s.arena.world.Body(physics.ID(firstRigid + ball))
}

// Put returns a ball to set, and says whether it is owned here. One that was not in the
// share, or is to be fresh, is as at the start. It returns nil for a ball beyond the count.
func (s *Share) Put(ball int, own, fresh bool) *physics.Body {
	if ball < 0 || ball >= s.Count() {
		return nil
	}
	if a := s.arena; fresh || s.Body(ball) == nil {
		a.random = vec.Random(ball) << 32
		a.drop(physics.ID(firstRigid+ball), a.shapes(a.radius(), false)[a.weight(ball)], a.place(ball, s.Count()), 0)
	}
	if s.coasting[ball] = 0; !own {
		s.coasting[ball] = 1 + coastSteps
	}
	b := s.Body(ball)
	b.Wake()
	return b
}

func (s *Share) Remove(ball int) {
	if b := s.Body(ball); b != nil {
		s.arena.world.Remove(b.ID)
	}
}

// Owns reports whether a body is a ball that is owned here.
func (s *Share) Owns(id physics.ID) bool { return Number(id) >= 0 && s.coasting[Number(id)] == 0 }

// Pull returns the acceleration that a region gives a ball.
func (s *Share) Pull(r Region, b *physics.Body) vec.Vec {
	f := field{regions: []Region{s.arena.Clamp(r)}}
	return f.Acceleration(b.Position, b.Mass())
}

// Step moves the owned balls under one region, and the bodies that are no balls.
func (s *Share) Step(dt float64, region Region) {
	a := s.arena
	a.field.set(a, []Region{region})
	a.world.Step(dt, func(id physics.ID) bool { return id < FirstID || s.Owns(id) })
	balls := a.balls()
	for i := range balls {
		b := &balls[i]
		left := &s.coasting[Number(b.ID)]
		if *left == 1 && b.Velocity != (vec.Vec{}) {
			// It had stopped, and has been hit.
			*left += coastSteps
		}
		if *left <= 1 {
			continue
		}
		b.Position = b.Position.AddScaled(b.Velocity, dt)
		b.Position.Y = max(b.Position.Y, b.Radius())
		if *left--; *left == 1 {
			b.Velocity, b.Spin = vec.Vec{}, vec.Vec{}
		}
	}
}

// Instance returns how a ball looks.
func (s *Share) Instance(b *physics.Body) view.Instance { return s.arena.instance(b) }

// View adds the regions of the view's players, and the panel.
func (s *Share) View(v *view.View) {
	s.arena.viewPanel(v)
	v.Settings = slices.DeleteFunc(v.Settings, func(o view.Setting) bool { return o.Name == settings[deformable].name })
}
