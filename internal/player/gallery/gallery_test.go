package gallery

import (
	"context"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/raycast"
	"github.com/tandem-vr/tandem/scene/view"
)

func ahead(x, y float32) raycast.Ray {
	return raycast.Ray{From: mgl32.Vec3{x, y, 0}, Along: mgl32.Vec3{0, 0, -1}}
}

func TestAModelIsABoxWithProgressUntilItsTrueSurfaceHasCome(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		item, file := r.add("balls.obj", balls(24), 3, nil)
		release := r.hold(view.AsDigest(file.Geometry.Digest))
		r.settle()
		bar, card := r.shown.Instances[len(r.shown.Instances)-1], r.shown.Instances[len(r.shown.Instances)-2]
		if share := bar.Scale[0] / card.Scale[0] * cardWidth / float32(cardBar.Dx()); abs(share-0.5) > 0.01 || !slices.Equal(r.cards(), []string{item.Title + "|"}) || r.shown.Box(item.ID).Model != nil {
			t.Errorf("halfway, the bar is at %v, the cards say %q, and the box is %+v", share, r.cards(), r.shown.Box(item.ID))
		}
		// The model is 6 long and is shown as 2 m, so the balls have a radius of a third.
		if hit, _ := r.Cast(&r.shown, ahead(0, 0), 10); hit.Thing != item.ID || abs(hit.Distance-8.0/3) > 0.01 {
			t.Errorf("the box is met as %+v", hit)
		}
		release()
		r.settle()
		if r.shown.Box(item.ID).Model == nil || len(r.shown.Instances) != 1 {
			t.Fatalf("the box has not been replaced: %+v", r.shown.Instances)
		}
		if hit, found := r.Cast(&r.shown, ahead(0, 0), 10); found {
			t.Errorf("between the balls the ray met %+v", hit)
		}
		hit, _ := r.Cast(&r.shown, ahead(2.0/3, 0.2), 10)
		if want := (mgl32.Vec3{0, 0.6, 0.8}); hit.Position.Sub(mgl32.Vec3{2.0 / 3, 0, -3}.Add(want.Mul(1.0/3))).Len() > 0.003 || hit.Normal.Dot(want) < 0.99 {
			t.Errorf("the right ball is met as %+v", hit)
		}
		if _, found := r.Cast(&r.shown, ahead(2.0/3, 0.2), 2.7); found {
			t.Error("the ray went past its limit")
		}
	})
}

func TestAPartIsShownAloneAndKeepsItsFrame(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		whole, file := r.add("balls.obj", balls(6), 3, nil)
		part := *whole
		part.Part, part.Whole, part.Centre, part.Half = 2, 99, vector(file.Parts.Parts[1].Centre), vector(file.Parts.Parts[1].Half)
		r.view = view.View{}
		id := r.place(part, 3).ID
		r.settle()
		if left, right := r.seen(-0.66, 0.01), r.seen(0.66, 0.01); left.A != 0 || right.A == 0 {
			t.Errorf("the left ball is %v and the right one %v", left, right)
		}
		before, _ := r.view.Frame(id)
		if after, _ := r.shown.Frame(id); after != before || r.shown.Box(id).Colour.A != 0 {
			t.Errorf("the frame was %v and is %v, and the box is %v", before, after, r.shown.Box(id))
		}
		if hit, _ := r.Cast(&r.shown, ahead(0.66, 0.01), 10); hit.Thing != id {
			t.Errorf("the part is met as %+v", hit)
		}
	})
}

func TestAFileThatCannotBeHadOrReadSaysSo(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		_, file := r.add("photo.png", plain(8, 4, red), 3, nil)
		lost := r.lose(digestOf(file.Pages[0]))
		r.place(view.Item{Kind: view.ModelItem, Title: "junk", File: r.put([]byte{0xFF}), Half: mgl32.Vec3{0.5, 0.5, 0.5}, Size: 0.1}, 9)
		r.play(20*time.Second, nil)
		cards := strings.Join(r.cards(), "\n")
		if !strings.Contains(cards, "|Still trying to fetch it: the room has no such file") || !strings.Contains(cards, "junk|It cannot be shown: the description") {
			t.Errorf("the cards say:\n%s", cards)
		}
		if n := len(r.fetches()); n < 6 || n > 10 {
			t.Errorf("there were %d fetches in 20 s", n)
		}
		r.put(lost)
		r.play(lastRetry, nil)
		r.wantSeen("once it is there", 0.9, 0.45, red)
	})
}

func TestTheNearestAreFetchedFirstAndFewAtATime(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		var nearest []view.Digest
		for i := range 10 {
			item, _ := r.add("photo.png", plain(1+i, 1, red), float32(20-i), nil)
			r.hold(item.File)
			nearest = append(nearest, item.File)
		}
		r.settle()
		if asked := r.fetches(); len(asked) != 4 || slices.ContainsFunc(asked, func(d view.Digest) bool { return slices.Index(nearest, d) < 6 }) {
			t.Errorf("%d files were asked for, or not the nearest", len(asked))
		}
		// Fetches for what has been deleted make way.
		r.view.Items = r.view.Items[:2]
		r.play(unwanted+2*sweepPeriod, nil)
		if asked := r.fetches(); !slices.Contains(asked, nearest[0]) || !slices.Contains(asked, nearest[1]) {
			t.Error("the two that are left were never asked for")
		}
	})
}

func TestWhatIsKeptIsBounded(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		r.budget, r.cache.spare = 3*64*64*pixelBytes/2, 0
		r.add("far.png", plain(64, 64, blue), 9, nil)
		r.settle()
		r.wantSeen("alone", 0.9, 0.9, blue)
		r.add("near.png", plain(64, 64, red), 2, nil)
		r.play(unwanted+2*sweepPeriod, nil)
		r.wantSeen("together", 0.9, 0.9, red)
		if cards := r.cards(); len(cards) != 1 || !strings.HasSuffix(cards[0], crowded) || len(r.pictures()) != 2 {
			t.Errorf("the cards say %q, among %d pictures", cards, len(r.pictures()))
		}
		r.view = view.View{}
		if r.play(unwanted+2*sweepPeriod, nil); len(r.cache.tasks) != 0 || len(r.ink.layers) != 1 {
			t.Errorf("an empty room keeps %d results and %d layers", len(r.cache.tasks), len(r.ink.layers))
		}
	})
}

func TestAPageAndItsInkAreReadyBeforeItIsTurnedTo(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		item, file := r.slides(9)
		r.archive(r.draw(item.ID, 1, red, 10000, 10000, 30000, 10000))
		r.settle()
		r.wantSeen("the first page", 0.4, 0.2, color.NRGBA{200, 200, 0, 255})
		if slices.Contains(r.fetches(), digestOf(file.Pages[5])) {
			t.Error("a page far ahead was fetched")
		}
		before := r.pictures()
		item.Page = 1
		r.frame()
		r.wantSeen("the second page", 0.4, 0.4, color.NRGBA{200, 200, 1, 255})
		r.wantSeen("its ink", 0.4, 0.2, red)
		if fresh := slices.DeleteFunc(r.pictures(), func(p *view.Picture) bool { return slices.Contains(before, p) }); len(fresh) != 1 {
			t.Errorf("%d pictures are new to the renderer, and only the third page should be", len(fresh))
		}
	})
}

func TestAPictureIsFittedInsideItsBox(t *testing.T) {
	inRoom(t, func(_ *testing.T, r *room) {
		item, _ := r.add("tall.png", plain(10, 20, red), 3, nil)
		item.Half = mgl32.Vec3{0.5, 0.25, 0}
		r.settle()
		r.wantSeen("inside", 0.24, 0.49, red)
		r.wantSeen("beside", 0.26, 0, color.NRGBA{})
	})
}

func TestAScreenSaysWhatItIsForWhileItIsEmpty(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		screen := r.place(view.Item{Kind: view.ScreenItem, Half: mgl32.Vec3{0.5, 0.28, 0}, Size: 3}, 4)
		if r.settle(); len(r.pictures()) != 1 || r.seen(1.4, 0.8) != screenColour {
			t.Errorf("an empty screen is %+v", r.shown.Instances)
		}
		item, _ := r.add("photo.png", plain(8, 4, red), 3.99, nil)
		item.On = screen.ID
		if r.settle(); len(r.pictures()) != 1 || r.pictures()[0].File == nil {
			t.Errorf("a screen in use has %d pictures", len(r.pictures()))
		}
	})
}

func TestANotesTextIsAllThereAndFits(t *testing.T) {
	space := image.Pt(noteSide-2*noteMargin, noteSide-2*noteMargin)
	for _, text := range []string{"OK", "Thickness", "one\n\ntwo", strings.Repeat("W", 500), strings.Repeat("Check the bolt. ", 31), "https://example.com/a/very/long/address/with/no/space"} {
		face, lines, leading := layOut(context.Background(), text, space, 84)
		squeezed := func(s string) string { return strings.Join(strings.Fields(s), "") }
		if squeezed(strings.Join(lines, "")) != squeezed(text) || len(lines)*leading > space.Y || slices.ContainsFunc(lines, func(l string) bool { return face.Width(l) > space.X }) {
			t.Errorf("%q is laid out as %q, %d apart", text, lines, leading)
		}
		if want := map[string]int{"Thickness": 1, "one\n\ntwo": 3}[text]; want != 0 && len(lines) != want {
			t.Errorf("%q has the lines %q", text, lines)
		}
	}
	inRoom(t, func(t *testing.T, r *room) {
		r.place(view.Item{Kind: view.NoteItem, Text: "I", Colour: palette.Warn, Half: mgl32.Vec3{0.5, 0.5, 0}, Size: 0.2}, 1)
		r.settle()
		r.wantSeen("the paper", 0.09, 0.09, palette.Warn)
		if letter := r.seen(0, 0); letter.R > 60 {
			t.Errorf("the letter is %v", letter)
		}
	})
}

func TestAWindowAndItsHeadsetShareADownload(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		item, _ := r.add("photo.png", plain(8, 4, red), 3, nil)
		time.AfterFunc(time.Second, r.hold(item.File))
		r.frame()
		var told int64
		data, err := r.Gallery.Fetch(t.Context(), item.File, func(done int64) { told = done })
		if synctest.Wait(); err != nil || view.DigestOf(data) != item.File || told == 0 || len(r.fetches()) != 1 {
			t.Errorf("got %d bytes and %v, after progress %d and %d fetches", len(data), err, told, len(r.fetches()))
		}
		if _, err := r.Gallery.Fetch(t.Context(), view.Digest{1}, nil); err == nil {
			t.Error("a file that the room lacks was fetched")
		}
	})
}

func BenchmarkCast(b *testing.B) {
	r := newRoom(b)
	item, _ := r.add("balls.obj", balls(123), 3, nil)
	cast := func(b *testing.B) {
		for b.Loop() {
			r.Cast(&r.view, ahead(0.6, 0.1), 10)
		}
	}
	item.Kind = view.NoteItem
	b.Run("box", cast)
	for item.Kind = view.ModelItem; len(r.shown.Instances) == 0 || r.shown.Instances[0].Model == nil; time.Sleep(time.Millisecond) {
		r.frame()
	}
	b.Run("120000-triangles", cast)
}
