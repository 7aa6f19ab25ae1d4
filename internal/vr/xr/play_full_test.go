//go:build full && linux

package xr_test

import (
	"image/color"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/dev/xvfb"
	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/vr/headset"
	"github.com/tandem-vr/tandem/internal/vr/xr"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// room has a player in the headset, and another who watches.
type room struct {
	t               *testing.T
	player, watcher *client.Client
	child           *xr.Child
}

func newRoom(t *testing.T, world string) *room {
	t.Setenv("DISPLAY", xvfb.Start(t, 64, 64))
	server, err := relay.Start(t.Context(), relay.Config{Site: "NYC", Listen: "127.0.0.1:0", World: world})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	join := func(name string) *client.Client {
		c, err := client.Join(t.Context(), server.Invite(), client.Options{Name: name, Colour: color.NRGBA{60, 120, 240, 255}})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { c.Close() })
		return c
	}
	r := &room{t: t, player: join("ana"), watcher: join("ben")}
	p, h := pilot.New(r.player), headset.New(headset.Config{})
	t.Cleanup(func() { h.Close(); p.Close() })
	h.Enter(r.player, p, gallery.New(r.player))
	url, err := h.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if r.child, err = xr.Start(t.Context(), url); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.child.Close)
	return r
}

// watch waits until the watcher sees something, and returns the player and the first thing as they then are.
func (r *room) watch(what string, done func(view.Player, view.Thing) bool) (player view.Player, thing view.Thing) {
	r.t.Helper()
	await.Until(r.t, what, func() bool {
		if sentence, running := r.child.Status(); !running {
			r.t.Fatal(sentence)
		}
		var v view.View
		r.watcher.View(&v)
		p := v.Player(r.player.Me())
		if p == nil {
			return false
		}
		player, thing = *p, v.Things[0]
		return done(player, thing)
	})
	return player, thing
}

// still waits until the player has not moved for half a second of ticks.
func (r *room) still() (view.Player, view.Thing) {
	r.t.Helper()
	var last mgl32.Vec3
	var since int64
	return r.watch("the player to stop", func(p view.Player, _ view.Thing) bool {
		if p.Position != last || since == 0 {
			last, since = p.Position, r.watcher.Now()
		}
		return r.watcher.Now()-since > 500_000
	})
}

// holdsYard says whether each eye sees the yard's red sign where it should be, in a shade of red, between sky and grass.
func holdsYard(runtime *testRuntime, red uint8) bool {
	frame := runtime.frame()
	for eye := range 2 {
		sign, beside := frame.RGBAAt(seen(eye, mgl32.Vec3{2, 1.4, -5})), frame.RGBAAt(seen(eye, mgl32.Vec3{1.55, 1.4, -5}))
		grass := frame.RGBAAt(seen(eye, mgl32.Vec3{-1.4, -1.6, -2}))
		if math.Abs(float64(sign.R)-float64(red)) > 6 || sign.G > 60 || beside.B < 128 || grass.G <= max(grass.R, grass.B) {
			return false
		}
	}
	return true
}

func TestFullAHeadsetWalksGrabsThrowsAndFeels(t *testing.T) {
	runtime := newRuntime(t, "opengl stage srgb", unplugged)
	r := newRoom(t, "testdata/yard.toml")
	await.Until(t, "the sentence for no headset", func() bool {
		sentence, _ := r.child.Status()
		return strings.HasPrefix(sentence, "No headset is connected to the test runtime")
	})
	runtime.enter(focused)
	r.watch("the yard in both eyes", func(view.Player, view.Thing) bool { return holdsYard(runtime, 0xc0) })
	runtime.keepFrame("yard")

	runtime.left.stick = mgl32.Vec2{0, 0.4}
	runtime.play()
	r.watch("a walk forward", func(p view.Player, _ view.Thing) bool { return p.Position[2] < 2.8 })
	runtime.left.stick = mgl32.Vec2{}
	runtime.play()
	player, ball := r.still()
	if math.Abs(float64(player.Position[0])) > 0.05 {
		t.Errorf("walking forward led to %v", player.Position)
	}

	runtime.right.at = mgl32.Vec3{ball.Position[0] - player.Position[0], 0.25, -0.3}
	runtime.play()
	r.watch("the hand to point at the ball", func(p view.Player, _ view.Thing) bool { return p.Rig.Hands[view.Right].Position[1] < 0.3 })
	runtime.right.trigger = 1
	runtime.play()
	r.watch("the grab", func(p view.Player, b view.Thing) bool { return slices.Contains(b.Holders, p.ID) })
	runtime.right.velocity = mgl32.Vec3{0, 2, -4}
	runtime.play()
	r.watch("the throw", func(_ view.Player, b view.Thing) bool { return len(b.Holders) == 0 && b.Velocity[2] < -3 })
	runtime.right = hand{at: mgl32.Vec3{0.2, 1.2, -0.4}}
	runtime.play()

	if err := r.watcher.Send(&pb.Input{Action: &pb.Input_Rumble{Rumble: &pb.Rumble{}}}); err != nil {
		t.Fatal(err)
	}
	await.Until(t, "the rumble", func() bool { return strings.Contains(runtime.read("log"), "haptic /user/hand/left 1.0 120000000\n") })
	if log := runtime.read("log"); strings.Contains(log, "right 1.0 120000000") {
		t.Errorf("the right hand rumbled too:\n%s", log)
	}

	runtime.enter(quit)
	await.Until(t, "the bridge to stop", func() bool {
		sentence, running := r.child.Status()
		return !running && sentence == "The OpenXR bridge has stopped."
	})
}

func TestFullLosingFocusSleepAndTheHeadsetKeepTheSeat(t *testing.T) {
	// With no floor and no sRGB on offer, the picture is still from eye height, in linear light.
	runtime := newRuntime(t, "opengl", focused)
	r := newRoom(t, "testdata/yard.toml")
	player, _ := r.watch("the yard in both eyes", func(view.Player, view.Thing) bool { return holdsYard(runtime, 0x86) })
	runtime.left.stick = mgl32.Vec2{0, -0.4}
	for _, state := range []int{unfocused, asleep, lost} {
		runtime.enter(focused)
		r.watch("a walk backward", func(p view.Player, _ view.Thing) bool { return p.Position[2] > player.Position[2]+0.1 })
		runtime.enter(state)
		if player, _ = r.still(); player.Position[2] > 20 {
			t.Fatalf("in state %d, the player walked on to %v", state, player.Position)
		}
	}
	runtime.write("frame", "")
	runtime.enter(focused)
	r.watch("a walk and a picture", func(p view.Player, _ view.Thing) bool {
		return p.Position[2] > player.Position[2]+0.1 && runtime.frame().RGBAAt(160, 0).B > 60
	})
}

func TestFullTheParkIsDrawnInBothEyes(t *testing.T) {
	runtime := newRuntime(t, "opengl stage srgb", focused)
	r := newRoom(t, "park")
	r.watch("a picture", func(view.Player, view.Thing) bool { return runtime.frame().RGBAAt(160, 0).B > 128 })
	r.still()
	runtime.keepFrame("park")
	frame, colours := runtime.frame(), [2]map[color.RGBA]bool{{}, {}}
	for i := range 640 * 300 {
		c := frame.RGBAAt(i%640, i/640)
		colours[i%640/320][color.RGBA{c.R / 32, c.G / 32, c.B / 32, 0}] = true
	}
	// Sky and grass alone have about 30.
	if len(colours[0]) < 80 || len(colours[1]) < 80 {
		t.Errorf("the eyes hold %d and %d colours", len(colours[0]), len(colours[1]))
	}
}

func TestFullWaterMirrorsSceneryInBothEyes(t *testing.T) {
	runtime := newRuntime(t, "opengl stage srgb", focused)
	yard, err := os.ReadFile("testdata/yard.toml")
	if err != nil {
		t.Fatal(err)
	}
	runtime.write("pond.toml", strings.NewReplacer(`"grass"`, `"water"`, "#40a040", "#104060", "[0.6, 0.6, 0.1]", "[1.5, 1.5, 0.1]", "[2, 3, -2]", "[2, 1, -2]").Replace(string(yard)))
	defer runtime.keepFrame("pond")
	newRoom(t, runtime.file("pond.toml")).watch("the red sign's reflection", func(view.Player, view.Thing) bool {
		frame := runtime.frame()
		for eye := range 2 {
			// The eyes are 1.6 m above the water, and the sign is 1 m above it.
			reflection, beside := frame.RGBAAt(seen(eye, mgl32.Vec3{2, -2.6, -5})), frame.RGBAAt(seen(eye, mgl32.Vec3{-2, -2.6, -5}))
			if int(reflection.R) < int(beside.R)+10 || reflection.B >= beside.B {
				return false
			}
		}
		return true
	})
}
