package app

import (
	"fmt"
	"slices"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/voice"
)

// voiceModes are the stored names of the modes.
var voiceModes = []string{voice.Muted: settings.VoiceMuted, voice.PushToTalk: settings.VoicePushToTalk, voice.Open: settings.VoiceOpen}

// speak works the microphone from the keys.
func (r *room) speak(in *desk.Intent) {
	v, s := r.app.voice, &r.app.settings
	r.app.mixer.SetVolume(float32(s.Volume))
	// While a headset drives, its own button is the one to push.
	if held := in.Held(desk.Talk); held != r.pushed {
		r.pushed = held
		v.Push(held)
	}
	before := r.speech.Problem
	if r.speech = v.State(); r.speech.Problem != before && r.speech.Problem != "" {
		r.notices.Add(r.now, r.speech.Problem, palette.Warn)
	}
	switch muted := r.speech.Mode == voice.Muted; {
	case r.pilot == nil || r.client == nil:
	case in.Pressed(desk.Mute) && !muted:
		v.SetMode(voice.Muted)
	case (in.Pressed(desk.Mute) || in.Pressed(desk.Talk)) && muted && s.Voice == settings.VoiceMuted:
		r.open(voicePage)
	case in.Pressed(desk.Mute):
		v.SetMode(voice.Mode(index(voiceModes, s.Voice)))
	}
}

// drawMicrophone shows, at the bottom of an area, whether the player can be heard.
func (r *room) drawMicrophone(area *ui.Rect) {
	c, s := r.ui, &r.speech
	if r.pilot == nil || r.client == nil || s.Mode == voice.Muted && r.app.settings.Voice == settings.VoiceMuted {
		return
	}
	line := r.panel().Microphone(s.Microphone(desk.Talk.Name(r.app.gamepad)))
	icon, colour, words := ui.IconMicrophone, line.Colour, line.Text
	if s.Mode == voice.Muted || r.panel().Muted(r.me.ID) {
		icon = ui.IconMuted
	} else if s.Problem != "" {
		icon, words = ui.IconWarning, words+" in the menu"
	}
	pill := area.CutBottom(30)
	area.CutBottom(8)
	pill.W = c.Width(words, ui.Small) + 46
	c.Box(pill, 15, palette.Glass)
	c.Icon(icon, pill.CutLeft(32).Centre().Add(ui.Pt(2, 0)), 14, colour)
	c.Text(pill, words, ui.Small.In(colour))
}

func (r *room) drawVoice(in *ui.Rect) {
	c, v := r.ui, r.app.voice
	if r.pilot != nil {
		r.drawSpeaking(in)
	}
	if r.speech.Problem != "" {
		callout(c, in, r.speech.Problem, palette.Warn)
	}
	if r.panel().Muted(r.me.ID) {
		callout(c, in, "The host has muted you.", palette.Bad)
	}
	in.CutTop(8)
	section(c, in, "How loud each player is", "")
	others := 0
	for i := range r.view.Players {
		p := &r.view.Players[i]
		if p.ID == r.me.ID {
			continue
		}
		others++
		row, volume := in.CutTop(30), float64(v.Volume(p.ID))
		r.drawName(row.CutLeft(150).Inset(2, 0), p, ui.Body)
		c.Text(row.CutRight(52), fmt.Sprintf("%.0f%%", 100*volume), ui.Small.Righted())
		if c.Slider(fmt.Sprint("volume/", p.ID), row, &volume, ui.Range{Max: 2, Step: 0.05}) {
			v.SetVolume(p.ID, float32(volume))
		}
	}
	if others == 0 {
		c.Text(in.CutTop(20), "Nobody else is here yet.", ui.Small.Sized(13))
	}
}

func (r *room) drawSpeaking(in *ui.Rect) {
	c, v, s := r.ui, r.app.voice, &r.app.settings
	section(c, in, "Your microphone", [...]string{
		voice.Muted:      "It is closed, and nobody hears you.",
		voice.PushToTalk: "Players near you hear you while you hold " + desk.Talk.Name(r.app.gamepad) + ".",
		voice.Open:       "Players near you hear you whenever you speak. " + desk.Mute.Name(false) + " mutes it.",
	}[r.speech.Mode])
	if mode := int(r.speech.Mode); c.Segments("voice", in.Row(36, 8), []string{"Muted", "Push to talk", "Open microphone"}, &mode) {
		s.Voice = voiceModes[mode]
		v.SetMode(voice.Mode(mode))
	}
	devices := append([]string{"The system's default"}, v.Devices()...)
	if s.Microphone != "" && !slices.Contains(devices, s.Microphone) {
		devices = append(devices, s.Microphone)
	}
	if chosen := index(devices, s.Microphone); c.Stepper("device", labelled(c, in, "Device"), devices, &chosen) {
		s.Microphone = ""
		if chosen > 0 {
			s.Microphone = devices[chosen]
		}
		v.SetDevice(s.Microphone)
	}
	colour := palette.Muted
	if r.speech.Speaking {
		colour = palette.Accent
	}
	c.Meter(labelled(c, in, "Level").Inset(0, 14), r.speech.Level, colour)
	r.drawConsent(in)
}
