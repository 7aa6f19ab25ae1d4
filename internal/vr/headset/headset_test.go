package headset

import (
	"encoding/binary"
	"image"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/voice"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

func isRumble(m *pb.ToBridge) bool { return m.GetHaptic().GetDurationMs() == 120 }

func TestOneBridgesButtonRumblesEveryLeftHandAndItsStickWalksForward(t *testing.T) {
	t.Parallel()
	invite := host(t, "park")
	ana, bo := wear(t, join(t, invite, "ana"), ""), wear(t, join(t, invite, "bo"), "")
	sender, early := connect(t, ana, nil), connect(t, bo, nil)
	early.must(&pb.FromBridge{Ping: &pb.ClockPing{Synchronised: true}})
	early.await("the ping is answered", func(m *pb.ToBridge) bool { return m.Pong != nil })

	sender.must(&pb.FromBridge{Input: &pb.Controls{Right: &pb.Controller{Primary: true}}})
	for s, timed := range map[*script]bool{sender: false, early: true} {
		if h := s.await("the rumble comes", isRumble).Haptic; h.Hand != pb.Hand_HAND_LEFT || h.Amplitude != 1 || (h.DueUs != 0) != timed {
			t.Errorf("got %v", h)
		}
	}

	start := ana.sees(ana)
	ahead := mgl32.QuatRotate(start.Heading, up).Rotate(forward)
	sender.set(func(c *pb.Controls) { c.Left.Stick = &pb.Stick{Y: 1} })
	await.Until(t, "bo sees ana walk forward", func() bool { return bo.sees(ana).Position.Sub(start.Position).Dot(ahead) > 0.5 })
	sender.socket.Close()
	await.Until(t, "ana stops", func() bool { return ana.pilot.State().Pace == 0 && !ana.headset.Status().Connected })
}

func TestThePanelIsWorkedByPointingAndOutlivesAChangeOfRoom(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	w := wear(t, join(t, host(t, "tag"), "ana"), dir)
	s := connect(t, w, &pb.Subscribe{Views: true})
	s.await("the stage comes", func(m *pb.ToBridge) bool { return m.GetStage().GetTitle() == w.Stage().Title })
	s.togglePanel()
	for _, tab := range []string{"Players", "Help", "Lab", "Location", "SJC", "Back"} {
		s.press(w, tab)
	}
	await.Until(t, "a site is chosen", func() bool { return len(w.chosen) > 0 })
	if site := <-w.chosen; site != "SJC" {
		t.Errorf("chose %s", site)
	}
	// Inputs keep their order, so any shot would be heard before this rumble is felt.
	if err := w.Send(rumble); err != nil {
		t.Fatal(err)
	}
	if s.await("the rumble comes", isRumble); w.had(view.Sounded) {
		t.Error("a trigger that pressed a button also shot")
	}

	w.enter(t, join(t, host(t, "arena"), "ana"))
	s.await("the new stage comes", func(m *pb.ToBridge) bool { return m.GetStage().GetTitle() == w.Stage().Title })
	before := w.look().Settings[0]
	s.press(w, "Settings")
	s.press(w, before.Label+" +")
	await.Until(t, "the setting changes", func() bool { return w.look().Settings[0].Value == (panel.Number{Setting: before}).Stepped(1) })

	s.set(func(c *pb.Controls) { c.Head.Position.Y = 1.1 })
	s.press(w, "Comfort")
	s.press(w, "Seated")
	s.press(w, "Left")
	await.Until(t, "the seated head is raised", func() bool { return w.pilot.Rig().Head.Position.Y() > 1.6 })
	await.Until(t, "the choices are kept", func() bool { return decodeChoices(keptChoices(dir)) == choices{choicesVersion, true, true, true} })
	s.set(func(c *pb.Controls) { c.Right.Primary = true })
	s.await("the left-handed player's panel closes", func(m *pb.ToBridge) bool {
		return m.Sight != nil && !w.panelOpen() && !slices.ContainsFunc(m.Sight.Overlay.Quads, func(q *pb.Quad) bool { return q.Right == uint32(panelArea.Max.X) })
	})
}

func (w *wearer) panelOpen() bool {
	w.headset.mu.Lock()
	defer w.headset.mu.Unlock()
	return w.headset.panel.open
}

func TestASightHasNameTagsBeaconsAVignetteWhileWalkingAndACutAtATurn(t *testing.T) {
	t.Parallel()
	invite := host(t, "park")
	w, other := wear(t, join(t, invite, "ana"), ""), join(t, invite, "bo")
	s := connect(t, w, &pb.Subscribe{Views: true})
	s.await("bo has a name tag", func(m *pb.ToBridge) bool {
		return slices.ContainsFunc(m.GetSight().GetOverlay().GetQuads(), func(q *pb.Quad) bool { return q.Id == uint32(other.Me()) })
	})
	if err := other.Send(rumble); err != nil {
		t.Fatal(err)
	}
	s.await("bo's rumble raises a beacon in their colour", func(m *pb.ToBridge) bool {
		return slices.ContainsFunc(m.GetSight().GetOverlay().GetProps(), func(p *pb.Prop) bool { return uint8(p.Colour>>16) == w.sees(other).Colour.G })
	})
	still := s.await("all is still", func(m *pb.ToBridge) bool { return m.Sight != nil && !m.Sight.Overlay.Cut }).Sight.Overlay
	if origin := wire.DecodePose(still.Origin); origin.Position.Sub(w.sees(w).Position).Len() > 0.01 || still.Vignette != 0 {
		t.Errorf("standing at %v, got %v", w.sees(w).Position, still)
	}
	s.set(func(c *pb.Controls) { c.Right.Stick = &pb.Stick{X: 1} })
	turned := s.await("the turn comes", func(m *pb.ToBridge) bool {
		return m.Sight != nil && !wire.DecodePose(m.Sight.Overlay.Origin).Rotation.OrientationEqualThreshold(wire.DecodePose(still.Origin).Rotation, 0.01)
	})
	if !turned.Sight.Overlay.Cut {
		t.Error("a snap turn would be glided through")
	}
	s.set(func(c *pb.Controls) { c.Left.Stick = &pb.Stick{Y: -1} })
	s.await("the vignette closes", func(m *pb.ToBridge) bool { return m.GetSight().GetOverlay().GetVignette() > 0.3 })
	s.set(func(c *pb.Controls) { c.Left.Stick = nil })
	s.await("the vignette opens", func(m *pb.ToBridge) bool { return m.Sight != nil && m.Sight.Overlay.Vignette == 0 })
}

func TestPushToTalkCarriesOneBridgesMicrophoneToAnothersSpeakers(t *testing.T) {
	t.Parallel()
	invite := host(t, "tag")
	ana, bo := wear(t, join(t, invite, "ana"), ""), wear(t, join(t, invite, "bo"), "")
	speaker, listener := connect(t, ana, &pb.Subscribe{Views: true, Voice: true}), connect(t, bo, &pb.Subscribe{Voice: true})
	speaker.togglePanel()
	speaker.press(ana, "Voice")
	speaker.press(ana, "Push to talk")
	speaker.await("the microphone is asked for", func(m *pb.ToBridge) bool { return m.GetSight().GetOverlay().GetMicrophone() })
	speaker.set(func(c *pb.Controls) { c.Right.Secondary = true })

	// 20 ms holds a whole number of this tone's cycles, and no effect has it.
	const tone, samples = 2 * math.Pi * 1850 / 48000, 960
	var pcm []byte
	for i := range samples {
		pcm = binary.LittleEndian.AppendUint16(pcm, uint16(int16(12000*math.Sin(tone*float64(i)))))
	}
	go func() {
		for speaker.send(&pb.FromBridge{Audio: &pb.Audio{Pcm: pcm}}) == nil {
			time.Sleep(20 * time.Millisecond)
		}
	}()
	listener.await("the tone is heard", func(m *pb.ToBridge) bool {
		var sin, cos, power float64
		for i, heard := 0, m.GetAudio().GetPcm(); 4*i < len(heard); i++ {
			left := float64(int16(binary.LittleEndian.Uint16(heard[4*i:])))
			sin, cos, power = sin+left*math.Sin(tone*float64(i)), cos+left*math.Cos(tone*float64(i)), power+left*left
		}
		return power > 100*samples && 2*(sin*sin+cos*cos)/samples > 0.7*power
	})

	// The headset is lifted with the button still down.
	speaker.mu.Lock()
	speaker.controls = nil
	speaker.mu.Unlock()
	await.Until(t, "ana stops speaking", func() bool { s := ana.voice.State(); return !s.Speaking && s.Mode == voice.PushToTalk })
	speaker.must(&pb.FromBridge{Subscribe: &pb.Subscribe{}})
	await.Until(t, "the computer's microphone is left muted", func() bool { return ana.voice.State().Mode == voice.Muted })
	speaker.must(&pb.FromBridge{Subscribe: &pb.Subscribe{Voice: true}})
	await.Until(t, "the headset's choice comes back", func() bool { return ana.voice.State().Mode == voice.PushToTalk })
}

func TestAPlayerFeelsOnlyWhatIsMeantForThem(t *testing.T) {
	for _, c := range []struct {
		view.Event
		felt bool
	}{
		{view.Event{Kind: view.Rumbled, Player: 2}, true}, {view.Event{Kind: view.Felt}, true}, {view.Event{Kind: view.Felt, Player: 1}, true},
		{view.Event{Kind: view.Felt, Player: 2}, false}, {view.Event{Kind: view.Sounded, Amplitude: 1}, false},
	} {
		if haptic := hapticFor(1, c.Event); (haptic != nil) != c.felt {
			t.Errorf("%+v gave %v", c.Event, haptic)
		}
	}
}

func TestACrowdsLabelsArePaintedOnceEachAndNeverShareACell(t *testing.T) {
	var l labels
	var all []view.Label
	for i := range 200 {
		all = append(all, view.Label{Text: strings.Repeat("é", i+1), Position: mgl32.Vec3{float32(i) / 4, 0, -1}, Colour: color.NRGBA{A: 255}})
	}
	for _, eye := range []mgl32.Vec3{{}, {50, 0, 0}} {
		painted := 0
		var quads []*pb.Quad
		for range 20 {
			quads = l.quads(all, eye, func(*image.RGBA) { painted++ })
		}
		cells := map[[2]uint32]bool{}
		for _, q := range quads {
			if cells[[2]uint32{q.Left, q.Top}] = true; q.Right-q.Left > cellWidth || q.Bottom > 2048 {
				t.Errorf("%v is outside its cell", q)
			}
		}
		if painted != mostLabels || len(cells) != mostLabels {
			t.Errorf("painted %d, and showed %d", painted, len(cells))
		}
	}
}

func TestChoicesOfTheFirstVersionOpenAndDamagedOnesGiveTheDefaults(t *testing.T) {
	for text, want := range map[string]choices{
		`{"version": 1, "seated": true, "left_handed": true, "vignette": false}`: {1, true, true, false},
		`{"seated": tr`: {Vignette: true},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, choicesFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := decodeChoices(keptChoices(dir)); got != want {
			t.Errorf("%s gave %+v", text, got)
		}
	}
}

func TestHintsNameOnlyButtonsThatTheControllersHave(t *testing.T) {
	for layout, want := range map[pb.Layout][2]string{
		pb.Layout_LAYOUT_UNSPECIFIED: {"X opens the panel", "B"},
		pb.Layout_LAYOUT_INDEX:       {"Left A opens the panel", "Right B"},
		pb.Layout_LAYOUT_SIMPLE:      {"Left Menu opens the panel", ""},
	} {
		p := &painter{now: moment{layout: layout}}
		if got := [2]string{p.menuHint(), p.talkButton()}; got != want {
			t.Errorf("%v: got %q", layout, got)
		}
		for _, row := range p.controls() {
			if row[0] == "" || row[0] == "X" && layout != pb.Layout_LAYOUT_UNSPECIFIED || row[1] == "Turn" && layout == pb.Layout_LAYOUT_SIMPLE {
				t.Errorf("%v lists %q", layout, row)
			}
		}
	}
}
