package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

// Kind is what an object holds. Its name is "KIND-ROOM-" and a tail, and objects are found
// by listing that prefix, so it does not matter which tail a release gave them.
type Kind string

const (
	// Saved checkpoints are written by the arbiter every few seconds.
	Saved Kind = "room"
	// Shutdown checkpoints are written by each relay, to its own folder, when it stops or the store fails.
	Shutdown Kind = "parting"
	// Each room has its own copy of its world, so that damage to one costs one room.
	worlds Kind = "world"
)

// checkpointVersion is the newest stored format that this release reads.
const checkpointVersion = 1

// ErrNoWorld means that a room's world is not stored whole.
var ErrNoWorld = errors.New("its world is missing or damaged")

func (k Kind) prefix(room string) string { return fmt.Sprintf("%s-%s-", k, room) }

func (k Kind) name(room string, digest []byte) string {
	return fmt.Sprintf("%s%.8x", k.prefix(room), digest)
}

// Digest names some content.
func Digest(content []byte) []byte {
	sum := sha256.Sum256(content)
	return sum[:]
}

// SaveWorld stores a world of a room.
func (s *Store) SaveWorld(ctx context.Context, room string, world []byte) error {
	return s.backend.Write(ctx, worlds.name(room, Digest(world)), world)
}

// World returns a world that a room has or had.
func (s *Store) World(ctx context.Context, room string, digest []byte) ([]byte, error) {
	found, err := s.readAll(ctx, worlds.name(room, digest))
	if i := slices.IndexFunc(found, func(world []byte) bool { return bytes.Equal(Digest(world), digest) }); i >= 0 {
		return found[i], nil
	}
	return nil, cmp.Or(err, fmt.Errorf("%s: %w", worlds.name(room, digest), ErrNoWorld))
}

// Save stores a checkpoint without its world. A room keeps one for each name of
// world that it has had, so that a run with another world overwrites nothing.
func (s *Store) Save(ctx context.Context, kind Kind, room string, c *rpb.Checkpoint) error {
	return s.backend.Write(ctx, kind.name(room, Digest([]byte(c.GetSpec().GetWorld()))), wire.Encode(&rpb.Checkpoint{
		Version: c.GetVersion(), Spec: c.GetSpec(), Last: c.GetLast(), Roster: c.GetRoster(),
		RulesVersion: c.GetRulesVersion(), State: c.GetState(), Entries: c.GetEntries(), Arrangement: c.GetArrangement(),
	}))
}

// Checkpoints returns those of a room that can be read, the latest first.
func (s *Store) Checkpoints(ctx context.Context, kind Kind, room string) ([]*rpb.Checkpoint, error) {
	found, err := s.readAll(ctx, kind.prefix(room))
	var all []*rpb.Checkpoint
	for _, data := range found {
		if c := new(rpb.Checkpoint); proto.Unmarshal(data, c) == nil && c.GetLast() != nil {
			all = append(all, c)
		}
	}
	if slices.ContainsFunc(all, func(c *rpb.Checkpoint) bool { return c.GetVersion() > checkpointVersion }) {
		return nil, errors.New("the room was saved by a later release of Tandem")
	}
	slices.SortStableFunc(all, LatestFirst)
	return all, err
}

// LatestFirst orders checkpoints by how far they reach.
func LatestFirst(a, b *rpb.Checkpoint) int {
	reach := func(c *rpb.Checkpoint) uint64 {
		if c.GetArrangement() == nil {
			// Its arrangement will be worked out by replaying its entries.
			return c.GetLast().GetTick() + uint64(len(c.GetEntries()))
		}
		return c.GetLast().GetTick()
	}
	return cmp.Or(cmp.Compare(b.GetLast().GetEpoch(), a.GetLast().GetEpoch()), cmp.Compare(reach(b), reach(a)))
}

// HasRooms says whether a relay has run alone on this store. A cluster's relay keeps no term in its folder.
func (s *Store) HasRooms(ctx context.Context) bool {
	terms, _ := s.backend.List(ctx, termKey(wire.MainRoom))
	return len(terms) > 0
}

// CopyWorlds stores all the worlds of a room in another store, for a room there.
func (s *Store) CopyWorlds(ctx context.Context, room string, to *Store, as string) error {
	found, err := s.readAll(ctx, worlds.prefix(room))
	for _, world := range found {
		if err == nil {
			err = to.SaveWorld(ctx, as, world)
		}
	}
	return err
}

// Forget removes all that is stored of a room.
func (s *Store) Forget(ctx context.Context, room string) error {
	// The term goes last, since it is what shows that a folder has rooms.
	for _, prefix := range []string{Saved.prefix(room), Shutdown.prefix(room), worlds.prefix(room), termKey(room) + "-"} {
		names, err := s.backend.List(ctx, prefix)
		for _, name := range names {
			err = errors.Join(err, s.backend.Remove(ctx, name))
		}
		if err != nil {
			return err
		}
	}
	if err := s.backend.Remove(ctx, unnamedKey(room)); err != nil {
		return err
	}
	return s.backend.Remove(ctx, termKey(room))
}

func (s *Store) readAll(ctx context.Context, prefix string) (found [][]byte, err error) {
	names, err := s.backend.List(ctx, prefix)
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	for _, name := range names {
		data, err := s.backend.Read(ctx, name)
		if err != nil {
			return nil, err
		} else if data != nil {
			found = append(found, data)
		}
	}
	return found, nil
}
