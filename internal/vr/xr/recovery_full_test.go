//go:build full && linux

package xr_test

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/dev/xvfb"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func (r *room) awaitSentence(start string) {
	r.t.Helper()
	r.watch(start, func(view.Player, view.Thing) bool {
		sentence, _ := r.child.Status()
		return strings.HasPrefix(sentence, start)
	})
}

func TestFullItWaitsForTheRuntimeAtTheStartAndWhenItDiesInAFrame(t *testing.T) {
	runtime := newRuntime(t, "opengl stage srgb", stopped)
	manifest := runtime.read("runtime.json")
	if err := os.Remove(runtime.file("runtime.json")); err != nil {
		t.Fatal(err)
	}
	r := newRoom(t, "testdata/yard.toml")
	r.awaitSentence("No OpenXR runtime is active")
	runtime.write("runtime.json", manifest)
	for range 2 {
		r.awaitSentence("The OpenXR runtime is not running, or has no headset")
		runtime.write("frame", "")
		runtime.enter(focused)
		r.watch("the yard in both eyes", func(view.Player, view.Thing) bool { return holdsYard(runtime, 0xc0) })
		runtime.enter(diesInAFrame)
	}
	r.awaitSentence("The OpenXR runtime is not running")
	if deaths := strings.Count(runtime.read("log"), "died"); deaths != 2 {
		t.Errorf("the runtime died in %d frames", deaths)
	}
}

func TestFullWithNoLoaderAndTwoGPUsItStartsAndOutlastsASlowFrame(t *testing.T) {
	runtime := newRuntime(t, "opengl two-gpus simple", focused)
	// The active runtime is a link to its manifest, as installers leave it.
	err := errors.Join(os.MkdirAll(runtime.file("openxr/1"), 0o700), os.Symlink(runtime.file("runtime.json"), runtime.file("openxr/1/active_runtime.json")))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("XR_RUNTIME_JSON", "")
	t.Setenv("XDG_CONFIG_HOME", runtime.dir)
	t.Setenv("DISPLAY", xvfb.Start(t, 64, 64))
	runtime.right.trigger = 1
	runtime.play()
	url, sent := listen(t)
	var said strings.Builder
	bridge := exec.CommandContext(t.Context(), os.Args[0], "xr", "--loader", "none", "--bridge", url)
	bridge.Stdout, bridge.Stderr = &said, &said
	if err := bridge.Start(); err != nil {
		t.Fatal(err)
	}
	var last *pb.Controls
	for repeats, deadline := 0, time.After(time.Minute); repeats < 3; {
		select {
		case c := <-sent:
			if c.GetRight().GetTrigger() == 1 && c.GetTimeUs() == last.GetTimeUs() {
				repeats++
			} else if c.GetRight().GetTrigger() == 1 && runtime.state != hung {
				runtime.enter(hung)
			}
			last = c
		case <-deadline:
			t.Fatal("the pulled trigger was not repeated while the frame hung")
		}
	}
	if last.GetLayout() != pb.Layout_LAYOUT_SIMPLE {
		t.Errorf("the layout is %v", last.GetLayout())
	}
	runtime.enter(quit)
	if err := bridge.Wait(); err != nil || !strings.Contains(said.String(), "moving to the headset's graphics card") || strings.Contains(said.String(), "Core Validation") {
		t.Errorf("%v: %s", err, &said)
	}
}
