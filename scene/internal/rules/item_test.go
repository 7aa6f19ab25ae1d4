package rules

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/snap"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

const (
	someFile = `file: "0123456789abcdef0123456789abcdef" `
	// An engine of 800 by 400 by 200 mm.
	engine   = `add {kind: 1 title: "Engine" ` + someFile + `half {x: 50000 y: 25000 z: 12500} length: 800000000 unit_um: 1000}`
	slides   = `add {kind: 3 title: "Slides" ` + someFile + `half {x: 50000 y: 28125} pages: 3}`
	twoParts = `apart {parts {name: "Block" centre {x: -25000} half {x: 25000 y: 25000 z: 12500}} parts {name: "Pump" centre {x: 25000} half {x: 25000 y: 9000 z: 9000}}}`
)

// meetingRoom has a table 0.8 m high to the right of the spawn, and a wall with a screen 5 m ahead.
func meetingRoom(t testing.TB, more string) *Layout {
	file := *parse(t, `version = 1
[[spawn]]
at = [0, 0]
[[scenery]]
solid = true
shape = "box"
size = [1, 0.8, 1]
at = [3, 0.4, 0]
[[scenery]]
solid = true
shape = "box"
size = [12, 4, 0.2]
at = [0, 2, -5.12]
`+more+`
[[body]]
name = "ball"
shape = "sphere"
radius = 0.2
at = [-3, 0.2, 2]
`).file
	file.Fixtures = []worldfile.Fixture{
		{Kind: view.ScreenItem, Name: "screen", Pose: upright(vec.New(0, 1.6, -5), 0), Width: 3.2, Height: 2},
		{Kind: view.BoardItem, Name: "board", Pose: upright(vec.New(4, 1.5, -5), 0), Width: 2, Height: 1},
		{Kind: view.TurntableItem, Name: "turntable", Pose: upright(vec.New(-3, 0.5, -2), 0), Width: 1.2},
	}
	return NewLayout(&file)
}

func meet(t testing.TB) *table { return playIn(t, meetingRoom(t, ""), 2) }

func (g *table) typed(format string, values ...any) *pb.Input {
	g.t.Helper()
	input := new(pb.Input)
	if err := prototext.Unmarshal(fmt.Appendf(nil, format, values...), input); err != nil {
		g.t.Fatal(err)
	}
	if err := CheckInput(input); err != nil {
		g.t.Fatal(err)
	}
	return input
}

// do steps an input, and returns the newest item's id.
func (g *table) do(id view.PlayerID, format string, values ...any) view.ThingID {
	g.t.Helper()
	g.send(id, g.typed(format, values...))
	g.run(1)
	return g.editor.lastID
}

func (g *table) edit(id view.PlayerID, item view.ThingID, change string) view.ThingID {
	g.t.Helper()
	return g.do(id, "edit {thing: %d %s}", item, change)
}

func (g *table) fixture(name string) *item {
	return g.items[slices.IndexFunc(g.items, func(it *item) bool { return it.name == name })]
}

func (g *table) pickUp(id view.PlayerID, item view.ThingID) {
	at := millis(g.items.byID(item).position.Sub(g.player(id).position))
	g.do(id, "grab {hand: 2 thing: %d seen_tick: %d position {x: %d y: %d z: %d}}", item, g.tick, at.X, at.Y, at.Z)
}

func (g *table) moveItem(id view.PlayerID, item view.ThingID, to vec.Vec) {
	g.pickUp(id, item)
	g.reach(id, to)
	g.run(30)
	g.fling(id, vec.Vec{})
	g.run(1)
}

func (g *table) where(item view.ThingID) vec.Vec { return vec.From(g.look().Box(item).Position) }

func TestAddedThingsFloatAheadAtASensibleSizeAndNotInsideEachOther(t *testing.T) {
	g := meet(t)
	first := g.do(ana, engine)
	g.wantText(view.Added, ana, "Engine")
	g.run(100)
	v := g.look()
	if at := g.where(first); math.Abs(at.X) > 0.01 || at.Z > -0.8 || at.Z < -2 || math.Abs(at.Y-showHeight) > 0.01 || v.Item(first).Size != 0.8 || v.Thing(first).Title != "Engine" {
		t.Fatalf("the engine is at %v, as %+v", at, v.Item(first))
	}
	ship := g.do(ana, `add {kind: 1 `+someFile+`half {x: 50000 y: 9000 z: 9000} length: 200000000 unit_um: 1000000 z_up: true}`)
	if v = g.look(); v.Item(ship).Size != 1.2 || g.where(ship).Sub(g.where(first)).Len() < 0.7 {
		t.Errorf("a ship of 200 m is %v m long at %v", v.Item(ship).Size, g.where(ship))
	}
	g.wantNear("the ship's z axis", g.items.byID(ship).frame.Rotation.Rotate(vec.Vec{Z: 1}), up(1), 1e-6)
	g.jump(ben, vec.New(0, 0, -4.3))
	if at := g.where(g.do(ben, slides)); at.Z < -5 {
		t.Errorf("slides added at a wall are behind it, at %v", at)
	}
}

func TestAnItemStaysWhereItIsPutUntilItIsUnpinned(t *testing.T) {
	g := meet(t)
	id := g.do(ana, engine)
	g.moveItem(ana, id, vec.New(3, 2, 0))
	g.edit(ana, id, "turn {z: 700 w: 4035}")
	g.run(100)
	g.wantNear("the pinned engine", g.where(id), vec.New(3, 2, 0), 0.01)
	g.edit(ana, id, "pinned: false")
	g.run(150)
	g.wantNear("the engine on the table", g.where(id), vec.New(3, 1, 0), 0.01)
	g.moveItem(ana, id, vec.New(4, 1, -9))
	if at := g.where(id); at.Z < -5.02 {
		t.Errorf("it was pushed through the wall, to %v", at)
	}
}

func TestALockedItemCannotBeMovedOrDeleted(t *testing.T) {
	g := meet(t)
	id := g.do(ana, slides)
	was := g.where(id)
	g.edit(ana, id, "locked: true")
	g.moveItem(ben, id, vec.New(2, 2, 2))
	g.edit(ben, id, "delete: true")
	g.edit(ben, id, "page: 9")
	g.wantText(view.Told, ben, "Slides is locked")
	if g.wantNear("the slides", g.where(id), was, 0); g.look().Item(id).Page != 2 {
		t.Errorf("the page is %d, want the last", g.look().Item(id).Page)
	}
}

func TestAScreenShowsOneThingAtFullSize(t *testing.T) {
	g := meet(t)
	first, second, screen := g.do(ana, slides), g.do(ana, slides), g.fixture("screen").id
	g.moveItem(ana, first, vec.New(0.5, 1.8, -7))
	if it := g.look().Item(first); it.On != screen || it.Size != 3.2 {
		t.Fatalf("slides that were pushed to the screen are %+v", it)
	}
	g.wantNear("the slides", g.where(first), vec.New(0, 1.6, -4.99), 0.001)
	g.edit(ben, second, fmt.Sprint("put_on: ", screen))
	if v := g.look(); v.Item(second).On != screen || v.Item(first).On != 0 || v.Item(first).Size != 1.1 {
		t.Fatalf("after a second deck they are %+v", v.Items)
	}
	g.do(ben, "undo {}")
	if v := g.look(); v.Item(first).On != screen || v.Item(first).Size != 3.2 || v.Item(second).On != 0 {
		t.Errorf("after an undo they are %+v", v.Items)
	}
}

func TestATurntableTurnsItsModelAndThatOnesNote(t *testing.T) {
	g := meet(t)
	model, turntable := g.do(ana, engine), g.fixture("turntable").id
	note := g.do(ana, `add {kind: 4 text: "Leaks\nhere" at {thing: %d point {x: 50000}}}`, model)
	g.moveItem(ana, model, vec.New(-2.8, 0.9, -2))
	g.wantNear("the model", g.where(model), vec.New(-3, 0.7, -2), 0.001)
	g.run(turnTicks / 4)
	g.wantNear("the note", g.where(note), vec.New(-3, 0.7, -2.4), 0.01)
	g.pickUp(ben, turntable)
	g.run(100)
	g.wantNear("the note on a stopped turntable", g.where(note), vec.New(-3, 0.7, -2.4), 0.01)
}

func TestARulerGivesTrueUnitsAtAnyScaleApartAndTogether(t *testing.T) {
	g := meet(t)
	model := g.do(ana, engine)
	g.edit(ana, model, "size_mm: 2000")
	pump := g.edit(ana, model, twoParts)
	block := pump - 1
	v := g.look()
	if v.Item(model) != nil || v.Thing(pump).Title != "Pump" || v.Item(pump).Part != 2 || g.where(pump).Sub(g.where(block)).Len() < 2 {
		t.Fatalf("apart, the items are %+v", v.Items)
	}
	ruler := g.do(ana, "add {kind: 5 at {thing: %d point {x: -50000}} to {thing: %d point {x: 25000}}}", block, pump)
	note := g.do(ben, `add {kind: 4 text: "Why?" at {thing: %d point {x: 50000}}}`, pump)
	g.edit(ben, block, "together: true")
	g.run(1)
	if v = g.look(); v.Item(pump) != nil || v.Item(ruler).Text != "600.0 mm" || v.Item(note).On != model || v.Labels[0].Text != "600.0 mm" {
		t.Fatalf("together, the items are %+v", v.Items)
	}
	g.wantNear("the note", g.where(note), g.where(model).Add(vec.New(1, 0, 0)), 0.01)
	if g.edit(ana, model, "unit_um: 25400"); g.look().Item(ruler).Text != "600.0 in" {
		t.Errorf("in inches it says %q", g.look().Item(ruler).Text)
	}
	g.edit(ana, model, "delete: true")
	if v = g.look(); v.Item(ruler) != nil || v.Item(note) == nil {
		t.Errorf("without the model, the items are %+v", v.Items)
	}
	if g.do(ana, "undo {}"); g.look().Item(ruler) == nil || g.look().Item(note).On != model {
		t.Errorf("after an undo the items are %+v", g.look().Items)
	}
}

func TestUndoGoesBackThroughOnesOwnActsButNotOverAnothers(t *testing.T) {
	g := meet(t)
	id := g.do(ana, engine)
	was := g.where(id)
	g.moveItem(ana, id, vec.New(1, 2, 1))
	for size := range 5 {
		g.edit(ana, id, fmt.Sprint("size_mm: ", 900+size))
	}
	twin := g.edit(ben, id, "copy: true")
	g.do(ana, "undo {}")
	if v := g.look(); v.Item(id).Size != 0.8 || v.Item(twin).Size != 0.904 || v.Item(twin).By != "Ben" {
		t.Fatalf("the items are %+v", v.Items)
	}
	g.do(ana, "undo {}")
	g.wantNear("the engine", g.where(id), was, 1e-6)
	g.jump(ben, vec.New(0, 0, 5))
	g.edit(ben, id, "give_to: 2")
	g.wantNear("the engine that Ben called", g.where(id), vec.New(0, showHeight, 3.6), 0.3)
	g.do(ana, "undo {}")
	if g.wantText(view.Told, ana, "changed that since"); g.look().Item(id) == nil {
		t.Error("Ana took back what Ben had moved")
	}
	g.do(ana, "undo {}")
	g.wantText(view.Told, ana, "nothing to undo")
	id = g.do(ana, slides)
	g.do(ben, "draw {on: %d width: 200 points: [0, 0, 0]}", id)
	if g.do(ana, "undo {}"); g.look().Item(id) == nil {
		t.Error("Ana took back what Ben had written on")
	}
}

func TestARoomThatIsFullSaysSo(t *testing.T) {
	g := meet(t)
	for range maxItems + 1 {
		g.send(ana, g.typed(`add {kind: 4 at {point {y: 100000}}}`))
	}
	g.run(8)
	if g.wantText(view.Told, ana, "up to 1,000"); len(g.saw(view.Added)) != maxItems {
		t.Errorf("%d were added", len(g.saw(view.Added)))
	}
}

// archive stores what is due, as a relay does.
func (g *table) archive(files map[view.Digest][]byte) {
	if file, stored := Archive(g.Game); file != nil {
		files[view.DigestOf(file)] = file
		g.relay(0, stored)
		g.relay(0, stored)
		g.run(1)
	}
}

// readAll returns the strokes that show and all the chat, as a player finds them.
func (g *table) readAll(files map[view.Digest][]byte) (strokes []view.Stroke, lines []view.Line) {
	v := g.look()
	for _, a := range v.Archives {
		s, l, err := wire.DecodeArchive(files[a.File])
		if err != nil {
			g.t.Fatal(err)
		}
		strokes, lines = append(strokes, s...), append(lines, l...)
	}
	return slices.DeleteFunc(append(strokes, v.Strokes...), func(s view.Stroke) bool { return v.IsErased(s.ID) }), append(lines, v.Chat...)
}

func TestALongLineIsUnbrokenAndUndoneAtOnce(t *testing.T) {
	g, board := meet(t), meet(t).fixture("board").id
	for i := range 200 {
		g.do(ana, "draw {on: %d width: 200 points: [%d, 0, 0, 100, 0, 0] more: %v}", board, 200*i, i > 0)
	}
	g.do(ben, "draw {width: 200 points: [0, 0, 0]}")
	g.do(ben, "draw {on: %d width: 200 points: [0, 0, 0]}", g.fixture("turntable").id)
	s, _ := g.readAll(nil)
	if len(s) != 3 || s[1].Points[0] != s[0].Points[strokePoints-1] || s[1].Points[len(s[1].Points)-1][0] != 0.399 || s[2].On != 0 {
		t.Fatalf("the strokes are %v", s)
	}
	g.do(ana, "undo {}")
	if s, _ = g.readAll(nil); len(s) != 1 {
		t.Errorf("after an undo %d strokes show, want only Ben's", len(s))
	}
}

// scribble draws so many strokes of 20 points on the board, and has them archived.
func (g *table) scribble(strokes int, files map[view.Digest][]byte) {
	draw := &pb.Draw{On: uint32(g.fixture("board").id), Width: 200, Points: slices.Repeat([]int32{150, -90, 0}, 20)}
	for i := range strokes {
		if g.send(ana, &pb.Input{Action: &pb.Input_Draw{Draw: draw}}); i%archiveStrokes == archiveStrokes-1 {
			g.run(penTicks + 1)
			g.archive(files)
		}
	}
	g.run(1)
}

func TestInkAndChatLeaveTheStateAndNoneIsLost(t *testing.T) {
	g, files := meet(t), map[view.Digest][]byte{}
	g.scribble(610, files)
	for i := range 250 {
		g.do(ben, `chat {text: "%d" unix_seconds: 1800000000}`, i)
		g.archive(files)
	}
	strokes, lines := g.readAll(files)
	if v := g.look(); len(strokes) != 610 || len(v.Strokes) != 10 || len(lines) != 250 || len(v.Chat) != 150 || lines[7].Text != "7" || lines[7].Name != "Ben" {
		t.Fatalf("%d strokes with %d in the state, and %d lines with %d", len(strokes), len(v.Strokes), len(lines), len(v.Chat))
	}
	g.do(ben, "erase {strokes {first: 1 last: 5}}")
	g.do(ana, "erase {strokes {first: 1 last: 300}}")
	g.do(ana, "erase {strokes {first: 605 last: 9999} more: true}")
	g.scribble(200, files)
	if strokes, _ = g.readAll(files); len(strokes) != 610-306+200 {
		t.Errorf("after erasing, %d strokes show", len(strokes))
	}
	for range 201 {
		g.send(ana, g.typed("undo {}"))
	}
	g.run(1)
	if strokes, _ = g.readAll(files); len(strokes) != 605 {
		t.Errorf("after Ana's undo %d strokes show, want all but Ben's five", len(strokes))
	}
	g.do(ben, "erase {strokes {first: 1 last: 9999}}")
	g.relay(ben, g.typed("leave {}"))
	if g.scribble(200, files); len(g.look().Archives) != 2 {
		t.Errorf("after the board was cleared for good the archives are %v, want the chat and the new ink", g.look().Archives)
	}
}

func TestInkIsArchivedSoonerOnceNobodyDraws(t *testing.T) {
	g := meet(t)
	g.scribble(archiveStrokes/4, nil)
	for _, due := range []bool{false, true} {
		for range idleInkTicks/2 + 1 {
			g.Step(nil)
		}
		if file, _ := Archive(g.Game); (file != nil) != due {
			t.Errorf("at tick %d an archive is due: %v", g.tick, !due)
		}
	}
}

func TestAllThatWasAddedOutlastsAResetAndAnEditOfTheWorld(t *testing.T) {
	g, files := meet(t), map[view.Digest][]byte{}
	model, deck := g.do(ana, engine), g.do(ana, slides)
	g.edit(ana, model, fmt.Sprint("put_on: ", g.fixture("turntable").id))
	g.edit(ana, deck, fmt.Sprint("put_on: ", g.fixture("screen").id))
	g.edit(ana, deck, "page: 1")
	note := g.do(ana, `add {kind: 4 text: "Mine" at {thing: 1 point {y: 20000}}}`)
	g.do(ben, `chat {text: "Hello"}`)
	g.scribble(210, files)
	g.hosts(ana, pb.HostAction_HOST_ACTION_RESET)
	g.hosts(ana, pb.HostAction_HOST_ACTION_PAUSE)
	edited := meetingRoom(t, "[[body]]\nname = 'first'\nshape = 'sphere'\nradius = 0.1\nat = [5, 0.1, 5]")
	slices.Reverse(edited.file.Fixtures)
	later := &table{Game: Arrange(edited, Arrangement(g.Game), g.tick), t: t}
	want := g.look().Items
	want[len(want)-1].On = 2
	if got := later.look().Items; len(got) != 6 || !slices.Equal(got, want) {
		t.Errorf("the items are\n%+v, want\n%+v", got, want)
	}
	for _, id := range []view.ThingID{model, deck, note} {
		g.wantNear("an item", later.where(id), g.where(id), 0.001)
	}
	if strokes, lines := later.readAll(files); len(strokes) != 210 || strokes[0].On != later.fixture("board").id || len(lines) != 1 {
		t.Errorf("%d strokes and %d lines are left", len(strokes), len(lines))
	}
	bare := &table{Game: Arrange(layout(t, "yard"), Arrangement(g.Game), g.tick), t: t}
	if v := bare.look(); len(v.Items) != 3 || v.Item(deck).On != 0 || v.Item(deck).Size != 1.1 {
		t.Errorf("in a world with no screen the items are %+v", v.Items)
	}
}

// meddle does something to items or ink, from anyone and to anything.
func (g *table) meddle(random *rand.Rand) {
	some := func() view.ThingID {
		if random.IntN(10) == 0 {
			return view.ThingID(random.IntN(3))
		}
		return g.items[random.IntN(len(g.items))].id
	}
	id, flag := view.PlayerID(1+random.IntN(2)), random.IntN(2) == 0
	edits := []string{
		"turn {x: 900 y: 2000 w: 100}", fmt.Sprint("size_mm: ", []int{20, 700, 100_000}[random.IntN(3)]), fmt.Sprint("pinned: ", flag), fmt.Sprint("locked: ", flag && random.IntN(3) == 0),
		"copy: true", "delete: true", "delete: true", "give_to: 2", twoParts, "together: true", "page: 1", "unit_um: 7", fmt.Sprint("z_up: ", flag), `text: "a"`, fmt.Sprint("put_on: ", some()),
	}
	switch choice := random.IntN(30); {
	case choice < len(edits):
		g.send(id, g.typed("edit {thing: %d %s}", some(), edits[choice]))
	case choice < 18:
		if it := g.items.byID(some()); it != nil && g.player(id) != nil && within(it.position.Sub(g.player(id).position), 100) {
			g.pickUp(id, it.id)
		}
	case choice < 21:
		g.mischief(random)
	default:
		g.send(id, g.typed("%s", []string{
			engine, slides, fmt.Sprintf("add {kind: 4 at {thing: %d point {x: 1000000000}}}", some()), fmt.Sprintf("add {kind: 5 at {thing: %d} to {thing: %d}}", some(), some()),
			"undo {}", "undo {}", "release {hand: 2}", fmt.Sprintf("draw {on: %d width: 9 points: [-1000000000, 2, 3] more: %v}", some(), flag), "erase {strokes {first: 2 last: 3}}",
		}[choice-21]))
	}
}

func TestAnyInputsKeepItemsAndSnapshotsWhole(t *testing.T) {
	for seed := range uint64(3) {
		g, random := meet(t), rand.New(rand.NewPCG(seed, 0))
		for range 400 {
			g.meddle(random)
			g.run(1)
			v := g.look()
			for _, it := range v.Items {
				if f, ok := v.Frame(it.ID); !ok || !(f.Position.Len() < furthest) || !(f.Size > 0) {
					t.Fatalf("seed %d, tick %d: %+v has the frame %v", seed, g.tick, it, f)
				}
			}
		}
		a := Arrangement(g.Game).GetAdditions()
		if again := Arrangement(Arrange(g.Layout, Arrangement(g.Game), g.tick)).GetAdditions(); len(a.GetItems()) < 5 || len(again.GetItems()) != len(a.GetItems()) {
			t.Errorf("seed %d: of %d items, %d were arranged", seed, len(a.GetItems()), len(again.GetItems()))
		}
	}
}

func FuzzAdditions(f *testing.F) {
	g, random := meet(f), rand.New(rand.NewPCG(1, 0))
	for range 80 {
		g.meddle(random)
		g.run(1)
	}
	seed, _ := proto.Marshal(additions(g.Game))
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		a := new(pb.Additions)
		if proto.Unmarshal(data, a) != nil {
			return
		}
		game := Arrange(g.Layout, &pb.Arrangement{Additions: a}, 1)
		game.Step(nil)
		game.View(new(view.View))
		r := snap.NewReader(snapshot(game))
		if restored := Read(r, g.Layout); r.Done() != nil || !bytes.Equal(snapshot(restored), snapshot(game)) {
			t.Fatalf("its snapshot does not restore: %v", r.Err())
		}
	})
}

func TestSpansJoinAndPartAsSetsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() (spans []view.Span) {
		for range random.IntN(5) {
			first := 1 + random.Uint32N(50)
			spans = append(spans, view.Span{First: first, Last: first + random.Uint32N(10)})
		}
		return spans
	}
	bits := func(spans []view.Span) (set uint64) {
		for _, s := range spans {
			set |= 1<<(s.Last+1) - 1<<s.First
		}
		return set
	}
	for range 2000 {
		a, b := some(), some()
		if bits(union(a, b)) != bits(a)|bits(b) || bits(without(union(a, nil), union(b, nil))) != bits(a)&^bits(b) {
			t.Fatalf("%v and %v", a, b)
		}
	}
}
