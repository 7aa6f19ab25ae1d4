package bridge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// largestMessage is in bytes.
	largestMessage = 32 << 10
	// furthest is more than any play area, in metres along an axis.
	furthest = 50
	// latest keeps a bridge's time within a time.Duration, in microseconds.
	latest = 1 << 52
	// rounding is how far past a limit a device's arithmetic may stray.
	rounding = 0.02
)

// decode reads a message and checks every number in it.
func decode(data []byte, json bool) (*pb.FromBridge, *wire.Refusal) {
	if len(data) > largestMessage {
		return nil, wire.Refuse(wire.Oversized, fmt.Sprintf("a message may have at most %d bytes", largestMessage))
	}
	unmarshal, m := proto.Unmarshal, new(pb.FromBridge)
	if json {
		unmarshal = protojson.Unmarshal
	}
	if err := unmarshal(data, m); err != nil {
		return nil, wire.Refuse(wire.Malformed, strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:")))
	}
	if len(m.GetAudio().GetPcm())%2 != 0 {
		return nil, wire.Refuse(wire.Malformed, "audio.pcm has half a sample")
	}
	if n := len(m.GetFetch().GetDigest()); n != 0 && n != sha256.Size {
		return nil, wire.Refuse(wire.Malformed, "fetch.digest must be a SHA-256, of 32 bytes")
	}
	unknown := func(w *pb.VideoWant) bool {
		return w.GetFeed() != pb.Feed_FEED_SCREEN && w.GetFeed() != pb.Feed_FEED_CAMERA
	}
	if wants := m.GetWatch().GetAll(); len(wants) > mostWatched || slices.ContainsFunc(wants, unknown) {
		return nil, wire.Refuse(wire.OutOfRange, fmt.Sprintf("watch may have at most %d feeds, each a screen or a camera", mostWatched))
	}
	in := m.GetInput()
	if in.GetTimeUs() < 0 || in.GetTimeUs() > latest {
		return nil, wire.Refuse(wire.OutOfRange, "input.timeUs must be from 0 to 2^52")
	}
	fault := cmp.Or(within("head.", poseFault(in.GetHead())), within("left.", controllerFault(in.GetLeft())), within("right.", controllerFault(in.GetRight())))
	if fault != "" {
		return nil, wire.Refuse(wire.OutOfRange, "input."+fault)
	}
	return m, nil
}

// within puts the name of a message before a fault in one of its fields.
func within(name, fault string) string {
	if fault == "" {
		return ""
	}
	return name + fault
}

func controllerFault(c *pb.Controller) string {
	return cmp.Or(
		within("grip.", poseFault(c.GetGrip())), within("aim.", poseFault(c.GetAim())),
		rangeFault("trigger", 0, 1, c.GetTrigger()), rangeFault("squeeze", 0, 1, c.GetSqueeze()),
		rangeFault("stick", -1, 1, c.GetStick().GetX(), c.GetStick().GetY()))
}

func poseFault(pose *pb.Pose) string {
	p, q := pose.GetPosition(), pose.GetRotation()
	fault := cmp.Or(
		rangeFault("position", -furthest, furthest, p.GetX(), p.GetY(), p.GetZ()),
		rangeFault("rotation", -1, 1, q.GetX(), q.GetY(), q.GetZ(), q.GetW()))
	length := math.Sqrt(float64(q.GetX()*q.GetX() + q.GetY()*q.GetY() + q.GetZ()*q.GetZ() + q.GetW()*q.GetW()))
	if fault == "" && length != 0 && math.Abs(length-1) > 0.1 {
		return fmt.Sprintf("rotation has length %.3g, and must have length 1", length)
	}
	return fault
}

func rangeFault(name string, low, high float32, values ...float32) string {
	for _, x := range values {
		// Written so that NaN fails.
		if inside := x >= low-rounding && x <= high+rounding; !inside {
			return fmt.Sprintf("%s has %v, and must be from %v to %v", name, x, low, high)
		}
	}
	return ""
}
