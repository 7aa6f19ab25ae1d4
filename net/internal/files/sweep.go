package files

import (
	"context"
	"errors"
	"maps"
	"os"
	"time"

	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// Grace is how long a file stays after nothing names it: one that was just stored waits for its Add, and a deleted one for an undo.
	// The margin is for what happens between sweeps.
	Grace = scene.UndoWindow + 5*time.Minute
	// maxDescription bounds what is read as an item's File, in bytes.
	maxDescription = 1 << 20
	// maxUnnamed bounds the files whose grace runs at once, so that their list fits one value of the store.
	maxUnnamed = 8000
)

// Names is what a room's checkpoints say.
type Names struct {
	Items, Archives []view.Digest
	// Tick is the last that is saved. Seated means that somebody has a seat there, and so may have something to undo.
	Tick   uint64
	Seated bool
}

// Sweep removes each file that has not been named for the grace. It calls read only if the room has any files.
func (r *Room) Sweep(ctx context.Context, read func() (Names, error)) error {
	k := r.keeper
	stored, err := r.refresh(ctx)
	own, ownErr := k.list(r.id)
	if err = errors.Join(err, ownErr); err != nil || len(stored)+len(own) == 0 {
		return err
	}
	names, err := read()
	if err != nil {
		return err
	}
	named, err := r.named(ctx, names)
	if err != nil {
		return err
	}
	if err := r.expire(ctx, stored, named, names); err != nil {
		return err
	}
	// These are a cluster's copies of files that its store does not have. Either another relay swept them, or the store was lost.
	for digest, size := range own {
		if known, listed := stored[digest]; k.Cluster == nil || listed && known == size {
			continue
		} else if named[digest] {
			err = errors.Join(err, k.push(ctx, k.path(r.id, digest), r.id, digest, size))
		} else {
			err = errors.Join(err, r.removeCopy(digest))
		}
	}
	return err
}

func (r *Room) named(ctx context.Context, names Names) (map[view.Digest]bool, error) {
	named, read := map[view.Digest]bool{}, map[view.Digest]bool{}
	for _, digest := range names.Archives {
		named[digest] = true
	}
	for _, digest := range names.Items {
		if read[digest] {
			continue
		}
		named[digest], read[digest] = true, true
		data, err := r.Read(ctx, digest, maxDescription)
		if err != nil && !errors.Is(err, ErrMissing) && !errors.Is(err, ErrTooLarge) {
			return nil, err
		}
		// What cannot be read names nothing.
		file, _ := asset.ReadFile(data)
		for _, blob := range asset.Blobs(file) {
			named[view.AsDigest(blob.GetDigest())] = true
		}
	}
	return named, nil
}

// expire keeps, in the store, when each file was first found unnamed, so that its grace runs on through restarts and at any relay.
func (r *Room) expire(ctx context.Context, stored map[view.Digest]int64, named map[view.Digest]bool, names Names) error {
	r.sweeping.Lock()
	defer r.sweeping.Unlock()
	k, now := r.keeper, &rpb.Since{UnixSeconds: time.Now().Unix(), Tick: names.Tick}
	// An undo is timed in ticks, which stand still while a relay is down and its players wait.
	over := func(at *rpb.Since) bool {
		return now.GetUnixSeconds()-at.GetUnixSeconds() > int64(Grace.Seconds()) && (!names.Seated || now.GetTick() > at.GetTick()+uint64(Grace/scene.Tick))
	}
	var expired []view.Digest
	err := k.Store.Unnamed(ctx, r.id, func(since map[string]*rpb.Since) {
		was := maps.Clone(since)
		clear(since)
		expired = nil
		for digest := range stored {
			at, known := was[digest.String()]
			switch {
			case named[digest]:
			case known && over(at):
				expired = append(expired, digest)
			case known:
				since[digest.String()] = at
			case len(was) < maxUnnamed:
				was[digest.String()], since[digest.String()] = now, now
			}
		}
	})
	for _, digest := range expired {
		if err == nil && k.Cluster != nil {
			err = k.Cluster.RemoveFile(ctx, r.id, digest)
		}
		if err == nil {
			err = r.removeCopy(digest)
		}
	}
	return err
}

func (r *Room) removeCopy(digest view.Digest) error {
	r.keeper.mu.Lock()
	delete(r.sizes, digest)
	delete(r.checked, digest)
	r.keeper.mu.Unlock()
	return os.RemoveAll(r.keeper.path(r.id, digest))
}

// reprieve ends the grace of files that are about to be named again, so that none goes just before its Add.
func (r *Room) reprieve(ctx context.Context, digests []view.Digest) error {
	r.sweeping.Lock()
	defer r.sweeping.Unlock()
	return r.keeper.Store.Unnamed(ctx, r.id, func(since map[string]*rpb.Since) {
		for _, digest := range digests {
			delete(since, digest.String())
		}
	})
}
