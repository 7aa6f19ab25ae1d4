package app

import (
	"image"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/sound"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene/view"
)

type clipboardText struct{ text string }

func (c *clipboardText) Read() (string, error)   { return c.text, nil }
func (c *clipboardText) Write(text string) error { c.text = text; return nil }

// user works the real app with no window: they read its text, and press its widgets and keys.
type user struct {
	*app
	t         testing.TB
	clipboard clipboardText
	size      image.Point
	pointer   ui.Point
	// holding is given in every frame.
	holding desk.Intent
}

func newUser(t testing.TB, dir string, options Options) *user {
	u := &user{t: t, size: image.Pt(ui.MinWidth, ui.MinHeight)}
	u.app = newApp(t.Context(), options, dir, &u.clipboard, sound.NewMixer())
	t.Cleanup(u.close)
	u.idle()
	return u
}

// player is a user who has joined a room.
func player(t testing.TB, invite, name string) *user {
	u := newUser(t, "", Options{Invite: invite, Name: name})
	u.until("the room", func() bool { return u.room != nil && u.room.me.ID != 0 })
	return u
}

func (u *user) step(in ui.Input, intent desk.Intent) {
	in.Now, in.Size, in.Pointer = time.Now(), u.size, u.pointer.Mul(u.ui.Scale)
	u.frame(in, &intent)
}

func (u *user) idle() { u.step(ui.Input{}, u.holding) }

func (u *user) until(what string, done func() bool) {
	u.t.Helper()
	defer func() {
		if u.t.Failed() {
			u.t.Log("the screen says:", u.screen())
		}
	}()
	await.Until(u.t, what, func() bool { u.idle(); return done() })
}

func (u *user) screen() string { return strings.Join(u.ui.Texts(), " ") }

func (u *user) sees(words string) {
	u.t.Helper()
	u.until("“"+words+"”", func() bool { return strings.Contains(u.screen(), words) })
}

func (u *user) where(id string) (area ui.Rect) {
	u.t.Helper()
	u.until("the widget "+id, func() (found bool) { area, found = u.ui.Where(id); return found })
	return area
}

func (u *user) click(id string) {
	u.t.Helper()
	u.pointer = u.where(id).Centre()
	u.step(ui.Input{Pressed: true}, desk.Intent{})
}

func (u *user) key(key ebiten.Key) { u.step(ui.Input{Keys: []ebiten.Key{key}}, desk.Intent{}) }

// fill replaces a field's text.
func (u *user) fill(id, text string) {
	u.t.Helper()
	u.click(id)
	u.step(ui.Input{Keys: []ebiten.Key{ebiten.KeyA}, Command: true}, desk.Intent{})
	u.step(ui.Input{Runes: []rune(text)}, desk.Intent{})
}

func (u *user) tap(action desk.Action) {
	var intent desk.Intent
	intent.Buttons[action].Pressed = true
	u.step(ui.Input{}, intent)
}

// aim turns the head to a point, as the mouse would.
func (u *user) aim(at mgl32.Vec3) {
	u.step(ui.Input{}, desk.Intent{Look: turnTo(u.room.play.Camera.Pose, at)})
	u.idle()
}

// turnTo is how far to the right and up a head must turn to face a point.
func turnTo(head view.Pose, at mgl32.Vec3) mgl32.Vec2 {
	want, has := at.Sub(head.Position).Normalize(), head.Rotation.Rotate(forward)
	yaw := math.Atan2(float64(-want[0]), float64(-want[2]))
	return mgl32.Vec2{
		float32(math.Remainder(float64(pilot.Yaw(head.Rotation))-yaw, 2*math.Pi)),
		float32(math.Asin(float64(want[1])) - math.Asin(float64(has[1]))),
	}
}

// aimAtBall returns the ball that a grab would take, once there is one.
func (u *user) aimAtBall() (ball view.ThingID) {
	u.t.Helper()
	u.until("a ball in reach", func() bool {
		if nearest := u.room.view.Thing(u.room.tour.nearestBall()); nearest != nil {
			u.aim(nearest.Position)
		}
		ball = u.room.play.State.Hands[view.Right].Target
		return ball != 0
	})
	return ball
}

func startRelay(t testing.TB, config relay.Config) *relay.Relay {
	t.Helper()
	config.Site, config.Listen = "NYC", "127.0.0.1:0"
	r, err := relay.Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(quietly(r.Close))
	if err := r.Ready(t.Context()); err != nil {
		t.Fatal(err)
	}
	return r
}

// witness is a second player, with no app.
type witness struct {
	*client.Client
	view view.View
}

func newWitness(t *testing.T, invite string) *witness {
	t.Helper()
	c, err := client.Join(t.Context(), invite, client.Options{Name: "ben"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(quietly(c.Close))
	return &witness{Client: c}
}

// find looks at the world now, and returns the named player or one with no ID.
func (w *witness) find(name string) view.Player {
	w.View(&w.view)
	for _, p := range w.view.Players {
		if p.Name == name {
			return p
		}
	}
	return view.Player{}
}
