package headset

import (
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

func TestAHeadsetDrawsOnTheBoardErasesMeasuresAndTypesANoteAndDeletesIt(t *testing.T) {
	if testing.Short() {
		t.Skip("under the race detector, the studio is too slow for controls to stay fresh")
	}
	t.Parallel()
	w := wear(t, join(t, host(t, "studio"), "ana"), "")
	s := connect(t, w, &pb.Subscribe{Views: true})
	find := func(kind view.ItemKind) (item view.Item) {
		items := w.look().Items
		if i := slices.IndexFunc(items, func(it view.Item) bool { return it.Kind == kind }); i >= 0 {
			item = items[i]
		}
		return item
	}
	board, _ := w.look().Frame(find(view.BoardItem).ID)
	aim := func(x, trigger float32) {
		pose := wire.EncodePose(pointing(hand, w.tracked(board.World(mgl32.Vec3{x, 0.1}))))
		s.set(func(c *pb.Controls) { c.Right.Aim, c.Right.Trigger = pose, trigger })
	}
	choose := func(tool string) {
		s.togglePanel()
		for _, name := range []string{toolsTab, tool, "Close"} {
			s.press(w, name)
		}
		await.Until(t, "the panel closes", func() bool { return !w.panelOpen() })
	}
	choose("bar/Pen")
	aim(-0.2, 1)
	await.Until(t, "a stroke begins", func() bool { return len(w.look().Strokes) == 1 })
	aim(0.2, 1)
	await.Until(t, "it crosses the board", func() bool {
		stroke := w.look().Strokes[0]
		return stroke.On == find(view.BoardItem).ID && stroke.Points[len(stroke.Points)-1].Sub(mgl32.Vec3{0.2, 0.1}).Len() < 0.01
	})
	aim(0.2, 0)

	choose("bar/Eraser")
	aim(0, 1)
	await.Until(t, "it is erased", func() bool { return len(w.look().Erased) == 1 })
	aim(0, 0)
	choose("bar/Undo")
	await.Until(t, "it is back", func() bool { return len(w.look().Erased) == 0 })

	choose("bar/Measure")
	for _, x := range []float32{-0.4, -0.2} {
		for _, trigger := range []float32{1, 0} {
			aim(x, trigger)
			await.Until(t, "the tool has had the trigger", func() bool {
				w.headset.mu.Lock()
				defer w.headset.mu.Unlock()
				return w.headset.buttons.using == (trigger > 0) && !w.headset.buttons.used
			})
		}
	}
	await.Until(t, "a ruler lies on the board", func() bool { return mgl32.Abs(find(view.RulerItem).Size-0.2*board.Size) < 0.02 })

	choose("bar/Note")
	aim(0, 1)
	await.Until(t, "the keyboard opens", w.panelOpen)
	aim(0, 0)
	for _, key := range []string{"key/o", "key/x", "key/delete", "key/k", "Stick it"} {
		s.press(w, key)
	}
	await.Until(t, "the note sticks", func() bool { return find(view.NoteItem).Text == "Ok" && !w.panelOpen() })

	choose("bar/Hand")
	aim(0, 0)
	await.Until(t, "the note is aimed at", func() bool {
		w.headset.mu.Lock()
		defer w.headset.mu.Unlock()
		return w.headset.visit.aimed == find(view.NoteItem).ID
	})
	s.togglePanel()
	s.press(w, "Delete")
	await.Until(t, "the note is gone", func() bool { return find(view.NoteItem).ID == 0 })
}
