package tools

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// spot is a point in the frame of an item, which it moves with, or else of the world.
type spot struct {
	thing view.ThingID
	point mgl32.Vec3
}

func spotOn(v *view.View, thing view.ThingID, at mgl32.Vec3) spot {
	if frame, found := v.Frame(thing); found {
		return spot{thing, frame.Local(at)}
	}
	return spot{0, at}
}

func (s spot) world(v *view.View) mgl32.Vec3 {
	frame, _ := v.Frame(s.thing)
	return frame.World(s.point)
}

func (s spot) encode() *pb.Spot { return &pb.Spot{Thing: uint32(s.thing), Point: scene.Point(s.point)} }

// ruler is a measurement that has only its first end.
type ruler struct {
	begun bool
	from  spot
}

func (k *Kit) measure(v *view.View) {
	switch here := spotOn(v, k.aim.Thing, k.aim.Position); {
	case !k.aiming:
	case !k.ruler.begun:
		k.ruler = ruler{true, here}
	case here != k.ruler.from:
		k.send(&pb.Input{Action: &pb.Input_Add{Add: &pb.Add{Kind: pb.ItemKind_ITEM_KIND_RULER, At: k.ruler.from.encode(), To: here.encode()}}})
		k.ruler = ruler{}
	}
}

func (k *Kit) previewRuler(v *view.View) []view.Instance {
	if _, found := v.Frame(k.ruler.from.thing); !found || !k.ruler.begun {
		k.ruler = ruler{}
		return nil
	}
	from := k.ruler.from.world(v)
	radius := 0.0012 * from.Sub(k.hand.Ray.From).Len()
	shapes := []view.Instance{dot(from, 3*radius, palette.Accent)}
	if to := k.aim.Position; k.aiming {
		metres := float64(to.Sub(from).Len())
		if item := k.Aimed(v); item != nil && item.Kind == view.ModelItem && item.ID == k.ruler.from.thing {
			metres *= trueSize(item) / float64(item.Size)
		}
		v.Labels = append(v.Labels, view.Label{Text: length(metres), Position: from.Add(to).Mul(0.5).Add(up.Mul(20 * radius)), Colour: palette.Accent})
		shapes = append(shapes, rod(from, to, radius, palette.Accent))
	}
	return shapes
}

func (k *Kit) removeRulers(v *view.View) {
	for _, item := range v.Items {
		if item.Kind == view.RulerItem && !item.Locked {
			k.pen.outbox.add(edit(item.ID, &pb.Edit{Change: &pb.Edit_Delete{Delete: true}}))
		}
	}
}

// trueSize is how many metres the unit of a model's frame stands for.
func trueSize(item *view.Item) float64 { return item.Length * item.Unit }

// lengthUnit is the one in which to write a length, and how many of it make a metre.
func lengthUnit(metres float64) (name string, perMetre float64) {
	if metres < 1 {
		return "mm", 1000
	}
	return "m", 1
}

func length(metres float64) string {
	unit, perMetre := lengthUnit(metres)
	return panel.Quantity(metres*perMetre, unit)
}
