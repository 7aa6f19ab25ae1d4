package stream

import (
	"encoding/binary"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/tally"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// sink keeps what it is sent only if asked to, so that a large room stays cheap.
type sink struct {
	keep bool
	got  []byte
	size int
	// allowance is in bytes a second.
	allowance float64
	queued    bool
}

func (s *sink) Allowance() (float64, bool) { return s.allowance, s.queued }
func (s *sink) Update(encoded []byte)      { s.Stream(encoded) }

func (s *sink) Stream(encoded []byte) {
	if s.size += len(encoded); s.keep {
		s.got = append(s.got, encoded...)
	}
}

func (s *sink) message(t *testing.T) *pb.ServerMessage {
	message := new(pb.ServerMessage)
	if err := proto.Unmarshal(s.got, message); err != nil {
		t.Fatal(err)
	}
	return message
}

// queue has players 1 and up standing a metre apart in a line.
func queue(players int, allowance float64) (*Hub, []*sink) {
	hub, sinks, places := NewHub(new(tally.Counts)), make([]*sink, players), new(rpb.Places)
	for i := range sinks {
		sinks[i] = &sink{allowance: allowance}
		hub.Listen(uint32(i+1), sinks[i])
		places.Players, places.Positions = append(places.Players, uint32(i+1)), append(places.Positions, int32(10*i), 0, 0)
	}
	hub.Place(places)
	return hub, sinks
}

// play has everyone send 60 poses a second.
func play(hub *Hub, players, from, to int) {
	var record [pose.RecordSize]byte
	for tick := from; tick < to; tick++ {
		for player := 1; player <= players; player++ {
			if (tick+player)*6/10 != (tick+player+1)*6/10 {
				binary.BigEndian.PutUint16(record[:], uint16(player))
				hub.AddPose(record[:])
			}
		}
		hub.Flush(int64(tick) * 10_000)
	}
}

func TestFarAvatarsThinOutOnlyAsFarAsTheBudgetNeeds(t *testing.T) {
	for _, test := range []struct{ players, orderBytes, leastOfFarthest int }{{64, 50, 60}, {256, 50, 15}, {256, 1200, 4}, {1024, 50, 2}} {
		hub, sinks := queue(test.players, float64(MaxRate-100*(test.orderBytes+80)))
		play(hub, test.players, 0, 50)
		for _, s := range sinks {
			s.size = 0
		}
		sinks[0].keep = true
		play(hub, test.players, 50, 150)
		counts := make([]int, test.players)
		for record := range slices.Chunk(slices.Concat(sinks[0].message(t).GetPoses()...), pose.RecordSize) {
			counts[Sender(record)-1]++
		}
		most := slices.MaxFunc(sinks, func(a, b *sink) int { return a.size - b.size }).size + 100*test.orderBytes
		if most*8 > 2_000_000 || slices.Min(counts) < test.leastOfFarthest || test.players <= 256 && slices.Min(counts[:16]) != 60 {
			t.Errorf("%+v: %d bit/s; the nearest came %d times a second and the farthest %d", test, most*8, slices.Min(counts[:16]), slices.Min(counts))
		}
	}
}

func speakersIn(t *testing.T, s *sink) (heard []uint32) {
	for _, voice := range s.message(t).GetVoices() {
		heard = append(heard, voice.GetPlayer())
	}
	slices.Sort(heard)
	return slices.Compact(heard)
}

// ranked makes the two farthest from player 1 a host and the presenter.
func ranked(player uint32) Precedence {
	return Guest - Precedence(max(player, 18)-18)
}

func TestEachListenerHearsThePresenterTheHostAndTheNearestFew(t *testing.T) {
	for _, test := range []struct {
		listener       int
		speaking, want []uint32
	}{
		{1, []uint32{2, 3, 4, 5, 9}, []uint32{2, 3, 4, 5, 9}},
		{1, []uint32{20, 19, 18, 2, 3, 4, 5, 6, 7, 8, 9}, []uint32{2, 3, 4, 5, 6, 7, 19, 20}},
		{10, []uint32{2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 18}, []uint32{5, 6, 7, 8, 9, 11, 12, 13}},
	} {
		hub, sinks := queue(20, MaxRate)
		sinks[test.listener-1].keep = true
		for _, player := range test.speaking {
			hub.AddVoice(0, &pb.Voice{Player: player}, ranked(player))
		}
		hub.Flush(0)
		if heard := speakersIn(t, sinks[test.listener-1]); !slices.Equal(heard, test.want) {
			t.Errorf("player %d heard %v, want %v", test.listener, heard, test.want)
		}
	}
}

func TestAPathWithRoomForOneSpeakerCarriesThePresenter(t *testing.T) {
	hub, sinks := queue(20, 3_000)
	sinks[0].queued = true
	for tick := range 400 {
		sinks[0].keep = tick >= 350
		for player := uint32(2); player <= 20 && tick%2 == 0; player++ {
			hub.AddVoice(int64(tick)*10_000, &pb.Voice{Player: player, Opus: make([]byte, 90)}, ranked(player))
		}
		play(hub, 20, tick, tick+1)
	}
	if heard := speakersIn(t, sinks[0]); !slices.Equal(heard, []uint32{20}) {
		t.Errorf("heard %v", heard)
	}
}

func TestASlowPathLosesPosesFirstAndItsFarthestSpeakersOnlyIfAQueueLasts(t *testing.T) {
	hub, sinks := queue(20, 11_000)
	slow, queued, fast := sinks[0], sinks[1], sinks[2]
	queued.queued, fast.allowance = true, MaxRate
	for tick := range 400 {
		slow.keep, queued.keep, fast.keep = tick >= 300, tick >= 300, tick >= 300
		for player := range uint32(4 * (tick % 2)) {
			hub.AddVoice(int64(tick)*10_000, &pb.Voice{Player: 10 + player, Opus: make([]byte, 90)}, Guest)
		}
		play(hub, 20, tick, tick+1)
	}
	for _, test := range []struct {
		sink                          *sink
		voices, leastPoses, mostPoses int
	}{{slow, 200, 40, 60}, {queued, 100, 40, 60}, {fast, 200, 1200, 1200}} {
		got := test.sink.message(t)
		if voices, poses := len(got.GetVoices()), len(slices.Concat(got.GetPoses()...))/pose.RecordSize; voices != test.voices || poses < test.leastPoses || poses > test.mostPoses {
			t.Errorf("an allowance of %g, queued %v: %d packets of voice and %d poses in a second", test.sink.allowance, test.sink.queued, voices, poses)
		}
	}
}

func BenchmarkATickOf256(b *testing.B) {
	hub, _ := queue(256, MaxRate)
	for tick := 0; b.Loop(); tick++ {
		play(hub, 256, tick, tick+1)
	}
}
