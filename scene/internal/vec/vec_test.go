package vec

import (
	"math"
	"testing"
)

func TestTrigonometryAgreesWithTheStandardLibrary(t *testing.T) {
	var random Random
	for i := range 10000 {
		angle := random.Between(-50, 50)
		if i <= 16 {
			angle = float64(i-8) * math.Pi / 4
		}
		sin, cos := SinCos(angle)
		if math.Abs(sin-math.Sin(angle)) > 1e-14 || math.Abs(cos-math.Cos(angle)) > 1e-14 {
			t.Fatalf("SinCos(%v) is %v, %v", angle, sin, cos)
		}
		if got := Atan2(3*sin, 3*cos); math.Abs(Wrap(got-angle)) > 1e-14 {
			t.Fatalf("Atan2 of the angle %v is %v", angle, got)
		}
	}
}

func TestRotationsComposeTurnAndUndo(t *testing.T) {
	var random Random
	point := func() Vec { return New(random.Between(-1, 1), random.Between(-1, 1), random.Between(-1, 1)) }
	if got := Yaw(math.Pi / 2).Rotate(Vec{Z: -1}); got.Sub(Vec{X: -1}).Len() > 1e-15 {
		t.Errorf("a quarter turn faces %v", got)
	}
	for range 1000 {
		q, by, p, heading := AxisAngle(point().Unit(), random.Between(-7, 7)), point().Limit(1), point(), random.Between(-3, 3)
		turn := AxisAngle(by.Unit(), by.Len())
		for what, miss := range map[string]float64{
			"Mul":     turn.Mul(q).Rotate(p).Sub(turn.Rotate(q.Rotate(p))).Len(),
			"Inverse": q.Inverse().Rotate(q.Rotate(p)).Sub(p).Len(),
			"To":      q.To(turn.Mul(q)).Sub(by).Len(),
			"Turn":    q.To(q.Turn(by)).Sub(by).Len() - by.Len()/1000,
			"Forward": Yaw(heading).Rotate(Vec{Z: -1}).Sub(Forward(heading)).Len(),
			"Heading": math.Abs(Heading(Forward(heading)) - heading),
		} {
			if miss > 1e-14 {
				t.Fatalf("%s is out by %v", what, miss)
			}
		}
	}
}
