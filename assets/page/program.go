package page

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"sync"
	"testing/fstest"

	"github.com/tandem-vr/tandem/assets/page/internal/compile"
)

//go:generate go run ./internal/generate

//go:embed all:built
var built embed.FS

// errNoProgram is all that a stranger is told, since the cause may name folders of the host's computer.
var errNoProgram = errors.New(`this build of Tandem has no program for browsers; its host can use a package of Tandem, or run "go generate ./assets/page" before building it`)

// program returns a folder that holds programFile and runtimeFile: those that
// "go generate" left, or else a build of the source that this program came from.
var program = sync.OnceValues(func() (fs.FS, error) {
	if _, err := fs.Stat(built, "built/"+programFile); err == nil {
		return fs.Sub(built, "built")
	}
	_, thisFile, _, _ := runtime.Caller(0)
	if !filepath.IsAbs(thisFile) {
		// It was built with -trimpath.
		return nil, errNoProgram
	}
	files, err := compile.Files(filepath.Join(thisFile, "../../.."), compile.Quick)
	if err != nil {
		return nil, fmt.Errorf("%w (building it now failed: %w)", errNoProgram, err)
	}
	return fstest.MapFS{programFile: {Data: files[programFile]}, runtimeFile: {Data: files[runtimeFile]}}, nil
})

// Prepare waits until the page can be served whole, or says why it cannot. Under "go run" that
// takes a build, which otherwise begins when the first browser comes.
func Prepare() error {
	_, err := program()
	return err
}
