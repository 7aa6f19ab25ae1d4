package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A file is the magic, a version byte, the data, and a big-endian CRC-32 of all that.
const (
	magic       = "tandem-relay\n"
	fileVersion = 1
)

// ErrInUse is the cause when a folder is locked.
var ErrInUse = errors.New("another relay is using")

// spareFolder holds a second copy of every file.
const spareFolder = "spare"

// Folder is a Backend for one relay: a file for each name, replaced in one step, and
// a spare from which a damaged file is restored.
type Folder struct {
	path   string
	logger *slog.Logger
	lock   *os.File

	mu sync.Mutex
	// revisions are of this run alone, and count a key's writes.
	revisions map[string]uint64
	// files has a *sync.Mutex for each name, since a read may write too.
	files sync.Map
	// memory holds the files of a folder with no path.
	memory sync.Map
}

// OpenFolder makes the folder if need be. With an empty path, nothing outlives the Folder.
func OpenFolder(path string, logger *slog.Logger) (*Folder, error) {
	f := &Folder{path: path, logger: logger, revisions: map[string]uint64{}}
	if path == "" {
		return f, nil
	}
	err := os.MkdirAll(filepath.Join(path, spareFolder), 0o700)
	if err == nil {
		f.lock, err = os.OpenFile(filepath.Join(path, "lock"), os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err != nil {
		return nil, err
	}
	if lock(f.lock) != nil {
		f.Close()
		return nil, fmt.Errorf("%w %s; give each its own", ErrInUse, path)
	}
	return f, nil
}

// Close lets another relay use the folder.
func (f *Folder) Close() { _ = f.lock.Close() }

// Get implements Backend.
func (f *Folder) Get(ctx context.Context, key string) ([]byte, uint64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	value, err := f.Read(ctx, key)
	return value, f.revisions[key], err
}

// Swap implements Backend.
func (f *Folder) Swap(ctx context.Context, key string, value []byte, revision uint64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.revisions[key] != revision {
		return ErrConflict
	}
	f.revisions[key]++
	return f.Write(ctx, key, value)
}

// Read implements Backend. A damaged file is moved aside, and reads as missing unless its spare is whole.
func (f *Folder) Read(_ context.Context, name string) ([]byte, error) {
	if f.path == "" {
		held, _ := f.memory.Load(name)
		data, _ := held.([]byte)
		return data, nil
	}
	defer f.hold(name)()
	path, sparePath := f.paths(name)
	data, err := readSealed(path)
	spare, spareErr := readSealed(sparePath)
	switch {
	case errors.Is(err, ErrDamaged) && spare != nil:
		f.logger.Warn("a file was damaged, and has been restored from its spare", "file", path)
		if err := replace(path, seal(spare), true); err != nil {
			f.logger.Error("cannot restore the file", "error", err)
		}
		return spare, nil
	case errors.Is(err, ErrDamaged):
		f.logger.Error("a file is damaged and has no spare, so it has been moved aside", "file", path, "to", path+".damaged")
		return nil, os.Rename(path, path+".damaged")
	case data != nil && (spareErr != nil || !bytes.Equal(spare, data)):
		// The file can be used even if the disk has no room for a spare.
		_ = replace(sparePath, seal(data), false)
	}
	return data, err
}

// Write implements Backend.
func (f *Folder) Write(_ context.Context, name string, data []byte) error {
	if f.path == "" {
		f.memory.Store(name, data)
		return nil
	}
	defer f.hold(name)()
	path, sparePath := f.paths(name)
	file := seal(data)
	if err := replace(path, file, true); err != nil {
		return err
	}
	// A spare that a power cut spoils is made again when the file is next read.
	return replace(sparePath, file, false)
}

// Publish writes a line of plain text for the operator, if the folder has a path.
func (f *Folder) Publish(name, line string) error {
	if f.path == "" {
		return nil
	}
	return replace(filepath.Join(f.path, name), []byte(line+"\n"), false)
}

// List implements Backend.
func (f *Folder) List(_ context.Context, prefix string) (names []string, err error) {
	if f.path == "" {
		for name := range f.memory.Range {
			names = append(names, fmt.Sprint(name))
		}
	} else {
		entries, err := os.ReadDir(f.path)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	// Only files that are half written or were moved aside have an extension.
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) || filepath.Ext(name) != "" }), nil
}

// Remove implements Backend.
func (f *Folder) Remove(_ context.Context, name string) error {
	if f.memory.Delete(name); f.path == "" {
		return nil
	}
	defer f.files.Delete(name)
	defer f.hold(name)()
	path, sparePath := f.paths(name)
	return errors.Join(os.RemoveAll(path), os.RemoveAll(sparePath))
}

func (f *Folder) paths(name string) (file, spare string) {
	return filepath.Join(f.path, name), filepath.Join(f.path, spareFolder, name)
}

func (f *Folder) hold(name string) (release func()) {
	held, _ := f.files.LoadOrStore(name, new(sync.Mutex))
	mu, _ := held.(*sync.Mutex)
	mu.Lock()
	return mu.Unlock
}

// replace changes a file in one step. If durable, the change outlasts a power cut.
func replace(path string, data []byte, durable bool) error {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil && durable {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	if err := os.Rename(file.Name(), path); err != nil || !durable {
		return err
	}
	SyncFolders(filepath.Dir(path))
	return nil
}

// SyncFolders makes the new names in folders outlast a power cut. Windows and some file systems cannot, and need not.
func SyncFolders(paths ...string) {
	for _, path := range paths {
		if folder, err := os.Open(path); err == nil {
			_, _ = folder.Sync(), folder.Close()
		}
	}
}

// readSealed returns nil for a file that is missing.
func readSealed(path string) ([]byte, error) {
	file, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	data, err := unseal(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

func seal(data []byte) []byte {
	file := append(append([]byte(magic), fileVersion), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file))
}

func unseal(file []byte) ([]byte, error) {
	end := len(file) - crc32.Size
	if end <= len(magic) || !bytes.HasPrefix(file, []byte(magic)) || binary.BigEndian.Uint32(file[end:]) != crc32.ChecksumIEEE(file[:end]) {
		return nil, ErrDamaged
	}
	if file[len(magic)] != fileVersion {
		return nil, errors.New("it was written by a later release of Tandem")
	}
	return file[len(magic)+1 : end], nil
}
