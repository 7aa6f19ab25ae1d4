package app

import (
	"time"

	"github.com/tandem-vr/tandem/internal/ui"
)

const copiedTime = 2 * time.Second

func (r *room) drawInvite(in *ui.Rect) {
	c := r.ui
	section(c, in, "Invite someone", "Send them this. They paste it into Tandem's lobby and press Join.")
	r.drawCopyable(in, r.invite, "Copy the invite", ui.Primary)
	in.CutTop(10)
	if r.continent != nil {
		callout(c, in, "Try it stays on this computer, so this invite works only here, in a second window for example. To play with others, leave and choose Host.", ui.Blue)
	}
}

// drawCopyable shows text in full, above a button that copies it.
func (r *room) drawCopyable(in *ui.Rect, text, label string, look ui.Look) {
	c := r.ui
	c.Card(in, ui.Well, func(inside *ui.Rect) { c.Paragraph(inside, text, ui.Body.Sized(13).In(ui.Accent)) })
	row := in.Row(38, 8)
	if c.Button(row.CutLeft(170), label, look) {
		r.copied, r.copiedAt, r.copyError = text, r.now, c.Clipboard.Write(text)
	}
	row.CutLeft(12)
	switch {
	case r.copied != text:
	case r.copyError != nil:
		c.Text(row, sentence(r.copyError), ui.Small.In(ui.Bad))
	case r.now.Sub(r.copiedAt) < copiedTime:
		c.Icon(ui.IconTick, row.CutLeft(22).Centre(), 13, ui.Accent)
		c.Text(row, "Copied", ui.Strong.In(ui.Accent))
	}
}
