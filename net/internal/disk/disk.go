// Package disk finds out whether a folder takes writes, before a room depends on it.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// probeSize is in bytes: room for a few saves.
const probeSize = 256 << 10

// Probe writes a file in folder and removes it. Its error names the cause, but no path.
// An empty folder stands for none, and always passes.
func Probe(folder string) error {
	if folder == "" {
		return nil
	}
	file, err := os.CreateTemp(folder, ".probe-")
	if err == nil {
		_, err = file.Write(make([]byte, probeSize))
		err = errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write to the data folder: %w", failed.Err)
	}
	return err
}
