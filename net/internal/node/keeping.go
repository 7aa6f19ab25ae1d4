package node

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/tandem-vr/tandem/net/internal/room"
	"github.com/tandem-vr/tandem/net/internal/store"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	"github.com/tandem-vr/tandem/scene"
)

const (
	// bidWithin is short, because a bid made while the store is electing is never answered.
	bidWithin = 900 * time.Millisecond
	// folderWithin is for a store on a disk, which does answer.
	folderWithin = 30 * time.Second
	loadWithin   = 10 * time.Second
	saveWithin   = 2500 * time.Millisecond
)

// Bid implements room.Outlet.
func (r *runner) Bid(bid room.Bid) {
	if !r.stopped {
		r.running.Go(func() { r.bid(bid) })
	}
}

func (r *runner) bid(bid room.Bid) room.Decision {
	decision := r.decide(bid)
	r.mu.Lock()
	defer r.unlock()
	if !r.stopped {
		r.room.Decided(r.node.clock.Now(), decision)
	}
	if errors.Is(decision.Err, store.ErrNoWorld) {
		r.logger.Error("the room cannot open; restore its world's file from a backup, or close the room", "error", decision.Err)
		r.room.Dismiss(noWorld)
	}
	return decision
}

// decide loads before it bids, so that a term is never won and then wasted.
func (r *runner) decide(bid room.Bid) room.Decision {
	d := room.Decision{Bid: bid}
	within := bidWithin
	if r.node.config.Overlay == nil {
		within = folderWithin
	}
	if bid.Load != nil {
		d.Saved, d.Err = r.load(bid.Load, within)
	}
	if d.Err == nil {
		ctx, cancel := context.WithTimeout(r.ctx, within)
		defer cancel()
		d.Term, d.Won, d.Err = r.node.store.Bid(ctx, r.listing.GetId(), bid.Known, d.Saved.GetLast().GetEpoch(), bid.Arbiter)
	}
	// A cluster's bids fail whenever its store holds an election, which is no fault.
	if r.node.config.Overlay == nil && !errors.Is(d.Err, store.ErrNoWorld) && !errors.Is(d.Err, noMemory) {
		r.noteSave(d.Err)
	}
	return d
}

// load returns a room's world, and its checkpoint if it has one that can be used.
func (r *runner) load(spec *rpb.Spec, probeWithin time.Duration) (*rpb.Checkpoint, error) {
	// A quick read comes first, so that a store that is electing does not cost a long wait.
	probe, cancel := context.WithTimeout(r.ctx, probeWithin)
	defer cancel()
	if _, err := r.node.store.Term(probe, r.listing.GetId()); err != nil {
		return nil, err
	}
	if !r.fit(r.loadedSize.Load()) {
		return nil, noMemory
	}
	if r.listing.GetId() != wire.MainRoom {
		if err := r.node.memory.opening.Acquire(r.ctx, 1); err != nil {
			return nil, err
		}
		defer r.node.memory.opening.Release(1)
	}
	ctx, cancel := context.WithTimeout(r.ctx, loadWithin)
	defer cancel()
	world, err := r.loadWorld(ctx, spec, r.decodeWorld)
	if err != nil {
		return nil, err
	}
	saved, state, err := r.resume(ctx, spec, world)
	if err != nil {
		return nil, err
	}
	saved.World = world.Bytes()
	if r.loadedSize.Store(roomSize(state, saved.GetWorld(), saved.GetState())); !r.fit(r.loadedSize.Load()) {
		// Left to itself, the collector would let the heap double first.
		runtime.GC()
		return nil, noMemory
	}
	return saved, nil
}

// loadWorld gives decode the bytes of a spec's world: those that the room has, or else the store's.
func (r *runner) loadWorld(ctx context.Context, spec *rpb.Spec, decode func([]byte) (*scene.World, error)) (*scene.World, error) {
	if world := r.world.Load(); world != nil && bytes.Equal(store.Digest(world.Bytes()), spec.GetWorldDigest()) {
		return decode(world.Bytes())
	}
	data, err := r.node.store.World(ctx, r.listing.GetId(), spec.GetWorldDigest())
	if err != nil {
		return nil, err
	}
	return decode(data)
}

// Save implements room.Outlet. A checkpoint that is still waiting gives way.
func (r *runner) Save(checkpoint *rpb.Checkpoint) {
	if r.savedInvite.Store(checkpoint.GetRoster().GetInvite()); r.savedInvite.Load() > r.listedInvite.Load() {
		r.node.useNews.Raise()
	}
	select {
	case <-r.saves:
	default:
		r.saving.Add(1)
	}
	r.saves <- checkpoint
}

func (r *runner) save() {
	var unsaved *rpb.Checkpoint
	var retry <-chan time.Time
	for {
		select {
		case unsaved = <-r.saves:
		case <-retry:
			r.saving.Add(1)
		case <-r.ctx.Done():
			return
		}
		err := r.trySave(unsaved)
		if err != nil && r.node.config.Overlay != nil && !r.node.importing.Load() {
			// Play goes on while the cluster's store is down, and must outlast a crash meanwhile. A failure here adds nothing to err.
			_ = r.node.local.Save(r.ctx, store.Shutdown, r.listing.GetId(), unsaved)
		}
		r.saving.Add(-1)
		if retry = nil; err != nil {
			retry = time.After(saveWithin)
		}
		r.noteSave(err)
	}
}

// noteSave keeps the outcome of the room's last write to the store, and logs when that changes.
func (r *runner) noteSave(err error) {
	switch {
	case r.ctx.Err() != nil:
	case err == nil && r.unsaved.Swap(nil) != nil:
		r.logger.Info("saving works again")
	case err != nil && r.unsaved.Swap(&err) == nil:
		r.logger.Error("cannot save the room; trying again", "error", err)
	}
}

// Unsaved returns why some room cannot be saved, or nil if the last save of each succeeded.
func (n *Node) Unsaved() error {
	for _, r := range n.rooms.Load().byID {
		if err := r.unsaved.Load(); err != nil {
			return *err
		}
	}
	return nil
}

func (r *runner) trySave(checkpoint *rpb.Checkpoint) error {
	// A large one is given a microsecond more for each byte.
	ctx, cancel := context.WithTimeout(r.ctx, saveWithin+time.Duration(len(checkpoint.GetState())+len(checkpoint.GetWorld()))*time.Microsecond)
	defer cancel()
	term, err := r.node.store.Term(ctx, r.listing.GetId())
	if err != nil {
		return err
	}
	r.mu.Lock()
	may := !r.stopped && r.room.MaySave(r.node.clock.Now(), term)
	r.unlock()
	if !may {
		return nil
	}
	if digest := checkpoint.GetSpec().GetWorldDigest(); !bytes.Equal(digest, r.savedWorld) {
		if err := r.node.store.SaveWorld(ctx, r.listing.GetId(), checkpoint.GetWorld()); err != nil {
			return err
		}
		r.savedWorld = digest
	}
	if err = r.node.store.Save(ctx, store.Saved, r.listing.GetId(), checkpoint); err == nil {
		r.node.config.Counts.Saves.Add(1)
		r.mu.Lock()
		r.room.Saved(checkpoint)
		r.mu.Unlock()
	}
	return err
}

// saveLocally writes this relay's own copy of the room to its folder as it stops. The
// store may have lost its majority by then, as when all relays stop at once.
func (r *runner) saveLocally() error {
	r.mu.Lock()
	last := r.room.ShutdownCheckpoint()
	r.mu.Unlock()
	if last == nil {
		return nil
	}
	if err := r.node.local.Save(context.Background(), store.Shutdown, r.listing.GetId(), last); err != nil {
		return fmt.Errorf("saving the room %q: %w", r.listing.GetSpec().GetName(), err)
	}
	return nil
}

// loadLocally returns what saveLocally wrote, if the room can go on from that as it is.
func (r *runner) loadLocally() *rpb.Checkpoint {
	kept, err := r.ownCopies(r.ctx)
	if err != nil {
		r.logger.Error("this relay's own copy of the room cannot be used", "error", err)
	}
	if len(kept) == 0 || !fits(kept[0], r.listing.GetSpec()) {
		return nil
	}
	return kept[0]
}

// ownCopies returns what saveLocally wrote, unless the relay was alone then: a cluster numbers its epochs afresh.
func (r *runner) ownCopies(ctx context.Context) ([]*rpb.Checkpoint, error) {
	if r.node.importing.Load() {
		return nil, nil
	}
	return r.node.local.Checkpoints(ctx, store.Shutdown, r.listing.GetId())
}
