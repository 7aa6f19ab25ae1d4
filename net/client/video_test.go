package client

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/internal/session"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

var smallRoom = relay.Config{World: "../relay/testdata/ball.toml"}

// sharer draws one more dot for each picture.
type sharer struct {
	*testPlayer
	feed    video.Feed
	encoder video.Encoder
	frame   *image.RGBA
	last    *video.Picture
	dots    int
}

func (p *testPlayer) share(kind video.Kind, viewers ...*testPlayer) *sharer {
	p.t.Helper()
	s := &sharer{testPlayer: p, feed: video.Feed{Player: p.Me(), Kind: kind}, encoder: video.Encoder{Kind: kind}, frame: image.NewRGBA(image.Rect(0, 0, 200, 200))}
	p.do(&pb.Input{Action: &pb.Input_Share{Share: &pb.Share{Feed: pb.Feed(kind), On: true, Width: 200, Height: 200}}})
	for _, viewer := range viewers {
		viewer.Watch(kind.String(), []video.Want{{Feed: s.feed, Height: 200}})
	}
	s.draw()
	return s
}

func (s *sharer) draw() {
	s.dots++
	s.frame.Set(20*s.dots, 20*s.dots, color.White)
	s.last, _ = s.encoder.Encode(s.frame)
	_ = s.SendPicture(s.last)
	wait(500 * ms)
}

func (s *sharer) shownTo(viewer *testPlayer) bool {
	got := viewer.Picture(s.feed)
	return got != nil && bytes.Equal(got.Since(nil), s.last.Since(nil))
}

func (s *sharer) wantEnded(why string, viewer *testPlayer) {
	s.t.Helper()
	sharing, seen := s.Sharing(s.feed.Kind), viewer.sees(s.testPlayer)
	if sharing.On || !strings.Contains(sharing.Ended, why) || !errors.Is(s.SendPicture(s.last), ErrNotSharing) || viewer.Picture(s.feed) != nil ||
		s.feed.Kind == video.Screen && seen.Shares != 0 || s.feed.Kind == video.Camera && seen.Camera != view.CameraOff {
		s.t.Errorf("the %v should have ended with %q: %+v", s.feed.Kind, why, sharing)
	}
}

func TestAFeedGoesOnlyToThoseWhoWatchItInEveryModelAndSimulation(t *testing.T) {
	inRoom(t, smallRoom, func(r *testRoom) {
		ana, ben := r.join(5*ms, Options{}), r.join(5*ms, Options{})
		follower, observer := r.join(5*ms, Options{Simulation: pb.Simulation_SIMULATION_FOLLOW}), r.join(5*ms, Options{Observer: true})
		screen := ana.share(video.Screen, follower, observer)
		if !screen.shownTo(ana) || !screen.shownTo(follower) || !screen.shownTo(observer) || ben.Picture(screen.feed) != nil || follower.sees(ana).Shares == 0 {
			t.Error("it is not shown to exactly its watchers")
		}
		before := observer.Picture(screen.feed)
		observer.Watch("screen", nil)
		wait(100 * ms)
		if screen.draw(); observer.Picture(screen.feed) != before || !screen.shownTo(follower) {
			t.Error("one who looked away was sent more")
		}
		if err := observer.Share(&pb.Share{Feed: pb.Feed_FEED_CAMERA, On: true, Width: 1, Height: 1}); !errors.Is(err, session.ErrObserver) {
			t.Error(err)
		}
		ana.set(&pb.Conditions{Model: "eventual"})
		camera := ben.share(video.Camera, ana)
		if screen.draw(); !camera.shownTo(ana) || ana.sees(ben).Camera != view.CameraAbove || ben.sees(ana).Shares == 0 || !screen.shownTo(follower) {
			t.Error("feeds do not work in an owned model")
		}
		// A feed that starts again does not begin with its old picture.
		for _, on := range []bool{false, true} {
			_ = ben.Share(&pb.Share{Feed: pb.Feed_FEED_CAMERA, On: on, Width: 200, Height: 200})
			wait(30 * ms)
		}
		if wait(500 * ms); ana.Picture(camera.feed) != nil {
			t.Error("the old picture is shown")
		}
		if camera.draw(); !camera.shownTo(ana) {
			t.Error("it did not start again")
		}
	})
}

func TestTheHostStopsFeedsAndTheirSharerIsToldWhy(t *testing.T) {
	inRoom(t, smallRoom, func(r *testRoom) {
		host, ben := r.join(5*ms, Options{}), r.join(5*ms, Options{})
		moderate := func(action pb.Moderation) {
			_ = host.Moderate(ben.Me(), action)
			wait(500 * ms)
		}
		screen, camera := ben.share(video.Screen, host), ben.share(video.Camera, host)
		moderate(pb.Moderation_MODERATION_STOP_VIDEO)
		screen.wantEnded("Your screen is no longer shown: the host stopped it.", host)
		camera.wantEnded("the host stopped it", host)

		screen, camera = ben.share(video.Screen, host), ben.share(video.Camera, host)
		moderate(pb.Moderation_MODERATION_RESTRICT_ADDING)
		if screen.wantEnded("those whom the host allows", host); !camera.shownTo(host) || ben.Sharing(video.Screen).Cannot == "" {
			t.Error("restricted adding should stop a screen, and no camera")
		}
		moderate(pb.Moderation_MODERATION_MUTE)
		camera.wantEnded("the host has muted you", host)

		screen = host.share(video.Screen, ben)
		moderate(pb.Moderation_MODERATION_KICK)
		if screen.draw(); screen.shownTo(ben) {
			t.Error("one who was removed is still sent pictures")
		}
	})
}

func TestTheScreenBeyondARoomsLimitIsRefusedEvenInARace(t *testing.T) {
	inRoom(t, smallRoom, func(r *testRoom) {
		var players []*testPlayer
		for range 5 {
			players = append(players, r.join(5*ms, Options{}))
		}
		share := &pb.Share{Feed: pb.Feed_FEED_SCREEN, On: true, Width: 1, Height: 1}
		for _, p := range players {
			p.do(&pb.Input{Action: &pb.Input_Share{Share: share}})
			wait(ms)
		}
		wait(500 * ms)
		refused := 0
		for _, p := range players {
			if sharing := p.Sharing(video.Screen); sharing.On != (players[0].sees(p).Shares != 0) {
				t.Errorf("the rules and the relay disagree on %+v", sharing)
			} else if !sharing.On && strings.Contains(sharing.Ended, "up to 4 screens") && p.Share(share) != nil {
				refused++
			}
		}
		if refused != 1 {
			t.Errorf("%d were refused", refused)
		}
	})
}

func TestAFeedOutlastsAShortLossOfEitherConnectionButNotALongOne(t *testing.T) {
	inRoom(t, smallRoom, func(r *testRoom) {
		ana, ben := r.join(5*ms, Options{}), r.join(5*ms, Options{})
		screen := ana.share(video.Screen, ben)
		for _, p := range []*testPlayer{ana, ben} {
			p.path.SetDown(true)
			if screen.draw(); ben.Picture(screen.feed) == nil {
				t.Error("the last picture went with the connection")
			}
			p.path.SetDown(false)
			if wait(2 * time.Second); !screen.shownTo(ben) {
				t.Error("what was drawn meanwhile did not come")
			}
		}
		ana.path.SetDown(true)
		wait(8 * time.Second)
		ana.path.SetDown(false)
		wait(2 * time.Second)
		screen.wantEnded("your connection was down for too long", ben)
	})
}
