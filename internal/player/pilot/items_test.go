package pilot

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/internal/player/raycast"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// surface is met by every ray, two metres off, unless it is no item's.
type surface view.ThingID

func (s surface) Cast(*view.View, raycast.Ray, float32) (gallery.Hit, bool) {
	return gallery.Hit{Thing: view.ThingID(s), Distance: 2}, s != 0
}

func TestAnItemIsGrabbedByItsSurfaceUnlessItIsFixedOrOnlyPointedAt(t *testing.T) {
	const slide, screen = 7, 8
	for name, c := range map[string]struct {
		item             view.Item
		hit              surface
		squeeze, grabbed bool
	}{
		"on its surface":         {hit: slide, grabbed: true},
		"only within its sphere": {},
		"on a screen":            {item: view.Item{On: screen}, hit: slide},
		"locked":                 {item: view.Item{Locked: true}, hit: slide},
		"with a squeeze":         {hit: slide, squeeze: true},
	} {
		b := newBench(t)
		b.items, c.item.ID, c.item.Kind = c.hit, slide, view.DocumentItem
		b.world.Items = []view.Item{c.item, {ID: screen, Kind: view.ScreenItem}}
		b.world.Things = []view.Thing{{ID: slide, Position: body.Add(mgl32.Vec3{0, 1.2, -2}), Radius: 3, Reach: 8}}
		if b.right().Squeeze = 1; !c.squeeze {
			b.right().Trigger = 1
		}
		b.play(3)
		if grabs := sent(b, (*pb.Input).GetGrab); len(grabs) > 0 != c.grabbed {
			t.Errorf("%s: %v", name, grabs)
		} else if c.grabbed {
			b.want("the grab", grabs[0].Position, nearBall.Add(forward.Mul(2)))
		}
	}
}
