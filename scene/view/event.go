package view

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"
)

// EventKind says which of an event's fields mean something.
type EventKind uint8

// The kinds of event.
const (
	// Joined and Departed: Player, whose name is Text.
	Joined EventKind = iota + 1
	Departed
	// Rumbled: Player sent the haptic broadcast. Everyone feels Side, Amplitude and Duration.
	Rumbled
	// Felt: the world gives Player, or everyone if that is 0, a haptic of Side, Amplitude and Duration.
	Felt
	// Possession: Thing, named Text, now has these Holders.
	Possession
	// Lost: Player's grab of Thing, whose title is Text, lost to Other's, which was made Duration earlier.
	Lost
	// Told: the world tells Player, or everyone if that is 0, the sentence Text.
	Told
	// Said: Player typed Text.
	Said
	// Sounded: the sound named Text came from Position, with Amplitude. One with no Position is heard alike everywhere.
	Sounded
	// Completed: the step Text was finished Duration after its task began, by Holders, of whom Player is the first.
	Completed
	// Tagged: Player's shot hit Other.
	Tagged
	// Added: Player added the item Thing, whose title is Text.
	Added
	// Spotlit: Player invites everyone to look at Position, where Thing is, whose title is Text.
	Spotlit
)

// The names of sounds. A listener ignores any that it does not know.
const (
	// A ball meets something, or a foot. Anything else meets something.
	SoundBounce = "bounce"
	SoundKick   = "kick"
	SoundClank  = "clank"
	SoundSplash = "splash"
	// A detent or a ratchet, and a part or a valve going home.
	SoundDetent = "detent"
	SoundSnap   = "snap"
	SoundShot   = "shot"
	SoundHit    = "hit"
	SoundAlarm  = "alarm"
	// A rider passes a point of a lap.
	SoundBell = "bell"
)

// Event is something that happened in a step.
type Event struct {
	Kind EventKind
	Tick uint64
	// Stamp is the room time, in microseconds, of the input that caused it, or 0 if none did.
	Stamp         int64
	Player, Other PlayerID
	Thing         ThingID
	Holders       []PlayerID
	Text          string
	Position      mgl32.Vec3
	Side          Side
	Amplitude     float32
	Duration      time.Duration
}
