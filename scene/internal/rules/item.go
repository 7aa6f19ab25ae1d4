package rules

import (
	"cmp"
	"hash/crc32"
	"math"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// The ids of fixtures, and then of what people add. They are so high that their instances come after the arena's.
const firstFixture, firstAdded, lastAdded view.ThingID = 1 << 23, 1 << 24, 1<<29 - 1

var kindNames = map[view.ItemKind]string{
	view.ModelItem: "model", view.PictureItem: "picture", view.DocumentItem: "document", view.NoteItem: "note", view.RulerItem: "ruler", view.ShareItem: "share",
}

// frame is where an item's own coordinates lie in the world. Their unit is size metres long.
type frame struct {
	worldfile.Pose
	size float64
}

func (f frame) world(point vec.Vec) vec.Vec {
	return f.Position.Add(f.Rotation.Rotate(point.Scale(f.size)))
}

func (f frame) local(point vec.Vec) vec.Vec {
	return f.Rotation.Inverse().Rotate(point.Sub(f.Position)).Scale(1 / f.size)
}

// item is something that a player added, or one of the world's fixtures. Its thing's position is the middle of its box.
type item struct {
	thing
	frame frame
	// kept is all else that lasts. Its pose is filled in only by record.
	kept *pb.KeptItem
	// centre and half are its box, in its frame.
	centre, half vec.Vec

	// One that is not pinned falls at fallSpeed until it is resting.
	resting   bool
	fallSpeed float64

	// Only a fixture has these. A turntable has turned for spun ticks of a full turn.
	fixture *worldfile.Fixture
	spun    uint32
	stopped bool
}

// newItem takes a record that has passed checkKept, and owns it from then on.
func newItem(kept *pb.KeptItem) *item {
	it := &item{kept: kept, centre: point(kept.GetCentre()), half: point(kept.GetWhat().GetHalf())}
	it.thing = thing{id: view.ThingID(kept.GetId()), title: kept.GetWhat().GetTitle(), capacity: 1, portable: true}
	it.name = kindNames[it.kind()] + "-" + strconv.Itoa(int(it.id-firstAdded))
	it.frame.Pose, kept.Pose = poseOf(kept.GetPose()), nil
	it.resize(it.ownSize())
	it.position = it.frame.world(it.centre)
	it.trail.restart(it.position)
	return it
}

// newFixtures gives each an id that follows from its name, so that ink stays on its board when the world is edited.
func newFixtures(specs []worldfile.Fixture) (all []*item) {
	for i := range specs {
		spec := &specs[i]
		id := view.ThingID(crc32.ChecksumIEEE([]byte(spec.Name))) % firstFixture
		for slices.ContainsFunc(all, func(other *item) bool { return other.id == firstFixture+id }) {
			id = (id + 1) % firstFixture
		}
		size := max(spec.Width, spec.Height)
		it := &item{fixture: spec, kept: &pb.KeptItem{What: &pb.Add{Kind: pb.ItemKind(spec.Kind)}, Pinned: true}}
		it.thing = thing{id: firstFixture + id, name: spec.Name, title: spec.Title, position: spec.Position}
		if it.half = vec.New(spec.Width, spec.Height, 0).Scale(0.5 / size); spec.Kind == view.TurntableItem {
			it.half = vec.New(0.5, 0, 0.5)
		}
		it.frame.Pose = spec.Pose
		it.resize(size)
		it.trail.restart(it.position)
		all = append(all, it)
	}
	slices.SortFunc(all, func(a, b *item) int { return cmp.Compare(a.id, b.id) })
	return all
}

func (it *item) kind() view.ItemKind { return view.ItemKind(it.kept.GetWhat().GetKind()) }
func (it *item) on() view.ThingID    { return view.ThingID(it.kept.GetOn()) }
func (it *item) flat() bool          { return it.kind() != view.ModelItem && it.kind() != view.TurntableItem }

// solid says whether it is in the room, with a box of its own.
func (it *item) solid() bool { return it.kind() != view.RulerItem && !it.kept.GetApart() }

// family is the same for a model and its parts.
func (it *item) family() view.ThingID { return cmp.Or(view.ThingID(it.kept.GetWhole()), it.id) }

// ownSize is its size while it is on no screen.
func (it *item) ownSize() float64 { return float64(it.kept.GetWhat().GetSizeMm()) / 1000 }

// trueSize is how long a model's longest side really is, in metres.
func trueSize(what *pb.Add) float64 {
	return vec.Mul(float64(what.GetLength()), float64(what.GetUnitUm())) / 1e12
}

func (it *item) record() *pb.KeptItem {
	kept := proto.CloneOf(it.kept)
	kept.Pose = exact(it.frame.Pose)
	return kept
}

// place puts the middle of its box somewhere.
func (it *item) place(middle vec.Vec, rotation vec.Quat) {
	it.frame.Pose = worldfile.Pose{Position: middle.Sub(rotation.Rotate(it.centre.Scale(it.frame.size))), Rotation: rotation}
	// The position is always worked out from the frame, so that a restored item has the same bits.
	it.position, it.resting = it.frame.world(it.centre), false
}

func (it *item) resize(size float64) {
	it.frame.size, it.radius = size, vec.Mul(it.half.Len(), size)
	it.reach = lightReach + it.radius
}

// upright is the rotation in which it faces a player who has a heading.
func (it *item) upright(heading float64) vec.Quat {
	if it.kept.GetWhat().GetZUp() {
		return vec.Yaw(heading).Mul(vec.AxisAngle(vec.Vec{X: 1}, -math.Pi/2))
	}
	return vec.Yaw(heading)
}

// extent is how far its box reaches from its middle along a direction, in metres.
func (it *item) extent(direction vec.Vec) float64 {
	d := it.frame.Rotation.Inverse().Rotate(direction)
	return vec.Mul(vec.New(math.Abs(d.X), math.Abs(d.Y), math.Abs(d.Z)).Dot(it.half), it.frame.size)
}

// gap is how far a point is from its box, in metres.
func (it *item) gap(at vec.Vec) float64 {
	local := it.frame.local(at).Sub(it.centre)
	return vec.Mul(local.Sub(local.Max(it.half.Neg()).Min(it.half)).Len(), it.frame.size)
}

// fits says whether it can be on another item. Nothing can be on a note, so no chain is longer than note, model, turntable.
func (it *item) fits(base *item) bool {
	switch it.kind() {
	case view.NoteItem:
		return base.kind() != view.NoteItem && base.kind() != view.RulerItem
	case view.ModelItem:
		return base.kind() == view.TurntableItem
	}
	return (it.kind().TakesInk() || it.kind() == view.ShareItem) && base.kind() == view.ScreenItem
}

// itemList ascends by id.
type itemList []*item

func (l itemList) index(id view.ThingID) (int, bool) {
	return slices.BinarySearchFunc(l, id, func(it *item, id view.ThingID) int { return cmp.Compare(it.id, id) })
}

func (l itemList) byID(id view.ThingID) *item {
	if i, found := l.index(id); found {
		return l[i]
	}
	return nil
}

func (l itemList) where(wanted func(*item) bool) itemList {
	return slices.DeleteFunc(slices.Clone(l), func(it *item) bool { return !wanted(it) })
}
