package gallery

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"pgregory.net/rapid"

	"github.com/tandem-vr/tandem/scene/view"
)

func TestAStrokeShowsAtOnceAndNeverFlickers(t *testing.T) {
	for _, wait := range []time.Duration{0, 2 * time.Second} {
		for _, air := range []bool{false, true} {
			inRoom(t, func(t *testing.T, r *room) {
				on, scale := r.board().ID, float32(3)
				if air {
					on, scale = 0, 1
				}
				r.settle()
				stroke := r.draw(on, 0, red, 10000, 10000, 20000, 10000)
				check := func() { r.wantSeen(fmt.Sprint("in the air ", air, ", after ", wait), 0.15*scale, 0.1002*scale, red) }
				r.play(50*time.Millisecond+wait, check)
				release := r.hold(r.archive(stroke))
				r.play(2*time.Second, check)
				release()
				r.play(2*time.Second, check)
				if l := r.ink.layers[surface{on: on}]; len(l.live) != 0 || len(r.Strokes(&r.view, on, 0)) != 1 {
					t.Errorf("in the end %d strokes are fresh, of %d", len(l.live), len(r.Strokes(&r.view, on, 0)))
				}
			})
		}
	}
}

func TestOnlyTheTilesThatChangeAreReplaced(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		board := r.board().ID
		if r.settle(); len(r.pictures()) != 0 || r.seen(1.4, 0.7) != boardColour {
			t.Fatalf("an empty board is %+v", r.shown.Instances)
		}
		// The bounds of the second hold four tiles, of which it touches three.
		r.archive(r.draw(board, 0, red, -40000, 10000), r.draw(board, 0, blue, 10000, 10000, 40000, 10000, 40000, -10000))
		r.settle()
		before := r.pictures()
		r.draw(board, 0, green, 40000, -5000, 45000, -5000)
		r.play(2*time.Second, nil)
		kept := slices.DeleteFunc(r.pictures(), func(p *view.Picture) bool { return !slices.Contains(before, p) })
		if len(before) != 4 || len(kept) != 3 || len(r.shown.Instances) != 3 {
			t.Errorf("of %d tiles %d were kept, in %d instances", len(before), len(kept), len(r.shown.Instances))
		}
		r.wantSeen("the later stroke", 1.2, -0.15, green)
		r.wantSeen("a dot", -1.2, 0.3, red)

		r.view.Erased = []view.Span{{First: 1, Last: 1}, {First: 3, Last: 3}}
		r.settle()
		r.wantSeen("under what was erased", 1.2, -0.15, blue)
		if left := r.Strokes(&r.view, board, 0); len(r.pictures()) != 3 || len(left) != 1 || left[0].ID != 2 {
			t.Errorf("after erasing there are %d tiles and the strokes %v", len(r.pictures()), left)
		}
		r.view.Erased = nil
		r.settle()
		r.wantSeen("undone", -1.2, 0.3, red)
		r.wantSeen("undone", 1.2, -0.15, green)
	})
}

func TestARecordingThatIsWoundBackLosesItsInk(t *testing.T) {
	inRoom(t, func(_ *testing.T, r *room) {
		board := r.board().ID
		r.archive(r.draw(board, 0, red, 0, 0, 9000, 0))
		r.draw(board, 0, red, 0, 9000, 9000, 9000)
		r.play(2*time.Second, nil)
		r.view.Tick, r.view.Strokes, r.view.Archives, r.lastStroke = 0, nil, nil, 1
		r.draw(board, 0, blue, 0, 9000, 9000, 9000)
		r.play(2*time.Second, nil)
		r.wantSeen("what is yet to be drawn", 0.1, -0.001, boardColour)
		r.wantSeen("another stroke with the same ID", 0.1, 0.27, blue)
	})
}

func TestABoardSaysThatAnArchiveIsMissing(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		board := r.board().ID
		r.lose(r.archive(r.draw(board, 0, red, 0, 0)))
		r.archive(r.draw(board, 0, blue, 9000, 9000))
		r.play(2*time.Second, nil)
		r.wantSeen("the rest", 0.27, 0.27, blue)
		if cards := r.cards(); len(cards) != 1 || !strings.HasPrefix(cards[0], "Some older ink is missing") {
			t.Errorf("the cards say %q", cards)
		}
	})
}

func TestInkHasRoundEndsAndEvenEdges(t *testing.T) {
	paint := func(points ...mgl32.Vec3) (area float64) {
		b := newBrush(mgl32.Vec2{0.5, 0.5}, 100)
		picture := image.NewNRGBA(b.bounds)
		b.paint(context.Background(), picture, []view.Stroke{{Colour: red, Width: 0.1, Points: points}})
		for i := 3; i < len(picture.Pix); i += 4 {
			area += float64(picture.Pix[i]) / 255
		}
		return area
	}
	var dense []mgl32.Vec3
	for i := range 201 {
		dense = append(dense, mgl32.Vec3{0.3, 0.4}.Mul(float32(i)/200))
	}
	for name, c := range map[string]struct{ got, length float64 }{"a dot": {paint(dense[0]), 0}, "a line": {paint(dense[0], dense[200]), 50}, "many segments": {paint(dense...), 50}} {
		if want := 25*math.Pi + 10*c.length; math.Abs(c.got-want) > 0.015*want {
			t.Errorf("%s covers %.1f pixels, want %.1f", name, c.got, want)
		}
	}
}

func TestAnyStrokesGiveSoundMeshesAndTheSameTilesInAnyOrderOfWork(t *testing.T) {
	place := rapid.OneOf(rapid.Float32Range(-0.03, 0.03), rapid.SampledFrom([]float32{0, 0.01, -2e4, 2e4}))
	point := rapid.Custom(func(t *rapid.T) mgl32.Vec3 {
		return mgl32.Vec3{place.Draw(t, "x"), place.Draw(t, "y"), place.Draw(t, "z")}
	})
	rapid.Check(t, func(t *rapid.T) {
		var strokes []view.Stroke
		for i, points := range rapid.SliceOfN(rapid.SliceOfN(point, 0, 8), 2, 4).Draw(t, "strokes") {
			strokes = append(strokes, view.Stroke{ID: uint32(i + 1), Colour: []color.NRGBA{red, blue}[i%2], Points: points, Width: rapid.SampledFrom([]float32{0, 1e-5, 0.003, 9}).Draw(t, "width")})
		}
		ctx, p := context.Background(), paper{half: mgl32.Vec2{0.02, 0.02}}
		atOnce, inSteps := new(painting).with(ctx, strokes, p), new(painting).with(ctx, strokes[1:], p).with(ctx, strokes[:1], p).with(ctx, strokes, p)
		if a, b := atOnce.pieces[image.Point{}].pixels, inSteps.pieces[image.Point{}].pixels; (a == nil) != (b == nil) || a != nil && !bytes.Equal(a.Pix, b.Pix) {
			t.Fatal("the tiles differ")
		}
		for m := batchModel(ctx, strokes); ; m = m.Finer[0] {
			for _, mesh := range m.Meshes {
				if int(slices.Max(mesh.Indices)) >= len(mesh.Vertices) || slices.ContainsFunc(mesh.Vertices, func(v view.Vertex) bool { return !(v.Position.Sub(m.Centre).Len() <= m.Radius*1.001+0.01) }) {
					t.Fatalf("a mesh is out of its bounds: %+v", m)
				}
			}
			if m.Finer == nil {
				break
			}
		}
	})
}

func (r *room) painted(on view.ThingID) int {
	r.lock()
	defer r.unlock()
	return len(r.ink.layers[surface{on: on}].painted.strokes)
}

func BenchmarkFrame(b *testing.B) {
	for _, count := range []int{0, 5000} {
		b.Run(fmt.Sprint(count, "-strokes"), func(b *testing.B) {
			r := newRoom(b)
			board := r.board().ID
			r.scribble(board, count)
			for r.frame(); r.painted(board) < count; r.frame() {
				time.Sleep(time.Millisecond)
			}
			for b.Loop() {
				r.frame()
			}
		})
	}
}

// BenchmarkNewcomer is the time to fetch, read and paint a full board, at 60 frames a second. It also
// reports the longest that a goroutine beside it waited, which in WebAssembly is the longest slice.
func BenchmarkNewcomer(b *testing.B) {
	r := newRoom(b)
	board := r.board().ID
	r.scribble(board, 5000)
	var longest time.Duration
	for b.Loop() {
		r.Gallery = New(r.store)
		for r.frame(); r.painted(board) < 5000; r.frame() {
			for began := time.Now(); time.Since(began) < time.Second/60; {
				slept := time.Now()
				time.Sleep(time.Millisecond)
				longest = max(longest, time.Since(slept))
			}
		}
		r.Close()
	}
	b.ReportMetric(longest.Seconds()*1000, "longest-wait-ms")
}
