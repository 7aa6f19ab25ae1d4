package recording

import (
	"bytes"
	"image"
	"image/color"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

func TestScreensAndCamerasAreRecordedOnlyWithConsentAndPlayedFromAnywhere(t *testing.T) {
	screen, camera := video.Feed{Player: 2, Kind: video.Screen}, video.Feed{Player: 1, Kind: video.Camera}
	consent := func(agree bool) *pb.Input {
		return &pb.Input{Action: &pb.Input_Consent{Consent: &pb.Consent{Agree: agree}}}
	}
	// The screen changes each second up to the tenth, and is then still.
	var pictures []*video.Picture
	encoder, frame := video.Encoder{Kind: video.Screen}, image.NewRGBA(image.Rect(0, 0, 200, 200))
	for i := range 10 {
		frame.Set(20*i, 20*i, color.White)
		picture, _ := encoder.Encode(frame)
		pictures = append(pictures, picture)
	}
	face, _ := (&video.Encoder{Kind: video.Camera}).Encode(frame)
	r, data := record(t, func(r *room) {
		for _, feed := range []video.Feed{screen, camera} {
			r.input(int(feed.Player), &pb.Input{Action: &pb.Input_Share{Share: &pb.Share{Feed: pb.Feed(feed.Kind), On: true, Width: 200, Height: 200}}})
		}
		for second := range 36 {
			if second == 3 || second == 34 {
				r.input(2, consent(second == 3))
			}
			r.mu.Lock()
			r.pictures = map[video.Feed]*video.Picture{screen: pictures[min(second, 9)], camera: face}
			r.mu.Unlock()
			r.play(time.Second)
		}
	})
	f := open(t, data)
	for entry := range f.entries() {
		if p := entry.GetPicture(); len(p.GetUpdate()) > 0 && (p.GetPlayer() != 2 || entry.GetAtUs() < 3e6 || entry.GetAtUs() > 34e6) {
			t.Errorf("a picture of player %d was recorded at %v", p.GetPlayer(), micros(entry.GetAtUs()))
		}
	}
	p, err := Play(f)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	p.SetPaused(true)
	var source video.Source = p
	for _, second := range []int{33, 1, 4, 5, 8, 6, 22, 35, 0, 30} {
		p.Seek(time.Duration(second)*time.Second + 700*time.Millisecond)
		got := source.Picture(screen)
		if recorded := second >= 3 && second < 34; recorded != (got != nil) || recorded && !bytes.Equal(got.Since(nil), pictures[min(second, 9)].Since(nil)) || source.Picture(screen) != got {
			t.Errorf("at %d s the picture is %v", second, got)
		}
	}
	if len(r.watched) > 0 {
		t.Error("the feeds are still watched")
	}
}
