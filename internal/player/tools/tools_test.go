package tools

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/raycast"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

// bench is a kit in the studio, under the real rules and on virtual time. No file is ever fetched, so items are boxes.
type bench struct {
	*Kit
	t     *testing.T
	state *scene.State
	view  view.View
	now   time.Time
	// due are the inputs of the next step, and sent counts all that there have been.
	due  []*pb.OrderedInput
	sent uint64
}

// twoParts says that every file has two.
type twoParts struct{ *gallery.Gallery }

func (twoParts) File(view.Digest) *pb.File {
	half := &pb.Point{X: 20000, Y: 20000, Z: 20000}
	return &pb.File{Warnings: []string{"Its animation is left out."}, Parts: &pb.Parts{Parts: []*pb.ModelPart{
		{Name: "Piston", Centre: &pb.Point{X: -25000}, Half: half}, {Name: "Block", Centre: &pb.Point{X: 25000}, Half: half},
	}}}
}

func newBench(t *testing.T) *bench {
	world, err := scene.Load("studio")
	if err != nil {
		t.Fatal(err)
	}
	b, items := &bench{t: t, state: scene.NewState(world), now: time.Unix(1, 0)}, gallery.New(nil)
	t.Cleanup(items.Close)
	b.Kit = New(&view.Stage{}, twoParts{items}, b.order)
	for i, name := range []string{"Ana", "Ben"} {
		b.due = append(b.due, &pb.OrderedInput{Player: uint32(i + 1), Input: &pb.Input{Action: &pb.Input_Join{Join: &pb.Join{Name: name}}}})
	}
	b.step()
	return b
}

func (b *bench) order(input *pb.Input) bool {
	if err := scene.CheckInput(input); err != nil {
		b.t.Errorf("sent %v: %v", input, err)
	}
	b.sent++
	b.due = append(b.due, &pb.OrderedInput{Player: 1, Sequence: b.sent, Input: input})
	return true
}

func (b *bench) step() {
	for _, e := range b.state.Step(b.due) {
		b.Hear(1, e)
	}
	b.due, b.now = nil, b.now.Add(scene.Tick)
	b.state.View(&b.view)
}

func (b *bench) item(kind view.ItemKind) *view.Item {
	b.t.Helper()
	i := slices.IndexFunc(b.view.Items, func(it view.Item) bool { return it.Kind == kind })
	if i < 0 {
		b.t.Fatalf("no item of kind %d among %v", kind, b.view.Items)
	}
	return &b.view.Items[i]
}

// use aims square at a point of an item's frame, for one tick.
func (b *bench) use(kind view.ItemKind, x, y float32, pressed, down bool) {
	frame, _ := b.view.Frame(b.item(kind).ID)
	ray := raycast.Ray{From: frame.World(mgl32.Vec3{x, y, 0.6}), Along: frame.Rotation.Rotate(forward)}
	b.Use(&b.view, Hand{Now: b.now, Ray: ray, Tip: 0.3, Looking: frame.Rotation, Pressed: pressed, Down: down})
	b.step()
}

// wait looks at the ceiling until all that was waiting has been sent.
func (b *bench) wait() {
	for range 30 {
		b.Use(&b.view, Hand{Now: b.now, Ray: raycast.Ray{From: up.Mul(50), Along: up}, Tip: 0.3, Looking: mgl32.QuatIdent()})
		b.step()
	}
}

// line drags from left to right, over some ticks.
func (b *bench) line(kind view.ItemKind, y float32, ticks int) {
	for i := range ticks + 1 {
		b.use(kind, 0.6*float32(i)/float32(ticks)-0.3, y, i == 0, i < ticks)
	}
	b.wait()
}

func (b *bench) add(add *pb.Add) {
	add.File = slices.Repeat([]byte{1}, 32)
	b.order(&pb.Input{Action: &pb.Input_Add{Add: add}})
	b.wait()
}

// addModel adds one that is 40 mm long.
func (b *bench) addModel() {
	b.add(&pb.Add{Kind: pb.ItemKind_ITEM_KIND_MODEL, Title: "engine.glb", Half: &pb.Point{X: 50000, Y: 25000, Z: 25000}, Length: 40e6, UnitUm: 1000})
}

func (b *bench) rows() []panel.Row {
	return b.Card(panel.Room{View: &b.view, Me: 1, Status: new(client.Status)})
}

func (b *bench) press(labels ...string) {
	b.t.Helper()
	for _, label := range labels {
		press(b.t, b.rows(), label)
		b.wait()
	}
}

func press(t *testing.T, rows []panel.Row, label string) {
	t.Helper()
	for _, row := range rows {
		switch row := row.(type) {
		case panel.Buttons:
			if i := slices.IndexFunc(row.List, func(b panel.Button) bool { return b.Label == label }); i >= 0 {
				row.List[i].Press()
				return
			}
		case panel.Choice:
			if i := slices.Index(row.Options, label); i >= 0 {
				row.Set(i)
				return
			}
		}
	}
	t.Fatalf("no %q among %v", label, rows)
}

func wantText(t *testing.T, rows []panel.Row, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(fmt.Sprint(rows), text) {
			t.Errorf("no %q in %v", text, rows)
		}
	}
}

func (b *bench) strokes(kind view.ItemKind) []view.Stroke {
	item := b.item(kind)
	return b.items.Strokes(&b.view, item.ID, item.Page)
}

func TestAPenSendsOneWholeStrokeTwentyTimesASecondAndShowsItsTipAtOnce(t *testing.T) {
	b := newBench(t)
	b.Press(panel.Pen)
	b.line(view.BoardItem, 0.1, 100)
	strokes := b.strokes(view.BoardItem)
	if len(strokes) != 1 || b.sent > 21 {
		t.Fatalf("a second's line took %d inputs, and is %d strokes", b.sent, len(strokes))
	}
	points := strokes[0].Points
	if len(points) != 101 || points[0].Sub(mgl32.Vec3{-0.3, 0.1}).Len() > 1e-4 || points[100].Sub(mgl32.Vec3{0.3, 0.1}).Len() > 1e-4 {
		t.Errorf("its points are %v", points)
	}

	b.wait()
	b.wait()
	before := len(b.Preview(&b.view))
	b.use(view.BoardItem, 0, 0, true, true)
	b.use(view.BoardItem, 0.1, 0, false, true)
	if len(b.pen.outbox.waiting) != 1 || len(b.Preview(&b.view)) != before+2 {
		t.Errorf("with %d inputs waiting, the preview went from %d shapes to %d", len(b.pen.outbox.waiting), before, len(b.Preview(&b.view)))
	}
}

func TestAStrokeThatLeavesItsBoardDoesNotGoOnInTheAir(t *testing.T) {
	b := newBench(t)
	b.Press(panel.Pen)
	for i, x := range []float32{0.3, 0.4, 0.6, 0.7, 0.45, 0.2} {
		b.use(view.BoardItem, x, 0, i == 0, true)
	}
	b.wait()
	if on, air := b.strokes(view.BoardItem), b.items.Strokes(&b.view, 0, 0); len(on) != 2 || len(air) != 0 {
		t.Errorf("%d strokes on the board and %d in the air", len(on), len(air))
	}
	b.pen.inAir = true
	if b.line(view.BoardItem, 0, 20); len(b.items.Strokes(&b.view, 0, 0)) != 1 {
		t.Error("there is no stroke in the air")
	}
	b.Press(panel.Eraser)
	if b.use(view.BoardItem, 0, 0, true, false); len(b.items.Strokes(&b.view, 0, 0)) != 0 {
		t.Error("the eraser missed the stroke in the air")
	}
}

func TestAQuickRubErasesWhatItCrossesAndIsUndoneWhole(t *testing.T) {
	b := newBench(t)
	b.Press(panel.Pen)
	for _, y := range []float32{-0.1, 0, 0.1} {
		b.line(view.BoardItem, y, 2)
	}
	b.Press(panel.Eraser)
	for i := range 12 {
		b.use(view.BoardItem, 0.1, 0.1*float32(i/5)-0.15, i == 0, i < 11)
	}
	left := func() int { b.wait(); return len(b.strokes(view.BoardItem)) }
	if n := left(); n != 1 {
		t.Errorf("%d strokes are left of three, of which two were crossed", n)
	}
	if b.Press(panel.Undo); left() != 3 {
		t.Error("one undo did not bring both back")
	}
	b.Choose(b.item(view.BoardItem).ID)
	if b.press("Clear the board"); left() != 0 {
		t.Error("the board was not cleared")
	}
}

func TestAModelsCardShowsItsGuessAndWorksIt(t *testing.T) {
	b := newBench(t)
	b.addModel()
	wantText(t, b.rows(), "engine.glb", "40 × 20 × 20 mm", "shown at 12.5:1", "guesses", "animation")
	b.press("in", "Z", "More", "True size")
	if item := b.item(view.ModelItem); !item.ZUp || math.Abs(float64(item.Size)-1.016) > 1e-3 {
		t.Errorf("forty inches with Z up is %+v", item)
	}
	b.press("Lock")
	if strings.Contains(fmt.Sprint(b.rows()), "Delete") {
		t.Error("a locked item offers Delete")
	}
	b.press("Unlock", "To the turntable")
	if b.item(view.ModelItem).On != b.item(view.TurntableItem).ID {
		t.Error("it is not on the turntable")
	}
	b.press("Pull apart")
	b.Choose(b.item(view.ModelItem).ID)
	wantText(t, b.rows(), "Piston")
	b.press("Put together")
	id := b.item(view.ModelItem).ID
	b.Choose(id)
	b.press("Give to…", "Ben")
	if off := b.view.Box(id).Position.Sub(b.view.Player(2).Position); off.Len() > 2.5 || b.item(view.ModelItem).On != 0 {
		t.Errorf("it is %v from Ben", off)
	}
	b.Choose(id)
	if b.press("Delete"); b.view.Item(id) != nil || b.Open() {
		t.Error("the item or its card outlasted Delete")
	}
}

func TestQuickPageTurnsAddUpAndFindTheSlideOnTheScreen(t *testing.T) {
	b := newBench(t)
	for _, pages := range []uint32{4, 9} {
		b.add(&pb.Add{Kind: pb.ItemKind_ITEM_KIND_DOCUMENT, Half: &pb.Point{X: 50000, Y: 28000}, Pages: pages})
	}
	b.Choose(b.item(view.DocumentItem).ID)
	b.press("Put on the screen", "Done")
	for range 5 {
		b.TurnPage(b.Document(&b.view), 1)
	}
	if b.wait(); b.item(view.DocumentItem).Page != 3 {
		t.Errorf("five turns of four pages end on %+v", b.item(view.DocumentItem))
	}
}

func TestNotesAndRulersKeepToWhatTheyWereAimedAt(t *testing.T) {
	b := newBench(t)
	b.addModel()
	b.Press(panel.Measure)
	b.use(view.ModelItem, -0.25, 0, true, false)
	b.use(view.ModelItem, 0.25, 0, false, false)
	if b.Preview(&b.view); b.view.Labels[len(b.view.Labels)-1].Text != "20 mm" {
		t.Errorf("half of a 40 mm model shows as %v", b.view.Labels)
	}
	if b.use(view.ModelItem, 0.25, 0, true, false); !strings.HasPrefix(b.item(view.RulerItem).Text, "20") {
		t.Errorf("its ruler is %+v", b.item(view.RulerItem))
	}

	b.Press(panel.Note)
	b.use(view.BoardItem, 0.2, 0.1, true, false)
	field := b.rows()[1].(panel.Field)
	field.Set(" <b>Thinner</b> ")
	field.Set("Twice")
	b.wait()
	note, board := b.item(view.NoteItem), b.item(view.BoardItem)
	on, _ := b.view.Frame(board.ID)
	at, _ := b.view.Frame(note.ID)
	if note.Text != "<b>Thinner</b>" || note.On != board.ID || on.Local(at.Position).Sub(mgl32.Vec3{0.2, 0.1}).Len() > 0.02 || mgl32.Abs(at.Rotation.Dot(on.Rotation)) < 0.999 {
		t.Errorf("the note is %+v at %+v", note, at)
	}
	if list := fmt.Sprint(b.List(&b.view, nil, nil)); !strings.Contains(list, "Note: <b>Thinner</b> · Ana") || strings.Contains(list, "Twice") {
		t.Errorf("the list is %s", list)
	}
}

func TestAPointersSpotIsOnTheSurface(t *testing.T) {
	b := newBench(t)
	frame, _ := b.view.Frame(b.item(view.BoardItem).ID)
	ben, want := b.view.Player(2), frame.World(mgl32.Vec3{0.2, 0.1})
	hand := view.Pose{Position: up, Rotation: mgl32.QuatBetweenVectors(forward, want.Sub(ben.Position.Add(up)))}
	ben.Posed, ben.Rig.Hands[view.Left] = true, view.Hand{Pose: hand, Tracked: true, Shape: view.Point}
	if shapes := b.Pointers(&b.view); len(shapes) == 0 || shapes[0].Position.Sub(want).Len() > 0.02 {
		t.Errorf("the spot should be at %v: %v", want, shapes)
	}
}

type storeFunc func() error

func (s storeFunc) Add(context.Context, *asset.Asset, mgl32.Quat, func(int64, int64)) error {
	return s()
}

func TestFilesGoOneAtATimeAndWhatTheySayStaysUntilItIsRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transfers, added := NewTransfers(), 0
		defer transfers.Close()
		convert := func(ctx context.Context, name string, progress func(float32)) (*asset.Asset, error) {
			switch progress(0.5); name {
			case "huge.stl":
				<-ctx.Done()
				return nil, ctx.Err()
			case "gear.step":
				return nil, errors.New("export it as GLB")
			case "a/robot.glb":
				return &asset.Asset{File: &pb.File{Warnings: []string{"Its animation is left out."}}}, nil
			}
			return &asset.Asset{File: &pb.File{Originals: []*pb.Original{{Name: name}, {Name: "maps/Oak.png"}}}}, nil
		}
		rows := func() []panel.Row { synctest.Wait(); return transfers.Rows() }
		store := storeFunc(func() error { added++; return nil })
		transfers.Add(store, []string{"huge.stl", "fine.png", "a/robot.glb", "gear.step"}, convert, mgl32.QuatIdent)
		wantText(t, rows(), "huge.stl Converting…", "0.5", "Cancel 3 waiting")
		press(t, rows(), "Cancel")
		time.Sleep(time.Hour)
		wantText(t, rows(), "{robot.glb", "Its animation is left out.", "Export it as GLB.")
		press(t, rows(), "OK")
		if press(t, rows(), "OK"); len(rows()) > 0 || added != 2 {
			t.Errorf("%d were added, and there is still %v", added, rows())
		}
		transfers.Add(store, []string{"desk.gltf", "maps/oak.png", "photo.jpg"}, convert, mgl32.QuatIdent)
		wantText(t, rows(), "No model shows 1 picture that came with it, such as photo.jpg")
		press(t, rows(), "OK")
		transfers.Add(store, slices.Repeat([]string{"huge.stl"}, maxTransfers+5), convert, mgl32.QuatIdent)
		wantText(t, rows(), "5 files left out")
	})
}
