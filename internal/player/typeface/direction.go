package typeface

import (
	"strings"
	"unicode"
)

// Unicode's isolates: what lies between one of the first two and the third has its own direction, and none for its neighbours.
const leftToRight, rightToLeft, endIsolate = "\u2066", "\u2067", "\u2069"

// Isolate marks what a user wrote, so that it reads in the direction of its first letter and cannot reorder a sentence that it is put in.
// The text's own direction controls are dropped. Most text needs no mark, and is returned as it is.
func Isolate(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case isDirectionControl(r):
			return -1
		case r == '\u2029':
			// A new paragraph would end the isolate.
			return ' '
		}
		return r
	}, text)
	switch {
	case !strings.ContainsFunc(text, readsLeftward):
		return text
	case startsLeftward(text):
		return rightToLeft + text + endIsolate
	}
	return leftToRight + text + endIsolate
}

func startsLeftward(text string) bool {
	for _, r := range text {
		if unicode.IsLetter(r) {
			return readsLeftward(r)
		}
	}
	return false
}

// Of is the alignment for a line of a paragraph: left becomes right for one that is all in an isolate that reads from there.
func (a Alignment) Of(line string) Alignment {
	if a == Left && whollyRightToLeft(line) {
		return Right
	}
	return a
}

func whollyRightToLeft(line string) bool {
	return strings.HasPrefix(line, rightToLeft) && !strings.Contains(strings.TrimSuffix(line, endIsolate), endIsolate)
}

// directed is a line as it is laid out. Our own words are English, so a line reads from the left unless it has only letters that do not.
func directed(line string) string {
	if strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) && !readsLeftward(r) || isDirectionControl(r) }) {
		return line
	}
	return Isolate(line)
}

// openIsolate returns the mark of the isolate that a line ends in, if it does, for the next line to start with.
func openIsolate(line string) string {
	if i := strings.LastIndexAny(line, leftToRight+rightToLeft+endIsolate); i >= 0 && !strings.HasPrefix(line[i:], endIsolate) {
		return line[i : i+len(leftToRight)]
	}
	return ""
}

func isDirectionControl(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) }

// readsLeftward knows the blocks that Unicode keeps for such scripts, which spares a browser its tables.
func readsLeftward(r rune) bool {
	return 0x590 <= r && r <= 0x8FF || 0xFB1D <= r && r <= 0xFDFF || 0xFE70 <= r && r <= 0xFEFC || 0x10800 <= r && r <= 0x10FFF || 0x1E800 <= r && r <= 0x1EFFF
}
