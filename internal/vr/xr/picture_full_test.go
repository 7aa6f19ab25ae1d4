//go:build full && linux

package xr_test

import (
	"bytes"
	"image/color"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/dev/xvfb"
	"github.com/tandem-vr/tandem/internal/vr/xr"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

func TestFullQuadsDeformedMeshesAndTheVignetteAreDrawn(t *testing.T) {
	runtime := newRuntime(t, "opengl stage srgb", focused)
	t.Setenv("DISPLAY", xvfb.Start(t, 64, 64))
	world, err := scene.Load("testdata/yard.toml")
	if err != nil {
		t.Fatal(err)
	}
	red, blue, yellow := color.RGBA{255, 0, 0, 255}, color.RGBA{0, 0, 255, 255}, color.RGBA{255, 255, 0, 255}

	// The ball's points are all to the left of its place.
	ball := view.Instance{
		ID: 1, Pose: view.Pose{Position: mgl32.Vec3{0, 1.6, -4}, Rotation: mgl32.QuatIdent()}, Scale: mgl32.Vec3{0.3, 0.3, 0.3},
		Colour: color.NRGBA(yellow), Mesh: view.MeshSphere, Finish: view.Glowing,
	}
	for _, v := range world.Stage().Meshes[view.MeshSphere].Vertices {
		ball.Points = append(ball.Points, v.Position.Sub(mgl32.Vec3{3, 0, 0}))
	}
	redOverBlue := slices.Concat(bytes.Repeat([]byte{255, 0, 0, 255}, 16*8), bytes.Repeat([]byte{0, 0, 255, 255}, 16*8))
	url, _ := listen(t, &pb.ToBridge{Stage: wire.EncodeStage(world.Stage())}, &pb.ToBridge{Sight: &pb.Sight{
		View:    new(wire.Writer).Write(&view.View{Instances: []view.Instance{ball}}, mgl32.Vec3{}, 0, 1<<16),
		Patches: []*pb.Patch{{Left: 32, Top: 64, Image: wire.EncodeImage(redOverBlue, 4*16, 16, 16)}},
		Overlay: &pb.Overlay{Vignette: 1, Quads: []*pb.Quad{{
			Anchor: pb.Anchor_ANCHOR_HEAD, Pose: &pb.Pose{Position: &pb.Vector{X: 0.4, Z: -2}}, Width: 0.4, Height: 0.8, Left: 32, Top: 64, Right: 48, Bottom: 80,
		}}},
	}})
	child, err := xr.Start(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer child.Close()
	await.Until(t, "a picture", func() bool { return runtime.frame().RGBAAt(seen(0, mgl32.Vec3{0, 0.3, -1})).B > 128 })
	runtime.keepFrame("overlay")
	frame := runtime.frame()
	for point, want := range map[mgl32.Vec3]color.RGBA{
		{0.4, 0.2, -2}: red, {0.4, -0.2, -2}: blue, {-0.9, 0, -4}: yellow, {0.75, 0.75, -1}: {A: 255}, {-0.75, -0.9, -1}: {A: 255},
	} {
		for eye := range 2 {
			got := frame.RGBAAt(seen(eye, point))
			if off := (mgl32.Vec3{float32(got.R) - float32(want.R), float32(got.G) - float32(want.G), float32(got.B) - float32(want.B)}); off.Len() > 12 {
				t.Errorf("eye %d sees %v at %v, want %v", eye, got, point, want)
			}
		}
	}
}
