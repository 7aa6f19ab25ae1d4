//go:build full

package headset

import (
	"image"
	"testing"

	"github.com/tandem-vr/tandem/internal/dev/chromium"

	"github.com/tandem-vr/tandem/internal/dev/await"
)

// browser is real Chromium with an emulated Quest 2.
type browser struct {
	*chromium.Browser
	t *testing.T
}

func startBrowser(t *testing.T) *browser { return &browser{chromium.Start(t, chromium.Quest), t} }

// press points at a button of the panel and pulls the trigger.
func (b *browser) press(w *wearer, name string) {
	b.t.Helper()
	b.Place("right", pointing(hand, w.button(b.t, name)))
	b.Tap("right", "trigger")
}

// catchUp waits until the page shows what has been done so far, which takes effect one delay later.
func (b *browser) catchUp(w *wearer) {
	b.t.Helper()
	tick := w.look().Tick
	await.Until(b.t, "the delay has passed", func() bool { return w.look().Tick > tick+30 })
	b.Do("for (const until = watched.pictures + 3; watched.pictures < until; ) await afterFrames(1)")
}

func (b *browser) eyes(w *wearer, name string) image.Image {
	b.t.Helper()
	b.catchUp(w)
	return b.Eyes(name)
}
