package bridge

import (
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"math"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"
	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type fixture struct {
	*Server
	url    string
	inputs chan *pb.Controls
	heard  chan []byte
}

func start(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{inputs: make(chan *pb.Controls, 64), heard: make(chan []byte, 8)}
	f.Server = New(Config{
		Input: func(c *pb.Controls) { f.inputs <- c }, Audio: func(pcm []byte) { f.heard <- pcm },
		Page: http.FileServerFS(fstest.MapFS{"index.html": {Data: []byte("the page")}}),
	})
	t.Cleanup(func() { f.Close() })
	var err error
	if f.url, err = f.Listen("127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	return f
}

type script struct {
	*websocket.Conn
	t *testing.T
}

func dial(t *testing.T, dialer *websocket.Dialer, url string) script {
	t.Helper()
	socket, response, err := dialer.Dial(url, nil)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	t.Cleanup(func() { socket.Close() })
	_ = socket.SetReadDeadline(time.Now().Add(time.Minute))
	return script{socket, t}
}

func (f *fixture) dial(t *testing.T) script { return dial(t, websocket.DefaultDialer, f.url) }

func (s script) say(kind int, data []byte) {
	s.t.Helper()
	if err := s.WriteMessage(kind, data); err != nil {
		s.t.Fatal(err)
	}
}

// ask sends a message with a ping, and returns what came before the pong.
func (s script) ask(m *pb.FromBridge) (before []*pb.ToBridge) {
	s.t.Helper()
	if m.Ping == nil {
		m.Ping = &pb.ClockPing{}
	}
	data, _ := proto.Marshal(m)
	s.say(websocket.BinaryMessage, data)
	for answer := s.next(); answer.Pong == nil; answer = s.next() {
		before = append(before, answer)
	}
	return before
}

func (s script) next() *pb.ToBridge {
	s.t.Helper()
	_, data, err := s.ReadMessage()
	m := new(pb.ToBridge)
	if err := errors.Join(err, proto.Unmarshal(data, m)); err != nil {
		s.t.Fatal(err)
	}
	return m
}

func (s script) wantClosed(want string) {
	s.t.Helper()
	_, _, err := s.ReadMessage()
	if closed := new(websocket.CloseError); !errors.As(err, &closed) || !strings.HasPrefix(closed.Text, want) {
		s.t.Errorf("got %v, want a close frame that starts %q", err, want)
	}
}

var rumble = &pb.Haptic{Hand: pb.Hand_HAND_LEFT, Amplitude: 1, DurationMs: 120}

const documentedInput = `{"input":{"head":{"position":{"x":0,"y":1.7,"z":0},"rotation":{"x":0,"y":0,"z":0,"w":1}},
	"left":{"grip":{},"aim":{},"trigger":0.5,"squeeze":0.0,"stick":{"x":0,"y":1},"primary":true,"secondary":false}}}`

func TestTextFramesAreTheDocumentedJSON(t *testing.T) {
	f := start(t)
	s := f.dial(t)
	s.say(websocket.TextMessage, []byte(documentedInput))
	if in := <-f.inputs; in.Head.Position.Y != 1.7 || in.Left.Stick.Y != 1 || !in.Left.Primary {
		t.Errorf("got %v", in)
	}
	f.Haptic(rumble)
	kind, data, err := s.ReadMessage()
	var got, want any
	_ = json.Unmarshal([]byte(`{"haptic":{"hand":"HAND_LEFT","amplitude":1,"durationMs":120}}`), &want)
	if err := errors.Join(err, json.Unmarshal(data, &got)); err != nil || kind != websocket.TextMessage || !reflect.DeepEqual(got, want) {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestABadMessageClosesOnlyItsOwnConnectionAndSaysWhy(t *testing.T) {
	f := start(t)
	good := f.dial(t)
	infinite, _ := proto.Marshal(&pb.FromBridge{Input: &pb.Controls{Right: &pb.Controller{Squeeze: float32(math.Inf(1))}}})
	for want, data := range map[string][]byte{"malformed": {0xff, 0xff}, "oversized": make([]byte, 1<<20), "out-of-range: input.right.squeeze": infinite} {
		s := f.dial(t)
		s.say(websocket.BinaryMessage, data)
		s.wantClosed(want)
	}
	for text, want := range map[string]string{
		`{"input":`:                "malformed",
		`{"imput":{}}`:             "malformed",
		`{"audio":{"pcm":"AA=="}}`: "malformed: audio.pcm",
		`{"input":{"head":{"position":{"x":"NaN"}}}}`:        "out-of-range: input.head.position has NaN",
		`{"input":{"left":{"aim":{"position":{"z":1e6}}}}}`:  "out-of-range: input.left.aim.position",
		`{"input":{"left":{"grip":{"rotation":{"w":0.1}}}}}`: "out-of-range: input.left.grip.rotation",
		`{"input":{"left":{"stick":{"y":2}}}}`:               "out-of-range: input.left.stick",
		`{"input":{"right":{"trigger":-1}}}`:                 "out-of-range: input.right.trigger",
		`{"input":{"timeUs":-1}}`:                            "out-of-range: input.timeUs",
	} {
		s := f.dial(t)
		s.say(websocket.TextMessage, []byte(text))
		s.wantClosed(want)
	}
	if len(f.inputs) > 0 {
		t.Errorf("%v was passed on", <-f.inputs)
	}
	good.ask(&pb.FromBridge{})
}

func TestASynchronisedBridgeGetsEachHapticOnceAndEarly(t *testing.T) {
	f := start(t)
	plain, early := f.dial(t), f.dial(t)
	plain.ask(&pb.FromBridge{})
	early.ask(&pb.FromBridge{Ping: &pb.ClockPing{Synchronised: true}})
	before := f.clock.Now()
	f.EarlyHaptic(rumble, time.Hour)
	after := f.clock.Now()
	f.Haptic(rumble)
	if got := plain.ask(&pb.FromBridge{}); len(got) != 1 || !proto.Equal(got[0].Haptic, rumble) {
		t.Errorf("the plain bridge got %v", got)
	}
	got := early.ask(&pb.FromBridge{})
	if hour := time.Hour.Microseconds(); len(got) != 1 || got[0].Haptic.DueUs < before+hour || got[0].Haptic.DueUs > after+hour {
		t.Errorf("the synchronised bridge got %v", got)
	}
}

func TestViewsAreOptInAndABridgeThatFallsBehindCatchesUp(t *testing.T) {
	f := start(t)
	plain, s := f.dial(t), f.dial(t)
	plain.ask(&pb.FromBridge{})
	s.ask(&pb.FromBridge{Subscribe: &pb.Subscribe{Views: true}})
	sight := Sight{Stage: &view.Stage{Title: "first"}, View: &view.View{Players: []view.Player{{ID: 1}}}, Overlay: &pb.Overlay{}}
	f.Paint(image.NewRGBA(image.Rect(8, 8, 16, 16)))
	f.Paint(image.NewRGBA(image.Rect(8, 0, 16, 16)))
	f.Show(sight)
	stage, first := s.next().Stage, s.next().Sight
	if stage.GetTitle() != "first" || !first.View.Whole || len(first.View.Players) > 0 || len(first.Patches) != 1 || first.Patches[0].Image.Height != 16 {
		t.Fatalf("got %v, then %v", stage, first)
	}
	s.ask(&pb.FromBridge{Seen: first.Number})
	for range mostUnseen {
		f.Show(sight)
		if next := s.next().Sight; next.View.Whole || next.Overlay.Cut || len(next.Patches) > 0 {
			t.Fatalf("nothing changed, but got %v", next)
		}
	}
	sight.View.Instances = []view.Instance{{ID: 7}}
	f.Show(Sight{Stage: sight.Stage, View: sight.View, Overlay: &pb.Overlay{Cut: true}})
	s.ask(&pb.FromBridge{Seen: 1 + mostUnseen})
	sight.View.Tick = 9
	f.Show(sight)
	if next := s.next().Sight; next.View.Tick != 9 || len(next.View.Instances) != 1 || !next.Overlay.Cut {
		t.Errorf("after a skipped sight, got %v", next)
	}
	sight.Stage = &view.Stage{Title: "second"}
	f.Show(sight)
	if stage, next := s.next().Stage, s.next().Sight; stage.GetTitle() != "second" || !next.View.Whole {
		t.Errorf("in a new room, got %v, then %v", stage, next)
	}
	if got := plain.ask(&pb.FromBridge{}); len(got) > 0 {
		t.Errorf("a bridge that asked for nothing got %v", got)
	}
}

func TestAudioGoesBothWays(t *testing.T) {
	f := start(t)
	s, pcm := f.dial(t), []byte{1, 0, 0xfe, 0xff}
	s.ask(&pb.FromBridge{Subscribe: &pb.Subscribe{Voice: true}, Audio: &pb.Audio{Pcm: pcm}})
	f.Play(pcm)
	if heard, played := <-f.heard, s.next().Audio.GetPcm(); !bytes.Equal(heard, pcm) || !bytes.Equal(played, pcm) {
		t.Errorf("heard %v and played %v", heard, played)
	}
}

func TestANewBridgeReplacesTheQuietest(t *testing.T) {
	f := start(t)
	var scripts []script
	for range mostBridges + 1 {
		scripts = append(scripts, f.dial(t))
		scripts[len(scripts)-1].ask(&pb.FromBridge{})
		scripts[0].ask(&pb.FromBridge{})
	}
	scripts[1].wantClosed("replaced")
}

func FuzzDecode(f *testing.F) {
	binary, _ := proto.Marshal(&pb.FromBridge{Input: &pb.Controls{Left: &pb.Controller{Trigger: 1, Grip: &pb.Pose{Position: &pb.Vector{X: 1}}}}})
	f.Add(binary, false)
	f.Add([]byte(documentedInput), true)
	f.Fuzz(func(t *testing.T, data []byte, json bool) {
		m, refusal := decode(data, json)
		left := m.GetInput().GetLeft()
		if x := float64(left.GetTrigger() + left.GetGrip().GetPosition().GetX()); refusal == nil && (math.IsNaN(x) || math.Abs(x) > 2*furthest) {
			t.Errorf("passed %v", m)
		}
	})
}

func TestAHapticBeforeABridgeHasSpokenIsBinary(t *testing.T) {
	f := start(t)
	socket, response, err := websocket.DefaultDialer.Dial(f.url, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	response.Body.Close()
	for f.Status().Bridges == 0 {
		time.Sleep(time.Millisecond)
	}
	f.Haptic(rumble)
	if kind, data, err := socket.ReadMessage(); err != nil || kind != websocket.BinaryMessage {
		t.Errorf("got a frame of kind %d: %q, %v", kind, data, err)
	}
}
