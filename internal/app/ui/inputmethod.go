package ui

import (
	"image"
	"unicode/utf8"

	"github.com/hajimehoshi/ebiten/v2/exp/textinput"

	"github.com/tandem-vr/tandem/internal/player/typeface"
)

// Composition is the text that an input method is still working on.
type Composition struct {
	Text string
	// From and To, in runes, are the part that is being converted, or both its caret.
	From, To int
}

// caret is where a field takes text. With no id, none does.
type caret struct {
	id string
	// before is the text up to it.
	before string
	// at and the field's right edge are in pixels.
	at    image.Rectangle
	right int
	face  typeface.Face
}

// inputMethod takes all typing through the system's input method, while a field has the keys.
type inputMethod struct {
	composer textinput.Composer
	caret    caret
	// in gathers what one frame types.
	in Input
	// broken is set by an error, after which keys type plain letters.
	broken bool
}

// read replaces the typing in a frame's input, and takes away the keys that were meant for a composition.
func (m *inputMethod) read(in *Input) {
	m.in.Runes, m.in.Erased = nil, 0
	if m.caret.id == "" {
		return
	}
	composing := m.in.Composition.Text != ""
	handled := m.update()
	if in.Runes, in.Erased, in.Composition = m.in.Runes, m.in.Erased, m.in.Composition; handled && (composing || in.Composition.Text != "") {
		in.Keys = nil
	}
	if in.Pressed && in.Composition.Text != "" {
		// The field keeps what it was showing.
		m.composer.Cancel()
		in.Composition = Composition{}
	}
}

// follow is given the caret at the end of each frame. A session cannot move, so a caret that has moved needs a new one. But a new one
// resets the input method, which may have begun its next letter, so typing alone never starts one here.
func (m *inputMethod) follow(now caret) {
	old := m.caret
	if m.broken {
		now = caret{}
	}
	m.caret = now
	if now.id == old.id && (now.before == old.before || len(m.in.Runes) > 0 || m.in.Composition.Text != "") {
		return
	}
	m.in = Input{}
	if old.id == "" {
		// Only cancelling a session drops what the input method made of the keys that walked and opened the chat.
		m.composer = textinput.Composer{OnNewSession: m.session, OnCommit: m.commit, OnComposition: m.compose}
		m.update()
		m.in = Input{}
	}
	if m.composer.Cancel(); now.id != "" {
		m.update()
	}
}

func (m *inputMethod) update() (handled bool) {
	handled, err := m.composer.Update()
	m.broken = m.broken || err != nil
	return handled
}

// session also starts after each commit, which the field has yet to see.
func (m *inputMethod) session() *textinput.SessionOptions {
	c, typed := m.caret, string(m.in.Runes)
	moved := min(c.face.Width(typed), max(c.right-c.at.Min.X, 0))
	return &textinput.SessionOptions{CaretBounds: c.at.Add(image.Pt(moved, 0)), TextBeforeCaret: string(m.beforeCaret())}
}

func (m *inputMethod) beforeCaret() []rune {
	before := []rune(m.caret.before)
	return append(before[:max(len(before)-m.in.Erased, 0)], m.in.Runes...)
}

func (m *inputMethod) commit(c *textinput.Commit) {
	// Holding a key on macOS replaces its letter with one that has an accent.
	if replaced, _ := c.IsSurroundingTextReplaced(); replaced {
		kept, _ := c.SurroundingText()
		erased := max(len(m.beforeCaret())-utf8.RuneCountInString(kept), 0)
		fresh := min(erased, len(m.in.Runes))
		m.in.Runes, m.in.Erased = m.in.Runes[:len(m.in.Runes)-fresh], m.in.Erased+erased-fresh
	}
	m.in.Runes = append(m.in.Runes, []rune(c.Text())...)
}

func (m *inputMethod) compose(c *textinput.Composition) {
	text := c.Text()
	runes := func(bytes int) int { return utf8.RuneCountInString(text[:min(max(bytes, 0), len(text))]) }
	from, to := c.SelectionRangeInBytes()
	m.in.Composition = Composition{text, runes(from), runes(to)}
}
