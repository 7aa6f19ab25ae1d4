package worker

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// page stands in for a browser. It keeps the newest of each thing that it is posted.
type page struct {
	t      *testing.T
	events chan *Event
	mu     sync.Mutex
	posted map[string]string
}

func open(t *testing.T, invite string) *page {
	link, err := client.Link(invite)
	if err != nil {
		t.Fatal(err)
	}
	p, done := &page{t: t, events: make(chan *Event, 16), posted: map[string]string{}}, make(chan struct{})
	browser := Browser{Post: p.take, Play: func([]byte) {}, Pause: func() {}, Compute: func(_ context.Context, job []byte) ([]byte, error) { return Compute(job) }}
	go func() {
		defer close(done)
		Run(browser, p.events)
	}()
	t.Cleanup(func() {
		close(p.events)
		<-done
	})
	p.events <- &Event{Open: &Open{Link: link, Kept: "damaged"}}
	return p
}

func (p *page) take(message Fields) {
	p.mu.Lock()
	defer p.mu.Unlock()
	html, _ := message["html"].(Fields)
	for id, tree := range html {
		p.posted[id] = tree.(string)
	}
	if kept, has := message["keep"]; has {
		p.posted["keep"] = kept.(string)
	}
	if status, has := message["status"]; has {
		p.posted["status"] = fmt.Sprint(status)
	}
}

func (p *page) sees(part, text string) {
	p.t.Helper()
	await.Until(p.t, part+" has "+text, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return strings.Contains(p.posted[part], text)
	})
}

func (p *page) act(part, id, value string) {
	p.t.Helper()
	p.sees(part, fmt.Sprintf(`"data-act":%q`, id))
	p.events <- &Event{Act: &struct{ ID, Value string }{id, value}}
}

func (p *page) enter() {
	p.events <- &Event{Enter: new("Zoë")}
	p.sees("status", "phase:room")
}

func start(t *testing.T, config relay.Config) *relay.Relay {
	config.Listen, config.World = "127.0.0.1:0", "arena"
	r, err := relay.Start(context.Background(), config)
	if err == nil {
		t.Cleanup(func() { r.Close() })
		err = r.Ready(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func join(t *testing.T, invite string) *client.Client {
	c, err := client.Join(t.Context(), invite, client.Options{Name: "Ben"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func TestAHostWorksTheRoomFromThePage(t *testing.T) {
	r := start(t, relay.Config{Site: "NYC"})
	ben, p := join(t, r.Invite()), open(t, r.HostInvite())
	p.sees("preview", "Ben")
	p.events <- &Event{Enter: new(" \u200b ")}
	p.sees("status", "Give a name")
	p.sees("choices", "data:image/png;base64,")
	p.act("choices", "look", "")
	p.act("choices", "look/Skin/Very dark", "")
	p.act("choices", "number/look/Hair", "12")
	p.sees("keep", `"appearance":"7 12 `)
	p.enter()
	// A page that has no size yet is still owed its picture.
	p.events <- &Event{Screen: &Screen{Size: mgl32.Vec2{}}, Draw: &Draw{}}
	p.events <- &Event{Draw: &Draw{Head: &pb.Pose{}, Tangent: 1}}

	p.act("cards", "number/balls", "7")
	await.Until(t, "Ben sees the new setting", func() bool {
		var v view.View
		ben.View(&v)
		return slices.ContainsFunc(v.Settings, func(s view.Setting) bool { return s.Name == "balls" && s.Value == 7 })
	})
	p.act("bar", "bar/People", "")
	p.sees("opened", "Ben")
	p.act("opened", "hand", "")
	p.sees("opened", "Hand up:")
	await.Until(t, "Ben sees the chosen look, and a raised hand", func() bool {
		var v view.View
		ben.View(&v)
		return slices.ContainsFunc(v.Players, func(p view.Player) bool { return p.Appearance.Skin == 7 && p.Appearance.Hair == 12 && p.HandRaised })
	})
	p.act("opened", fmt.Sprint("present/", ben.Me()), "")
	p.sees("opened", "presenter")
	await.Until(t, "Ben may invite everyone to look", func() bool {
		return ben.Send(&pb.Input{Action: &pb.Input_Spotlight{Spotlight: new(pb.Spotlight)}}) == nil
	})
	p.act("options", "spotlight/accept", "")
	// A host passes on their guests' link, and not their own.
	p.act("bar", "bar/Invite", "")
	p.sees("menu", fmt.Sprintf("[%q]", client.Links(r.Invite())[0]))
	p.act("tools", "menu", "")
	p.act("menu", "Lock the room", "")
	await.Until(t, "the room is locked", func() bool { return ben.Status().Locked })
	kick := fmt.Sprint("kick/", ben.Me())
	p.act("menu", kick, "")
	p.sees("menu", "Sure?")
	p.act("menu", kick, "")
	await.Until(t, "Ben is out", func() bool { return ben.Err() != nil })
}

func TestAGuestFollowsARoomThatMoves(t *testing.T) {
	from, to := start(t, relay.Config{Site: "NYC"}), start(t, relay.Config{Site: "SJC"})
	p := open(t, from.Invite())
	p.enter()
	if err := from.Forward(to.HostInvite()); err != nil {
		t.Fatal(err)
	}
	link, _ := client.Link(to.Invite())
	p.sees("moved", fmt.Sprintf("%q", link))
	p.sees("pills", "San Jose")
}

func TestAGuestChoosesAnotherSite(t *testing.T) {
	if testing.Short() {
		t.Skip("under the race detector, eight relays cannot keep up with the real clock")
	}
	continent, err := emulate.Start(context.Background(), emulate.Config{World: "arena"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { continent.Close() })
	p := open(t, continent.Relay("NYC").Invite())
	p.enter()
	p.act("tools", "menu", "")
	p.act("menu", "site/Denver", "")
	p.sees("pills", "Denver")
}
