package session

import (
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// What an Outlet is told of. The fields of client.Listener explain most of them.
type (
	Early struct {
		Event view.Event
		Due   int64
	}
	Hash   struct{ Tick, Hash uint64 }
	Resync struct{ Reason string }
	Voice  struct {
		Player view.PlayerID
		Packet *pb.Voice
		// Wait is how long it is until the packet is due.
		Wait int64
	}
	Pose struct {
		Player view.PlayerID
		Rig    view.Rig
	}
	Act struct {
		Player         view.PlayerID
		Sequence       uint64
		Kind           string
		Made, Received int64
		Late           bool
	}
	Timings struct {
		Player  view.PlayerID
		Timings *pb.Timings
	}
	// Waiting means that the host has yet to let this player in.
	Waiting struct{}
	// Shared means that the room has taken or ended one of the player's feeds.
	Shared struct{}
	// NeedStage asks the driver to fetch the relay's stage, for Session.SetStage.
	NeedStage struct{}
)
