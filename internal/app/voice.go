package app

import (
	"cmp"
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
	switch {
	case !s.can.speak:
	case in.Pressed(desk.Mute):
		s.toggleMute()
	case in.Pressed(desk.Talk) && s.mic.Mode == voice.Muted && stored.Voice == settings.VoiceMuted:
		v.SetMode(voice.PushToTalk)
		v.Push(true)
	}
}

// toggleMute stores nothing, so a player who enters rooms muted still does.
func (s *speech) toggleMute() {
	mode := voice.Muted
	if s.mic.Mode == voice.Muted {
		mode = cmp.Or(voice.Mode(index(voiceModes, s.app.settings.Voice)), voice.Open)
	}
	s.app.voice.SetMode(mode)
}

func (s *speech) microphone() panel.Microphone {
	m := s.mic.Microphone(desk.Talk.Name(s.app.gamepad))
	m.MuteButton = desk.Mute.Name(s.app.gamepad)
	return m
}

func (s *speech) drawVoice(in *ui.Rect) {
	v, mic := s.app.voice, s.microphone()
	var device []panel.Row
	if s.can.act {
		device = append(device, s.deviceRow(), panel.Toggle{Label: "Cancel the echo of my speakers", On: !s.app.settings.KeepEcho, Set: func(on bool) {
			s.app.settings.KeepEcho = !on
			v.CancelEcho(on)
		}})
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
