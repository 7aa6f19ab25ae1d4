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

	"github.com/andybalholm/brotli"
)

// The names of the program's files.
const (
	// Program is ./internal/cli/browser, built for GOOS=js and compressed with Brotli, which every browser takes over HTTPS.
	Program = "tandem.wasm.br"
	// Runtime is from lib/wasm of the Go that built it.
	Runtime = "wasm_exec.js"
)

// Qualities of compression.
const (
	// Quick takes seconds, and is about a fifth smaller than gzip.
	Quick = 7
	// Smallest takes over a minute, and saves another sixth.
	Smallest = brotli.BestCompression
)

// Files returns both files by name. It takes a minute when Go has nothing in its cache, and then seconds.
func Files(source string, quality int) (map[string][]byte, error) {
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
	var packed bytes.Buffer
	packer := brotli.NewWriterOptions(&packed, brotli.WriterOptions{Quality: quality, LGWin: 24})
	_, err = packer.Write(program)
	// Closing writes the end of the program, so it comes before the bytes are taken.
	err = errors.Join(programErr, runtimeErr, err, packer.Close())
	return map[string][]byte{Program: packed.Bytes(), Runtime: runtime}, err
}
