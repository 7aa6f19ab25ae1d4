package render_test

import (
	"fmt"
	"image"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/render"
	"github.com/tandem-vr/tandem/scene/view"
)

// A name tag is drawn at the pixel that the camera finds for it.
func ExampleCamera_Project() {
	camera := render.Camera{Pose: view.Pose{Position: mgl32.Vec3{0, 1.7, 0}, Rotation: mgl32.QuatIdent()}}
	pixel, ahead := camera.Project(mgl32.Vec3{0, 1.7, -4}, image.Pt(1280, 720))
	fmt.Println(pixel, ahead)
	// Output: [640 360] 4
}
