package vec

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// Quat is a rotation, of length 1.
type Quat struct{ X, Y, Z, W float64 }

// Identity returns no rotation.
func Identity() Quat { return Quat{W: 1} }

// AxisAngle returns a turn of angle radians about a unit axis.
func AxisAngle(axis Vec, angle float64) Quat {
	sin, cos := SinCos(float64(angle * 0.5))
	v := axis.Scale(sin)
	return Quat{v.X, v.Y, v.Z, cos}
}

// Yaw returns a turn about y, anticlockwise as seen from above.
func Yaw(angle float64) Quat { return AxisAngle(Vec{Y: 1}, angle) }

// Forward returns where -z points after Yaw(heading).
func Forward(heading float64) Vec {
	sin, cos := SinCos(heading)
	return Vec{-sin, 0, -cos}
}

// Heading is the inverse of Forward.
func Heading(direction Vec) float64 { return Atan2(-direction.X, -direction.Z) }

func (q Quat) axis() Vec { return Vec{q.X, q.Y, q.Z} }

// Mul returns the rotation r followed by q.
func (q Quat) Mul(r Quat) Quat {
	a, b := q.axis(), r.axis()
	v := a.Cross(b).AddScaled(b, q.W).AddScaled(a, r.W)
	return Quat{v.X, v.Y, v.Z, float64(q.W*r.W) - a.Dot(b)}
}

func (q Quat) Inverse() Quat { return Quat{-q.X, -q.Y, -q.Z, q.W} }

func (q Quat) Dot(r Quat) float64 { return q.axis().Dot(r.axis()) + float64(q.W*r.W) }

// Unit returns q scaled to length 1, or no rotation if q is zero.
func (q Quat) Unit() Quat {
	sqr := q.Dot(q)
	if sqr < 1e-24 {
		return Identity()
	}
	s := 1 / math.Sqrt(sqr)
	return Quat{float64(q.X * s), float64(q.Y * s), float64(q.Z * s), float64(q.W * s)}
}

func (q Quat) Rotate(v Vec) Vec {
	t := q.axis().Cross(v)
	t = t.Add(t)
	return v.AddScaled(t, q.W).Add(q.axis().Cross(t))
}

// Turn returns q after a small further turn: an axis of the world times an
// angle. The angle is right to 0.1% up to a radian.
func (q Quat) Turn(by Vec) Quat {
	// The series of tan(angle/2)/angle.
	sqr := by.LenSqr()
	h := by.Scale(0.5 + float64(sqr*(1.0/24+float64(sqr*(1.0/240)))))
	a := q.axis()
	v := a.Add(h.Cross(a)).AddScaled(h, q.W)
	return Quat{v.X, v.Y, v.Z, q.W - h.Dot(a)}.Unit()
}

// To returns the shortest turn from q to r, as an axis of the world times an angle.
func (q Quat) To(r Quat) Vec {
	d := r.Mul(q.Inverse())
	if d.W < 0 {
		d = Quat{-d.X, -d.Y, -d.Z, -d.W}
	}
	half := Atan2(d.axis().Len(), d.W)
	return d.axis().Unit().Scale(half + half)
}

// View returns q in the form that views use.
func (q Quat) View() mgl32.Quat { return mgl32.Quat{W: float32(q.W), V: q.axis().View()} }
