package recording

import (
	"bytes"
	"context"
	"io"
	"math"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

var park = sync.OnceValue(func() *scene.World {
	world, err := scene.Load("park")
	if err != nil {
		panic(err)
	}
	world.Stage()
	return world
})

// room steps the real rules with no network. Its players wander and wave, and all of them talk.
type room struct {
	mu       sync.Mutex
	state    *scene.State
	players  int
	inputs   []*pb.OrderedInput
	listener *client.Listener
	told     bool
	// positions are player 1's, by tick.
	positions map[uint64]mgl32.Vec3
	// files take fetchTime each to come.
	files     map[view.Digest][]byte
	fetchTime time.Duration
	// pictures come only while they are watched.
	pictures map[video.Feed]*video.Picture
	watched  []video.Want
}

func newRoom(players int) *room {
	r := &room{state: scene.NewState(park()), players: players, positions: map[uint64]mgl32.Vec3{}}
	for id := 1; id <= players; id++ {
		join := &pb.Join{Name: []string{"=ana", "Zoë"}[(id-1)%2], Site: "NYC"}
		r.inputs = append(r.inputs, &pb.OrderedInput{Player: uint32(id), Input: &pb.Input{Action: &pb.Input_Join{Join: join}}})
	}
	r.tick()
	return r
}

func (*room) Me() view.PlayerID   { return 1 }
func (*room) World() *scene.World { return park() }
func (*room) Stage() *view.Stage  { return park().Stage() }

func (r *room) Fetch(ctx context.Context, digest view.Digest, _ func(int64)) ([]byte, error) {
	select {
	case <-time.After(r.fetchTime):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if data, has := r.files[digest]; has {
		return data, nil
	}
	return nil, &client.Error{Reason: client.ReasonNoFile}
}

func (r *room) Watch(_ string, wants []video.Want) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.watched = wants
}

func (r *room) Picture(feed video.Feed) *video.Picture {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, want := range r.watched {
		if want.Feed == feed {
			return r.pictures[feed]
		}
	}
	return nil
}

func (r *room) View(v *view.View) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.state.View(v)
}

func (r *room) Send(in *pb.Input) error {
	r.input(1, in)
	return nil
}

func (r *room) input(player int, in *pb.Input) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.inputs = append(r.inputs, &pb.OrderedInput{Player: uint32(player), Sequence: r.state.Tick()*100 + uint64(len(r.inputs)), Input: in})
}

func (r *room) Listen(l client.Listener) func() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.listener = &l
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.listener = nil
	}
}

func rigAt(tick uint64) view.Rig {
	swing := float32(math.Sin(float64(tick) / 30))
	turned := mgl32.QuatRotate(swing, mgl32.Vec3{0, 1, 0})
	rig := view.Rig{Head: view.Pose{Position: mgl32.Vec3{0, 1.6, 0}, Rotation: turned}}
	rig.Hands[view.Right] = view.Hand{Pose: view.Pose{Position: mgl32.Vec3{0.3 * swing, 1.5, -0.3}, Rotation: turned}, Tracked: true, Shape: view.Wave}
	return rig
}

func (r *room) tick() {
	tick := r.state.Tick() + 1
	for id := 1; id <= r.players && tick%100 == 20; id++ {
		x, z := math.Sincos(float64(tick/100) + float64(id))
		r.input(id, &pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: int32(1500 * x), ZMmS: int32(1500 * z)}}})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	frame, l := &pb.Frame{Tick: tick, Inputs: r.inputs}, r.listener
	if l != nil {
		var snapshot []byte
		if !r.told {
			snapshot, r.told = r.state.Snapshot(), true
		}
		l.Frame(frame, snapshot)
	}
	events := r.state.Step(r.inputs)
	r.inputs = nil
	var v view.View
	if r.state.View(&v); tick < 1e4 {
		r.positions[tick] = v.Player(1).Position
	}
	if l == nil {
		return
	}
	for _, e := range events {
		l.Event(e)
	}
	if tick%100 == 0 {
		l.Hash(tick, r.state.Hash())
	}
	for id := view.PlayerID(1); int(id) <= r.players && tick%2 == 0; id++ {
		l.Pose(id, rigAt(tick))
		l.Voice(client.VoicePacket{Player: id, Sequence: uint32(tick), Due: time.Now(), Opus: []byte{8}})
	}
}

// play runs the room on virtual time. At time t of a recording that began with it, the tick is about 1 + t / 10 ms.
func (r *room) play(length time.Duration) {
	for range length / scene.Tick {
		synctest.Wait()
		time.Sleep(scene.Tick - time.Microsecond)
		r.tick()
		time.Sleep(time.Microsecond)
	}
}

func recordTo(t *testing.T, out io.Writer, players int, script func(*room)) (r *room, err error) {
	park()
	synctest.Test(t, func(*testing.T) {
		r = newRoom(players)
		recorder := start(r, "a.tandem", out, func() error { return nil })
		script(r)
		err = recorder.Stop()
	})
	return r, err
}

func record(t *testing.T, script func(*room)) (*room, []byte) {
	var out bytes.Buffer
	r, err := recordTo(t, &out, 2, script)
	if err != nil {
		t.Fatal(err)
	}
	return r, out.Bytes()
}

func open(t *testing.T, data []byte) *File {
	t.Helper()
	f, err := read(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return f
}
