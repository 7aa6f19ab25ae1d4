//go:build !js

package typeface

import (
	"reflect"
	"slices"
	"unicode"

	"github.com/go-text/typesetting/bidi"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/language"
	"github.com/go-text/typesetting/segmenter"
	"golang.org/x/text/width"
)

// Graphemes returns where each of the letters that a reader sees ends, in bytes.
func Graphemes(text string) []int {
	var s segmenter.Segmenter
	s.Init([]rune(text))
	var ends []int
	for i := s.GraphemeIterator(); i.Next(); {
		ends = append(ends, i.Grapheme().Offset+len(i.Grapheme().Text))
	}
	return inBytes(text, ends)
}

// breaks returns where a line may end, in bytes.
func breaks(text string) []int {
	var s segmenter.Segmenter
	s.Init([]rune(text))
	var ends []int
	for i := s.LineIterator(); i.Next(); {
		ends = append(ends, i.Line().Offset+len(i.Line().Text))
	}
	return inBytes(text, ends)
}

// inBytes converts counts of runes. It holds for text that is not UTF-8 too, as a file's name may be.
func inBytes(text string, counts []int) []int {
	starts := make([]int, 0, len(text)+1)
	for at := range text {
		starts = append(starts, at)
	}
	starts = append(starts, len(text))
	for i, count := range counts {
		counts[i] = starts[count]
	}
	return counts
}

// style is what the graphemes that are shaped together have in common. An odd level reads from the right.
type style struct {
	font   *font.Font
	script language.Script
	level  int
}

// cluster is one grapheme, as a range of a line's runes.
type cluster struct {
	style
	from, to int
}

// clusters finds each grapheme's script and level.
func clusters(runes []rune) (all []cluster) {
	var s segmenter.Segmenter
	s.Init(runes)
	// Spaces at the end go the paragraph's way, so a line that is all one isolate is a paragraph of that direction.
	direction := bidi.LeftToRight
	if whollyRightToLeft(string(runes)) {
		direction = bidi.RightToLeft
	}
	// Package bidi joins neighbouring runs whose levels differ by two, which would put the words after "محمد 2" before it. Only this field tells them apart.
	levels := reflect.ValueOf(new(bidi.Paragraph).Segment(runes, direction)).FieldByName("levels")
	script := language.Common
	if first := slices.IndexFunc(runes, func(r rune) bool { return language.LookupScript(r).Strong() }); first >= 0 {
		script = language.LookupScript(runes[first])
	}
	for i := s.GraphemeIterator(); i.Next(); {
		g := i.Grapheme()
		if own := language.LookupScript(g.Text[0]); own.Strong() {
			script = own
		}
		c := cluster{style{script: script}, g.Offset, g.Offset + len(g.Text)}
		if c.from < levels.Len() {
			c.level = int(levels.Index(c.from).Int())
		}
		all = append(all, c)
	}
	return all
}

// chooseFonts gives each cluster its font, and says whether none is still being found.
func (c *catalogue) chooseFonts(all []cluster, runes []rune, han language.Language, f Face) (ready bool) {
	own := builtIn[f.Weight]()
	has := func(r rune) bool { _, ok := own.NominalGlyph(r); return ok }
	// Where the Go font lacks one letter of a script, as of Vietnamese, all its letters go elsewhere, so that they match.
	lacking := map[language.Script]bool{}
	for _, one := range all {
		if grapheme := runes[one.from:one.to]; language.LookupScript(grapheme[0]).Strong() && !covers(grapheme, has) {
			lacking[one.script] = true
		}
	}
	ready = true
	for i, one := range all {
		all[i].font = own
		grapheme, families := runes[one.from:one.to], textFamilies
		switch {
		case isEmoji(grapheme):
			families = emojiFamilies
		case unicode.Is(unicode.Cf, grapheme[0]) && i > 0 && covers(grapheme, func(rune) bool { return false }):
			all[i].font = all[i-1].font
			continue
		case covers(grapheme, has) && (!lacking[one.script] || !unicode.IsLetter(grapheme[0])):
			continue
		case han.Primary() == "ja" && grapheme[0] >= firstCJK:
			families = japaneseFamilies
		}
		found, settled := c.find(grapheme, families, f)
		if ready = ready && settled; found != nil {
			all[i].font = found
		}
	}
	return ready
}

const firstCJK = 0x2E80

// isEmoji says whether a grapheme asks for a picture in colour. Among the older symbols, those that do so unasked are just the wide ones.
func isEmoji(grapheme []rune) bool {
	const asText, asEmoji = 0xFE0E, 0xFE0F
	return !slices.Contains(grapheme, asText) && slices.ContainsFunc(grapheme, func(r rune) bool {
		return r == asEmoji || 0x1F000 <= r && r <= 0x1FAFF || 0x2300 <= r && r < firstCJK && width.LookupRune(r).Kind() == width.EastAsianWide
	})
}

// hanLanguage guesses whose forms of Chinese characters a line wants: by its other letters, or else by the user's locale.
func hanLanguage(all []cluster) language.Language {
	for _, one := range all {
		switch one.script {
		case language.Hiragana, language.Katakana:
			return "ja"
		case language.Hangul:
			return "ko"
		}
	}
	if own := language.DefaultLanguage(); slices.Contains([]language.Language{"ja", "ko", "zh"}, own.Primary()) {
		return own
	}
	return "zh-hans"
}

// visualRuns groups clusters of one style, and orders the groups from the left by rule L2 of Unicode's bidirectional algorithm.
func visualRuns(all []cluster) (runs [][]cluster) {
	highest := 0
	for from, to := 0, 1; from < len(all); to++ {
		if to == len(all) || all[to].style != all[from].style {
			runs, highest, from = append(runs, all[from:to]), max(highest, all[from].level), to
		}
	}
	for level := highest; level > 0; level-- {
		for from, to := 0, 0; to <= len(runs); to++ {
			if to == len(runs) || runs[to][0].level < level {
				slices.Reverse(runs[from:to])
				from = to + 1
			}
		}
	}
	return runs
}
