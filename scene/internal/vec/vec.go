// Package vec is arithmetic that gives the same bits on every machine.
//
// Go may fuse a*b + c into one instruction with one rounding, even across
// statements and inlined calls, unless the product is written float64(a*b).
// Every product here is, and so must be every product in code that simulates.
// Division by a power of two counts as a product. Of package math, only exact
// functions are safe: Sqrt, Abs, Floor, Round, Mod and the like.
package vec

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// Vec is a point or a direction.
type Vec struct{ X, Y, Z float64 }

// New returns a vector.
func New(x, y, z float64) Vec { return Vec{x, y, z} }

// Mul is a product that is never fused with a sum.
func Mul(a, b float64) float64 { return float64(a * b) }

// Clamp returns x within low and high. NaN gives low.
func Clamp(x, low, high float64) float64 {
	if x > high {
		return high
	}
	if x >= low {
		return x
	}
	return low
}

// Thousandths rounds x, such as metres to millimetres. It limits x to 100,000 either way, and takes NaN as 0.
func Thousandths(x float64) int32 {
	if math.IsNaN(x) {
		return 0
	}
	return int32(math.Round(Mul(Clamp(x, -1e5, 1e5), 1000)))
}

func (a Vec) Add(b Vec) Vec { return Vec{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }
func (a Vec) Sub(b Vec) Vec { return Vec{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }
func (a Vec) Neg() Vec      { return Vec{-a.X, -a.Y, -a.Z} }

func (a Vec) Scale(s float64) Vec { return Vec{float64(a.X * s), float64(a.Y * s), float64(a.Z * s)} }

// AddScaled returns a + b*s.
func (a Vec) AddScaled(b Vec, s float64) Vec {
	return Vec{a.X + float64(b.X*s), a.Y + float64(b.Y*s), a.Z + float64(b.Z*s)}
}

func (a Vec) Dot(b Vec) float64 { return float64(a.X*b.X) + float64(a.Y*b.Y) + float64(a.Z*b.Z) }

func (a Vec) Cross(b Vec) Vec {
	return Vec{
		float64(a.Y*b.Z) - float64(a.Z*b.Y),
		float64(a.Z*b.X) - float64(a.X*b.Z),
		float64(a.X*b.Y) - float64(a.Y*b.X),
	}
}

func (a Vec) LenSqr() float64 { return a.Dot(a) }
func (a Vec) Len() float64    { return math.Sqrt(a.Dot(a)) }

// Unit returns a's direction, or zero if it has none.
func (a Vec) Unit() Vec {
	length := a.Len()
	if length < 1e-12 {
		return Vec{}
	}
	return a.Scale(1 / length)
}

// Limit returns a, shortened if it is longer than length.
func (a Vec) Limit(length float64) Vec {
	if sqr := a.Dot(a); sqr > float64(length*length) {
		return a.Scale(length / math.Sqrt(sqr))
	}
	return a
}

// Flat returns a without its height.
func (a Vec) Flat() Vec { return Vec{a.X, 0, a.Z} }

// Lerp returns the point a fraction t of the way to b.
func (a Vec) Lerp(b Vec, t float64) Vec { return a.AddScaled(b.Sub(a), t) }

// Min and Max return the lowest and the highest corner of the box round a and b.
func (a Vec) Min(b Vec) Vec { return Vec{min(a.X, b.X), min(a.Y, b.Y), min(a.Z, b.Z)} }
func (a Vec) Max(b Vec) Vec { return Vec{max(a.X, b.X), max(a.Y, b.Y), max(a.Z, b.Z)} }

// Clamp returns a with each coordinate within low and high.
func (a Vec) Clamp(low, high float64) Vec {
	return Vec{Clamp(a.X, low, high), Clamp(a.Y, low, high), Clamp(a.Z, low, high)}
}

// From is the inverse of View.
func From(v mgl32.Vec3) Vec { return Vec{float64(v[0]), float64(v[1]), float64(v[2])} }

// View returns a in the form that views use.
func (a Vec) View() mgl32.Vec3 { return mgl32.Vec3{float32(a.X), float32(a.Y), float32(a.Z)} }
