package headset

import (
	"context"
	"fmt"
	"image/color"
	"slices"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/sound"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene/view"
)

func host(t *testing.T, world string) string {
	t.Helper()
	r, err := relay.Start(context.Background(), relay.Config{Site: "NYC", Listen: "127.0.0.1:0", World: world})
	if err == nil {
		t.Cleanup(func() { r.Close() })
		err = r.Ready(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return r.HostInvite()
}

// player is a client that remembers its events.
type player struct {
	*client.Client
	mu     sync.Mutex
	events []view.Event
}

func join(t *testing.T, invite, name string) *player {
	t.Helper()
	return joinFrom(machine.Machine{}, t, invite, name)
}

func joinFrom(computer machine.Machine, t *testing.T, invite, name string) *player {
	t.Helper()
	c, err := client.Join(t.Context(), invite, client.Options{Machine: computer, Name: name, Colour: color.NRGBA{R: 0xFF, G: 0x6B + 60*(name[0]%3), B: 0x4D, A: 0xFF}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	p := &player{Client: c}
	c.Listen(client.Listener{Event: func(e view.Event) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.events = append(p.events, e)
	}})
	await.Until(t, name+" is in the room", func() bool { return p.look().Player(c.Me()) != nil })
	return p
}

func (p *player) look() *view.View {
	v := new(view.View)
	p.View(v)
	return v
}

// sees returns another player, as this one sees them.
func (p *player) sees(other interface{ Me() view.PlayerID }) view.Player {
	if found := p.look().Player(other.Me()); found != nil {
		return *found
	}
	return view.Player{}
}

func (p *player) had(kind view.EventKind) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.events, func(e view.Event) bool { return e.Kind == kind })
}

// wearer is a player with a headset, put together as the app does it.
type wearer struct {
	*player
	headset *Headset
	pilot   *pilot.Pilot
	gallery *gallery.Gallery
	voice   *voice.Voice
	url     string
	chosen  chan string
}

func wear(t *testing.T, p *player, dir string) *wearer {
	t.Helper()
	w := unworn(t, dir)
	w.enter(t, p)
	return w
}

// unworn is a headset that listens, but is in no room.
func unworn(t *testing.T, dir string) *wearer {
	t.Helper()
	w := &wearer{voice: voice.New(sound.NewMixer()), chosen: make(chan string, 16)}
	t.Cleanup(w.voice.Close)
	w.headset = New(Config{Dir: dir, Voice: w.voice, Choose: func(site string) { w.chosen <- site }, Sites: func() []string {
		return []string{"NYC", "WAS", "ATL", "CHI", "DFW", "DEN", "LAX", "SJC"}
	}})
	t.Cleanup(func() { w.headset.Close() })
	var err error
	if w.url, err = w.headset.Listen("127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *wearer) enter(t *testing.T, p *player) {
	flier := pilot.New(p)
	t.Cleanup(flier.Close)
	w.player, w.pilot, w.gallery = p, flier, gallery.New(p)
	t.Cleanup(w.gallery.Close)
	w.voice.Enter(p, func() view.Pose { return flier.Rig().Head })
	w.headset.Enter(p, flier, w.gallery)
}

// tracked returns where a point of the world lies in tracking space.
func (w *wearer) tracked(point mgl32.Vec3) mgl32.Vec3 {
	space := w.pilot.State().Space
	return space.Rotation.Conjugate().Rotate(point.Sub(w.sees(w).Position).Sub(space.Position))
}

// nearest returns the thing that is nearest to the player, of those that are picked up.
func (w *wearer) nearest() view.Thing {
	body := w.sees(w).Position
	things := slices.DeleteFunc(w.look().Things, func(t view.Thing) bool { return t.Radius > 0.5 })
	return slices.MinFunc(things, func(a, b view.Thing) int {
		return int(1000 * (a.Position.Sub(body).Len() - b.Position.Sub(body).Len()))
	})
}

// button waits until the panel has a button, and returns its place in tracking space.
func (w *wearer) button(t *testing.T, name string) (at mgl32.Vec3) {
	t.Helper()
	await.Until(t, fmt.Sprintf("the panel has a button %q", name), func() bool {
		w.headset.mu.Lock()
		defer w.headset.mu.Unlock()
		p := &w.headset.panel
		i := slices.IndexFunc(p.areas, func(a area) bool { return a.name == name })
		if i >= 0 {
			at = p.poseAt(middle(p.areas[i].Rectangle)).Position
		}
		return i >= 0 && p.open
	})
	return at
}

// pointing returns the pose of a hand that points at something.
func pointing(from, at mgl32.Vec3) view.Pose { return facing(from, from.Sub(at.Sub(from))) }
