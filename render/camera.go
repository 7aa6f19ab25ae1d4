package render

import (
	"image"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/render/internal/batch"
	"github.com/tandem-vr/tandem/scene/view"
)

// Camera looks along the -z of its pose.
type Camera struct {
	view.Pose
	// FieldOfView is the angle from top to bottom, in radians. 0 means 62°.
	FieldOfView float32
}

// Project finds a point's pixel in a picture of a size, and how far ahead of
// the camera it is. If that is not positive, the pixel means nothing.
func (c Camera) Project(point mgl32.Vec3, size image.Point) (pixel mgl32.Vec2, ahead float32) {
	return drawlist.Camera(c).Project(point, mgl32.Vec2{float32(size.X), float32(size.Y)})
}

// Ray returns the unit vector from the camera through a pixel of a picture of a size.
func (c Camera) Ray(pixel mgl32.Vec2, size image.Point) mgl32.Vec3 {
	return drawlist.Camera(c).Ray(pixel, mgl32.Vec2{float32(size.X), float32(size.Y)})
}

func (c Camera) lens(size image.Point) batch.Lens {
	turn := c.Rotation.Normalize()
	return batch.Lens{
		Eye:    c.Position,
		Right:  turn.Rotate(mgl32.Vec3{1, 0, 0}),
		Down:   turn.Rotate(mgl32.Vec3{0, -1, 0}),
		Ahead:  turn.Rotate(mgl32.Vec3{0, 0, -1}),
		Width:  float32(size.X),
		Height: float32(size.Y),
		Focal:  drawlist.Camera(c).Focal(float32(size.Y)),
	}
}
