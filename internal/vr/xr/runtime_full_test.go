//go:build full && linux

package xr_test

import (
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/cli"
)

// TestMain makes the test binary stand in for tandem when it is run as `xr`.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "xr" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	m.Run()
}

// The states of the test runtime's headset.
const (
	unplugged = iota
	asleep
	unfocused
	focused
	lost
	quit
	stopped
	diesInAFrame
	hung
)

type hand struct {
	lost         bool
	at, velocity mgl32.Vec3
	trigger      float32
	stick        mgl32.Vec2
	tap          bool
}

// testRuntime drives testdata/runtime.c. Change its fields, and then call play.
type testRuntime struct {
	state, recentres int
	yaw              float64
	left, right      hand

	t      *testing.T
	dir    string
	serial int
}

// newRuntime makes the test runtime the active one, behind the validation layer.
func newRuntime(t *testing.T, offers string, state int) *testRuntime {
	r := &testRuntime{t: t, dir: t.TempDir(), state: state, left: hand{at: mgl32.Vec3{-0.2, 1.2, -0.4}}, right: hand{at: mgl32.Vec3{0.2, 1.2, -0.4}}}
	if out, err := exec.Command("cc", "-shared", "-fPIC", "-o", r.file("runtime.so"), "testdata/runtime.c", "-lGL").CombinedOutput(); err != nil {
		t.Fatalf("compiling the test runtime needs cc, libopenxr-dev and libgl-dev: %v\n%s", err, out)
	}
	r.write("runtime.json", `{"file_format_version": "1.0.0", "runtime": {"library_path": "./runtime.so"}}`)
	r.play()
	for name, value := range map[string]string{
		"TANDEM_TEST_RUNTIME": r.dir, "TANDEM_TEST_OFFERS": offers, "XR_RUNTIME_JSON": r.file("runtime.json"),
		"XR_ENABLE_API_LAYERS": "XR_APILAYER_LUNARG_core_validation", "XR_CORE_VALIDATION_EXPORT_TYPE": "text",
		"XR_CORE_VALIDATION_FILE_NAME": r.file("validation"), "DISPLAY": "",
	} {
		t.Setenv(name, value)
	}
	t.Cleanup(func() {
		if log := r.read("log"); strings.Contains(log, "wrong") {
			t.Errorf("the runtime was misused:\n%s", log)
		}
		if messages := r.read("validation"); messages != "" {
			t.Errorf("the validation layer said:\n%.3000s", messages)
		}
	})
	return r
}

func (r *testRuntime) file(name string) string { return filepath.Join(r.dir, name) }

// read returns nothing for a file that is not there yet.
func (r *testRuntime) read(name string) string {
	data, _ := os.ReadFile(r.file(name))
	return string(data)
}

func (r *testRuntime) write(name, text string) {
	if err := os.WriteFile(r.file("new"), []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
	if err := os.Rename(r.file("new"), r.file(name)); err != nil {
		r.t.Fatal(err)
	}
}

func (r *testRuntime) play() {
	r.serial++
	bit := map[bool]int{true: 1}
	text := fmt.Sprintln(r.serial, r.state, r.recentres, math.Sin(r.yaw/2), math.Cos(r.yaw/2))
	for _, h := range []hand{r.left, r.right} {
		text += fmt.Sprintln(bit[!h.lost], h.at[0], h.at[1], h.at[2], h.velocity[0], h.velocity[1], h.velocity[2], h.trigger, h.stick[0], h.stick[1], bit[h.tap])
	}
	r.write("script", text)
}

func (r *testRuntime) enter(state int) {
	r.state = state
	r.play()
}

// frame returns both eyes as they were last submitted, and black before that.
func (r *testRuntime) frame() *image.RGBA {
	frame := image.NewRGBA(image.Rect(0, 0, 640, 300))
	y := frame.Rect.Dy()
	for row := range slices.Chunk([]byte(r.read("frame")), frame.Stride) {
		y--
		copy(frame.Pix[y*frame.Stride:], row)
	}
	return frame
}

// keepFrame saves the last frame among the test's artefacts.
func (r *testRuntime) keepFrame(name string) {
	file, err := os.Create(filepath.Join(r.t.ArtifactDir(), name+".png"))
	if err != nil {
		r.t.Fatal(err)
	}
	defer file.Close()
	if err := png.Encode(file, r.frame()); err != nil {
		r.t.Fatal(err)
	}
}

// seen returns the pixel at which an eye of an unturned head sees a point, given from between the eyes.
func seen(eye int, point mgl32.Vec3) (x, y int) {
	tan := math.Tan
	left, right := tan([]float64{-0.9, -0.7}[eye]), tan([]float64{0.7, 0.9}[eye])
	across, up := (float64(point[0])-0.032*float64(2*eye-1))/float64(-point[2]), float64(point[1]/-point[2])
	return 320*eye + int(320*(across-left)/(right-left)), int(300 * (tan(0.7) - up) / (tan(0.7) - tan(-0.85)))
}
