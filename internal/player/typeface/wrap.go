package typeface

import (
	"math"
	"sort"
	"strings"
)

// Wrap breaks text between words, into at most so many lines. The last takes all that is left.
func (f Face) Wrap(text string, width, most int) []string {
	text = strings.Join(strings.Fields(text), " ")
	return f.fill(text, breaks(text), float32(width), most)
}

// Split breaks a line between graphemes, into pieces that fit a width.
func (f Face) Split(line string, width int) []string { return f.split(line, float32(width)) }

func (f Face) split(line string, width float32) []string {
	if line == "" || f.Advance(line) <= width {
		return []string{line}
	}
	return f.fill(line, Graphemes(line), width, math.MaxInt)
}

// Lines keeps the text's own line breaks, and adds others: between words where it can.
func (f Face) Lines(text string, width float32) (lines []string) {
	for paragraph := range strings.SplitSeq(text, "\n") {
		if width < f.Size || f.Advance(paragraph) <= width {
			lines = append(lines, paragraph)
			continue
		}
		for _, line := range f.fill(paragraph, breaks(paragraph), width, math.MaxInt) {
			lines = append(lines, f.split(line, width)...)
		}
	}
	return lines
}

// fill ends each line at the last of the ends that fits, or else at the first.
func (f Face) fill(text string, ends []int, width float32, most int) (lines []string) {
	start, isolate := 0, ""
	line := func(i int) string { return isolate + strings.TrimRight(text[start:ends[i]], " ") }
	for len(ends) > 0 {
		n := len(ends)
		if len(lines)+1 < most {
			n = max(f.fitting(n, line, width), 1)
		}
		lines = append(lines, line(n-1))
		start, isolate, ends = ends[n-1], openIsolate(line(n-1)), ends[n:]
	}
	return lines
}

// fitting counts how many of n ever longer texts fit a width. It starts with short ones, so that a line costs no more for being in a long paragraph.
func (f Face) fitting(n int, text func(i int) string, width float32) int {
	tooWide := func(i int) bool { return f.Advance(text(i)) > width }
	bound := 16
	for bound < n && !tooWide(bound-1) {
		bound *= 2
	}
	return sort.Search(min(bound, n), tooWide)
}
