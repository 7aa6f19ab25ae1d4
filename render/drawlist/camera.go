package drawlist

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

const defaultFieldOfView = 62 * math.Pi / 180

// Camera looks along the -z of its pose.
type Camera struct {
	view.Pose
	// FieldOfView is the angle from top to bottom, in radians. 0 means 62°.
	FieldOfView float32
}

// Focal returns the focal length, in the pixels of a picture of a height.
func (c Camera) Focal(height float32) float32 {
	angle := float64(c.FieldOfView)
	if !(angle > 0 && angle < math.Pi) {
		angle = defaultFieldOfView
	}
	return height / 2 / float32(math.Tan(angle/2))
}

// Project finds a point's pixel in a picture of a size, and how far ahead of
// the camera it is. If that is not positive, the pixel means nothing.
func (c Camera) Project(point mgl32.Vec3, size mgl32.Vec2) (pixel mgl32.Vec2, ahead float32) {
	p := c.Rotation.Normalize().Conjugate().Rotate(point.Sub(c.Position))
	if ahead = -p[2]; ahead <= 0 {
		return mgl32.Vec2{}, ahead
	}
	return size.Mul(0.5).Add(mgl32.Vec2{p[0], -p[1]}.Mul(c.Focal(size[1]) / ahead)), ahead
}

// Ray returns the unit vector from the camera through a pixel of a picture of a size.
func (c Camera) Ray(pixel, size mgl32.Vec2) mgl32.Vec3 {
	return c.Rotation.Normalize().Rotate(mgl32.Vec3{pixel[0] - size[0]/2, size[1]/2 - pixel[1], -c.Focal(size[1])}).Normalize()
}

// Viewpoint is what the camera sees in a picture of a size.
func (c Camera) Viewpoint(size mgl32.Vec2) Viewpoint {
	turn, focal := c.Rotation.Normalize(), c.Focal(size[1])
	v := Viewpoint{Eye: c.Position, Ahead: turn.Rotate(mgl32.Vec3{0, 0, -1}), Focal: focal, Detail: focal}
	for _, inward := range [...]mgl32.Vec3{{focal, 0, -size[0] / 2}, {-focal, 0, -size[0] / 2}, {0, focal, -size[1] / 2}, {0, -focal, -size[1] / 2}} {
		v.Sides = append(v.Sides, Plane{Normal: turn.Rotate(inward.Normalize())})
	}
	return v
}
