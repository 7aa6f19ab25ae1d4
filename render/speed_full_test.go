//go:build full

package render_test

import (
	"image"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/render"
	"github.com/tandem-vr/tandem/render/drawlist/drawtest"
	"github.com/tandem-vr/tandem/render/internal/crowd"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

// overLawn has the whole crowd in sight, with the park's pavilion and pond behind it.
var overLawn = render.Camera{Pose: view.Pose{Position: mgl32.Vec3{0, 3, 12}, Rotation: mgl32.QuatRotate(-0.15, mgl32.Vec3{1, 0, 0})}}

// atTheDoor has most of the studio in sight, and the lake beyond its windows.
var atTheDoor = render.Camera{Pose: view.Pose{Position: mgl32.Vec3{1, 1.6, 5}, Rotation: mgl32.QuatRotate(0.3, mgl32.Vec3{0, 1, 0})}}

func crowded(t testing.TB, name string, people crowd.Crowd) (*render.Renderer, *view.View) {
	world, err := scene.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	v := new(view.View)
	if people.Balls < 1000 {
		scene.NewState(world).View(v)
	}
	people.Join(v)
	scene.AddAvatars(v, world.Stage(), scene.AvatarOptions{})
	return newRenderer(t, world.Stage()), v
}

func TestFullDrawCallsDoNotGrowWithWhatIsDrawn(t *testing.T) {
	// A pass that has nothing to draw is left out. With all of them, there are this many.
	const mostCalls = 24
	for _, people := range []crowd.Crowd{{Avatars: 2, Balls: 10}, {Avatars: 32, Balls: 200}, {Avatars: 64, Balls: 5000}} {
		r, v := crowded(t, "park", people)
		window.Shoot(size, func(dst *ebiten.Image) { r.Draw(dst, v, overLawn) })
		if s := r.Stats(); s.DrawCalls > mostCalls || s.DrawCalls < 12 || s.Spheres < people.Balls/3 {
			t.Errorf("%+v: %+v", people, s)
		}
	}
}

// BenchmarkDraw reports the median time of Draw at 1280 by 720, which includes
// Ebitengine's queueing of the triangles, as draw-ms. Its time an operation is
// the whole frame's, with the graphics driver's work.
func BenchmarkDraw(b *testing.B) {
	above := render.Camera{Pose: view.Pose{Position: mgl32.Vec3{0, 62, 0}, Rotation: mgl32.QuatRotate(-1.57, mgl32.Vec3{1, 0, 0})}}
	for _, c := range []struct {
		name, world string
		people      crowd.Crowd
		camera      render.Camera
		scale       float32
		// assembly is how many metres ahead one of 120,000 triangles stands, a metre wide, or 0 for none.
		assembly float32
	}{
		{"park-32-avatars-200-balls", "park", crowd.Crowd{Avatars: 32, Balls: 200}, overLawn, 1, 0},
		{"park-32-avatars-200-balls-best", "park", crowd.Crowd{Avatars: 32, Balls: 200}, overLawn, 0, 0},
		{"park-8-avatars-half-scale", "park", crowd.Crowd{Avatars: 8}, overLawn, 0.5, 0},
		{"park", "park", crowd.Crowd{}, overLawn, 1, 0},
		{"park-assembly-at-3-m", "park", crowd.Crowd{}, overLawn, 1, 3},
		{"park-assembly-at-1.2-m", "park", crowd.Crowd{}, overLawn, 1, 1.2},
		{"park-assembly-at-0.6-m", "park", crowd.Crowd{}, overLawn, 1, 0.6},
		{"park-8-avatars", "park", crowd.Crowd{Avatars: 8}, overLawn, 1, 0},
		{"studio-8-avatars", "studio", crowd.Crowd{Avatars: 8}, atTheDoor, 1, 0},
		{"studio-8-avatars-assembly", "studio", crowd.Crowd{Avatars: 8}, atTheDoor, 1, 1.2},
		{"arena-5000-balls-best", "arena", crowd.Crowd{Avatars: 8, Balls: 5000}, above, 0, 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			r, v := crowded(b, c.world, c.people)
			if r.Scale = c.scale; c.assembly > 0 {
				model := drawtest.Convert(b, asset.Input{Name: "assembly.obj", Data: drawtest.Assembly(60)})
				pose := view.Pose{Position: c.camera.Position.Add(c.camera.Rotation.Rotate(mgl32.Vec3{0, 0, -c.assembly})), Rotation: mgl32.QuatRotate(0.7, mgl32.Vec3{0.6, 0.8, 0})}
				v.Instances = append(v.Instances, view.Instance{Pose: pose, Scale: mgl32.Vec3{1, 1, 1}.Mul(0.7 / model.Radius), Colour: white, Model: model})
			}
			dst := ebiten.NewImageWithOptions(image.Rect(0, 0, 1280, 720), &ebiten.NewImageOptions{Unmanaged: true})
			defer dst.Deallocate()
			frame := func() {
				window.Frame(func() {
					r.Draw(dst, v, c.camera)
					dst.At(0, 0)
				})
			}
			for frame(); r.Stats().Waiting; {
				frame()
			}
			var times []time.Duration
			for b.Loop() {
				frame()
				times = append(times, r.Stats().Time)
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "draw-ms")
			b.ReportMetric(float64(r.Stats().DrawCalls), "calls")
			b.ReportMetric(float64(r.Stats().Triangles), "triangles")
			b.ReportMetric(float64(r.Stats().Spheres), "spheres")
		})
	}
}
