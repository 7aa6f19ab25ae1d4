package client

import (
	"bytes"
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	writeTimeout = 5 * time.Second
	// farewellTimeout bounds Close on a connection that has stalled.
	farewellTimeout = 500 * time.Millisecond
	maxMessageBytes = 16 << 20
	queueLength     = 256
	streamShare     = 32
)

// link is one WebSocket to one relay, and the datagrams beside it.
type link struct {
	socket     socket
	address    string
	queue      chan []byte
	welcomedAt time.Time
	// lasting ends when the connection does.
	lasting context.Context
	// reason is why this end has hung up, if it has.
	reason atomic.Pointer[Error]
	buffer bytes.Buffer

	// channel carries datagrams, unless it is nil. channels are the goroutines that serve those.
	channel  atomic.Pointer[net.Conn]
	channels sync.WaitGroup
	// receiving keeps the two transports from using arrival at once.
	receiving sync.Mutex
	arrival   Arrival
}

// dial connects to the first of the addresses that answers.
func (c *connector) dial(ctx context.Context, addresses []string) (*link, *Error) {
	return reach(ctx, addresses, func(ctx context.Context, address string) (*link, error) {
		socket, err := c.dialSocket(ctx, address, wire.RoomPath)
		if err != nil {
			return nil, err
		}
		return &link{socket: socket, address: address, queue: make(chan []byte, queueLength)}, nil
	}, (*link).drop)
}

// start writes what is queued, and says goodbye when ctx ends. Call stop once a read has failed.
func (l *link) start(ctx context.Context) (stop func()) {
	var helpers sync.WaitGroup
	lasting, lose := context.WithCancel(context.WithoutCancel(ctx))
	l.lasting = lasting
	lost := lasting.Done()
	helpers.Go(func() { l.write(ctx.Done(), lost) })
	unwatch := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(farewellTimeout):
			l.drop()
		case <-lost:
		}
	})
	return func() {
		unwatch()
		lose()
		l.drop()
		helpers.Wait()
	}
}

// read returns the next message and its size, or else why the connection has ended.
func (l *link) read() (*pb.ServerMessage, int, *Error) {
	l.buffer.Reset()
	err := l.socket.read(&l.buffer)
	if reason := l.reason.Load(); reason != nil {
		return nil, 0, reason
	} else if err != nil {
		return nil, 0, lostError(err)
	}
	message := new(pb.ServerMessage)
	if err := proto.Unmarshal(l.buffer.Bytes(), message); err != nil {
		return nil, 0, protocolError("a message", err)
	}
	return message, l.buffer.Len(), nil
}

// hangUp ends the read that is under way, and does not block.
func (l *link) hangUp(why *Error) {
	l.reason.Store(why)
	l.socket.interrupt()
}

// send queues a message, or returns false if the queue is full.
func (l *link) send(message *pb.ClientMessage) bool {
	data, err := proto.Marshal(message)
	if err != nil {
		return false
	}
	select {
	case l.queue <- data:
		return true
	default:
		return false
	}
}

// write empties the queue until the link is lost or the client leaves.
func (l *link) write(leaving, lost <-chan struct{}) {
	for {
		select {
		case data := <-l.queue:
			// After a failure the reader is left to find the relay's reason.
			if !l.socket.write(data) {
				return
			}
		case <-leaving:
			l.send(&pb.ClientMessage{Body: &pb.ClientMessage_Goodbye{Goodbye: &pb.Goodbye{}}})
			for len(l.queue) > 0 {
				l.socket.write(<-l.queue)
			}
			l.socket.finish()
			return
		case <-lost:
			return
		}
	}
}

func (l *link) drop() { _ = l.socket.Close() }
