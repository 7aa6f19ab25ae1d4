package typeface

import (
	"cmp"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/go-text/typesetting/fontscan"
	"golang.org/x/image/font/gofont/gomono"
)

const family = "👨\u200d👩\u200d👧\u200d👦"

// withFonts stands in for the system's fonts.
func withFonts(t testing.TB, scan func() []fontscan.Footprint) {
	old := shared
	shared = newShaper(newCatalogue(scan))
	t.Cleanup(func() { shared = old })
}

func none() []fontscan.Footprint { return nil }

// visible drops the marks of direction.
var visible = strings.NewReplacer(leftToRight, "", rightToLeft, "", endIsolate, "").Replace

// fromTheLeft lists a line's letters in the order in which they stand.
func fromTheLeft(text string) (order string) {
	runes, cells := []rune(directed(text)), slices.Clone(shared.layOut(text, Face{}).cells)
	slices.SortStableFunc(cells, func(a, b Cell) int { return cmp.Compare(a.Start+a.End, b.Start+b.End) })
	for _, c := range cells {
		order += string(runes[c.From:c.To])
	}
	return visible(order)
}

func TestEachTextKeepsItsOwnDirection(t *testing.T) {
	withFonts(t, none)
	// Capitals stand for Hebrew letters, which an editor would reorder here.
	hebrew := strings.NewReplacer("A", "\u05d0", "B", "\u05d1", "C", "\u05d2", "D", "\u05d3").Replace
	own := func(text string) string { return Isolate(hebrew(text)) }
	for text, want := range map[string]string{
		"AB!":                                "!BA",
		"AB joined":                          "BA joined",
		"AB 12 joined":                       "12 BA joined",
		"x AB 12 CD y":                       "x DC 12 BA y",
		own("AB xy CD!"):                     "!DC xy BA",
		own("AB "):                           " BA",
		own("xy AB!"):                        "xy BA!",
		own("AB xy") + " left":               "xy BA left",
		own("AB") + ": " + own("12 CD"):      "BA: DC 12",
		own("\u202exy") + " left":            "xy left",
		own("AB\u2069\u202e\u2029") + "left": " BAleft",
	} {
		if got := fromTheLeft(hebrew(text)); got != hebrew(want) {
			t.Errorf("%+q stands as %+q, and not as %s", text, got, want)
		}
	}
}

func TestLinesFitAndKeepGraphemesAndDirection(t *testing.T) {
	withFonts(t, none)
	f := New(20, false)
	for _, text := range []string{
		"Nguyễn said " + strings.Repeat(family, 3) + " and 🇻🇳🇯🇵 to Zoe\u0308e\u0308e\u0308", "今日は、桜がきれいですね。写真を撮りましょう。", "مرحبا Tandem is here وأهلا بكم", "not \xff\xfe UTF-8 at all",
	} {
		whole := Graphemes(text)
		for width := f.Advance(family + "…"); width < 400; width += 7 {
			at := 0
			for _, line := range f.Lines(Isolate(strings.ToValidUTF8(text, "?")), width) {
				if f.Advance(line) > width || strings.HasPrefix(line, "。") || (Left.Of(line) == Right) != startsLeftward(text) {
					t.Errorf("at %v there is the line %q", width, line)
				}
			}
			for _, line := range f.Lines(text, width) {
				if at += strings.Index(text[at:], line) + len(line); !slices.Contains(whole, at) {
					t.Errorf("at %v the line %q ends inside a grapheme", width, line)
				}
			}
			short := f.Fit(text, width)
			if at != len(text) || f.Advance(short) > width || !slices.Contains(whole, len(strings.TrimSuffix(short, "…"))) {
				t.Errorf("at %v lines end at %d of %d, and it is cut to %q", width, at, len(text), short)
			}
		}
	}
	if got := Cut("a"+family+"b", 7) + Backspace("c"+family) + Backspace(""); got != "ac" {
		t.Errorf("cutting left %q", got)
	}
}

func inked(f Face, text string) (picture *image.RGBA, count int) {
	picture = image.NewRGBA(image.Rect(0, 0, 400, 80))
	f.Draw(picture, picture.Rect, text, color.NRGBA{255, 255, 255, 255}, Left)
	for i := 3; i < len(picture.Pix); i += 4 {
		count += min(int(picture.Pix[i]), 1)
	}
	return picture, count
}

func TestAHurriedFaceNeverWaitsForTheScanAndDamagedFontsArePassedOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var found []fontscan.Footprint
		for _, file := range [][]byte{gomono.TTF[:900], gomono.TTF} {
			one := fontscan.Footprint{Location: fontscan.Location{File: filepath.Join(t.TempDir(), "font.ttf")}}
			if err := os.WriteFile(one.Location.File, file, 0o600); err != nil {
				t.Fatal(err)
			}
			for _, r := range "iễ" {
				one.Runes.Add(r)
			}
			found = append(found, one)
		}
		scanning := make(chan struct{})
		withFonts(t, func() []fontscan.Footprint { <-scanning; return found })
		// Only this face may be used during the scan, and for what the Go fonts have.
		f := Face{Size: 20, Hurried: true}
		_, alone := inked(*New(20, false), "ii")
		if _, meanwhile := inked(f, "iiễ"); f.Ready("iiễ") || !f.Ready("ii") || meanwhile == 0 || meanwhile > alone {
			t.Errorf("during the scan %d pixels are drawn, and %d without the last letter", meanwhile, alone)
		}
		close(scanning)
		for !f.Ready("iiễ") {
			synctest.Wait()
		}
		if i := f.Cells("iiễ")[0]; i.End < 11 {
			t.Errorf("i is %v wide, so it is not in the font of the rest of its word", i.End)
		}
	})
}

func TestWithNoFontAMissingLetterIsABox(t *testing.T) {
	withFonts(t, none)
	if _, count := inked(*New(20, true), "张"); count == 0 {
		t.Error("nothing is drawn")
	}
}
