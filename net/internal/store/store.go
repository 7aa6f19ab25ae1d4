// Package store keeps what outlives a relay: each room's term and checkpoint,
// and the directory of rooms. A cluster keeps them in JetStream, and a relay
// that is alone in a folder.
package store

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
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
	// List returns the names of the objects that begin with a prefix. Some may be missing when they are read.
	List(ctx context.Context, prefix string) ([]string, error)
	// Remove deletes the value or object of this name, if there is one.
	Remove(ctx context.Context, name string) error
}

// Store is safe for concurrent use.
type Store struct{ backend Backend }

// New returns a store on a backend.
func New(backend Backend) *Store { return &Store{backend: backend} }

func termKey(room string) string { return "term-" + room }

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

func unnamedKey(room string) string { return "unnamed-" + room }

// Unnamed lets edit add and remove the times at which each of a room's files was found to be named by nothing.
func (s *Store) Unnamed(ctx context.Context, room string, edit func(since map[string]*rpb.Since)) error {
	unnamed := new(rpb.Unnamed)
	return s.change(ctx, unnamedKey(room), unnamed, func() (bool, error) {
		was := unnamed.GetSince()
		unnamed.Since = map[string]*rpb.Since{}
		maps.Copy(unnamed.GetSince(), was)
		edit(unnamed.GetSince())
		return !maps.Equal(was, unnamed.GetSince()), nil
	})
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
