package headless

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/gorilla/websocket"

	"github.com/tandem-vr/tandem/internal/format/recording"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func host(t *testing.T) string {
	t.Helper()
	r, err := relay.Start(context.Background(), relay.Config{Site: "NYC", Listen: "127.0.0.1:0"})
	if err == nil {
		t.Cleanup(func() { r.Close() })
		err = r.Ready(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return r.Invite()
}

// start runs a player. next returns its next line of an event, and stop its error.
func start(t *testing.T, o Options) (next func(event string) (line, string), stop func() error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	reader, writer := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		err := Run(ctx, o, writer)
		writer.CloseWithError(err)
		ended <- err
	}()
	lines := json.NewDecoder(reader)
	next = func(event string) (line, string) {
		t.Helper()
		for {
			var text json.RawMessage
			var l line
			if err := errors.Join(lines.Decode(&text), json.Unmarshal(text, &l)); err != nil {
				t.Fatalf("waiting for %q: %v", event, err)
			}
			if l.Event == event {
				return l, string(text)
			}
		}
	}
	return next, func() error {
		cancel()
		return <-ended
	}
}

func TestAHeadlessPlayerPrintsTheDocumentedLinesAndRecords(t *testing.T) {
	invite, path := host(t), filepath.Join(t.TempDir(), "room.tandem")
	next, stop := start(t, Options{Invite: invite, Name: "ana", Bridge: "127.0.0.1:0", Record: path, LastHop: emulate.LastHop{Delay: time.Millisecond}})
	if _, text := next("joined"); text != `{"event":"joined","player":"ana","site":"NYC"}` {
		t.Errorf("got %s", text)
	}
	bridge, _ := next("bridge")
	hashes := make(chan string, 64)
	other, err := client.Join(t.Context(), invite, client.Options{Name: "bo"})
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	other.Listen(client.Listener{Hash: func(tick, hash uint64) {
		hashes <- fmt.Sprintf(`{"event":"hash","tick":%d,"hash":"%016x","arbiter":"NYC","players":2}`, tick, hash)
	}})
	want := <-hashes
	for _, text := next("hash"); text != want; _, text = next("hash") {
		t.Log("passed over", text)
	}

	// A tap on the trigger, with the hand at the nearest ball.
	var v view.View
	other.View(&v)
	ana := v.Players[slices.IndexFunc(v.Players, func(p view.Player) bool { return p.Name == "ana" })]
	ball := slices.MinFunc(v.Things, func(a, b view.Thing) int {
		return int(1000 * (a.Position.Sub(ana.Position).Len() - b.Position.Sub(ana.Position).Len()))
	})
	at := mgl32.QuatRotate(-ana.Heading, mgl32.Vec3{0, 1, 0}).Rotate(ball.Position.Sub(ana.Position))
	socket, response, err := websocket.DefaultDialer.Dial(bridge.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	defer socket.Close()
	for _, trigger := range []int{1, 0} {
		text := fmt.Sprintf(`{"input":{"right":{"grip":{"position":{"x":%v,"y":%v,"z":%v}},"trigger":%d}}}`, at[0], at[1], at[2], trigger)
		if err := socket.WriteMessage(websocket.TextMessage, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	for _, holders := range []string{`["ana"]`, `[]`} {
		if l, text := next("possession"); text != fmt.Sprintf(`{"event":"possession","tick":%d,"object":%q,"holders":%s}`, l.Tick, ball.Name, holders) {
			t.Errorf("got %s, want %s held by %s", text, ball.Name, holders)
		}
	}

	next("hash")
	next("hash")
	if err := stop(); err != nil {
		t.Fatal(err)
	}
	file, err := recording.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if done, err := file.Verify(t.Context()); err != nil || done.Hashes == 0 {
		t.Errorf("the recording verified as %+v, %v", done, err)
	}
}

func TestABridgesPortInUseIsNamedBeforeJoining(t *testing.T) {
	next, stop := start(t, Options{Invite: host(t), Bridge: "127.0.0.1:0"})
	bridge, _ := next("bridge")
	address := strings.TrimSuffix(strings.TrimPrefix(bridge.URL, "ws://"), "/bridge")
	if err := Run(t.Context(), Options{Invite: "no invite", Bridge: address}, io.Discard); err == nil || !strings.Contains(err.Error(), "cannot listen on "+address) {
		t.Errorf("got %v", err)
	}
	// Nobody is reading its output now, which must not keep it from stopping.
	if err := stop(); err != nil {
		t.Error(err)
	}
}

func TestARoomKnowsAHeadlessPlayerAgain(t *testing.T) {
	room, err := client.CreateRoom(t.Context(), host(t), client.RoomOptions{Name: "team"})
	if err != nil {
		t.Fatal(err)
	}
	eve := Options{Invite: client.GuestInvite(room), Name: "eve", Dir: t.TempDir()}
	next, stop := start(t, eve)
	next("joined")
	ana, err := client.Join(t.Context(), room, client.Options{Name: "ana"})
	if err != nil {
		t.Fatal(err)
	}
	defer ana.Close()
	kicked := make(chan struct{})
	ana.Listen(client.Listener{Event: func(e view.Event) {
		if e.Kind == view.Departed {
			close(kicked)
		}
	}})
	if err := ana.Moderate(ana.Me()-1, pb.Moderation_MODERATION_KICK); err != nil {
		t.Fatal(err)
	}
	<-kicked
	_ = stop()
	eve.Name = "not eve"
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := Run(ctx, eve, io.Discard); !strings.Contains(fmt.Sprint(err), "removed you") {
		t.Errorf("a kicked player who came back got %v", err)
	}
}

func TestAHeadlessPlayerFollowsARoomThatMoves(t *testing.T) {
	home, err := relay.Start(t.Context(), relay.Config{Site: "Home", Listen: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	defer home.Close()
	next, stop := start(t, Options{Invite: home.Invite()})
	next("joined")
	if err := home.Forward(host(t)); err != nil {
		t.Fatal(err)
	}
	if joined, text := next("joined"); joined.Site != "NYC" || stop() != nil {
		t.Errorf("got %s", text)
	}
}
