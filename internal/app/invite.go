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

func (m *menu) drawInvite(in *ui.Rect) {
	c := m.ui
	section(c, in, "Invite someone", "Send them this. They paste it into Tandem's lobby and press Join.")
	m.drawCopyable(in, m.invite, "Copy the invite", ui.Primary)
	if m.pages.Moderates() {
		row, renew := in.Row(38, 0), panel.Button{ID: "renew", Label: "Make a new invite", Press: func() { m.report(m.client.NewInvite()) }}
		drawButtons(c, row.CutLeft(170), 0, m.pages.Confirming.Guard(renew, "Sure?"))
		c.Text(row.Inset(12, 0), "The old one stops working. Those who are here stay.", ui.Small)
	}
	in.CutTop(10)
	switch {
	case m.kind == tried:
		callout(c, in, "Try it stays on this computer, so this invite works only here, in a second window for example. To play with others, leave and choose Host.", palette.Blue)
	case m.kind == amongPeers:
		callout(c, in, "There is no server: each player connects to all the others, so all must be on one network or VPN. Any player's invite will do, and the arena goes on while anyone stays.", palette.Blue)
	case m.kind == hosted:
		words, colour := advice(m.relay.Reach(), strconv.Itoa(portOf(m.relay)))
		callout(c, in, "The room and this invite are kept when you leave. Choose Host to open it again.", palette.Accent)
		callout(c, in, words, colour)
		if row := in.Row(38, 0); m.relay.Reach() != relay.Anywhere && c.Button(row.CutLeft(240), "Make it on a relay instead…", ui.Plain) {
			m.app.exit(toRelay)
		}
	case m.status.Host:
		section(c, in, "Your own invite", "This one has the host's rights. Keep it to come back with them, and give it to nobody.")
		// It is not shown, since screens get shared.
		m.drawCopyButton(in, m.ticket, "Copy your own", ui.Plain)
		m.drawCloseRoom(in)
	}
}

// drawCloseRoom removes a room from its relays. That ends this player's seat too.
func (m *menu) drawCloseRoom(in *ui.Rect) {
	if m.closing.finished() && m.closing.err != nil {
		callout(m.ui, in, panel.Sentence(m.closing.err), palette.Bad)
	}
	in.CutTop(8)
	row, button := in.Row(38, 0), panel.Button{ID: "close", Label: "Close the room for good", Look: panel.Danger, Press: func() {
		m.closing = start(m.app.ctx, func(ctx context.Context) (bool, error) { return true, client.CloseRoom(ctx, m.ticket) })
	}}
	drawButtons(m.ui, row.CutLeft(240), 0, m.pages.Confirming.Guard(button, "Sure? Everyone is put out"))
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
