package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/room"
	"github.com/tandem-vr/tandem/net/internal/store"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

// importRooms moves the rooms that this relay kept while it was alone into the cluster's store.
// A room leaves the folder only once the store has it, so after a failure this can be run again.
func (n *Node) importRooms(ctx context.Context) error {
	if !n.importing.Load() {
		return nil
	}
	directory, err := n.local.Directory(ctx, nil)
	for _, listing := range directory.GetRooms() {
		if err == nil {
			err = n.importRoom(ctx, listing.GetId(), listing)
		}
		if err == nil {
			_, err = n.local.Directory(ctx, func(d *rpb.Directory) error { return unlist(d, listing.GetId()) })
		}
		if err == nil {
			err = n.local.Forget(ctx, listing.GetId())
		}
	}
	if err == nil {
		err = n.importMain(ctx)
	}
	if err == nil {
		err = n.local.Forget(ctx, wire.MainRoom)
	}
	n.importing.Store(err != nil)
	return err
}

// importRoom lists a room under its own name, or with a number after it if that is taken.
func (n *Node) importRoom(ctx context.Context, from string, listing *rpb.Listing) error {
	has := func(d *rpb.Directory) bool {
		return slices.ContainsFunc(d.GetRooms(), func(l *rpb.Listing) bool { return l.GetId() == listing.GetId() })
	}
	ctx, cancel := context.WithTimeout(ctx, folderWithin)
	defer cancel()
	if err := n.readDirectory(ctx); err != nil || has(n.rooms.Load().directory) {
		return err
	}
	if err := n.copyRoom(ctx, from, listing.GetId(), 0); err != nil {
		return err
	}
	var listed *rpb.Listing
	err := n.editDirectory(ctx, func(d *rpb.Directory) error {
		listed = proto.CloneOf(listing)
		for i := 2; slices.Contains(append(names(d), wire.MainRoom), listed.GetSpec().GetName()); i++ {
			listed.Spec.Name = fmt.Sprintf("%.27s %d", listing.GetSpec().GetName(), i)
		}
		if !has(d) {
			d.Rooms = append(d.Rooms, listed)
		}
		return nil
	})
	if err == nil {
		n.config.Logger.Info("a room has moved into the cluster", "room", listing.GetSpec().GetName(), "as", listed.GetSpec().GetName())
	}
	return err
}

// importMain makes this relay's "main" the cluster's. If people have used that already, both are kept.
func (n *Node) importMain(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, folderWithin)
	defer cancel()
	own, err := n.loneCheckpoints(ctx, wire.MainRoom)
	if err != nil || len(own) == 0 {
		return err
	}
	if err := n.readDirectory(ctx); err != nil {
		return err
	}
	theirs, err := n.store.Checkpoints(ctx, store.Saved, wire.MainRoom)
	if err != nil {
		return err
	}
	// A state that is the same as this relay's was left by an earlier try.
	if len(theirs) > 0 && string(theirs[0].GetState()) != string(own[0].GetState()) {
		id := fmt.Sprintf("%.8x", store.Digest(wire.Encode(own[0].GetLast())))
		return n.importRoom(ctx, wire.MainRoom, &rpb.Listing{Id: id, Spec: own[0].GetSpec(), Key: n.config.Self.Key, HostKey: n.config.Self.HostKey})
	}
	term, err := n.store.Term(ctx, wire.MainRoom)
	if err == nil {
		err = n.copyRoom(ctx, wire.MainRoom, wire.MainRoom, term.GetEpoch())
	}
	if err != nil {
		return err
	}
	// Another relay may be the arbiter of the empty room. A new term makes this one, which loads what was just stored.
	d := n.rooms.Load().byID[wire.MainRoom].bid(room.Bid{Known: term.GetEpoch(), Arbiter: n.config.Self.Name, Load: n.config.Main})
	if !d.Won {
		return cmp.Or(d.Err, errors.New("another relay took the room first"))
	}
	n.config.Logger.Info("a room has moved into the cluster", "room", wire.MainRoom)
	return nil
}

// copyRoom stores a room of the folder in the cluster, with its epochs after the given one.
func (n *Node) copyRoom(ctx context.Context, from, to string, after uint64) error {
	checkpoints, err := n.loneCheckpoints(ctx, from)
	if err == nil {
		err = n.local.CopyWorlds(ctx, from, n.store, to)
	}
	if err == nil {
		// Files may outlast ctx. The next try then finds them there.
		err = n.files.Import(n.ctx, from, to)
	}
	// Checkpoints of one world overwrite each other, so the oldest goes first.
	for _, c := range slices.Backward(checkpoints) {
		if c.Last.Epoch += after; err == nil {
			err = n.store.Save(ctx, store.Saved, to, c)
		}
	}
	return err
}

// loneCheckpoints leaves out those of a room that nobody has been in.
func (n *Node) loneCheckpoints(ctx context.Context, id string) ([]*rpb.Checkpoint, error) {
	saved, err := n.local.Checkpoints(ctx, store.Saved, id)
	last, lastErr := n.local.Checkpoints(ctx, store.Shutdown, id)
	all := slices.DeleteFunc(append(saved, last...), func(c *rpb.Checkpoint) bool { return c.GetLast().GetTick() == 0 && len(c.GetEntries()) == 0 })
	slices.SortStableFunc(all, store.LatestFirst)
	return all, errors.Join(err, lastErr)
}
