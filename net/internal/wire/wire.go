// Package wire holds what a client and its relay must agree on beyond the
// schema: paths, limits and the reasons for which a connection is closed.
package wire

// Protocol is the version that a Hello must name.
const Protocol = 1

// The relay's HTTP paths.
const (
	RoomPath   = "/room"
	RoomsPath  = "/rooms"
	StagePath  = "/stage"
	HealthPath = "/healthz"
)

// VideoQuery, after RoomPath, asks for a connection for video. A proxy that passes WebSockets there passes this one too.
const VideoQuery = "video"

// PlayHeader, on a request for HealthPath, asks only whether players can play, and not whether rooms are saved.
const PlayHeader = "Tandem-Play"

// MainRoom is the room that every relay has.
const MainRoom = "main"

// Limits on what a client sends.
const (
	// MaxMessage is in bytes.
	MaxMessage = 64 << 10
	// MaxName is in characters.
	MaxName = 32
	// SecretSize is in bytes.
	SecretSize = 16
	// MaxVoice is in bytes of Opus.
	MaxVoice = 512
	// MaxUpdate is in bytes.
	MaxUpdate = 8 << 10
)
