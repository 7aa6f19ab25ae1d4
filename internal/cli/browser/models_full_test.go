//go:build full

package main

import (
	"image/color"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/dev/chromium"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/render/drawlist/drawtest"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestFullAQuestShowsAPictureAndAnAssemblyWithinItsLimits(t *testing.T) {
	r, b := openRoom(t, relay.Config{World: "rig"}), chromium.Start(t, chromium.Quest)
	b.Open(r.link)
	b.Fill("#name", guestName)
	b.EnterVR()
	guest, magenta := r.awaitGuest(), color.NRGBA{250, 10, 240, 255}
	for name, file := range map[string]struct {
		data []byte
		at   mgl32.Vec3
	}{"card.png": {drawtest.File(drawtest.Pixels(1, magenta)).File, mgl32.Vec3{-0.6, 0, -1.3}}, "gears.obj": {drawtest.Assembly(60), mgl32.Vec3{0.3, 0, -0.8}}} {
		added, head := must(asset.Convert(t.Context(), asset.Input{Name: name, Data: file.data})), guest.Rig.Head
		added.Add.At = &pb.Spot{Point: scene.Point(guest.Position.Add(head.Position).Add(head.Rotation.Rotate(file.at)))}
		r.check(r.Add(t.Context(), added, head.Rotation, nil))
	}
	b.Place("device", view.Pose{Position: mgl32.Vec3{0, 1.6, 0}, Rotation: mgl32.QuatIdent()})
	await.Until(t, "the picture is seen in its true colour, and the assembly takes most of the budget", func() bool {
		eyes, found := b.Eyes("quest-models"), 0
		size := eyes.Bounds().Size()
		for i := range size.X * size.Y {
			if color.NRGBAModel.Convert(eyes.At(i%size.X, i/size.X)) == magenta {
				found++
			}
		}
		return found > size.X*size.Y/100 && b.Is("watched.triangles > 100000")
	})
	b.WantWithinLimits("a Quest")
}
