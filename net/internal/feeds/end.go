package feeds

import (
	"context"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// lastHopWindow lets a screen through at a round trip of 170 ms.
const lastHopWindow = 64 << 10

// End is one end of a client's connection for video. A client and a relay each have one, and the two are alike.
type End struct {
	Sender
	Receiver
	// Wake is raised after a message or a picture has come.
	Wake clock.Signal
	// Removed is closed when an Exchange no longer serves it.
	Removed chan struct{}
}

// NewEnd returns a sharer's end if capped is set, and otherwise a relay's.
func NewEnd(capped bool) *End {
	return &End{Sender: Sender{Window: lastHopWindow, Capped: capped}, Wake: make(clock.Signal, 1), Removed: make(chan struct{})}
}

// Restart is for a new connection.
func (e *End) Restart() {
	e.Sender = Sender{Window: e.Window, Capped: e.Capped}
	e.restart()
}

// Take takes a message from the other end, and says whether it changed a picture.
func (e *End) Take(now int64, m *pb.VideoMessage) (changed bool, err error) {
	defer e.Wake.Raise()
	e.Sender.Take(now, m)
	return e.Receiver.Take(m.GetPiece())
}

// Line is what an End needs to write to its connection.
type Line struct {
	// Lock guards the end and the Source.
	Lock   sync.Locker
	Clock  *clock.Clock
	Source Source
	// Pace is the path's pace.Pacer.TakeShort.
	Pace  func(now int64, most int) (bytes int, wait int64)
	Write func([]byte) bool
}

// Run writes until ctx ends or a write fails.
func (e *End) Run(ctx context.Context, l Line) {
	for {
		var wait int64
		l.Lock.Lock()
		now := l.Clock.Now()
		piece, wake := e.Next(now, l.Source, func(most int) (bytes int) {
			bytes, wait = l.Pace(now, most)
			return bytes
		})
		var message *pb.VideoMessage
		if wake = min(wake, e.Due()); wake <= now {
			message = e.Message(now, false)
			message.Piece = piece
		}
		l.Lock.Unlock()
		if message != nil {
			if wait > 0 && !clock.Sleep(ctx, clock.Duration(wait)) || !l.Write(wire.Encode(message)) {
				return
			}
		} else if !e.Wake.Wait(ctx, After(now, wake)) {
			return
		}
	}
}

// After returns nil for Never.
func After(now, wake int64) <-chan time.Time {
	if wake == Never {
		return nil
	}
	return time.After(clock.Duration(wake - now))
}
