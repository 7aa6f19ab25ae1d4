package physics

import (
	"math"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

const dt = 0.01

// ideal is a ball with no drag and no resistance to rolling.
func ideal(mass, bounce float64) Shape {
	return Shape{Spheres: []Sphere{{Radius: 0.25}}, Mass: mass, Friction: 0.4, Bounce: bounce}
}

func deformable(mass float64) Shape {
	s := ideal(mass, 0.6)
	s.Skin, s.Spheres[0].Radius = 0.6, 0.325
	return s
}

func open(solids ...Solid) *World { return NewWorld(NewScenery(solids, 0)) }

func run(w *World, steps int) {
	for range steps {
		w.Step(dt, nil)
	}
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %.6g, want %.6g within %g", what, got, want, within)
	}
}

// scatter is the scene of the benchmark: balls of radius 0.25 m that cover 30%
// of the floor, with masses of 1, 3 and 9 kg, at 3 m/s. Neighbours on the floor
// are not neighbours in memory, as after any long run.
func scatter(count int, shape func(mass float64) Shape) *World {
	radius := newForm(shape(1)).radius
	wall := radius * math.Sqrt(float64(count)/0.3)
	w := NewWorld(NewScenery(nil, wall))
	random := vec.Random(count)
	for i := range count {
		place := float64(i * 100003 % count)
		at := vec.Forward(place * 2.399963229728653).Scale((wall - radius) * math.Sqrt((place+0.5)/float64(count)))
		b := w.Add(ID(i+1), shape([]float64{1, 3, 9}[i%3]), at.Add(vec.Vec{Y: radius}))
		b.Velocity = vec.Forward(random.Between(-math.Pi, math.Pi)).Scale(3)
	}
	return w
}

func rigid(mass float64) Shape { return ideal(mass, 0.6) }

func TestBodiesKeepTheirIDsAsOthersComeAndGo(t *testing.T) {
	w := open()
	for _, id := range []ID{7, 2, 9, 4} {
		w.Add(id, rigid(1), vec.New(float64(id), 0.25, 0))
	}
	run(w, 3)
	w.Remove(4)
	w.Remove(5)
	w.RemoveFrom(8, 20)
	run(w, 3)
	if len(w.Bodies()) != 2 || w.Body(4) != nil || w.Body(9) != nil {
		t.Fatalf("bodies are %v", w.Bodies())
	}
	near(t, "body 2", w.Body(2).Position.X, 2, 0)
	near(t, "body 7", w.Body(7).Position.X, 7, 0)
}

func TestBodiesThatMayNotMoveOnlyPush(t *testing.T) {
	w := open()
	w.Add(1, rigid(1), vec.New(0, 0.25, 0))
	w.Add(2, rigid(1), vec.New(-0.51, 0.25, 0)).Velocity.X = 2
	w.Step(dt, func(id ID) bool { return id == 1 })
	if b := w.Body(2); b.Position.X != -0.51 || b.Velocity != vec.New(2, 0, 0) {
		t.Errorf("the other body is at %v with %v", b.Position, b.Velocity)
	}
	near(t, "the pushed body's speed", w.Body(1).Velocity.X, 3.2, 0.1)
}

func TestAPusherKicksASleepingBallButNotItsOwnGroup(t *testing.T) {
	for _, group := range []uint32{0, 5} {
		w := open()
		w.Add(1, Ball(0.2, 0.4), vec.New(0, 0.2, -3)).Group = group
		w.Add(2, Ball(0.3, 0), vec.New(0, 0.2, 0)).Group = 5
		run(w, 100)
		if !w.Body(1).Asleep() {
			t.Fatal("the ball is awake")
		}
		heard := false
		for step := range 100 {
			w.Drive(2, vec.New(0, 0.2, -0.03*float64(step)), vec.Identity())
			w.Step(dt, nil)
			for _, i := range w.Impacts() {
				heard = heard || i.A == 1 && i.B == 2 && math.Abs(i.Speed-3) < 0.01
			}
		}
		near(t, "the pusher", w.Body(2).Position.Z, -2.97, 1e-9)
		if kicked := w.Body(1).Velocity.Z < -3; kicked != (group == 0) || heard != kicked {
			t.Errorf("group %d: the ball has %v, heard %v", group, w.Body(1).Velocity, heard)
		}
	}
}

func TestAHeldBodyFollowsAndStopsAtAWall(t *testing.T) {
	w := open(Solid{Position: vec.New(2, 1, 0), Half: vec.New(0.02, 1, 2)})
	w.Add(1, Shape{Spheres: []Sphere{{vec.New(0, 0, -0.3), 0.1}, {vec.New(0, 0, 0.3), 0.1}}, Mass: 2, Friction: 0.5}, vec.New(0, 0.1, 0))
	impacts := 0
	hold := func(at vec.Vec, turn vec.Quat) {
		for range 50 {
			w.Drive(1, at, turn)
			w.Step(dt, nil)
			impacts += len(w.Impacts())
		}
	}
	hold(vec.New(1, 1, 0), vec.Yaw(1))
	near(t, "the distance from the hand", w.Body(1).Position.Sub(vec.New(1, 1, 0)).Len(), 0, 1e-6)
	near(t, "the turn from the hand", w.Body(1).Rotation.To(vec.Yaw(1)).Len(), 0, 1e-6)
	hold(vec.New(1, 1, 0), vec.Identity())
	hold(vec.New(4, 1, 0), vec.Identity())
	near(t, "its place", w.Body(1).Position.X, 1.88, 0.02)
	if impacts < 1 || impacts > 4 {
		t.Errorf("%d impacts, want one for each end", impacts)
	}
}

func TestAGroupOfSpheresFallsOnItsSideAndSleeps(t *testing.T) {
	w := open(Solid{Position: vec.New(0, 0.5, 0), Half: vec.New(5, 0.5, 5)})
	s := Ball(0.1, 5)
	s.Spheres = []Sphere{{vec.New(0, -0.4, 0), 0.1}, {vec.New(0.2, 0.4, 0), 0.1}, {vec.New(-0.2, 0.4, 0), 0.1}}
	w.Add(1, s, vec.New(0, 2, 0)).Rotation = vec.AxisAngle(vec.Vec{X: 1}, 0.3)
	run(w, 600)
	near(t, "its height", w.Body(1).Position.Y, 1.1, 0.01)
	if !w.Body(1).Asleep() {
		t.Error("it is awake")
	}
}

func TestASleeperFallsWhenItsSupportGoes(t *testing.T) {
	w := open()
	w.Add(1, rigid(1), vec.New(0, 0.25, 0))
	w.Add(2, rigid(1), vec.New(0, 0.75, 0))
	run(w, 200)
	if b := w.Body(2); !b.Asleep() || b.Position.Y < 0.74 {
		t.Fatalf("the upper ball is at %v, asleep %v", b.Position, b.Asleep())
	}
	w.Remove(1)
	run(w, 300)
	near(t, "its height", w.Body(2).Position.Y, 0.25, 1e-3)
}

func TestAStepAllocatesNothing(t *testing.T) {
	for _, shape := range []func(float64) Shape{rigid, deformable} {
		w := scatter(60, shape)
		run(w, 300)
		if n := testing.AllocsPerRun(50, func() { w.Step(dt, nil) }); n != 0 {
			t.Errorf("%v allocations a step", n)
		}
	}
}
