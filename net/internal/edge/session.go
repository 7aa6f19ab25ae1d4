package edge

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/limit"
	"github.com/tandem-vr/tandem/net/internal/room"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// HandshakeWithin bounds TLS and HTTP together, and then the hello.
	HandshakeWithin = 5 * time.Second

	// Messages are paid for in the units of limit.Cost, by either transport. A player
	// who walks, holds two things and speaks uses about 350 a second.
	unitsPerSecond = 1000
	unitBurst      = 2000
	// A sender beyond its rate is read more slowly, and closed after floodFor of that.
	floodFor = 3 * time.Second
)

var (
	flood     = wire.Refuse(wire.Flood, "You are sending far more than a player needs to.")
	noHello   = wire.Refuse(wire.Silent, "No hello came within 5 seconds.")
	oversized = wire.Refuse(wire.Oversized, fmt.Sprintf("A message is at most %d bytes.", wire.MaxMessage))
	notBinary = wire.Refuse(wire.Malformed, "Messages are protobuf, in binary frames.")
	notProto  = wire.Refuse(wire.Malformed, "The message is not a ClientMessage.")
	gone      = wire.Refuse("lost", "The connection ended.")
)

// Seat is a client's place in a room.
type Seat interface {
	// Handle returns the units that the messages inside a packet cost.
	Handle(arrival int64, message *pb.ClientMessage) int
	RoundTrip(length int64)
	Drop()
}

// Door serves WebSockets.
type Door struct {
	Clock  *clock.Clock
	Counts *tally.Counts
	// Enter finds the room that a hello names, and checks its key.
	Enter func(context.Context, *pb.Hello, room.Link) (Seat, *wire.Refusal)
}

type session struct {
	*writer
	seat     Seat
	channels channels
	cost     limit.Cost

	paying  sync.Mutex
	limiter *rate.Limiter
	// slowedAt is when the sender went beyond its rate, or zero.
	slowedAt time.Time

	// early are round trips that ended before the hello.
	early []int64

	buffer  bytes.Buffer
	limited io.LimitedReader
	// Poses, being most messages, are decoded into these without allocating.
	message pb.ClientMessage
	pose    pb.ClientMessage_Pose
}

// Serve runs a connection to its end, closes it and returns why. A refusal ends it at once.
// With no offerer, the client gets no datagrams.
func (d *Door) Serve(ctx context.Context, socket *websocket.Conn, offerer Offerer, refusal *wire.Refusal) *wire.Refusal {
	w := &writer{socket: socket, clock: d.Clock, counts: d.Counts, wake: make(clock.Signal, 1), closed: make(chan struct{})}
	s := &session{writer: w, limiter: rate.NewLimiter(unitsPerSecond, unitBurst)}
	lasting, endChannels := context.WithCancel(ctx)
	s.channels = channels{offerer: offerer, ctx: lasting, answers: make(chan string, 1)}
	socket.SetPongHandler(s.takePong)
	answer := socket.PingHandler()
	socket.SetPingHandler(func(data string) error { return errors.Join(s.pay(1), answer(data)) })

	var helpers sync.WaitGroup
	finished := make(chan struct{})
	helpers.Go(w.run)
	helpers.Go(func() {
		defer socket.Close()
		select {
		case <-w.closed:
		case <-ctx.Done():
			w.Close(wire.Stopping)
		}
		select {
		case <-finished:
		case <-time.After(closeWithin):
		}
	})
	if refusal == nil {
		refusal = s.converse(ctx, d)
	}
	w.Close(refusal)
	endChannels()
	defer s.channels.running.Wait()
	if refusal == noHello {
		// After a timeout nothing more can be read, so the client gets all its time to read why.
		time.Sleep(closeWithin / 4)
	}
	// Closing with data unread would reset the connection, and lose the reason.
	for s.pay(1) == nil {
		if _, _, err := socket.NextReader(); err != nil {
			close(finished)
			break
		}
	}
	helpers.Wait()
	return w.reason()
}

func (s *session) converse(ctx context.Context, d *Door) *wire.Refusal {
	_ = s.socket.SetReadDeadline(time.Now().Add(HandshakeWithin))
	message, _, refusal := s.read()
	if refusal == nil {
		refusal = room.CheckHello(message.GetHello())
	}
	if refusal == nil {
		hello := message.GetHello()
		hello.Datagrams = hello.GetDatagrams() && s.channels.offerer != nil
		s.seat, refusal = d.Enter(ctx, hello, s)
	}
	if refusal != nil {
		return refusal
	}
	defer s.seat.Drop()
	_ = s.socket.SetReadDeadline(time.Time{})
	for _, length := range s.early {
		s.seat.RoundTrip(length)
	}
	for {
		message, arrival, refusal := s.read()
		if refusal == nil {
			refusal = room.CheckMessage(message)
		}
		if refusal == nil {
			refusal = s.handle(arrival, message)
		}
		if refusal != nil {
			return refusal
		}
	}
}

func (s *session) handle(arrival int64, message *pb.ClientMessage) *wire.Refusal {
	if answer := message.GetAnswer(); answer != "" {
		s.takeAnswer(answer)
	} else if units := s.seat.Handle(arrival, message); units > 0 && s.pay(units) != nil {
		return flood
	}
	return nil
}

// read returns a message that is good until the next call.
func (s *session) read() (*pb.ClientMessage, int64, *wire.Refusal) {
	kind, reader, err := s.socket.NextReader()
	if err == nil {
		s.buffer.Reset()
		s.limited = io.LimitedReader{R: reader, N: wire.MaxMessage + 1}
		_, err = s.buffer.ReadFrom(&s.limited)
	}
	arrival := s.clock.Now()
	switch {
	case err != nil:
		return nil, 0, s.explain(err)
	case s.buffer.Len() > wire.MaxMessage:
		return nil, 0, oversized
	case kind != websocket.BinaryMessage:
		return nil, 0, notBinary
	}
	message, err := s.decode(s.buffer.Bytes())
	if err != nil {
		return nil, 0, notProto
	}
	if s.pay(s.cost.Of(message, s.buffer.Len())) != nil {
		return nil, 0, flood
	}
	return message, arrival, nil
}

func (s *session) explain(err error) *wire.Refusal {
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		return refusal
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() && s.seat == nil {
		return noHello
	}
	return gone
}

func (s *session) decode(data []byte) (*pb.ClientMessage, error) {
	// Field 1, then a length of one byte that accounts for all the rest.
	const poseTag = 1<<3 | 2
	if len(data) > 2 && data[0] == poseTag && data[1] < 0x80 && int(data[1]) == len(data)-2 {
		s.pose.Pose, s.message.Body = data[2:], &s.pose
		return &s.message, nil
	}
	message := new(pb.ClientMessage)
	// Unknown fields would otherwise travel on, unchecked, in everybody's frames.
	return message, proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, message)
}

// pay waits until the sender may have these units.
func (s *session) pay(units int) error {
	wait, err := s.reserve(min(units, unitBurst))
	time.Sleep(wait)
	return err
}

func (s *session) reserve(units int) (time.Duration, error) {
	s.paying.Lock()
	defer s.paying.Unlock()
	now := time.Now()
	wait := s.limiter.ReserveN(now, units).DelayFrom(now)
	switch {
	case wait > 0 && s.slowedAt.IsZero():
		s.slowedAt = now
	case wait > 0 && now.Sub(s.slowedAt) > floodFor:
		return 0, flood
	case wait == 0 && !s.slowedAt.IsZero() && s.limiter.TokensAt(now) > unitBurst/10:
		s.slowedAt = time.Time{}
	}
	return wait, nil
}

func (s *session) takePong(data string) error {
	if len(data) == 8 {
		length := s.clock.Now() - int64(binary.BigEndian.Uint64([]byte(data)))
		switch {
		case length < 0 || length > writeWithin.Microseconds():
		case s.seat != nil:
			s.seat.RoundTrip(length)
		case len(s.early) < firstPings:
			s.early = append(s.early, length)
		}
	}
	return s.pay(1)
}
