package headset

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/voice"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

func (p *painter) talkButton() string { return buttonNames(p.now.layout)[1-p.now.choices.offHand()][1] }

func (p *painter) voiceTab() {
	state, note := p.now.voice, ""
	if state.Speaking {
		note = "Speaking"
	}
	p.heading("Voice", note)
	how := "With push-to-talk, hold " + p.talkButton() + " while you speak."
	if p.talkButton() == "" {
		how = "These controllers have no button for push-to-talk."
	}
	p.paragraph("Others hear you from where you stand. "+how, small, 3)
	p.segments(p.row(), []string{"Muted", "Push-to-talk", "Open microphone"}, int(state.Mode), func(i int) { p.config.Voice.SetMode(voice.Mode(i)) })
	r := p.row()
	p.text(cutLeft(&r, 100), "Level", body)
	r.Min.Y, r.Max.Y = r.Min.Y+20, r.Max.Y-20
	p.box(r, 10, palette.Well)
	p.box(cutLeft(&r, int(float32(r.Dx())*state.Level)), 10, palette.Accent)
	p.paragraph(state.Problem, small.in(palette.Warn), 3)

	agrees := 0
	if me := p.now.view.Player(p.now.me); me != nil && me.Consents {
		agrees = 1
	}
	p.paragraph("May recordings of this room have your voice?", body, 1)
	p.segments(p.row(), []string{"No", "Yes"}, agrees, func(i int) {
		p.ask(panel.Consent(i == 1))
	})
	p.paragraph(p.now.panel().Recorders(), small.in(palette.Warn), 2)
}

func (p *painter) comfortTab() {
	p.heading("Comfort", "")
	choice := func(name string, labels []string, on bool, set func(bool)) {
		r, chosen := p.row(), 0
		if on {
			chosen = 1
		}
		p.text(cutLeft(&r, 260), name, body)
		p.segments(r, labels, chosen, func(i int) {
			set(i == 1)
			p.visit.pilot.SetOptions(p.choices.options())
		})
	}
	choice("Posture", []string{"Standing", "Seated"}, p.now.choices.Seated, func(on bool) { p.choices.Seated = on })
	choice("Main hand", []string{"Right", "Left"}, p.now.choices.LeftHanded, func(on bool) { p.choices.LeftHanded = on })
	choice("Vignette", []string{"Off", "On"}, p.now.choices.Vignette, func(on bool) { p.choices.Vignette = on })
	p.paragraph("The vignette narrows your view while you move. If walking still feels wrong, teleport instead.", small, 3)
	r := p.row()
	p.button(cutLeft(&r, 252), "Recentre", false, func() { p.visit.pilot.Recentre() })
	p.paragraph("Puts you back over your body, facing its way.", small, 2)
}

// controls lists each control that the controllers have, and what it does.
func (p *painter) controls() [][2]string {
	off := p.now.choices.offHand()
	main, sides := 1-off, [2]string{"Left", "Right"}
	rows := [][2]string{
		{sides[off] + " stick", "Walk, or steer what you ride"},
		{sides[main] + " stick sideways", "Turn"},
		{sides[main] + " stick forward", "Aim a teleport; let go to jump"},
		{"Trigger or squeeze", "Grab, nearby or by pointing"},
		{"Let go as you swing", "Throw"},
		{fmt.Sprintf("%s stick, holding", sides[main]), "Move it nearer or farther"},
		{buttonNames(p.now.layout)[main][0], "Rumble everyone"},
		{p.talkButton(), "Push to talk"},
		{buttonNames(p.now.layout)[off][0], "Open or close this panel"},
		{buttonNames(p.now.layout)[off][1], "Wave"},
		{"Squeeze an empty hand", "Point"},
	}
	switch v := &p.now.view; {
	case v.Shooting:
		rows = append(rows, [2]string{"Trigger", "Shoot"})
	case v.Regions:
		rows = append(rows, [2]string{sides[main] + " trigger", "Attract; the stick resizes"}, [2]string{sides[off] + " trigger", "Repel"})
	default:
		rows = append(rows, [2]string{"Trigger, riding", "Get off"})
	}
	if p.now.layout != pb.Layout_LAYOUT_SIMPLE {
		return rows
	}
	rows[3][0] = "Trigger"
	return slices.DeleteFunc(rows, func(row [2]string) bool {
		return row[0] == "" || strings.Contains(row[0], "stick") || strings.HasPrefix(row[0], "Squeeze")
	})
}

func (p *painter) helpTab() {
	p.heading("Controls", "")
	rows := p.controls()
	p.list(len(rows), 44, func(i int, r image.Rectangle) {
		p.text(cutLeft(&r, 320), rows[i][0], body.in(palette.Accent))
		p.text(r, rows[i][1], body)
	})
}
