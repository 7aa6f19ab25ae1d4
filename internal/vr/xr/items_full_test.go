//go:build full && linux

package xr_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/dev/sharing"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestFullAnAddedPictureIsDrawnWithItsInkAndASharedScreenToo(t *testing.T) {
	runtime := newRuntime(t, "opengl stage srgb", focused)
	r := newRoom(t, "testdata/yard.toml")
	// Red over blue, with noise, so that it crosses the bridge in many pieces.
	picture := image.NewRGBA(image.Rect(0, 0, 1024, 1024))
	for i := 0; i < len(picture.Pix); i += 4 {
		picture.Pix[i+2*(i/(len(picture.Pix)/2))], picture.Pix[i+1], picture.Pix[i+3] = 255, uint8(rand.N(8)), 255
	}
	var file bytes.Buffer
	_ = png.Encode(&file, picture)
	added, err := asset.Convert(t.Context(), asset.Input{Name: "flag.png", Data: file.Bytes()})
	if err == nil {
		err = r.player.Add(t.Context(), added, mgl32.QuatIdent(), nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	var v view.View
	await.Until(t, "the picture is in the room", func() bool { r.player.View(&v); return len(v.Items) == 1 })
	item := v.Items[0].ID
	err = r.watcher.Send(&pb.Input{Action: &pb.Input_Draw{Draw: &pb.Draw{On: uint32(item), Colour: 0x00FF00, Width: 5000, Points: []int32{-20000, 0, 0, 40000, 0, 0}}}})
	if err != nil {
		t.Fatal(err)
	}
	defer runtime.keepFrame("picture")
	await.Until(t, "both eyes see the picture upright, and the ink", func() bool {
		r.player.View(&v)
		frame, _ := v.Frame(item)
		me, eyes := v.Player(r.player.Me()), runtime.frame()
		// These points are clear of the hints that float before the picture.
		for y, want := range map[float32]color.RGBA{0.3: {R: 255}, 0: {G: 255}, -0.43: {B: 255}} {
			for eye := range 2 {
				got := eyes.RGBAAt(seen(eye, frame.World(mgl32.Vec3{-0.12, y, 0}).Sub(me.Position).Sub(me.Rig.Head.Position)))
				if off := (mgl32.Vec3{float32(got.R) - float32(want.R), float32(got.G) - float32(want.G), float32(got.B) - float32(want.B)}); off.Len() > 24 {
					return false
				}
			}
		}
		return true
	})
	if err := r.player.Send(&pb.Input{Action: &pb.Input_Edit{Edit: &pb.Edit{Thing: uint32(item), Change: &pb.Edit_Delete{Delete: true}}}}); err != nil {
		t.Fatal(err)
	}
	sharing.Screen(t, r.player)
	await.Until(t, "both eyes see a shared screen", func() bool { return sharing.InBothEyes(runtime.frame()) })
}
