package bridge

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// Queues, in messages. A bridge that fills the urgent one is closed; audio is dropped.
	urgentQueue, audioQueue = 1024, 8
	// farewell is how long a bridge has to read why it was closed.
	farewell = time.Second
	// firstWord is how long messages wait for a bridge's first, which says whether it reads JSON.
	firstWord = 500 * time.Millisecond
)

var (
	errReplaced = wire.Refuse(wire.Replaced, "too many bridges are connected, and this was the quietest")
	errBehind   = wire.Refuse(wire.Behind, "this bridge has stopped reading")
	errClosing  = wire.Refuse(wire.Left, "Tandem has closed")
)

// conn is one bridge. It has a goroutine that reads and one that writes.
type conn struct {
	server *Server
	socket *websocket.Conn

	// Set by the reader.
	json, synchronised atomic.Bool
	wants              atomic.Pointer[pb.Subscribe]
	heardAt            atomic.Int64
	seen               atomic.Uint32
	// spoke holds a token once the bridge has sent a message.
	spoke chan struct{}

	urgent, audio chan *pb.ToBridge
	// sights holds one sight, after its stage if that is new.
	sights chan []*pb.ToBridge
	// shown is the number of the last sight.
	shown atomic.Uint32
	// feed is guarded by the server's sheet.
	feed    feed
	fetches fetches
	// watched are the screens and cameras that it wants. It is nil until it has asked for any.
	watched atomic.Pointer[[]video.Want]

	// The cause with which ended is cancelled is a refusal, unless the bridge has already gone.
	ended  context.Context
	cancel context.CancelCauseFunc
}

func newConn(s *Server, socket *websocket.Conn) *conn {
	c := &conn{
		server: s, socket: socket, spoke: make(chan struct{}, 1),
		urgent: make(chan *pb.ToBridge, urgentQueue), audio: make(chan *pb.ToBridge, audioQueue), sights: make(chan []*pb.ToBridge, 1),
	}
	c.fetches.pieces, c.fetches.unread = make(chan *pb.ToBridge), make(chan struct{}, mostUnread)
	c.ended, c.cancel = context.WithCancelCause(context.Background())
	c.heardAt.Store(s.clock.Now())
	return c
}

// end closes the connection soon, with a reason unless the bridge has already gone.
func (c *conn) end(refusal error) {
	if c.ended.Err() == nil {
		c.cancel(refusal)
		_ = c.socket.NetConn().SetDeadline(time.Now().Add(farewell))
	}
}

func (c *conn) turnAway(refusal *wire.Refusal) {
	c.end(refusal)
	c.sayWhy()
	c.read()
}

func (c *conn) sayWhy() {
	refusal, ok := errors.AsType[*wire.Refusal](context.Cause(c.ended))
	if !ok {
		return
	}
	code := websocket.ClosePolicyViolation
	switch refusal.Reason {
	case wire.Left:
		code = websocket.CloseGoingAway
	case wire.Oversized:
		code = websocket.CloseMessageTooBig
	}
	if refusal != errClosing {
		c.server.config.Logger.Warn("closed a bridge", "address", c.socket.RemoteAddr(), "reason", refusal)
	}
	_ = c.socket.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, refusal.CloseText()), time.Now().Add(farewell))
}

// read goes on after a refusal, because closing with data unread would reset
// the connection and lose the reason.
func (c *conn) read() {
	defer c.socket.Close()
	defer c.end(nil)
	for {
		kind, reader, err := c.socket.NextReader()
		if err != nil {
			return
		}
		data, err := io.ReadAll(io.LimitReader(reader, largestMessage+1))
		if err != nil {
			return
		}
		if c.ended.Err() != nil {
			continue
		}
		message, refusal := decode(data, kind == websocket.TextMessage)
		if refusal != nil {
			c.end(refusal)
			c.server.release(c)
			continue
		}
		c.json.Store(kind == websocket.TextMessage)
		select {
		case c.spoke <- struct{}{}:
		default:
		}
		c.take(message)
	}
}

func (c *conn) take(m *pb.FromBridge) {
	now := c.server.clock.Now()
	c.heardAt.Store(now)
	if m.Subscribe != nil {
		c.wants.Store(m.Subscribe)
	}
	if m.Seen != 0 {
		c.seen.Store(m.Seen)
	}
	if m.Input != nil {
		c.server.drive(c, m.Input)
	}
	if m.Audio != nil {
		c.server.hear(m.Audio)
	}
	c.fetches.acknowledge(m.PiecesRead)
	if m.Fetch != nil {
		c.fetch(m.Fetch)
	}
	if m.Watch != nil {
		c.watch(m.Watch)
	}
	if m.Ping != nil {
		c.synchronised.Store(m.Ping.Synchronised)
		c.send(&pb.ToBridge{Pong: &pb.ClockPong{BridgeUs: m.Ping.BridgeUs, AppUs: now}})
	}
}

func (c *conn) send(m *pb.ToBridge) {
	select {
	case c.urgent <- m:
	default:
		c.end(errBehind)
	}
}

func (c *conn) write() {
	select {
	case <-c.spoke:
	case <-c.ended.Done():
	case <-time.After(firstWord):
	}
	for {
		select {
		case m := <-c.urgent:
			c.put(m)
			continue
		default:
		}
		select {
		case m := <-c.urgent:
			c.put(m)
		case m := <-c.audio:
			c.put(m)
		case messages := <-c.sights:
			for _, m := range messages {
				c.put(m)
			}
		case piece := <-c.fetches.pieces:
			c.put(piece)
		case <-c.ended.Done():
			c.sayWhy()
			return
		}
	}
}

func (c *conn) put(m *pb.ToBridge) {
	if c.ended.Err() != nil {
		return
	}
	kind, marshal := websocket.BinaryMessage, proto.Marshal
	if c.json.Load() {
		kind, marshal = websocket.TextMessage, protojson.Marshal
	}
	data, err := marshal(m)
	if err == nil {
		_ = c.socket.SetWriteDeadline(time.Now().Add(patience))
		err = c.socket.WriteMessage(kind, data)
	}
	if err != nil {
		c.server.config.Logger.Debug("writing to a bridge", "error", err)
		c.end(nil)
	}
}
