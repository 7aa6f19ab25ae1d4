//go:build full && linux

package xr_test

import (
	"errors"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/gorilla/websocket"
	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// listen stands in for the app. It sends a bridge some messages, and passes on each of its controls.
func listen(t *testing.T, first ...*pb.ToBridge) (url string, sent <-chan *pb.Controls) {
	controls := make(chan *pb.Controls, 1<<16)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer socket.Close()
		for _, m := range first {
			if data, err := proto.Marshal(m); err != nil || socket.WriteMessage(websocket.BinaryMessage, data) != nil {
				return
			}
		}
		for {
			var m pb.FromBridge
			if _, data, err := socket.ReadMessage(); err != nil || proto.Unmarshal(data, &m) != nil {
				return
			}
			controls <- m.GetInput()
		}
	}))
	t.Cleanup(server.Close)
	return "ws" + strings.TrimPrefix(server.URL, "http"), controls
}

func TestFullInputOnlyReportsWhatIsTrueAndNoMore(t *testing.T) {
	for offers, space := range map[string]string{"headless": "space 2", "headless stage": "space 3", "headless stage floor": "space 1000426000"} {
		t.Run(offers, func(t *testing.T) {
			runtime := newRuntime(t, offers, focused)
			if strings.Contains(offers, "floor") {
				// The validation layer is older than that space.
				t.Setenv("XR_ENABLE_API_LAYERS", "")
			}
			url, sent := listen(t)
			var said strings.Builder
			bridge := exec.CommandContext(t.Context(), os.Args[0], "xr", "--input-only", "--bridge", url)
			bridge.Stdout, bridge.Stderr = &said, &said
			if err := bridge.Start(); err != nil {
				t.Fatal(err)
			}
			next := func(what string, wanted func(*pb.Controls) bool) *pb.Controls {
				t.Helper()
				runtime.play()
				for deadline := time.After(time.Minute); ; {
					select {
					case c := <-sent:
						if c != nil && wanted(c) {
							return c
						}
					case <-deadline:
						t.Fatal("gave up waiting for ", what)
					}
				}
			}

			runtime.left.stick = mgl32.Vec2{0.25, 1}
			c := next("the stick", func(c *pb.Controls) bool { return c.GetLeft().GetStick().GetY() == 1 })
			if y := c.GetHead().GetPosition().GetY(); math.Abs(float64(y)-1.6) > 0.001 || c.GetLeft().GetStick().GetX() != 0.25 || c.GetRight().GetGrip().GetPosition().GetX() != 0.2 {
				t.Errorf("got %v", c)
			}
			if log := runtime.read("log"); !strings.Contains(log, space+"\n") || strings.Count(log, "profile") != 2*2 {
				t.Errorf("want %s and two profiles in:\n%s", space, log)
			}

			runtime.right.tap = true
			next("a tap of one frame", func(c *pb.Controls) bool { return c.GetRight().GetPrimary() && !c.GetLeft().GetPrimary() })
			runtime.right.lost, runtime.right.trigger = true, 1
			if c = next("the trigger", func(c *pb.Controls) bool { return c.GetRight().GetTrigger() == 1 }); c.GetRight().GetGrip() != nil || c.GetRight().GetAim() != nil {
				t.Errorf("a guess was sent: %v", c)
			}
			runtime.left = hand{at: mgl32.Vec3{0, 0, 900}, trigger: 1.01, stick: mgl32.Vec2{float32(math.NaN()), 1.2}}
			if c = next("wild values", func(c *pb.Controls) bool { return c.GetLeft().GetTrigger() > 0 }); !proto.Equal(c.GetLeft(), &pb.Controller{Trigger: 1, Stick: &pb.Stick{Y: 1}}) {
				t.Errorf("wild values were sent: %v", c)
			}
			runtime.recentres++
			next("the recentre", (*pb.Controls).GetRecentred)
			for _, state := range []int{unfocused, asleep} {
				runtime.state = state
				next("neutral controls", func(c *pb.Controls) bool { return proto.Size(c) == 0 })
				runtime.state = focused
				next("waking", func(c *pb.Controls) bool { return c.GetLeft().GetStick().GetY() == 1 })
			}
			if err := errors.Join(bridge.Process.Signal(os.Interrupt), bridge.Wait()); err != nil {
				t.Error("an interrupt did not stop it cleanly: ", err)
			}
			if validated := strings.Contains(said.String(), "Core Validation"); validated == strings.Contains(offers, "floor") {
				t.Errorf("the validation layer was loaded: %v\n%s", validated, &said)
			}
		})
	}
}

func TestFullEachMissingPieceHasItsSentence(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	for _, c := range []struct {
		offers string
		flags  []string
		want   string
	}{
		{"opengl", []string{"--loader", "testdata/absent.so"}, "the OpenXR loader cannot be opened: leave out"},
		{"opengl", []string{"--input-only"}, "this OpenXR runtime cannot give input without pictures"},
		{"headless", nil, "this OpenXR runtime does not take OpenGL"},
		{"opengl", nil, "cannot start OpenGL 4.3, which the headset needs: there is no X display"},
		{"headless", []string{"--input-only"}, "the app does not answer at"},
	} {
		t.Run(c.want, func(t *testing.T) {
			newRuntime(t, c.offers, focused)
			t.Setenv("XR_ENABLE_API_LAYERS", "")
			cmd := exec.Command(os.Args[0], append([]string{"xr", "--bridge", "ws" + strings.TrimPrefix(gone.URL, "http")}, c.flags...)...)
			var said strings.Builder
			cmd.Stderr = &said
			err := cmd.Run()
			if text := said.String(); cmd.ProcessState.ExitCode() != 1 || !strings.HasPrefix(text, "tandem: "+c.want) || strings.Count(text, "\n") != 1 {
				t.Errorf("%v: %s", err, text)
			}
		})
	}
}
