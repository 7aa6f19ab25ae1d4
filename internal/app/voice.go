package app

import (
	"slices"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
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
	// Neither of these is stored, so the next room is still entered muted.
	case in.Pressed(desk.Mute) && stored.Voice == settings.VoiceMuted:
		v.SetMode(voice.Open)
	case in.Pressed(desk.Talk) && muted && stored.Voice == settings.VoiceMuted:
		v.SetMode(voice.PushToTalk)
		v.Push(true)
	case in.Pressed(desk.Mute):
		v.SetMode(voice.Mode(index(voiceModes, stored.Voice)))
	}
}

// drawMicrophone shows, at the bottom of an area, whether the player can be heard.
func (s *speech) drawMicrophone(area *ui.Rect) {
	c, state := s.ui, &s.mic
	if !s.can.speak {
		return
	}
	line := s.pages.Microphone(state.Microphone(desk.Talk.Name(s.app.gamepad)))
	icon, colour, words := ui.IconMicrophone, line.Colour, line.Text
	if state.Mode == voice.Muted || s.pages.Muted(s.me.ID) {
		icon = ui.IconMuted
	} else if state.Problem != "" {
		icon, words = ui.IconWarning, words+" in the menu"
	}
	if state.Mode == voice.Muted {
		words += s.play.Either(" · "+desk.Mute.Name(false)+" to unmute", "")
	}
	pill := area.CutBottom(30)
	area.CutBottom(8)
	pill.W = c.Width(words, ui.Small) + 46
	c.Box(pill, 15, palette.Glass)
	c.Icon(icon, pill.CutLeft(32).Centre().Add(ui.Pt(2, 0)), 14, colour)
	c.Text(pill, words, ui.Small.In(colour))
}

func (s *speech) drawVoice(in *ui.Rect) {
	v, mic := s.app.voice, s.mic.Microphone(desk.Talk.Name(s.app.gamepad))
	mic.MuteButton = desk.Mute.Name(false)
	var device []panel.Row
	if s.can.act {
		device = append(device, s.deviceRow())
	}
	s.drawRows(in, s.pages.Speaking(mic, func(mode int) {
		s.app.settings.Voice = voiceModes[mode]
		v.SetMode(voice.Mode(mode))
	}, device...)...)
	in.CutTop(8)
	s.drawRows(in, s.pages.Volumes(v)...)
}

// deviceRow lists the stored microphone even while it is unplugged.
func (s *speech) deviceRow() panel.Choice {
	stored, devices := &s.app.settings.Microphone, append([]string{""}, s.app.voice.Devices()...)
	if !slices.Contains(devices, *stored) {
		devices = append(devices, *stored)
	}
	names := append([]string{"The system's default"}, devices[1:]...)
	return panel.Choice{ID: "device", Label: "Device", Options: names, Chosen: index(devices, *stored), Set: func(i int) {
		*stored = devices[i]
		s.app.voice.SetDevice(*stored)
	}}
}
