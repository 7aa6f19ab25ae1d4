package headset

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/gorilla/websocket"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/dev/await"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

var (
	eyes   = mgl32.Vec3{0, 1.6, 0}
	hand   = mgl32.Vec3{0.2, 1.35, -0.35}
	rumble = &pb.Input{Action: &pb.Input_Rumble{Rumble: &pb.Rumble{}}}
)

// script is a bridge that repeats its controls as a headset does, and remembers what it is sent.
type script struct {
	t      *testing.T
	socket *websocket.Conn

	mu       sync.Mutex
	controls *pb.Controls
	got      []*pb.ToBridge
}

func connect(t *testing.T, w *wearer, wants *pb.Subscribe) *script {
	t.Helper()
	socket, response, err := websocket.DefaultDialer.Dial(w.url, nil)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	s := &script{t: t, socket: socket}
	var work sync.WaitGroup
	t.Cleanup(func() {
		socket.Close()
		work.Wait()
	})
	work.Go(s.read)
	work.Go(func() {
		for s.send(nil) == nil {
			time.Sleep(20 * time.Millisecond)
		}
	})
	s.must(&pb.FromBridge{Subscribe: wants, Ping: &pb.ClockPing{}})
	s.await("the ping is answered", func(m *pb.ToBridge) bool { return m.Pong != nil })
	return s
}

func (s *script) read() {
	for {
		_, data, err := s.socket.ReadMessage()
		m := new(pb.ToBridge)
		if errors.Join(err, proto.Unmarshal(data, m)) != nil {
			return
		}
		s.mu.Lock()
		s.got = append(s.got, m)
		s.mu.Unlock()
	}
}

// send sends a message, or if that is nil the controls.
func (s *script) send(m *pb.FromBridge) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m == nil {
		m = &pb.FromBridge{Input: s.controls}
	}
	data, err := proto.Marshal(m)
	return errors.Join(err, s.socket.WriteMessage(websocket.BinaryMessage, data))
}

func (s *script) must(m *pb.FromBridge) {
	s.t.Helper()
	if err := s.send(m); err != nil {
		s.t.Fatal(err)
	}
}

// set changes the controls, and sends them at once.
func (s *script) set(change func(c *pb.Controls)) {
	s.t.Helper()
	s.mu.Lock()
	if s.controls == nil {
		s.controls = &pb.Controls{Head: wire.EncodePose(view.Pose{Position: eyes}), Left: &pb.Controller{}, Right: &pb.Controller{}}
	}
	change(s.controls)
	s.mu.Unlock()
	s.must(nil)
}

func (s *script) togglePanel() {
	s.set(func(c *pb.Controls) { c.Left.Primary = true })
	s.set(func(c *pb.Controls) { c.Left.Primary = false })
}

func (s *script) press(w *wearer, name string) {
	s.t.Helper()
	aim := wire.EncodePose(pointing(hand, w.button(s.t, name)))
	s.set(func(c *pb.Controls) { c.Right.Aim, c.Right.Trigger = aim, 1 })
	s.set(func(c *pb.Controls) { c.Right.Trigger = 0 })
}

// await reads on until a message matches, and returns it.
func (s *script) await(what string, matches func(*pb.ToBridge) bool) (found *pb.ToBridge) {
	s.t.Helper()
	await.Until(s.t, what, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		for len(s.got) > 0 {
			if found, s.got = s.got[0], s.got[1:]; matches(found) {
				return true
			}
		}
		return false
	})
	return found
}
