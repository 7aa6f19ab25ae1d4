package edge

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/datagram"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// datagramsPerSecond covers one for each message, and a copy every millisecond.
const datagramsPerSecond = 2000

var (
	notPacket         = wire.Refuse(wire.Malformed, "A datagram is a Packet.")
	oversizedDatagram = wire.Refuse(wire.Oversized, "A datagram is at most 1,100 bytes.")
)

// Offerer begins a channel for datagrams, and frees what it took when ctx ends.
type Offerer func(ctx context.Context) (offer string, accept func(answer string) (machine.Datagrams, error), err error)

// channels are a client's datagram channels, of which there is one at a time.
type channels struct {
	offerer Offerer
	// ctx ends with the connection. withdraw ends the latest channel, and is used only under its room's lock.
	ctx      context.Context
	withdraw context.CancelFunc
	running  sync.WaitGroup
	answers  chan string
	conn     atomic.Pointer[machine.Datagrams]
}

// Offer implements room.Link.
func (s *session) Offer() {
	ctx, cancel := context.WithCancel(s.channels.ctx)
	s.channels.withdraw = cancel
	s.channels.running.Go(func() {
		defer cancel()
		if conn := s.negotiate(ctx); conn != nil {
			s.channels.running.Go(func() {
				<-ctx.Done()
				_ = conn.Close()
			})
			s.channels.conn.Store(&conn)
			defer s.channels.conn.CompareAndSwap(&conn, nil)
			s.readDatagrams(conn)
		}
	})
}

// Withdraw implements room.Link.
func (s *session) Withdraw() { s.channels.withdraw() }

// Datagram implements room.Link.
func (s *session) Datagram(data []byte) {
	if conn := s.channels.conn.Load(); conn != nil {
		_, _ = (*conn).Write(data) // The room notices a channel that does not deliver.
	}
}

// negotiate returns nil if no channel comes of an offer. The client then plays on over its WebSocket.
func (s *session) negotiate(ctx context.Context) machine.Datagrams {
	offer, accept, err := s.channels.offerer(ctx)
	if err != nil {
		return nil
	}
	select {
	case <-s.channels.answers: // It came too late for an earlier offer.
	default:
	}
	s.Apart(wire.Encode(&pb.ServerMessage{Offer: offer}), nil)
	s.Flush()
	select {
	case answer := <-s.channels.answers:
		if conn, err := accept(answer); err == nil {
			return conn
		}
	case <-ctx.Done():
	}
	return nil
}

func (s *session) takeAnswer(answer string) {
	select {
	case s.channels.answers <- answer:
	default:
	}
}

func (s *session) readDatagrams(conn machine.Datagrams) {
	limiter, buffer := rate.NewLimiter(datagramsPerSecond, datagramsPerSecond), make([]byte, 2*datagram.MaxBytes)
	for {
		n, err := conn.Read(buffer)
		if err != nil {
			return
		}
		arrival, packet := s.clock.Now(), new(pb.Packet)
		var refusal *wire.Refusal
		switch {
		case !limiter.Allow():
			s.counts.Drop(tally.DatagramRate, 1)
		case n > datagram.MaxBytes:
			refusal = oversizedDatagram
		case proto.Unmarshal(buffer[:n], packet) != nil:
			refusal = notPacket
		default:
			refusal = s.handle(arrival, &pb.ClientMessage{Body: &pb.ClientMessage_Packet{Packet: packet}})
		}
		if refusal != nil {
			s.Close(refusal)
			return
		}
	}
}
