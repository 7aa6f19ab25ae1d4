package headset

import (
	"maps"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const beaconLife = 1500 * time.Millisecond

// beacons holds when each player last sent a rumble, while that still shows.
type beacons map[view.PlayerID]time.Time

// signal queues a beacon for a rumble. In a flood, some get none.
func (h *Headset) signal(e view.Event) {
	if e.Kind == view.Rumbled {
		select {
		case h.rumblers <- e.Player:
		default:
		}
	}
}

func (b beacons) light(rumblers <-chan view.PlayerID, now time.Time) {
	for range len(rumblers) {
		b[<-rumblers] = now
	}
	maps.DeleteFunc(b, func(_ view.PlayerID, at time.Time) bool { return now.Sub(at) >= beaconLife })
}

// props are a ring that spreads from each sender's feet, and a column over all but the player's own head.
func (b beacons) props(v *view.View, me view.PlayerID, now time.Time) (props []*pb.Prop) {
	for id, at := range b {
		p, age := v.Player(id), min(float32(now.Sub(at))/float32(beaconLife), 1)
		if p == nil {
			continue
		}
		above := func(metres float32) view.Pose {
			return view.Pose{Position: p.Position.Add(up.Mul(metres)), Rotation: mgl32.QuatIdent()}
		}
		radius, alpha := 0.5+4*age, uint8(200*(1-age))
		props = append(props, prop(pb.Anchor_ANCHOR_UNSPECIFIED, view.MeshRing, above(0.03), mgl32.Vec3{radius, 1, radius}, p.Colour, alpha))
		if id != me {
			props = append(props, prop(pb.Anchor_ANCHOR_UNSPECIFIED, view.MeshCylinder, above(12.5), mgl32.Vec3{0.15, 10, 0.15}, p.Colour, alpha))
		}
	}
	return props
}
