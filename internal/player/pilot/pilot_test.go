package pilot

import (
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestStickForwardIsWhereTheHeadFaces(t *testing.T) {
	b := newBench(t)
	b.c.Hands[view.Left].Stick = mgl32.Vec2{0, 1}
	b.play(1)
	b.wantWalk(0, -walkSpeed)
	b.c.Head.Rotation = yawed(math.Pi / 2).Mul(mgl32.QuatRotate(-math.Pi/2, mgl32.Vec3{1, 0, 0}))
	b.play(9)
	b.wantWalk(-walkSpeed, 0)
	b.world.Players[0].Heading = math.Pi / 2
	b.play(9)
	b.wantWalk(0, walkSpeed)
	b.c.Hands[view.Left].Stick = mgl32.Vec2{0.1, 0}
	b.play(1)
	b.wantWalk(0, 0)
}

func TestSilenceGoesNeutralWithin250msAndWakingResumes(t *testing.T) {
	for phase := range 6 {
		b := newBench(t)
		b.c.Hands[view.Left].Stick = mgl32.Vec2{0, 1}
		b.hold()
		b.play(10+phase, 0, 0, -0.1)
		b.wait(250 * time.Millisecond)
		b.wantWalk(0, 0)
		b.wantThrow(0, 0, 0)
		b.wait(time.Minute)
		b.play(1)
		b.wantWalk(0, -walkSpeed)
	}
}

func TestLostFocusIsNeutralAtOnceAndThePilotKeepsPosing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t)
		p := New(b)
		b.c.Hands[view.Left].Stick = mgl32.Vec2{0, 1}
		p.Set(b.c)
		p.Rest()
		b.wantWalk(0, 0)
		time.Sleep(time.Second + time.Millisecond)
		p.Close()
		if b.poses != 60 {
			t.Errorf("%d poses in a second, want 60", b.poses)
		}
	})
}

func TestAThrowHasTheHandsVelocityInTheWorld(t *testing.T) {
	b := newBench(t)
	b.hold()
	b.world.Players[0].Heading = math.Pi / 2
	b.play(12, 0, 3, -12)
	b.right().Trigger = 0
	b.play(1, 0, 3, -12)
	b.wantThrow(-12, 3, 0)
}

func TestAThrowIsTrueWhenControlsArriveInBunches(t *testing.T) {
	b := newBench(t)
	b.hold()
	for i := range 20 {
		if i%5 == 0 {
			b.wait(5 * frame)
		}
		b.c.Time = time.Hour + time.Duration(i)*frame
		b.move(at(nearBall.Add(forward.Mul(5*float32((time.Duration(i)*frame).Seconds()))), 0))
		b.right().Trigger = float32(min(19-i, 1))
		b.set(b.now, b.c)
	}
	b.wantThrow(0, 0, -5)
}

func TestALostControllerFlingsNothing(t *testing.T) {
	b := newBench(t)
	b.hold()
	b.play(10, 0, 0, -4)
	held := b.right().Grip.Position
	*b.right() = Hand{Trigger: 1}
	b.play(10)
	b.want("the held point", last(b, (*pb.Input).GetHold).Position, held)
	b.move(at(nearBall, 0))
	b.play(1)
	b.right().Trigger = 0
	b.play(1)
	b.wantThrow(0, 0, 0)

	b.hold()
	b.play(10, 0, 0, -4)
	*b.right() = Hand{}
	b.play(1)
	b.wantThrow(0, 0, 0)
	if n := len(sent(b, (*pb.Input).GetRelease)); n != 2 {
		t.Errorf("%d releases, want 2", n)
	}
}

func TestATrackingJumpOrRecentreGivesNoVelocity(t *testing.T) {
	for name, jump := range map[string]func(*bench){
		"a jump":          func(b *bench) { b.move(at(nearBall.Add(mgl32.Vec3{0.12, 0, 0}), 0)) },
		"a jump and back": func(b *bench) { b.move(at(mgl32.Vec3{}, 0)); b.play(1); b.move(at(nearBall, 0)) },
		"a spin":          func(b *bench) { b.Reach(3); b.move(at(nearBall, 90)) },
		"a recentre":      func(b *bench) { b.c.Recentred = true; b.move(at(nearBall.Add(mgl32.Vec3{0.05, 0, 0}), 0)) },
		"the panel's":     func(b *bench) { b.c.Head = at(mgl32.Vec3{1, 1.7, 1}, 40); b.play(1); b.recentre() },
		"a snap turn":     func(b *bench) { b.right().Stick = mgl32.Vec2{1, 0} },
	} {
		for framesBefore := range 4 {
			t.Run(name, func(t *testing.T) {
				b := newBench(t)
				b.hold()
				jump(b)
				for range framesBefore {
					b.play(1)
					b.c.Recentred = false
				}
				b.right().Trigger = 0
				b.play(1)
				b.wantThrow(0, 0, 0)
			})
		}
	}
}

func (b *bench) Reach(metres float32) { b.hands[view.Right].reach(metres) }

func TestAShortTapIsNeverMissed(t *testing.T) {
	b := newBench(t)
	for range 3 {
		for _, down := range []bool{true, false} {
			b.right().Primary, b.right().Squeeze = down, map[bool]float32{true: 1}[down]
			b.set(b.now, b.c)
		}
	}
	if rumbles, grabs, releases := sent(b, (*pb.Input).GetRumble), sent(b, (*pb.Input).GetGrab), sent(b, (*pb.Input).GetRelease); len(rumbles) != 3 || len(grabs) != 3 || len(releases) != 3 {
		t.Errorf("three taps in one instant sent %v", b.inputs)
	}
}

func TestPointingGrabsAndTheStickMovesItAlongTheRay(t *testing.T) {
	b := newBench(t)
	from := farBall.Sub(mgl32.Vec3{5, 0, 0})
	b.move(at(from, -80))
	if b.play(1); b.state().Hands[view.Right].Target != 0 {
		t.Error("a ray that misses by ten degrees has a target")
	}
	b.move(at(from, -90))
	b.hold()
	if grab := last(b, (*pb.Input).GetGrab); grab.Thing != 2 || grab.Hand != pb.Hand_HAND_RIGHT {
		t.Errorf("got %v", grab)
	}
	b.want("the grab", last(b, (*pb.Input).GetGrab).Position, farBall)
	b.right().Stick = mgl32.Vec2{0, -1}
	b.play(180)
	b.want("the held point", last(b, (*pb.Input).GetHold).Position, from)
	b.right().Stick, b.right().Trigger = mgl32.Vec2{}, 0
	b.play(1)
	b.wantThrow(0, 0, 0)
}

func TestContinuousInputsGoAt30HzAndOnlyOnChange(t *testing.T) {
	b := newBench(t)
	b.hold()
	if holds := sent(b, (*pb.Input).GetHold); len(holds) > 0 {
		t.Errorf("a still hand sent %v", holds)
	}
	for i := range 900 {
		b.c.Hands[view.Left].Stick = mgl32.Rotate2D(float32(i) / 20).Mul2x1(mgl32.Vec2{1, 0})
		b.play(1, 0.1, 0, 0)
	}
	if holds, walks := len(sent(b, (*pb.Input).GetHold)), len(sent(b, (*pb.Input).GetWalk)); min(holds, walks) < 290 || max(holds, walks) > 301 {
		t.Errorf("%d holds and %d walks in ten seconds", holds, walks)
	}
}

func TestALostRaceEmptiesTheHand(t *testing.T) {
	b := newBench(t)
	b.refuses = true
	b.hold()
	if b.play(90); b.state().Hands[view.Right].Held != 0 {
		t.Error("it still holds")
	}
}

func TestTheDeskThrowsOutlastsSlowFramesAndGivesWayToAHeadset(t *testing.T) {
	b := newBench(t)
	b.c.Desk = true
	b.hold()
	b.wait(time.Second)
	b.right().Trigger, b.right().Throw = 0, 9
	b.play(1)
	b.wantThrow(0, 0, -9)

	b.set(b.now, Controls{Head: at(mgl32.Vec3{0, 1.2, 0}, 0)})
	if b.play(10); !b.state().Headset || b.rig().Head.Position.Y() != 1.2 {
		t.Errorf("the desk took over: %v", b.state())
	}
	if b.play(20); b.state().Headset || b.rig().Head.Position.Y() != 1.7 {
		t.Errorf("a silent headset kept the controls: %v", b.state())
	}
}

func TestASnapTurnIsOnceAFlickAndLeavesTheEyesInPlace(t *testing.T) {
	b := newBench(t)
	b.c.Head.Position = mgl32.Vec3{1, 1.7, -0.5}
	for range 3 {
		b.right().Stick = mgl32.Vec2{1, 0}
		b.play(30)
		b.right().Stick = mgl32.Vec2{}
		b.play(1)
	}
	head := b.rig().Head
	b.want("the head", scene.Millis(head.Position), b.c.Head.Position)
	b.want("the gaze", scene.Millis(head.Rotation.Rotate(forward)), mgl32.Vec3{1, 0, 0})
}

func TestATeleportLandsAtTheArcsEndAndSilenceCancelsIt(t *testing.T) {
	b := newBench(t)
	b.right().Stick = mgl32.Vec2{0, 1}
	b.play(5)
	if b.wait(time.Second); len(b.inputs) > 0 {
		t.Fatalf("sent %v", b.inputs)
	}
	b.play(5)
	arc := b.state().Arc
	b.right().Stick = mgl32.Vec2{}
	b.play(5)
	// Level from 1.2 m, it falls for 0.495 s.
	b.want("the arc's end", scene.Millis(arc[len(arc)-1]), mgl32.Vec3{0.3, 0, -5.35})
	b.want("the teleport", last(b, (*pb.Input).GetTeleport).To, body.Add(mgl32.Vec3{0.3, 0, -5.35}))
}

func TestSeatedLeftHandedAndRecentredPlay(t *testing.T) {
	b := newBench(t)
	b.c.Head = at(mgl32.Vec3{2, 1.1, 1}, 70)
	b.setOptions(Options{Seated: true, LeftHanded: true})
	b.play(1)
	b.recentre()
	b.right().Stick, b.c.Hands[view.Left].Primary = mgl32.Vec2{0, 1}, true
	b.play(1)
	b.want("the head", scene.Millis(b.rig().Head.Position), mgl32.Vec3{0, EyeHeight, 0})
	b.wantWalk(0, -walkSpeed)
	last(b, (*pb.Input).GetRumble)
}

func TestATriggerWithNothingToGrabShootsGetsOffOrAttracts(t *testing.T) {
	empty := func(change func(*view.View)) *bench {
		b := newBench(t)
		b.world.Things = nil
		change(&b.world)
		b.move(view.Pose{Position: mgl32.Vec3{0, 1, 0}, Rotation: mgl32.QuatRotate(-math.Pi/4, mgl32.Vec3{1, 0, 0})})
		b.right().Squeeze = 1
		b.play(1)
		b.hold()
		return b
	}
	b := empty(func(v *view.View) { v.Shooting, v.Tick = true, 7 })
	if shots := sent(b, (*pb.Input).GetShoot); len(shots) != 1 || shots[0].SeenTick != 7 || shots[0].Origin.Y != 1000 || shots[0].Direction.Z != -70711 {
		t.Errorf("shot %v", shots)
	}
	b = newBench(t)
	b.world.Things, b.world.Shooting, b.c.Desk, b.right().Grip = nil, true, true, at(mgl32.Vec3{0.3, 1.3, -0.6}, 0)
	b.hold()
	b.want("a desk's muzzle", last(b, (*pb.Input).GetShoot).Muzzle, b.right().Grip.Position)
	b = empty(func(v *view.View) { v.Players[0].Rides = 9 })
	if grab := last(b, (*pb.Input).GetGrab); grab.Thing != 9 {
		t.Errorf("grabbed %v", grab)
	}
	b = empty(func(v *view.View) { v.Players[0].Rides, v.Players[0].Seated = 9, true })
	if grabs := sent(b, (*pb.Input).GetGrab); grabs != nil {
		t.Errorf("a sitter is stood up by %v", grabs)
	}
	b = empty(func(v *view.View) { v.Regions, v.Players[0].Region.Radius = true, 3 })
	b.right().Stick = mgl32.Vec2{0, 1}
	b.play(90)
	pull := last(b, (*pb.Input).GetInfluence)
	b.want("the region's centre", pull.Centre, body.Add(forward))
	b.wait(time.Second)
	if rest := last(b, (*pb.Input).GetInfluence); pull.Strength != 1000 || pull.RadiusMm < 6800 || pull.RadiusMm > 7100 || rest.Strength != 0 {
		t.Errorf("pulled with %v, and rested with %v", pull, rest)
	}
}

func TestARiderFacesTheWayOfTheVehicleAndLooksAroundFreely(t *testing.T) {
	b := newBench(t)
	b.c.Head = at(mgl32.Vec3{1, 1.7, 0}, 120)
	b.play(1)
	b.world.Players[0].Rides, b.world.Players[0].Heading = 9, math.Pi/2
	b.play(9)
	b.want("the gaze", scene.Millis(b.rig().Head.Rotation.Rotate(forward)), mgl32.Vec3{-1, 0, 0})
	b.c.Head, b.c.Hands[view.Left].Stick = at(mgl32.Vec3{1, 1.7, 0}, 30), mgl32.Vec2{0, 1}
	b.play(9)
	b.wantWalk(-walkSpeed, 0)
}

func TestASeatLowersTheEyesUnlessItsPlayerReallySits(t *testing.T) {
	for height, want := range map[float32]float32{1.8: view.SeatedEyeHeight, 1.1: 1.1} {
		b := newBench(t)
		b.c.Head = at(mgl32.Vec3{0, height, 0}, 0)
		b.play(1)
		b.world.Players[0].Rides, b.world.Players[0].Seated = 9, true
		b.play(9)
		b.want("the seated head", scene.Millis(b.rig().Head.Position), mgl32.Vec3{0, want, 0})
		b.world.Players[0].Rides, b.world.Players[0].Seated = 0, false
		b.play(9)
		b.want("the standing head", scene.Millis(b.rig().Head.Position), mgl32.Vec3{0, height, 0})
	}
}

func TestAStickHeldThroughALostConnectionWalksAgain(t *testing.T) {
	b := newBench(t)
	b.c.Hands[view.Left].Stick = mgl32.Vec2{0, 1}
	for _, away := range []bool{false, true, false} {
		b.world.Players[0].Away = away
		b.play(30)
	}
	if walks := sent(b, (*pb.Input).GetWalk); len(walks) != 2 {
		t.Errorf("sent %v, want the same walk twice", walks)
	}
}
