package scene

import (
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/lab/ownership"
	"github.com/tandem-vr/tandem/scene/internal/arena"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

func init() {
	ownership.StateOf = func(state any) ownership.State { return state.(*State).game }
	ownership.NewShare = func(world any) (ownership.Share, error) { return newShare(world.(*World)) }
}

// share is an [ownership.Share].
type share struct {
	arena   *arena.Share
	physics *physics.World
	walkers int
	hits    []ownership.Hit
}

func newShare(w *World) (ownership.Share, error) {
	a := w.file.Arena
	if a == nil {
		return nil, fmt.Errorf("the world %s is no arena", w.Name())
	}
	world := physics.NewWorld(physics.NewScenery(nil, a.Radius))
	return &share{arena: arena.NewShare(arena.Config{Balls: a.Balls, BallRadius: a.BallRadius}, world), physics: world}, nil
}

func exact(v mgl32.Vec3) vec.Vec { return vec.New(float64(v[0]), float64(v[1]), float64(v[2])) }

func regionOf(r view.Region) arena.Region {
	return arena.Region{Centre: exact(r.Centre), Radius: float64(r.Radius), Strength: float64(r.Strength)}
}

func (s *share) Wall() float32 { return float32(s.physics.Scenery().Wall()) }

func (s *share) Count() int { return s.arena.Count() }

func (s *share) Set(name string, thousandths int64) error { return s.arena.Set(name, thousandths) }

func (s *share) Start(ball int) { s.arena.Put(ball, true, true) }

func (s *share) Put(ball int, to ownership.Ball, own bool) {
	if b := s.arena.Put(ball, own, false); b != nil {
		q := exact(to.Rotation.V)
		b.Position, b.Rotation = exact(to.Position), vec.Quat{X: q.X, Y: q.Y, Z: q.Z, W: float64(to.Rotation.W)}.Unit()
		b.Velocity, b.Spin = exact(to.Velocity), exact(to.Spin)
	}
}

func (s *share) Remove(ball int) { s.arena.Remove(ball) }

func (s *share) Ball(ball int) ownership.Ball {
	b := s.arena.Body(ball)
	if b == nil {
		return ownership.Ball{}
	}
	return ownership.Ball{Pose: view.Pose{Position: b.Position.View(), Rotation: b.Rotation.View()}, Velocity: b.Velocity.View(), Spin: b.Spin.View()}
}

func (s *share) Pull(region view.Region, ball int) mgl32.Vec3 {
	if b := s.arena.Body(ball); b != nil {
		return s.arena.Pull(regionOf(region), b).View()
	}
	return mgl32.Vec3{}
}

func (s *share) Push(ball int, change mgl32.Vec3) {
	if b := s.arena.Body(ball); b != nil {
		b.Velocity = b.Velocity.Add(exact(change))
	}
}

func (s *share) Step(region view.Region, players []view.Player) []ownership.Hit {
	s.physics.RemoveFrom(physics.ID(len(players)+1), physics.ID(s.walkers+1))
	s.walkers = len(players)
	for i, p := range players {
		id, feet := physics.ID(i+1), exact(p.Position)
		// One who was put there did not run there.
		if b := s.physics.Body(id); b == nil || b.Position.Sub(feet).LenSqr() > 0.3*0.3 {
			s.physics.Add(id, physics.Walker(), feet)
		}
		s.physics.Drive(id, feet, vec.Identity())
	}
	s.arena.Step(Tick.Seconds(), regionOf(region))
	s.hits = s.hits[:0]
	for _, impact := range s.physics.Impacts() {
		by, hit, impulse := impact.B, impact.A, impact.Impulse
		if s.arena.Owns(hit) {
			by, hit, impulse = hit, by, impulse.Neg()
		}
		if b := s.arena.Body(arena.Number(hit)); b != nil && s.arena.Owns(by) && !s.arena.Owns(hit) {
			s.hits = append(s.hits, ownership.Hit{By: arena.Number(by), Ball: arena.Number(hit), Change: impulse.Scale(1 / b.Mass()).View()})
		}
	}
	return s.hits
}

func (s *share) View(v *view.View, balls []int) {
	v.Instances = slices.Grow(v.Instances, len(balls))
	for _, ball := range balls {
		if b := s.arena.Body(ball); b != nil {
			v.Instances = append(v.Instances, s.arena.Instance(b))
		}
	}
	s.arena.View(v)
}
