package node

import (
	"context"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/feeds"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

// Video is a room's exchange, with a lock of its own, so that pictures never hold up frames.
type Video struct {
	sync.Mutex
	*feeds.Exchange
	// given are the feeds that the exchange last had from the room. The room's lock guards it.
	given *feeds.On
}

func (r *runner) newVideo() *Video {
	site := r.node.config.Self.Name
	return &Video{Exchange: feeds.NewExchange(site, func(to string, message *rpb.Video) {
		r.Send(to, &rpb.Envelope{From: site, Room: r.listing.GetId(), Body: &rpb.Envelope_Video{Video: message}})
	})}
}

func (v *Video) follow(on *feeds.On) {
	if on == v.given {
		return
	}
	if v.given = on; on == nil {
		on = new(feeds.On)
	}
	v.Lock()
	defer v.Unlock()
	v.SetOn(*on)
}

func (v *Video) receive(now int64, message *rpb.Envelope) {
	v.Lock()
	defer v.Unlock()
	v.Receive(now, message.GetFrom(), message.GetVideo())
}

// keepTime is needed only in a cluster.
func (v *Video) keepTime(ctx context.Context, c *clock.Clock) {
	for due := (<-chan time.Time)(nil); v.Wake.Wait(ctx, due); {
		v.Lock()
		now := c.Now()
		next := v.Advance(now)
		v.Unlock()
		due = feeds.After(now, next)
	}
}
