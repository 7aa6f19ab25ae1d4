package pdf

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/asset/assettest"
)

const letter = "/MediaBox [0 0 612 792]"

// foreign has fonts that are not embedded: two in which A is a Cyrillic letter, and Symbol.
const foreign = ` /Resources << /Font << /S << /Type /Font /Subtype /Type1 /BaseFont /Symbol >>
	/K << /Type /Font /Subtype /TrueType /BaseFont /Kirillica /Encoding << /Differences [65 /afii10024] >> >>
	/Scan << /Type /Font /Subtype /TrueType /BaseFont /Scanned /Encoding << /Differences [65 /afii10024] >> >> >> >>`

// photograph covers a page with noise.
func photograph() string {
	pixels := make([]byte, 3*300*300)
	_, _ = rand.NewChaCha8([32]byte{}).Read(pixels)
	return "612 0 0 792 0 0 cm BI /W 300 /H 300 /BPC 8 /CS /RGB /I true /F /AHx ID " + hex.EncodeToString(pixels) + "> EI"
}

// inked names the quarters of a page that have much ink, and gives the colour of its top left corner.
func inked(page image.Image) string {
	var dark [4]int
	size := page.Bounds().Size()
	for y := 0; y < size.Y; y += 4 {
		for x := 0; x < size.X; x += 4 {
			if _, green, _, _ := page.At(x, y).RGBA(); green < 0x6000 {
				dark[2*(2*y/size.Y)+2*x/size.X]++
			}
		}
	}
	r, g, b, a := page.At(2, 2).RGBA()
	found := []string{fmt.Sprintf("%02x%02x%02x%02x", r>>8, g>>8, b>>8, a>>8)}
	for i, name := range []string{"top-left", "top-right", "bottom-left", "bottom-right"} {
		if dark[i] > 100 {
			found = append(found, name)
		}
	}
	return strings.Join(found, " ")
}

func TestPagesKeepTheirShapesTurnsTextAndPaper(t *testing.T) {
	text := func(font string) string { return "BT /" + font + " 60 Tf 40 700 Td (Hello) Tj ET" }
	tests := []struct {
		page assettest.Page
		want string
	}{
		{assettest.Page{Entries: letter, Content: text("Sans")}, "png 1583x2048 ffffffff top-left"},
		{assettest.Page{Entries: letter + " /Rotate 90", Content: text("Other")}, "png 2048x1583 ffffffff top-right"},
		{assettest.Page{Entries: "/MediaBox [0 0 14400 7200]", Content: "1 0 0 rg 0 4000 7000 3200 re f"}, "png 2048x1024 ff0000ff top-left"},
		{
			assettest.Page{Entries: letter + " /CropBox [0 0 200 100] /Resources << /ExtGState << /Thin << /ca 0.2 /BM /Multiply >> >> >>", Content: "/Thin gs 0 0 1 rg 0 50 50 50 re f"},
			"png 2048x1024 ccccffff",
		},
		{
			assettest.Page{Entries: letter + " /Annots [<< /Subtype /Square /Rect [400 40 500 140] /IC [0 0 0] >>]" + foreign, Content: "BT /K 12 Tf 40 700 Td (AA A) Tj /S 12 Tf ( abc ) Tj /Scan 12 Tf 3 Tr (A) Tj ET"},
			"png 1583x2048 ffffffff bottom-right",
		},
		{assettest.Page{Entries: letter, Content: photograph()}, "jpeg 1583x2048"},
	}
	var pages []assettest.Page
	for _, test := range tests {
		pages = append(pages, test.page)
	}
	var told []int
	files, warnings, err := Render(t.Context(), assettest.PDF("", pages...), func(done, total int) { told = append(told, 10*done+total) })
	if err != nil || !slices.Equal(told, []int{16, 26, 36, 46, 56, 66}) {
		t.Fatal(err, told)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], `"Kirillica" is not in the file, so letters such as "Ж" on page 5`) {
		t.Errorf("the warnings are %q", warnings)
	}
	for i, test := range tests {
		page, format, err := image.Decode(bytes.NewReader(files[i]))
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprintf("%s %dx%d", format, page.Bounds().Dx(), page.Bounds().Dy())
		if format == "png" {
			got += " " + inked(page)
		}
		if got != test.want {
			t.Errorf("page %d is %q, and not %q", i+1, got, test.want)
		}
	}
}

func TestWhatCannotBeDrawnIsNamed(t *testing.T) {
	secret := fmt.Sprintf("/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (%032d) /U (%032d) >>", 1, 2)
	for want, file := range map[string][]byte{
		"it has a password":                      assettest.PDF(secret, assettest.Page{Entries: letter}),
		"it is damaged or cut short":             assettest.Deck(2)[:60],
		"it has 501 pages, and the limit is 500": assettest.Deck(asset.MaxPages + 1),
	} {
		if _, _, err := Render(t.Context(), file, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRenderingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	told := 0
	if _, _, err := Render(ctx, assettest.Deck(300), func(int, int) { told++; cancel() }); !errors.Is(err, context.Canceled) || told != 1 {
		t.Errorf("got %v after %d pages", err, told)
	}
}

// BenchmarkRender gives the time to start, with PDFium compiled before, and then that for each slide.
func BenchmarkRender(b *testing.B) {
	for _, slides := range []int{1, 30, 300} {
		b.Run(fmt.Sprint(slides), func(b *testing.B) {
			deck := assettest.Deck(slides)
			for b.Loop() {
				pages, _, err := Render(b.Context(), deck, nil)
				if err != nil || len(pages) != slides {
					b.Fatal(err)
				}
				b.ReportMetric(float64(len(pages[0])), "B/page")
			}
		})
	}
}
