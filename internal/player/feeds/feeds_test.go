package feeds

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

func plain(kind video.Kind, size image.Point, c color.Color) *video.Picture {
	frame := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(frame, frame.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	p, err := (&video.Encoder{Kind: kind}).Encode(frame)
	if err != nil {
		panic(err)
	}
	return p
}

// room stands in for a client, and for the devices.
type room struct {
	sync.Mutex
	picture *video.Picture
	wants   []video.Want
	watches int

	sharing client.Sharing
	shares  []*pb.Share
	sent    int
	// open counts the captures that hold the device, and refusal is its answer to the next.
	open    int
	refusal error
}

func (r *room) locked(do func()) {
	r.Lock()
	defer r.Unlock()
	do()
}

func (r *room) Watch(_ string, wants []video.Want) {
	r.locked(func() { r.wants, r.watches = wants, r.watches+1 })
}

func (r *room) Picture(video.Feed) (p *video.Picture) {
	r.locked(func() { p = r.picture })
	return p
}

func (r *room) Sharing(video.Kind) (s client.Sharing) {
	r.locked(func() { s = r.sharing })
	return s
}

func (r *room) Share(s *pb.Share) error {
	r.locked(func() { r.shares, r.sharing.On = append(r.shares, s), s.GetOn() })
	return nil
}

func (r *room) SendPicture(*video.Picture) error {
	r.locked(func() { r.sent++ })
	return nil
}

func (r *room) List(kind video.Kind) ([]string, error) {
	if kind == video.Camera {
		return nil, errors.New("there is no camera")
	}
	return []string{"left", "right"}, nil
}

func (r *room) Open(ctx context.Context, _ video.Kind, _ int) (_ func() (*video.Picture, error), err error) {
	r.locked(func() { r.open, err = r.open+1, r.refusal })
	context.AfterFunc(ctx, func() { r.locked(func() { r.open-- }) })
	return func() (*video.Picture, error) { return r.Picture(video.Feed{}), nil }, err
}

// colourOf is that of a moving picture's first pixel.
func colourOf(p *view.Picture) (c color.RGBA) {
	p.Moving.Changes(0, func(level int, part *image.RGBA) {
		if level == 0 {
			c = part.RGBAAt(0, 0)
		}
	})
	return c
}

func TestAViewerAsksOnlyForWhatItSeesAndShowsTheNewest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		red, blue, size := color.RGBA{255, 0, 0, 255}, color.RGBA{0, 0, 255, 255}, image.Pt(160, 96)
		r, feed := &room{picture: plain(video.Screen, size, red)}, video.Feed{Player: 3, Kind: video.Screen}
		v := NewViewer(r, "window", NewDecoder)
		defer v.Close()
		from := drawlist.Camera{Pose: view.Pose{Rotation: mgl32.QuatIdent()}}.Viewpoint(mgl32.Vec2{1280, 720})
		// look draws a screen a metre high for a time, and returns the height that is asked for.
		var shown *view.Picture
		look := func(length time.Duration, at mgl32.Vec3, turn float32) (height int) {
			for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
				v.Look(time.Now(), from)
				shown = v.Picture(feed, view.Pose{Position: at, Rotation: mgl32.QuatRotate(turn, mgl32.Vec3{0, 1, 0})}, mgl32.Vec2{0.8, 0.5})
			}
			r.locked(func() {
				if len(r.wants) > 0 {
					height = r.wants[0].Height
				}
			})
			return height
		}
		ahead, behind := mgl32.Vec3{0, 0, -2}, mgl32.Vec3{0, 0, 5}
		if height := look(time.Second, ahead, 0); height < 300 || height > 375 || r.watches != 1 || colourOf(shown) != red {
			t.Fatalf("it asked %d times, for a height of %d", r.watches, height)
		}
		first := shown
		r.picture = plain(video.Screen, size, blue)
		if look(time.Second, ahead, 0); shown != first || colourOf(shown) != blue {
			t.Error("a change should reach the same picture")
		}
		if look(time.Second, behind, 0) == 0 {
			t.Error("a glance away stopped the feed")
		}
		for name, height := range map[string]int{
			"behind the player": look(2*linger, behind, 3), "from its back": look(2*linger, ahead, 3), "far off": look(2*linger, mgl32.Vec3{0, 0, -200}, 0),
		} {
			if height != 0 {
				t.Errorf("a screen %s is asked for", name)
			}
		}
		r.picture = nil
		if look(linger/2, ahead, 0); shown != first {
			t.Error("the last picture should show until the next has come")
		}
		if look(linger, ahead, 0); shown != nil {
			t.Error("a picture outlasted its feed")
		}
		time.Sleep(3 * undrawn)
		if look(0, ahead, 0) != 0 {
			t.Error("a feed is asked for while nothing is drawn")
		}
	})
}

// sharing runs a test of a player in a world with one screen.
func sharing(t *testing.T, test func(*testing.T, *room, *user)) {
	synctest.Test(t, func(t *testing.T) {
		r, u := &room{picture: plain(video.Screen, image.Pt(64, 32), color.White)}, &user{t: t}
		v := &view.View{Players: []view.Player{{ID: 1}}, Items: []view.Item{{ID: 7, Kind: view.ScreenItem}}, Instances: []view.Instance{{ID: 7 * view.InstanceIDs}}}
		pages := &panel.Pages{Room: panel.Room{View: v, Me: 1}, Send: func(input *pb.Input) { u.inputs = append(u.inputs, input) }}
		u.Sharer = &Sharer{Room: r, Devices: r, Pages: pages, Notices: new(panel.Notices)}
		test(t, r, u)
		if u.Close(); u.wait() != "" || r.open != 0 || r.sharing.On {
			t.Error("a capture outlasted the visit")
		}
	})
}

type user struct {
	*Sharer
	t      *testing.T
	inputs []*pb.Input
}

// wait returns the badge's words a second later.
func (u *user) wait() (badge string) {
	time.Sleep(time.Second)
	synctest.Wait()
	u.Update(time.Now())
	for _, b := range u.Badge() {
		badge += b.Label + "/"
	}
	return badge
}

func (u *user) card() string { return fmt.Sprint(u.Rows(nil)) }

func (u *user) press(label string) {
	u.t.Helper()
	for _, row := range u.Rows(func() {}) {
		if choice, is := row.(panel.Choice); is && slices.Contains(choice.Options, label) {
			choice.Set(slices.Index(choice.Options, label))
			return
		} else if buttons, is := row.(panel.Buttons); is && buttons.List[0].Label == label {
			buttons.List[0].Press()
			return
		}
	}
	u.t.Fatalf("there is no %q in %s", label, u.card())
}

func TestNothingIsCapturedBeforeThePressOrAfterStop(t *testing.T) {
	sharing(t, func(t *testing.T, r *room, u *user) {
		if u.press("right"); u.wait() != "" || r.open != 0 || !strings.Contains(u.card(), "There is no camera.") {
			t.Fatalf("%d captures are open, and the card is %s", r.open, u.card())
		}
		if u.press("Share my screen"); len(u.Badge()) == 0 {
			t.Error("the badge must show from the press")
		}
		if badge := u.wait(); badge != "You are sharing your screen/Stop/" || r.sent < 10 || len(r.shares) != 1 || r.shares[0].GetScreen() != 7 || r.shares[0].GetWidth() != 64 {
			t.Fatalf("the badge is %q after %d pictures and %v", badge, r.sent, r.shares)
		}
		r.locked(func() { r.picture = plain(video.Screen, image.Pt(32, 32), color.White) })
		if u.wait(); len(r.shares) != 2 || r.shares[1].GetWidth() != 32 {
			t.Errorf("a new size gave %v", r.shares)
		}
		u.Pages.View.Players[0].Shares = 9
		if u.press("On a panel before me"); len(u.inputs) != 1 || u.inputs[0].GetEdit().GetThing() != 9 {
			t.Errorf("moving it sent %v", u.inputs)
		}
		u.Badge()[1].Press()
		sent := r.sent
		if u.wait() != "" || r.open != 0 || r.sent != sent || r.sharing.On || len(u.Notices.Recent(time.Now())) > 0 {
			t.Errorf("after Stop: %+v", r)
		}
	})
}

func TestACaptureEndsWithItsFeedThoughNothingIsDrawn(t *testing.T) {
	sharing(t, func(t *testing.T, r *room, u *user) {
		u.press("Share my screen")
		u.wait()
		r.locked(func() { r.sharing = client.Sharing{Ended: "The host stopped it.", Busy: true} })
		time.Sleep(time.Second)
		if synctest.Wait(); r.open != 0 || len(r.shares) != 1 {
			t.Errorf("%d captures are open, after %v", r.open, r.shares)
		}
		if u.wait() != "" || u.Notices.Recent(time.Now())[0].Text != "The host stopped it." {
			t.Error("the player was not told")
		}
	})
}

func TestARefusalIsExplainedAndCanBeTriedAgain(t *testing.T) {
	sharing(t, func(t *testing.T, r *room, u *user) {
		r.refusal = errors.New("allow it in the settings")
		if u.press("Share my screen"); u.wait() != "" || len(r.shares) > 0 || !strings.Contains(u.card(), "Allow it in the settings.") {
			t.Fatal("the card is", u.card())
		}
		r.refusal, r.sharing.Cannot = nil, "the host has muted you"
		if card := u.card(); !strings.Contains(card, "The host has muted you.") || strings.Contains(card, "Share my screen") {
			t.Error("the card is", card)
		}
		r.sharing.Cannot = ""
		if u.press("Share my screen"); u.wait() == "" || strings.Contains(u.card(), "settings") {
			t.Error("the card is", u.card())
		}
	})
}

func TestAFeedThatAReloadLeftIsStopped(t *testing.T) {
	sharing(t, func(t *testing.T, _ *room, u *user) {
		u.Pages.View.Players[0].Camera = view.CameraAbove
		u.wait()
		if u.wait(); len(u.inputs) != 1 || u.inputs[0].GetShare().GetFeed() != pb.Feed_FEED_CAMERA || u.inputs[0].GetShare().GetOn() {
			t.Errorf("it sent %v", u.inputs)
		}
	})
}

func TestALargeDisplayIsMadeSmallEnough(t *testing.T) {
	for size, want := range map[image.Point]image.Point{{1920, 1080}: {1920, 1080}, {3840, 2160}: {1920, 1080}, {5120, 200}: {4096, 160}} {
		if got := fitted(image.NewRGBA(image.Rectangle{Max: size})).Rect.Size(); got != want {
			t.Errorf("%v became %v, want %v", size, got, want)
		}
	}
}
