// Package app is the window: the lobby, the room and all that is drawn over it.
package app

import (
	"context"
	"errors"
	"os"
	"runtime"
	"time"
)

// Options say how the window starts. With none, it opens on the lobby.
type Options struct {
	// Invite, unless empty, is joined at once.
	Invite string
	// Name replaces the remembered name for this run.
	Name string
	// LastHop is added each way between the player and the relay.
	LastHop time.Duration
	// Bridge, unless empty, is the address of the bridge socket.
	Bridge string
	// Screenshot, unless empty, is a PNG file in which the window is saved After
	// it has joined. Run then returns.
	Screenshot string
	After      time.Duration
}

// HasDisplay says whether this machine seems able to open a window.
func HasDisplay() bool {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return true
	}
	return os.Getenv("DISPLAY") != ""
}

// Run opens the window, and returns when it is closed or ctx ends. It must be
// called from the main goroutine, once.
func Run(context.Context, Options) error {
	return errors.New("this build has no window")
}
