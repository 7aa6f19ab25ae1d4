package app

import (
	"context"
	"strconv"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
)

const copiedTime = 2 * time.Second

func (r *room) drawInvite(in *ui.Rect) {
	c := r.ui
	section(c, in, "Invite someone", "Send them this. They paste it into Tandem's lobby and press Join.")
	r.drawCopyable(in, r.invite, "Copy the invite", ui.Primary)
	if r.moderates() {
		r.drawNewInvite(in)
	}
	in.CutTop(10)
	switch {
	case r.continent != nil:
		callout(c, in, "Try it stays on this computer, so this invite works only here, in a second window for example. To play with others, leave and choose Host.", palette.Blue)
	case r.peer != nil:
		callout(c, in, "There is no server: each player connects to all the others, so all must be on one network or VPN. Any player's invite will do, and the arena goes on while anyone stays.", palette.Blue)
	case r.relay != nil:
		words, colour := advice(r.relay.Reach(), strconv.Itoa(portOf(r.relay)))
		callout(c, in, "The room and this invite are kept when you leave. Choose Host to open it again.", palette.Accent)
		callout(c, in, words, colour)
		if row := in.Row(38, 0); r.relay.Reach() != relay.Anywhere && c.Button(row.CutLeft(240), "Make it on a relay instead…", ui.Plain) {
			r.app.exit(toRelay)
		}
	case r.status.Host && r.client != nil:
		section(c, in, "Your own invite", "This one has the host's rights. Keep it to come back with them, and give it to nobody.")
		// It is not shown, since screens get shared.
		r.drawCopyButton(in, r.ticket, "Copy your own", ui.Plain)
		r.drawCloseRoom(in)
	}
}

func (r *room) drawNewInvite(in *ui.Rect) {
	c, row, label := r.ui, in.Row(38, 0), "Make a new invite"
	if r.renewing {
		label = "Sure?"
	}
	if c.NamedButton("renew", row.CutLeft(170), label, ui.Plain) {
		if r.renewing = !r.renewing; !r.renewing {
			r.report(r.client.NewInvite())
		}
	}
	c.Text(row.Inset(12, 0), "The old one stops working. Those who are here stay.", ui.Small)
}

// drawCloseRoom removes a room from its relays. That ends this player's seat too.
func (r *room) drawCloseRoom(in *ui.Rect) {
	c, label := r.ui, "Close the room for good"
	if r.closing.finished() && r.closing.err != nil {
		callout(c, in, panel.Sentence(r.closing.err), palette.Bad)
	}
	if r.sure {
		label = "Sure? Everyone is put out"
	}
	in.CutTop(8)
	if row := in.Row(38, 0); c.NamedButton("close", row.CutLeft(240), label, ui.Danger) {
		if r.sure = !r.sure; !r.sure {
			r.closing = start(r.app.ctx, func(ctx context.Context) (bool, error) { return true, client.CloseRoom(ctx, r.ticket) })
		}
	}
}

// advice says whom a host's invite lets in, and what to do about the rest.
func advice(reach relay.Reach, port string) (string, ui.Colour) {
	switch reach {
	case relay.ThisMachine:
		return "This invite works only on this computer, because it is on no network or was told to let in nobody else.", palette.Warn
	case relay.ThisNetwork:
		return "This invite works on your network and VPN, but not beyond them. For friends elsewhere, forward TCP port " + port +
			" on your router to this computer and give your public address in Host's options, or make the room on a relay that you can all reach.", palette.Warn
	}
	return "This invite works beyond your network, as long as TCP port " + port + " reaches this computer through any router or firewall.", palette.Accent
}

// drawCopyable shows text in full, above a button that copies it.
func (r *room) drawCopyable(in *ui.Rect, text, label string, look ui.Look) {
	c := r.ui
	c.Card(in, palette.Well, func(inside *ui.Rect) { c.Paragraph(inside, text, ui.Body.Sized(13).In(palette.Accent)) })
	r.drawCopyButton(in, text, label, look)
}

func (r *room) drawCopyButton(in *ui.Rect, text, label string, look ui.Look) {
	c, row := r.ui, in.Row(38, 8)
	if c.Button(row.CutLeft(170), label, look) {
		r.copied, r.copiedAt, r.copyError = text, r.now, c.Clipboard.Write(text)
	}
	row.CutLeft(12)
	switch {
	case r.copied != text:
	case r.copyError != nil:
		c.Text(row, panel.Sentence(r.copyError), ui.Small.In(palette.Bad))
	case r.now.Sub(r.copiedAt) < copiedTime:
		c.Icon(ui.IconTick, row.CutLeft(22).Centre(), 13, palette.Accent)
		c.Text(row, "Copied", ui.Strong.In(palette.Accent))
	}
}
