package ui

import (
	"slices"
	"strings"
	"unicode"
)

const maxUndo = 100

// Editor is the state of a one-line text field.
type Editor struct {
	// Limit is the most letters that it takes.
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

// insert replaces the selection.
func (e *Editor) insert(text string, typed bool) {
	added := []rune(strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text))
	from, to := e.selection()
	added = added[:min(len(added), max(0, e.Limit-len(e.runes)+to-from))]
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

// next is the place one letter, with its accents, or one word from the caret. Way is -1 or 1.
func (e *Editor) next(way int, word bool) int {
	at := e.caret
	if word {
		return e.skip(e.skip(at, way, func(r rune) bool { return !inWord(r) }), way, inWord)
	}
	if way < 0 {
		return max(0, e.skip(at, -1, unicode.IsMark)-1)
	}
	return e.skip(min(at+1, len(e.runes)), 1, unicode.IsMark)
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

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }
