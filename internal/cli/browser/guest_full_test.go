//go:build full

package main

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/dev/chromium"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/model"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

var (
	forward = mgl32.Vec3{0, 0, -1}
	rumble  = &pb.Input{Action: &pb.Input_Rumble{Rumble: &pb.Rumble{}}}
)

// arrive follows the link, sees who is there and checks the microphone.
func arrive(t *testing.T, device chromium.Device) (*room, *chromium.Browser) {
	r, b := openRoom(t, relay.Config{}), chromium.Start(t, device)
	b.Open(r.link)
	b.Sees("The park")
	b.Sees("Ana")
	b.Press("Check the microphone")
	b.Until(`document.querySelector("[role=meter]")?.ariaValueNow > 10`)
	b.Until(`document.querySelector("img.portrait").naturalWidth > 0`)
	b.Fill("#name", guestName)
	b.Screenshot(string(device) + "-door")
	if device != chromium.Quest {
		b.Press("Mute")
	}
	return r, b
}

// turn is how far to the right and up a player must turn to face a point, in radians.
func turn(p view.Player, to mgl32.Vec3) mgl32.Vec2 {
	want, has := to.Sub(p.Position.Add(p.Rig.Head.Position)).Normalize(), p.Rig.Head.Rotation.Rotate(forward)
	return mgl32.Vec2{
		float32(math.Remainder(float64(pilot.Yaw(p.Rig.Head.Rotation))-math.Atan2(float64(-want[0]), float64(-want[2])), 2*math.Pi)),
		float32(math.Asin(float64(want[1])) - math.Asin(float64(has[1]))),
	}
}

// face turns a player towards a point by drags, which are given in radians. The host sees each within lag.
func face(t testing.TB, player func() view.Player, at func() mgl32.Vec3, lag time.Duration, drag func(right, up float32)) {
	await.Until(t, "the guest faces the right way", func() bool {
		by := turn(player(), at())
		if by.Len() < 0.03 {
			return true
		}
		drag(mgl32.Clamp(by[0], -0.6, 0.6), mgl32.Clamp(by[1], -0.6, 0.6))
		time.Sleep(lag)
		return false
	})
}

// lockMouse clicks on the world, and returns a drag by the mouse.
func lockMouse(b *chromium.Browser) (drag func(right, up float32)) {
	x, y := float32(450), float32(300)
	b.Drive("await page.mouse.click(%v, %v)", x, y)
	b.Until("document.pointerLockElement")
	return func(right, up float32) {
		const radiansAPixel = 0.0028
		x, y = x+right/radiansAPixel, y-up/radiansAPixel
		b.Drive("await page.mouse.move(%v, %v)", x, y)
	}
}

func click(b *chromium.Browser) { b.Drive("await page.mouse.down(); await page.mouse.up()") }

// throwFromAScreen aims by a drag, then grabs a ball and throws it by two presses.
func throwFromAScreen(r *room, b *chromium.Browser, name string, drag func(right, up float32), press func()) {
	ball := r.nearestBall()
	aim := func(at mgl32.Vec3) { face(r.t, r.guest, func() mgl32.Vec3 { return at }, 300*time.Millisecond, drag) }
	aim(ball.Position)
	b.Sees(ball.Title)
	wantPark(r.t, b.Picture(name+"-park"))
	soon := func(done func() bool) bool {
		for end := time.Now().Add(5 * time.Second); !done() && time.Now().Before(end); {
			time.Sleep(15 * time.Millisecond)
		}
		return done()
	}
	held, flew := func() bool { return r.guest().Holds[view.Right] == ball.ID }, r.watchFlight(ball.ID)
	// A stall of the machine drops what is held, as it should, so all of this may be tried again.
	await.Until(r.t, "the host sees the guest hold the ball, and then the ball fly", func() bool {
		if !held() {
			aim(r.look().Thing(ball.ID).Position)
			press()
		}
		if !soon(held) {
			return false
		}
		aim(ball.Position.Add(mgl32.Vec3{0, 2, 0}))
		press()
		return soon(flew.Load)
	})
}

// wantPark wants a good part of a picture to be grass.
func wantPark(t testing.TB, picture image.Image) {
	size, grass := picture.Bounds().Size(), 0
	for i := range size.X * size.Y {
		if red, green, blue, _ := picture.At(i%size.X, i/size.X).RGBA(); green > red && green > blue+30<<8 {
			grass++
		}
	}
	if t.Helper(); grass < size.X*size.Y/10 {
		t.Errorf("only %d pixels of %v are grass", grass, size)
	}
}

func (r *room) wantToWalk(start func(), stop func()) {
	from := r.guest()
	start()
	await.Until(r.t, "the host sees the guest walk forward", func() bool {
		return r.guest().Position.Sub(from.Position).Dot(from.Rig.Head.Rotation.Rotate(forward)) > 0.5
	})
	stop()
}

// wantRumble sends one until the guest feels a pulse p that is as described. One that a stall of the machine makes stale is rightly dropped.
func (r *room) wantRumble(b *chromium.Browser, described string) {
	b.Do("watched.pulses = []")
	await.Until(r.t, "the guest feels the host's rumble", func() bool {
		r.check(r.Send(rumble))
		time.Sleep(400 * time.Millisecond)
		return b.Is("watched.pulses.some((p) => " + described + ")")
	})
}

// tour saves a picture of each page of the menu, which must be open.
func tour(b *chromium.Browser, name string) {
	for _, tab := range []string{"World", "Players", "Your look", "Items", "Invite", "Voice", "Controls", "Options", "Lab"} {
		b.Click(fmt.Sprintf("#menu nav button:has-text(%q)", tab))
		b.Until(fmt.Sprintf(`document.querySelector("#menu section").ariaLabel === %q`, tab))
		b.Screenshot(name + "-" + strings.ToLower(tab))
		// A screen reader must have a name for every control.
		b.Until(`[...document.querySelectorAll("button, input, select, a")].every((c) => !c.checkVisibility() || c.ariaLabel || c.labels?.length || c.innerText.trim())`)
	}
}

func TestFullAGuestAtADeskThrowsTalksAndHasTheSameWorld(t *testing.T) {
	r, b := arrive(t, chromium.Desk)
	b.Enter(guestName)
	r.awaitGuest()

	throwFromAScreen(r, b, "desk", lockMouse(b), func() { click(b) })
	r.wantToWalk(func() { b.Drive("await page.keyboard.down('w')") }, func() { b.Drive("await page.keyboard.up('w')") })
	b.Drive("await page.keyboard.press('m')")
	r.talk(b)
	b.Drive("await page.keyboard.press('m')")

	const said = `<img src=x> "hello" 你好`
	b.Drive("await page.keyboard.press('r'); await page.keyboard.press('Enter')")
	r.awaitEvent(view.Rumbled, "")
	b.Until(`document.activeElement.id === "say"`)
	// The first Enter is an input method's, and only accepts its composition.
	b.Drive("await page.keyboard.insertText(%q)", strings.TrimSuffix(said, "你好"))
	b.Drive("await cdp.send('Input.imeSetComposition', {text: 'nihao', selectionStart: 5, selectionEnd: 5})")
	b.Drive(`await cdp.send('Input.dispatchKeyEvent', {type: 'keyDown', key: 'Enter', text: '\r', windowsVirtualKeyCode: 229})`)
	b.Drive("await page.keyboard.insertText('你好'); await page.keyboard.press('Enter')")
	r.awaitEvent(view.Said, said)
	b.Sees(guestName + said)
	b.Until(`document.activeElement.id === "world" && !document.querySelector("#room img, #room b b")`)
	b.Screenshot("desk-chat")

	b.Drive("await page.keyboard.press('h')")
	r.wantSameHash(b)
	tour(b, "desk")
	b.Click("#menu nav button:has-text('Invite')")
	b.Drive("await context.grantPermissions(['clipboard-read', 'clipboard-write'])")
	b.Press("Copy the link")
	b.Sees("Copied.")
	var copied string
	if b.Run(&copied, "navigator.clipboard.readText()"); copied != r.link {
		t.Errorf("the guest copied %s, and the link is %s", copied, r.link)
	}
	b.Drive("await page.keyboard.press('Escape')")
	b.Until(`document.activeElement.id === "world"`)
}

// finger acts on a touch screen. The kind is "Start", "Move" or "End".
func finger(b *chromium.Browser, kind string, at ...mgl32.Vec2) {
	var points []string
	for _, p := range at {
		points = append(points, fmt.Sprintf("{x: %v, y: %v}", p[0], p[1]))
	}
	b.Drive("await cdp.send('Input.dispatchTouchEvent', {type: 'touch%s', touchPoints: [%s]})", kind, strings.Join(points, ","))
}

func middleOf(b *chromium.Browser, selector string) (at mgl32.Vec2) {
	b.Run(&at, fmt.Sprintf("(({x, y, width, height}) => [x + width / 2, y + height / 2])(document.querySelector(%q).getBoundingClientRect())", selector))
	return at
}

func TestFullAGuestOnAPhoneThrowsTalksAndHasTheSameWorld(t *testing.T) {
	r, b := arrive(t, chromium.Phone)
	tap := func(name string) { b.Drive("await page.getByRole('button', {name: %q, exact: true}).tap()", name) }
	tap("Enter")
	r.awaitGuest()
	b.Sees("Grab")
	b.Until(`[...document.querySelectorAll("#bar button")].map((b) => b.getBoundingClientRect()).every((r) => r.left >= 0 && r.right <= innerWidth && r.width >= 44)`)

	throwFromAScreen(r, b, "phone", func(right, up float32) {
		// A browser ignores the first few pixels of a drag, so the finger goes out and then to its place.
		const radiansAPixel = 0.0028 * 1.8
		from := mgl32.Vec2{195, 420}
		finger(b, "Start", from)
		finger(b, "Move", from.Add(mgl32.Vec2{30, 0}))
		finger(b, "Move", from.Add(mgl32.Vec2{right, -up}.Mul(1/radiansAPixel)))
		finger(b, "End")
	}, func() { b.Drive("await page.getByRole('button', {name: /^(Grab|Throw)$/}).tap()") })
	r.wantToWalk(func() { finger(b, "Start", middleOf(b, "#stick").Sub(mgl32.Vec2{0, 50})) }, func() { finger(b, "End") })
	tap("Microphone, Muted")
	r.talk(b)
	b.Drive("await page.getByRole('button', {name: /^Microphone/}).tap()")
	r.wantRumble(b, "p.milliseconds === 120")

	tap("Menu")
	r.wantSameHash(b)
	tour(b, "phone")
	tap("Resume")
	b.WantWithinLimits("a phone")
	b.Drive("await page.setViewportSize({width: 780, height: 390})")
	b.Do("await afterFrames(10)")
	b.Screenshot("phone-sideways")
	b.Until(`["#stick", "#touch"].every((id) => document.querySelector(id).getBoundingClientRect().bottom <= document.querySelector("#bar").getBoundingClientRect().top)`)
}

func TestFullAGuestInAQuestThrowsTalksAndHasTheSameWorld(t *testing.T) {
	r, b := arrive(t, chromium.Quest)
	b.EnterVR()
	r.awaitGuest()
	ball, hand := r.nearestBall(), mgl32.Vec3{0.2, 1.3, -0.3}
	b.Place("device", view.Pose{Position: mgl32.Vec3{0, 1.6, 0}, Rotation: mgl32.QuatIdent()})
	// A stall of the machine drops what is held, as it should, so all of this may be tried again.
	flew := r.watchFlight(ball.ID)
	await.Until(t, "the host sees the ball fly", func() bool {
		p := r.guest()
		way := p.Rig.Head.Rotation.Conjugate().Rotate(r.look().Thing(ball.ID).Position.Sub(p.Position)).Sub(hand)
		b.Place("right", view.Pose{Position: hand, Rotation: mgl32.QuatBetweenVectors(forward, way.Normalize())})
		b.Do(`right.updateButtonValue("trigger", 1); await afterFrames(15)`)
		b.Place("right", view.Pose{Position: hand, Rotation: mgl32.QuatIdent()})
		time.Sleep(time.Second)
		b.Run(nil, "toss([0, 2, -4])")
		time.Sleep(500 * time.Millisecond)
		return flew.Load()
	})
	r.talk(b)
	r.wantRumble(b, `p.hand === "left" && p.amplitude === 1 && p.milliseconds === 120`)
	wantPark(t, b.Eyes("quest-park"))
	if chromium.Screenshots != "" {
		b.Tap("left", "x-button")
		time.Sleep(2 * time.Second)
		b.Eyes("quest-panel")
	}
	b.WantWithinLimits("a Quest")

	b.Run(nil, "device.activeSession.end()")
	b.Press("Menu")
	r.wantSameHash(b)
}

func TestFullAGuestEntersEveryWorldAndEveryModel(t *testing.T) {
	b, worlds, models := chromium.Start(t, chromium.Desk), scene.Builtin(), model.Names()
	for i := range max(len(worlds), len(models)) {
		world := worlds[i%len(worlds)]
		r := openRoom(t, relay.Config{World: world, Model: models[i%len(models)]})
		b.Open(r.link)
		b.Enter(guestName)
		from := r.awaitGuest().Position
		b.Until("watched.calls > 0")
		// The map must be painted while nothing moves, and so nothing changes its pins.
		b.Until(`[...document.querySelectorAll("#map canvas")].every((c) => c.getContext("2d").getImageData(192, 192, 1, 1).data[3] > 0)`)
		b.Screenshot("world-" + world)
		b.Drive("await page.keyboard.down('w')")
		await.Until(t, "the guest walks in "+world, func() bool { return r.guest().Position.Sub(from).Len() > 0.5 })
		b.Drive("await page.keyboard.up('w'); await page.keyboard.press('Escape')")
		b.Press("Leave the room")
		await.Until(t, "the guest has left", func() bool { return r.guest().ID == 0 })
		r.Close()
	}
}

func TestFullAGuestKeepsTheirSeatAndIsToldWhatIsWrong(t *testing.T) {
	r, b := openRoom(t, relay.Config{MaxPlayers: 2}), chromium.Start(t, chromium.Desk)
	p := newProxy(r, nil)
	b.Open(p.link[:len(p.link)-4])
	b.Sees("This link's key does not open the room. Check that you have the whole link")
	b.Screenshot("wrong-key")

	b.Open(p.link)
	b.Drive("await context.clearPermissions(); await context.grantPermissions([])")
	b.Press("Check the microphone")
	b.Sees("You can listen but not speak: the browser was told not to use the microphone. Allow it")

	other := must(client.Join(t.Context(), r.relay.Invite(), client.Options{Name: "Ben"}))
	b.Enter(guestName)
	b.Sees("The room is full: all 2 seats are taken. Press Enter again when someone has left.")
	other.Close()
	r.check(r.SetLocked(true))
	await.Until(t, "the room is locked", func() bool { return r.Status().Locked })
	b.Press("Enter")
	b.Sees("The host has locked this room. Ask the host")
	r.check(r.SetLocked(false))
	r.check(r.SetWaitingRoom(true))
	await.Until(t, "newcomers wait", func() bool { s := r.Status(); return s.WaitingRoom && !s.Locked })
	b.Press("Enter")
	b.Sees("Waiting for the host to let you in")
	b.Screenshot("waiting")
	await.Until(t, "the host sees who waits", func() bool { return len(r.Status().Waiting) == 1 })
	r.check(r.Moderate(r.Status().Waiting[0].ID, pb.Moderation_MODERATION_ADMIT))
	seat := r.awaitGuest().ID
	b.Press("Share")
	b.Press("Show my camera")
	b.Press("Share")
	b.Sees("the browser was told not to use the camera. Allow it")

	// The room is full and newcomers wait, so only the guest's own seat lets them back.
	wantSeat := func(after string) {
		t.Helper()
		b.Until(`document.body.dataset.phase === "room" && !document.querySelector("#notices").textContent.includes("connection is lost")`)
		if r.awaitGuest().ID != seat {
			t.Errorf("the guest lost their seat after %s", after)
		}
	}
	r.check(r.NewInvite())
	b.Until(fmt.Sprintf("!location.href.includes(%q)", client.Key(r.link)))
	b.Drive("await page.reload()")
	wantSeat("a new invite and a reload")

	b.Drive("await cdp.send('Page.setWebLifecycleState', {state: 'frozen'})")
	p.cut()
	await.Until(t, "the guest is away", func() bool { return r.guest().Away })
	b.Drive("await cdp.send('Page.setWebLifecycleState', {state: 'active'})")
	wantSeat("a locked phone")

	p.upgraded.Store(true)
	p.cut()
	b.Sees("Tandem has been upgraded. Reload")
	wantSeat("a change of network")

	r.check(r.Moderate(seat, pb.Moderation_MODERATION_KICK))
	b.Sees("The host has removed you from this room.")

	p.bare.Store(true)
	b.Open(p.link)
	b.Sees("built without its part for browsers. You can open the room in the app")
	var invite string
	if b.Run(&invite, `document.querySelector("#app").href`); !strings.HasPrefix(invite, "tandems://") || must(client.Link(invite)) != p.link {
		t.Errorf("the app would be given %s for %s", invite, p.link)
	}
	b.Drive("await page.addInitScript('HTMLCanvasElement.prototype.getContext = () => null'); await page.reload()")
	b.Sees("This browser has no WebGL 2, which Tandem needs. Try")

	p.mu.Lock()
	defer p.mu.Unlock()
	if slices.ContainsFunc([]string{client.Key(r.link), client.Key(r.Invite()), "https://"}, func(secret string) bool { return strings.Contains(p.logged.String(), secret) }) {
		t.Errorf("a key or a referrer could be logged:\n%s", &p.logged)
	}
}
