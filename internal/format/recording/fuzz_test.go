package recording

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

func parkHeader() *pb.RecordingHeader {
	return &pb.RecordingHeader{RulesVersion: scene.RulesVersion, World: park().Bytes(), Stage: wire.EncodeStage(park().Stage()), Player: 1}
}

// The same bytes are tried as a chunk's message, under a good checksum, and as the rest of the file.
func FuzzAnyFileIsSafeToPlay(f *testing.F) {
	seed, _ := proto.Marshal(&pb.RecordingChunk{Entries: []*pb.RecordingEntry{
		{Body: &pb.RecordingEntry_View{View: &pb.View{Whole: true, Players: []*pb.Player{{Id: 1}}}}},
		{AtUs: -5, Body: &pb.RecordingEntry_Pose{Pose: &pb.RecordedPose{Player: 1, Numbers: []int32{1 << 30}, Hands: 255}}},
		{Body: &pb.RecordingEntry_Frame{Frame: &pb.Frame{Tick: 9}}},
	}})
	f.Add(seed)
	f.Add(make([]byte, 99))
	var start bytes.Buffer
	if _, err := newWriter(&start, parkHeader()); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		message := new(pb.RecordingChunk)
		_ = proto.Unmarshal(data, message)
		packed, err := new(packer).pack(message, 0, 1e6, keyFlag)
		if err != nil {
			return
		}
		file := open(t, slices.Concat(start.Bytes(), packed, data))
		c := cursor{file: file}
		c.seek(5e5)
		var v view.View
		c.view(&v)
		for _, p := range v.Players {
			if sound := !p.Posed || mgl32.Abs(p.Rig.Head.Rotation.Len()-1) < 0.01; !sound {
				t.Fatalf("a head is turned by %v", p.Rig.Head.Rotation)
			}
		}
		if done, err := file.Verify(t.Context()); err == nil && done.Hashes == 0 {
			t.Fatal("nothing was verified, and that passed")
		}
	})
}

// BenchmarkSeekInAnHour opens an hour of eight players, and seeks to the end of a stretch between keys.
func BenchmarkSeekInAnHour(b *testing.B) {
	path := filepath.Join(b.TempDir(), "hour.tandem")
	out, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	w, _ := newWriter(out, parkHeader())
	r := newRoom(8)
	var v view.View
	for at := time.Duration(0); at < time.Hour; at += scene.Tick {
		r.tick()
		for player := range view.PlayerID(8) {
			if tick := r.state.Tick(); tick%5 < 3 {
				w.add(&pb.RecordingEntry{AtUs: at.Microseconds(), Body: &pb.RecordingEntry_Pose{Pose: encodePose(player+1, rigAt(tick+uint64(player)*7))}})
			}
		}
		if at%viewEvery == 0 {
			r.View(&v)
			if err := w.view(&v, at); err != nil {
				b.Fatal(err)
			}
		}
	}
	size, _ := out.Seek(0, 1)
	out.Close()
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	var c cursor
	before := heap()
	for b.Loop() {
		f, err := Open(path)
		if err != nil {
			b.Fatal(err)
		}
		c = cursor{file: f}
		c.seek((59*time.Minute + 9900*time.Millisecond).Microseconds())
		c.view(&v)
		f.Close()
	}
	b.ReportMetric(heap()-before, "MB-held")
	b.ReportMetric(float64(size)/1e6, "MB-file")
	runtime.KeepAlive(c)
	runtime.KeepAlive(w)
}
