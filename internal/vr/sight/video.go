package sight

import (
	"errors"
	"fmt"
	"sync"

	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// mostFeeds is more than twice a room's, since one set gives way to another a feed at a time.
const mostFeeds = 128

// videos is a bridge's [video.Source]. It asks the app, and puts the pieces together.
type videos struct {
	send func(*pb.FromBridge)

	mu    sync.Mutex
	feeds map[video.Feed]*arriving
	// unsent are the wants that the app has yet to be told, and telling is true while a goroutine does that.
	unsent  *pb.VideoWants
	telling bool
}

// arriving is a feed's newest picture, and what has come of the next update.
type arriving struct {
	picture *video.Picture
	update  []byte
}

func (v *videos) Watch(_ string, wants []video.Want) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.unsent = new(pb.VideoWants)
	for _, w := range wants {
		v.unsent.All = append(v.unsent.All, &pb.VideoWant{Player: uint32(w.Player), Feed: pb.Feed(w.Kind), Height: uint32(w.Height)})
	}
	if !v.telling {
		v.telling = true
		go v.tell()
	}
}

func (v *videos) tell() {
	for {
		v.mu.Lock()
		wants := v.unsent
		v.unsent, v.telling = nil, wants != nil
		v.mu.Unlock()
		if wants == nil {
			return
		}
		v.send(&pb.FromBridge{Watch: wants})
	}
}

func (v *videos) Picture(feed video.Feed) *video.Picture {
	v.mu.Lock()
	defer v.mu.Unlock()
	if a := v.feeds[feed]; a != nil {
		return a.picture
	}
	return nil
}

func (v *videos) take(piece *pb.VideoPiece) (err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	feed := video.Feed{Player: view.PlayerID(piece.GetPlayer()), Kind: video.Kind(piece.GetFeed())}
	if piece.GetGone() {
		delete(v.feeds, feed)
		return nil
	}
	a := v.feeds[feed]
	if a == nil {
		a = new(arriving)
		v.feeds[feed] = a
	}
	if a.update = append(a.update, piece.GetData()...); len(a.update) > feed.Kind.MaxUpdate() || len(v.feeds) > mostFeeds {
		return errors.New("there is more video than a room can have")
	}
	if piece.GetLast() {
		if a.picture, err = a.picture.Apply(feed.Kind, a.update); err != nil {
			return fmt.Errorf("the %v of player %d: %w", feed.Kind, feed.Player, err)
		}
		a.update = a.update[:0]
	}
	return nil
}
