package worker

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/platform/web"
	"github.com/tandem-vr/tandem/internal/player/panel"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/wire"
)

const (
	pingPeriod, retryAfter, dialTimeout = time.Second, time.Second, 5 * time.Second
	// A socket that leaves mostUnanswered pings unanswered is half open, as one is after sleep.
	mostUnanswered = 6
	// The app's clock is read from the quickest of clockWindow round trips.
	clockWindow = 8
	// With more bytes than mostWaiting yet to go, what comes next would be stale by the time it went.
	mostWaiting = 64 << 10
)

// Socket is a WebSocket, as [web.Socket] has it.
type Socket interface {
	Receive() ([]byte, error)
	Send(message []byte, backlog int) bool
	Close() error
}

// paired is a bridge: the app is the player, and this is its headset. It comes back by itself after a loss.
type paired struct {
	*core
	url, code string
	// hangUp ends the connection that is being made or used. There is a socket only once it has opened.
	hangUp  context.CancelFunc
	socket  Socket
	retryAt time.Time

	pingedAt   time.Time
	unanswered int
	samples    []clockSample
	seen       uint32
}

// clockSample is a round trip, and how far the app's clock is ahead of ours.
type clockSample struct{ trip, ahead time.Duration }

func newPaired(c *core, link string) *paired {
	page, _, _ := strings.Cut(link, "#")
	page, _, _ = strings.Cut(page, "?")
	return &paired{core: c, url: "ws" + strings.TrimPrefix(page[:strings.LastIndex(page, "/")+1], "http") + "bridge?code=", hangUp: func() {}}
}

func (p *paired) handle(_ time.Time, e *Event) {
	if e.Pair != nil {
		p.code = *e.Pair
		p.show(status{phase: "busy", sentence: "Connecting to Tandem…"})
		p.connect()
	}
	if e.Worn != nil {
		p.subscribe()
	}
	if e.PCM != nil && p.listening {
		p.send(&pb.FromBridge{Audio: &pb.Audio{Pcm: e.PCM}})
	}
}

// subscribe gives the sound back to the computer when the headset has been taken off.
func (p *paired) subscribe() {
	p.send(&pb.FromBridge{Subscribe: &pb.Subscribe{Views: p.worn, Voice: p.worn}})
	p.listening = p.listening && p.worn
}

func (p *paired) control(c *pb.Controls) { p.send(&pb.FromBridge{Input: c, Seen: p.seen}) }
func (p *paired) look(time.Time)         {}

func (p *paired) close() {
	p.hangUp()
	p.reader.Disconnect()
	p.socket, p.retryAt, p.samples, p.unanswered, p.seen, p.listening = nil, time.Time{}, nil, 0, 0, false
}

func (p *paired) connect() {
	p.close()
	ctx, hangUp := context.WithCancel(p.ctx)
	address := p.url + url.QueryEscape(p.code)
	p.hangUp = hangUp
	// What a connection brings after it was hung up is ignored.
	then := func(do func()) {
		p.then(func() {
			if ctx.Err() == nil {
				do()
			}
		})
	}
	go func() {
		dialling, cancel := context.WithTimeout(ctx, dialTimeout)
		defer cancel()
		socket, err := p.Dial(dialling, address)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = socket.Close() })
			then(func() {
				p.socket = socket
				p.reader.Connect(func(m *pb.FromBridge) { then(func() { p.send(m) }) }, p.movers.add)
				p.ping(time.Now())
			})
		}
		for err == nil {
			var data []byte
			if data, err = socket.Receive(); err == nil {
				then(func() { p.receive(data) })
			}
		}
		then(func() { p.lose(err) })
	}()
}

func (p *paired) lose(why error) {
	p.close()
	var reason, sentence string
	if closed, ok := errors.AsType[*web.Closed](why); ok {
		reason, sentence, _ = strings.Cut(closed.Text, ": ")
	}
	switch reason {
	case "need-code", "wrong-code", "too-many-guesses":
		// Trying a code again by itself would only use up guesses.
		p.show(status{phase: "pair", sentence: panel.Sentence(errors.New(sentence))})
	case "replaced":
		p.show(status{phase: "stopped", sentence: "Another headset or program has taken over. Reload this page to come back."})
	default:
		p.retryAt = time.Now().Add(retryAfter)
		p.show(status{phase: "lost", sentence: "Tandem is not answering. Is it running, and on the same network? Trying again…"})
	}
}

func (p *paired) tick(now time.Time) {
	switch {
	case p.socket != nil && now.Sub(p.pingedAt) >= pingPeriod:
		if now.Sub(p.pingedAt) > 4*pingPeriod {
			// The page has slept. Its clock may have stopped, and the socket gets little benefit of the doubt.
			p.samples, p.unanswered = nil, max(p.unanswered, mostUnanswered-3)
		}
		p.ping(now)
	case !p.retryAt.IsZero() && now.After(p.retryAt):
		p.connect()
	}
}

func (p *paired) ping(now time.Time) {
	if p.pingedAt, p.unanswered = now, p.unanswered+1; p.unanswered > mostUnanswered {
		p.lose(nil)
	}
	p.send(&pb.FromBridge{Ping: &pb.ClockPing{BridgeUs: now.Sub(p.began).Microseconds(), Synchronised: len(p.samples) > 0}})
}

func (p *paired) send(m *pb.FromBridge) {
	backlog := 16 * mostWaiting
	if m.Input != nil || m.Audio != nil {
		backlog = mostWaiting
	}
	if data, err := proto.Marshal(m); err == nil && p.socket != nil {
		p.socket.Send(data, backlog)
	}
}

func (p *paired) receive(data []byte) {
	p.unanswered = 0
	m := new(pb.ToBridge)
	err := proto.Unmarshal(data, m)
	if err == nil {
		err = p.apply(m, time.Since(p.began))
	}
	if err != nil {
		p.close()
		p.show(status{phase: "stopped", sentence: "Tandem sent something that this page cannot read. Reload the page.", problem: panel.Sentence(err)})
	}
}

func (p *paired) apply(m *pb.ToBridge, now time.Duration) error {
	switch {
	case m.Pong != nil:
		sent := time.Duration(m.Pong.BridgeUs) * time.Microsecond
		p.samples = append(p.samples[max(0, len(p.samples)+1-clockWindow):], clockSample{now - sent, time.Duration(m.Pong.AppUs)*time.Microsecond - (sent+now)/2})
		// A wrong code is refused only after the socket has opened, so an answer is the first proof of a connection.
		if p.shown.phase != "paired" {
			p.show(status{phase: "paired", sentence: "Connected to Tandem."})
			p.Post(Fields{"connected": true})
			p.subscribe()
		}
	case m.Haptic != nil:
		var wait time.Duration
		if m.Haptic.DueUs != 0 && len(p.samples) > 0 {
			quickest := slices.MinFunc(p.samples, func(a, b clockSample) int { return cmp.Compare(a.trip, b.trip) })
			wait = time.Duration(m.Haptic.DueUs)*time.Microsecond - quickest.ahead - now
		}
		p.vibrate(m.Haptic, wait)
	case m.Audio != nil:
		p.Play(m.Audio.Pcm)
	case m.Piece != nil:
		p.reader.Take(m.Piece)
	case m.Video != nil:
		return p.reader.TakeVideo(m.Video)
	case m.Stage != nil:
		stage, err := wire.DecodeStage(m.Stage)
		if err != nil {
			return err
		}
		p.reader.Enter(stage)
	case m.Sight != nil:
		// The page keeps the microphone open in VR, where it could not ask for it. Nothing leaves the headset unless this is set.
		p.seen, p.listening = m.Sight.Number, p.worn && m.Sight.GetOverlay().GetMicrophone()
		return p.reader.Read(m.Sight, now)
	}
	return nil
}
