package rules

import (
	"math"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// TurnScale is the length of a rotation in an input.
const TurnScale = 4096

// goldenAngle, in radians, spreads any number of things evenly round a point.
const goldenAngle = 2.399963229728653

func metres(v *pb.Millis) vec.Vec {
	return vec.New(float64(v.GetX()), float64(v.GetY()), float64(v.GetZ())).Scale(0.001)
}

func point(p *pb.Point) vec.Vec {
	return vec.New(float64(p.GetX()), float64(p.GetY()), float64(p.GetZ())).Scale(1.0 / view.PointScale)
}

func rotation(t *pb.Turn) vec.Quat {
	return vec.Quat{X: float64(t.GetX()), Y: float64(t.GetY()), Z: float64(t.GetZ()), W: float64(t.GetW())}.Unit()
}

func sideOf(hand pb.Hand) view.Side {
	if hand == pb.Hand_HAND_RIGHT {
		return view.Right
	}
	return view.Left
}

func ticks(seconds float64) uint64 { return uint64(math.Round(vec.Mul(seconds, TicksPerSecond))) }

func duration(ticks uint64) time.Duration {
	return time.Duration(ticks) * (time.Second / TicksPerSecond)
}

func up(height float64) vec.Vec { return vec.Vec{Y: height} }

// within reports whether an offset is no longer than a distance.
func within(offset vec.Vec, distance float64) bool {
	return offset.LenSqr() <= vec.Mul(distance, distance)
}
