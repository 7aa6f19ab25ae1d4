package settings

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	version  = 1
	fileName = "settings.json"
	maxBytes = 64 << 10
)

type stored struct {
	Version int `json:"version"`
	Settings
}

// Dir is the folder for all that the app keeps, or "" if the user has none.
func Dir() string {
	if dir := os.Getenv("TANDEM_HOME"); dir != "" {
		return dir
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "tandem")
}

// Load always returns settings that can be used. An error says why some of them
// are defaults; a damaged file is then kept under another name.
func Load(dir string) (Settings, error) {
	if dir == "" {
		return Default(), nil
	}
	path := filepath.Join(dir, fileName)
	data, err := read(path, maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	}
	if err != nil {
		return Default(), fmt.Errorf("the settings could not be read: %w", err)
	}
	s, err := decode(data)
	if err == nil {
		return s, nil
	}
	if os.Rename(path, path+".damaged") != nil {
		return s, fmt.Errorf("%s is damaged (%w), so some settings are back to their defaults", path, err)
	}
	return s, fmt.Errorf("the settings file was damaged (%w), so some are back to their defaults. It is kept as %s.damaged", err, path)
}

func read(path string, limit int64) ([]byte, error) {
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(transform.NewReader(io.LimitReader(f, limit), unicode.BOMOverride(transform.Nop)))
}

func decode(data []byte) (Settings, error) {
	defaults := Default()
	file := stored{Settings: defaults}
	err := json.Unmarshal(data, &file)
	file.mend(defaults)
	return file.Settings, located(err, data)
}

// located gives a decoding error its line, in a player's words.
func located(err error, data []byte) error {
	line := func(offset int64) int { return 1 + bytes.Count(data[:max(0, offset-1)], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", line(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		key := cmp.Or(strings.TrimPrefix(wrong.Field, "Settings."), "the file")
		return fmt.Errorf("line %d: %s cannot hold this %s", line(wrong.Offset), key, wrong.Value)
	}
	return err
}

// Save writes what differs between saved and s, so that whatever another window or a later release
// put in the file is kept.
func Save(dir string, saved, s Settings) error {
	if dir == "" {
		return nil
	}
	path := filepath.Join(dir, fileName)
	var before stored
	var fields map[string]json.RawMessage
	if data, err := read(path, maxBytes); err == nil {
		// What cannot be understood has nothing to keep.
		_, _ = json.Unmarshal(data, &before), json.Unmarshal(data, &fields)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the settings were not saved over a file that cannot be read: %w", err)
	}
	now, old := fieldsOf(stored{max(version, before.Version), s}), fieldsOf(stored{0, saved})
	for name, value := range fields {
		if bytes.Equal(now[name], old[name]) {
			now[name] = value
		}
	}
	data, err := json.MarshalIndent(now, "", "  ")
	if err == nil {
		err = replace(path, append(data, '\n'))
	}
	if err != nil {
		return fmt.Errorf("the settings could not be saved: %w", err)
	}
	return nil
}

func fieldsOf(s stored) (fields map[string]json.RawMessage) {
	// Plain numbers and strings always encode.
	data, _ := json.Marshal(s)
	_ = json.Unmarshal(data, &fields)
	return fields
}

// replace writes a file in one step. Only its owner can read it.
func replace(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
