// Package settings remembers a user's choices between runs. No fault in its file stops a start.
package settings

import (
	"math/rand/v2"
	"os/user"
	"slices"
	"strings"
	"unicode"
)

// MaxName is the longest name, in letters.
const MaxName = 24

// Colours are those that the lobby offers, as 0xRRGGBB.
var Colours = [...]uint32{0xFF6B6B, 0xFF9F43, 0xFFD93D, 0x7BDC5A, 0x2ED3B7, 0x45B7FF, 0x6C83FF, 0xB57BFF, 0xFF7AC8, 0xF2F4F8}

// The ways to speak.
const (
	VoiceMuted      = "muted"
	VoicePushToTalk = "push-to-talk"
	VoiceOpen       = "open"
)

// The limits of Sensitivity.
const MinSensitivity, MaxSensitivity = 0.2, 3

// Settings are all that is remembered.
type Settings struct {
	Name   string `json:"name"`
	Colour uint32 `json:"colour"`
	// Appearance is as the chooser keeps it, or empty for whichever a room gives.
	Appearance string `json:"appearance"`
	Site       string `json:"site"`
	// World is a built-in world, or else WorldFile.
	World     string `json:"world"`
	WorldFile string `json:"world_file"`
	// HostWorld is likewise the one that Host last ran.
	HostWorld string `json:"host_world"`
	// Port is the one that Host listens on. With 0 it is any free one, and LastPort if that is free.
	Port     int `json:"port"`
	LastPort int `json:"last_port"`
	// Address is Host's public one, and Local keeps its room on loopback.
	Address string `json:"address"`
	Local   bool   `json:"local"`
	// DelayMs is that of Host's room, or 0 for auto, and Size is its number of seats.
	DelayMs int `json:"delay_ms"`
	Size    int `json:"size"`

	Width      int  `json:"width"`
	Height     int  `json:"height"`
	Fullscreen bool `json:"fullscreen"`

	ThirdPerson bool    `json:"third_person"`
	Plots       bool    `json:"plots"`
	Sensitivity float64 `json:"sensitivity"`
	InvertLook  bool    `json:"invert_look"`
	// Toured is set once the prompts of Try it have been finished or skipped.
	Toured bool `json:"toured"`

	Volume     float64 `json:"volume"`
	Voice      string  `json:"voice"`
	Microphone string  `json:"microphone"`
	// KeepEcho turns echo cancellation off.
	KeepEcho bool `json:"keep_echo"`
}

// Default is what a new user has.
func Default() Settings {
	name := ""
	if u, err := user.Current(); err == nil && u.Username != "root" {
		// On Windows the name follows a domain.
		name = CleanName(u.Username[strings.LastIndexByte(u.Username, '\\')+1:])
	}
	if name == "" {
		name = "Player"
	}
	return Settings{
		Name: name, Colour: Colours[rand.IntN(len(Colours)-1)], Site: "NYC", World: "park", Port: 7650, DelayMs: 65, Size: 32,
		Width: 1280, Height: 720, Sensitivity: 1, Volume: 0.8, Voice: VoiceMuted,
	}
}

// CleanName makes text fit to be a name. The result may be empty.
func CleanName(text string) string {
	letters := []rune(strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Zs, r):
			return ' '
		case r == unicode.ReplacementChar || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !joins(r):
			return -1
		}
		return r
	}, text)))
	// A cut goes back to before a letter whose accents or joined emoji it would part.
	n := min(len(letters), MaxName)
	for n > 0 && n < len(letters) && (joins(letters[n-1]) || joins(letters[n]) || unicode.In(letters[n], unicode.M, unicode.Sk)) {
		n--
	}
	if !slices.ContainsFunc(letters[:n], func(r rune) bool { return r != ' ' && !joins(r) }) {
		return ""
	}
	return strings.TrimSpace(string(letters[:n]))
}

// joins says whether an unseen character is part of a spelling: a joiner in Persian or an emoji, or a tag in a flag.
func joins(r rune) bool { return unicode.Is(unicode.Join_Control, r) || 0xE0020 <= r && r <= 0xE007F }

// mend replaces each value that cannot be used with its default.
func (s *Settings) mend(d Settings) {
	if s.Name = CleanName(s.Name); s.Name == "" {
		s.Name = d.Name
	}
	if s.Colour > 0xFFFFFF {
		s.Colour = d.Colour
	}
	if s.World == "" {
		s.World = d.World
	}
	if s.Port < 0 || s.Port > 65535 {
		s.Port = d.Port
	}
	if min(s.Width, s.Height) < 300 || max(s.Width, s.Height) > 8192 {
		s.Width, s.Height = d.Width, d.Height
	}
	if s.Sensitivity < MinSensitivity || s.Sensitivity > MaxSensitivity {
		s.Sensitivity = d.Sensitivity
	}
	if s.Volume < 0 || s.Volume > 1 {
		s.Volume = d.Volume
	}
	if s.Voice != VoicePushToTalk && s.Voice != VoiceOpen {
		s.Voice = VoiceMuted
	}
}
