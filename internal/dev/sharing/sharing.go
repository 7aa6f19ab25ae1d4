// Package sharing lets a test share a screen, and find it in a picture.
package sharing

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// No world has these colours.
var upper, lower = color.RGBA{5, 250, 245, 255}, color.RGBA{130, 5, 250, 255}

// Screen shares one that is half of one colour and half of another, on a panel where the player looks.
func Screen(t testing.TB, from *client.Client) {
	t.Helper()
	frame := image.NewRGBA(image.Rect(0, 0, 640, 360))
	draw.Draw(frame, frame.Rect, image.NewUniform(upper), image.Point{}, draw.Src)
	draw.Draw(frame, image.Rect(0, 180, 640, 360), image.NewUniform(lower), image.Point{}, draw.Src)
	var v view.View
	from.View(&v)
	share := &pb.Share{Feed: pb.Feed_FEED_SCREEN, On: true, Width: 640, Height: 360, Rotation: scene.Turn(v.Player(from.Me()).Rig.Head.Rotation)}
	picture, err := (&video.Encoder{Kind: video.Screen}).Encode(frame)
	if err = errors.Join(err, from.Share(share), from.SendPicture(picture)); err != nil {
		t.Fatal(err)
	}
}

// InBothEyes says whether each half of a picture shows that screen, the right way up.
func InBothEyes(eyes image.Image) bool {
	left, right := eyes.Bounds(), eyes.Bounds()
	left.Max.X, right.Min.X = left.Dx()/2, left.Dx()/2
	for _, eye := range [...]image.Rectangle{left, right} {
		above, below := Find(eyes, eye, upper, 3), Find(eyes, eye, lower, 3)
		if min(len(above), len(below)) < 50 || above[len(above)/2].Y >= below[len(below)/2].Y {
			return false
		}
	}
	return true
}

// Find lists, row by row, the pixels in a part of a picture whose channels are each within so much of a colour's.
func Find(picture image.Image, part image.Rectangle, c color.Color, within int) (found []image.Point) {
	r, g, b, _ := c.RGBA()
	near := func(a, b uint32) bool { return int(max(a, b)-min(a, b))>>8 <= within }
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			if pr, pg, pb, _ := picture.At(x, y).RGBA(); near(pr, r) && near(pg, g) && near(pb, b) {
				found = append(found, image.Pt(x, y))
			}
		}
	}
	return found
}
