package session

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// The simulation of faults in package room, and the tests of net/client, drive a session against real rooms.

// outlet takes all, and keeps the last job.
type outlet struct {
	job    *Job
	hungUp *Error
}

func (*outlet) Send(*pb.ClientMessage) bool   { return true }
func (*outlet) Stream(*pb.ClientMessage) bool { return true }
func (o *outlet) HangUp(why *Error)           { o.hungUp = why }
func (o *outlet) Simulate(job Job)            { o.job = &job }
func (*outlet) Datagram([]byte)               {}
func (*outlet) Tell(any)                      {}

// joined returns a session that has a world and room time, which is its driver's.
func joined(world *scene.World) (*Session, *outlet) {
	o := new(outlet)
	s, snapshot := New(Config{Hello: new(pb.Hello), Outlet: o, Probed: true}), scene.NewState(world).Snapshot()
	s.Connect(0)
	s.Receive(0, &pb.ServerMessage{Welcome: &pb.Welcome{Player: 1}, Status: new(pb.RoomStatus), Parts: []*pb.Part{
		{Kind: pb.PartKind_PART_KIND_WORLD, Total: uint32(len(world.Bytes())), Data: world.Bytes()},
		{Kind: pb.PartKind_PART_KIND_SNAPSHOT, Epoch: 1, Total: uint32(len(snapshot)), Data: snapshot},
	}}, nil)
	for range 5 {
		s.Receive(0, &pb.ServerMessage{Pong: new(pb.Pong)}, nil)
	}
	return s, o
}

func oneBall(t testing.TB) *scene.World {
	world, err := scene.Load("../../relay/testdata/ball.toml")
	if err != nil {
		t.Fatal(err)
	}
	return world
}

func TestAViewThatStandsStillIsExplained(t *testing.T) {
	s, _ := joined(oneBall(t))
	if early, late := s.Status(staleFor).Problem, s.Status(staleFor+1).Problem; early != "" || !strings.Contains(late, "cannot simulate") {
		t.Errorf("the problem is %q, and then %q", early, late)
	}
}

func TestSilenceEndsAConnectionButAStallOfThisMachineDoesNot(t *testing.T) {
	s, o := joined(oneBall(t))
	if s.Advance(60e6); o.hungUp != nil {
		t.Fatal(o.hungUp)
	}
	now := s.Next()
	for ; o.hungUp == nil; now = min(s.Next(), now+beatEvery) {
		s.Advance(now)
	}
	if o.hungUp != Lost || now > 63e6 {
		t.Errorf("%v at %d", o.hungUp, now)
	}
}

// Whatever a relay sends, a session neither crashes nor is always due.
func FuzzReceive(f *testing.F) {
	frames := []*pb.Frame{{Epoch: 1, Tick: 1, Inputs: []*pb.OrderedInput{{Player: 1, Sequence: 9}}}, {Epoch: 1, Tick: 2, StartUs: 1 << 62}}
	for _, seed := range []*pb.ServerMessage{
		{Poses: [][]byte{make([]byte, 34)}, Voices: []*pb.Voice{{}}, Views: [][]byte{{0xff}}},
		{Prefixes: []*pb.Frame{{Epoch: 1, Tick: 1, LagUs: 7500, Inputs: frames[0].GetInputs()}}},
		{Frames: frames, Checks: []*pb.Check{{Tick: 100}}, Cues: frames[0].GetInputs()},
		{Status: &pb.RoomStatus{Model: "eventual"}, Frames: frames, Updates: []*pb.Update{{Player: 2}}},
		{Status: &pb.RoomStatus{Model: "total", Conditions: &pb.Conditions{Acknowledged: true, Trial: 1}}, Frames: frames},
		{Parts: []*pb.Part{{Kind: pb.PartKind_PART_KIND_SNAPSHOT}}, Frames: frames},
		{Packet: &pb.Packet{Sequence: 1, Highest: 1, First: 1, Pieces: [][]byte{wire.Encode(&pb.ServerMessage{Frames: frames})}, Once: [][]byte{{0xff}}}},
	} {
		f.Add(wire.Encode(seed))
	}
	world := oneBall(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		message := new(pb.ServerMessage)
		if proto.Unmarshal(data, message) != nil {
			return
		}
		s, o := joined(world)
		var simulator Simulator
		s.Receive(0, &pb.ServerMessage{Offer: "v=0"}, nil)
		s.Receive(0, message, nil)
		for now := int64(0); now < 100_000; now += tickUs {
			for s.Advance(now); o.job != nil; s.Advance(now) {
				job := *o.job
				o.job = nil
				s.Simulated(now, simulator.Do(job), 0)
			}
			if s.Look(now)(new(view.View)); s.Next() <= now {
				t.Fatalf("at %d it is still due", now)
			}
		}
	})
}

func TestAMouthMovesWhenItsSpeechIsPlayed(t *testing.T) {
	for name, c := range map[string]struct{ path, played int64 }{"in time": {5_000, 65_000}, "late": {100_000, 100_000 + buffered}} {
		s, _ := joined(oneBall(t))
		s.Receive(0, &pb.ServerMessage{Status: &pb.RoomStatus{DelayUs: 65_000, Presenter: 2}}, nil)
		said := []float32{0, 0, 1, 1, 0.5, 0, 1}
		for now := int64(0); now < 600_000; now += 5_000 {
			if i := (now - c.path) / packetLength; now >= c.path && (now-c.path)%packetLength == 0 && int(i) < len(said) {
				s.Receive(now, &pb.ServerMessage{Voices: []*pb.Voice{{Player: 2, StampUs: now - c.path, Loudness: encodeLoudness(said[i])}}}, nil)
			}
			v := view.View{Players: []view.Player{{ID: 1}, {ID: 2}}}
			s.AddRigs(now, &v)
			want, i := float32(0), (now-c.played)/packetLength
			if i >= 0 && int(i) < len(said) {
				want = said[i]
			}
			if v.Players[1].Speaking {
				want = max(want, hushed)
			}
			if p := v.Players[1]; (now-c.played)%packetLength == 0 && int(i) != len(said) && (p.Loudness != want || want > 0 && !p.Speaking) {
				t.Errorf("%s: at %d µs, loudness %v and speaking %v, want %v", name, now, p.Loudness, p.Speaking, want)
			}
			if v.Players[0].Presenting || !v.Players[1].Presenting {
				t.Fatalf("%s: the presenter is not marked in %+v", name, v.Players)
			}
		}
	}
}
