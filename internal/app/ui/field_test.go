package ui

import (
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"pgregory.net/rapid"
)

// -rapid.seed on the command line still wins.
func init() { _ = flag.Set("rapid.seed", "1") }

func field(text string) (*screen, *Editor, *memory) {
	s, e, clipboard := new(screen), &Editor{Limit: 20}, &memory{text: "pasted\r\n"}
	e.Reset(text)
	s.Clipboard = clipboard
	s.layout = func() { s.Field("f", Rect{0, 0, 300, 40}, e, "") }
	s.Focus("f")
	return s, e, clipboard
}

func typed(text string) Input  { return Input{Runes: []rune(text)} }
func ctrl(k ebiten.Key) Input  { return Input{Keys: []ebiten.Key{k}, Command: true} }
func word(k ebiten.Key) Input  { return Input{Keys: []ebiten.Key{k}, Word: true} }
func shifted(in Input) Input   { in.Shift = true; return in }
func click(x float32) Input    { return Input{Pointer: Pt(x, 20), Pressed: true} }
func at(in Input, d int) Input { in.Now = time.UnixMilli(int64(d)); return in }

const family = "👨\u200d👩\u200d👧\u200d👦"

func composing(text string, k ...ebiten.Key) Input {
	return Input{Composition: Composition{Text: text}, Keys: k}
}

func TestKeysDuringACompositionAreNotTheFields(t *testing.T) {
	s, e, _ := field("Hi ")
	entered := false
	s.layout = func() { entered = s.Field("f", Rect{0, 0, 300, 40}, e, "") }
	s.frame(Input{})
	if want := int(round(12 + s.Width("Hi ", Body))); s.caret.at.Min.X != want || s.caret.before != "Hi " {
		t.Errorf("the input method is told of %+v, and the caret is at %d", s.caret, want)
	}
	s.frame(composing("さく", ebiten.KeyBackspace, ebiten.KeyEnter))
	if entered || e.Text() != "Hi " || !slices.Equal(s.Texts(), []string{"Hi さく"}) {
		t.Errorf("entered is %v, with %q shown as %q", entered, e.Text(), s.Texts())
	}
	s.frame(typed("桜"))
	if s.frame(keys(ebiten.KeyEnter)); !entered || e.Text() != "Hi 桜" {
		t.Errorf("entered is %v, with %q", entered, e.Text())
	}
}

func TestFieldEditsAsUsual(t *testing.T) {
	left, back := ebiten.KeyArrowLeft, ebiten.KeyBackspace
	for name, c := range map[string]struct {
		text   string
		frames []Input
		want   string
	}{
		"types at the caret":            {"ac", []Input{keys(left), typed("b")}, "abc"},
		"home and delete":               {"abc", []Input{keys(ebiten.KeyHome), keys(ebiten.KeyDelete)}, "bc"},
		"erases a word":                 {"one two ", []Input{word(back)}, "one "},
		"erases an accent too":          {"Zoe\u0308", []Input{keys(back)}, "Zo"},
		"erases a whole emoji":          {"a" + family, []Input{keys(back)}, "a"},
		"steps over a whole emoji":      {family + "🇻🇳", []Input{keys(left), keys(left), keys(ebiten.KeyDelete), typed("+")}, "+🇻🇳"},
		"takes no half of an emoji":     {"0123456789abcdef", []Input{typed(family)}, "0123456789abcdef"},
		"right goes back in Arabic":     {"محمد", []Input{keys(ebiten.KeyArrowRight), keys(back)}, "محد"},
		"Arabic ends on the left":       {"محمد", []Input{keys(ebiten.KeyHome), click(12), keys(back)}, "محم"},
		"an accent replaces its letter": {"cafe", []Input{{Runes: []rune("é"), Erased: 1}}, "café"},
		"a composition replaces all":    {"old", []Input{ctrl(ebiten.KeyA), composing("さく"), typed("桜")}, "桜"},
		"a composition is cancelled":    {"old", []Input{ctrl(ebiten.KeyA), composing("さく"), {}}, "old"},
		"a click accepts a composition": {"민", []Input{composing("준"), click(900), {}}, "민준"},
		"selects a word":                {"one two", []Input{shifted(word(left)), typed("2")}, "one 2"},
		"left ends a selection":         {"one two", []Input{shifted(word(left)), keys(left), typed("+")}, "one +two"},
		"pastes over all":               {"old", []Input{ctrl(ebiten.KeyA), ctrl(ebiten.KeyV)}, "pasted"},
		"cuts and pastes":               {"ab", []Input{shifted(keys(left)), ctrl(ebiten.KeyX), keys(left), ctrl(ebiten.KeyV)}, "ba"},
		"stops at its limit":            {"0123456789abcdefg", []Input{ctrl(ebiten.KeyV), typed("x")}, "0123456789abcdefgpas"},
		"drops control letters":         {"", []Input{typed("a\x00\u202eb\tc")}, "ab c"},
		"undoes a word at a time":       {"", []Input{typed("one two"), ctrl(ebiten.KeyZ)}, "one "},
		"redoes":                        {"a", []Input{keys(back), ctrl(ebiten.KeyZ), shifted(ctrl(ebiten.KeyZ))}, ""},
		"a click moves the caret":       {"abc", []Input{click(12), typed("+")}, "+abc"},
		"a drag selects":                {"abc", []Input{{Pointer: Pt(12, 20), Pressed: true, Down: true}, {Pointer: Pt(500, 90)}, typed("+")}, "+"},
		"two clicks take a word":        {"one two", []Input{at(click(20), 1), at(click(20), 200), typed("1")}, "1 two"},
		"three clicks take all":         {"one two", []Input{at(click(20), 1), at(click(20), 200), at(click(20), 400), typed("1")}, "1"},
	} {
		s, e, _ := field(c.text)
		for _, in := range c.frames {
			s.frame(in)
		}
		if e.Text() != c.want {
			t.Errorf("%s: got %q, want %q", name, e.Text(), c.want)
		}
	}
}

func TestCutKeepsTextThatCouldNotBeCopied(t *testing.T) {
	s, e, clipboard := field("precious")
	clipboard.broken = true
	s.frame(ctrl(ebiten.KeyA))
	if s.frame(ctrl(ebiten.KeyX)); e.Text() != "precious" {
		t.Errorf("got %q", e.Text())
	}
}

func TestAnyEditingCanBeUndone(t *testing.T) {
	all := []ebiten.Key{
		ebiten.KeyArrowLeft, ebiten.KeyArrowRight, ebiten.KeyHome, ebiten.KeyEnd, ebiten.KeyBackspace, ebiten.KeyDelete,
		ebiten.KeyA, ebiten.KeyX, ebiten.KeyV, ebiten.KeyY, ebiten.KeyZ,
	}
	rapid.Check(t, func(t *rapid.T) {
		s, e, _ := field("one two")
		for range 15 {
			s.frame(Input{
				Keys:  rapid.SliceOfN(rapid.SampledFrom(all), 0, 3).Draw(t, "keys"),
				Runes: rapid.SliceOfN(rapid.SampledFrom([]rune("a é\u0301")), 0, 2).Draw(t, "runes"),
				Shift: rapid.Bool().Draw(t, "shift"), Command: rapid.Bool().Draw(t, "command"), Word: rapid.Bool().Draw(t, "word"),
			})
			if len(e.runes) > e.Limit {
				t.Fatalf("%q is past the limit", e.Text())
			}
		}
		for range maxUndo {
			e.undo()
		}
		if e.Text() != "one two" {
			t.Fatalf("undoing everything left %q", e.Text())
		}
	})
}
