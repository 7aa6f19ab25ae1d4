package arena

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/lab/ownership"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// coastSteps is for how long another peer's ball keeps the velocity of its last update.
const coastSteps = 60

// Share is an [ownership.Share], which describes its methods. Its balls are all rigid.
type Share struct {
	arena *Arena
	world *physics.World
	dt    float64
	// coasting is, for each ball of another owner, 1 + the steps for which it still goes on. It is 0 for the others.
	coasting [MaxBalls]uint8
	// walkers is how many players the last step had. Their bodies have the IDs from 1.
	walkers int
	hits    []ownership.Hit
}

// NewShare returns a share with no balls in it, whose steps last dt seconds.
func NewShare(config Config, wall, dt float64) *Share {
	world := physics.NewWorld(physics.NewScenery(nil, wall))
	a := New(Config{BallRadius: config.BallRadius}, world)
	a.shared, a.values[balls], world.Recoil = true, int64(config.Balls)*1000, true
	return &Share{arena: a, world: world, dt: dt}
}

// number returns which ball a body is, or a negative number if it is none.
func number(id physics.ID) int { return int(id) - firstRigid }

func regionOf(r view.Region) Region {
	return Region{Centre: vec.From(r.Centre), Radius: float64(r.Radius), Strength: float64(r.Strength)}
}

func (s *Share) Wall() float32 { return float32(s.world.Scenery().Wall()) }

func (s *Share) Count() int { return s.arena.count(balls) }

func (s *Share) Set(name string, thousandths int64) error {
	if name == settings[deformable].name {
		return noSetting(name)
	}
	defer s.arena.Restock()
	return s.arena.Set(name, thousandths)
}

// body returns a ball, or nil if it is not in the share.
func (s *Share) body(ball int) *physics.Body {
	if ball < 0 || ball >= s.Count() {
		return nil
	}
	return s.world.Body(physics.ID(firstRigid + ball))
}

// owns reports whether a body is a ball that is owned here.
func (s *Share) owns(id physics.ID) bool { return number(id) >= 0 && s.coasting[number(id)] == 0 }

func (s *Share) Start(ball int) {
	if a := s.arena; ball >= 0 && ball < s.Count() {
		a.random, s.coasting[ball] = vec.Random(ball)<<32, 0
		a.drop(physics.ID(firstRigid+ball), a.shapes(a.radius(), false)[a.weight(ball)], a.place(ball, s.Count()), 0)
	}
}

func (s *Share) Put(ball int, to ownership.Ball, own bool) {
	if s.body(ball) == nil {
		s.Start(ball)
	}
	b, axis := s.body(ball), vec.From(to.Rotation.V)
	if b == nil {
		return
	}
	if s.coasting[ball] = 0; !own {
		s.coasting[ball] = 1 + coastSteps
	}
	b.Position, b.Rotation = vec.From(to.Position), vec.Quat{X: axis.X, Y: axis.Y, Z: axis.Z, W: float64(to.Rotation.W)}.Unit()
	b.Velocity, b.Spin = vec.From(to.Velocity), vec.From(to.Spin)
	b.Wake()
}

func (s *Share) Remove(ball int) {
	if b := s.body(ball); b != nil {
		s.world.Remove(b.ID)
	}
}

func (s *Share) Ball(ball int) ownership.Ball {
	b := s.body(ball)
	if b == nil {
		return ownership.Ball{}
	}
	return ownership.Ball{Pose: view.Pose{Position: b.Position.View(), Rotation: b.Rotation.View()}, Velocity: b.Velocity.View(), Spin: b.Spin.View()}
}

func (s *Share) Pull(region view.Region, ball int) mgl32.Vec3 {
	b := s.body(ball)
	if b == nil {
		return mgl32.Vec3{}
	}
	f := field{regions: []Region{s.arena.Clamp(regionOf(region))}}
	return f.Acceleration(b.Position, b.Mass()).View()
}

func (s *Share) Push(ball int, change mgl32.Vec3) {
	if b := s.body(ball); b != nil {
		b.Velocity = b.Velocity.Add(vec.From(change))
	}
}

func (s *Share) Step(region view.Region, players []view.Player) []ownership.Hit {
	s.driveWalkers(players)
	s.arena.field.set(s.arena, []Region{regionOf(region)})
	s.world.Step(s.dt, func(id physics.ID) bool { return id < FirstID || s.owns(id) })
	s.coast()
	s.hits = s.hits[:0]
	for _, impact := range s.world.Impacts() {
		by, hit, impulse := impact.B, impact.A, impact.Impulse
		if s.owns(hit) {
			by, hit, impulse = hit, by, impulse.Neg()
		}
		if b := s.body(number(hit)); b != nil && s.owns(by) && !s.owns(hit) {
			s.hits = append(s.hits, ownership.Hit{By: number(by), Ball: number(hit), Change: impulse.Scale(1 / b.Mass()).View()})
		}
	}
	return s.hits
}

func (s *Share) driveWalkers(players []view.Player) {
	s.world.RemoveFrom(physics.ID(len(players)+1), physics.ID(s.walkers+1))
	s.walkers = len(players)
	for i, p := range players {
		id, feet := physics.ID(i+1), vec.From(p.Position)
		// A player who teleported must not kick all that lies between.
		if b := s.world.Body(id); b == nil || b.Position.Sub(feet).LenSqr() > 0.3*0.3 {
			s.world.Add(id, physics.Walker(), feet)
		}
		s.world.Drive(id, feet, vec.Identity())
	}
}

// coast moves other peers' balls on in straight lines.
func (s *Share) coast() {
	balls := s.arena.balls()
	for i := range balls {
		b := &balls[i]
		left := &s.coasting[number(b.ID)]
		if *left == 1 && b.Velocity != (vec.Vec{}) {
			// It had stopped, and has been hit.
			*left += coastSteps
		}
		if *left <= 1 {
			continue
		}
		b.Position = b.Position.AddScaled(b.Velocity, s.dt)
		b.Position.Y = max(b.Position.Y, b.Radius())
		if *left--; *left == 1 {
			b.Velocity, b.Spin = vec.Vec{}, vec.Vec{}
		}
	}
}

func (s *Share) View(v *view.View, balls []int) {
	v.Instances = slices.Grow(v.Instances, len(balls))
	for _, ball := range balls {
		if b := s.body(ball); b != nil {
			v.Instances = append(v.Instances, s.arena.instance(b))
		}
	}
	s.arena.viewPanel(v)
	v.Settings = slices.DeleteFunc(v.Settings, func(o view.Setting) bool { return o.Name == settings[deformable].name })
}
