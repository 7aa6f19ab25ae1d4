package client

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/feeds"
	"github.com/tandem-vr/tandem/net/internal/pace"
	"github.com/tandem-vr/tandem/net/internal/session"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// tendEvery is how often a connection for video is looked at. It is closed after idleFor with no feed.
	tendEvery, idleFor = 200 * time.Millisecond, 15 * time.Second
	// probeBytes between two such looks are enough to build a queue, so round trips are then measured often. A blinking caret is not.
	probeBytes = 2 << 10
)

// ErrNotSharing means that a feed has not been turned on, or has been stopped.
var ErrNotSharing = errors.New("that feed is not being shared")

// Sharing is how one of the player's own feeds stands.
type Sharing struct {
	// On is true from the Share that starts it until the one that stops it, or until the room ends it. Capture must then stop, and Ended is a sentence that says why.
	On    bool
	Ended string
	// Cannot, unless empty, says why it could not be started now.
	Cannot string
	// Busy is true while a new picture would have to wait, so a frame need not be encoded.
	Busy bool
}

// Share starts, reshapes or stops the player's screen or camera. A feed lasts through a short loss of the connection,
// and a move to another relay. A muted player has neither, and a screen needs the right to add things.
func (c *Client) Share(share *pb.Share) error {
	return c.Send(&pb.Input{Action: &pb.Input_Share{Share: share}})
}

// Sharing returns how one of the player's own feeds stands now.
func (c *Client) Sharing(kind video.Kind) (sharing Sharing) {
	c.driver.read(func(s *session.Session, _ int64) {
		if sharing.On, sharing.Ended = s.Sharing(kind); !sharing.On {
			if err := s.MayShare(kind); err != nil {
				sharing.Cannot = err.Error()
			}
		}
	})
	c.video.mu.Lock()
	defer c.video.mu.Unlock()
	sharing.Busy = c.video.end.Busy(c.driver.clock.Now(), video.Feed{Player: c.Me(), Kind: kind})
	return sharing
}

// SendPicture makes a picture the newest of the player's feed of its kind, and does not block. One that the path has no time for is skipped.
func (c *Client) SendPicture(picture *video.Picture) error {
	v := c.video
	v.mu.Lock()
	defer v.mu.Unlock()
	if picture == nil || !v.sharing(picture.Kind) {
		return ErrNotSharing
	}
	if v.own[picture.Kind] != picture {
		v.own[picture.Kind] = picture
		v.end.Wake.Raise()
	}
	return nil
}

// Watch replaces the feeds that one viewer, such as "window", can see. The relay sends those of all viewers, as often as the path allows.
func (c *Client) Watch(viewer string, wants []video.Want) {
	v, me := c.video, c.Me()
	v.mu.Lock()
	defer v.mu.Unlock()
	if wants = slices.DeleteFunc(slices.Clone(wants), func(w video.Want) bool { return w.Player == me }); slices.Equal(wants, v.viewers[viewer]) {
		return
	}
	if v.viewers[viewer] = wants; len(wants) == 0 {
		delete(v.viewers, viewer)
	}
	v.end.Receiver.Want(feeds.Merge(slices.Concat(slices.Collect(maps.Values(v.viewers))...)))
	v.end.Wake.Raise()
}

// Picture returns the newest of a feed that is watched or is the player's own, or nil. With Watch, it makes a client a [video.Source].
func (c *Client) Picture(feed video.Feed) (picture *video.Picture) {
	c.video.mu.Lock()
	defer c.video.mu.Unlock()
	c.driver.read(func(s *session.Session, _ int64) {
		if on, _ := s.Sharing(feed.Kind); on && feed.Player == s.Me() {
			picture = c.video.own[feed.Kind]
		} else if s.FeedIsOn(feed) {
			picture = c.video.end.Picture(feed)
		}
	})
	return picture
}

// videoLink keeps a second connection to the client's relay, for as long as there is a feed to send or to watch.
type videoLink struct {
	connector *connector
	driver    *driver
	secret    []byte

	// mu is taken before the driver's lock.
	mu      sync.Mutex
	end     *feeds.End
	own     map[video.Kind]*video.Picture
	viewers map[string][]video.Want
}

func newVideoLink(c *connector, secret []byte) *videoLink {
	v := &videoLink{connector: c, driver: c.driver, secret: secret, end: feeds.NewEnd(true), own: map[video.Kind]*video.Picture{}, viewers: map[string][]video.Want{}}
	c.driver.shared = v.end.Wake
	return v
}

// sharing needs mu. It forgets the picture of a feed that has ended.
func (v *videoLink) sharing(kind video.Kind) (on bool) {
	if v.driver.read(func(s *session.Session, _ int64) { on, _ = s.Sharing(kind) }); !on {
		delete(v.own, kind)
	}
	return on
}

// forget drops the picture of a feed that is not on, and has the connection look at its feeds again.
func (v *videoLink) forget(kind video.Kind) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.sharing(kind)
	v.end.Wake.Raise()
}

func (v *videoLink) source(feed video.Feed) (_ *video.Picture, on bool) {
	v.driver.read(func(s *session.Session, _ int64) { on = s.MaySend(feed.Kind) })
	return v.own[feed.Kind], on
}

func (v *videoLink) needed() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return len(v.viewers) > 0 || v.sharing(video.Screen) || v.sharing(video.Camera)
}

func (v *videoLink) run(ctx context.Context) {
	for backoff := firstBackoff; ctx.Err() == nil; {
		if !v.needed() {
			v.end.Wake.Wait(ctx, nil)
			continue
		}
		var beside *link
		var pacer *pace.Pacer
		v.driver.read(func(s *session.Session, now int64) {
			if status := s.Status(now); status.Connected && status.Welcome.GetVideo() {
				beside, pacer = v.driver.link, s.Transferring(0)
			}
		})
		began := time.Now()
		if beside != nil {
			v.serve(beside, pacer)
		}
		if backoff = min(2*backoff, lastBackoff); beside == nil || time.Since(began) > lastBackoff {
			backoff = firstBackoff
		}
		clock.Sleep(ctx, backoff)
	}
}

// serve runs one connection, which ends with the one beside it.
func (v *videoLink) serve(beside *link, pacer *pace.Pacer) {
	ctx, cancel := context.WithCancel(beside.lasting)
	defer cancel()
	dialing, dialed := context.WithTimeout(ctx, dialTimeout)
	defer dialed()
	socket, err := v.connector.dialSocket(dialing, beside.address, wire.RoomPath+"?"+wire.VideoQuery)
	if err != nil {
		return
	}
	v.restart()
	in := v.connector.invite
	socket.write(wire.Encode(&pb.VideoMessage{Hello: &pb.VideoHello{Room: in.Room, Key: in.Key, Secret: v.secret}}))

	var local atomic.Bool
	meter := &videoMeter{busy: make(clock.Signal, 1)}
	var helpers sync.WaitGroup
	defer helpers.Wait()
	helpers.Go(func() {
		defer cancel()
		v.end.Run(ctx, feeds.Line{
			Lock: &v.mu, Clock: v.driver.clock, Source: v.source,
			Pace:  func(now int64, most int) (int, int64) { return pacer.TakeShort(now, most, bodySpan, local.Load()) },
			Write: func(data []byte) bool { meter.add(len(data)); return socket.write(data) },
		})
	})
	helpers.Go(func() {
		defer socket.Close()
		v.tend(ctx, meter)
	})
	defer cancel()
	for buffer := new(bytes.Buffer); socket.read(buffer) == nil; buffer.Reset() {
		message := new(pb.VideoMessage)
		if meter.add(buffer.Len()); proto.Unmarshal(buffer.Bytes(), message) != nil || v.take(message) != nil {
			return
		} else if message.GetLocal() {
			local.Store(true)
		}
	}
}

func (v *videoLink) restart() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.end.Restart()
	var own []video.Want
	v.driver.read(func(s *session.Session, _ int64) {
		for _, kind := range []video.Kind{video.Screen, video.Camera} {
			own = append(own, video.Want{Feed: video.Feed{Player: s.Me(), Kind: kind}, Height: math.MaxInt16})
		}
	})
	v.end.Sender.Want(v.driver.clock.Now(), own)
}

func (v *videoLink) take(message *pb.VideoMessage) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	_, err := v.end.Take(v.driver.clock.Now(), message)
	return err
}

// tend has round trips measured while much is on its way, for the pacers at both ends. It returns once the connection is not needed.
func (v *videoLink) tend(ctx context.Context, meter *videoMeter) {
	for neededAt := time.Now(); time.Since(neededAt) < idleFor && meter.busy.Wait(ctx, time.After(tendEvery)); {
		if meter.bytes.Swap(0) >= probeBytes {
			v.driver.do(func(s *session.Session, _ int64) { s.Transferring(1) })
			for busy := true; busy; {
				busy = clock.Sleep(ctx, tendEvery) && meter.bytes.Swap(0) >= probeBytes
			}
			v.driver.do(func(s *session.Session, _ int64) { s.Transferring(-1) })
		}
		if v.needed() {
			neededAt = time.Now()
		}
	}
}

// videoMeter counts bytes in both directions, and raises busy when they reach probeBytes.
type videoMeter struct {
	bytes atomic.Int64
	busy  clock.Signal
}

func (m *videoMeter) add(bytes int) {
	if m.bytes.Add(int64(bytes)) >= probeBytes {
		m.busy.Raise()
	}
}
