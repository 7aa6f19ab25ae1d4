package swarm

import (
	"errors"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/lab/ownership"
	"github.com/tandem-vr/tandem/net/internal/pose"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

const (
	motionSize = 13
	// largest bounds every number of thousandths in a message.
	largest = 100_000_000
	// mostSmall bounds the lists that are not of balls.
	mostSmall = 64
)

func parts(b *ownership.Ball) [4]*mgl32.Vec3 {
	return [...]*mgl32.Vec3{&b.Position, &b.Velocity, &b.Spin, &b.Rotation.V}
}

func pack(ball int, c claim, b ownership.Ball) *pb.PeerBall {
	motion := make([]int32, 0, motionSize)
	for _, v := range parts(&b) {
		motion = append(motion, scene.Thousandths(v[0]), scene.Thousandths(v[1]), scene.Thousandths(v[2]))
	}
	return &pb.PeerBall{Claim: c.wire(ball), Motion: append(motion, scene.Thousandths(b.Rotation.W))}
}

func unpack(packed *pb.PeerBall) (b ownership.Ball) {
	motion := packed.GetMotion()
	for i, v := range parts(&b) {
		*v = scene.Metres(&pb.Millis{X: motion[3*i], Y: motion[3*i+1], Z: motion[3*i+2]})
	}
	b.Rotation.W = float32(motion[motionSize-1]) / 1000
	b.Rotation = b.Rotation.Normalize()
	return b
}

func inRange(numbers ...int32) bool {
	return !slices.ContainsFunc(numbers, func(n int32) bool { return n < -largest || n > largest })
}

func vectorInRange(v *pb.Millis) bool { return inRange(v.GetX(), v.GetY(), v.GetZ()) }

// Check says why a message is malformed or out of range. One that passes is safe to receive.
func Check(m *pb.PeerMessage) error {
	if max(len(m.GetSettings()), len(m.GetInputs()), len(m.GetPeers())) > mostSmall {
		return errors.New("a list is too long")
	}
	for _, b := range slices.Concat(m.GetHandovers(), m.GetBackups(), m.GetDoubts(), m.GetStream()) {
		if len(b.GetMotion()) != motionSize || !inRange(b.GetMotion()...) {
			return errors.New("a ball is incomplete or out of range")
		}
	}
	if slices.ContainsFunc(m.GetHits(), func(h *pb.PeerHit) bool { return !vectorInRange(h.GetChange()) }) {
		return errors.New("a hit is out of range")
	}
	if f := m.GetForces(); len(f.GetBalls()) > MaxBalls || len(f.GetAccelerations()) != 2*len(f.GetBalls()) || !inRange(f.GetAccelerations()...) {
		return errors.New("a force is incomplete or out of range")
	}
	angles := m.GetShare().GetAngles()
	if n := len(angles); n > marks || !slices.IsSorted(angles) || n > 0 && angles[n-1] >= turn || m.GetShare().GetOwned() > MaxBalls {
		return errors.New("a share is out of order or range")
	}
	ends := m.GetSectors().GetEnds()
	if n := len(ends); m.GetSectors() != nil && (n == 0 || n > MaxPeers || n != len(m.GetSectors().GetOwners()) || !slices.IsSorted(ends) || ends[n-1] != turn) {
		return errors.New("the sectors do not make a circle")
	}
	player := m.GetPlayer()
	if n := len(player.GetPose()); n != 0 && n != pose.Size || !vectorInRange(player.GetPosition()) || !vectorInRange(player.GetVelocity()) {
		return errors.New("a player is incomplete or out of range")
	}
	inputs := append(slices.Clip(m.GetInputs()), &pb.Input{Action: &pb.Input_Influence{Influence: player.GetRegion()}})
	for _, s := range m.GetSettings() {
		inputs = append(inputs, &pb.Input{Action: &pb.Input_Setting{Setting: s.GetSetting()}})
	}
	for _, input := range inputs {
		if err := scene.CheckInput(input); err != nil {
			return err
		}
	}
	return nil
}
