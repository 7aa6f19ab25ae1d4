package peer

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/swarm"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxMessage has room for every ball to be handed over, backed up and streamed at once.
	maxMessage = 2 << 20
	// mostQueued is more messages than there are ticks in swarm.Silence.
	mostQueued = 256
	// farewell is how long a connection that is ending has to deliver its last messages.
	farewell = time.Second
)

// link is a connection to another peer, with a goroutine for each direction.
type link struct {
	conn        *websocket.Conn
	id, dialler view.PlayerID
	address     string
	opened      time.Time
	queue       chan proto.Message
	// ping is the last round trip, in nanoseconds.
	ping atomic.Int64

	// closing is cancelled with the refusal to send. readerDone is closed when nothing more will be read.
	closing    context.Context
	close      context.CancelCauseFunc
	readerDone chan struct{}
}

// send never waits. No message may be skipped, so a full queue ends the connection.
func (l *link) send(m proto.Message) {
	select {
	case l.queue <- m:
	default:
		l.close(errBehind)
	}
}

func write(conn *websocket.Conn, m proto.Message) error {
	data, err := proto.Marshal(m)
	if err != nil {
		return err
	}
	return cmp.Or(conn.SetWriteDeadline(time.Now().Add(swarm.Silence)), conn.WriteMessage(websocket.BinaryMessage, data))
}

// read returns a refusal if the other end gave one, or has earned one.
func read(conn *websocket.Conn, m proto.Message) error {
	kind, data, err := conn.ReadMessage()
	if closed := new(websocket.CloseError); errors.As(err, &closed) {
		if refusal := wire.ParseRefusal(closed.Text); refusal != nil && closed.Code == websocket.CloseNormalClosure {
			return refusal
		}
	}
	if err == nil && (kind != websocket.BinaryMessage || proto.Unmarshal(data, m) != nil) {
		return wire.Refuse(wire.Malformed, "that was not a peer's message")
	}
	return err
}

// sayWhy tells the other end of an error, if that is a refusal. If it cannot be told, there is nothing more to do.
func sayWhy(conn *websocket.Conn, err error) {
	if why, ok := errors.AsType[*wire.Refusal](err); ok {
		_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, why.CloseText()), time.Now().Add(farewell))
	}
}

// hangUp ends a connection that never became a link, and returns why.
func hangUp(conn *websocket.Conn, err error) error {
	sayWhy(conn, err)
	conn.Close()
	return err
}

func (l *link) writeAll() {
	defer l.conn.Close()
	pings := time.NewTicker(time.Second)
	defer pings.Stop()
	for err := error(nil); err == nil; {
		select {
		case m := <-l.queue:
			err = write(l.conn, m)
		case <-pings.C:
			err = l.conn.WriteControl(websocket.PingMessage, strconv.AppendInt(nil, int64(time.Since(l.opened)), 10), time.Now().Add(swarm.Silence))
		case <-l.closing.Done():
			l.finish()
			return
		}
	}
}

// finish delivers what is queued, which may be a leaver's balls, and waits for the
// other end to close too: closing a socket with unread bytes can lose those just written.
func (l *link) finish() {
	cut := time.AfterFunc(farewell, func() { l.conn.Close() })
	defer cut.Stop()
	for len(l.queue) > 0 {
		if write(l.conn, <-l.queue) != nil {
			break
		}
	}
	sayWhy(l.conn, context.Cause(l.closing))
	<-l.readerDone
}

// readAll returns why the connection ended.
func (l *link) readAll(receive func(*pb.PeerMessage)) *wire.Refusal {
	defer close(l.readerDone)
	l.conn.SetReadLimit(maxMessage)
	l.conn.SetPongHandler(func(text string) error {
		if sent, err := strconv.ParseInt(text, 10, 64); err == nil {
			l.ping.Store(max(0, int64(time.Since(l.opened))-sent))
		}
		return nil
	})
	for {
		m, why := new(pb.PeerMessage), wire.Refuse(wire.Unavailable, "the connection was lost")
		if err := read(l.conn, m); err != nil {
			errors.As(err, &why)
			return why
		}
		if err := swarm.Check(m); err != nil {
			return wire.Refuse(wire.OutOfRange, err.Error())
		}
		receive(m)
	}
}
