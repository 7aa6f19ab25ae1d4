package edge

import (
	"io"
	"net"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/room"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// knocking is a listener with so many connections waiting from one address.
type knocking struct {
	net.Listener
	from string
	left int
}

type knock struct {
	net.Conn
	from string
}

func (knock) Close() error           { return nil }
func (k knock) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.ParseIP(k.from), Port: 1} }

func (k *knocking) Accept() (net.Conn, error) {
	if k.left--; k.left < 0 {
		return nil, io.EOF
	}
	return knock{from: k.from}, nil
}

func TestConnectionsAreLimitedButForLoopback(t *testing.T) {
	inner := new(knocking)
	listener := NewListener(inner, new(tally.Counts))
	var all []net.Conn
	for _, test := range []struct {
		from              string
		tried, wantServed int
	}{
		{"192.0.2.1", 1000, MaxPerAddress},
		{"2001:db8::1", 300, 300},
		{"2001:db8::2", 300, MaxPerAddress - 300},
		{"127.0.0.1", 5000, MaxConnections - 2*(MaxPerAddress+spare)},
	} {
		served := 0
		for inner.from, inner.left = test.from, test.tried; ; {
			conn, err := listener.Accept()
			if err != nil {
				break
			}
			if all = append(all, conn); !conn.(*Conn).Excess {
				served++
			}
		}
		if served != test.wantServed {
			t.Errorf("%+v: %d were served", test, served)
		}
	}
	for _, conn := range all {
		conn.Close()
		conn.Close()
	}
	if listener.Open() != 0 || len(listener.from) != 0 {
		t.Errorf("%d are still counted, from %v", listener.Open(), listener.from)
	}
}

func FuzzClientMessage(f *testing.F) {
	f.Add(wire.Encode(&pb.ClientMessage{Body: &pb.ClientMessage_Pose{Pose: make([]byte, pose.Size)}}))
	f.Add(wire.Encode(&pb.ClientMessage{Body: &pb.ClientMessage_Hello{Hello: &pb.Hello{Protocol: wire.Protocol, Name: "é", Secret: make([]byte, 16)}}}))
	f.Add(wire.Encode(&pb.ClientMessage{Body: &pb.ClientMessage_Inputs{Inputs: &pb.Inputs{Inputs: []*pb.OrderedInput{{Sequence: 1}}}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := new(session).decode(data)
		want := new(pb.ClientMessage)
		if wantErr := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, want); (err == nil) != (wantErr == nil) || err == nil && !proto.Equal(got, want) {
			t.Fatalf("got %v, %v; protobuf reads %v, %v", got, err, want, wantErr)
		}
		for _, refusal := range []*wire.Refusal{room.CheckHello(got.GetHello()), room.CheckMessage(got)} {
			if refusal == nil {
				continue
			}
			if read := wire.ParseRefusal(refusal.CloseText()); read == nil || read.Reason != refusal.Reason || len(refusal.CloseText()) > 123 {
				t.Fatalf("%v does not fit a close frame", refusal)
			}
		}
	})
}
