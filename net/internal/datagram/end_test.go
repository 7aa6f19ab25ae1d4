package datagram

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/netem"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const ms = 1000

// pair is two ends on virtual time, which moves a millisecond at a time.
type pair struct {
	t       *testing.T
	now     int64
	due     map[int64][]func()
	profile netem.Profile
	// stall is what is added to the WebSocket's 10 ms.
	stall int64
	a, b  *side
}

type side struct {
	*End
	*pair
	other    *side
	way      *netem.Path
	lastByWS int64
	// made and got count the messages that must not be lost. late counts those that took longer than patience.
	made, got, late, patience int64
	datagrams, reliables      int
}

func newPair(t *testing.T, seed uint64) *pair {
	p := &pair{t: t, due: map[int64][]func(){}, profile: netem.Profile{Delay: 10 * time.Millisecond}}
	p.a, p.b = &side{pair: p}, &side{pair: p}
	for i, s := range []*side{p.a, p.b} {
		s.End, s.way = NewEnd(s), netem.NewPath(2*seed+uint64(i), func() netem.Profile { return p.profile })
		s.Open()
	}
	p.a.other, p.b.other = p.b, p.a
	return p
}

func (p *pair) at(when int64, run func()) {
	when = (when + ms - 1) / ms * ms
	p.due[when] = append(p.due[when], run)
}

// run calls each tick every 10 ms.
func (p *pair) run(span int64, tick func()) {
	for end := p.now + span; p.now < end; p.now += ms {
		for _, run := range p.due[p.now] {
			run()
		}
		if delete(p.due, p.now); tick != nil && p.now%(10*ms) == 0 {
			tick()
		}
		p.a.Advance(p.now)
		p.b.Advance(p.now)
	}
}

func (s *side) Datagram(data []byte) {
	if s.datagrams++; len(data) > MaxBytes {
		s.t.Fatalf("a datagram has %d bytes", len(data))
	}
	for _, takes := range s.way.Pass(time.Duration(s.now)*time.Microsecond, len(data)) {
		s.at(s.now+takes.Microseconds(), func() {
			packet := new(pb.Packet)
			if err := proto.Unmarshal(data, packet); err != nil {
				s.t.Fatal(err)
			}
			s.other.Receive(s.now, packet, s.other.take)
		})
	}
}

func (s *side) Reliable(packet *pb.Packet) {
	s.byWebSocket(func() { s.other.Receive(s.now, packet, s.other.take) })
}

func (s *side) byWebSocket(run func()) {
	s.reliables++
	s.lastByWS = max(s.lastByWS, s.now+10*ms+s.stall)
	s.at(s.lastByWS, run)
}

func (s *side) send(size int, spare int64) {
	s.made++
	message := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(s.made)), uint64(s.now))
	if message = append(message, make([]byte, size)...); !s.Order(message) {
		s.byWebSocket(func() { s.other.take(message) })
	}
	s.Hurry(spare)
	s.Flush(s.now)
}

func (s *side) take(message []byte) {
	if s.got++; binary.BigEndian.Uint64(message) != uint64(s.got) {
		s.t.Fatalf("at %d ms, message %d came in place of %d", s.now/ms, binary.BigEndian.Uint64(message), s.got)
	}
	if s.now-int64(binary.BigEndian.Uint64(message[8:])) > s.patience {
		s.late++
	}
}

func TestEachMessageComesOnceAndInOrderWhateverThePathDoes(t *testing.T) {
	for seed := range uint64(20) {
		p, random := newPair(t, seed), rand.New(rand.NewPCG(seed, 1))
		for range 12 {
			p.profile = netem.Profile{
				Delay: 10 * time.Millisecond, Jitter: time.Duration(random.IntN(30)) * time.Millisecond, Loss: random.Float64() / 2,
				Burst: time.Duration(random.IntN(2)*random.IntN(300)) * time.Millisecond, Reorder: 0.1, Repeat: 0.1, Cut: random.IntN(5) == 0,
			}
			p.stall, p.a.Thrifty = int64(random.IntN(2)*random.IntN(3000))*ms, random.IntN(3) == 0
			if closing := []*side{p.a, p.b}[random.IntN(2)]; random.IntN(6) == 0 {
				closing.Close()
				p.at(p.now+300*ms, closing.Open)
			}
			p.run(random.Int64N(1000)*ms, func() {
				for range random.IntN(6) {
					[]*side{p.a, p.b}[random.IntN(2)].send([]int{0, 40, 40, 300, 1000, 1030}[random.IntN(5+random.IntN(20)/19)], 0)
				}
			})
		}
		if p.run(4000*ms, nil); p.a.got != p.b.made || p.b.got != p.a.made {
			t.Errorf("seed %d: %d of %d came one way, and %d of %d the other", seed, p.a.got, p.b.made, p.b.got, p.a.made)
		}
	}
}

func TestCopiesAreSentOnlyAfterLossAndWithLittleToSpare(t *testing.T) {
	for _, test := range []struct {
		loss        float64
		spare       int64
		least, most int64
	}{{0, 0, 100, 100}, {0.02, 4 * ms, 280, 340}, {0.02, 30 * ms, 100, 125}} {
		p := newPair(t, 1)
		p.profile.Loss = test.loss
		tick := func() { p.a.send(40, test.spare) }
		p.run(5000*ms, tick)
		p.a.datagrams, p.a.reliables, p.b.late, p.b.patience = 0, 0, 0, 10*ms+test.spare
		p.run(60_000*ms, tick)
		if each := int64(p.a.datagrams / 60); each < test.least || each > test.most || p.b.late > 1 || p.a.reliables > 0 {
			t.Errorf("%+v: %d datagrams a second, %d writes to the WebSocket, and %d of 6,000 messages late", test, each, p.a.reliables, p.b.late)
		}
		if loss := p.a.Loss(); loss < test.loss/4 || loss > test.loss*2.5 {
			t.Errorf("%+v: the loss is measured as %g", test, loss)
		}
	}
}

func TestDatagramsThatOvertakeEachOtherAreNotLost(t *testing.T) {
	p := newPair(t, 1)
	p.profile.Jitter = 20 * time.Millisecond
	p.run(5000*ms, func() {
		if p.a.send(40, 0); p.a.Loss() > 0 || p.b.Loss() > 0 {
			t.Fatalf("at %d ms the losses are %g and %g", p.now/ms, p.a.Loss(), p.b.Loss())
		}
	})
}

// Whatever the other end sends, what is kept is bounded, and the end is not always due.
func FuzzReceive(f *testing.F) {
	f.Add(wire.Encode(&pb.Packet{Sequence: 1, Highest: 1, Received: 9, First: 2, Pieces: [][]byte{{1}}}), wire.Encode(&pb.Packet{First: 1, Pieces: [][]byte{{}}}))
	f.Add(wire.Encode(&pb.Packet{Sequence: 1<<64 - 1, Highest: 1, Acknowledged: 1<<64 - 1}), wire.Encode(&pb.Packet{First: 1<<64 - 1, Pieces: slices.Repeat([][]byte{{1}}, 999)}))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		p := newPair(t, 1)
		p.run(300*ms, func() { p.a.send(0, 0) })
		for _, data := range [][]byte{first, second} {
			if packet := new(pb.Packet); proto.Unmarshal(data, packet) == nil {
				p.a.Receive(p.now, packet, func([]byte) {})
			}
			p.a.Advance(p.now)
			if loss := p.a.Loss(); len(p.a.in.ahead) > window || p.a.Next() <= p.now || !(loss >= 0 && loss <= 1) {
				t.Fatalf("%d pieces wait, the loss is %g, and the end is due at %d", len(p.a.in.ahead), loss, p.a.Next())
			}
		}
	})
}
