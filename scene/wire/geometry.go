package wire

import (
	"encoding/binary"
	"fmt"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// EncodePose returns a pose's wire form.
func EncodePose(p view.Pose) *pb.Pose {
	q := p.Rotation
	return &pb.Pose{Position: encodeVector(p.Position), Rotation: &pb.Quaternion{X: q.V[0], Y: q.V[1], Z: q.V[2], W: q.W}}
}

// DecodePose returns a pose with a rotation of unit length. Absent parts are neutral.
func DecodePose(p *pb.Pose) view.Pose {
	q := p.GetRotation()
	rotation := mgl32.Quat{W: q.GetW(), V: mgl32.Vec3{q.GetX(), q.GetY(), q.GetZ()}}
	return view.Pose{Position: decodeVector(p.GetPosition()), Rotation: rotation.Normalize()}
}

func encodeVector(v mgl32.Vec3) *pb.Vector { return &pb.Vector{X: v[0], Y: v[1], Z: v[2]} }

func decodeVector(v *pb.Vector) mgl32.Vec3 { return mgl32.Vec3{v.GetX(), v.GetY(), v.GetZ()} }

func encodeColour(c color.NRGBA) uint32 { return binary.BigEndian.Uint32([]byte{c.R, c.G, c.B, c.A}) }

func decodeColour(c uint32) color.NRGBA {
	return color.NRGBA{uint8(c >> 24), uint8(c >> 16), uint8(c >> 8), uint8(c)}
}

// largest bounds every length that is read, so that products of two stay finite.
const largest = 1e9

// checker remembers the first fault in a message, so that decoding can read straight through.
type checker struct{ err error }

func (c *checker) require(ok bool, what string) {
	if !ok && c.err == nil {
		c.err = fmt.Errorf("%s is out of range", what)
	}
}

func (c *checker) number(x float32) float32 {
	c.require(x >= -largest && x <= largest, "a number")
	return x
}

func (c *checker) double(x float64) float64 {
	c.require(!math.IsNaN(x) && !math.IsInf(x, 0), "a number")
	return x
}

func (c *checker) finite(v mgl32.Vec3) mgl32.Vec3 {
	return mgl32.Vec3{c.number(v[0]), c.number(v[1]), c.number(v[2])}
}

func (c *checker) vector(v *pb.Vector) mgl32.Vec3 { return c.finite(decodeVector(v)) }

func (c *checker) pose(p *pb.Pose) view.Pose {
	pose := DecodePose(p)
	c.finite(pose.Position)
	c.require(mgl32.Abs(pose.Rotation.Len()-1) < 0.01, "a rotation")
	return pose
}

// choice reads one of the values from 0 to last.
func (c *checker) choice(n uint32, last uint8, what string) uint8 {
	c.require(n <= uint32(last), what)
	return uint8(n)
}

// place is a pose as it lies in a move: three 24-bit millimetres and a packed rotation.
type place [13]byte

// moveSize is an id, a place and a count of spans.
const moveSize = 4 + len(place{}) + 1

// rotationUnit is one step of a packed rotation. No part but the largest exceeds 1/√2.
const rotationUnit = 1 / (511 * math.Sqrt2)

func encodePlace(p view.Pose) (b place) {
	for axis, metres := range p.Position {
		mm := vec.Thousandths(float64(mgl32.Clamp(metres, -8000, 8000)))
		b[3*axis], b[3*axis+1], b[3*axis+2] = byte(mm), byte(mm>>8), byte(mm>>16)
	}
	q := p.Rotation.Normalize()
	parts, big := [4]float32{q.V[0], q.V[1], q.V[2], q.W}, 0
	for i, part := range parts {
		if mgl32.Abs(part) > mgl32.Abs(parts[big]) {
			big = i
		}
	}
	bits, perUnit := uint32(big), float32(math.Copysign(1/rotationUnit, float64(parts[big])))
	for i, part := range parts {
		if i != big {
			bits = bits<<10 | uint32(part*perUnit+511.5)&1023
		}
	}
	binary.LittleEndian.PutUint32(b[9:], bits)
	return b
}

func decodePlace(b place) (p view.Pose) {
	for axis := range p.Position {
		mm := int32(b[3*axis]) | int32(b[3*axis+1])<<8 | int32(int8(b[3*axis+2]))<<16
		p.Position[axis] = float32(mm) / 1000
	}
	bits := binary.LittleEndian.Uint32(b[9:])
	var parts [4]float32
	big, rest := int(bits>>30), float32(1)
	for i := 3; i >= 0; i-- {
		if i != big {
			parts[i] = (float32(bits&1023) - 511) * rotationUnit
			rest -= parts[i] * parts[i]
			bits >>= 10
		}
	}
	parts[big] = float32(math.Sqrt(float64(max(rest, 0))))
	p.Rotation = mgl32.Quat{W: parts[3], V: mgl32.Vec3(parts[:3])}.Normalize()
	return p
}
