//go:build full

package e2e

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	mostMemory = 400e6
	// mischief is how long a guest keeps at one thing.
	mischief = 3 * time.Second
	denKey   = "the-key-of-the-den"
)

var rumble = &pb.Input{Action: &pb.Input_Rumble{Rumble: new(pb.Rumble)}}

func TestFullBesideWhatOneGuestCanDoAnotherRoomLosesNoHaptic(t *testing.T) {
	heap := "[[body]]\nname = 'b'\nradius = 0.5\nat = [5, 1, 5]\nrow = { count = 1000, step = [0.0001, 0, 0] }\nspheres = [" + lines(32, "[0.%03d, 0, 0, 0.5],") + "]"
	crates := "[[body]]\nname = 'crate'\nshape = 'box'\nsize = [1, 1, 1]\nat = [5, 0.5, 5]\nrow = { count = 1000, step = [0.001, 0, 0] }"
	for name, do := range map[string]func(guest){
		"a heap":              func(g guest) { g.visit(heap) },
		"crates":              func(g guest) { g.visit(crates) },
		"the arena's maxima":  guest.fillTheArena,
		"large updates":       guest.sendLargeUpdates,
		"rumbles and chat":    guest.rumbleAndChat,
		"claims and reports":  guest.lie,
		"seats and observers": guest.crowdIn,
		"128 large rooms":     guest.fillTheRelay,
		"18 stages":           guest.fetchStages,
	} {
		t.Run(name, func(t *testing.T) {
			relay := newProcess(t, "home", freeAddresses(t, 1)[0])
			cluster{relay}.start()
			g := guest{t, relay}
			sender, witness := g.play(relay.invite, client.Options{}), g.play(relay.invite, client.Options{})
			felt := count(witness, view.Rumbled)
			var sent int64
			var rumbling sync.WaitGroup
			ctx, stop := context.WithCancel(t.Context())
			defer rumbling.Wait()
			defer stop()
			rumbling.Go(func() {
				for ; ctx.Err() == nil && sender.Send(rumble) == nil; time.Sleep(100 * time.Millisecond) {
					if sent++; relay.peakMemory() > mostMemory {
						_ = relay.cmd.Process.Kill()
						t.Errorf("the relay went past %.0f MB", mostMemory/1e6)
						return
					}
				}
			})
			do(g)
			stop()
			if rumbling.Wait(); !t.Failed() {
				await.Until(t, fmt.Sprint("all ", sent, " haptics"), func() bool { return felt.Load() == sent })
				t.Logf("%d haptics, and at most %.0f MB", sent, relay.peakMemory()/1e6)
			}
		})
	}
}

// An empty large room is let go of by every relay, so it must come back whole from the store, through any of them.
func TestFullALargeRoomComesBackAfterAClusterHasUnloadedIt(t *testing.T) {
	c := startCluster(t, 3)
	g := guest{t, c[0]}
	invite := g.room(client.RoomOptions{World: "arena"})
	var v view.View
	for i, relay := range c {
		player := g.play(strings.Replace(invite, c[0].address, relay.address, 1), client.Options{})
		if player.View(&v); i > 0 && len(v.Instances) < 2500+500*i {
			t.Fatalf("through %s the arena has %d instances", relay.site, len(v.Instances))
		}
		balls := 3000 + 500*i
		g.must(player.Send(&pb.Input{Action: &pb.Input_Setting{Setting: &pb.Setting{Name: "balls", Thousandths: 1000 * int64(balls)}}}))
		await.Until(t, "more balls", func() bool {
			player.View(&v)
			return len(v.Instances) >= balls
		})
		if g.must(player.Close()); i+1 < len(c) {
			await.Until(t, "every relay to unload the room", func() bool {
				return !slices.ContainsFunc(c, func(p *process) bool {
					rooms, err := client.Rooms(t.Context(), p.invite)
					return err != nil || rooms[1].Arbiter != ""
				})
			})
		}
	}
}

// peakMemory is the most that the process has had resident, in bytes.
func (p *process) peakMemory() (kibibytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
		p.t.Error("cannot read the relay's memory:", err)
	}
	return kibibytes * 1024
}

func lines(count int, format string) (text string) {
	for i := range count {
		text += fmt.Sprintf(format+"\n", i)
	}
	return text
}

func count(c *client.Client, kind view.EventKind) *atomic.Int64 {
	var n atomic.Int64
	c.Listen(client.Listener{Event: func(e view.Event) {
		if e.Kind == kind {
			n.Add(1)
		}
	}})
	return &n
}

// guest has the relay's invite, and does all that it allows.
type guest struct {
	*testing.T
	relay *process
}

func (g guest) must(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

func (g guest) world(text string) *scene.World {
	path := filepath.Join(g.TempDir(), "world.toml")
	g.must(os.WriteFile(path, []byte("version = 1\n"+text), 0o600))
	world, err := scene.Load(path)
	g.must(err)
	return world
}

// room is named "den" by default. It returns the host's invite.
func (g guest) room(o client.RoomOptions) string {
	if o.Key = denKey; o.Name == "" {
		o.Name = "den"
	}
	invite, err := client.CreateRoom(g.Context(), g.relay.invite, o)
	g.must(err)
	return invite
}

func (g guest) play(invite string, o client.Options) *client.Client {
	g.Helper()
	o.Name = "ana"
	c, err := client.Join(g.Context(), invite, o)
	g.must(err)
	g.Cleanup(func() { _ = c.Close() })
	return c
}

// raw enters a room with no client in between, and counts the bytes that come. Its send fails once it has been closed.
func (g guest) raw(room string, observer bool) (send func(*pb.ClientMessage) error, received *atomic.Int64) {
	socket, _, err := websocket.DefaultDialer.Dial("ws://"+g.relay.address+"/room", nil) //nolint:bodyclose // the dialer closes it
	g.must(err)
	g.Cleanup(func() { _ = socket.Close() })
	send = func(m *pb.ClientMessage) error {
		data, err := proto.Marshal(m)
		return errors.Join(err, socket.WriteMessage(websocket.BinaryMessage, data))
	}
	g.must(send(&pb.ClientMessage{Body: &pb.ClientMessage_Hello{Hello: &pb.Hello{
		Protocol: 1, Room: room, Key: denKey, Name: "eve", Secret: []byte(rand.Text())[:16], Connection: 1, Observer: observer, Simulation: pb.Simulation_SIMULATION_NONE,
	}}}))
	received = new(atomic.Int64)
	go func() {
		for _, data, err := socket.ReadMessage(); err == nil; _, data, err = socket.ReadMessage() {
			received.Add(int64(len(data)))
		}
	}()
	return send, received
}

// loop enters the den and sends up to 200 messages a second. It returns how many seconds that took.
func (g guest) loop(next func(turn uint64) *pb.ClientMessage) float64 {
	began := time.Now()
	send, received := g.raw("den", false)
	await.Until(g, "a welcome", func() bool { return received.Load() > 0 })
	for turn, end := uint64(1), time.Now().Add(mischief); time.Now().Before(end); turn++ {
		g.must(send(next(turn)))
		time.Sleep(5 * time.Millisecond)
	}
	return time.Since(began).Seconds()
}

func update(u *pb.Update) *pb.ClientMessage {
	return &pb.ClientMessage{Body: &pb.ClientMessage_Update{Update: u}}
}

func (g guest) visit(world string) {
	g.room(client.RoomOptions{Custom: g.world(world)})
	g.loop(func(uint64) *pb.ClientMessage {
		return &pb.ClientMessage{Body: &pb.ClientMessage_Ping{Ping: new(pb.Ping)}}
	})
}

// fillTheArena has a player whose machine needs 30 ms a step, however fast this one is.
func (g guest) fillTheArena() {
	invite := g.room(client.RoomOptions{World: "arena"})
	setter, slow := g.play(invite, client.Options{Simulation: pb.Simulation_SIMULATION_NONE}), g.play(invite, client.Options{})
	slow.Listen(client.Listener{Frame: func(*pb.Frame, []byte) { time.Sleep(30 * time.Millisecond) }})
	var v view.View
	slow.View(&v)
	for _, s := range v.Settings {
		g.must(setter.Send(&pb.Input{Action: &pb.Input_Setting{Setting: &pb.Setting{Name: s.Name, Thousandths: int64(s.Max * 1000)}}}))
	}
	await.Until(g, "a notice", func() bool { return slow.Status().Behind })
	await.Until(g, "the player to follow", func() bool { return slow.Status().Following })
	for range 3 {
		tick := v.Tick
		await.Until(g, "the view to go on", func() bool {
			slow.View(&v)
			return v.Tick > tick+10 && len(v.Instances) > 5000
		})
	}
}

func (g guest) sendLargeUpdates() {
	g.room(client.RoomOptions{})
	_, received := g.raw("den", false)
	large := update(&pb.Update{Things: slices.Repeat([]*pb.OwnedThing{{Thing: 1}}, 2000)})
	if seconds := g.loop(func(uint64) *pb.ClientMessage { return large }); float64(received.Load())*8/seconds > 250e3 {
		g.Errorf("another player received %d bytes in %.1f s", received.Load(), seconds)
	}
}

func (g guest) rumbleAndChat() {
	other := g.play(g.room(client.RoomOptions{Model: "eventual"}), client.Options{})
	felt, said := count(other, view.Rumbled), count(other, view.Said)
	seconds := g.loop(func(turn uint64) *pb.ClientMessage {
		if turn%2 == 0 {
			return update(&pb.Update{StampUs: other.Now(), Inputs: slices.Repeat([]*pb.OrderedInput{{Input: rumble}}, 1300)})
		}
		input := rumble
		if turn%4 == 1 {
			input = &pb.Input{Action: &pb.Input_Chat{Chat: &pb.Chat{Text: "hi"}}}
		}
		return &pb.ClientMessage{Body: &pb.ClientMessage_Inputs{Inputs: &pb.Inputs{Inputs: []*pb.OrderedInput{{Sequence: turn/2 + 1, StampUs: other.Now(), Input: input}}}}}
	})
	if felt.Load() == 0 || said.Load() == 0 || float64(felt.Load()) > 40+40*seconds || float64(said.Load()) > 20+2*seconds {
		g.Errorf("in %.1f s another player felt %d rumbles and read %d lines", seconds, felt.Load(), said.Load())
	}
}

// lie leaves the outcome in its own room to the tests on virtual time: here the machine's stalls raise the delay too.
func (g guest) lie() {
	other := g.play(g.room(client.RoomOptions{Model: "eventual"}), client.Options{})
	g.loop(func(turn uint64) *pb.ClientMessage {
		if turn%2 == 0 {
			return &pb.ClientMessage{Body: &pb.ClientMessage_Report{Report: &pb.Report{FrameAgeUs: 2e6, Frames: 100, LateFrames: 100}}}
		}
		return update(&pb.Update{StampUs: other.Now(), Things: []*pb.OwnedThing{{Thing: 1, Number: math.MaxInt32, Track: &pb.Track{Position: &pb.Millis{Y: 1000}}}}})
	})
}

func (g guest) crowdIn() {
	g.room(client.RoomOptions{})
	for i := range 256 + 100 {
		g.raw("den", i >= 256)
	}
	time.Sleep(mischief)
}

// fillTheRelay enters every room at once. Half are arenas at their maxima.
func (g guest) fillTheRelay() {
	worlds := []*scene.World{
		g.world("[arena]\nradius = 22\nballs = 20000\ndeformable = 200"),
		g.world("bounds = { min = [-2000, -1, -2000], max = [2000, 200, 2000] }\n" +
			lines(2, "[[scenery]]\nshape = 'box'\nsize = [1900, 1, 1]\nturn = [0, 45, 0]\nsolid = true\nat = [0, 1%d, -500]\nrow = { count = 2000, step = [0, 0, 0.5] }")),
	}
	small := g.room(client.RoomOptions{})
	for i := range 127 {
		g.room(client.RoomOptions{Name: fmt.Sprint("room", i), Custom: worlds[i%2]})
	}
	for i := range 127 {
		g.raw(fmt.Sprint("room", i), false)
	}
	await.Until(g, "the relay to refuse large rooms", func() bool { return g.relay.metrics()["tandem_closes_total"] > 110 })
	g.play(small, client.Options{})
}

// fetchStages asks for them all at once, so some may be refused as busy. Each has nearly the most triangles that a world may.
func (g guest) fetchStages() {
	var asking sync.WaitGroup
	var served atomic.Int32
	for i := range 18 {
		name := fmt.Sprint("room", i)
		g.room(client.RoomOptions{Name: name, Custom: g.world("title = '" + name + "'\n" + lines(150, "[[scenery]]\nshape = 'sphere'\nradius = 1.%03d\nsides = 44\nrough = 0.1"))})
	}
	for i := range 18 {
		request, err := http.NewRequestWithContext(g.Context(), http.MethodGet, "http://"+g.relay.address+"/stage", nil)
		g.must(err)
		request.Header = http.Header{"Tandem-Room": {fmt.Sprint("room", i)}, "Tandem-Key": {denKey}}
		asking.Go(func() {
			if response, err := http.DefaultClient.Do(request); err == nil {
				defer response.Body.Close()
				if size, _ := io.Copy(io.Discard, response.Body); size > 10e6 {
					served.Add(1)
				}
			}
		})
	}
	if asking.Wait(); served.Load() < 2 {
		g.Errorf("only %d stages came", served.Load())
	}
}
