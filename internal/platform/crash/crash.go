// Package crash leaves a log when Tandem crashes, and says where it is.
//
// No Go code runs after a panic on another goroutine, a fatal error or a fault
// in a driver. So a second copy of the program waits on a pipe, to which the
// runtime writes its last words. If the pipe closes in silence, it just exits.
package crash

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tandem-vr/tandem/internal/platform/desktop"
	"github.com/tandem-vr/tandem/internal/platform/version"
)

const (
	// watcherVariable tells the second copy what it is.
	watcherVariable = "TANDEM_CRASH_WATCHER"
	// maxLogBytes and maxLogs bound the disk that a crash loop can fill.
	maxLogBytes, maxLogs = 4 << 20, 20
)

// Watch must be the first call in main. In the watcher it does not return.
// If no watcher can be started, a crash is still written to standard error.
func Watch() {
	if os.Getenv(watcherVariable) != "" {
		// Ctrl-C reaches the whole process group, and the program may yet crash while it stops.
		signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGPIPE)
		report(os.Stdin)
		os.Exit(0)
	}
	self, err := os.Executable()
	if err != nil {
		return
	}
	read, write, err := os.Pipe()
	if err != nil {
		return
	}
	defer read.Close()
	defer write.Close() // the runtime keeps a duplicate
	watcher := exec.Command(self)
	watcher.Env, watcher.Stdin = append(os.Environ(), watcherVariable+"=1"), read
	if desktop.Launched() {
		watcher.Env = append(watcher.Env, desktop.Variable+"=1")
	}
	if _, err := os.Stderr.Stat(); err == nil {
		watcher.Stderr = os.Stderr
	}
	desktop.KeepConsoleShut(watcher)
	if watcher.Start() == nil && debug.SetCrashOutput(write, debug.CrashOptions{}) == nil {
		debug.SetTraceback("all")
	}
}

func report(pipe io.Reader) {
	// Whatever arrived before a failed read is still worth keeping.
	trace, _ := io.ReadAll(io.LimitReader(pipe, maxLogBytes))
	if len(trace) == 0 {
		return
	}
	_, _ = io.Copy(io.Discard, pipe) // so that our sentence comes after the trace
	now := time.Now()
	// The command line is left out: an invite holds a room's key.
	log := fmt.Sprintf("tandem %s\ncrashed at %s\n\n%s", version.Line(), now.Format(time.RFC3339), trace)
	path, err := save(log, now)
	sentence := "Tandem crashed. To report it, please send its log, which is at " + path
	if err != nil {
		first, _, _ := strings.Cut(string(trace), "\n")
		sentence = fmt.Sprintf("Tandem crashed (%.200s), and its log could not be saved: %v", first, err)
	}
	fmt.Fprintln(os.Stderr, "\n"+sentence)
	desktop.Alert(sentence)
}

// save writes a log in the user's cache folder, or failing that in the temporary one.
func save(log string, now time.Time) (string, error) {
	folder, err := os.UserCacheDir()
	if folder = filepath.Join(folder, "tandem"); err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	if err == nil {
		if path, err := saveIn(folder, log, now); err == nil {
			return path, nil
		}
	}
	return saveIn(os.TempDir(), log, now)
}

func saveIn(folder, log string, now time.Time) (string, error) {
	const prefix = "tandem-crash-"
	entries, _ := os.ReadDir(folder) // if it cannot be listed, nothing is pruned
	old := slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), prefix) })
	for _, entry := range old[:max(0, len(old)-maxLogs+1)] {
		_ = os.Remove(filepath.Join(folder, entry.Name())) // it may be another user's
	}
	f, err := os.CreateTemp(folder, prefix+now.UTC().Format("20060102-150405")+"-*.log")
	if err != nil {
		return "", err
	}
	_, err = f.WriteString(log)
	return f.Name(), errors.Join(err, f.Close())
}
