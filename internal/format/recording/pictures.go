package recording

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// wholeEvery is how far back a seek has to read for a picture.
	wholeEvery = 20 * time.Second
	// freshAfter is how long a feed is watched before it is recorded. Until then the client may have a picture from before the consent.
	freshAfter = 500 * time.Millisecond
)

// consented lists the feeds of a view that may be recorded.
func consented(v *view.View) (wants []video.Want) {
	for i := range v.Players {
		p := &v.Players[i]
		if p.Consents && p.Shares != 0 {
			wants = append(wants, video.Want{Feed: video.Feed{Player: p.ID, Kind: video.Screen}, Height: math.MaxInt16})
		}
		if p.Consents && p.Camera != view.CameraOff {
			wants = append(wants, video.Want{Feed: video.Feed{Player: p.ID, Kind: video.Camera}, Height: math.MaxInt16})
		}
	}
	return wants
}

func pictureEntry(at time.Duration, feed video.Feed, update []byte) *pb.RecordingEntry {
	picture := &pb.RecordedPicture{Player: uint32(feed.Player), Feed: pb.Feed(feed.Kind), Update: update}
	return &pb.RecordingEntry{AtUs: at.Microseconds(), Body: &pb.RecordingEntry_Picture{Picture: picture}}
}

// pictureWriter turns screens and cameras into entries.
type pictureWriter struct {
	source video.Source
	// viewer is this recording's name at the source.
	viewer string
	feeds  map[video.Feed]*recordedFeed
}

type recordedFeed struct {
	last           *video.Picture
	since, wholeAt time.Duration
}

// look adds what has changed in the feeds that a view allows.
func (w *pictureWriter) look(v *view.View, at time.Duration, add func(*pb.RecordingEntry)) {
	wants := consented(v)
	w.source.Watch(w.viewer, wants)
	for feed := range w.feeds {
		if !slices.ContainsFunc(wants, func(want video.Want) bool { return want.Feed == feed }) {
			delete(w.feeds, feed)
			add(pictureEntry(at, feed, nil))
		}
	}
	for _, want := range wants {
		f, picture := w.feeds[want.Feed], w.source.Picture(want.Feed)
		if f == nil {
			w.feeds[want.Feed] = &recordedFeed{since: at}
			continue
		}
		if at-f.wholeAt >= wholeEvery {
			f.last = nil
		}
		if picture == nil || picture == f.last || at-f.since < freshAfter {
			continue
		}
		if add(pictureEntry(at, want.Feed, picture.Since(f.last))); f.last == nil {
			f.wholeAt = at
		}
		f.last = picture
	}
}

// pictureCursor has each feed's picture at one moment of a file. It reads by itself, and only when asked, since it starts further back than a key.
type pictureCursor struct {
	at int64
	// next is the first chunk that has not been read, and waiting are the pictures that have been and are not yet due.
	next     int
	waiting  []*pb.RecordingEntry
	pictures map[video.Feed]*video.Picture
}

func (c *pictureCursor) moveTo(file *File, at int64) {
	chunks, from := file.chunks, at-(wholeEvery+time.Second).Microseconds()
	if c.pictures == nil || at < c.at || from > c.at {
		*c = pictureCursor{next: sort.Search(len(chunks), func(i int) bool { return chunks[i].to >= from }), pictures: map[video.Feed]*video.Picture{}}
	}
	for c.at = at; ; c.next++ {
		for ; len(c.waiting) > 0 && c.waiting[0].GetAtUs() <= at; c.waiting = c.waiting[1:] {
			c.apply(c.waiting[0].GetPicture())
		}
		if c.next == len(chunks) || chunks[c.next].from > at {
			return
		}
		// The other cursor reports damage.
		entries, follows, _ := file.load(c.next)
		if !follows {
			clear(c.pictures)
		}
		c.waiting = slices.DeleteFunc(entries, func(e *pb.RecordingEntry) bool { return e.GetPicture() == nil })
	}
}

// apply leaves a feed with no picture after an update that is empty or cannot be used.
func (c *pictureCursor) apply(recorded *pb.RecordedPicture) {
	feed := video.Feed{Player: view.PlayerID(recorded.GetPlayer()), Kind: video.Kind(recorded.GetFeed())}
	picture, err := c.pictures[feed].Apply(feed.Kind, recorded.GetUpdate())
	if delete(c.pictures, feed); err == nil && len(c.pictures) < scene.MaxFeeds(pb.Feed_FEED_SCREEN)+scene.MaxFeeds(pb.Feed_FEED_CAMERA) {
		c.pictures[feed] = picture
	}
}

// Watch does nothing, since a recording has all its feeds at hand. With Picture, it makes a player a [video.Source].
func (*Player) Watch(string, []video.Want) {}

// Picture returns a feed as it is at the moment that is being played, or nil if it was not recorded then.
func (p *Player) Picture(feed video.Feed) (picture *video.Picture) {
	p.do(func() {
		p.pictures.moveTo(p.file, p.cursor.at)
		picture = p.pictures.pictures[feed]
	})
	return picture
}
