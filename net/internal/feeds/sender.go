// Package feeds carries the pictures of screens and cameras over a connection that loses nothing: from a
// sharer to their relay, from that to other relays, and from each to its viewers. See video.proto.
//
// Every hop is a Sender and a Receiver. Nothing is queued between hops: a sender that has finished
// one update makes the next from whichever picture is then the newest.
//
// Senders, Receivers and the Exchange have no goroutine or clock. Times are microseconds of the caller's own.
package feeds

import (
	"math"
	"slices"

	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// Never is the time of something that is not due.
const Never = math.MaxInt64

const (
	// MaxWants is more feeds than a room has. A sender ignores those beyond it.
	MaxWants = 64
	// maxPiece is in bytes.
	maxPiece = 16 << 10
	// Updates of one feed begin at least leastGap apart, and up to mostGap if it is drawn very small.
	leastGap, mostGap = 25_000, 500_000
	// keepFor is how long both ends keep a picture that is not wanted, so that looking back costs only what has changed.
	keepFor = 10_000_000
	// screenWeight is a screen's share of a path that is full, beside a camera's 1.
	screenWeight = 8
	// A sharer sends at most so many bytes a second, and after a rest credit's worth more. With headers, a screen's is under 3 Mbit/s.
	screenRate, cameraRate, credit = 310_000, 90_000, 100_000
)

// Source returns a feed's newest picture, which is nil if none has come. A feed that is not on must not be sent.
type Source func(video.Feed) (picture *video.Picture, on bool)

// Sender is one direction of one connection. Set its exported fields first.
type Sender struct {
	// Window is the most bytes that may await a receipt. It bounds what a slow connection's buffers hold.
	Window int
	// Capped keeps each feed to its kind's rate. A sharer's is, and so bounds all later hops.
	Capped bool

	feeds          []*outgoing
	sent, received uint64
	// served is that of the feed that was last sent.
	served int64
}

type outgoing struct {
	video.Want
	// unwantedAt is Never while it is wanted.
	unwantedAt int64
	// base is what the receiver will have once the parts have been sent.
	base  *video.Picture
	parts [][]byte
	left  int
	// The last update began at beganAt, and is paid for at paidAt.
	beganAt, paidAt int64
	// served counts its bytes, against its weight. The feed with the least goes next.
	served int64
}

func feedOf(player uint32, kind pb.Feed) (feed video.Feed, valid bool) {
	return video.Feed{Player: view.PlayerID(player), Kind: video.Kind(kind)}, player <= math.MaxUint16 && (kind == pb.Feed_FEED_SCREEN || kind == pb.Feed_FEED_CAMERA)
}

// Take takes the wants and the receipt of the other end's message.
func (s *Sender) Take(now int64, m *pb.VideoMessage) {
	if s.received = max(s.received, min(m.GetReceived(), s.sent)); m.GetWants() == nil {
		return
	}
	var wants []video.Want
	for _, w := range m.GetWants().GetAll()[:min(len(m.GetWants().GetAll()), MaxWants)] {
		if feed, valid := feedOf(w.GetPlayer(), w.GetFeed()); valid {
			wants = append(wants, video.Want{Feed: feed, Height: int(min(w.GetHeight(), math.MaxUint16))})
		}
	}
	s.Want(now, wants)
}

// Want replaces the feeds that are to be sent.
func (s *Sender) Want(now int64, wants []video.Want) {
	s.feeds = slices.DeleteFunc(s.feeds, func(o *outgoing) bool { return o.base == nil })
	for _, o := range s.feeds {
		o.unwantedAt = min(o.unwantedAt, now)
	}
	for _, want := range wants {
		at := slices.IndexFunc(s.feeds, func(o *outgoing) bool { return o.Feed == want.Feed })
		if at < 0 {
			at, s.feeds = len(s.feeds), append(s.feeds, &outgoing{beganAt: now - mostGap})
		}
		s.feeds[at].Want, s.feeds[at].unwantedAt = want, Never
	}
}

// Wants lists the feeds that are wanted now.
func (s *Sender) Wants() (wants []video.Want) {
	for _, o := range s.feeds {
		if o.unwantedAt == Never {
			wants = append(wants, o.Want)
		}
	}
	return wants
}

// Busy says whether a feed's newest picture would have to wait.
func (s *Sender) Busy(now int64, feed video.Feed) bool {
	return slices.ContainsFunc(s.feeds, func(o *outgoing) bool { return o.Feed == feed && (o.left > 0 || o.paidAt > now+leastGap) })
}

// Next returns the piece to send now, of as many bytes as allow says. With none, it returns when to ask
// again, unless a message or a picture comes first.
func (s *Sender) Next(now int64, source Source, allow func(most int) int) (piece *pb.VideoPiece, wake int64) {
	var next *outgoing
	var newest *video.Picture
	wake = Never
	for _, o := range s.feeds {
		picture, on := source(o.Feed)
		switch due := o.due(picture); {
		case o.base != nil && (!on || now-keepFor >= o.unwantedAt):
			o.base, o.parts, o.left = nil, nil, 0
			return &pb.VideoPiece{Player: uint32(o.Player), Feed: pb.Feed(o.Kind), Gone: true}, now
		case !on:
		case due > now:
			wake = min(wake, due)
		case next == nil || o.served < next.served:
			next, newest = o, picture
		}
	}
	room := s.Window - int(s.sent-s.received)
	if next == nil || room <= 0 {
		return nil, wake
	}
	if next.left == 0 {
		next.begin(now, newest, s.Capped)
	}
	piece = next.cut(allow(min(next.left, room, maxPiece)))
	cost := int64(len(piece.GetData()))
	if s.sent += uint64(cost); next.Kind != video.Screen {
		cost *= screenWeight
	}
	// A feed that has rested gets no credit for that.
	s.served = max(s.served, next.served)
	next.served = s.served + cost
	return piece, now
}

// due is when the feed next has something to send.
func (o *outgoing) due(newest *video.Picture) int64 {
	switch {
	case o.unwantedAt != Never && o.base != nil:
		return o.unwantedAt + keepFor
	case o.left > 0:
		return math.MinInt64
	case o.unwantedAt != Never || newest == nil || newest == o.base:
		return Never
	}
	// At half its height a feed has every update, and at a quarter it has ten a second.
	shrunk := float64(newest.Size.Y) / float64(2*max(o.Height, 1))
	return max(o.paidAt, o.beganAt+int64(min(leastGap*max(1, shrunk*shrunk), mostGap)))
}

func (o *outgoing) begin(now int64, picture *video.Picture, capped bool) {
	o.parts, o.base, o.beganAt = picture.Parts(o.base), picture, now
	for _, part := range o.parts {
		o.left += len(part)
	}
	if rate := int64(cameraRate); capped {
		if o.Kind == video.Screen {
			rate = screenRate
		}
		o.paidAt = max(o.paidAt, now-credit) + int64(o.left)*1e6/rate
	}
}

func (o *outgoing) cut(size int) *pb.VideoPiece {
	data := make([]byte, 0, size)
	for len(data) < size {
		n := min(size-len(data), len(o.parts[0]))
		if data, o.parts[0] = append(data, o.parts[0][:n]...), o.parts[0][n:]; len(o.parts[0]) == 0 {
			o.parts = o.parts[1:]
		}
	}
	o.left -= size
	return &pb.VideoPiece{Player: uint32(o.Player), Feed: pb.Feed(o.Kind), Data: data, Last: o.left == 0}
}
