package feeds

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// receiptEvery is in bytes, and well under any window.
	receiptEvery = 8 << 10
	// wantsEvery spaces changes of only the heights, which follow every step that a player takes.
	wantsEvery = 250_000
)

// Receiver is the other end of a Sender. Its zero value is ready.
type Receiver struct {
	feeds          map[video.Feed]*incoming
	received, told uint64
	// asked are the wants that were last sent, at askedAt.
	wants, asked []video.Want
	askedAt      int64
}

type incoming struct {
	picture *video.Picture
	update  []byte
}

// Merge lists each feed once, with its greatest height, in an order that depends only on the feeds.
func Merge(wants []video.Want) []video.Want {
	slices.SortFunc(wants, func(a, b video.Want) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Player, b.Player), cmp.Compare(b.Height, a.Height))
	})
	return slices.CompactFunc(wants, sameFeed)
}

func sameFeed(a, b video.Want) bool { return a.Feed == b.Feed }

// Want takes what Merge has returned, for the next message.
func (r *Receiver) Want(wants []video.Want) { r.wants = wants }

// Picture returns the last that has come of a feed, or nil.
func (r *Receiver) Picture(feed video.Feed) *video.Picture {
	if in := r.feeds[feed]; in != nil {
		return in.picture
	}
	return nil
}

// restart is for a new connection. The pictures that are wanted stay until they are replaced.
func (r *Receiver) restart() {
	maps.DeleteFunc(r.feeds, func(feed video.Feed, in *incoming) bool {
		in.update = nil
		return !slices.ContainsFunc(r.wants, func(w video.Want) bool { return w.Feed == feed })
	})
	r.received, r.told, r.asked = 0, 0, nil
}

// Take takes a piece, which may be nil, and says whether that changed a picture. After an error the connection must start again.
func (r *Receiver) Take(piece *pb.VideoPiece) (changed bool, err error) {
	feed, valid := feedOf(piece.GetPlayer(), piece.GetFeed())
	r.received += uint64(len(piece.GetData()))
	in := r.feeds[feed]
	switch {
	case piece == nil:
		return false, nil
	case !valid:
		return false, errors.New("a piece of video is of no feed")
	case piece.GetGone():
		delete(r.feeds, feed)
		return true, nil
	case in == nil && len(r.feeds) >= 2*MaxWants:
		return false, errors.New("pieces of too many feeds have come")
	case in == nil:
		if in = new(incoming); r.feeds == nil {
			r.feeds = map[video.Feed]*incoming{}
		}
		r.feeds[feed] = in
	}
	if len(in.update)+len(piece.GetData()) > feed.Kind.MaxUpdate() {
		return false, fmt.Errorf("an update of a %v is at most %d bytes", feed.Kind, feed.Kind.MaxUpdate())
	}
	if in.update = append(in.update, piece.GetData()...); !piece.GetLast() {
		return false, nil
	}
	picture, err := in.picture.Apply(feed.Kind, in.update)
	if in.update = nil; err == nil {
		in.picture = picture
	}
	return err == nil, err
}

// Due returns when the sender should be told of new wants, or given a receipt.
func (r *Receiver) Due() int64 {
	switch {
	case r.received-r.told >= receiptEvery || !slices.EqualFunc(r.wants, r.asked, sameFeed):
		return math.MinInt64
	case !slices.Equal(r.wants, r.asked):
		return r.askedAt + wantsEvery
	}
	return Never
}

// Message has the receipt, and the wants if they have changed or if always is set.
func (r *Receiver) Message(now int64, always bool) *pb.VideoMessage {
	m := &pb.VideoMessage{Received: r.received}
	if r.told = r.received; always || !slices.Equal(r.wants, r.asked) {
		m.Wants, r.asked, r.askedAt = new(pb.VideoWants), r.wants, now
		for _, w := range r.wants {
			m.Wants.All = append(m.Wants.All, &pb.VideoWant{Player: uint32(w.Player), Feed: pb.Feed(w.Kind), Height: uint32(max(w.Height, 0))})
		}
	}
	return m
}
