package feeds

import (
	"context"
	"errors"
	"image"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// periods are the least times between two frames.
var periods = [...]time.Duration{video.Screen: time.Second / 15, video.Camera: time.Second / 12}

// ErrEnded says that the player has ended a capture by other means than the sharer's, and needs no telling.
var ErrEnded = errors.New("the capture has ended")

// Devices are a route's ways to capture. Their errors are shown to the player, so each says what to do.
type Devices interface {
	// List names the screens or the cameras on offer, or says why there are none. It captures nothing, and never waits.
	List(video.Kind) ([]string, error)
	// Open begins to capture one of those, until the context ends. Each call of next takes a frame.
	Open(ctx context.Context, kind video.Kind, which int) (next func() (*video.Picture, error), err error)
}

// Room is the part of a client that a sharer needs.
type Room interface {
	Share(*pb.Share) error
	Sharing(video.Kind) client.Sharing
	SendPicture(*video.Picture) error
}

// capture takes one device's frames and sends them. It has a goroutine of
// its own, so it ends when the room ends its feed even while nothing is drawn.
type capture struct {
	room Room
	kind video.Kind
	ctx  context.Context
	stop context.CancelCauseFunc

	mu sync.Mutex
	// share has the feed's place. It is On, with a size, once the room has been told.
	share *pb.Share
}

func startCapture(room Room, devices Devices, which int, share *pb.Share) *capture {
	c := &capture{room: room, kind: video.Kind(share.GetFeed()), share: share}
	c.ctx, c.stop = context.WithCancelCause(context.Background())
	go func() { c.end(c.run(devices, which)) }()
	return c
}

func (c *capture) run(devices Devices, which int) error {
	next, err := devices.Open(c.ctx, c.kind, which)
	for err == nil && c.ctx.Err() == nil {
		began := time.Now()
		if sharing := c.room.Sharing(c.kind); c.live() && !sharing.On {
			return ended(sharing)
		} else if !c.live() || !sharing.Busy {
			var p *video.Picture
			if p, err = next(); err == nil {
				err = c.send(p)
			}
		}
		// Resting for half as long as a frame took leaves a slow computer time for the room.
		if took := time.Since(began); err == nil {
			select {
			case <-time.After(max(periods[c.kind]-took, took/2)):
			case <-c.ctx.Done():
			}
		}
	}
	return err
}

func ended(sharing client.Sharing) error {
	if sharing.Ended == "" {
		return ErrEnded
	}
	return errors.New(sharing.Ended)
}

func (c *capture) send(p *video.Picture) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if image.Pt(int(c.share.Width), int(c.share.Height)) != p.Size {
		c.share.Width, c.share.Height = uint32(p.Size.X), uint32(p.Size.Y)
		err = c.tell()
	}
	if err != nil || c.ctx.Err() != nil {
		return err
	}
	if err = c.room.SendPicture(p); errors.Is(err, client.ErrNotSharing) {
		return ended(c.room.Sharing(c.kind))
	}
	return err
}

// tell gives the room the feed's size and place. It needs mu, and never turns on again a feed that has been stopped.
func (c *capture) tell() error {
	if sharing := c.room.Sharing(c.kind); c.ctx.Err() != nil || c.share.On && !sharing.On {
		return ended(sharing)
	}
	c.share.On = true
	return c.room.Share(proto.CloneOf(c.share))
}

// move changes the feed's place.
func (c *capture) move(change func(*pb.Share)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if change(c.share); c.share.On {
		_ = c.tell() // It fails only for a feed that has ended, which the next frame finds.
	}
}

// live says whether the room has been told of the feed.
func (c *capture) live() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.share.On
}

// end does not wait for the device, but nothing is sent once it has returned.
func (c *capture) end(why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() == nil && c.share.On && c.room.Sharing(c.kind).On {
		_ = c.room.Share(&pb.Share{Feed: pb.Feed(c.kind)}) // It fails only for a player who has left, and their feeds with them.
	}
	c.stop(why)
}
