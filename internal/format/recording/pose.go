package recording

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	rotationScale  = 8192
	numbersPerPose = 7
)

func posesOf(rig *view.Rig) [3]*view.Pose {
	return [3]*view.Pose{&rig.Head, &rig.Hands[view.Left].Pose, &rig.Hands[view.Right].Pose}
}

func encodePose(player view.PlayerID, rig view.Rig) *pb.RecordedPose {
	out := &pb.RecordedPose{Player: uint32(player), Numbers: make([]int32, 0, 3*numbersPerPose)}
	for _, p := range posesOf(&rig) {
		at, turn := scene.Millis(p.Position), p.Rotation.Scale(rotationScale)
		out.Numbers = append(out.Numbers, at.GetX(), at.GetY(), at.GetZ())
		for _, number := range [...]float32{turn.V[0], turn.V[1], turn.V[2], turn.W} {
			out.Numbers = append(out.Numbers, int32(math.Round(float64(number))))
		}
	}
	for side, hand := range rig.Hands {
		bits := uint32(hand.Shape&7) << 1
		if hand.Tracked {
			bits |= 1
		}
		out.Hands |= bits << (4 * side)
	}
	return out
}

func decodePose(in *pb.RecordedPose) (rig view.Rig) {
	var n [3 * numbersPerPose]float32
	for i, number := range in.GetNumbers()[:min(len(n), len(in.GetNumbers()))] {
		n[i] = float32(number)
	}
	for i, p := range posesOf(&rig) {
		own := n[i*numbersPerPose:]
		p.Position = mgl32.Vec3{own[0] / 1000, own[1] / 1000, own[2] / 1000}
		p.Rotation = mgl32.Quat{V: mgl32.Vec3(own[3:6]), W: own[6]}.Normalize()
	}
	for side := range rig.Hands {
		bits := in.GetHands() >> (4 * side)
		rig.Hands[side].Tracked, rig.Hands[side].Shape = bits&1 != 0, min(view.Shape(bits>>1&7), view.Wave)
	}
	return rig
}
