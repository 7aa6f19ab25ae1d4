package app

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/gorilla/websocket"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestWhatOneDoesAtTheDeskReachesAnotherPlayer(t *testing.T) {
	invite := startRelay(t, relay.Config{}).Invite()
	u, ben := player(t, invite, "ana"), newWitness(t, invite)
	u.sees("ben joined")

	ball := u.aimAtBall()
	u.tap(desk.RightHand)
	u.until("the grab", func() bool { return ben.find("ana").Holds[view.Right] == ball })
	from := ben.view.Thing(ball).Position
	u.aim(from.Add(up.Mul(2.5)))
	u.tap(desk.RightHand)
	u.until("the throw", func() bool {
		return ben.find("ana").Holds[view.Right] == 0 && ben.view.Thing(ball).Position.Sub(from).Len() > 3
	})

	u.until("a wave", func() bool {
		u.tap(desk.Wave)
		return ben.find("ana").Rig.Hands[view.Left].Shape == view.Wave
	})

	spot := u.room.me.Position.Add(mgl32.Vec3{3, 0, 1})
	u.aim(spot)
	u.tap(desk.WalkThere)
	u.until("the walk", func() bool { return ben.find("ana").Position.Sub(spot).Len() < 0.6 })

	u.tap(desk.Chat)
	u.step(ui.Input{Runes: []rune("hello there"), Keys: []ebiten.Key{ebiten.KeyEnter}}, desk.Intent{})
	u.sees("ana hello there")
}

func TestRumbleShowsInItsSendersColour(t *testing.T) {
	invite := startRelay(t, relay.Config{}).Invite()
	u, ben := player(t, invite, "ana"), newWitness(t, invite)
	u.until("the flash", func() bool {
		// A machine that stalls skips a stale flash, so it is sent until one is seen.
		_ = ben.Send(&pb.Input{Action: &pb.Input_Rumble{Rumble: &pb.Rumble{}}})
		time.Sleep(100 * time.Millisecond)
		return len(u.room.play.Effects.List) > 0
	})
	colour := ben.find("ben").Colour
	beacon := slices.ContainsFunc(u.room.view.Instances, func(i view.Instance) bool {
		return i.Mesh == view.MeshCylinder && i.Finish == view.Glowing && palette.Fade(i.Colour, 0) == palette.Fade(colour, 0)
	})
	if u.room.play.Effects.Colour != colour || !beacon {
		t.Errorf("the flash is %v, not %v; beacon: %v", u.room.play.Effects.Colour, colour, beacon)
	}
}

func TestMenusAndLostFocusTakeTheControlsFromThePlayer(t *testing.T) {
	u := player(t, startRelay(t, relay.Config{}).Invite(), "ana")
	u.holding.Walk = mgl32.Vec2{0, 1}
	walking := func(want bool) { u.until("the pace", func() bool { return u.room.play.State.Pace > 0 == want }) }
	for _, action := range []desk.Action{desk.Menu, desk.Help} {
		walking(true)
		u.tap(action)
		if walking(false); u.room.play.captures() {
			t.Error("the mouse is captured under a menu")
		}
		u.key(ebiten.KeyEscape)
	}
	walking(true)
	u.focused = false
	if walking(false); u.room.play.captures() {
		t.Error("the mouse is captured by a window with no focus")
	}
}

func TestHostModeratesAndTheGuestCannot(t *testing.T) {
	host := newUser(t, "", Options{})
	host.hostLocally("0")
	host.click("Copy the invite")
	guest := player(t, host.clipboard.text, "ben")
	guest.tap(desk.Menu)
	if guest.sees("2 players"); strings.Contains(guest.screen(), "Kick") {
		t.Error("the invite gave the host's rights away")
	}

	id := string('0' + rune(guest.room.me.ID))
	host.click("Players")
	host.click("host/1")
	guest.until("the pause", func() bool { return guest.room.view.Paused })
	host.click("mute/" + id)
	guest.click("Voice")
	guest.sees("The host has muted you.")
	host.click("kick/" + id)
	host.click("kick/" + id)
	guest.until("the lobby", func() bool { return guest.room == nil })
	guest.sees("host")
}

func TestArenaIsWorkedFromAbove(t *testing.T) {
	invite := startRelay(t, relay.Config{World: "arena"}).Invite()
	u, ben := player(t, invite, "ana"), newWitness(t, invite)
	u.idle()
	spot, radius := mgl32.Vec3{-6, 0, 9}, u.room.play.Region.Radius
	u.pointer, _ = u.room.play.project(spot)
	u.step(ui.Input{}, desk.Intent{Wheel: 2})
	for action, strength := range map[desk.Action]float32{desk.RightHand: 1, desk.WalkThere: -1} {
		u.holding = desk.Intent{}
		u.holding.Buttons[action].Down = true
		u.until("the region", func() bool {
			region := ben.find("ana").Region
			return region.Strength == strength && region.Centre.Sub(spot).Len() < 0.1 && region.Radius > radius*1.2
		})
	}
	u.holding = desk.Intent{}

	gravity := func() float64 {
		ben.find("")
		return ben.view.Settings[slices.IndexFunc(ben.view.Settings, func(s view.Setting) bool { return s.Name == "gravity" })].Value
	}
	u.click("fold")
	u.click("setting/gravity/number")
	u.fill("setting/gravity", "9000")
	u.key(ebiten.KeyEnter)
	u.sees("Gravity must be a number from 0 to")
	u.fill("setting/gravity", "1,6")
	u.key(ebiten.KeyEnter)
	u.until("the setting", func() bool { return gravity() == 1.6 })

	covered := u.room.hud.panels[0].H
	u.click("fold")
	if u.idle(); u.room.hud.panels[0].H > covered/2 {
		t.Errorf("folded, the panel is %v high, and was %v", u.room.hud.panels[0].H, covered)
	}
}

func TestAPlayerSeesThatTheyAreMutedAndTheFirstKeyUnmutesForThisRoomOnly(t *testing.T) {
	u := player(t, startRelay(t, relay.Config{}).Invite(), "ana")
	u.sees("M Muted")
	u.tap(desk.Mute)
	if mode := u.voice.State().Mode; mode != voice.Open || u.room.play.page != noPage || u.settings.Voice != settings.VoiceMuted {
		t.Errorf("the mode is %v, the page %v and the stored mode %q", mode, u.room.play.page, u.settings.Voice)
	}
	u.tap(desk.Mute)
	u.sees("M Muted")
}

func TestTheListOfPlayersShowsWholeNamesAndAnArrowWhatItCovers(t *testing.T) {
	u := player(t, startRelay(t, relay.Config{}).Invite(), "Wilhelmina")
	if u.sees("Wilhelmina (you)"); slices.Contains(u.ui.Texts(), "NYC") {
		t.Errorf("everyone's site is listed in: %s", u.screen())
	}
	list := u.room.hud.panels[1]
	if tip, way, covered := u.room.hud.besidePanel(list.Centre()); !covered || tip.X >= list.X || way.X <= 0 {
		t.Errorf("for a goal behind %v, the arrow is at %v, towards %v", list, tip, way)
	}
	if _, _, covered := u.room.hud.besidePanel(u.ui.Bounds.Centre()); covered {
		t.Error("the middle of the view is covered")
	}
}

func TestWorldsTasksCanBeDoneFromADesk(t *testing.T) {
	takeGoal := func(u *user) view.Goal {
		var goal view.Goal
		u.until("the goal's thing in hand", func() bool {
			if len(u.room.view.Board.Goals) == 0 {
				return false
			}
			goal = u.room.view.Board.Goals[0]
			if thing := u.room.view.Thing(goal.Thing); !u.room.play.Holding() {
				if u.aim(thing.Position); u.room.play.State.Hands[view.Right].Target == goal.Thing {
					u.holding.Walk = mgl32.Vec2{}
					u.tap(desk.RightHand)
				} else {
					u.holding.Walk = mgl32.Vec2{0, 1}
				}
			}
			return u.room.me.Holds[view.Right] == goal.Thing
		})
		return goal
	}
	firstStepDone := func(u *user) bool { return u.room.view.Board.Rows[0].Mark == view.Finished }

	t.Run("a part goes home when the crosshair is on its place", func(t *testing.T) {
		u := player(t, startRelay(t, relay.Config{World: "hangar"}).Invite(), "ana")
		goal := takeGoal(u)
		u.until("the part to snap", func() bool {
			u.aim(goal.Position)
			if u.holding.Walk[1] = 0; goal.Position.Sub(u.room.me.Position).Len() > 2.5 {
				u.holding.Walk[1] = 1
			}
			return firstStepDone(u)
		})
	})
	t.Run("a heavy part goes home with a bot, by what the screen says", func(t *testing.T) {
		invite := startRelay(t, relay.Config{World: "hangar"}).Invite()
		u := player(t, invite, "ana")
		helper, err := bots.Start(t.Context(), bots.Config{Seats: []bots.Seat{{Invite: invite}}})
		if err != nil {
			t.Fatal(err)
		}
		defer helper.Close()
		for step := range 3 {
			thing := func() *view.Thing { return u.room.view.Thing(u.room.view.Board.Goals[0].Thing) }
			u.until("the step's goal", func() bool { return len(u.room.view.Board.Goals) > 0 })
			u.room.play.Pilot.Teleport(mgl32.Vec3{thing().Position.X() + 1.5, 0, thing().Position.Z() + 0.6})
			goal := takeGoal(u)
			u.until("the part to snap", func() bool {
				u.aim(goal.Position)
				if u.holding.Walk[1] = 0; strings.Contains(u.screen(), "Walk nearer") {
					u.holding.Walk[1] = 1
				}
				return u.room.view.Board.Rows[step].Mark == view.Finished
			})
			u.holding = desk.Intent{}
		}
	})
	t.Run("a lever turns with the wheel", func(t *testing.T) {
		u := player(t, startRelay(t, relay.Config{World: "rig"}).Invite(), "ana")
		u.until("the goal", func() bool { return len(u.room.view.Board.Goals) > 0 })
		u.aim(u.room.view.Board.Goals[0].Position)
		u.sees("Walk nearer")
		takeGoal(u)
		u.sees("Turn it")
		u.holding.Wheel = 0.2
		u.until("the lever to turn", func() bool { return firstStepDone(u) })
	})
	t.Run("a bicycle is mounted, ridden and left", func(t *testing.T) {
		u := player(t, startRelay(t, relay.Config{}).Invite(), "ana")
		bicycle := u.room.view.Things[slices.IndexFunc(u.room.view.Things, func(t view.Thing) bool { return strings.HasPrefix(t.Name, "bicycle") })]
		u.room.play.Pilot.Teleport(bicycle.Position.Add(mgl32.Vec3{1.2, -bicycle.Position[1], 0}))
		u.until("the bicycle in reach", func() bool {
			u.aim(bicycle.Position)
			return u.room.view.Thing(u.room.play.State.Hands[view.Right].Target) != nil && u.room.me.Position.Sub(bicycle.Position).Len() < 2
		})
		u.tap(desk.RightHand)
		u.sees("Get off")
		from := u.room.me.Position
		u.holding.Walk = mgl32.Vec2{0, 1}
		u.until("the ride", func() bool { return u.room.me.Position.Sub(from).Len() > 1.5 })
		u.tap(desk.RightHand)
		u.until("getting off", func() bool { return u.room.me.Rides == 0 })
	})
}

func TestWindowMirrorsAHeadsetOnTheBridge(t *testing.T) {
	u := newUser(t, "", Options{Invite: startRelay(t, relay.Config{}).Invite(), Bridge: "127.0.0.1:0"})
	if err := u.serveBridge(); err != nil {
		t.Fatal(err)
	}
	u.until("the room", func() bool { return u.room != nil })
	socket, response, err := websocket.DefaultDialer.Dial(u.link.socket, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	defer socket.Close()
	const lookingUp = `{"input":{"head":{"position":{"y":1.2},"rotation":{"x":0.3827,"w":0.9239}}}}`
	u.until("the headset's view", func() bool {
		if err := socket.WriteMessage(websocket.TextMessage, []byte(lookingUp)); err != nil {
			t.Fatal(err)
		}
		camera := u.room.play.Camera
		return mgl32.Abs(camera.Rotation.Rotate(forward)[1]-0.707) < 0.01 && mgl32.Abs(camera.Position[1]-u.room.me.Position[1]-1.2) < 0.01
	})
	if u.room.play.captures() || !strings.Contains(u.screen(), "This is what it sees") {
		t.Errorf("the window keeps the mouse, or says: %s", u.screen())
	}
}

func TestRumbleIsSummedUpOnlyOnceAllHaveFeltIt(t *testing.T) {
	const tenth = time.Millisecond / 10
	arrivals := []bots.Arrival{{Received: 40 * tenth, Felt: 651 * tenth}, {Received: 385 * tenth}}
	if soon, later := spread(arrivals, 0), spread(arrivals, time.Minute); soon != "On its way…" || !strings.Contains(later, "too late") {
		t.Errorf("one that was not felt got %q, and then %q", soon, later)
	}
	arrivals[1].Felt = 655 * tenth
	if got := spread(arrivals, 0); got != "It arrived over 34.5 ms, and was felt everywhere within 0.4 ms." {
		t.Errorf("got %q", got)
	}
}

func TestHiddenWindowKeepsTheNewestEvents(t *testing.T) {
	e := events{queue: make(chan timedEvent, maxEvents)}
	for tick := range uint64(3 * maxEvents) {
		e.push(timedEvent{Event: view.Event{Tick: tick}})
	}
	var ticks []uint64
	e.drain(func(e timedEvent) { ticks = append(ticks, e.Tick) })
	if len(ticks) != maxEvents || ticks[0] != 2*maxEvents || !slices.IsSorted(ticks) {
		t.Errorf("kept %v", ticks)
	}
}
