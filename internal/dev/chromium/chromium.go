// Package chromium lets a test work a real browser. assets/page/test has its other half.
package chromium

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/scene/view"
)

// Device is what the browser runs on.
type Device string

const (
	Desk  Device = "desk"
	Phone Device = "phone"
	// Sharer is a Desk that shares a fake screen and camera without asking.
	Sharer Device = "sharer"
	// Quest is a Quest 2, as IWER emulates it.
	Quest Device = "quest"
)

// Screenshots is the folder in which to save pictures, or empty. They are larger if they are to be looked at.
var Screenshots = os.Getenv("TANDEM_SCREENSHOTS")

// Browser is one tab. Any error in its page, or request for another origin, fails the test.
type Browser struct {
	t        testing.TB
	commands *json.Encoder
	answers  *json.Decoder
}

// Start runs Chromium until the test ends.
func Start(t testing.TB, device Device) *Browser {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	_, thisFile, _, _ := runtime.Caller(0)
	tools := filepath.Join(thisFile, "../../../../assets/page")
	if _, err := os.Stat(filepath.Join(tools, "node_modules")); err != nil {
		t.Fatal("the browser's tools are missing: run 'npm ci' in assets/page")
	}
	_, isTest := t.(*testing.T)
	node := exec.Command("node", "test/remote.js", chromium, string(device), strconv.FormatBool(isTest))
	node.Dir, node.Stderr = tools, os.Stderr
	in, inErr := node.StdinPipe()
	out, outErr := node.StdoutPipe()
	if err := errors.Join(inErr, outErr, node.Start()); err != nil {
		t.Fatal(err)
	}
	b := &Browser{t, json.NewEncoder(in), json.NewDecoder(out)}
	t.Cleanup(func() {
		var answer struct{ Value any }
		if t.Failed() && b.commands.Encode([]string{"run", "document.body.innerText"}) == nil && b.answers.Decode(&answer) == nil {
			t.Logf("the page said:\n%v", answer.Value)
		}
		if err := errors.Join(in.Close(), node.Wait()); err != nil {
			t.Error(err)
		}
	})
	return b
}

func (b *Browser) ask(value any, command ...string) {
	b.t.Helper()
	answer := struct {
		Value  any
		Faults []string
	}{Value: value}
	if err := errors.Join(b.commands.Encode(command), b.answers.Decode(&answer)); err != nil || len(answer.Faults) > 0 {
		b.t.Fatalf("%q: %v %v", command, err, answer.Faults)
	}
}

// Open loads a page afresh.
func (b *Browser) Open(url string) { b.t.Helper(); b.ask(nil, "open", url) }

// Click and Fill take Playwright's selectors.
func (b *Browser) Click(selector string)      { b.t.Helper(); b.ask(nil, "click", selector) }
func (b *Browser) Fill(selector, text string) { b.t.Helper(); b.ask(nil, "fill", selector, text) }

// Press presses the button that a screen reader knows by this name.
func (b *Browser) Press(name string) {
	b.t.Helper()
	b.Drive("await page.getByRole('button', {name: %q, exact: true}).click()", name)
}

// Enter gives a name at the door of a room, and goes in or waits to.
func (b *Browser) Enter(name string) {
	b.t.Helper()
	b.Drive("await page.getByLabel('Name', {exact: true}).fill(%q)", name)
	b.Press("Enter")
}

// Run evaluates an expression in the page, into value unless that is nil.
func (b *Browser) Run(value any, expression string) { b.t.Helper(); b.ask(value, "run", expression) }

// Drive runs statements outside the page, with Playwright's page and context, and cdp.
func (b *Browser) Drive(format string, values ...any) {
	b.t.Helper()
	b.ask(nil, "drive", fmt.Sprintf(format, values...))
}

// Do runs statements in the page, then waits until it has read its devices twice.
func (b *Browser) Do(format string, values ...any) {
	b.t.Helper()
	b.Run(nil, "(async () => {"+fmt.Sprintf(format, values...)+"; await afterFrames(2)})()")
}

// Is evaluates a condition in the page.
func (b *Browser) Is(expression string) (yes bool) {
	b.t.Helper()
	b.Run(&yes, "Boolean("+expression+")")
	return yes
}

// Until waits for a condition in the page.
func (b *Browser) Until(expression string) {
	b.t.Helper()
	await.Until(b.t, expression, func() bool { b.t.Helper(); return b.Is(expression) })
}

// Sees waits until the page shows some text.
func (b *Browser) Sees(text string) {
	b.t.Helper()
	b.Until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// EnterVR waits for the first frame with a world in it.
func (b *Browser) EnterVR() {
	b.t.Helper()
	b.Press("Enter VR")
	b.Until(`device.activeSession && watched.calls > 0`)
}

// Place puts the "device", or the controller "left" or "right", at a pose in tracking space.
func (b *Browser) Place(what string, pose view.Pose) {
	b.t.Helper()
	p, q := pose.Position, pose.Rotation
	b.Do("%s.position.set(%v, %v, %v); %[1]s.quaternion.set(%[5]v, %v, %v, %v)", what, p[0], p[1], p[2], q.V[0], q.V[1], q.V[2], q.W)
}

// Tap presses and releases a controller's button.
func (b *Browser) Tap(hand, button string) {
	b.t.Helper()
	b.Do("%s.updateButtonValue(%q, 1)", hand, button)
	b.Do("%s.updateButtonValue(%q, 0)", hand, button)
}

// Screenshot saves a picture of the page, if Screenshots are wanted.
func (b *Browser) Screenshot(name string) {
	b.t.Helper()
	if Screenshots != "" {
		b.Picture(name)
	}
}

// Picture returns one of the page, with the world really drawn.
func (b *Browser) Picture(name string) image.Image {
	b.t.Helper()
	b.Run(nil, `document.body.dataset.phase === "room" && !document.querySelector("dialog[open]") && develop()`)
	return b.picture(name, "screenshot")
}

// Eyes returns a picture of both of a headset's, side by side.
func (b *Browser) Eyes(name string) image.Image {
	b.t.Helper()
	if Screenshots != "" {
		return b.picture(name, "run", "bothEyes(780)")
	}
	return b.picture(name, "run", "bothEyes(240)")
}

func (b *Browser) picture(name string, command ...string) image.Image {
	b.t.Helper()
	var data []byte
	b.ask(&data, command...)
	picture, err := png.Decode(bytes.NewReader(data))
	if Screenshots != "" {
		err = errors.Join(err, os.WriteFile(filepath.Join(Screenshots, name+".png"), data, 0o644))
	}
	if err != nil {
		b.t.Fatal(err)
	}
	return picture
}

// WantWithinLimits fails the test if any frame so far was more than a Quest 2 can draw, or had an error.
func (b *Browser) WantWithinLimits(what string) {
	b.t.Helper()
	var watched struct {
		Calls, Triangles int
		Errors           []int
	}
	b.Run(&watched, "watched")
	b.t.Logf("%s: at most %d draw calls and %d triangles in a frame", what, watched.Calls, watched.Triangles)
	if watched.Calls == 0 || watched.Calls > 80 || watched.Triangles > 150_000 || len(watched.Errors) > 0 {
		b.t.Errorf("%s: %+v", what, watched)
	}
}
