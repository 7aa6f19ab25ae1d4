// Package app is the window: the lobby, the room and all that is drawn over it.
package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	webpage "github.com/tandem-vr/tandem/assets/page"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/platform/clipboard"
	"github.com/tandem-vr/tandem/internal/platform/desktop"
	"github.com/tandem-vr/tandem/internal/player/sound"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/peer"
	"github.com/tandem-vr/tandem/render"
)

// ErrNoWindow is the cause when there is a display but no window can be had on it.
var ErrNoWindow = errors.New("the window could not be opened")

// Options say how the window starts. With none, it opens on the lobby.
type Options struct {
	// Invite, unless empty, is joined at once.
	Invite string
	// Name replaces the remembered name for this run.
	Name string
	// LastHop is added between the player and the relay.
	LastHop emulate.LastHop
	// Bridge, unless empty, is the address of the bridge socket.
	Bridge string
	// Peer, unless nil, is played in place of joining a room.
	Peer *peer.Peer
	// Record, unless empty, is a new file in which the first room is recorded.
	Record string
	// Replay, unless empty, is a recording to play in place of joining a room.
	Replay string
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
func Run(ctx context.Context, options Options) error {
	w := &window{pacer: render.NewPacer(), app: newApp(ctx, options, settings.Dir(), new(clipboard.System), sound.Open())}
	defer w.app.close()
	w.app.buildPage, w.app.opened = webpage.Prepare, desktop.HandleInvites()
	if err := w.app.serveBridge(); err != nil {
		return err
	}
	w.configure()
	err := ebiten.RunGameWithOptions(w, &ebiten.RunGameOptions{X11ClassName: "Tandem", X11InstanceName: "tandem"})
	if err != nil && !w.opened {
		return fmt.Errorf("%w: %w", ErrNoWindow, err)
	}
	return err
}
