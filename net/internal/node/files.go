package node

import (
	"context"
	"errors"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/files"
	"github.com/tandem-vr/tandem/net/internal/room"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// An arbiter sweeps its rooms' files every sweepFilesEvery, and each relay those of all rooms every sweepAllEvery.
const sweepFilesEvery, sweepAllEvery = time.Minute, 10 * time.Minute

// Visit is how a client that is in a room reaches its files and its video.
type Visit struct {
	room.Transfer
	Files *files.Room
	Video *Video
}

// Visit finds the client of a secret. Any of the room's keys will do, since the room itself judged it on entering.
func (n *Node) Visit(ctx context.Context, name, key string, secret []byte) (v Visit, refusal *wire.Refusal) {
	r, _, refusal := n.find(ctx, name, key, "")
	if refusal != nil {
		return v, refusal
	}
	r.mu.Lock()
	defer r.unlock()
	v.Files, v.Video = r.files, r.video
	v.Transfer, refusal = r.room.Transfer(n.clock.Now(), secret)
	return v, refusal
}

// archive stores what the rules want to be rid of, and only then has the arbiter say so. After a failure they offer it again.
func (r *runner) archive() {
	for failing := false; ; {
		select {
		case made := <-r.archives:
			_, err := r.files.Put(r.ctx, made.File, true)
			if err == nil {
				r.mu.Lock()
				r.room.Archived(r.node.clock.Now(), made)
				r.unlock()
			} else if !failing && r.ctx.Err() == nil {
				r.logger.Error("cannot store the room's ink and chat as a file; trying again", "error", err)
			}
			failing = err != nil
		case <-r.ctx.Done():
			return
		}
	}
}

func (n *Node) sweepFiles() {
	var sweptAll time.Time
	for wait := time.Duration(0); clock.Sleep(n.ctx, wait); {
		rs := n.rooms.Load()
		if wait = sweepEvery; rs.directory == nil || n.importing.Load() {
			continue
		}
		all := time.Since(sweptAll) >= sweepAllEvery
		if wait = sweepFilesEvery; all {
			sweptAll = time.Now()
		}
		for _, r := range rs.byID {
			// A room that cannot be saved may name more than its checkpoints do.
			if r.unsaved.Load() != nil || !all && !r.sealing.Load() {
				continue
			}
			if err := r.files.Sweep(r.ctx, r.namedFiles); err != nil && r.ctx.Err() == nil {
				r.logger.Warn("cannot look for files that are no longer needed", "error", err)
			}
		}
		for _, id := range n.files.Strays() {
			// These are copies for a room that was closed while this relay was down. A lone relay's would be the only ones.
			if n.config.Overlay != nil {
				_ = n.files.Forget(id)
			}
		}
	}
}

// namedFiles returns all that a checkpoint names from which the room could go on. It has one for each world that it has had.
func (r *runner) namedFiles() (names files.Names, err error) {
	ctx, cancel := context.WithTimeout(r.ctx, folderWithin)
	defer cancel()
	all, err := r.checkpoints(ctx)
	if len(all) > 0 {
		names.Tick, names.Seated = all[0].GetLast().GetTick(), len(all[0].GetRoster().GetSeats()) > 0
	}
	worlds := map[string]bool{}
	for _, c := range all {
		if worlds[c.GetSpec().GetWorld()] {
			continue
		}
		worlds[c.GetSpec().GetWorld()] = true
		items, archives := scene.StoredFiles(c.GetArrangement())
		for _, entry := range c.GetEntries() {
			for _, in := range entry.GetFrame().GetInputs() {
				switch action := in.GetInput().GetAction().(type) {
				case *pb.Input_Add:
					items = append(items, view.AsDigest(action.Add.GetFile()))
				case *pb.Input_Archived:
					archives = append(archives, view.AsDigest(action.Archived.GetFile()))
				}
			}
		}
		names.Items, names.Archives = append(names.Items, items...), append(names.Archives, archives...)
	}
	return names, err
}

// forget removes a closed room from the store that its relays share.
func (n *Node) forget(ctx context.Context, id string) error {
	err := n.store.Forget(ctx, id)
	if n.files.Cluster != nil {
		err = errors.Join(err, n.files.Cluster.RemoveFiles(ctx, id))
	}
	return err
}
