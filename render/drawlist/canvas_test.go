package drawlist

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"testing"

	"github.com/tandem-vr/tandem/scene/view"
)

// fakeSurface counts the bytes that it is sent.
type fakeSurface struct {
	fake
	levels []*image.RGBA
	sent   int
}

func (f *fakeSurface) Patch(level int, part *image.RGBA) {
	if len(part.Pix) != 4*part.Rect.Dx()*part.Rect.Dy() || !part.Rect.In(f.levels[level].Rect) {
		panic("a patch has gaps, or is off its level")
	}
	f.sent += len(part.Pix)
	draw.Draw(f.levels[level], part.Rect, part, part.Rect.Min, draw.Src)
}

func TestRenderersThatLookAtAnyTimesGetTheCanvasAndItsReductions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []image.Point{{333, 201}, {1, 1}, {3, 260}, {256, 64}} {
		canvas, truth := NewCanvas(size), image.NewRGBA(image.Rectangle{Max: size})
		draw.Draw(truth, truth.Rect, image.Black, image.Point{}, draw.Src)
		surfaces, versions := [2]fakeSurface{{levels: newLevels(size)}, {levels: newLevels(size)}}, [2]uint64{}
		for step := range 40 {
			part := image.Rect(0, 0, random.IntN(90), random.IntN(90)).Add(image.Pt(random.IntN(size.X)-5, random.IntN(size.Y)-5))
			draw.Draw(truth, part, image.NewUniform(color.RGBA{uint8(random.Uint32()), uint8(step), 7, 255}), image.Point{}, draw.Src)
			canvas.Paint(truth, part)
			i := random.IntN(5) / 4
			versions[i] = canvas.Changes(versions[i], surfaces[i].Patch)
			want := truth
			for level, got := range surfaces[i].levels {
				if !bytes.Equal(got.Pix, want.Pix) {
					t.Fatalf("size %v, step %d: level %d differs", size, step, level)
				}
				half := image.NewRGBA(image.Rectangle{Max: Halved(want.Rect.Size())})
				Reduce(half, want)
				want = half
			}
		}
	}
}

func TestAMovingPictureUploadsOnlyWhatChanges(t *testing.T) {
	size := image.Pt(1920, 1080)
	canvas, store := NewCanvas(size), NewStore(&fakeDevice{}, testLimits)
	material := &view.Material{Picture: &view.Picture{Width: size.X, Height: size.Y, Moving: canvas}}
	sent := func() int {
		store.Next()
		e, _ := store.texture(material)
		surface := e.Resource.(*fakeSurface)
		defer func() { surface.sent = 0 }()
		return surface.sent
	}
	whole, still := sent(), sent()
	caret := image.NewRGBA(image.Rect(900, 520, 902, 540))
	canvas.Paint(caret, caret.Rect)
	if typing := sent(); whole < 4*size.X*size.Y || still != 0 || typing == 0 || typing > whole/400 {
		t.Errorf("it sent %d bytes at first, %d while still and %d for a caret", whole, still, typing)
	}
}

// BenchmarkCanvas is what a 1080p screen costs its painter, with the reductions, and then a frame before its upload.
func BenchmarkCanvas(b *testing.B) {
	frame := image.NewRGBA(image.Rect(0, 0, 1920, 1080))
	for name, part := range map[string]image.Rectangle{"whole": frame.Rect, "a word": image.Rect(900, 520, 980, 540), "still": {}} {
		b.Run(name, func(b *testing.B) {
			canvas, sent := NewCanvas(frame.Rect.Size()), 0
			version := canvas.Changes(0, func(int, *image.RGBA) {})
			for b.Loop() {
				canvas.Paint(frame, part)
				version = canvas.Changes(version, func(_ int, part *image.RGBA) { sent += len(part.Pix) })
			}
			b.ReportMetric(float64(sent)/float64(b.N), "uploaded-B/op")
		})
	}
}
