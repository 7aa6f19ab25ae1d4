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

// speech is the user's microphone, and the page for voices.
type speech struct {
	*visit
	play   *play
	mic    voice.State
	pushed bool
}

// speak works the microphone from the keys.
func (s *speech) speak(in *desk.Intent) {
	v, stored := s.app.voice, &s.app.settings
	s.app.mixer.SetVolume(float32(stored.Volume))
	// While a headset drives, its own button is the one to push.
	if held := in.Held(desk.Talk); held != s.pushed {
		s.pushed = held
		v.Push(held)
	}
	before := s.mic.Problem
	if s.mic = v.State(); s.mic.Problem != before && s.mic.Problem != "" {
		s.notices.Add(s.now, s.mic.Problem, palette.Warn)
	}
	switch muted := s.mic.Mode == voice.Muted; {
	case !s.can.speak:
	case in.Pressed(desk.Mute) && !muted:
		v.SetMode(voice.Muted)
	case (in.Pressed(desk.Mute) || in.Pressed(desk.Talk)) && muted && stored.Voice == settings.VoiceMuted:
		s.play.open(voicePage)
	case in.Pressed(desk.Mute):
		v.SetMode(voice.Mode(index(voiceModes, stored.Voice)))
	}
}

// drawMicrophone shows, at the bottom of an area, whether the player can be heard.
func (s *speech) drawMicrophone(area *ui.Rect) {
	c, state := s.ui, &s.mic
	if !s.can.speak || state.Mode == voice.Muted && s.app.settings.Voice == settings.VoiceMuted {
		return
	}
	line := s.panel().Microphone(state.Microphone(desk.Talk.Name(s.app.gamepad)))
	icon, colour, words := ui.IconMicrophone, line.Colour, line.Text
	if state.Mode == voice.Muted || s.panel().Muted(s.me.ID) {
		icon = ui.IconMuted
	} else if state.Problem != "" {
		icon, words = ui.IconWarning, words+" in the menu"
	}
	pill := area.CutBottom(30)
	area.CutBottom(8)
	pill.W = c.Width(words, ui.Small) + 46
	c.Box(pill, 15, palette.Glass)
	c.Icon(icon, pill.CutLeft(32).Centre().Add(ui.Pt(2, 0)), 14, colour)
	c.Text(pill, words, ui.Small.In(colour))
}

func (s *speech) drawVoice(in *ui.Rect) {
	c, v := s.ui, s.app.voice
	if s.can.act {
		s.drawSpeaking(in)
	}
	if s.mic.Problem != "" {
		callout(c, in, s.mic.Problem, palette.Warn)
	}
	if s.panel().Muted(s.me.ID) {
		callout(c, in, "The host has muted you.", palette.Bad)
	}
	in.CutTop(8)
	section(c, in, "How loud each player is", "")
	others := 0
	for i := range s.view.Players {
		p := &s.view.Players[i]
		if p.ID == s.me.ID {
			continue
		}
		others++
		row, volume := in.CutTop(30), float64(v.Volume(p.ID))
		s.drawName(row.CutLeft(150).Inset(2, 0), p, ui.Body)
		c.Text(row.CutRight(52), fmt.Sprintf("%.0f%%", 100*volume), ui.Small.Righted())
		if c.Slider(fmt.Sprint("volume/", p.ID), row, &volume, ui.Range{Max: 2, Step: 0.05}) {
			v.SetVolume(p.ID, float32(volume))
		}
	}
	if others == 0 {
		c.Text(in.CutTop(20), "Nobody else is here yet.", ui.Small.Sized(13))
	}
}

func (s *speech) drawSpeaking(in *ui.Rect) {
	c, v, stored := s.ui, s.app.voice, &s.app.settings
	section(c, in, "Your microphone", [...]string{
		voice.Muted:      "It is closed, and nobody hears you.",
		voice.PushToTalk: "Players near you hear you while you hold " + desk.Talk.Name(s.app.gamepad) + ".",
		voice.Open:       "Players near you hear you whenever you speak. " + desk.Mute.Name(false) + " mutes it.",
	}[s.mic.Mode])
	if mode := int(s.mic.Mode); c.Segments("voice", in.Row(36, 8), []string{"Muted", "Push to talk", "Open microphone"}, &mode) {
		stored.Voice = voiceModes[mode]
		v.SetMode(voice.Mode(mode))
	}
	devices := append([]string{"The system's default"}, v.Devices()...)
	if stored.Microphone != "" && !slices.Contains(devices, stored.Microphone) {
		devices = append(devices, stored.Microphone)
	}
	if chosen := index(devices, stored.Microphone); c.Stepper("device", labelled(c, in, "Device"), devices, &chosen) {
		stored.Microphone = ""
		if chosen > 0 {
			stored.Microphone = devices[chosen]
		}
		v.SetDevice(stored.Microphone)
	}
	colour := palette.Muted
	if s.mic.Speaking {
		colour = palette.Accent
	}
	c.Meter(labelled(c, in, "Level").Inset(0, 14), s.mic.Level, colour)
	s.drawConsent(in)
}
