package ui

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tandem-vr/tandem/internal/player/typeface"
)

const maxUndo = 100

// Editor is the state of a one-line text field.
type Editor struct {
	// Limit is the most code points that it takes.
	Limit int

	edit
	undone, past []edit
	// run: the last change was a typed letter, so the next is undone with it.
	run bool

	field fieldState
}

// edit's selection lies between its anchor and caret. Its runes are never changed in place.
type edit struct {
	runes         []rune
	caret, anchor int
}

func (e *Editor) Text() string { return string(e.runes) }

// SetText replaces all of the text, as one step that can be undone.
func (e *Editor) SetText(text string) {
	e.SelectAll()
	e.insert(text, false)
}

// Reset is SetText with nothing left to undo.
func (e *Editor) Reset(text string) {
	e.SetText(text)
	e.past = nil
}

func (e *Editor) selection() (from, to int) { return min(e.caret, e.anchor), max(e.caret, e.anchor) }

func (e *Editor) selected() string {
	from, to := e.selection()
	return string(e.runes[from:to])
}

func (e *Editor) SelectAll() { e.anchor, e.caret, e.run = 0, len(e.runes), false }

func (e *Editor) move(to int, extend bool) {
	e.caret, e.run = min(max(to, 0), len(e.runes)), false
	if !extend {
		e.anchor = e.caret
	}
}

// oneLine drops what a field cannot hold.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || unicode.In(r, unicode.Zl, unicode.Zp):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
}

// write types text, one grapheme at a time.
func (e *Editor) write(text string) {
	start := 0
	for _, end := range typeface.Graphemes(text) {
		e.insert(text[start:end], true)
		start = end
	}
}

// insert replaces the selection.
func (e *Editor) insert(text string, typed bool) {
	from, to := e.selection()
	added := []rune(typeface.Cut(oneLine(text), e.Limit-len(e.runes)+to-from))
	if len(added) == 0 && from == to {
		return
	}
	if !typed || !e.run {
		e.past = append(e.past[max(0, len(e.past)+1-maxUndo):], e.edit)
	}
	e.undone = nil
	e.runes = slices.Concat(e.runes[:from], added, e.runes[to:])
	e.move(from+len(added), false)
	e.run = typed && text != " "
}

// erase removes the selection or, with none, the text from the caret to a place.
func (e *Editor) erase(to int) {
	if e.caret == e.anchor {
		e.anchor = to
	}
	e.insert("", false)
}

func (e *Editor) undo() { e.swap(&e.past, &e.undone) }
func (e *Editor) redo() { e.swap(&e.undone, &e.past) }

func (e *Editor) swap(from, to *[]edit) {
	if n := len(*from); n > 0 {
		*to = append(*to, e.edit)
		e.edit, *from, e.run = (*from)[n-1], (*from)[:n-1], false
	}
}

// next is the place one grapheme or one word from the caret. Way is -1 or 1.
func (e *Editor) next(way int, word bool) int {
	at := e.caret
	if word {
		return e.skip(e.skip(at, way, func(r rune) bool { return !inWord(r) }), way, inWord)
	}
	if way < 0 {
		return utf8.RuneCountInString(typeface.Cut(e.Text(), at-1))
	}
	rest := string(e.runes[at:])
	if ends := typeface.Graphemes(rest); len(ends) > 0 {
		at += utf8.RuneCountInString(rest[:ends[0]])
	}
	return at
}

// skip moves over the runes that match.
func (e *Editor) skip(at, way int, match func(rune) bool) int {
	for way < 0 && at > 0 && match(e.runes[at-1]) || way > 0 && at < len(e.runes) && match(e.runes[at]) {
		at += way
	}
	return at
}

func (e *Editor) selectWord() {
	e.anchor, e.caret = e.skip(e.caret, -1, inWord), e.skip(e.caret, 1, inWord)
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.In(r, unicode.M, unicode.Join_Control)
}
