package relay

import (
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/datagram"
	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// rawDatagrams is a raw client that has answered the relay's offer.
type rawDatagrams struct {
	*raw
	conn             io.Writer
	sequence, pieces uint64
}

func (l *lone) joinWithDatagrams() *rawDatagrams {
	hello := l.hello(l.Invite())
	hello.Datagrams = true
	c := l.enter(hello)
	answer, conn, _ := l.nearby.Answer(l.t.Context(), c.messages().GetOffer(), "")
	c.send(&pb.ClientMessage{Body: &pb.ClientMessage_Answer{Answer: answer}})
	synctest.Wait()
	return &rawDatagrams{raw: c, conn: conn}
}

// piece sends a message twice, in datagrams of its own.
func (c *rawDatagrams) piece(message *pb.ClientMessage) {
	c.pieces++
	for range 2 {
		c.sequence++
		_, _ = c.conn.Write(wire.Encode(&pb.Packet{Sequence: c.sequence, First: c.pieces, Pieces: [][]byte{wire.Encode(message)}}))
	}
}

func TestDatagramsAreClampedAndLimitedLikeTheWebSocket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{})
		sender, witness := l.joinWithDatagrams(), l.join()
		sent := sender.now()
		sender.piece(inputs(1, sent-500_000, rumble))
		time.Sleep(time.Second)
		if got := ordered(witness.messages()); len(got) != 1 || got[0].GetStampUs() < sent-10_000 || l.Stats().Clamped != 1 {
			t.Errorf("an input backdated at %d came as %v", sent, got)
		}
		// The two transports share each limit.
		posing := &pb.ClientMessage{Body: &pb.ClientMessage_Pose{Pose: pose.Encode(view.Rig{}, sent, 1)}}
		for range 500 {
			sender.piece(posing)
			sender.send(posing)
			time.Sleep(10 * time.Millisecond)
		}
		if poses := len(slices.Concat(witness.messages().GetPoses()...)) / pose.RecordSize; poses < 880 || poses > 900 || sender.closedFor() != "open" {
			t.Errorf("%d poses came in 5 s, and the sender is %s", poses, sender.closedFor())
		}
		sender = l.joinWithDatagrams()
		repeat(func(uint64) {
			for range 8 {
				sender.piece(posing)
				sender.send(posing)
			}
		})
		if sender.closedFor() != wire.Flood || witness.closedFor() != "open" {
			t.Errorf("after a flood the sender is %s, and the witness %s", sender.closedFor(), witness.closedFor())
		}
	})
}

func TestABadDatagramEndsOnlyItsOwnConnection(t *testing.T) {
	once := func(message proto.Message) []byte {
		return wire.Encode(&pb.Packet{Sequence: 1, Once: [][]byte{wire.Encode(message)}})
	}
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{})
		witness := l.join()
		for name, test := range map[string]struct {
			data []byte
			want wire.Reason
		}{
			"no packet":       {[]byte{0xff}, wire.Malformed},
			"too large":       {make([]byte, datagram.MaxBytes+1), wire.Oversized},
			"a short pose":    {once(&pb.ClientMessage{Body: &pb.ClientMessage_Pose{Pose: []byte{1}}}), wire.Malformed},
			"nested":          {once(&pb.ClientMessage{Body: &pb.ClientMessage_Packet{Packet: new(pb.Packet)}}), wire.Malformed},
			"a host's action": {once(&pb.ClientMessage{Body: &pb.ClientMessage_Conditions{Conditions: new(pb.Conditions)}}), wire.Forbidden},
		} {
			sender := l.joinWithDatagrams()
			_, _ = sender.conn.Write(test.data)
			if time.Sleep(2 * time.Second); sender.closedFor() != test.want || witness.closedFor() != "open" {
				t.Errorf("%s: the sender is %s, and the witness %s", name, sender.closedFor(), witness.closedFor())
			}
		}
	})
}

func TestAPlayerGetsDatagramsOnTheRelaysOwnPort(t *testing.T) {
	r := must(Start(t.Context(), Config{Site: "home", Listen: "127.0.0.1:0", World: "testdata/ball.toml"}))
	defer r.Close()
	if r.port == nil {
		t.Skip("another program has the UDP port")
	}
	c := must(client.Join(t.Context(), r.Invite(), client.Options{Name: "ana"}))
	defer c.Close()
	await.Until(t, "datagrams", func() bool { return c.Status().Transport == client.Datagram })
	if err := c.Send(rumble); err != nil {
		t.Fatal(err)
	}
	await.Until(t, "the input", func() bool { return r.Stats().Inputs == 1 && r.counts.Datagrams.Load() > 0 })
}
