package batch

import (
	"flag"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"pgregory.net/rapid"

	"github.com/tandem-vr/tandem/render/internal/crowd"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// -rapid.seed on the command line still wins.
func init() { _ = flag.Set("rapid.seed", "1") }

func crowdedPark(t testing.TB, people crowd.Crowd) (*Batch, []view.Instance) {
	world, err := scene.Load("park")
	if err != nil {
		t.Fatal(err)
	}
	b, err := New(world.Stage(), nil)
	if err != nil {
		t.Fatal(err)
	}
	v := new(view.View)
	scene.NewState(world).View(v)
	people.Join(v)
	scene.AddAvatars(v, world.Stage(), scene.AvatarOptions{})
	return b, v.Instances
}

func picture(eye mgl32.Vec3, yaw, pitch float32) Picture {
	turn := mgl32.AnglesToQuat(yaw, pitch, 0, mgl32.YXZ)
	l := Lens{eye, turn.Rotate(mgl32.Vec3{1, 0, 0}), turn.Rotate(mgl32.Vec3{0, -1, 0}), turn.Rotate(mgl32.Vec3{0, 0, -1}), 1280, 720, 600}
	return Picture{Lens: l, Window: l.Whole(), Detail: 600}
}

func TestEveryVertexIsBeyondTheNearPlaneAndCloseToThePicture(t *testing.T) {
	b, instances := crowdedPark(t, crowd.Crowd{Avatars: 32, Balls: 200})
	rapid.Check(t, func(t *rapid.T) {
		between := func(low, high float32) float32 { return rapid.Float32Range(low, high).Draw(t, "") }
		b.Fill(picture(mgl32.Vec3{between(-20, 20), between(0.02, 4), between(-20, 20)}, between(-math.Pi, math.Pi), between(-1.57, 1.57)), instances)
		lists := []*Triangles{&b.Meshes, &b.Balls, &b.Shadows}
		for i := range b.Glass {
			lists = append(lists, &b.Glass[i].Triangles)
		}
		for _, list := range lists {
			for _, i := range list.Indices {
				v := &list.Vertices[i]
				if !(abs(v.DstX-640) <= 1280 && abs(v.DstY-360) <= 720) || list == &b.Meshes && !(v.Custom3 > 0 && v.Custom3 < 1.01/Near) {
					t.Fatalf("%+v", v)
				}
			}
		}
	})
}

func TestFillingAgainAllocatesNothing(t *testing.T) {
	b, instances := crowdedPark(t, crowd.Crowd{Avatars: 32, Balls: 200})
	p := picture(mgl32.Vec3{0, 3, 12}, 0, -0.15)
	if n := testing.AllocsPerRun(3, func() { b.Fill(p, instances) }); n != 0 || len(b.Meshes.Indices) == 0 {
		t.Errorf("%v allocations for %d indices", n, len(b.Meshes.Indices))
	}
}

func BenchmarkFill(b *testing.B) {
	batch, instances := crowdedPark(b, crowd.Crowd{Avatars: 32, Balls: 200})
	p := picture(mgl32.Vec3{0, 3, 12}, 0, -0.15)
	for b.Loop() {
		batch.Fill(p, instances)
	}
	b.ReportMetric(float64(len(batch.Meshes.Vertices)), "vertices")
	b.ReportMetric(float64(len(batch.list.Solid)+len(batch.list.Glass)), "instances")
}
