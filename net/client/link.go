package client

import (
	"context"
	"net"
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
	socket  *websocket.Conn
	address string
	queue   chan []byte
	// reloading is the reason, from asking for a snapshot until it has come.
	reloading atomic.Pointer[string]
}

// dial connects to the first of the addresses that answers.
func (c *Client) dial(addresses []string) (*link, *Error) {
	dialer := websocket.Dialer{NetDialContext: c.dialTCP, TLSClientConfig: c.invite.TLSConfig()}
	scheme := "ws://"
	if c.invite.TLS {
		scheme = "wss://"
	}
	return reach(c.ctx, addresses, func(ctx context.Context, address string) (*link, error) {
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

func (c *Client) dialTCP(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := c.options.Machine.Dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return c.impairment.Wrap(conn), nil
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
