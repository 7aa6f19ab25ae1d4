package render

import (
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/render/internal/batch"
	"github.com/tandem-vr/tandem/scene/view"
)

const defaultFieldOfView = 62 * math.Pi / 180

// Camera looks along the -z of its pose.
type Camera struct {
	view.Pose
	// FieldOfView is the angle from top to bottom, in radians. 0 means 62°.
	FieldOfView float32
}

// Project finds a point's pixel in a picture of a size, and how far ahead of
// the camera it is. If that is not positive, the pixel means nothing.
func (c Camera) Project(point mgl32.Vec3, size image.Point) (pixel mgl32.Vec2, ahead float32) {
	lens := c.lens(size)
	p := lens.ToView(point)
	if p[2] <= 0 {
		return mgl32.Vec2{}, p[2]
	}
	return mgl32.Vec2{lens.Width/2 + p[0]*lens.Focal/p[2], lens.Height/2 + p[1]*lens.Focal/p[2]}, p[2]
}

// Ray returns the unit vector from the camera through a pixel of a picture of a size.
func (c Camera) Ray(pixel mgl32.Vec2, size image.Point) mgl32.Vec3 {
	lens := c.lens(size)
	return lens.Ray(pixel[0], pixel[1]).Normalize()
}

func (c Camera) lens(size image.Point) batch.Lens {
	angle := float64(c.FieldOfView)
	if !(angle > 0 && angle < math.Pi) {
		angle = defaultFieldOfView
	}
	turn := c.Rotation.Normalize()
	return batch.Lens{
		Eye:    c.Position,
		Right:  turn.Rotate(mgl32.Vec3{1, 0, 0}),
		Down:   turn.Rotate(mgl32.Vec3{0, -1, 0}),
		Ahead:  turn.Rotate(mgl32.Vec3{0, 0, -1}),
		Width:  float32(size.X),
		Height: float32(size.Y),
		Focal:  float32(size.Y) / 2 / float32(math.Tan(angle/2)),
	}
}
