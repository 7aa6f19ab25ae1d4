package pilot

import (
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// frame is a 90 Hz headset's.
const frame = time.Second / 90

// The player stands away from the origin, with one ball at hand and one far off to the right.
var (
	body              = mgl32.Vec3{10, 0, 20}
	nearBall, farBall = mgl32.Vec3{0.3, 1.2, -0.4}, mgl32.Vec3{5.3, 1.2, 0.5}
)

// bench is a driver in a room that grants every grab at once, on virtual time.
type bench struct {
	*driver
	t *testing.T
	// c is sent at each frame of play.
	c             Controls
	now, nextTick time.Duration

	world   view.View
	refuses bool
	inputs  []*pb.Input
	poses   int
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t, now: time.Second}
	b.world.Players = []view.Player{{ID: 1, Position: body}}
	b.world.Things = []view.Thing{{ID: 1, Position: body.Add(nearBall), Radius: 0.1, Reach: 8}, {ID: 2, Position: body.Add(farBall), Radius: 0.1, Reach: 8}}
	b.driver, b.nextTick = newDriver(b), b.now
	b.c.Head = at(mgl32.Vec3{0, 1.7, 0}, 0)
	b.move(at(nearBall, 0))
	return b
}

func at(position mgl32.Vec3, degrees float32) view.Pose {
	return view.Pose{Position: position, Rotation: yawed(mgl32.DegToRad(degrees))}
}

func (b *bench) Me() view.PlayerID { return 1 }
func (b *bench) View(v *view.View) { v.Set(&b.world) }
func (b *bench) SendPose(view.Rig) { b.poses++ }

func (b *bench) Send(input *pb.Input) error {
	if err := scene.CheckInput(input); err != nil {
		b.t.Errorf("sent %v: %v", input, err)
	}
	b.inputs = append(b.inputs, input)
	if grab := input.GetGrab(); grab != nil && !b.refuses {
		b.world.Players[0].Holds[grab.Hand-1] = view.ThingID(grab.Thing)
	}
	if release := input.GetRelease(); release != nil {
		b.world.Players[0].Holds[release.Hand-1] = 0
	}
	return nil
}

func (b *bench) right() *Hand { return &b.c.Hands[view.Right] }

func (b *bench) move(to view.Pose) { b.right().Grip, b.right().Aim, b.right().Tracked = to, to, true }

// wait lets time pass with no controls.
func (b *bench) wait(length time.Duration) {
	for b.now += length; b.nextTick <= b.now; b.nextTick += posePeriod {
		b.tick(b.nextTick)
	}
}

// play sends the controls for some frames, with the right hand moving at a velocity.
func (b *bench) play(frames int, velocity ...float32) {
	for range frames {
		b.wait(frame)
		if len(velocity) > 0 {
			pose := b.right().Grip
			pose.Position = pose.Position.Add(mgl32.Vec3(velocity).Mul(float32(frame.Seconds())))
			b.move(pose)
		}
		b.set(b.now, b.c)
	}
}

func (b *bench) hold() {
	b.right().Trigger = 1
	b.play(20)
}

// sent returns the inputs of one kind, such as (*pb.Input).GetWalk.
func sent[T any](b *bench, get func(*pb.Input) *T) (all []*T) {
	for _, input := range b.inputs {
		if action := get(input); action != nil {
			all = append(all, action)
		}
	}
	return all
}

func last[T any](b *bench, get func(*pb.Input) *T) *T {
	b.t.Helper()
	all := sent(b, get)
	if len(all) == 0 {
		b.t.Fatalf("no %T among %v", new(T), b.inputs)
	}
	return all[len(all)-1]
}

func (b *bench) want(what string, got *pb.Millis, want mgl32.Vec3) {
	b.t.Helper()
	if metres := (mgl32.Vec3{float32(got.GetX()), float32(got.GetY()), float32(got.GetZ())}).Mul(0.001); metres.Sub(want).Len() > 0.02 {
		b.t.Errorf("%s is %v, want %v", what, metres, want)
	}
}

func (b *bench) wantWalk(x, z float32) {
	b.t.Helper()
	walk := last(b, (*pb.Input).GetWalk)
	b.want("the walk", &pb.Millis{X: walk.XMmS, Z: walk.ZMmS}, mgl32.Vec3{x, 0, z})
}

func (b *bench) wantThrow(x, y, z float32) {
	b.t.Helper()
	b.want("the throw", last(b, (*pb.Input).GetRelease).Velocity, mgl32.Vec3{x, y, z})
}
