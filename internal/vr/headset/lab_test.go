package headset

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/tools"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/peer"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

func TestAnExperimentHidesItsConditionsFromAllButTheHostAndNeverARecording(t *testing.T) {
	p := &painter{Presenter: &Presenter{visit: &visit{tools: tools.New(nil, nil, nil)}}}
	p.pages.Room = panel.Room{View: &p.now.view, Status: &p.now.status}
	p.now.view.Players = []view.Player{{ID: 1, Name: "ana", Recording: true}, {ID: 2, Name: "bo"}}
	p.now.status = client.Status{Model: "relay-held", NeededDelay: time.Second, Conditions: &pb.Conditions{LossPermille: 50, HideMetrics: true, HideNotices: true}}
	for host, want := range map[bool][]string{true: {"Being recorded by ana", "Lab: model relay-held · 5% loss"}, false: {"Being recorded by ana"}} {
		p.now.status.Host = host
		metrics := slices.ContainsFunc(p.tabs(), func(t tab) bool { return t.name == "Metrics" })
		if got := p.ongoing(); !slices.Equal(got, want) || metrics != host || p.pages.Late() != host {
			t.Errorf("as host %v: shown %q, late %v and metrics %v", host, got, p.pages.Late(), metrics)
		}
	}
}

func TestThePanelGivesConsentToBeingRecorded(t *testing.T) {
	t.Parallel()
	w := wear(t, join(t, host(t, "tag"), "ana"), "")
	s := connect(t, w, &pb.Subscribe{Views: true})
	s.togglePanel()
	s.press(w, "Voice")
	s.press(w, "Recordings of this room may have my voice and video/Yes")
	await.Until(t, "the player agrees", func() bool { return w.sees(w).Consents })
}

func TestAHostMutesKicksLetsInAndLocksFromThePanelAndAGuestCannot(t *testing.T) {
	t.Parallel()
	invite := host(t, "tag")
	w, bo := wear(t, join(t, invite, "ana"), ""), join(t, client.GuestInvite(invite), "bo")
	guest := &painter{Presenter: unworn(t, "").headset.Presenter}
	guest.Enter(bo, w.pilot, w.gallery)
	guest.look(bo)
	for _, tab := range guest.tabs() {
		if tab.name == "Host" || slices.ContainsFunc(tab.rows, func(row panel.Row) bool { p, _ := row.(panel.Person); return p.Buttons != nil }) {
			t.Errorf("a guest has the host's controls under %s", tab.name)
		}
	}

	s := connect(t, w, &pb.Subscribe{Views: true})
	s.togglePanel()
	s.press(w, "Players")
	s.press(w, fmt.Sprint("mute/", bo.Me()))
	await.Until(t, "bo is muted", func() bool { return panel.Room{Status: new(bo.Status())}.Muted(bo.Me()) })
	for range 2 {
		s.press(w, fmt.Sprint("kick/", bo.Me()))
	}
	await.Until(t, "bo is out", func() bool { return bo.Err() != nil })

	// A kick turns on the waiting room.
	entered := make(chan error, 1)
	go func() {
		c, err := client.Join(t.Context(), client.GuestInvite(invite), client.Options{Name: "cy"})
		if err == nil {
			err = c.Close()
		}
		entered <- err
	}()
	await.Until(t, "cy waits", func() bool { return len(w.Status().Waiting) == 1 })
	s.press(w, fmt.Sprint("admit/", w.Status().Waiting[0].ID))
	await.Until(t, "cy is answered", func() bool { return len(entered) > 0 })
	if err := <-entered; err != nil {
		t.Error(err)
	}
	s.press(w, "Host")
	s.press(w, "Lock the room/Yes")
	await.Until(t, "the room is locked", func() bool { return w.Status().Locked })
}

func TestABridgePlaysOverAPeer(t *testing.T) {
	t.Parallel()
	room, err := peer.Start(t.Context(), peer.Config{Listen: "127.0.0.1:0", Name: "ana", Balls: 50})
	if err != nil {
		t.Fatal(err)
	}
	defer room.Close()
	w, flier := unworn(t, ""), pilot.New(room)
	defer flier.Close()
	w.headset.Enter(room, flier, w.gallery)
	s := connect(t, w, &pb.Subscribe{Views: true, Details: true})
	s.set(func(c *pb.Controls) {
		c.Right = &pb.Controller{Aim: wire.EncodePose(pointing(hand, mgl32.Vec3{0, 0, -3})), Trigger: 1, Primary: true}
	})
	s.await("the rumble comes", isRumble)
	s.set(func(c *pb.Controls) { c.Left.Stick = &pb.Stick{X: 1} })
	s.await("the player walks while their region attracts", func(m *pb.ToBridge) bool {
		players := m.GetSight().GetView().GetPlayers()
		return len(players) == 1 && players[0].GetRegion().GetStrength() == 1 && m.Sight.Overlay.Vignette > 0.3
	})
	s.set(func(c *pb.Controls) { c.Right.Trigger, c.Left.Stick = 0, nil })
	s.togglePanel()
	s.press(w, "Lab")
	s.press(w, "Metrics")
	s.press(w, "Close")
}
