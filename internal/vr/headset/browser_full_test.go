//go:build full

package headset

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
	"testing"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/scene/view"
)

// tools is where package.json is.
const tools = "../../../assets/page"

// browser is real Chromium with an emulated Quest 2. assets/page/test has its other half.
type browser struct {
	t        *testing.T
	commands *json.Encoder
	answers  *json.Decoder
}

func startBrowser(t *testing.T) *browser {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(tools, "node_modules")); err != nil {
		t.Fatal("the browser's tools are missing: run 'npm ci' in assets/page")
	}
	node := exec.Command("node", "test/remote.js", chromium)
	node.Dir, node.Stderr = tools, os.Stderr
	in, inErr := node.StdinPipe()
	out, outErr := node.StdoutPipe()
	if err := errors.Join(inErr, outErr, node.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(in.Close(), node.Wait()); err != nil {
			t.Error(err)
		}
	})
	return &browser{t, json.NewEncoder(in), json.NewDecoder(out)}
}

// ask runs a command. Any error in the page, or request for another origin, fails the test.
func (b *browser) ask(value any, command ...string) {
	b.t.Helper()
	answer := struct {
		Value  any
		Faults []string
	}{Value: value}
	if err := errors.Join(b.commands.Encode(command), b.answers.Decode(&answer)); err != nil || len(answer.Faults) > 0 {
		b.t.Fatalf("%q: %v %v", command, err, answer.Faults)
	}
}

// do runs statements in the page, then waits until it has read the controllers twice.
func (b *browser) do(format string, values ...any) {
	b.t.Helper()
	b.ask(nil, "run", "(async () => {"+fmt.Sprintf(format, values...)+"; await afterFrames(2)})()")
}

func (b *browser) until(expression string) {
	b.t.Helper()
	await.Until(b.t, expression, func() (yes bool) {
		b.t.Helper()
		b.ask(&yes, "run", "Boolean("+expression+")")
		return yes
	})
}

func (b *browser) enterVR() {
	b.t.Helper()
	b.ask(nil, "click", "#enter")
	b.until(`watched.calls > 0`)
}

// place puts the "device", or the controller "left" or "right", at a pose in tracking space.
func (b *browser) place(what string, pose view.Pose) {
	b.t.Helper()
	p, q := pose.Position, pose.Rotation
	b.do("%s.position.set(%v, %v, %v); %[1]s.quaternion.set(%[5]v, %v, %v, %v)", what, p[0], p[1], p[2], q.V[0], q.V[1], q.V[2], q.W)
}

func (b *browser) tap(hand, button string) {
	b.t.Helper()
	b.do("%s.updateButtonValue(%q, 1)", hand, button)
	b.do("%s.updateButtonValue(%q, 0)", hand, button)
}

// press points at a button of the panel and pulls the trigger.
func (b *browser) press(w *wearer, name string) {
	b.t.Helper()
	b.place("right", pointing(hand, w.button(b.t, name)))
	b.tap("right", "trigger")
}

// picture runs a command that returns a PNG. It saves that in the folder $TANDEM_SCREENSHOTS, if there is one.
func (b *browser) picture(name string, command ...string) image.Image {
	b.t.Helper()
	var data []byte
	b.ask(&data, command...)
	picture, err := png.Decode(bytes.NewReader(data))
	if dir := os.Getenv("TANDEM_SCREENSHOTS"); dir != "" {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name+".png"), data, 0o644))
	}
	if err != nil {
		b.t.Fatal(err)
	}
	return picture
}

// catchUp waits until the page shows what has been done so far, which takes effect one delay later.
func (b *browser) catchUp(w *wearer) {
	b.t.Helper()
	b.until(fmt.Sprintf("watched.title === %q && watched.tick > %d", w.Stage().Title, w.look().Tick+30))
	b.do("")
}

// eyes returns a picture of both eyes, which is larger if it is to be looked at.
func (b *browser) eyes(w *wearer, name string) image.Image {
	b.t.Helper()
	height := 240
	if os.Getenv("TANDEM_SCREENSHOTS") != "" {
		height = 780
	}
	b.catchUp(w)
	return b.picture(name, "run", fmt.Sprintf("bothEyes(%d)", height))
}

func (b *browser) wantWithinLimits(what string) {
	b.t.Helper()
	var watched struct {
		Calls, Triangles int
		Errors           []int
	}
	b.ask(&watched, "run", "watched")
	b.t.Logf("%s: at most %d draw calls and %d triangles in a frame", what, watched.Calls, watched.Triangles)
	if watched.Calls == 0 || watched.Calls > 80 || watched.Triangles > 150_000 || len(watched.Errors) > 0 {
		b.t.Errorf("%s: %+v", what, watched)
	}
}
