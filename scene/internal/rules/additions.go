package rules

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// additions lists all that people added, for an arrangement.
func additions(g *Game) *pb.Additions {
	a, archives := unarchived(g), wire.EncodeArchives(g.archives.all, g.ink.erased)
	a.Archives, a.Erased = archives.GetArchives(), archives.GetErased()
	return a
}

// unarchived leaves out the archives and what is erased. Those grow with the ink, so a snapshot has a quicker form for them.
func unarchived(g *Game) *pb.Additions {
	a := &pb.Additions{Lines: encodeLines(g.chat.lines), LastItem: uint32(g.editor.lastID - firstAdded), LastStroke: g.ink.lastID, LastLine: g.chat.lastID}
	for _, it := range g.items {
		if it.fixture == nil {
			a.Items = append(a.Items, it.record())
		} else if it.spun != 0 || it.stopped {
			a.Turntables = append(a.Turntables, &pb.Spin{Id: uint32(it.id), Ticks: it.spun, Stopped: it.stopped})
		}
	}
	for _, s := range g.ink.strokes {
		a.Strokes = append(a.Strokes, s.kept)
	}
	return a
}

// restoreAdditions trusts none of them, since an arrangement can come from whoever makes a room. It leaves out what is not valid, and says if there was any.
func restoreAdditions(g *Game, a *pb.Additions) (whole bool) {
	whole = true
	valid := func(ok bool) bool {
		whole = whole && ok
		return ok
	}
	g.editor.lastID = firstAdded + min(view.ThingID(a.GetLastItem()), lastAdded-firstAdded)
	g.ink.lastID, g.chat.lastID = min(a.GetLastStroke(), math.MaxInt32), min(a.GetLastLine(), math.MaxInt32)
	for _, kept := range a.GetItems() {
		if valid(checkKept(kept) == nil && view.ThingID(kept.GetId()) <= g.editor.lastID && len(g.items) < maxItems+maxScreens+len(g.file.Fixtures)) {
			g.mover.put(newItem(known(kept)))
		}
	}
	for _, spin := range a.GetTurntables() {
		if it := g.items.byID(view.ThingID(spin.GetId())); it != nil && it.kind() == view.TurntableItem {
			it.spun, it.stopped = spin.GetTicks()%turnTicks, spin.GetStopped()
			g.mover.spin(it, true)
		}
	}
	var last uint32
	for _, s := range a.GetStrokes() {
		if valid(checkDraw(s.GetDraw(), strokePoints) == nil && s.GetId() > last && s.GetId() <= g.ink.lastID && len(g.ink.strokes) < maxStrokes && g.ink.points < 2*maxInkPoints) {
			last = s.GetId()
			g.ink.keep(newStroke(known(s)))
		}
	}
	last = 0
	for _, l := range a.GetLines() {
		if valid(cmp.Or(checkChat(l.GetChat()), checkText("a name", l.GetName(), MaxName)) == nil && l.GetId() > last && l.GetId() <= g.chat.lastID && len(g.chat.lines) < maxLines) {
			last, g.chat.lines = l.GetId(), append(g.chat.lines, wire.DecodeLine(l))
		}
	}
	for _, archived := range a.GetArchives() {
		if valid(checkArchived(archived) == nil && len(g.archives.all) < 2*maxArchives) {
			g.archives.all = append(g.archives.all, wire.DecodeArchived(archived))
		}
	}
	// An undo can split a span, so there may be more than an Erase could make.
	if valid(checkSpans(a.GetErased(), 4*maxErased) == nil) {
		g.ink.erased = union(spansOf(a.GetErased()), nil)
	}
	return whole
}

func checkKept(kept *pb.KeptItem) error {
	sound := func(p worldfile.Pose) bool {
		return within(p.Position, furthest) && math.Abs(p.Rotation.Dot(p.Rotation)-1) < 0.01
	}
	if id := view.ThingID(kept.GetId()); id <= firstAdded || id > lastAdded || kept.GetWhat().GetSizeMm() == 0 || !sound(poseOf(kept.GetPose())) || kept.GetOn() != 0 && !sound(poseOf(kept.GetSeat())) {
		return errors.New("an item has no id, size or place")
	}
	what := kept.GetWhat()
	if what.GetKind() == pb.ItemKind_ITEM_KIND_SHARE {
		// No Add has this kind. It has the limits of a note, which has no file either.
		what = proto.CloneOf(what)
		what.Kind = pb.ItemKind_ITEM_KIND_NOTE
	}
	return cmp.Or(checkAdd(what), checkText("a name", kept.GetBy(), MaxName), checkText("a body's name", kept.GetOnBody(), 1024), checkPoint("a part's centre", kept.GetCentre(), view.PointScale))
}

// arrangeAdditions also finds each body by its name, and brings in what a smaller world would leave outside.
func arrangeAdditions(g *Game, a *pb.Additions) {
	restoreAdditions(g, a)
	g.items = g.items.where(func(it *item) bool { return it.kind() != view.ShareItem })
	for _, it := range g.items {
		if name := it.kept.GetOnBody(); name != "" {
			it.kept.On = uint32(1 + slices.IndexFunc(g.bodies.all, func(b body) bool { return b.name == name }))
		}
		if inside := g.bounded(it.position); it.fixture == nil && inside != it.position {
			it.place(inside, it.frame.Rotation)
		}
	}
	g.mover.step(true)
	g.archives.prune()
	for _, it := range g.items {
		it.trail.restart(it.position)
	}
}

// listAdditions is their part of a snapshot: what an arrangement has, and what lasts only while people play.
func listAdditions(f fields, g *Game) {
	a := new(pb.Additions)
	if f.r == nil {
		a = unarchived(g)
	}
	if f.message(a); f.r != nil && !f.check(restoreAdditions(g, a), "something that was added is not valid") {
		return
	}
	for _, it := range g.items {
		size := it.frame.size
		if f.number(&size, 1e-6, furthest); f.r != nil {
			it.resize(size)
			it.position = it.frame.world(it.centre)
		}
		f.flag(&it.resting)
		f.number(&it.fallSpeed, 0, maxFall)
		f.trail(&it.trail)
	}
	for i := range g.ink.strokes {
		f.player(&g.ink.strokes[i].player)
		f.count(&g.ink.strokes[i].tick)
	}
	list(f, &g.archives.all, 2*maxArchives, func(a *view.Archive) {
		f.digest(&a.File)
		for _, id := range [...]*uint32{&a.Strokes.First, &a.Strokes.Last, &a.Lines.First, &a.Lines.Last} {
			upTo(f, id, math.MaxInt32)
		}
		f.check(f.r == nil || checkArchived(wire.EncodeArchives([]view.Archive{*a}, nil).GetArchives()[0]) == nil, "an archive is not valid")
	})
	f.spans(&g.ink.erased)
	f.flag(&g.ink.full)
	g.journal.list(f)
}
