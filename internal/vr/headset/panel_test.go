package headset

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/voice"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestAHeadsetReadsAndWritesChatAndUnmutesFromAnyTab(t *testing.T) {
	t.Parallel()
	invite := host(t, "tag")
	bo := join(t, invite, "bo")
	if err := bo.Send(&pb.Input{Action: &pb.Input_Chat{Chat: &pb.Chat{Text: "before you came"}}}); err != nil {
		t.Fatal(err)
	}
	await.Until(t, "the line is kept", func() bool { return len(bo.look().Chat) == 1 })
	w := wear(t, join(t, invite, "ana"), "")
	s := connect(t, w, &pb.Subscribe{Views: true})
	s.togglePanel()
	for _, name := range []string{chatTab, "Write", "key/h", "key/i", "Send", "bar/Microphone"} {
		s.press(w, name)
	}
	await.Until(t, "bo has the line", func() bool { chat := bo.look().Chat; return len(chat) == 2 && chat[1].Text == "Hi" })
	await.Until(t, "the microphone opens", func() bool { return w.voice.State().Mode == voice.Open })

	p := &painter{Presenter: &Presenter{visit: new(visit)}}
	p.visit.chat.Follow(panel.Effect{}.Began, bo.look())
	if rows := p.chatRows(); len(rows) != 3 || rows[1].(panel.ChatLine).Text != "Hi" || rows[2].(panel.ChatLine).Name != "bo" {
		t.Errorf("the tab has %v", rows)
	}
}

func TestAPageWithRoomToSpareIsLargerAndNoTextIsCutShortForIt(t *testing.T) {
	height := func(label string, rows int) int {
		p := &painter{Presenter: new(Presenter)}
		p.begin(panelArea)
		space := image.Rect(250, 20, 1000, 600)
		p.paintRows(space, image.Rectangle{}, slices.Repeat([]panel.Row{panel.Buttons{List: []panel.Button{{Label: label}, {Label: label}, {Label: label}}}}, rows))
		if last := p.areas[len(p.areas)-1]; len(p.areas) != 3*rows || !last.In(space) {
			t.Errorf("%d rows have %d buttons, and end at %v", rows, len(p.areas), last.Rectangle)
		}
		return p.areas[0].Dy()
	}
	if few, wordy, many := height("Yes", 2), height("A label that is far too long for the largest type", 1), height("Yes", 8); few < 90 || wordy >= few || many != rowHeight {
		t.Errorf("buttons are %d, %d and %d pixels high", few, wordy, many)
	}
}

func TestANoticeStaysOutOfTheMiddleOfTheView(t *testing.T) {
	for _, pitch := range []float32{-0.9, -0.3, 0, 0.6} {
		head := view.Pose{Position: up, Rotation: mgl32.QuatRotate(1, up).Mul(mgl32.QuatRotate(pitch, across))}
		top := pilot.Within(belowSight(head), view.Pose{Position: up.Mul(panelScale * float32(noticeArea.Dy()) / 2)}).Position
		seen := head.Rotation.Conjugate().Rotate(top.Sub(head.Position))
		if below := math.Atan2(float64(-seen.Y()), float64(-seen.Z())) * 180 / math.Pi; below < 18 || below > 25 {
			t.Errorf("at a pitch of %v, the top of the tallest is %.0f° below the line of sight", pitch, below)
		}
	}
}

func TestAnAimedItemHasOnlyASmallRing(t *testing.T) {
	v := &view.View{Things: []view.Thing{{ID: 9, Position: forward.Mul(2), Radius: 0.45}}}
	var state pilot.State
	state.Rig.Hands[view.Left].Tracked, state.Hands[view.Left].Target = true, 9
	ring := func() float32 {
		return pointers(v, new(view.Player), &state, [2]ray{}, toolHand{side: view.Right}, mgl32.Vec3{})[0].Scale.X
	}
	ball := ring()
	v.Items = []view.Item{{ID: 9, Kind: view.ModelItem}}
	if item := ring(); ball < 0.45 || item > 0.05 {
		t.Errorf("a ball's ring is %v m, and an item's %v m", ball, item)
	}
}
