//go:build full

package typeface

import (
	"slices"
	"testing"
)

// These need Noto's core, CJK and emoji fonts.
func TestFullEveryScriptHasItsLetters(t *testing.T) {
	ids := func(text string, f Face) (all []uint32) {
		for _, g := range shared.layOut(text, f).glyphs {
			all = append(all, uint32(g.id))
		}
		return all
	}
	for _, f := range []Face{*New(40, false), *New(40, true)} {
		for text, coloured := range map[string]bool{
			"Nguyễn": false, "Nguye\u0302\u0303n": false, "张伟": false, "さくら": false, "민준": false, "محمد": false, "שלום": false, "नमस्ते": false, "สวัสดี": false,
			"⌀ 12 mm": false, "♥": false, family: true, "♥\ufe0f": true, "👍🏽": true, "🇻🇳": true, "1\ufe0f\u20e3": true, "⭐": true,
		} {
			picture, count := inked(f, text)
			tinted := false
			for pixel := range slices.Chunk(picture.Pix, 4) {
				tinted = tinted || pixel[2] != pixel[3]
			}
			if count == 0 || slices.Contains(ids(text, f), 0) || tinted != coloured || coloured && f.Width(text) > 55 {
				t.Errorf("%s has the glyphs %v, is %d wide, inks %d pixels, and tinted is %v", text, ids(text, f), f.Width(text), count, tinted)
			}
		}
		if joined := ids("محمد", f); slices.Contains(joined, ids("م", f)[1]) {
			// Glyph 0 of each is the unseen mark of its direction.
			t.Errorf("Arabic is not joined: %v", joined)
		}
		if chinese, japanese := ids("直", f), ids("直す", f); chinese[0] == japanese[0] && hanLanguage(nil) == "zh-hans" {
			t.Error("Japanese has the Chinese form of a character")
		}
	}
}
