// Package compile builds the program that a browser runs, from Tandem's source.
package compile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// The names of the program's files.
const (
	// Program is ./internal/cli/browser, built for GOOS=js and compressed with Zstandard, which makes it 15% smaller than gzip does.
	Program = "tandem.wasm.zst"
	// Runtime is from lib/wasm of the Go that built it.
	Runtime = "wasm_exec.js"
)

// Files returns both files by name. It takes a minute when Go has nothing in its cache, and then seconds.
func Files(source string) (map[string][]byte, error) {
	scratch, err := os.MkdirTemp("", "tandem-page")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	run := func(args ...string) (string, error) {
		cmd := exec.Command("go", args...)
		cmd.Dir, cmd.Env = source, append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
		output, err := cmd.Output()
		if failed, ok := errors.AsType[*exec.ExitError](err); ok {
			err = fmt.Errorf("go %s: %s", args[0], bytes.TrimSpace(failed.Stderr))
		}
		return strings.TrimSpace(string(output)), err
	}
	path := filepath.Join(scratch, "tandem.wasm")
	if _, err := run("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "./internal/cli/browser"); err != nil {
		return nil, err
	}
	root, err := run("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	program, programErr := os.ReadFile(path)
	runtime, runtimeErr := os.ReadFile(filepath.Join(root, "lib", "wasm", Runtime))
	// RFC 9659 lets a browser refuse a larger window.
	packer, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithWindowSize(8<<20), zstd.WithSingleSegment(false))
	if err = errors.Join(programErr, runtimeErr, err); err != nil {
		return nil, err
	}
	return map[string][]byte{Program: packer.EncodeAll(program, nil), Runtime: runtime}, nil
}
