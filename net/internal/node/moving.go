package node

import (
	"context"
	"errors"

	"github.com/tandem-vr/tandem/net/internal/room"
	"github.com/tandem-vr/tandem/net/internal/store"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// Arrangement returns that of "main" at this relay's last frame.
func (n *Node) Arrangement() (*pb.Arrangement, error) {
	r := n.rooms.Load().byID[wire.MainRoom]
	r.mu.Lock()
	kept := r.room.ShutdownCheckpoint()
	r.mu.Unlock()
	if kept == nil {
		return nil, errors.New("the room has not started yet")
	}
	kept.World = r.world.Load().Bytes()
	simulator := room.Simulator{Decode: r.decodeWorld}
	if _, err := simulator.Do(room.Job{Load: kept}); err != nil {
		return nil, err
	}
	for _, entry := range kept.GetEntries() {
		simulator.State().Step(entry.GetFrame().GetInputs())
	}
	return simulator.State().Arrangement(), nil
}

// Forward gives this relay's guests and hosts in "main" the invite of the room to which it has moved.
func (n *Node) Forward(guest, host string) {
	r := n.rooms.Load().byID[wire.MainRoom]
	r.mu.Lock()
	defer r.unlock()
	if !r.stopped {
		r.room.Forward(n.clock.Now(), guest, host)
	}
}

// saveArrangement stores a checkpoint that fits no rules version, so that a new room starts from its arrangement.
func (n *Node) saveArrangement(ctx context.Context, listing *rpb.Listing, arrangement *pb.Arrangement) error {
	return n.store.Save(ctx, store.Saved, listing.GetId(), &rpb.Checkpoint{Spec: listing.GetSpec(), Last: new(pb.Frame), Arrangement: arrangement})
}
