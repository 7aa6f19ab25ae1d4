package physics

import (
	"fmt"
	"math"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

func eachMode(t *testing.T, test func(t *testing.T, laws Laws)) {
	for _, grip := range []Grip{Frictionless, Sliding, Spinning} {
		for _, integrator := range []Integrator{Euler, RK4} {
			t.Run(fmt.Sprintf("grip %d integrator %d", grip, integrator), func(t *testing.T) {
				test(t, Laws{Gravity: 9.81, Grip: grip, Integrator: integrator, NoSleep: true})
			})
		}
	}
}

func TestASlidingBallEndsUpRollingAtFiveSeventhsOfItsSpeed(t *testing.T) {
	eachMode(t, func(t *testing.T, laws Laws) {
		w := open()
		w.Laws = laws
		b := w.Add(1, rigid(3), vec.Vec{Y: 0.25})
		b.Velocity.X = 7
		run(w, 300)
		// With no friction it keeps its speed, and with no spin it slides to a stop.
		near(t, "the speed", b.Velocity.X, []float64{7, 0, 5}[laws.Grip], 1e-9)
		near(t, "the speed of its rim", -b.Spin.Z*0.25, []float64{0, 0, 5}[laws.Grip], 1e-9)
	})
}

func TestABallRollsDownARampAtFiveSeventhsOfGravity(t *testing.T) {
	w := open(Solid{Kind: Ramp, Position: vec.Vec{Y: 3}, Half: vec.New(1, 3, 12)})
	b := w.Add(1, rigid(1), vec.Vec{Y: 3}.AddScaled(vec.New(0, 12, 3).Unit(), 0.25))
	run(w, 100)
	near(t, "the speed", b.Velocity.Len(), 5.0/7*9.81*3/math.Hypot(3, 12), 1e-3)
}

func TestABounceReachesTheSquareOfItsRestitution(t *testing.T) {
	for integrator, within := range map[Integrator]float64{Euler: 0.001, RK4: 0.001} {
		for _, e := range []float64{0.5, 0.6, 0.8, 1} {
			for height := 1.0; height < 5; height += 0.37 {
				w := open()
				w.Integrator = integrator
				b := w.Add(1, ideal(1, e), vec.Vec{Y: 0.25 + height})
				for b.Velocity.Y <= 0 {
					w.Step(dt, nil)
				}
				top := 0.0
				for b.Velocity.Y > 0 {
					w.Step(dt, nil)
					top = max(top, b.Position.Y-0.25)
				}
				near(t, fmt.Sprintf("integrator %d from %.2f m: the share reached", integrator, height), top/height, e*e, e*e*within)
			}
		}
	}
}

func momentum(w *World) (sum vec.Vec) {
	for _, b := range w.Bodies() {
		sum = sum.AddScaled(b.Velocity, b.Mass())
	}
	return sum
}

func TestCollisionsKeepMomentum(t *testing.T) {
	eachMode(t, func(t *testing.T, laws Laws) {
		w := open()
		w.Laws, w.Gravity = laws, 0
		random := vec.Random(1)
		for i := range 64 {
			at := vec.New(float64(i%4)-1.5, float64(i/4%4)-1.5, float64(i/16)-1.5).Scale(1.3)
			shape := rigid
			if i%5 == 0 {
				shape = deformable
			}
			b := w.Add(ID(i+1), shape([]float64{1, 3, 9}[i%3]), at.Add(vec.Vec{Y: 100}))
			b.Velocity = at.Scale(-2).Add(vec.New(random.Between(0, 1), random.Between(0, 1), random.Between(0, 1)))
		}
		before, energy := momentum(w), w.Energy()
		run(w, 150)
		near(t, "the change of momentum", momentum(w).Sub(before).Len(), 0, 1e-9)
		if w.Energy() > 0.7*energy {
			t.Errorf("energy went from %v to %v: they hardly met", energy, w.Energy())
		}
	})
}

func TestTwoBallsPartAsNewtonSays(t *testing.T) {
	w := open()
	w.Gravity = 0
	w.Add(1, rigid(1), vec.New(0, 5, 0)).Velocity.X = 4
	w.Add(2, rigid(3), vec.New(3.01, 5, 0))
	run(w, 100)
	met := (3.01 - 0.5) / 4
	near(t, "the light ball's speed", w.Body(1).Velocity.X, 4*(1-0.6*3)/4, 1e-9)
	near(t, "the heavy ball's speed", w.Body(2).Velocity.X, 1.6, 1e-9)
	near(t, "the heavy ball's place", w.Body(2).Position.X, 3.01+1.6*(1-met), 1e-9)
}

type fieldFunc func(vec.Vec) vec.Vec

func (f fieldFunc) Acceleration(p vec.Vec, _ float64) vec.Vec { return f(p) }

func TestHalvingTheStepCutsTheErrorByTheIntegratorsOrder(t *testing.T) {
	// A damped oscillator: x'' = -9x - 0.5x', from x = 1 at rest.
	const stiffness, drag, seconds = 9, 0.5, 2
	rate := math.Sqrt(stiffness - drag*drag/4)
	exact := math.Exp(-drag/2*seconds) * (math.Cos(rate*seconds) + drag/2/rate*math.Sin(rate*seconds))
	exactSpeed := -math.Exp(-drag/2*seconds) * stiffness / rate * math.Sin(rate*seconds)
	for integrator, want := range map[Integrator]float64{Euler: 2, RK4: 16} {
		miss := func(steps int) float64 {
			w := open()
			w.Laws = Laws{Integrator: integrator, NoSleep: true}
			w.Field = fieldFunc(func(p vec.Vec) vec.Vec { return vec.Vec{X: -stiffness * p.X} })
			shape := rigid(1)
			shape.Drag = drag
			b := w.Add(1, shape, vec.New(1, 5, 0))
			for range steps {
				w.Step(seconds/float64(steps), nil)
			}
			return math.Hypot(b.Position.X-exact, (b.Velocity.X-exactSpeed)/rate)
		}
		near(t, "the ratio of errors", miss(200)/miss(400), want, want/10)
	}
}

func TestEnergyNeverGrowsWithoutAForce(t *testing.T) {
	eachMode(t, func(t *testing.T, laws Laws) {
		for _, e := range []float64{0, 0.6, 1} {
			for _, gravity := range []float64{0, 9.81} {
				w := scatter(100, func(mass float64) Shape { return ideal(mass, e) })
				w.Laws, w.Gravity = laws, gravity
				for i := range w.bodies {
					w.bodies[i].Position.Y += float64(i%4) * 0.3
				}
				first, worst := w.Energy(), 0.0
				for range 400 {
					before := w.Energy()
					w.Step(dt, nil)
					worst = max(worst, w.Energy()-before)
				}
				// Parting two balls that overlap may lift one by a hair, which is all that gravity allows for.
				if w.Energy() > first*(1+1e-12) || worst > first*(1e-12+gravity*1e-5) {
					t.Errorf("bounce %v, gravity %v: a step added %.3g J to %.4g", e, gravity, worst, first)
				}
			}
		}
	})
}

func TestNothingPassesTheWallOrFloorAtFiftyMetresASecond(t *testing.T) {
	eachMode(t, func(t *testing.T, laws Laws) {
		for _, shape := range []func(float64) Shape{rigid, deformable} {
			w := scatter(40, shape)
			w.Laws = laws
			random := vec.Random(2)
			for step := range 100 {
				for i := range w.bodies {
					b := &w.bodies[i]
					if radius := b.form.Spheres[0].Radius - 1e-9; b.Position.Y < radius || b.Position.Flat().Len() > w.scenery.wall-radius {
						t.Fatalf("step %d: a ball is at %v", step, b.Position)
					}
					if step%10 == 0 {
						b.Velocity = vec.New(random.Between(-1, 1), random.Between(-1, 0.1), random.Between(-1, 1)).Unit().Scale(50)
					}
				}
				w.Step(dt, nil)
			}
		}
	})
}

func TestNothingPassesAThinSolidOrAnotherBallAtFiftyMetresASecond(t *testing.T) {
	var sides []Solid
	for _, axis := range []vec.Vec{{X: 1}, {X: -1}, {Z: 1}, {Z: -1}, {Y: 1}} {
		half := vec.New(2.1, 2.1, 2.1).AddScaled(vec.New(math.Abs(axis.X), axis.Y, math.Abs(axis.Z)), -2.09)
		sides = append(sides, Solid{Position: axis.Scale(2).Add(vec.Vec{Y: 2}), Half: half})
	}
	w := open(sides...)
	random := vec.Random(3)
	for i := range 20 {
		w.Add(ID(i+1), Ball(0.1, []float64{1, 9}[i%2]), vec.New(float64(i%5)/2-1, 1, float64(i/5)/2-1))
	}
	for step := range 1000 {
		for i := range w.bodies {
			b := &w.bodies[i]
			if p := b.Position; max(math.Abs(p.X), math.Abs(p.Z), p.Y-2) > 2 {
				t.Fatalf("step %d: a ball is at %v", step, p)
			}
			if step%20 == 0 {
				b.Velocity = vec.New(random.Between(-1, 1), random.Between(-1, 1), random.Between(-1, 1)).Unit().Scale(50)
			}
		}
		w.Step(dt, nil)
	}

	w = open()
	w.Add(1, Ball(0.05, 1), vec.New(-3.1, 5, 0)).Velocity.X = 50
	w.Add(2, Ball(0.05, 1), vec.New(3, 5, 0)).Velocity.X = -50
	run(w, 20)
	if w.Body(1).Position.X > w.Body(2).Position.X {
		t.Error("two balls passed through each other")
	}
}

// dent returns how far the furthest point of a skin is from its place, in radii.
func dent(b *Body) (furthest float64) {
	for i, rest := range RestingSkin().Points {
		furthest = max(furthest, b.SkinPoint(i).Sub(rest).Len())
	}
	return furthest
}

func TestADeformableBallSquashesBouncesAndRecovers(t *testing.T) {
	for name, arrange := range map[string]func(w *World){
		"floor":      func(w *World) { w.Body(1).Velocity.Y = -2.5 },
		"wall":       func(w *World) { w.scenery, w.Body(1).Velocity.X = NewScenery(nil, 9), 2.5 },
		"rigid":      func(w *World) { w.Add(2, rigid(9), vec.New(8, 1, 1.5)).Velocity.Z = -2.5 },
		"deformable": func(w *World) { w.Add(2, deformable(3), vec.New(8, 1, 2)).Velocity.Z = -4 },
	} {
		t.Run(name, func(t *testing.T) {
			w := open()
			w.Gravity = 0
			w.Add(1, deformable(3), vec.New(8, 1, 0))
			arrange(w)
			b := w.Body(1)
			velocity, energy, deepest := b.Velocity, w.Energy(), 0.0
			for range 150 {
				w.Step(dt, nil)
				deepest = max(deepest, dent(b))
				if len(w.Impacts()) > 0 {
					t.Fatal("the core was hit, so the springs did not do the work")
				}
			}
			if deepest < 0.15 {
				t.Errorf("it was dented by only %.3f radii", deepest)
			}
			if change := b.Velocity.Sub(velocity); change.Len() < 2 || b.Velocity.Dot(velocity) > 0 {
				t.Errorf("its velocity went from %v to %v", velocity, b.Velocity)
			}
			if w.Energy() > energy {
				t.Errorf("energy grew from %v to %v", energy, w.Energy())
			}
			near(t, "the dent that is left", dent(b), 0, 0.01)
		})
	}
}

func TestADeformableBallComesToRestFlattened(t *testing.T) {
	eachMode(t, func(t *testing.T, laws Laws) {
		w := open()
		w.Laws, w.NoSleep = laws, false
		shape := deformable(3)
		shape.Drag = 0.2
		b := w.Add(1, shape, vec.Vec{Y: 3})
		b.Rotation = vec.AxisAngle(vec.New(1, 0, 2).Unit(), 0.4)
		first := w.Energy()
		for range 1500 {
			if w.Step(dt, nil); w.Energy() > first*(1+1e-12) {
				t.Fatalf("energy grew from %v to %v", first, w.Energy())
			}
		}
		near(t, "the share by which it sank", 1-b.Position.Y/0.6, 0.2, 0.03)
		oval := b.skin.oval()
		if up := b.Rotation.Inverse().Rotate(vec.Vec{Y: 1}); oval.at(up).Dot(up) > -0.04 {
			t.Errorf("it is flatter by only %v", oval.at(up).Dot(up))
		}
		if !b.Asleep() {
			t.Errorf("it still has %v and spin %v", b.Velocity, b.Spin)
		}
		for i := range SkinPoints {
			if y := b.Position.Y + 0.6*b.Rotation.Rotate(b.SkinPoint(i)).Y; y < -0.005 {
				t.Errorf("a point is at height %v", y)
			}
		}
	})
}
