package node

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/store"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

// fits says whether a checkpoint's state is of this world and these rules.
func fits(c *rpb.Checkpoint, spec *rpb.Spec) bool {
	return c.GetRulesVersion() == scene.RulesVersion && bytes.Equal(c.GetSpec().GetWorldDigest(), spec.GetWorldDigest())
}

// checkpoints returns the store's and this relay's own, the latest first.
func (r *runner) checkpoints(ctx context.Context) ([]*rpb.Checkpoint, error) {
	saved, err := r.node.store.Checkpoints(ctx, store.Saved, r.listing.GetId())
	own, ownErr := r.ownCopies(ctx)
	saved = append(saved, own...)
	slices.SortStableFunc(saved, store.LatestFirst)
	return saved, errors.Join(err, ownErr)
}

// resume returns the checkpoint from which a room goes on, which is empty if it was never saved, and its state.
// If the latest does not fit, it makes one from the world and the room's arrangement.
func (r *runner) resume(ctx context.Context, spec *rpb.Spec, world *scene.World) (*rpb.Checkpoint, *scene.State, error) {
	saved, err := r.checkpoints(ctx)
	if err != nil {
		return nil, nil, err
	} else if len(saved) == 0 {
		return new(rpb.Checkpoint), scene.NewState(world), nil
	}
	latest := saved[0]
	if fits(latest, spec) {
		state, err := scene.Restore(world, latest.GetState())
		if err == nil {
			return latest, state, nil
		} else if latest.GetLast().GetTick() == 0 {
			return latest, scene.NewState(world), nil
		}
		r.logger.Error("the saved state cannot be used", "error", err)
	}
	// A world that the room has had before goes on from where it was. Any other
	// may be the last one under a new name, and takes what the two have in common.
	source := saved[max(0, slices.IndexFunc(saved, func(c *rpb.Checkpoint) bool { return c.GetSpec().GetWorld() == spec.GetWorld() }))]
	arrangement, err := r.arrangementOf(ctx, source, world)
	if err != nil {
		return nil, nil, err
	}
	r.logger.Info("the world or the rules have changed, so the room starts from its arrangement", "world", spec.GetWorld(), "saved_with", source.GetSpec().GetWorld())
	state := scene.Arrange(world, arrangement, latest.GetLast().GetTick())
	return checkpointAfter(latest, spec, state), state, nil
}

// checkpointAfter returns a checkpoint of a state with nobody in it, which follows latest and keeps what its host decided.
func checkpointAfter(latest *rpb.Checkpoint, spec *rpb.Spec, state *scene.State) *rpb.Checkpoint {
	last, roster := proto.CloneOf(latest.GetLast()), proto.CloneOf(latest.GetRoster())
	// An epoch of its own stops any relay from taking what follows for more of the old history.
	last.Epoch++
	if roster != nil {
		roster.Seats, roster.Visitors = nil, nil
	}
	return &rpb.Checkpoint{
		Version: latest.GetVersion(), Spec: spec, Last: last, Roster: roster,
		RulesVersion: scene.RulesVersion, State: state.Snapshot(), Arrangement: state.Arrangement(),
	}
}

// arrangementOf fails only if the store does. Rules version 1 stored no arrangement, so
// one is worked out from its state and the world that it had.
func (r *runner) arrangementOf(ctx context.Context, c *rpb.Checkpoint, world *scene.World) (*pb.Arrangement, error) {
	if c.GetRulesVersion() != 1 {
		return c.GetArrangement(), nil
	}
	if digest := c.GetSpec().GetWorldDigest(); !bytes.Equal(digest, store.Digest(world.Bytes())) {
		data, err := r.node.store.World(ctx, r.listing.GetId(), digest)
		if err != nil && !errors.Is(err, store.ErrNoWorld) {
			return nil, err
		}
		// Without the old world, the state can still be read if the edit added and removed nothing.
		if old, err := scene.DecodeWorld(data); err == nil {
			world = old
		}
	}
	var frames []*pb.Frame
	for _, entry := range c.GetEntries() {
		frames = append(frames, entry.GetFrame())
	}
	arrangement, err := scene.ArrangementOfVersion1(world, c.GetState(), frames)
	if err != nil {
		r.logger.Error("the saved room cannot be read, so it starts afresh; its files are left as they are", "error", err)
	}
	return arrangement, nil
}
