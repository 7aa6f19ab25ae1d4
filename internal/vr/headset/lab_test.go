package headset

import (
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/peer"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

func TestAnExperimentHidesItsConditionsFromAllButTheHostAndNeverARecording(t *testing.T) {
	p := &painter{Headset: &Headset{}}
	p.now.view.Players = []view.Player{{ID: 1, Name: "ana", Recording: true}, {ID: 2, Name: "bo"}}
	p.now.status = client.Status{Model: "relay-held", NeededDelay: time.Second, Conditions: &pb.Conditions{LossPermille: 50, HideMetrics: true, HideNotices: true}}
	for host, want := range map[bool][]string{true: {"Being recorded by ana", "Lab: model relay-held · 5% loss"}, false: {"Being recorded by ana"}} {
		p.now.status.Host = host
		metrics := slices.ContainsFunc(p.tabs(), func(t tab) bool { return t.name == "Metrics" })
		if got := p.now.standing(); !slices.Equal(got, want) || metrics != host || p.now.panel().Late() != host {
			t.Errorf("as host %v: shown %q, late %v and metrics %v", host, got, p.now.panel().Late(), metrics)
		}
	}
}

func TestThePanelGivesConsentToBeingRecorded(t *testing.T) {
	t.Parallel()
	w := wear(t, join(t, host(t, "tag"), "ana"), "")
	s := connect(t, w, &pb.Subscribe{Views: true})
	s.togglePanel()
	s.press(w, "Voice")
	s.press(w, "Yes")
	eventually(t, "the player agrees", func() bool { return w.sees(w).Consents })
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
	w.headset.Enter(room, flier)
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
	s.togglePanel()
	s.press(w, "Metrics")
	s.press(w, "Close")
}
