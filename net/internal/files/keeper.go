// Package files keeps the files of a relay's rooms, each under its digest.
//
// They are plain files in a folder, so no more than a buffer of one is ever in memory. For a relay that
// is alone the folder is the store. In a cluster it holds copies of those that this relay has been asked for.
package files

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/tandem-vr/tandem/net/internal/store"
	"github.com/tandem-vr/tandem/scene/view"
)

// partial is the folder of files that are not whole yet. No room has such an id.
const partial = "partial"

// Errors of reading a file.
var (
	ErrMissing  = errors.New("the room has no such file")
	ErrTooLarge = errors.New("the file is too large to read whole")
	errDamaged  = errors.New("its bytes are not those of its digest")
)

// Cluster is the store that a cluster's relays share.
type Cluster interface {
	// ListFiles returns the size of each of a room's files, or -1 for one that was begun and not finished.
	ListFiles(ctx context.Context, room string) (map[view.Digest]int64, error)
	PutFile(ctx context.Context, room string, digest view.Digest, from io.ReaderAt, size int64) error
	// GetFile returns ErrMissing for a file that is not there whole.
	GetFile(ctx context.Context, room string, digest view.Digest, to io.WriterAt) error
	RemoveFile(ctx context.Context, room string, digest view.Digest) error
	RemoveFiles(ctx context.Context, room string) error
}

// Config describes a Keeper.
type Config struct {
	// Data is the relay's folder. If it is empty, files are kept in a temporary one.
	Data string
	// Cluster is nil for a relay that is alone.
	Cluster Cluster
	Store   *store.Store
	// RoomQuota is in bytes for each room, and Quota for all together.
	RoomQuota, Quota int64
	Logger           *slog.Logger
}

// Keeper is safe for concurrent use, and so are its rooms.
type Keeper struct {
	Config
	// folder is made only when it is first written to.
	folder  string
	running sync.WaitGroup

	mu    sync.Mutex
	rooms map[string]*Room
}

// Room is one room's files.
type Room struct {
	keeper *Keeper
	id     string
	// ctx ends when the room is closed or the relay stops.
	ctx   context.Context
	pulls singleflight.Group
	// sweeping is held while it is decided which files go, and while they do.
	sweeping sync.Mutex

	// These are guarded by the keeper's mu. sizes are as Cluster.ListFiles gives them.
	sizes   map[view.Digest]int64
	uploads map[uploadKey]*upload
	// checked are the files in the folder that have been found whole during this run.
	checked map[view.Digest]bool
}

// New returns a keeper, and clears away what the last run left half written.
func New(config Config) *Keeper {
	k := &Keeper{Config: config, folder: filepath.Join(config.Data, "files"), rooms: map[string]*Room{}}
	if config.Data == "" {
		k.folder = filepath.Join(os.TempDir(), "tandem-files-"+rand.Text())
	}
	_ = os.RemoveAll(filepath.Join(k.folder, partial)) // What cannot be removed only takes up space.
	return k
}

// Close waits for what is being stored. Every room's context must have ended.
func (k *Keeper) Close() {
	// Whatever is started from now on finds its room's context ended.
	k.mu.Lock()
	clear(k.rooms)
	k.mu.Unlock()
	if k.running.Wait(); k.Data == "" {
		_ = os.RemoveAll(k.folder)
	}
}

// Room returns the files of a room, which lasts as long as ctx.
func (k *Keeper) Room(ctx context.Context, id string) *Room {
	r := &Room{keeper: k, id: id, ctx: ctx, sizes: map[view.Digest]int64{}, uploads: map[uploadKey]*upload{}, checked: map[view.Digest]bool{}}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.rooms[id] = r
	return r
}

// Forget removes this relay's copies of a closed room's files.
func (k *Keeper) Forget(id string) error {
	k.mu.Lock()
	if r := k.rooms[id]; r != nil {
		r.dropUploads(func(*upload) bool { return true })
	}
	delete(k.rooms, id)
	k.mu.Unlock()
	return os.RemoveAll(filepath.Join(k.folder, id))
}

// Strays lists the rooms that have files in the folder, and are not running.
func (k *Keeper) Strays() (ids []string) {
	entries, _ := os.ReadDir(k.folder)
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, entry := range entries {
		if id := entry.Name(); id != partial && k.rooms[id] == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// Import stores in the cluster, for the room to, the files that the room from had while this relay was alone.
func (k *Keeper) Import(ctx context.Context, from, to string) error {
	own, err := k.list(from)
	if len(own) == 0 {
		return err
	}
	theirs, err := k.Cluster.ListFiles(ctx, to)
	for digest, size := range own {
		if known, has := theirs[digest]; err == nil && (!has || known != size) {
			err = k.push(ctx, k.path(from, digest), to, digest, size)
		}
	}
	return err
}

func (k *Keeper) path(room string, digest view.Digest) string {
	return filepath.Join(k.folder, room, digest.String())
}

// list returns the size of each of a room's files in the folder.
func (k *Keeper) list(room string) (map[view.Digest]int64, error) {
	entries, err := os.ReadDir(filepath.Join(k.folder, room))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	sizes := map[view.Digest]int64{}
	for _, entry := range entries {
		digest, named := view.ParseDigest(entry.Name())
		if info, err := entry.Info(); named && err == nil {
			sizes[digest] = info.Size()
		}
	}
	return sizes, nil
}

func (k *Keeper) push(ctx context.Context, path, room string, digest view.Digest, size int64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return k.Cluster.PutFile(ctx, room, digest, file, size)
}

// Open returns a file that has been checked against its digest, or ErrMissing.
func (r *Room) Open(ctx context.Context, digest view.Digest) (*os.File, error) {
	k, path := r.keeper, r.keeper.path(r.id, digest)
	k.mu.Lock()
	checked := r.checked[digest]
	k.mu.Unlock()
	if checked {
		if file, err := os.Open(path); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
	}
	// A file is pulled once for all who ask, and outlasts a request that gives up.
	select {
	case pulled := <-r.pulls.DoChan(digest.String(), func() (any, error) { return nil, r.pull(digest) }):
		if pulled.Err != nil {
			return nil, pulled.Err
		}
		return os.Open(path)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Read returns a whole file of up to limit bytes.
func (r *Room) Read(ctx context.Context, digest view.Digest, limit int64) ([]byte, error) {
	file, err := r.Open(ctx, digest)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	} else if info.Size() > limit {
		return nil, ErrTooLarge
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// pull makes sure that the folder has a file whole. A damaged one is removed, so that it can be stored again.
func (r *Room) pull(digest view.Digest) error {
	k, path := r.keeper, r.keeper.path(r.id, digest)
	err := check(path, digest)
	if errors.Is(err, errDamaged) {
		k.Logger.Error("a room's file is damaged, and has been removed", "file", path)
		_, err = os.Remove(path), fs.ErrNotExist
	}
	switch {
	case err == nil:
		k.mu.Lock()
		defer k.mu.Unlock()
		r.checked[digest] = true
		return nil
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case k.Cluster == nil:
		return ErrMissing
	}
	file, err := r.create()
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err = errors.Join(k.Cluster.GetFile(r.ctx, r.id, digest, file), file.Close()); err == nil {
		err = check(file.Name(), digest)
	}
	if errors.Is(err, errDamaged) {
		k.Logger.Error("a room's file is damaged in the cluster's store, and has been removed", "file", digest)
		return errors.Join(ErrMissing, k.Cluster.RemoveFile(r.ctx, r.id, digest))
	} else if err != nil {
		return err
	}
	return r.place(file.Name(), digest)
}

func check(path string, digest view.Digest) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err = io.Copy(sum, file); err == nil && view.AsDigest(sum.Sum(nil)) != digest {
		return errDamaged
	}
	return err
}

// create makes an empty file among the partial ones.
func (r *Room) create() (*os.File, error) {
	folder := filepath.Join(r.keeper.folder, partial)
	if err := r.ctx.Err(); err != nil {
		return nil, err
	} else if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(folder, "")
}

// place moves a checked file to where the room's are. If the folder is the store, that outlasts a power cut.
func (r *Room) place(from string, digest view.Digest) error {
	k, path := r.keeper, r.keeper.path(r.id, digest)
	durable := k.Data != "" && k.Cluster == nil
	if durable {
		file, err := os.OpenFile(from, os.O_WRONLY, 0)
		if err != nil {
			return err
		} else if err = errors.Join(file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	// The lock keeps a room that is being closed from getting its folder back.
	k.mu.Lock()
	err := r.ctx.Err()
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.Rename(from, path))
	}
	if err == nil {
		r.checked[digest] = true
	}
	k.mu.Unlock()
	if err != nil {
		return fmt.Errorf("keeping a file: %w", err)
	}
	if durable {
		store.SyncFolders(filepath.Dir(path), k.folder, k.Data)
	}
	return nil
}

// refresh reads which files the room has.
func (r *Room) refresh(ctx context.Context) (sizes map[view.Digest]int64, err error) {
	k := r.keeper
	if k.Cluster != nil {
		sizes, err = k.Cluster.ListFiles(ctx, r.id)
	} else {
		sizes, err = k.list(r.id)
	}
	if err == nil {
		k.mu.Lock()
		defer k.mu.Unlock()
		r.sizes = maps.Clone(sizes)
	}
	return sizes, err
}
