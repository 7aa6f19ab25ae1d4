package relay

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/edge"
	"github.com/tandem-vr/tandem/net/internal/feeds"
	"github.com/tandem-vr/tandem/net/internal/node"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// A client's video is read at up to so many bytes a second, which is well over what a screen and a camera need.
	videoRate, videoBurst = 700_000, 1 << 20
	// Each message counts for messageCost more, and one that ends an update or has wants for changeCost, since those wake others.
	messageCost, changeCost = 64, 2 << 10
)

// serveVideo runs a client's second connection, which ends with its first. It is closed with no reason, since a client only tries again.
func (r *Relay) serveVideo(socket *websocket.Conn, request *http.Request) {
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	defer socket.Close()
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	socket.SetReadLimit(wire.MaxMessage)
	_ = socket.SetReadDeadline(time.Now().Add(edge.HandshakeWithin))
	hello := readVideo(socket).GetHello()
	if hello == nil || r.vet(request) != nil {
		return
	}
	visit, refusal := r.node.Visit(ctx, hello.GetRoom(), hello.GetKey(), hello.GetSecret())
	if refusal != nil {
		return
	}
	_ = socket.SetReadDeadline(time.Time{})
	visit.Video.Lock()
	end := visit.Video.Add(visit.Sender, visit.Player)
	visit.Video.Unlock()
	defer func() {
		visit.Video.Lock()
		defer visit.Video.Unlock()
		visit.Video.Remove(end)
	}()

	var helpers sync.WaitGroup
	defer helpers.Wait()
	helpers.Go(func() {
		defer cancel()
		r.writeVideo(ctx, socket, end, visit, r.local(request, visit))
	})
	helpers.Go(func() {
		defer cancel()
		r.takeVideo(ctx, socket, end, visit.Video)
	})
	select {
	case <-visit.Left:
	case <-end.Removed:
	case <-ctx.Done():
	}
	cancel()
}

// readVideo returns nil if the connection has ended or the message cannot be read.
func readVideo(socket *websocket.Conn) *pb.VideoMessage {
	message := new(pb.VideoMessage)
	if _, data, err := socket.ReadMessage(); err != nil || proto.Unmarshal(data, message) != nil {
		return nil
	}
	return message
}

func (r *Relay) takeVideo(ctx context.Context, socket *websocket.Conn, end *feeds.End, exchange *node.Video) {
	limiter := rate.NewLimiter(videoRate, videoBurst)
	pay := func(string) error { return limiter.WaitN(ctx, changeCost) }
	answer := socket.PingHandler()
	socket.SetPongHandler(pay)
	socket.SetPingHandler(func(data string) error { return errors.Join(pay(data), answer(data)) })
	for message := readVideo(socket); message != nil; message = readVideo(socket) {
		cost := proto.Size(message) + messageCost
		if piece := message.GetPiece(); piece.GetLast() || piece.GetGone() || message.GetWants() != nil {
			cost += changeCost
		}
		exchange.Lock()
		err := exchange.Take(r.door.Clock.Now(), end, message)
		exchange.Unlock()
		if err != nil || limiter.WaitN(ctx, cost) != nil {
			return
		}
	}
}

func (r *Relay) writeVideo(ctx context.Context, socket *websocket.Conn, end *feeds.End, visit node.Visit, local bool) {
	write := func(data []byte) bool {
		r.counts.VideoBytes.Add(uint64(len(data)))
		_ = socket.SetWriteDeadline(time.Now().Add(requestWithin))
		return r.fileRate.WaitN(ctx, len(data)) == nil && socket.WriteMessage(websocket.BinaryMessage, data) == nil
	}
	if write(wire.Encode(&pb.VideoMessage{Local: local})) {
		end.Run(ctx, feeds.Line{
			Lock: visit.Video, Clock: r.door.Clock, Source: visit.Video.Picture, Write: write,
			Pace: func(now int64, most int) (int, int64) { return visit.Pacer.TakeShort(now, most, r.writeSpan(), local) },
		})
	}
}
