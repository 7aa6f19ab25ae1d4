package bridge

import (
	"image"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// oneFeed is a source whose every feed has one picture.
type oneFeed struct {
	picture atomic.Pointer[video.Picture]
	wanted  atomic.Int32
}

func (f *oneFeed) Watch(_ string, wants []video.Want) { f.wanted.Store(int32(len(wants))) }
func (f *oneFeed) Picture(video.Feed) *video.Picture  { return f.picture.Load() }

func TestABridgeIsSentTheChangesOfWhatItWatches(t *testing.T) {
	f, source, encoder := start(t), new(oneFeed), video.Encoder{Kind: video.Screen}
	frame := image.NewRGBA(image.Rect(0, 0, 640, 480))
	_, _ = rand.NewChaCha8([32]byte{}).Read(frame.Pix)
	f.Show(Sight{Video: source})
	s := f.dial(t)
	var got *video.Picture
	send := func() (bytes int) {
		picture, err := encoder.Encode(frame)
		source.picture.Store(picture)
		var update []byte
		for last := false; !last && err == nil; s.tell(&pb.FromBridge{PiecesRead: 1}) {
			piece := s.next().GetVideo()
			if update, last = append(update, piece.GetData()...), piece.GetLast(); piece.GetPlayer() != 4 || len(piece.GetData()) > pieceSize {
				t.Fatalf("a piece of %d bytes is of player %d", len(piece.GetData()), piece.GetPlayer())
			}
		}
		if got, err = got.Apply(video.Screen, update); err != nil || string(got.Since(nil)) != string(picture.Since(nil)) {
			t.Fatal("the bridge has another picture", err)
		}
		return len(update)
	}
	s.tell(&pb.FromBridge{Watch: &pb.VideoWants{All: []*pb.VideoWant{{Player: 4, Feed: pb.Feed_FEED_SCREEN, Height: 300}}}})
	whole := send()
	frame.Pix[0]++
	if change := send(); whole < 2*pieceSize || change > whole/10 || source.wanted.Load() != 1 {
		t.Errorf("the picture took %d bytes, and one pixel's change %d", whole, change)
	}
	if source.picture.Store(nil); !s.next().GetVideo().GetGone() {
		t.Error("the bridge was not told that the feed has gone")
	}
	s.tell(&pb.FromBridge{Watch: &pb.VideoWants{All: []*pb.VideoWant{{Player: 4}}}})
	s.wantClosed("out-of-range: watch")
	await.Until(t, "a bridge that has gone wants nothing", func() bool { return source.wanted.Load() == 0 })
}
