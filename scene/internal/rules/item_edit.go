package rules

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// editor does what players ask of items, and notes each change so that it can be undone.
type editor struct {
	*room
	holds   *holds
	mover   *items
	journal *journal

	lastID view.ThingID
}

// hasRoom tells a player if there is none for so many more items.
func (e *editor) hasRoom(p *player, more int) bool {
	if len(e.items)-len(e.file.Fixtures)+more > maxItems || e.lastID+view.ThingID(more) > lastAdded {
		e.tell(p.id, "A room holds up to 1,000 added things and parts. Delete some, or put a model back together.")
		return false
	}
	return true
}

func (e *editor) create(kept *pb.KeptItem) *item {
	e.lastID++
	kept.Id = uint32(e.lastID)
	e.journal.created(e.lastID)
	it := newItem(kept)
	e.mover.put(it)
	return it
}

// known copies a message without the fields that these rules do not know, which would otherwise be kept, unbounded.
func known[M proto.Message](m M) M {
	data, _ := proto.Marshal(m) // Its text has been checked.
	out := m.ProtoReflect().New().Interface()
	_ = proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, out)
	return out.(M)
}

// sensibleSize is in millimetres. A model that is of a handy size keeps it.
func sensibleSize(what *pb.Add) uint32 {
	switch size := trueSize(what); view.ItemKind(what.GetKind()) {
	case view.ModelItem:
		if size < 0.3 || size > 1.6 {
			size = vec.Clamp(size, 0.5, 1.2)
		}
		return uint32(vec.Thousandths(size))
	case view.NoteItem:
		return 250
	}
	return 1100
}

func (e *editor) add(p *player, add *pb.Add) {
	at, atFound := e.mover.frameOf(view.ThingID(add.GetAt().GetThing()))
	if _, toFound := e.mover.frameOf(view.ThingID(add.GetTo().GetThing())); !e.hasRoom(p, 1) {
		return
	} else if add.GetKind() == pb.ItemKind_ITEM_KIND_RULER && (!atFound || !toFound) {
		e.tell(p.id, "What you measured has gone.")
		return
	}
	what, turn := known(add), rotation(add.GetRotation())
	what.SizeMm, what.Rotation = cmp.Or(what.GetSizeMm(), sensibleSize(what)), nil
	if what.GetKind() == pb.ItemKind_ITEM_KIND_NOTE {
		what.Half, what.Colour = &pb.Point{X: view.PointScale / 2, Y: view.PointScale / 2}, cmp.Or(what.GetColour(), 0xFFE97A)
	}
	if name := kindNames[view.ItemKind(what.GetKind())]; what.GetTitle() == "" {
		what.Title = strings.ToUpper(name[:1]) + name[1:]
	}
	e.journal.begin(p, nil)
	it := e.create(&pb.KeptItem{What: what, By: p.name, Pinned: true, Pose: exact(upright(p.position, 0))})
	e.emit(view.Event{Kind: view.Added, Player: p.id, Thing: it.id, Text: it.title})
	if it.kind() == view.RulerItem {
		return
	}
	if what.At, what.To = nil, nil; add.GetAt() == nil || !atFound {
		heading := p.heading
		if add.GetRotation() != nil {
			heading = vec.Heading(turn.Rotate(vec.Vec{Z: -1}))
		}
		e.mover.present(it, p, heading)
		return
	}
	it.place(e.bounded(at.world(point(add.GetAt().GetPoint())).Clamp(-1e4, 1e4)).Add(turn.Rotate(vec.Vec{Z: noteLift})), turn)
	it.trail.restart(it.position)
	if base := view.ThingID(add.GetAt().GetThing()); it.kind() == view.NoteItem && (base < firstFixture || it.fits(e.items.byID(base))) {
		e.mover.stick(it, base)
	}
}

// free says whether a player may change an item, and tells them if not.
func (e *editor) free(p *player, it *item) bool {
	switch {
	case it.kept.GetLocked():
		e.tell(p.id, it.title+" is locked.")
	case len(it.holders) > 0 && !it.heldBy(p.id):
		e.tell(p.id, it.title+" is held by "+e.names(it.holders)+".")
	default:
		return true
	}
	return false
}

func (e *editor) edit(p *player, edit *pb.Edit) {
	it := e.items.byID(view.ThingID(edit.GetThing()))
	if it == nil || it.fixture != nil || it.kept.GetApart() && !edit.GetTogether() || it.kind() == view.RulerItem && !edit.GetDelete() {
		return
	} else if it.kind() == view.ShareItem && copiesOrDeletes(edit) {
		e.tell(p.id, it.title+" goes when its sharer or the host stops it, and cannot be copied.")
		return
	}
	switch change := edit.GetChange().(type) {
	case nil:
	case *pb.Edit_Page:
		it.kept.Page = min(change.Page, max(it.kept.GetWhat().GetPages(), 1)-1)
	case *pb.Edit_Locked:
		e.journal.begin(p, nil, it)
		if it.kept.Locked = change.Locked; change.Locked {
			e.holds.free(&it.thing)
		}
	case *pb.Edit_Copy:
		e.copy(p, it)
	case *pb.Edit_Together:
		e.putTogether(p, it)
	default:
		if e.free(p, it) {
			e.change(p, it, edit)
		}
	}
}

func (e *editor) change(p *player, it *item, edit *pb.Edit) {
	e.journal.begin(p, edit, it)
	what, base := it.kept.GetWhat(), e.items.byID(it.on())
	switch change := edit.GetChange().(type) {
	case *pb.Edit_Turn:
		e.reshape(it, base, rotation(change.Turn).Mul(it.frame.Rotation))
	case *pb.Edit_SizeMm:
		what.SizeMm = change.SizeMm
		e.reshape(it, base, it.frame.Rotation)
	case *pb.Edit_ZUp:
		if it.kind() == view.ModelItem && what.GetZUp() != change.ZUp {
			unturned := it.frame.Rotation.Mul(it.upright(0).Inverse())
			what.ZUp = change.ZUp
			e.reshape(it, base, unturned.Mul(it.upright(0)))
		}
	case *pb.Edit_UnitUm:
		for _, kin := range e.items.where(func(other *item) bool { return other.family() == it.family() }) {
			e.journal.touch(kin)
			kin.kept.What.UnitUm = change.UnitUm
		}
	case *pb.Edit_Text:
		if it.kind() == view.NoteItem {
			what.Text = change.Text
		}
	case *pb.Edit_Pinned:
		if it.kept.Pinned, it.resting = change.Pinned, false; !change.Pinned {
			e.mover.attach(it, 0)
		}
	case *pb.Edit_Delete:
		e.delete(it)
	case *pb.Edit_GiveTo:
		if to := e.player(view.PlayerID(change.GiveTo)); to != nil {
			e.give(p, it, to)
		}
	case *pb.Edit_PutOn:
		if base := e.items.byID(view.ThingID(change.PutOn)); base != nil && it.fits(base) && it.kind() != view.NoteItem {
			e.putOn(p, it, base)
		}
	case *pb.Edit_Apart:
		e.pullApart(p, it, change.Apart.GetParts())
	}
}

// reshape gives an item its own size and a rotation, where it is. What is on a screen comes off.
func (e *editor) reshape(it, base *item, turn vec.Quat) {
	turn, middle := turn.Unit(), it.position
	it.resize(it.ownSize())
	it.place(middle, turn)
	switch {
	case len(it.holders) > 0:
		h, _ := e.holds.grip(it.holders[0], &it.thing)
		h.attitude = h.rotation.Inverse().Mul(turn).Unit()
	case it.kind() == view.NoteItem || it.kept.GetWhole() != 0:
		e.mover.attach(it, it.on())
	case base != nil && base.kind() == view.TurntableItem:
		e.mover.seat(it, base)
	case base != nil:
		e.mover.attach(it, 0)
		it.place(middle.Add(base.frame.Rotation.Rotate(vec.Vec{Z: dockGap + it.extent(base.frame.Rotation.Rotate(vec.Vec{Z: 1}))})), turn)
	default:
		middle.Y = max(middle.Y, e.scenery.Floor(middle)+it.extent(up(1)))
		it.place(middle, turn)
	}
}

func (e *editor) copy(p *player, of *item) {
	if !e.hasRoom(p, 1) {
		return
	}
	kept := of.record()
	kept.By, kept.Whole, kept.Locked, kept.Pinned = p.name, 0, false, true
	e.journal.begin(p, nil)
	it := e.create(kept)
	e.mover.present(it, p, vec.Heading(of.position.Sub(p.position)))
	e.emit(view.Event{Kind: view.Added, Player: p.id, Thing: it.id, Text: it.title})
}

// delete takes an item's rulers with it. Its notes stay where they are.
func (e *editor) delete(it *item) {
	e.journal.touch(it)
	e.mover.remove(it.id)
	for _, other := range slices.Clone(e.items) {
		if what := other.kept.GetWhat(); what.GetAt().GetThing() == uint32(it.id) || what.GetTo().GetThing() == uint32(it.id) {
			e.delete(other)
		} else if other.on() == it.id {
			e.journal.touch(other)
			e.mover.attach(other, 0)
		}
	}
	if whole := e.items.byID(it.family()); whole != nil && whole.kept.GetApart() && len(e.partsOf(whole)) == 0 {
		e.delete(whole)
	}
}

func (e *editor) give(from *player, it *item, to *player) {
	e.holds.free(&it.thing)
	// Rules do not know which way anybody looks, but people face whoever hands them something.
	heading := to.heading
	if to != from {
		heading = vec.Heading(from.position.Sub(to.position))
		e.tell(to.id, from.name+" handed you "+it.title+".")
		e.feelInBothHands(to.id, tapPulse)
	} else if !within(it.position.Sub(to.position).Flat(), 0.1) {
		heading = vec.Heading(it.position.Sub(to.position))
	}
	it.kept.Pinned = true
	e.mover.present(it, to, heading)
}

// putOn makes way on a screen or a turntable: what was there floats before the player.
func (e *editor) putOn(p *player, it, base *item) {
	before := e.items.where(func(other *item) bool { return other.on() == base.id && other.kind() != view.NoteItem && other != it })
	if slices.ContainsFunc(before, func(other *item) bool { return !e.free(p, other) }) {
		return
	}
	e.holds.free(&it.thing)
	e.mover.seat(it, base)
	e.sound(view.SoundSnap, base.position, 0.4)
	for _, other := range before {
		e.journal.touch(other)
		if other.kept.GetWhole() != 0 || other.kept.GetApart() {
			e.mover.attach(other, 0)
		} else {
			e.mover.present(other, p, vec.Heading(base.position.Sub(p.position))+1)
		}
	}
}

// letGo puts an item that has left a player's hand on whatever it is near.
func (e *editor) letGo(p *player, it *item) {
	if on := e.mover.nearest(it); it.kind() == view.NoteItem {
		e.mover.stick(it, on)
	} else if on != 0 {
		e.journal.resume(p, it)
		e.putOn(p, it, e.items.byID(on))
	}
}

func (e *editor) partsOf(whole *item) itemList {
	return e.items.where(func(it *item) bool { return it.kept.GetWhole() == uint32(whole.id) })
}

// pullApart moves each part out from the middle, by as far as it already is and a little more.
func (e *editor) pullApart(p *player, whole *item, parts []*pb.ModelPart) {
	const least = 0.12 // of the model's longest side
	if whole.kind() != view.ModelItem || whole.kept.GetPart() != 0 || len(parts) < 2 {
		e.tell(p.id, whole.title+" is all one part.")
		return
	} else if !e.hasRoom(p, len(parts)) {
		return
	}
	e.holds.free(&whole.thing)
	var made itemList
	rise := 0.0
	for i, part := range parts {
		kept := whole.record()
		kept.Whole, kept.Part, kept.Centre, kept.Pinned = uint32(whole.id), uint32(i+1), known(part.GetCentre()), true
		kept.What.Title, kept.What.Half = cmp.Or(part.GetName(), whole.title), known(part.GetHalf())
		it := e.create(kept)
		out := it.position.Sub(whole.position)
		if within(it.centre, 0.02) && i > 0 {
			// Parts about one axis, such as a shaft and its bearing, would stay inside each other.
			out = vec.Forward(vec.Mul(float64(i), goldenAngle)).Scale(it.radius)
		}
		it.place(e.bounded(it.position.Add(out).AddScaled(out.Unit(), vec.Mul(least, whole.frame.size))), it.frame.Rotation)
		rise = math.Max(rise, e.scenery.Floor(whole.position)+it.extent(up(1))-it.position.Y)
		made = append(made, it)
	}
	for _, it := range made {
		it.place(it.position.Add(up(rise)), it.frame.Rotation)
		it.trail.restart(it.position)
		e.mover.attach(it, whole.on())
	}
	whole.kept.Apart = true
}

// putTogether moves the parts' notes and rulers to the whole, whose frame is the same as theirs.
func (e *editor) putTogether(p *player, member *item) {
	whole := e.items.byID(member.family())
	if whole == nil || !whole.kept.GetApart() {
		return
	}
	parts := e.partsOf(whole)
	if slices.ContainsFunc(parts, func(part *item) bool { return !e.free(p, part) }) {
		return
	}
	e.journal.begin(p, nil, append(parts, whole)...)
	for _, it := range e.items {
		ons := []*uint32{&it.kept.On}
		if what := it.kept.GetWhat(); it.kind() == view.RulerItem {
			ons = []*uint32{&what.At.Thing, &what.To.Thing}
		}
		for _, on := range ons {
			if parts.byID(view.ThingID(*on)) != nil {
				e.journal.touch(it)
				*on = uint32(whole.id)
			}
		}
	}
	for _, part := range parts {
		e.mover.remove(part.id)
	}
	whole.kept.Apart = false
}
