package pilot

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// A region's least and greatest radius, and its furthest from the hand, in metres.
const leastRegion, mostRegion, regionRange = 1, 30, 60

// region is a headset's work on the player's circle of influence. It follows the
// aim over the floor: the turning hand's trigger attracts and the other's repels.
type region struct {
	// sent has a strength only while a hand is at work.
	sent   view.Region
	radius float32
	nextAt time.Duration
}

func (d *driver) resize(metres float32) {
	if d.region.sent.Strength != 0 {
		d.region.radius = mgl32.Clamp(d.region.radius+metres, leastRegion, mostRegion)
	}
}

func (d *driver) influence(now time.Duration) {
	r := &d.region
	if r.sent.Strength == 0 {
		r.radius = max(d.me.Region.Radius, leastRegion)
	}
	next := view.Region{Centre: r.sent.Centre, Radius: r.radius}
	for side := range d.hands {
		if h := &d.hands[side]; h.influencing {
			next.Centre, next.Strength = d.me.Position.Add(onFloor(Within(d.space(), h.aim))), -1
			if view.Side(side) == d.pointer() {
				next.Strength = 1
			}
		}
	}
	moved := next.Centre.Sub(r.sent.Centre).Len() > 0.02 || next.Radius != r.sent.Radius
	if next.Strength == r.sent.Strength && (next.Strength == 0 || !moved || now < r.nextAt) {
		return
	}
	if d.send(&pb.Input{Action: &pb.Input_Influence{Influence: scene.Influence(next)}}) {
		r.sent, r.nextAt = next, now+inputPeriod-slack
	}
}

// onFloor is where an aim meets the level of the player's feet, or the floor under its furthest point.
func onFloor(aim view.Pose) mgl32.Vec3 {
	direction, distance := aim.Rotation.Rotate(forward), float32(regionRange)
	if direction.Y() < 0 {
		distance = mgl32.Clamp(aim.Position.Y()/-direction.Y(), 0, regionRange)
	}
	point := aim.Position.Add(direction.Mul(distance))
	return mgl32.Vec3{point.X(), 0, point.Z()}
}
