package xr

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/player/feeds"
	"github.com/tandem-vr/tandem/internal/vr/sight"
	"github.com/tandem-vr/tandem/internal/vr/xr/openxr"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

const (
	patience = 10 * time.Second
	// largestMessage has room for a stage, in bytes.
	largestMessage = 64 << 20
	// The app lets go of everything after 220 ms without controls. So while a frame is slow, the
	// last ones are repeated at this interval, until the frame is so late that it seems to have hung.
	repeatInterval, slowestFrame = 60 * time.Millisecond, 3 * time.Second
)

// link is the connection to the app. Haptics are played by its own goroutine, so they never wait for a frame.
type link struct {
	socket *websocket.Conn
	began  time.Time
	seen   atomic.Uint32

	// err is set before done is closed.
	done chan struct{}
	err  error

	// sending orders the writes of the frames and of the repeats.
	sending  sync.Mutex
	latest   *pb.Controls
	latestAt time.Time

	mu    sync.Mutex
	sight sight.Reader
}

func dial(ctx context.Context, url string, views bool, rumble func(view.Side, float32, time.Duration)) (*link, error) {
	dialer := websocket.Dialer{HandshakeTimeout: patience}
	socket, _, err := dialer.DialContext(ctx, url, nil)
	if err != nil {
		return nil, fmt.Errorf("the app does not answer at %s: choose Connect a headset in it, or start it with --bridge (%w)", url, err)
	}
	socket.SetReadLimit(largestMessage)
	l := &link{socket: socket, began: time.Now(), done: make(chan struct{})}
	l.sight.Connect(l.ask, feeds.NewDecoder)
	go func() {
		defer close(l.done)
		for l.err == nil {
			l.err = l.receive(rumble)
		}
	}()
	if err := l.write(&pb.FromBridge{Subscribe: &pb.Subscribe{Views: views}}); err != nil {
		l.close()
		return nil, err
	}
	go l.repeat()
	return l, nil
}

func (l *link) repeat() {
	for {
		select {
		case <-l.done:
			return
		case <-time.After(repeatInterval):
		}
		l.sending.Lock()
		if age := time.Since(l.latestAt); age >= repeatInterval && age < slowestFrame {
			again := proto.CloneOf(l.latest)
			again.Recentred = false
			_ = l.write(&pb.FromBridge{Input: again}) // The next frame meets the same failure.
		}
		l.sending.Unlock()
	}
}

func (l *link) receive(rumble func(view.Side, float32, time.Duration)) error {
	_, data, err := l.socket.ReadMessage()
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok && closed.Code != websocket.CloseAbnormalClosure && closed.Text != "" {
		return fmt.Errorf("the app closed the connection: %s", closed.Text)
	} else if err != nil {
		return errors.New("the app has gone")
	}
	var m pb.ToBridge
	if err = proto.Unmarshal(data, &m); err == nil {
		err = l.apply(&m, rumble)
	}
	if err != nil {
		return fmt.Errorf("the app sent something that cannot be read, so check that both are the same version: %w", err)
	}
	return nil
}

func (l *link) apply(m *pb.ToBridge, rumble func(view.Side, float32, time.Duration)) (err error) {
	if h := m.GetHaptic(); h != nil {
		for side, other := range [...]pb.Hand{view.Left: pb.Hand_HAND_RIGHT, view.Right: pb.Hand_HAND_LEFT} {
			if h.GetHand() != other {
				rumble(view.Side(side), h.GetAmplitude(), time.Duration(h.GetDurationMs())*time.Millisecond)
			}
		}
	}
	var stage *view.Stage
	if m.GetStage() != nil {
		if stage, err = wire.DecodeStage(m.GetStage()); err != nil {
			return err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if stage != nil {
		l.sight.Enter(stage)
	}
	if m.GetPiece() != nil {
		l.sight.Take(m.GetPiece())
	}
	if m.GetVideo() != nil {
		return l.sight.TakeVideo(m.GetVideo())
	}
	if s := m.GetSight(); s != nil {
		l.seen.Store(s.GetNumber())
		return l.sight.Read(s, time.Since(l.began))
	}
	return nil
}

// send returns the reason why the link has ended, if it has.
func (l *link) send(controls *pb.Controls) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	l.latest, l.latestAt = controls, time.Now()
	return l.write(&pb.FromBridge{Input: controls, Seen: l.seen.Load()})
}

// ask sends a message about files or video.
func (l *link) ask(m *pb.FromBridge) {
	l.sending.Lock()
	defer l.sending.Unlock()
	_ = l.write(m) // The next frame meets the same failure.
}

func (l *link) write(m *pb.FromBridge) error {
	select {
	case <-l.done:
		return l.err
	default:
	}
	data, err := proto.Marshal(m)
	if err != nil {
		return err
	}
	if errors.Join(l.socket.SetWriteDeadline(time.Now().Add(patience)), l.socket.WriteMessage(websocket.BinaryMessage, data)) == nil {
		return nil
	}
	// The reader may be about to learn why.
	select {
	case <-l.done:
		return l.err
	case <-time.After(time.Second):
		return errors.New("the app has stopped answering")
	}
}

func (l *link) compose(scene *sight.Scene, eyes [2]openxr.Eye, controls *pb.Controls) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sight.Compose(scene, eyes[0].Blend(eyes[1].Pose, 0.5), controls, time.Since(l.began))
}

// close returns once no more haptics can be played.
func (l *link) close() {
	l.socket.Close()
	<-l.done
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sight.Disconnect()
}
