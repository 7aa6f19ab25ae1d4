package edge

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// maxPieces bounds the order lane's queue, at about half a minute of frames.
	maxPieces = 3000
	// maxStream bounds the stream lane's, in bytes.
	maxStream = 64 << 10
	maxPongs  = 8
	// messageBytes is the size beyond which no more is added to a message.
	messageBytes = 32 << 10
	// writeWithin is how long a reader may take nothing.
	writeWithin = 10 * time.Second
	// closeWithin is how long a client has to read why it is being closed.
	closeWithin = time.Second

	// The first round trips come quickly, so that the room's delay soon fits a newcomer.
	firstPings     = 8
	firstPingEvery = 15 * time.Millisecond
	pingEvery      = 500 * time.Millisecond
)

var behind = wire.Refuse(wire.Behind, "Your connection has fallen too far behind the room.")

// writer is a room's link to one client. The room fills its queues and never
// waits; a goroutine of its own empties them.
type writer struct {
	socket *websocket.Conn
	clock  *clock.Clock
	counts *tally.Counts
	wake   clock.Signal
	// closed is closed with the first refusal.
	closed  chan struct{}
	pingDue atomic.Bool

	mu      sync.Mutex
	order   []piece
	stream  []byte
	pongs   []pong
	refusal *wire.Refusal
}

type piece struct {
	head, tail []byte
	apart      bool
}

type pong struct {
	*pb.Pong
	offset int64
}

func (w *writer) Order(encoded []byte)    { w.queue(piece{head: encoded}) }
func (w *writer) Apart(head, tail []byte) { w.queue(piece{head, tail, true}) }

func (w *writer) queue(p piece) {
	w.mu.Lock()
	full := len(w.order) >= maxPieces
	if !full {
		w.order = append(w.order, p)
	}
	w.mu.Unlock()
	if full {
		w.Close(behind)
	}
}

func (w *writer) Stream(encoded []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.stream) > maxStream {
		w.stream = w.stream[:0]
		w.counts.Drop(tally.StreamBacklog, 1)
	}
	w.stream = append(w.stream, encoded...)
}

func (w *writer) Pong(p *pb.Pong, offset int64) {
	w.mu.Lock()
	w.pongs = append(w.pongs[max(0, len(w.pongs)+1-maxPongs):], pong{p, offset})
	w.mu.Unlock()
	w.Flush()
}

func (w *writer) Ping() {
	w.pingDue.Store(true)
	w.Flush()
}

func (w *writer) Flush() { w.wake.Raise() }

// Close keeps the first refusal. The connection ends once the client has had time to read it.
func (w *writer) Close(refusal *wire.Refusal) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.refusal == nil {
		w.refusal = refusal
		close(w.closed)
		w.Flush()
	}
}

func (w *writer) reason() *wire.Refusal {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.refusal
}

// run writes until the connection is refused or fails.
func (w *writer) run() {
	timer := time.AfterFunc(firstPingEvery, w.Ping)
	defer timer.Stop()
	var message []byte
	for pings, err := 1, w.ping(); err == nil; {
		// All news comes on one channel, because a select here shows in a busy relay's profile.
		<-w.wake
		if refusal := w.reason(); refusal != nil {
			_ = w.socket.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(closeCode(refusal.Reason), refusal.CloseText()), time.Now().Add(closeWithin))
			return
		}
		if w.pingDue.Swap(false) {
			if pings++; pings <= firstPings {
				timer.Reset(firstPingEvery)
			} else {
				timer.Reset(pingEvery)
			}
			err = w.ping()
		}
		if message = w.take(message[:0]); len(message) > 0 && err == nil {
			w.counts.BytesOut.Add(uint64(len(message)))
			err = w.socket.WriteMessage(websocket.BinaryMessage, message)
		}
	}
	w.Close(behind)
}

// ping also moves the deadline on, for the writes until the next.
func (w *writer) ping() error {
	_ = w.socket.SetWriteDeadline(time.Now().Add(writeWithin))
	return w.socket.WriteMessage(websocket.PingMessage, binary.BigEndian.AppendUint64(nil, uint64(w.clock.Now())))
}

// take appends the next message.
func (w *writer) take(message []byte) []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	taken := 0
	for _, p := range w.order {
		if taken > 0 && (p.apart || len(message) >= messageBytes) {
			break
		}
		message, taken = append(append(message, p.head...), p.tail...), taken+1
	}
	left := copy(w.order, w.order[taken:])
	clear(w.order[left:])
	w.order = w.order[:left]
	message, w.stream = append(message, w.stream...), w.stream[:0]
	if len(w.pongs) > 0 {
		p := w.pongs[0]
		p.SentUs, w.pongs = max(p.GetReceivedUs(), w.clock.Now()+p.offset), w.pongs[1:]
		message, _ = proto.MarshalOptions{}.MarshalAppend(message, &pb.ServerMessage{Pong: p.Pong})
	}
	if left+len(w.pongs) > 0 {
		w.Flush()
	}
	return message
}

func closeCode(reason wire.Reason) int {
	switch {
	case reason.Retry():
		return websocket.CloseTryAgainLater
	case reason == wire.Left:
		return websocket.CloseNormalClosure
	case reason == wire.Oversized:
		return websocket.CloseMessageTooBig
	}
	return websocket.ClosePolicyViolation
}
