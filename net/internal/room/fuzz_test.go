package room_test

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/room"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// Whatever a client says that passes the checks, the others play on.
func FuzzHandle(f *testing.F) {
	for _, seed := range []*pb.ClientMessage{
		{Body: &pb.ClientMessage_Pose{Pose: make([]byte, pose.Size)}},
		{Body: &pb.ClientMessage_Fetch{Fetch: &pb.Fetch{FromTick: 1<<64 - 1}}},
		{Body: &pb.ClientMessage_Fetch{Fetch: &pb.Fetch{FromTick: 1}}},
		{Body: &pb.ClientMessage_Report{Report: &pb.Report{Frames: 1, FrameAgeUs: 1<<32 - 1}}},
		{Body: &pb.ClientMessage_Inputs{Inputs: &pb.Inputs{Inputs: []*pb.OrderedInput{{Sequence: 1, StampUs: -1 << 63}, {Sequence: 2, StampUs: 1<<63 - 1}}}}},
		{Body: &pb.ClientMessage_Packet{Packet: &pb.Packet{Sequence: 1<<64 - 1, Highest: 1, HeldUs: 1<<32 - 1, Acknowledged: 99, First: 1<<64 - 1, Pieces: [][]byte{{1}, {2}}}}},
		{Body: &pb.ClientMessage_Packet{Packet: &pb.Packet{Once: [][]byte{wire.Encode(&pb.ClientMessage{Body: &pb.ClientMessage_Packet{Packet: new(pb.Packet)}})}}}},
	} {
		f.Add(wire.Encode(seed))
	}
	world := oneBall(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		message := new(pb.ClientMessage)
		if proto.Unmarshal(data, message) != nil || room.CheckMessage(message) != nil {
			return
		}
		c := newCluster(t, 1, world, 0).start()
		c.join(c.relays[0])
		sender := c.join(c.relays[0])
		sender.playing = false
		c.run(600 * ms)
		sender.Send(message)
		sender.link, sender.refusal = nil, wire.Refuse(wire.Left, "")
		c.agree()
	})
}

// Relays trust each other, so a bad envelope may spoil a room. It must not crash or hang the relay.
func FuzzReceive(f *testing.F) {
	for _, seed := range []*rpb.Envelope{
		{Body: &rpb.Envelope_Entry{Entry: &rpb.Entry{Frame: &pb.Frame{Epoch: 1, Tick: 1<<64 - 1}, Vacated: []uint32{9}, Banned: []uint32{9}}}},
		{Body: &rpb.Envelope_Checkpoint{Checkpoint: &rpb.Checkpoint{World: []byte{1}}}},
		{Body: &rpb.Envelope_Stream{Stream: &rpb.Stream{Poses: []byte{1}}}},
		{Body: &rpb.Envelope_Places{Places: &rpb.Places{Players: []uint32{1}}}},
		{Body: &rpb.Envelope_Missing{Missing: &rpb.Missing{FromTick: 1<<64 - 1}}},
		{Body: &rpb.Envelope_Handover{Handover: new(rpb.Handover)}},
	} {
		f.Add(wire.Encode(seed))
	}
	world := oneBall(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		message := new(rpb.Envelope)
		if proto.Unmarshal(data, message) != nil {
			return
		}
		c := newCluster(t, 1, world, 0, 1).start()
		c.join(c.relays[1])
		c.run(600 * ms)
		message.From, message.Term = c.term.GetArbiter(), c.term
		for _, r := range c.relays {
			r.room.Receive(r.clock(), message)
			for range 3 {
				r.room.Advance(r.clock())
			}
			if r.room.Next() <= r.clock() {
				t.Fatalf("%s is always due", r.name)
			}
		}
	})
}
