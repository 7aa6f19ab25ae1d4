package bots

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// gravity is in metres a second squared.
const gravity = 9.81

func sin(x float32) float32      { return float32(math.Sin(float64(x))) }
func atan2(y, x float32) float32 { return float32(math.Atan2(float64(y), float64(x))) }

// wrap brings an angle to within half a turn of 0.
func wrap(angle float32) float32 { return float32(math.Remainder(float64(angle), 2*math.Pi)) }

func yawOf(direction mgl32.Vec3) float32 { return atan2(-direction.X(), -direction.Z()) }

func heading(yaw float32) mgl32.Vec3 { return mgl32.QuatRotate(yaw, up).Rotate(ahead) }

func flat(v mgl32.Vec3) mgl32.Vec3 { return mgl32.Vec3{v.X(), 0, v.Z()} }

// apart is the distance over the floor.
func apart(a, b mgl32.Vec3) float32 { return flat(a.Sub(b)).Len() }

// towards is a unit vector over the floor.
func towards(from, to mgl32.Vec3) mgl32.Vec3 {
	if d := flat(to.Sub(from)); d.Len() > 1e-3 {
		return d.Normalize()
	}
	return ahead
}

func capped(v mgl32.Vec3, length float32) mgl32.Vec3 {
	if l := v.Len(); l > length {
		return v.Mul(length / l)
	}
	return v
}

// lob returns the velocity that takes a ball from one point to another in so many seconds.
func lob(from, to mgl32.Vec3, seconds float32) mgl32.Vec3 {
	return to.Sub(from).Mul(1 / seconds).Add(up.Mul(gravity * seconds / 2))
}

// bowl returns the velocity with which a ball bounces and rolls to rest just short of a point.
// Tossed upwards at 3 m/s, a park ball with speed v over the ground goes about 2.4v + 0.18v² metres.
func bowl(from, to mgl32.Vec3) mgl32.Vec3 {
	const linear, square, short = 2.4, 0.18, 0.8
	distance := float64(max(apart(from, to)-short, 0))
	speed := (math.Sqrt(linear*linear+4*square*distance) - linear) / (2 * square)
	return towards(from, to).Mul(float32(speed)).Add(up.Mul(3))
}
