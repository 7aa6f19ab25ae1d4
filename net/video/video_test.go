package video

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tandem-vr/tandem/net/video/videotest"
)

var editor = sync.OnceValue(func() *videotest.Editor { return videotest.NewEditor(".", 300) })

// trip takes frames through an encoder, updates and a decoder.
type trip struct {
	testing.TB
	Encoder
	Decoder
	sent, received *Picture
}

// show returns the size of the update, and what was drawn.
func (t *trip) show(frame *image.RGBA) (size int, changed []image.Rectangle) {
	t.Helper()
	picture, err := t.Encode(frame)
	if err == nil && picture != t.sent {
		update := picture.Since(t.sent)
		t.sent, size = picture, len(update)
		t.received, err = t.received.Apply(t.Kind, update)
	}
	if err == nil {
		changed, err = t.Draw(t.received)
	}
	if err != nil {
		t.Fatal(err)
	}
	return size, changed
}

// psnr is in decibels, and infinite for the same pixels.
func psnr(a, b *image.RGBA, r image.Rectangle) float64 {
	sum := 0
	for y := r.Min.Y; y < r.Max.Y; y++ {
		if row, other := rowOf(a, r.Min.X, r.Max.X, y), rowOf(b, r.Min.X, r.Max.X, y); !bytes.Equal(row, other) {
			for i := range row {
				sum += (int(row[i]) - int(other[i])) * (int(row[i]) - int(other[i]))
			}
		}
	}
	return 10 * math.Log10(255*255*3*float64(area(r.Size()))/float64(sum))
}

func sharp(a, b *image.RGBA, r image.Rectangle) bool {
	return videotest.Difference(a, b, r) <= levelStep/2
}

func clone(frame *image.RGBA) *image.RGBA {
	return &image.RGBA{Pix: slices.Clone(frame.Pix), Stride: frame.Stride, Rect: frame.Rect}
}

func TestAPNGIsExactInFewColoursAndCloseInAny(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, c := range []struct{ levels, step, most int }{{6, 37, 0}, {60, 1, levelStep / 2}, {120, 1, levelStep/2 + furthest}, {256, 1, levelStep/2 + furthest}} {
		img := image.NewRGBA(image.Rect(0, 0, 64, 64))
		for i := range img.Pix {
			if img.Pix[i] = uint8(random.IntN(c.levels) * c.step); i%4 == 3 {
				img.Pix[i] = 0xff
			}
		}
		pixels, err := (&Patch{Data: new(pngWriter).write(img), Size: img.Rect.Max}).decode()
		if err != nil || videotest.Difference(pixels, img, img.Rect) > c.most {
			t.Errorf("%d levels: %v", c.levels, err)
		}
	}
}

func TestScrollingCodeIsSharpAndCostsOnlyWhatComesIntoView(t *testing.T) {
	for _, step := range []int{2, videotest.LineHeight, -3 * videotest.LineHeight} {
		r := &trip{TB: t, Encoder: Encoder{Kind: Screen}}
		whole, _ := r.show(editor().Frame(2000))
		const frames = 12
		total := 0
		for i := 1; i <= frames; i++ {
			frame := editor().Frame(2000 + i*step)
			size, _ := r.show(frame)
			if total += size; !sharp(r.Pixels, frame, frame.Rect) {
				t.Fatalf("frame %d at %d pixels a frame differs: %.1f dB", i, step, psnr(r.Pixels, frame, frame.Rect))
			}
		}
		after := len(r.sent.Since(nil))
		t.Logf("%d pixels a frame: %d bytes each; the whole was %d and is %d, in %d places", step, total/frames, whole, after, len(r.sent.Places))
		if total/frames > whole/6 || after > 2*whole {
			t.Error("it costs too much")
		}
	}
}

func TestAStillScreenCostsNothingAndACaretLittle(t *testing.T) {
	r, frame := &trip{TB: t, Encoder: Encoder{Kind: Screen}}, editor().Frame(0)
	r.show(frame)
	if size, changed := r.show(frame); size > 0 || changed != nil {
		t.Errorf("a still frame took %d bytes, and drew %v", size, changed)
	}
	blink := func(i int) (int, []image.Rectangle) {
		draw.Draw(frame, image.Rect(500, 400, 502, 419), image.NewUniform(color.Gray{uint8(255 * (i % 2))}), image.Point{}, draw.Src)
		return r.show(frame)
	}
	for i := range settleAfter + 4 {
		blink(i)
	}
	if size, changed := blink(0); size > 1000 || len(changed) != 1 || area(changed[0].Size()) > 64*32 || !sharp(r.Pixels, frame, frame.Rect) {
		t.Errorf("a caret took %d bytes, and drew %v", size, changed)
	}
	// So a newcomer is not sent what has been covered.
	shown := 0
	for _, patch := range r.sent.Patches {
		shown += area(patch.Size)
	}
	if shown != area(r.sent.Size) {
		t.Errorf("the patches hide %d pixels", shown-area(r.sent.Size))
	}
}

func TestAPhotographOnAScreenIsAJPEGThatSharpensBesideSharpText(t *testing.T) {
	frame := image.NewRGBA(image.Rect(0, 0, 1000, 600))
	draw.Draw(frame, frame.Rect, editor().Frame(0), image.Point{}, draw.Src)
	photo := image.Rect(530, 290, 930, 590)
	draw.Draw(frame, photo, videotest.Photo(400, 300, 0), image.Point{}, draw.Src)
	r := &trip{TB: t, Encoder: Encoder{Kind: Screen}}
	size, _ := r.show(frame)
	rough := psnr(r.Pixels, frame, photo)
	for range settleAfter + 3 {
		r.show(frame)
	}
	fine, text := psnr(r.Pixels, frame, photo), psnr(r.Pixels, frame, image.Rect(0, 0, 1000, 280))
	if t.Logf("%d bytes; the photograph has %.1f dB, then %.1f", size, rough, fine); size > 80_000 || rough < 28 || fine < rough+1 || text < 45 {
		t.Errorf("the text has %.1f dB", text)
	}
	if size, _ := r.show(frame); size > 0 {
		t.Error("it has not settled")
	}
}

func TestAnyPictureFollowsFromAnyOther(t *testing.T) {
	random, e := rand.New(rand.NewPCG(1, 0)), Encoder{Kind: Screen}
	frame := image.NewRGBA(image.Rect(0, 0, 333, 211))
	draw.Draw(frame, frame.Rect, image.White, image.Point{}, draw.Src)
	var pictures []*Picture
	var frames []*image.RGBA
	for range 150 {
		r := image.Rect(random.IntN(340), random.IntN(220), random.IntN(340), random.IntN(220))
		if random.IntN(2) == 0 {
			draw.Draw(frame, r, editor().Frame(0), image.Pt(350+random.IntN(200), 40+random.IntN(700)), draw.Src)
		} else {
			draw.Draw(frame, r, frame.SubImage(frame.Rect), r.Min.Add(image.Pt(0, random.IntN(41)-20)), draw.Src)
		}
		picture, err := e.Encode(frame)
		if err != nil {
			t.Fatal(err)
		}
		pictures, frames = append(pictures, picture), append(frames, clone(frame))
	}
	var sent, received *Picture
	var d Decoder
	for range 150 {
		i := random.IntN(len(pictures))
		next, err := received.Apply(Screen, pictures[i].Since(sent))
		if sent, received = pictures[i], next; err == nil {
			_, err = d.Draw(received)
		}
		if err != nil || !sharp(d.Pixels, frames[i], frame.Rect) || len(d.decoded) != len(received.Patches) {
			t.Fatalf("picture %d differs: %v", i, err)
		}
	}
}

func TestAScreenThatCannotBeSharpWithinItsLimitsIsStillSent(t *testing.T) {
	// Each tile differs from its neighbours in kind, so that there are too many places.
	frame := videotest.Photo(2560, 1024, 0)
	for y := 0; y < 1024; y += bandRows {
		for x := y / bandRows % 2 * columnWidth; x < 2560; x += 2 * columnWidth {
			draw.Draw(frame, image.Rect(x, y, x+columnWidth, y+bandRows), image.White, image.Point{}, draw.Src)
		}
	}
	r := &trip{TB: t, Encoder: Encoder{Kind: Screen}}
	if r.show(frame); psnr(r.Pixels, frame, frame.Rect) < 25 {
		t.Errorf("it has %.1f dB", psnr(r.Pixels, frame, frame.Rect))
	}
}

func TestACameraIsOneJPEGOfAnySizeThatFits(t *testing.T) {
	r := &trip{TB: t, Encoder: Encoder{Kind: Camera}}
	for i, size := range []image.Point{{320, 240}, {320, 240}, {181, 321}} {
		frame := videotest.Photo(size.X, size.Y, i)
		if bytes, _ := r.show(frame); bytes > 15_000 || len(r.sent.Patches) != 1 || psnr(r.Pixels, frame, frame.Rect) < 30 {
			t.Errorf("%v took %d bytes, at %.1f dB", size, bytes, psnr(r.Pixels, frame, frame.Rect))
		}
	}
	if again, err := FromImage(Camera, r.sent.Patches[0].Data); err != nil || again.Size != r.sent.Size {
		t.Error(again, err)
	}
	if _, err := r.Encode(image.NewRGBA(image.Rect(0, 0, 1280, 720))); err == nil || !strings.Contains(err.Error(), "scale it to 739 by 415") {
		t.Error(err)
	}
	if _, err := r.Encode(new(image.RGBA)); err == nil {
		t.Error("an empty frame was taken")
	}
}

func smallPNG() []byte {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewNRGBA(image.Rect(0, 0, 8, 8)))
	return data.Bytes()
}

func TestUpdatesThatWouldCostAViewerDearlyAreRefused(t *testing.T) {
	resized := func(side uint32) []byte {
		data := smallPNG()
		binary.BigEndian.PutUint32(data[16:], side)
		binary.BigEndian.PutUint32(data[20:], side)
		return data
	}
	update := func(side int, patch []byte, steps ...int) []byte {
		return appendNumbers(append(appendNumbers(nil, 0, side, side, 1, len(patch)), patch...), steps...)
	}
	place := []int{addPlace, 0, 0, 8, 8, 0, 0}
	baseline, _ := writeJPEG(image.NewRGBA(image.Rect(0, 0, 8, 8)), 50)
	for _, good := range [][]byte{smallPNG(), baseline} {
		if _, err := (*Picture)(nil).Apply(Screen, update(8, good, place...)); err != nil {
			t.Fatal(err)
		}
	}
	for name, bad := range map[string][]byte{
		"a huge picture":       update(4096, resized(4096), addPlace, 0, 0, 4096, 4096, 0, 0),
		"a huge hidden patch":  update(8, resized(4000), place...),
		"a progressive JPEG":   update(8, bytes.Replace(baseline, []byte{0xff, 0xc0}, []byte{0xff, 0xc2}, 1), place...),
		"another format":       update(8, []byte("<svg/>"), place...),
		"drawing twice":        update(8, smallPNG(), slices.Repeat(place, 2)...),
		"beyond the patch":     update(8, smallPNG(), addPlace, 0, 0, 8, 8, 1, 0),
		"beyond the picture":   update(8, smallPNG(), addPlace, 1, 0, 8, 8, 0, 0),
		"a change to nothing":  appendNumbers(nil, 1, 8, 8, 0, 1<<stepBits),
		"places that are not":  update(8, smallPNG(), 1<<stepBits+keepPlaces),
		"an update that stops": update(8, smallPNG(), place[:4]...),
	} {
		if _, err := (*Picture)(nil).Apply(Screen, bad); err == nil {
			t.Errorf("%s was taken", name)
		}
	}
}

func FuzzADamagedUpdateIsRefusedOrDrawnOpaque(f *testing.F) {
	frame, e := image.NewRGBA(image.Rect(0, 0, 130, 70)), Encoder{Kind: Screen}
	draw.Draw(frame, frame.Rect, editor().Frame(0), image.Pt(350, 40), draw.Src)
	base, _ := e.Encode(frame)
	draw.Draw(frame, image.Rect(64, 16, 128, 48), videotest.Photo(64, 32, 0), image.Point{}, draw.Src)
	next, _ := e.Encode(frame)
	transparent, _ := FromImage(Screen, smallPNG())
	random := rand.New(rand.NewPCG(1, 0))
	for _, update := range [][]byte{next.Since(nil), next.Since(base), transparent.Since(nil)} {
		for f.Add(update); random.IntN(40) > 0; {
			damaged := slices.Clone(update)
			damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
			f.Add(damaged)
		}
	}
	f.Fuzz(func(t *testing.T, update []byte) {
		picture, err := base.Apply(Screen, update)
		if err != nil {
			return
		}
		var d Decoder
		_, _ = d.Draw(base)
		if _, _ = d.Draw(picture); d.Pixels.Rect.Max != picture.Size || !d.Pixels.Opaque() {
			t.Error("it is not opaque, or not of its size")
		}
		if _, err := base.Apply(Screen, picture.Since(base)); err != nil {
			t.Error("it cannot be sent on:", err)
		}
	})
}

// BenchmarkCodec times one frame. The baseline is image/png on the whole of it.
func BenchmarkCodec(b *testing.B) {
	scrolled := func(steps ...int) (frames []*image.RGBA) {
		for _, lines := range steps {
			frames = append(frames, clone(editor().Frame(lines*videotest.LineHeight)))
		}
		return frames
	}
	for _, c := range []struct {
		name   string
		kind   Kind
		frames []*image.RGBA
	}{
		{"still", Screen, scrolled(60)}, {"scroll", Screen, scrolled(60, 62, 64, 66, 64, 62)}, {"page", Screen, scrolled(60, 160)},
		{"film", Screen, []*image.RGBA{videotest.Photo(1920, 1080, 0), videotest.Photo(1920, 1080, 1)}},
		{"camera", Camera, []*image.RGBA{videotest.Photo(320, 240, 0), videotest.Photo(320, 240, 1)}},
	} {
		e := Encoder{Kind: c.kind}
		var pictures []*Picture
		for _, frame := range c.frames {
			picture, _ := e.Encode(frame)
			pictures = append(pictures, picture)
		}
		b.Run("encode/"+c.name, func(b *testing.B) {
			var before, last *Picture
			for i := 0; b.Loop(); i++ {
				before = last
				last, _ = e.Encode(c.frames[i%len(c.frames)])
			}
			b.ReportMetric(float64(len(last.Since(before))), "bytes")
		})
		b.Run("decode/"+c.name, func(b *testing.B) {
			var d Decoder
			for i := 0; b.Loop(); i++ {
				_, _ = d.Draw(pictures[i%len(pictures)])
			}
		})
	}
	b.Run("baseline", func(b *testing.B) {
		var data bytes.Buffer
		for frame := editor().Frame(60 * videotest.LineHeight); b.Loop(); {
			data.Reset()
			_ = png.Encode(&data, frame)
		}
		b.ReportMetric(float64(data.Len()), "bytes")
	})
}
