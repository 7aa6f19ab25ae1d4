package feeds

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// A feed that the room still shows after abandoned, with nothing captured for it, is stopped. A reload leaves one.
const abandoned = 3 * time.Second

var kinds = [...]video.Kind{video.Screen, video.Camera}

// Sharer is a player's own screen and camera. One goroutine uses it. A nil one shares nothing.
type Sharer struct {
	Room    Room
	Devices Devices
	Pages   *panel.Pages
	Notices *panel.Notices

	feeds [video.Camera + 1]outgoing
	// screen is the world's that the player has chosen for their own, or 0 for a panel. Until they choose, it is the nearest that is free.
	screen *view.ThingID
	asFace bool
}

// outgoing is one of the player's feeds.
type outgoing struct {
	// capture is nil while it is off.
	capture *capture
	device  int
	// problem is why it last ended, and tendedAt when it was last captured or stopped.
	problem  string
	tendedAt time.Time
}

// Offer gives a toolbar its Share and its badge.
func (s *Sharer) Offer(toolbar *panel.Toolbar) {
	toolbar.Share, toolbar.Sharing = func() []panel.Row { return s.Rows(toolbar.Close) }, s.Badge
}

// Update tells the player of captures that have ended. Call it several times a second.
func (s *Sharer) Update(now time.Time) {
	if s == nil {
		return
	}
	for _, kind := range kinds {
		switch o := &s.feeds[kind]; {
		case o.capture == nil:
			if shows(s.Pages.Player(s.Pages.Me), kind) && now.Sub(o.tendedAt) > abandoned {
				o.tendedAt = now
				s.Pages.Send(panel.StopSharing(pb.Feed(kind)))
			}
		case o.capture.ctx.Err() == nil:
			o.tendedAt = now
		default:
			if why := context.Cause(o.capture.ctx); !errors.Is(why, ErrEnded) {
				o.problem = panel.Sentence(why)
				s.Notices.Add(now, o.problem, palette.Warn)
			}
			o.capture = nil
		}
	}
}

func shows(p view.Player, kind video.Kind) bool {
	if kind == video.Screen {
		return p.Shares != 0
	}
	return p.Camera != view.CameraOff
}

// Start begins to capture. Only a player's own press may call it.
func (s *Sharer) Start(kind video.Kind) {
	o, share := &s.feeds[kind], &pb.Share{Feed: pb.Feed(kind), AsFace: s.asFace}
	if o.capture != nil {
		return
	}
	if me := s.Pages.Player(s.Pages.Me); kind == video.Screen {
		if !me.Posed {
			me.Rig.Head.Rotation = mgl32.QuatRotate(me.Heading, mgl32.Vec3{0, 1, 0})
		}
		share = &pb.Share{Feed: pb.Feed_FEED_SCREEN, Screen: uint32(s.place()), Rotation: scene.Turn(me.Rig.Head.Rotation)}
	}
	o.capture, o.problem = startCapture(s.Room, s.Devices, o.device, share), ""
}

// Stop ends a capture, and its feed.
func (s *Sharer) Stop(kind video.Kind) {
	if o := &s.feeds[kind]; o.capture != nil {
		o.capture.end(ErrEnded)
		o.capture = nil
	}
}

// Close stops both.
func (s *Sharer) Close() {
	if s != nil {
		s.Stop(video.Screen)
		s.Stop(video.Camera)
	}
}

// place is the world's screen that the player's own is on or will go on, or 0 for a panel.
func (s *Sharer) place() (screen view.ThingID) {
	v, me := s.Pages.View, s.Pages.Player(s.Pages.Me)
	if own := v.Item(me.Shares); own != nil {
		return own.On
	} else if s.screen != nil {
		return *s.screen
	}
	var nearest float32
	for _, item := range v.Items {
		taken := func(other view.Item) bool { return other.Kind == view.ShareItem && other.On == item.ID }
		if box := v.Box(item.ID); item.Kind == view.ScreenItem && box != nil && !slices.ContainsFunc(v.Items, taken) {
			if distance := box.Position.Sub(me.Position).Len(); screen == 0 || distance < nearest {
				screen, nearest = item.ID, distance
			}
		}
	}
	return screen
}

// moveScreen chooses the player's screen's place, and takes it there if it is shared already.
func (s *Sharer) moveScreen(to view.ThingID) {
	s.screen = &to
	if c := s.feeds[video.Screen].capture; c != nil {
		c.move(func(share *pb.Share) { share.Screen = uint32(to) })
	}
	edit := &pb.Edit{Thing: uint32(s.Pages.Player(s.Pages.Me).Shares), Change: &pb.Edit_PutOn{PutOn: uint32(to)}}
	if to == 0 {
		edit.Change = &pb.Edit_GiveTo{GiveTo: uint32(s.Pages.Me)}
	}
	if edit.Thing != 0 {
		s.Pages.Send(&pb.Input{Action: &pb.Input_Edit{Edit: edit}})
	}
}

func (s *Sharer) moveCamera(asFace bool) {
	s.asFace = asFace
	if c := s.feeds[video.Camera].capture; c != nil {
		c.move(func(share *pb.Share) { share.AsFace = asFace })
	}
}
