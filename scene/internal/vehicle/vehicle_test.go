package vehicle

import (
	"math"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/snap"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

const dt = 0.01

func road(solids ...physics.Solid) Road { return Road{Scenery: physics.NewScenery(solids, 0)} }

func ride(b *Bicycle, r Road, wanted vec.Vec, seconds float64) (hardest float64) {
	for range int(seconds / dt) {
		hardest = max(hardest, b.Ride(r, wanted, dt))
	}
	return hardest
}

func TestABicycleGathersSpeedCoastsAndBrakes(t *testing.T) {
	var b Bicycle
	for _, leg := range []struct{ wanted, seconds, low, high float64 }{
		{8, 0.5, 1, 2.5}, {8, 3, 8, 8}, {0, 2, 6, 7.5}, {-8, 0.5, 2, 4}, {-8, 2, -backing, -backing},
	} {
		if bump := ride(&b, road(), vec.Vec{Z: -leg.wanted}, leg.seconds); bump != 0 || b.Speed < leg.low-1e-9 || b.Speed > leg.high+1e-9 || b.Heading != 0 {
			t.Fatalf("after %+v it is %+v, with a bump of %v", leg, b, bump)
		}
	}
	for range 200 {
		b.Park(road(), dt)
	}
	if b.Speed != 0 || b.Lean != standLean {
		t.Errorf("parked, it is %+v", b)
	}
}

func TestABicycleLeansIntoATurnAsItsSpeedAndRadiusRequire(t *testing.T) {
	var b Bicycle
	var before float64
	for range 600 {
		before = b.Heading
		b.Ride(road(), vec.Forward(b.Heading+0.8).Scale(7), dt)
	}
	want := math.Atan(b.Speed * vec.Wrap(b.Heading-before) / dt / gravity)
	if want < 0.3 || math.Abs(b.Lean-want) > 0.01 {
		t.Errorf("it leans by %v, want %v", b.Lean, want)
	}
	if top := b.Rotation().Rotate(vec.Vec{Y: 1}); top.Dot(vec.Forward(b.Heading+math.Pi/2)) < 0.3 {
		t.Errorf("its top points %v, which is not into the turn", top)
	}
}

func TestABicycleComesRoundToAnyWantedDirection(t *testing.T) {
	for heading := -3.0; heading <= 3; heading += 0.5 {
		var b Bicycle
		if ride(&b, road(), vec.Forward(heading).Scale(6), 8); math.Abs(vec.Wrap(b.Heading-heading)) > 0.01 || b.Speed < 5.9 {
			t.Errorf("wanting %v, it is %+v", heading, b)
		}
	}
}

func TestABicycleStopsAtAWallAndAtWaterButClimbsARamp(t *testing.T) {
	wall := road(physics.Solid{Position: vec.New(0, 1, -20), Half: vec.New(9, 1, 0.02)})
	water := road()
	water.Allows = func(p vec.Vec) bool { return p.Z > -19.5 }
	for _, r := range []Road{wall, water} {
		var b Bicycle
		if bump := ride(&b, r, vec.Vec{Z: -8}, 10); bump < 1 || b.Position.Z < -19.7 || b.Position.Z > -18 {
			t.Errorf("it is %+v after a bump of %v", b, bump)
		}
		if ride(&b, r, vec.New(-4, 0, 6), 6); b.Position.Z < -10 {
			t.Errorf("it is stuck: %+v", b)
		}
	}
	var b Bicycle
	ramp := road(physics.Solid{Kind: physics.Ramp, Position: vec.New(0, 2, -21), Half: vec.New(2, 2, 20)})
	if bump := ride(&b, ramp, vec.Vec{Z: -8}, 5); bump != 0 || math.Abs(b.Position.Y-(-b.Position.Z-1)/10) > 1e-6 || b.Position.Y < 2 {
		t.Errorf("on the ramp it is %+v, after a bump of %v", b, bump)
	}
}

func TestBicyclesCollideAndKeepMomentum(t *testing.T) {
	a, b := Bicycle{Speed: 6}, Bicycle{Position: vec.New(0.1, 0, -0.95), Heading: 1.5, Speed: 1}
	before := a.Velocity().Add(b.Velocity())
	if bump := Collide(&a, &b, 1); bump < 5 || a.Speed > 3 || a.Velocity().Add(b.Velocity()).Sub(before).Len() > 1e-9 {
		t.Errorf("after a bump of %v they are %+v and %+v", bump, a, b)
	}
	if was := a; Collide(&a, &b, 1) != 0 || a != was {
		t.Error("they collided again while parting")
	}
	var out snap.Writer
	WriteBicycle(&out, b)
	if in := snap.NewReader(out.Bytes()); ReadBicycle(in) != b || in.Done() != nil {
		t.Error("it came back from a snapshot changed")
	}
}

func TestATourGoesRoundOrThereAndBackAtAnEvenPace(t *testing.T) {
	square := NewTour([]vec.Vec{{}, {X: 10}, {X: 10, Z: 10}, {Z: 10}, {}})
	line := NewTour([]vec.Vec{{}, {X: 10}})
	for _, c := range []struct {
		tour       *Tour
		distance   float64
		at, facing vec.Vec
	}{
		{square, 5, vec.Vec{X: 5}, vec.Vec{X: 1}},
		{square, 4010, vec.Vec{X: 10}, vec.New(1, 0, 1).Unit()},
		{square, -5, vec.Vec{Z: 5}, vec.Vec{Z: -1}},
		{line, 14, vec.Vec{X: 6}, vec.Vec{X: -1}},
		{line, 24, vec.Vec{X: 4}, vec.Vec{X: 1}},
	} {
		if at, heading := c.tour.At(c.distance); at.Sub(c.at).Len() > 1e-9 || vec.Forward(heading).Sub(c.facing).Len() > 1e-9 {
			t.Errorf("after %v m it is at %v, facing %v", c.distance, at, vec.Forward(heading))
		}
	}
}
