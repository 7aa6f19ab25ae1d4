// Package store keeps what outlives a relay: each room's term and checkpoint,
// and the directory of rooms. A cluster keeps them in JetStream, and a relay
// that is alone in a folder.
package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	"github.com/tandem-vr/tandem/scene"
)

const (
	directoryKey     = "directory"
	directoryVersion = 1
)

var (
	// ErrConflict means that a value has changed since it was read.
	ErrConflict = errors.New("the value has changed")
	// ErrDamaged means that what was stored cannot be read.
	ErrDamaged = errors.New("it is damaged")
)

// Backend holds small values that change by compare-and-set, and large objects.
// What is missing reads as nil, with revision 0.
type Backend interface {
	Get(ctx context.Context, key string) (value []byte, revision uint64, err error)
	Swap(ctx context.Context, key string, value []byte, revision uint64) error
	Read(ctx context.Context, name string) ([]byte, error)
	Write(ctx context.Context, name string, data []byte) error
	// Remove deletes the value or object of this name, if there is one.
	Remove(ctx context.Context, name string) error
}

// Store is safe for concurrent use.
type Store struct {
	backend Backend
	// worlds has the names of those known to be stored.
	worlds sync.Map
}

// New returns a store on a backend.
func New(backend Backend) *Store { return &Store{backend: backend} }

// termKey keeps apart relays of different rules versions, which cannot hear each other.
func termKey(room string) string { return fmt.Sprintf("term-%s-r%d", room, scene.RulesVersion) }

// Bid names arbiter for the next epoch, unless the store has a later one than known, and returns the
// store's term. The epoch is beyond used too, in case the term was lost and a checkpoint was not.
func (s *Store) Bid(ctx context.Context, room string, known, used uint64, arbiter string) (term *rpb.Term, won bool, err error) {
	term = new(rpb.Term)
	err = s.change(ctx, termKey(room), term, func() (bool, error) {
		if won = term.GetEpoch() <= known; won {
			term.Epoch, term.Arbiter = max(known, used)+1, arbiter
		}
		return won, nil
	})
	return term, won && err == nil, err
}

// Term returns a room's term, whose epoch is 0 if it has had none.
func (s *Store) Term(ctx context.Context, room string) (*rpb.Term, error) {
	term := new(rpb.Term)
	return term, s.change(ctx, termKey(room), term, func() (bool, error) { return false, nil })
}

// change reads a value into message, and writes it back if edit says so, until no other writer comes between.
func (s *Store) change(ctx context.Context, key string, message proto.Message, edit func() (bool, error)) error {
	for ctx.Err() == nil {
		value, revision, err := s.backend.Get(ctx, key)
		if err != nil {
			return err
		}
		if err := proto.Unmarshal(value, message); err != nil {
			return fmt.Errorf("the stored %s: %w", key, ErrDamaged)
		}
		if write, err := edit(); !write || err != nil {
			return err
		}
		if err := s.backend.Swap(ctx, key, wire.Encode(message), revision); !errors.Is(err, ErrConflict) {
			return err
		}
	}
	return ctx.Err()
}

// Directory lets edit, unless it is nil, change the directory, and returns that as it then is.
func (s *Store) Directory(ctx context.Context, edit func(*rpb.Directory) error) (*rpb.Directory, error) {
	directory := new(rpb.Directory)
	return directory, s.change(ctx, directoryKey, directory, func() (bool, error) {
		if directory.GetVersion() > directoryVersion {
			return false, errors.New("the directory of rooms was written by a later release of Tandem")
		}
		if edit == nil {
			return false, nil
		}
		directory.Version, directory.Revision = directoryVersion, directory.GetRevision()+1
		return true, edit(directory)
	})
}

// Slot names a room's checkpoint. Each world and rules version has its own,
// so that a run with another overwrites nothing.
func Slot(room string, spec *rpb.Spec) string {
	return fmt.Sprintf("%s-%.8x-r%d", room, spec.GetWorldDigest(), scene.RulesVersion)
}

// Save stores a checkpoint. Its world is stored apart, and only once.
func (s *Store) Save(ctx context.Context, room string, checkpoint *rpb.Checkpoint) error {
	slot := Slot(room, checkpoint.GetSpec())
	if _, stored := s.worlds.Load(slot); !stored {
		if err := s.backend.Write(ctx, "world-"+slot, checkpoint.GetWorld()); err != nil {
			return err
		}
		s.worlds.Store(slot, true)
	}
	if checkpoint.GetLast() == nil {
		return nil
	}
	return s.backend.Write(ctx, "room-"+slot, wire.Encode(&rpb.Checkpoint{
		Version: checkpoint.GetVersion(), Spec: checkpoint.GetSpec(), Last: checkpoint.GetLast(),
		Roster: checkpoint.GetRoster(), RulesVersion: checkpoint.GetRulesVersion(), State: checkpoint.GetState(),
	}))
}

// World returns a room's world, or nil if that is not stored.
func (s *Store) World(ctx context.Context, room string, spec *rpb.Spec) ([]byte, error) {
	return s.backend.Read(ctx, "world-"+Slot(room, spec))
}

// Load returns a room's checkpoint without its world, or nil if it has none.
func (s *Store) Load(ctx context.Context, room string, spec *rpb.Spec) (*rpb.Checkpoint, error) {
	data, err := s.backend.Read(ctx, "room-"+Slot(room, spec))
	if data == nil || err != nil {
		return nil, err
	}
	return DecodeCheckpoint(data, spec)
}

// DecodeCheckpoint reads a checkpoint of a room with this spec's world.
func DecodeCheckpoint(data []byte, spec *rpb.Spec) (*rpb.Checkpoint, error) {
	checkpoint := new(rpb.Checkpoint)
	if proto.Unmarshal(data, checkpoint) != nil || checkpoint.GetLast() == nil || !bytes.Equal(checkpoint.GetSpec().GetWorldDigest(), spec.GetWorldDigest()) {
		return nil, fmt.Errorf("the saved room %q: %w", spec.GetName(), ErrDamaged)
	}
	return checkpoint, nil
}

// Forget removes all that is stored of a room.
func (s *Store) Forget(ctx context.Context, room string, spec *rpb.Spec) error {
	slot := Slot(room, spec)
	s.worlds.Delete(slot)
	return errors.Join(s.backend.Remove(ctx, "room-"+slot), s.backend.Remove(ctx, "world-"+slot), s.backend.Remove(ctx, termKey(room)))
}
