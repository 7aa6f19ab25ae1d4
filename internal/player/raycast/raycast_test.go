package raycast

import (
	"image/color"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestRayStopsAtTheNearestSurface(t *testing.T) {
	park, err := scene.Load("park")
	if err != nil {
		t.Fatal(err)
	}
	// A quarter turn makes this box 2 m high, 1 m along x and 8 m along z.
	stage := &view.Stage{Meshes: park.Stage().Meshes, Scenery: []view.Instance{{
		Mesh: view.MeshBox, Scale: mgl32.Vec3{4, 1, 0.5}, Colour: color.NRGBA{A: 255},
		Pose: view.Pose{Position: mgl32.Vec3{10, 1, 0}, Rotation: mgl32.QuatRotate(math.Pi/2, mgl32.Vec3{0, 1, 0})},
	}}}
	east, down := mgl32.Vec3{1, 0, 0}, mgl32.Vec3{0, -1, 0}
	for name, c := range map[string]struct {
		ray  Ray
		want float32
	}{
		"its side":   {Ray{mgl32.Vec3{0, 1.5, 3}, east}, 9.5},
		"its top":    {Ray{mgl32.Vec3{10, 5, -3}, down}, 3},
		"the ground": {Ray{mgl32.Vec3{12, 5, 0}, down}, 5},
		"over it":    {Ray{mgl32.Vec3{0, 2.1, 0}, east}, 50},
		"past it":    {Ray{mgl32.Vec3{11, 1, 0}, east}, 50},
	} {
		if got := c.ray.Cast(stage, 50); mgl32.Abs(got-c.want) > 1e-3 {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}
