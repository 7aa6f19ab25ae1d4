package feeds

import (
	"bytes"
	"image"
	"image/draw"
	"math/rand/v2"
	"testing"

	"github.com/tandem-vr/tandem/net/video"
	"github.com/tandem-vr/tandem/net/video/videotest"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

var screen = video.Feed{Player: 1, Kind: video.Screen}

// cluster has a sharer, and a viewer at the relay B. Each step is a millisecond, in which every message arrives or is lost.
type cluster struct {
	*testing.T
	now     int64
	relays  map[string]*Exchange
	loses   func() bool
	carried int

	sharer, viewer *attached
	frame          *image.RGBA
	encoder        video.Encoder
	picture        *video.Picture
}

// attached is a client's end and its relay's.
type attached struct {
	relay       *Exchange
	near, far   *End
	bytesAtOnce int
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{T: t, relays: map[string]*Exchange{}, loses: func() bool { return false }, frame: image.NewRGBA(image.Rect(0, 0, 256, 256)), encoder: video.Encoder{Kind: video.Screen}}
	for _, site := range []string{"A", "B", "C"} {
		c.relays[site] = NewExchange(site, func(to string, m *rpb.Video) {
			if c.carried += len(m.GetMessage().GetPiece().GetData()); !c.loses() {
				c.relays[to].Receive(c.now, site, m)
			}
		})
	}
	c.viewer = &attached{c.relays["B"], NewEnd(true), c.relays["B"].Add("ben", 2), 1000}
	c.viewer.near.Receiver.Want([]video.Want{{Feed: screen, Height: 256}})
	c.moveSharer("A")
	return c
}

func (c *cluster) moveSharer(site string) {
	c.sharer = &attached{c.relays[site], NewEnd(true), c.relays[site].Add("ana", 1), 1000}
	c.sharer.near.Sender.Want(c.now, []video.Want{{Feed: screen, Height: 256}})
	c.setOn(On{screen: site})
}

func (c *cluster) setOn(on On) {
	for _, x := range c.relays {
		x.SetOn(on)
	}
}

func (c *cluster) step(a *attached, own Source) error {
	allow := func(most int) int { return min(most, a.bytesAtOnce) }
	down := a.far.Message(c.now, false)
	down.Piece, _ = a.far.Next(c.now, a.relay.Picture, allow)
	if _, err := a.near.Take(c.now, down); err != nil {
		c.Fatal(err)
	}
	up := a.near.Message(c.now, false)
	up.Piece, _ = a.near.Next(c.now, own, allow)
	return a.relay.Take(c.now, a.far, up)
}

// run changes a part of the screen every 50 ms, if it is to draw.
func (c *cluster) run(steps int, draws bool) (err error) {
	for range steps {
		if c.now += 1000; draws && c.now%50_000 == 0 {
			n := int(c.now / 50_000)
			draw.Draw(c.frame, image.Rect(0, 0, 128, 64).Add(image.Pt(n%2*128, n%3*64)), videotest.Photo(128, 64, n), image.Point{}, draw.Src)
			c.picture, _ = c.encoder.Encode(c.frame)
		}
		if failed := c.step(c.sharer, func(video.Feed) (*video.Picture, bool) { return c.picture, true }); failed != nil {
			err = failed
		}
		_ = c.step(c.viewer, nil)
		for _, site := range []string{"A", "B", "C"} {
			c.relays[site].Advance(c.now)
		}
	}
	return err
}

func (c *cluster) wantShown(when string) {
	c.Helper()
	if got := c.viewer.near.Picture(screen); got == nil || !bytes.Equal(got.Since(nil), c.picture.Since(nil)) {
		c.Fatal("the newest picture is not shown", when)
	}
}

func TestAFeedCrossesRelaysThatLoseMessagesAndFollowsItsSharer(t *testing.T) {
	c, random := newCluster(t), rand.New(rand.NewPCG(1, 0))
	for _, site := range []string{"C", "B", "A", "C"} {
		c.loses = func() bool { return random.IntN(4) == 0 }
		_ = c.run(1000, true)
		c.loses = func() bool { return true }
		_ = c.run(100, true)
		c.loses = func() bool { return false }
		_ = c.run(1200, false)
		c.wantShown("after its last change was lost")
		c.moveSharer(site)
		_ = c.run(100, true)
		_ = c.run(200, false)
		c.wantShown("from " + site)
	}
}

func TestASlowViewerSkipsPicturesAndHasNoBacklog(t *testing.T) {
	c := newCluster(t)
	c.viewer.bytesAtOnce = 10
	_ = c.run(4000, true)
	whole := len(c.picture.Since(nil))
	// It finishes the update that it has begun, and needs one more.
	_ = c.run(2*whole/c.viewer.bytesAtOnce, false)
	if c.wantShown("in time"); c.viewer.near.Receiver.received > uint64(c.carried)*2/3 {
		t.Errorf("it was sent %d bytes of %d", c.viewer.near.Receiver.received, c.carried)
	}
}

func TestAFeedThatIsDrawnSmallCostsLessAndOneThatIsNotWantedNothing(t *testing.T) {
	c := newCluster(t)
	cost := func(wants ...video.Want) int {
		c.viewer.near.Receiver.Want(wants)
		_ = c.run(300, true)
		c.carried = 0
		_ = c.run(2000, true)
		return c.carried
	}
	if large, small, none := cost(video.Want{Feed: screen, Height: 128}), cost(video.Want{Feed: screen, Height: 16}), cost(); small == 0 || small > large*3/4 || none > 0 {
		t.Errorf("between relays it took %d, %d and %d bytes", large, small, none)
	}
	_ = c.run(14_000, false)
	if b := c.relays["B"]; c.viewer.near.Picture(screen) != nil || len(b.origins)+len(c.relays["A"].watchers) > 0 || b.Advance(c.now) != Never {
		t.Error("something is kept of it")
	}
}

func TestOnlyAPlayersOwnFeedIsTakenAndOnlyWhileItIsOn(t *testing.T) {
	c := newCluster(t)
	_ = c.run(500, true)
	c.setOn(nil)
	if c.carried = 0; c.run(500, true) == nil || c.carried > 0 || c.viewer.near.Picture(screen) != nil {
		t.Error("a feed that was stopped went on")
	}
	c.moveSharer("B")
	piece := &pb.VideoPiece{Player: 1, Feed: pb.Feed_FEED_SCREEN, Data: c.picture.Since(nil), Last: true}
	b := c.relays["B"]
	for _, end := range []*End{c.viewer.far, b.Add("an observer", 0)} {
		if b.Take(c.now, end, &pb.VideoMessage{Piece: piece}) == nil {
			t.Error("another's picture was taken")
		}
	}
	if piece.Data, piece.Last = make([]byte, video.Screen.MaxUpdate()+1), false; b.Take(c.now, c.sharer.far, &pb.VideoMessage{Piece: piece}) == nil {
		t.Error("an update with no end was taken")
	}
}

func TestNoMoreThanAWindowIsSentWithoutAReceipt(t *testing.T) {
	picture, _ := (&video.Encoder{Kind: video.Screen}).Encode(videotest.Photo(256, 256, 0))
	s, sent := Sender{Window: 1000}, 0
	s.Want(0, []video.Want{{Feed: screen, Height: 256}})
	for _, receipt := range []uint64{0, 0, 300, 1 << 40} {
		s.Take(0, &pb.VideoMessage{Received: receipt})
		piece, _ := s.Next(0, func(video.Feed) (*video.Picture, bool) { return picture, true }, func(most int) int { return most })
		sent += len(piece.GetData())
	}
	if sent != 1000+300+1000 {
		t.Errorf("%d bytes were sent", sent)
	}
}
