package settings

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// People share their settings file, so each secret has a file of its own, which only its owner can read.
const (
	keyFile   = "installation.key"
	roomsFile = "rooms.json"
)

// MaxRooms is how many recent rooms are kept.
const MaxRooms = 50

// Key returns the installation's random key, and makes it on the first call. With an error, the key
// still serves for this run.
func Key(dir string) ([]byte, error) {
	fresh := []byte(rand.Text() + rand.Text())
	if dir == "" {
		return fresh, nil
	}
	path := filepath.Join(dir, keyFile)
	kept, err := read(path, maxBytes)
	if kept = bytes.TrimSpace(kept); len(kept) >= len(fresh) {
		return kept, nil
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = replace(path, append(fresh, '\n'))
	}
	if err != nil {
		return fresh, fmt.Errorf("this computer's key cannot be kept, so rooms will not know you after a restart: %w", err)
	}
	return fresh, nil
}

// Room is one that the user has been in.
type Room struct {
	Invite string `json:"invite"`
	// Host says that the invite has the host's rights. It may be the only copy of them.
	Host    bool      `json:"host"`
	Name    string    `json:"name"`
	World   string    `json:"world"`
	Site    string    `json:"site"`
	Visited time.Time `json:"visited"`
	// With names a few who were there, since all rooms that players host have the same name and site.
	With []string `json:"with,omitempty"`
}

// Rooms returns the recent rooms, the latest first. A damaged file is kept under another name.
func Rooms(dir string) ([]Room, error) {
	if dir == "" {
		return nil, nil
	}
	var file struct{ Rooms []Room }
	path := filepath.Join(dir, roomsFile)
	data, err := read(path, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("the recent rooms could not be read: %w", err)
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, errors.Join(fmt.Errorf("the list of recent rooms was damaged (%w). It is kept as %s.damaged", located(err, data), path), os.Rename(path, path+".damaged"))
	}
	return file.Rooms[:min(len(file.Rooms), MaxRooms)], nil
}

// EditRooms changes the recent rooms as they are on disk now, since another window may have added
// one, and returns them. Of too many, the oldest go, and those with a host's rights go last.
func EditRooms(dir string, edit func([]Room) []Room) ([]Room, error) {
	rooms, err := Rooms(dir)
	if err != nil || dir == "" {
		return nil, err
	}
	for rooms = edit(rooms); len(rooms) > MaxRooms; {
		oldest := len(rooms) - 1
		for i := 1; i < len(rooms); i++ {
			if !rooms[i].Host {
				oldest = i
			}
		}
		rooms = slices.Delete(rooms, oldest, oldest+1)
	}
	data, err := json.MarshalIndent(map[string]any{"version": version, "rooms": rooms}, "", "  ")
	if err == nil {
		err = replace(filepath.Join(dir, roomsFile), append(data, '\n'))
	}
	if err != nil {
		err = fmt.Errorf("the recent rooms could not be saved: %w", err)
	}
	return rooms, err
}
