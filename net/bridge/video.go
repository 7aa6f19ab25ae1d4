package bridge

import (
	"fmt"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// mostWatched is more feeds than a room has.
	mostWatched = 64
	// videoPeriod is how often a bridge's feeds are looked at for new pictures.
	videoPeriod = 15 * time.Millisecond
)

func (c *conn) watch(m *pb.VideoWants) {
	var wants []video.Want
	for _, w := range m.GetAll() {
		wants = append(wants, video.Want{Feed: video.Feed{Player: view.PlayerID(w.GetPlayer()), Kind: video.Kind(w.GetFeed())}, Height: int(w.GetHeight())})
	}
	if c.watched.Swap(&wants) == nil {
		c.server.work.Go(c.sendVideo)
	}
}

// sendVideo passes on the newest picture of each feed that the bridge watches, still encoded. A slow bridge skips some.
func (c *conn) sendVideo() {
	var source video.Source
	var asked *[]video.Want
	name, sent := fmt.Sprintf("bridge %p", c), map[video.Feed]*video.Picture{}
	unwatch := func() {
		if source != nil {
			source.Watch(name, nil)
		}
	}
	defer unwatch()
	for c.ended.Err() == nil {
		c.server.sheet.Lock()
		current := c.server.sheet.video
		c.server.sheet.Unlock()
		if current != source {
			unwatch()
			source, asked = current, nil
		}
		wants, newest := c.watched.Load(), map[video.Feed]*video.Picture{}
		if source != nil && wants != asked {
			source.Watch(name, *wants)
			asked = wants
		}
		for _, w := range *wants {
			if _, repeated := newest[w.Feed]; source != nil && !repeated {
				newest[w.Feed] = source.Picture(w.Feed)
				c.sendUpdate(w.Feed, newest[w.Feed], sent[w.Feed])
			}
		}
		for feed, old := range sent {
			if _, wanted := newest[feed]; !wanted {
				c.sendUpdate(feed, nil, old)
			}
		}
		sent = newest
		time.Sleep(videoPeriod)
	}
}

// sendUpdate takes a bridge from one picture to another. Either may be nil.
func (c *conn) sendUpdate(feed video.Feed, to, from *video.Picture) {
	if to == from {
		return
	}
	piece := func(data []byte, last bool) {
		c.sendPaced(c.ended, &pb.ToBridge{Video: &pb.VideoPiece{Player: uint32(feed.Player), Feed: pb.Feed(feed.Kind), Data: data, Last: last, Gone: to == nil}})
	}
	if to == nil {
		piece(nil, false)
		return
	}
	pieces := slices.Collect(slices.Chunk(to.Since(from), pieceSize))
	for i, data := range pieces {
		piece(data, i == len(pieces)-1)
	}
}
