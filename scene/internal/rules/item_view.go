package rules

import (
	"fmt"
	"image/color"
	"math"
	"strconv"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// rulerRadius and leastHalf, which is half the thickness of a flat item's box, are in metres.
const rulerRadius, leastHalf = 0.003, 0.001

var (
	rulerColour = color.NRGBA{255, 120, 40, 255}
	// A turntable's box is not drawn, and a note's has its own colour.
	boxColours = map[view.ItemKind]color.NRGBA{
		view.ModelItem: {170, 190, 220, 150}, view.PictureItem: {225, 228, 235, 255}, view.DocumentItem: white, view.ScreenItem: {24, 26, 32, 255}, view.BoardItem: white,
		view.ShareItem: {24, 26, 32, 255},
	}
	unitNames = map[uint32]string{1: "µm", 1000: "mm", 10_000: "cm", 25_400: "in", 304_800: "ft", 1_000_000: "m"}
)

// paintFixtures adds their frames and plates, among the world's own instances.
func (is *items) paintFixtures(out *painter) {
	for _, it := range is.items[:len(is.file.Fixtures)] {
		out.reserve(len(it.fixture.Look))
		out.look(it.fixture.Look, it.position, it.frame.Rotation)
	}
}

// paint comes after all other instances, since items have the highest ids.
func (is *items) paint(out *painter) {
	for _, it := range is.items {
		kept, what := it.kept, it.kept.GetWhat()
		shown := view.Item{
			ID: it.id, Kind: it.kind(), Title: it.title, By: kept.GetBy(), File: view.AsDigest(what.GetFile()),
			Centre: it.centre.View(), Half: it.half.View(), Size: float32(it.frame.size),
			Length: float64(what.GetLength()) / 1e6, Unit: float64(what.GetUnitUm()) / 1e6, ZUp: what.GetZUp(),
			Page: int(kept.GetPage()), Pages: int(what.GetPages()), Text: what.GetText(), Colour: view.RGB(what.GetColour()),
			On: it.on(), Part: int(kept.GetPart()), Whole: view.ThingID(kept.GetWhole()), Pinned: kept.GetPinned(), Locked: kept.GetLocked(),
		}
		out.id = uint32(it.id)*view.InstanceIDs - 1
		if it.solid() {
			is.paintBox(out, it)
		} else if it.kind() != view.RulerItem || !is.paintRuler(out, what, &shown) {
			continue
		}
		out.Items = append(out.Items, shown)
	}
}

func (is *items) paintBox(out *painter, it *item) {
	box := view.Instance{
		Mesh: view.MeshBox, Colour: boxColours[it.kind()], Pose: view.Pose{Position: it.position.View(), Rotation: it.frame.Rotation.View()},
		Scale: it.half.Scale(it.frame.size).Max(vec.New(leastHalf, leastHalf, leastHalf)).View(),
	}
	if it.kind() == view.NoteItem {
		box.Colour = view.RGB(it.kept.GetWhat().GetColour())
	} else if it.kind() == view.ModelItem && is.scenery.Work <= viewWork {
		box.Shadow, box.Floor = true, float32(is.scenery.Floor(it.position))
	}
	out.add(box)
	for _, id := range it.holders {
		out.ring(it.position.Sub(up(it.extent(up(1)))), it.radius, is.player(id).tint())
	}
	switch {
	case it.kind() == view.TurntableItem && it.stopped:
		out.offer(&it.thing, "Start", vec.Vec{})
	case it.kind() == view.TurntableItem:
		out.offer(&it.thing, "Stop", vec.Vec{})
	case it.fixture != nil:
	case len(it.holders) > 0:
		out.offer(&it.thing, "Take", vec.Vec{})
	default:
		out.offer(&it.thing, "Pick up", up(-it.fallSpeed))
	}
}

// paintRuler says whether both of its ends are still there.
func (is *items) paintRuler(out *painter, what *pb.Add, shown *view.Item) bool {
	at, to := view.ThingID(what.GetAt().GetThing()), view.ThingID(what.GetTo().GetThing())
	atFrame, atFound := is.frameOf(at)
	toFrame, toFound := is.frameOf(to)
	if !atFound || !toFound {
		return false
	}
	a, b := point(what.GetAt().GetPoint()), point(what.GetTo().GetPoint())
	start, end := atFrame.world(a), toFrame.world(b)
	length := max(end.Sub(start).Len(), leastHalf)
	shown.Size, shown.Half, shown.Text = float32(length), vec.New(rulerRadius/length, 0.5, rulerRadius/length).View(), metric(length)
	first, second := is.items.byID(at), is.items.byID(to)
	if first != nil && second != nil && first.kind() == view.ModelItem && first.family() == second.family() {
		// Parts have their model's frame, so this is their distance when it is together.
		model := first.kept.GetWhat()
		share := b.Sub(a).Len()
		if name, ok := unitNames[model.GetUnitUm()]; ok {
			shown.Text = figures(vec.Mul(share, float64(model.GetLength()))/1e6) + " " + name
		} else {
			shown.Text = metric(vec.Mul(share, trueSize(model)))
		}
	} else if first != nil && first.kind() == view.ModelItem || second != nil && second.kind() == view.ModelItem {
		shown.Text += " as shown"
	}
	out.beam(start, end, rulerRadius, rulerColour)
	out.orb(start, 2.5*rulerRadius, rulerColour)
	out.orb(end, 2.5*rulerRadius, rulerColour)
	out.label(shown.Text, start.Lerp(end, 0.5).Add(up(0.05)), white)
	return true
}

func metric(metres float64) string {
	if metres < 1 {
		return fmt.Sprintf("%.0f mm", vec.Mul(metres, 1000))
	}
	return fmt.Sprintf("%.2f m", metres)
}

// figures gives four, which is what a point that was aimed at is good for.
func figures(x float64) string {
	decimals := 0
	for limit := 1000.0; math.Abs(x) < limit && decimals < 6; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}
