package batch

import "github.com/go-gl/mathgl/mgl32"

// Near is the distance to the near plane, in metres. The shaders' depth keys start there.
const Near = 0.0625

// Lens is a pinhole camera over a picture. Its view space has x right, y down and z ahead.
type Lens struct {
	Eye, Right, Down, Ahead mgl32.Vec3
	// Width, Height and Focal are in pixels.
	Width, Height, Focal float32
}

// ToView takes a point of the world into view space.
func (l *Lens) ToView(p mgl32.Vec3) mgl32.Vec3 {
	x, y, z := l.turn(p[0]-l.Eye[0], p[1]-l.Eye[1], p[2]-l.Eye[2])
	return mgl32.Vec3{x, y, z}
}

func (l *Lens) turn(x, y, z float32) (right, down, ahead float32) {
	return l.Right[0]*x + l.Right[1]*y + l.Right[2]*z,
		l.Down[0]*x + l.Down[1]*y + l.Down[2]*z,
		l.Ahead[0]*x + l.Ahead[1]*y + l.Ahead[2]*z
}

// Ray returns the way through a pixel, with a length that goes one metre ahead.
func (l *Lens) Ray(x, y float32) mgl32.Vec3 {
	return l.Ahead.Add(l.Right.Mul((x - l.Width/2) / l.Focal)).Add(l.Down.Mul((y - l.Height/2) / l.Focal))
}

// Mirrored returns the lens that sees, at each pixel, what the ground would reflect there.
func (l *Lens) Mirrored() Lens {
	m := *l
	m.Eye[1], m.Right[1], m.Down[1], m.Ahead[1] = -l.Eye[1], -l.Right[1], -l.Down[1], -l.Ahead[1]
	return m
}

// Rays returns the matrix that takes (x, y, 1) to Ray(x, y).
func (l *Lens) Rays() mgl32.Mat3 {
	return mgl32.Mat3FromCols(l.Right.Mul(1/l.Focal), l.Down.Mul(1/l.Focal), l.Ray(0, 0))
}
