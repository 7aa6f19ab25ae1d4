package scene

import (
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/arena"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// Ball is how a ball of a [Share] moves.
type Ball struct {
	view.Pose
	// Spin is an axis times radians a second.
	Velocity, Spin mgl32.Vec3
}

// Hit says that a ball which is owned here changed the velocity of another's.
type Hit struct {
	By, Ball int
	Change   mgl32.Vec3
}

// Share is the part of an arena that one peer knows: the balls that it owns and
// moves, and others' balls, which only push. Balls are numbered from 0, and a
// number that is not in the share is ignored. It is not safe for concurrent use.
type Share struct {
	arena   *arena.Share
	physics *physics.World
	walkers int
	hits    []Hit
}

// NewShare returns a share with no balls in it, of a world that is an arena.
func NewShare(w *World) (*Share, error) {
	a := w.file.Arena
	if a == nil {
		return nil, fmt.Errorf("the world %s is no arena", w.Name())
	}
	world := physics.NewWorld(physics.NewScenery(nil, a.Radius))
	return &Share{arena: arena.NewShare(arena.Config{Balls: a.Balls, BallRadius: a.BallRadius}, world), physics: world}, nil
}

func exact(v mgl32.Vec3) vec.Vec { return vec.New(float64(v[0]), float64(v[1]), float64(v[2])) }

func regionOf(r view.Region) arena.Region {
	return arena.Region{Centre: exact(r.Centre), Radius: float64(r.Radius), Strength: float64(r.Strength)}
}

// Wall returns the arena's radius.
func (s *Share) Wall() float32 { return float32(s.physics.Scenery().Wall()) }

// Count returns the number of balls in the whole arena, which is the setting "balls".
func (s *Share) Count() int { return s.arena.Count() }

// Set changes one of the settings that View lists, or says why it cannot.
func (s *Share) Set(name string, thousandths int64) error { return s.arena.Set(name, thousandths) }

// Start owns a ball, and puts it where it is at the start.
func (s *Share) Start(ball int) { s.arena.Put(ball, true, true) }

// Put adds or moves a ball, and says whether it is owned here.
func (s *Share) Put(ball int, to Ball, own bool) {
	if b := s.arena.Put(ball, own, false); b != nil {
		q := exact(to.Rotation.V)
		b.Position, b.Rotation = exact(to.Position), vec.Quat{X: q.X, Y: q.Y, Z: q.Z, W: float64(to.Rotation.W)}.Unit()
		b.Velocity, b.Spin = exact(to.Velocity), exact(to.Spin)
	}
}

// Remove forgets a ball.
func (s *Share) Remove(ball int) { s.arena.Remove(ball) }

// Ball returns a ball as it is now. Another's has gone on as it was last put.
func (s *Share) Ball(ball int) Ball {
	b := s.arena.Body(ball)
	if b == nil {
		return Ball{}
	}
	return Ball{view.Pose{Position: b.Position.View(), Rotation: b.Rotation.View()}, b.Velocity.View(), b.Spin.View()}
}

// Pull returns the acceleration that a region gives a ball.
func (s *Share) Pull(region view.Region, ball int) mgl32.Vec3 {
	if b := s.arena.Body(ball); b != nil {
		return s.arena.Pull(regionOf(region), b).View()
	}
	return mgl32.Vec3{}
}

// Push changes a ball's velocity.
func (s *Share) Push(ball int, change mgl32.Vec3) {
	if b := s.arena.Body(ball); b != nil {
		b.Velocity = b.Velocity.Add(exact(change))
	}
}

// Step moves the owned balls by one tick, under a region. Players kick them.
// The hits are valid until the next step.
func (s *Share) Step(region view.Region, players []view.Player) []Hit {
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
			s.hits = append(s.hits, Hit{arena.Number(by), arena.Number(hit), impulse.Scale(1 / b.Mass()).View()})
		}
	}
	return s.hits
}

// View adds some of the balls, given in ascending order, and then the regions
// of the view's players and the arena's panel.
func (s *Share) View(v *view.View, balls []int) {
	v.Instances = slices.Grow(v.Instances, len(balls))
	for _, ball := range balls {
		if b := s.arena.Body(ball); b != nil {
			v.Instances = append(v.Instances, s.arena.Instance(b))
		}
	}
	s.arena.View(v)
}
