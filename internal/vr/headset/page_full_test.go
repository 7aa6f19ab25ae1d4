//go:build full

package headset

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestFullAQuestPairsWalksThrowsFeelsAndTalks(t *testing.T) {
	invite := host(t, "park")
	w, desktop := wear(t, join(t, invite, "quest"), t.TempDir()), join(t, invite, "desktop")
	pairing, err := w.headset.Pair("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	b := startBrowser(t)
	b.Open(pairing.URLs[0])
	b.Fill("#code", strings.Map(func(digit rune) rune { return '0' + (digit+1)%10 }, pairing.Code))
	b.Click("#pair button")
	b.Until(`document.querySelector("#status").textContent.includes("not the pairing code")`)
	b.Screenshot("pairing")
	b.Fill("#code", pairing.Code)
	b.Click("#pair button")
	b.Until(`document.body.dataset.phase === "paired"`)
	b.Screenshot("paired")
	b.EnterVR()
	b.Until(`device.activeSession.frameRate === 72`)

	walkForward(b, w, desktop)
	throwABall(b, w, desktop)

	b.Do("watched.pulses = []")
	if err := desktop.Send(rumble); err != nil {
		t.Fatal(err)
	}
	b.Until(`watched.pulses.some((p) => p.hand === "left" && p.amplitude === 1 && p.milliseconds === 120)`)
	b.Until(`watched.pulses.filter((p) => p.milliseconds === 120).length === 1`)

	liftAndWake(b, w, desktop)
	talk(b, w, desktop)
	b.WantWithinLimits("park")
}

func walkForward(b *browser, w *wearer, desktop *player) {
	start, ahead := w.sees(w).Position, w.pilot.State().Space.Rotation.Rotate(forward)
	b.Do(`left.updateAxes("thumbstick", 0, -0.4)`)
	await.Until(b.t, "the desktop sees the headset walk forward", func() bool { return desktop.sees(w).Position.Sub(start).Dot(ahead) > 0.3 })
	b.Do(`left.updateAxes("thumbstick", 0, 0)`)
}

// grab points at a thing until the player holds it. A stall of the machine drops it, as it should, so it tries again.
func grab(b *browser, w *wearer, id view.ThingID) {
	await.Until(b.t, "the thing is held", func() bool {
		if w.pilot.State().Hands[view.Right].Held == 0 {
			b.Do(`right.updateButtonValue("trigger", 0)`)
			b.Place("right", pointing(hand, w.tracked(w.look().Thing(id).Position)))
			b.Do(`right.updateButtonValue("trigger", 1); await afterFrames(10)`)
		}
		return w.sees(w).Holds[view.Right] == id
	})
}

func throwABall(b *browser, w *wearer, desktop *player) {
	ball := w.nearest()
	b.Place("left", pointing(mgl32.Vec3{-0.2, 1.3, -0.4}, mgl32.Vec3{0, 1.4, -2}))
	b.Place("right", pointing(hand, w.tracked(ball.Position)))
	b.Place("device", pointing(eyes, mgl32.Vec3{0, 1.2, -3}))
	wantParkInStereo(b.t, b.eyes(w, "park"))

	await.Until(b.t, "the desktop sees the ball fly", func() bool {
		grab(b, w, ball.ID)
		b.Place("right", pointing(hand, hand.Add(forward)))
		await.Until(b.t, "the ball is lifted or dropped", func() bool {
			seen := desktop.look().Thing(ball.ID)
			return w.pilot.State().Hands[view.Right].Held == 0 || len(seen.Holders) == 1 && seen.Position.Y() > 1 && seen.Velocity.Len() < 0.5
		})
		ahead := w.pilot.State().Space.Rotation.Rotate(forward)
		b.Run(nil, "void toss([0, 2, -4])")
		for range 400 {
			if seen := desktop.look().Thing(ball.ID); len(seen.Holders) == 0 && seen.Velocity.Dot(ahead) > 2 {
				return true
			}
			time.Sleep(5 * time.Millisecond)
		}
		return false
	})
}

// wantParkInStereo wants sky and grass in each eye, and two pictures that are alike but not the same.
func wantParkInStereo(t *testing.T, picture image.Image) {
	size := picture.Bounds().Dy()
	var sky, grass [2]int
	differ := 0
	for i := range size * size {
		var both [2]color.NRGBA
		for eye := range both {
			c := color.NRGBAModel.Convert(picture.At(eye*size+i%size, i/size)).(color.NRGBA)
			if both[eye] = c; i/size < size/3 && c.B > 180 && c.B > c.R {
				sky[eye]++
			} else if i/size > size/3 && c.G > c.R && c.G > 60 && c.G-30 > c.B {
				grass[eye]++
			}
		}
		if math.Abs(float64(both[0].R)-float64(both[1].R)) > 40 {
			differ++
		}
	}
	if min(sky[0], sky[1], grass[0], grass[1]) < size*size/50 || differ < size*size/200 || differ > size*size/4 {
		t.Errorf("of %d pixels an eye, %v are sky, %v are grass and %d differ", size*size, sky, grass, differ)
	}
}

func liftAndWake(b *browser, w *wearer, desktop *player) {
	for _, state := range []string{"visible-blurred", "hidden"} {
		b.Do(`left.updateAxes("thumbstick", 0.3, 0)`)
		await.Until(b.t, "the player walks", func() bool { return w.pilot.State().Pace > 0 })
		b.Run(nil, fmt.Sprintf("device.updateVisibilityState(%q)", state))
		b.Until(fmt.Sprintf("device.visibilityState === %q", state))
		await.Until(b.t, "the controls are neutral", func() bool { s := w.pilot.State(); return s.Pace == 0 && !s.Headset })
		if seen := desktop.sees(w); seen.ID == 0 || seen.Away {
			b.t.Errorf("a headset that was %s lost its seat", state)
		}
		b.Do(`device.updateVisibilityState("visible")`)
		await.Until(b.t, "the player walks again", func() bool { return w.pilot.State().Pace > 0 })
	}
	b.Do(`left.updateAxes("thumbstick", 0, 0); right.connected = false`)
	await.Until(b.t, "the lost controller is not tracked", func() bool { return !w.pilot.Rig().Hands[view.Right].Tracked })
	b.Do(`right.connected = true`)
}

// talk unmutes on the panel, speaks with Chromium's fake microphone, and hears the room.
func talk(b *browser, w *wearer, desktop *player) {
	packets := make(chan struct{}, 1)
	desktop.Listen(client.Listener{Voice: func(client.VoicePacket) {
		select {
		case packets <- struct{}{}:
		default:
		}
	}})
	b.Tap("left", "x-button")
	b.press(w, "Voice")
	b.press(w, "Push to talk")
	await.Until(b.t, "the mode is push-to-talk", func() bool { return w.voice.State().Mode == voice.PushToTalk })
	if len(packets) > 0 {
		b.t.Error("the desktop heard a player who had not pushed to talk")
	}
	b.Do(`right.updateButtonValue("b-button", 1)`)
	await.Until(b.t, "the desktop hears the headset", func() bool { return len(packets) > 0 })
	b.Do(`right.updateButtonValue("b-button", 0)`)
	b.Until(`watched.loudest > 0.01`)

	if os.Getenv("TANDEM_SCREENSHOTS") != "" {
		for _, tab := range []string{"World", "Chat", "Players", "Voice", "Comfort", "Help", "Lab", "Location"} {
			b.press(w, tab)
			b.eyes(w, "panel-"+strings.ToLower(tab))
		}
	}
}

func TestFullThePageDrawsEveryWorldWithinItsLimitsAndFitsAPart(t *testing.T) {
	var w *wearer
	var b *browser
	for i, world := range scene.Builtin() {
		invite := host(t, world)
		p := join(t, invite, "quest")
		if w == nil {
			w, b = wear(t, p, ""), startBrowser(t)
			b.Open("http" + strings.TrimSuffix(strings.TrimPrefix(w.url, "ws"), "bridge"))
			b.EnterVR()
		} else {
			w.enter(t, p)
		}
		other := join(t, invite, "ana")
		b.Until(fmt.Sprint("watched.stages > ", i))
		b.catchUp(w)
		b.Do("watched.calls = watched.triangles = 0")
		if world == "arena" {
			fillArena(b, w)
			// The region is worked with the trigger.
			b.Place("right", pointing(hand, mgl32.Vec3{0, 0, -5}))
			b.Do(`right.updateButtonValue("trigger", 1)`)
			await.Until(t, "the region attracts", func() bool { return other.sees(w).Region.Strength == 1 })
			b.Do(`right.updateButtonValue("trigger", 0)`)
		}
		for turn := range 5 {
			b.Place("device", view.Pose{Position: eyes, Rotation: mgl32.QuatRotate(float32(turn)*math.Pi/2, up).Mul(mgl32.QuatRotate(-0.15, across))})
		}
		wantDetail(t, b.eyes(w, "world-"+world))
		if world == "hangar" {
			fitAPart(b, w, other)
		}
		b.WantWithinLimits(world)
		if world == "park" {
			w.headset.Enter(crowded{p}, w.pilot, w.gallery)
			b.Until("watched.triangles > 130000")
			b.eyes(w, "crowd")
			b.WantWithinLimits("a crowd")
		}
		other.Close()
		p.Close()
	}
}

// wantDetail wants more in each eye than sky and plain ground would give.
func wantDetail(t *testing.T, picture image.Image) {
	size := picture.Bounds().Dy()
	for eye := range 2 {
		colours := map[[3]uint32]bool{}
		for i := range size * size {
			r, g, b, _ := picture.At(eye*size+i%size, i/size).RGBA()
			colours[[3]uint32{r >> 13, g >> 13, b >> 13}] = true
		}
		if len(colours) < 50 {
			t.Errorf("eye %d has only %d distinct colours", eye, len(colours))
		}
	}
}

// crowded is a room with 256 more players in front of its own: far more triangles than the page may draw.
type crowded struct{ *player }

func (c crowded) View(v *view.View) {
	c.player.View(v)
	me := *v.Player(c.Me())
	for i := range 256 {
		place := mgl32.QuatRotate(me.Heading, up).Rotate(mgl32.Vec3{float32(i%16)*0.6 - 4.5, 0, -3 - float32(i/16)*0.6})
		v.Players = append(v.Players, view.Player{
			ID: view.PlayerID(1000 + i), Name: fmt.Sprint("guest ", i), Position: me.Position.Add(place), Heading: me.Heading + math.Pi,
			Colour: color.NRGBA{R: uint8(i * 70), G: uint8(i * 30), B: uint8(255 - i), A: 255},
		})
	}
}

func fillArena(b *browser, w *wearer) {
	if err := w.Send(&pb.Input{Action: &pb.Input_Setting{Setting: &pb.Setting{Name: "balls", Thousandths: 5000 * 1000}}}); err != nil {
		b.t.Fatal(err)
	}
	b.Until("watched.balls >= 1000")
}

// fitAPart walks to the first part, grabs it by pointing, and carries it to its socket.
func fitAPart(b *browser, w *wearer, other *player) {
	goal := w.look().Board.Goals[0]
	walkTo := func(point mgl32.Vec3, metres float32) {
		await.Until(b.t, "the player has walked there", func() bool {
			way := w.tracked(point)
			if way[1] = 0; way.Len() < metres {
				b.Do(`left.updateAxes("thumbstick", 0, 0)`)
				return true
			}
			b.Place("device", pointing(eyes, eyes.Add(way)))
			b.Do(`left.updateAxes("thumbstick", 0, -0.8)`)
			return false
		})
	}
	await.Until(b.t, "another player sees the first step finished", func() bool {
		// A part that is in its socket is no longer among the things.
		if part := w.look().Thing(goal.Thing); part != nil && w.pilot.State().Hands[view.Right].Held == 0 && !w.had(view.Completed) {
			walkTo(part.Position, 2)
			grab(b, w, goal.Thing)
			walkTo(goal.Position, 2.5)
		}
		// The hand stands back from the socket by as much as it holds the part away.
		held, socket := w.pilot.State().Hands[view.Right], w.tracked(goal.Position)
		b.Place("right", pointing(socket.Add(hand.Sub(socket).Normalize().Mul(max(held.Point.Sub(held.Aim.Position).Len(), 0.01))), socket))
		return slices.ContainsFunc(other.look().Board.Rows, func(r view.Row) bool { return r.Mark == view.Finished })
	})
	b.Do(`right.updateButtonValue("trigger", 0)`)
	b.Until(`watched.pulses.some((p) => p.hand === "right")`)
	b.Place("device", pointing(eyes, w.tracked(goal.Position)))
	b.eyes(w, "hangar-fitted")
	b.Tap("left", "x-button")
	w.button(b.t, "World")
	b.eyes(w, "hangar-panel")
	b.Tap("left", "x-button")
}
