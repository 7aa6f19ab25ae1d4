package scene

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/rules"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// Thousandths returns the whole number of thousandths nearest to x, which is how
// inputs carry numbers. It limits x to 100,000 either way, and takes NaN as 0.
func Thousandths(x float32) int32 { return vec.Thousandths(float64(x)) }

// Millis returns a point or a velocity in the millimetres of an input.
func Millis(metres mgl32.Vec3) *pb.Millis {
	return &pb.Millis{X: Thousandths(metres[0]), Y: Thousandths(metres[1]), Z: Thousandths(metres[2])}
}

// Metres is the inverse of [Millis].
func Metres(v *pb.Millis) mgl32.Vec3 {
	return mgl32.Vec3{float32(v.GetX()) / 1000, float32(v.GetY()) / 1000, float32(v.GetZ()) / 1000}
}

// Influence returns a region as inputs carry it.
func Influence(r view.Region) *pb.Influence {
	return &pb.Influence{Centre: Millis(r.Centre), RadiusMm: uint32(Thousandths(r.Radius)), Strength: Thousandths(r.Strength)}
}

// Point returns a point of a frame as inputs carry it.
func Point(p mgl32.Vec3) *pb.Point {
	units := func(x float32) int32 { return int32(math.Round(vec.Clamp(float64(x), -1e4, 1e4) * view.PointScale)) }
	return &pb.Point{X: units(p[0]), Y: units(p[1]), Z: units(p[2])}
}

// FromPoint is the inverse of [Point].
func FromPoint(p *pb.Point) mgl32.Vec3 {
	return mgl32.Vec3{float32(p.GetX()), float32(p.GetY()), float32(p.GetZ())}.Mul(1.0 / view.PointScale)
}

// Turn returns a rotation as inputs carry it.
func Turn(q mgl32.Quat) *pb.Turn {
	q = q.Normalize()
	units := func(x float32) int32 { return int32(math.Round(vec.Clamp(float64(x), -1, 1) * rules.TurnScale)) }
	return &pb.Turn{X: units(q.V[0]), Y: units(q.V[1]), Z: units(q.V[2]), W: units(q.W)}
}
