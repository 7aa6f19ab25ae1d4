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
	"sync"
)

// A file is the magic, a version byte, the data, and a big-endian CRC-32 of all that.
const (
	magic       = "tandem-relay\n"
	fileVersion = 1
)

// Folder is a Backend for one relay: a file for each name, replaced in one step.
type Folder struct {
	path   string
	logger *slog.Logger
	lock   *os.File

	mu sync.Mutex
	// revisions are of this run alone, and count a key's writes.
	revisions map[string]uint64
	// memory holds the files of a folder with no path.
	memory sync.Map
}

// OpenFolder makes the folder if need be. With an empty path, nothing outlives the Folder.
func OpenFolder(path string, logger *slog.Logger) (*Folder, error) {
	f := &Folder{path: path, logger: logger, revisions: map[string]uint64{}}
	if path == "" {
		return f, nil
	}
	err := os.MkdirAll(path, 0o700)
	if err == nil {
		f.lock, err = os.OpenFile(filepath.Join(path, "lock"), os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err != nil {
		return nil, err
	}
	if lock(f.lock) != nil {
		f.Close()
		return nil, fmt.Errorf("another relay is using %s; give each its own", path)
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

// Read implements Backend. A damaged file is moved aside, and reads as missing.
func (f *Folder) Read(_ context.Context, name string) ([]byte, error) {
	if f.path == "" {
		held, _ := f.memory.Load(name)
		data, _ := held.([]byte)
		return data, nil
	}
	path := filepath.Join(f.path, name)
	file, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	data, err := unseal(file)
	if errors.Is(err, ErrDamaged) {
		f.logger.Error("a file is damaged, and has been moved aside", "file", path, "to", path+".damaged")
		return nil, os.Rename(path, path+".damaged")
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// Write implements Backend. One name is written by one goroutine at a time.
func (f *Folder) Write(_ context.Context, name string, data []byte) error {
	if f.path == "" {
		f.memory.Store(name, data)
		return nil
	}
	path := filepath.Join(f.path, name)
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(seal(data))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}

// Remove implements Backend.
func (f *Folder) Remove(_ context.Context, name string) error {
	if f.memory.Delete(name); f.path == "" {
		return nil
	}
	if err := os.Remove(filepath.Join(f.path, name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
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
