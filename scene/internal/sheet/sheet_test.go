package sheet

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// quarters is red and green above, and blue and white below.
func quarters(into draw.Image) draw.Image {
	half := into.Bounds().Size().Div(2)
	for i, c := range []color.RGBA{{R: 255, A: 255}, {G: 255, A: 255}, {B: 255, A: 255}, {255, 255, 255, 255}} {
		draw.Draw(into, image.Rectangle{Max: half}.Add(image.Pt(i%2*half.X, i/2*half.Y)), image.NewUniform(c), image.Point{}, draw.Src)
	}
	return into
}

func rgba(width, height int) *image.RGBA {
	return quarters(image.NewRGBA(image.Rect(0, 0, width, height))).(*image.RGBA)
}

func pack(order binary.ByteOrder, values ...any) (out []byte) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			value = []byte(text)
		}
		out, _ = binary.Append(out, order, value)
	}
	return out
}

func withChunk(png []byte, kind string, body []byte) []byte {
	chunk := pack(binary.BigEndian, kind, body)
	return slices.Concat(png[:33], pack(binary.BigEndian, uint32(len(body)), chunk, crc32.ChecksumIEEE(chunk)), png[33:])
}

func withSegment(jpeg []byte, kind uint8, mark string, body []byte) []byte {
	return slices.Concat(jpeg[:2], pack(binary.BigEndian, []uint8{0xff, kind}, uint16(2+len(mark)+len(body)), mark, body), jpeg[2:])
}

// exif has a width before its orientation.
func exif(order binary.ByteOrder, orientation int) []byte {
	return pack(order, map[binary.ByteOrder]string{binary.BigEndian: "MM", binary.LittleEndian: "II"}[order], uint16(42), uint32(8), uint16(2),
		[]uint16{0x100, 3}, uint32(1), []uint16{5, 0, 0x112, 3}, uint32(1), []uint16{uint16(orientation), 0, 0, 0})
}

// icc has these primaries, in XYZ, and the curve of sRGB.
func icc(primaries ...float64) []byte {
	fixed := func(values ...float64) (out []int32) {
		for _, v := range values {
			out = append(out, int32(v*65536))
		}
		return out
	}
	return pack(binary.BigEndian, make([]byte, 128), uint32(4),
		"rXYZ", []uint32{180, 20}, "gXYZ", []uint32{200, 20}, "bXYZ", []uint32{220, 20}, "gTRC", []uint32{240, 32},
		"XYZ \x00\x00\x00\x00", fixed(primaries[:3]...), "XYZ \x00\x00\x00\x00", fixed(primaries[3:6]...), "XYZ \x00\x00\x00\x00", fixed(primaries[6:]...),
		"para", []uint16{0, 0, 3, 0}, fixed(2.4, 1/1.055, 0.055/1.055, 1/12.92, 0.04045))
}

var displayP3 = icc(0.5151, 0.2412, -0.0011, 0.2920, 0.6922, 0.0419, 0.1571, 0.0666, 0.7841)

func fitted(t testing.TB, data []byte, side int) (Sheet, image.Image, string) {
	t.Helper()
	s, err := Fit(data, side, false)
	if err != nil {
		t.Fatal(err)
	}
	picture, format, err := image.Decode(bytes.NewReader(s.Data))
	if _, said, _ := open(s.Data); err != nil || picture.Bounds().Size() != image.Pt(s.Width, s.Height) || said.orientation != 0 || len(said.profile) > 0 {
		t.Fatalf("%d by %d: %v, %+v", s.Width, s.Height, err, said)
	}
	return s, picture, format
}

// seen gives a picture's size, and the colours of its quarters.
func seen(picture image.Image) string {
	size := picture.Bounds().Size()
	text := fmt.Sprintf("%dx%d ", size.X, size.Y)
	for i := range 4 {
		r, g, b, _ := picture.At(size.X*(1+i%2*2)/4, size.Y*(1+i/2*2)/4).RGBA()
		text += string("krgybmcw"[r>>15|g>>15<<1|b>>15<<2])
	}
	return text
}

func TestEveryOrientationComesUpright(t *testing.T) {
	for i, want := range []string{"32x16 rgbw", "32x16 grwb", "32x16 wbgr", "32x16 bwrg", "16x32 rbgw", "16x32 brwg", "16x32 wgbr", "16x32 gwrb"} {
		for _, order := range []binary.ByteOrder{binary.BigEndian, binary.LittleEndian} {
			for _, data := range [][]byte{withSegment(encodeJPEG(rgba(64, 32)), 0xe1, "Exif\x00\x00", exif(order, i+1)), withChunk(encodePNG(rgba(32, 16)), "eXIf", exif(order, i+1))} {
				if _, picture, _ := fitted(t, data, 32); seen(picture) != want {
					t.Errorf("orientation %d gives %s, and not %s", i+1, seen(picture), want)
				}
			}
		}
	}
}

func TestWhatFitsKeepsItsBytesButForItsNotes(t *testing.T) {
	png, jpeg := encodePNG(rgba(32, 16)), encodeJPEG(rgba(32, 16))
	sRGB := icc(0.4360, 0.2224, 0.0139, 0.3851, 0.7170, 0.0971, 0.1430, 0.0606, 0.7139)
	for i, pair := range [][2][]byte{
		{png, png}, {jpeg, jpeg}, {withChunk(png, "gAMA", []byte{0, 1, 0, 0}), png},
		{withSegment(withSegment(jpeg, 0xe2, "ICC_PROFILE\x00\x01\x01", sRGB), 0xe1, "Exif\x00\x00", exif(binary.BigEndian, 1)), jpeg},
	} {
		if s, _, _ := fitted(t, pair[0], 32); !bytes.Equal(s.Data, pair[1]) {
			t.Errorf("picture %d was changed", i)
		}
	}
	if s, err := Fit(withSegment(jpeg, 0xe1, "Exif\x00\x00", exif(binary.BigEndian, 6)), 32, true); err != nil || !bytes.Equal(s.Data, jpeg) {
		t.Errorf("a texture was turned: %v", err)
	}
}

func TestRareKindsBecomeOrdinary(t *testing.T) {
	kinds := map[string][]byte{"16-bit": encodePNG(quarters(image.NewRGBA64(image.Rect(0, 0, 32, 16))))}
	for _, name := range []string{"cmyk.jpg", "progressive.jpg"} {
		kinds[name], _ = os.ReadFile("testdata/" + name)
	}
	for name, data := range kinds {
		if _, picture, _ := fitted(t, data, 32); seen(picture) != "32x16 rgbw" || picture.ColorModel() != color.YCbCrModel && picture.ColorModel() != color.RGBAModel {
			t.Errorf("%s gives a %T of %s", name, picture, seen(picture))
		}
	}
}

func TestAPhonesColoursAreKept(t *testing.T) {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(displayP3)
	_ = w.Close()
	// This is sRGB's pure red, in Display P3.
	red := image.NewRGBA(image.Rect(0, 0, 8, 8))
	draw.Draw(red, red.Rect, image.NewUniform(color.RGBA{234, 51, 35, 255}), image.Point{}, draw.Src)
	inTwo := withSegment(withSegment(encodeJPEG(red), 0xe2, "ICC_PROFILE\x00\x02\x02", displayP3[100:]), 0xe2, "ICC_PROFILE\x00\x01\x02", displayP3[:100])
	for _, data := range [][]byte{withChunk(encodePNG(red), "iCCP", append([]byte("P3\x00\x00"), packed.Bytes()...)), inTwo} {
		_, picture, format := fitted(t, data, 8)
		if c := color.RGBAModel.Convert(picture.At(4, 4)).(color.RGBA); c.R < 252 || c.G > 8 || c.B > 8 {
			t.Errorf("the %s is %v", format, c)
		}
	}
}

func TestReducingKeepsTheLightAndNothingOfWhatIsClear(t *testing.T) {
	for _, test := range []struct {
		odd, even, want color.NRGBA
	}{
		{color.NRGBA{A: 255}, color.NRGBA{255, 255, 255, 255}, color.NRGBA{188, 188, 188, 255}},
		{color.NRGBA{R: 255, A: 255}, color.NRGBA{G: 255}, color.NRGBA{R: 255, A: 128}},
		{color.NRGBA{1, 7, 200, 0}, color.NRGBA{1, 7, 200, 0}, color.NRGBA{1, 7, 200, 0}},
	} {
		checked := image.NewNRGBA(image.Rect(0, 0, 333, 100))
		for i := range 333 * 100 {
			checked.SetNRGBA(i%333, i/333, []color.NRGBA{test.odd, test.even}[i%2])
		}
		s, picture, _ := fitted(t, encodePNG(checked), 40)
		for i := range s.Width * s.Height {
			got, near := color.NRGBAModel.Convert(picture.At(i%40, i/40)).(color.NRGBA), func(a, b uint8) bool { return a-b+2 <= 4 }
			if s.Height != 12 || s.Opaque != (test.want.A == 255) || !near(got.R, test.want.R) || !near(got.G, test.want.G) || !near(got.B, test.want.B) || !near(got.A, test.want.A) {
				t.Fatalf("pixel %d of %d rows is %v, and not %v", i, s.Height, got, test.want)
			}
		}
	}
}

func noise(width, height int) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix)
	for i := 0; i < len(picture.Pix); i += 4 {
		level := picture.Pix[i]/16 + uint8(i/4%width/64)
		copy(picture.Pix[i:], []byte{level, level, 90, 255})
	}
	return picture
}

func TestAPhotographBecomesAJPEGAndADiagramStaysAPNG(t *testing.T) {
	for want, picture := range map[string]*image.RGBA{"jpeg": noise(300, 300), "png": rgba(300, 300)} {
		if _, _, format := fitted(t, encodePNG(picture), 200); format != want {
			t.Errorf("got a %s, and not a %s", format, want)
		}
	}
}

func TestDamageAndHugeSizesAreNamed(t *testing.T) {
	jpeg := encodeJPEG(noise(64, 64))
	frame := bytes.Index(jpeg, []byte{0xff, 0xc0})
	for want, data := range map[string][]byte{
		"damaged or cut short":          jpeg[:len(jpeg)-100],
		"it is 65535 by 65535 pixels":   slices.Concat(jpeg[:frame+5], []byte{255, 255, 255, 255}, jpeg[frame+9:]),
		"a rare kind of JPEG":           slices.Concat(jpeg[:frame+4], []byte{12}, jpeg[frame+5:]),
		"it is not a PNG or JPEG file":  []byte("GIF89a"),
		"it is damaged or cut short (u": []byte(pngMark),
	} {
		if _, err := Fit(data, 2048, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzFit(f *testing.F) {
	cmyk, _ := os.ReadFile("testdata/cmyk.jpg")
	f.Add(cmyk)
	f.Add(withSegment(withSegment(encodeJPEG(rgba(4, 2)), 0xe2, "ICC_PROFILE\x00\x01\x01", displayP3), 0xe1, "Exif\x00\x00", exif(binary.LittleEndian, 6)))
	f.Add(withChunk(encodePNG(rgba(10, 2)), "eXIf", exif(binary.BigEndian, 7)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := Bare(data); err != nil || s.Width*s.Height > 1<<16 {
			return
		} else if _, err := Fit(data, 8, false); err != nil {
			return
		}
		if s, _, _ := fitted(t, data, 8); max(s.Width, s.Height) > 8 {
			t.Errorf("it is %d by %d", s.Width, s.Height)
		}
	})
}

// BenchmarkFit turns and reduces photographs of 4.8 and 48 megapixels.
func BenchmarkFit(b *testing.B) {
	for _, size := range []image.Point{{2530, 1897}, {8000, 6000}} {
		b.Run(fmt.Sprint(size.X, "x", size.Y), func(b *testing.B) {
			data := withSegment(encodeJPEG(noise(size.X, size.Y)), 0xe1, "Exif\x00\x00", exif(binary.BigEndian, 6))
			for b.ReportAllocs(); b.Loop(); {
				if s, err := Fit(data, 2048, false); err != nil || s.Height != 2048 {
					b.Fatal(err)
				}
			}
		})
	}
}
