//go:build full && linux

package stereo

import (
	"image"
	"runtime"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/xvfb"
	"github.com/tandem-vr/tandem/internal/vr/sight"
	"github.com/tandem-vr/tandem/internal/vr/xr/gl"
	"github.com/tandem-vr/tandem/internal/vr/xr/native"
	"github.com/tandem-vr/tandem/internal/vr/xr/openxr"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/render/drawlist/drawtest"
	"github.com/tandem-vr/tandem/scene/view"
)

// photographer returns a function that draws a scene until it lacks nothing, and returns the right eye's picture.
func photographer(t *testing.T, size image.Point) func(*view.Stage, []view.Instance, view.Pose) image.Image {
	t.Setenv("DISPLAY", xvfb.Start(t, 64, 64))
	runtime.LockOSThread()
	context, err := gl.NewContext(3, 3)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(context.Close)
	var more struct {
		ReadPixels func(x, y, width, height int32, layout, kind uint32, pixels *byte)
	}
	if _, err := native.Load("libGL.so.1", &more, "gl"); err != nil {
		t.Fatal(err)
	}
	target, width, height := gl.Name(context.GenTextures), int32(size.X), int32(size.Y)
	context.BindTexture(gl.Texture2D, target)
	context.TexImage2D(gl.Texture2D, 0, gl.RGBA8, 2*width, height, 0, gl.RGBA, gl.UnsignedByte, nil)
	r := New(&context.Functions, size, false)
	return func(stage *view.Stage, instances []view.Instance, head view.Pose) image.Image {
		focal := drawlist.Camera{}.Focal(float32(size.Y))
		across, up := float32(size.X)/2/focal, float32(size.Y)/2/focal
		eye := openxr.Eye{Pose: view.Pose{Rotation: mgl32.QuatIdent()}, Left: -across, Right: across, Up: up, Down: -up}
		for first := true; first || r.store.Waiting(); first = false {
			if err := r.Draw(&sight.Scene{Stage: stage, Instances: instances, Origin: head}, [2]openxr.Eye{eye, eye}, target); err != nil {
				t.Fatal(err)
			}
		}
		picture := image.NewRGBA(image.Rectangle{Max: size})
		r.BindFramebuffer(gl.Framebuffer, r.resolvedTarget)
		for y := range height {
			more.ReadPixels(width, height-1-y, width, 1, gl.RGBA, gl.UnsignedByte, &picture.Pix[int(y)*picture.Stride])
		}
		return picture
	}
}

func TestFullMaterialsLookAsTheyShould(t *testing.T) {
	chart := drawtest.NewChart()
	shoot := photographer(t, drawtest.ChartSize)
	for range 3 {
		chart.Check(t, "openxr", shoot(chart.Stage, chart.Instances, chart.Eye))
		chart.Move()
	}
}
