package client

import (
	"bytes"
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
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

// link is one WebSocket to one relay.
type link struct {
	socket     *websocket.Conn
	address    string
	queue      chan []byte
	welcomedAt time.Time
	// reason is why this end has hung up, if it has.
	reason atomic.Pointer[Error]
	buffer bytes.Buffer
}

// dial connects to the first of the addresses that answers.
func (c *connector) dial(ctx context.Context, addresses []string) (*link, *Error) {
	dialer := websocket.Dialer{NetDialContext: c.dialTCP, TLSClientConfig: c.invite.TLSConfig()}
	scheme := "ws://"
	if c.invite.TLS {
		scheme = "wss://"
	}
	return reach(ctx, addresses, func(ctx context.Context, address string) (*link, error) {
		socket, response, err := dialer.DialContext(ctx, scheme+address+wire.RoomPath, nil)
		if response != nil {
			_ = response.Body.Close()
		}
		if err != nil {
			return nil, err
		}
		socket.SetReadLimit(maxMessageBytes)
		return &link{socket: socket, address: address, queue: make(chan []byte, queueLength)}, nil
	}, (*link).drop)
}

func (c *connector) dialTCP(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := c.options.Machine.Dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return c.impairment.Stream(conn), nil
}

// start writes what is queued, and says goodbye when ctx ends. Call stop once a read has failed.
func (l *link) start(ctx context.Context) (stop func()) {
	var helpers sync.WaitGroup
	lost := make(chan struct{})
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
		close(lost)
		l.drop()
		helpers.Wait()
	}
}

// read returns the next message and its size, or else why the connection has ended.
func (l *link) read() (*pb.ServerMessage, int, *Error) {
	_, reader, err := l.socket.NextReader()
	if l.buffer.Reset(); err == nil {
		_, err = l.buffer.ReadFrom(reader)
	}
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
	_ = l.socket.NetConn().SetReadDeadline(time.Now())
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
			if !l.writeOne(data) {
				return
			}
		case <-leaving:
			l.send(&pb.ClientMessage{Body: &pb.ClientMessage_Goodbye{Goodbye: &pb.Goodbye{}}})
			for len(l.queue) > 0 {
				l.writeOne(<-l.queue)
			}
			_ = l.socket.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""))
			return
		case <-lost:
			return
		}
	}
}

func (l *link) writeOne(data []byte) bool {
	_ = l.socket.SetWriteDeadline(time.Now().Add(writeTimeout))
	return l.socket.WriteMessage(websocket.BinaryMessage, data) == nil
}

func (l *link) drop() { _ = l.socket.Close() }
