// Package pose packs a head and two hands for the stream lane.
//
//	bytes 0-2   stamp: room time in units of 8 µs, modulo 2^24 (134 s), big-endian
//	byte  3     sequence, modulo 256
//	bytes 4-30  these bits, the most significant first:
//	  head        x 13, y 12, z 13, rotation 32
//	  left, right tracked 1, shape 2, x 13, y 12, z 13, rotation 32
//
// A coordinate is millimetres plus half its field's range. The head's are
// measured from a point 1 m above the body, and a hand's from the head. A
// rotation is the index in xyzw of its largest part (2 bits), made positive, then
// the other three: 10 bits each, 511 + 511·√2·part. Any 31 bytes are a valid pose.
package pose

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// Size is the length of a pose, in bytes.
	Size = 31
	// RecordSize is the length of a pose with its player in front.
	RecordSize = 2 + Size

	stampShift = 3
	partScale  = 511 * math.Sqrt2
)

var (
	coordinateBits = [3]int{13, 12, 13}
	headOrigin     = mgl32.Vec3{0, 1, 0}
)

// Stamp returns the room time of a pose that was made within a minute of near.
func Stamp(p []byte, near int64) int64 {
	low := uint32(p[0])<<16 | uint32(p[1])<<8 | uint32(p[2])
	units := near >> stampShift
	return (units + int64(int32((low-uint32(units))<<8)>>8)) << stampShift
}

// SetStamp writes a room time into a pose.
func SetStamp(p []byte, stamp int64) {
	units := stamp >> stampShift
	p[0], p[1], p[2] = byte(units>>16), byte(units>>8), byte(units)
}

// Sequence returns the pose's place among its player's.
func Sequence(p []byte) uint8 { return p[3] }

// Encode packs a rig. What is out of range is moved to the nearest limit.
func Encode(rig view.Rig, stamp int64, sequence uint8) []byte {
	p := make([]byte, Size)
	SetStamp(p, stamp)
	p[3] = sequence
	w := bits{data: p[4:]}
	head := w.putPose(rig.Head, headOrigin)
	for _, hand := range rig.Hands {
		flags := uint32(hand.Shape & 3)
		if hand.Tracked {
			flags |= 4
		}
		w.put(flags, 3)
		w.putPose(hand.Pose, head)
	}
	return p
}

// Decode unpacks a pose of Size bytes.
func Decode(p []byte) view.Rig {
	r := bits{data: p[4:Size]}
	rig := view.Rig{Head: r.pose(headOrigin)}
	for side := range rig.Hands {
		flags := r.get(3)
		rig.Hands[side] = view.Hand{Pose: r.pose(rig.Head.Position), Tracked: flags&4 != 0, Shape: view.Shape(flags & 3)}
	}
	return rig
}

// putPose returns the position as its reader will see it.
func (b *bits) putPose(p view.Pose, origin mgl32.Vec3) mgl32.Vec3 {
	for axis, width := range coordinateBits {
		half := 1 << (width - 1)
		mm := rounded(float64(p.Position[axis]-origin[axis])*1000, half-1)
		b.put(uint32(mm+half), width)
		origin[axis] += float32(mm) / 1000
	}
	q := p.Rotation.Normalize()
	parts := [4]float32{q.V[0], q.V[1], q.V[2], q.W}
	largest := 3
	for i, part := range parts {
		if mgl32.Abs(part) > mgl32.Abs(parts[largest]) {
			largest = i
		}
	}
	b.put(uint32(largest), 2)
	scale := math.Copysign(partScale, float64(parts[largest]))
	for i, part := range parts {
		if i != largest {
			b.put(uint32(rounded(float64(part)*scale, 511)+511), 10)
		}
	}
	return origin
}

func (b *bits) pose(origin mgl32.Vec3) view.Pose {
	for axis, width := range coordinateBits {
		origin[axis] += float32(int(b.get(width))-1<<(width-1)) / 1000
	}
	var parts [4]float32
	largest, rest := int(b.get(2)), float32(1)
	for i := range parts {
		if i != largest {
			parts[i] = float32(int(b.get(10))-511) / partScale
			rest -= parts[i] * parts[i]
		}
	}
	parts[largest] = float32(math.Sqrt(float64(max(rest, 0))))
	return view.Pose{Position: origin, Rotation: mgl32.Quat{V: mgl32.Vec3(parts[:3]), W: parts[3]}.Normalize()}
}

func rounded(x float64, limit int) int {
	if math.IsNaN(x) {
		return 0
	}
	return int(math.Round(min(max(x, float64(-limit)), float64(limit))))
}
