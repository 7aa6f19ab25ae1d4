// Package tally counts what a relay does and drops.
package tally

import "sync/atomic"

// Drop is a reason for which something was discarded.
type Drop uint8

// The reasons.
const (
	PoseThinned Drop = iota
	PoseRate
	StreamBacklog
	VoiceMuted
	VoiceFar
	VoiceRate
	UpdateRate
	RumbleRate
	InputRate
	FetchRate
	DatagramRate
	RequestRate
	RoomMemory
	InputRepeated
	OldEpoch
	Overlay
	drops
)

var dropNames = [drops]string{
	"pose_thinned", "pose_rate", "stream_backlog", "voice_muted", "voice_far", "voice_rate",
	"update_rate", "rumble_rate", "input_rate", "fetch_rate", "datagram_rate", "request_rate", "room_memory", "input_repeated", "old_epoch", "overlay",
}

// Counts are shared by all of a relay's rooms and connections.
type Counts struct {
	Inputs, Clamped, Late, Divergences atomic.Uint64
	Frames, Poses, BytesOut            atomic.Uint64
	Successions, Handovers, Saves      atomic.Uint64
	// OverlayBytes were sent to other relays as datagrams.
	OverlayBytes atomic.Uint64
	// FileBytes of stored files, and VideoBytes of screens and cameras, were sent to clients.
	FileBytes, VideoBytes atomic.Uint64
	// Datagrams were sent to clients, and DatagramsLost of them did not arrive. Fallbacks are the times that they stopped working for one.
	Datagrams, DatagramsLost, Fallbacks atomic.Uint64
	// Guests is how many clients are in its rooms now. OnDatagrams of them use datagrams, and Trials have lately been offered them on trial.
	Guests, OnDatagrams, Trials atomic.Int64
	drops                       [drops]atomic.Uint64
}

// Drop counts n things discarded.
func (c *Counts) Drop(reason Drop, n int) { c.drops[reason].Add(uint64(n)) }

// Drops returns the count for each reason.
func (c *Counts) Drops() map[string]uint64 {
	counts := make(map[string]uint64, drops)
	for reason, name := range dropNames {
		counts[name] = c.drops[reason].Load()
	}
	return counts
}
