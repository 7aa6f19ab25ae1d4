package app

import (
	"context"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
)

const (
	copiedTime = 2 * time.Second
	// codeSide gives a link with a key and a pin 4 pixels a module, which a phone reads from an arm's length.
	codeSide = 212
)

// inviting is the page on which a player gives out the room's link, and a host widens its reach.
type inviting struct {
	*visit
	// chosen is the link that is shown, of one for each of the invite's addresses.
	chosen string
	code   ui.QRCode
	// asking is the last request to the router, and closing the one that removes the room from its relays.
	asking, closing *task[bool]
	move            moveForm
}

func (p *inviting) draw(in *ui.Rect) {
	c := p.ui
	switch {
	case p.move.open:
		p.drawMove(in)
		return
	case p.kind == amongPeers:
		section(c, in, "Invite someone", "Send them this. They paste it into Tandem's lobby and press Join.")
		p.drawCopyable(in, p.invite, "Copy the invite", ui.Primary)
		callout(c, in, "There is no server: each player connects to all the others, so all must be on one network or VPN. Any player's invite will do, and the arena goes on while anyone stays.", palette.Blue)
		return
	}
	invite := p.invite
	if p.kind == hosted {
		invite = p.relay.Invite()
	}
	link := p.drawLink(in, invite)
	reach, warns := relay.LinkReach(link)
	if p.drawReach(in, link, reach); p.kind == hosted {
		p.drawRouter(in)
	}
	p.drawWarning(in, warns)
	if p.pages.Moderates() {
		row, renew := in.Row(32, 8), panel.Button{ID: "renew", Label: "Make a new invite", Press: func() { p.report(p.client.NewInvite()) }}
		drawButtons(c, row.CutLeft(170), 0, p.pages.Confirming.Guard(renew, "Sure?"))
		c.Text(row.Inset(12, 0), "The old link stops working. Those who are here stay.", ui.Small)
	}
	switch {
	case p.kind == hosted:
		c.Paragraph(in, "The room and its link are kept when you leave. Choose Host to open it again.", ui.Small)
	case p.kind == joined && p.status.Host:
		section(c, in, "Your own invite", "This one has the host's rights. Keep it to come back with them, and give it to nobody.")
		// It is not shown, since screens get shared.
		row := in.Row(36, 8)
		p.drawCopyKey(row.CutLeft(170), p.ticket, "Copy your own", ui.Plain)
		p.drawCloseRoom(in, row.CutRight(240))
	}
}

// drawLink shows the chosen link beside its code, and returns it.
func (p *inviting) drawLink(in *ui.Rect, invite string) string {
	c, links := p.ui, client.Links(invite)
	chosen, left := index(links, p.chosen), *in
	code := left.CutRight(codeSide)
	left.CutRight(16)
	c.QRCode(code.CutTop(codeSide), &p.code, links[chosen])

	section(c, &left, "Invite someone", "Send them this link, or let them scan it. It opens in a browser, a phone or a Quest, and in Tandem's lobby.")
	c.Card(&left, palette.Well, func(inside *ui.Rect) { c.Paragraph(inside, links[chosen], ui.Body.Sized(12.5).In(palette.Accent)) })
	row := left.Row(36, 8)
	for i, b := range [...]struct {
		label, text string
		look        ui.Look
	}{{"Copy the link", links[chosen], ui.Primary}, {"Copy the invite", invite, ui.Plain}} {
		p.drawCopyKey(row.Column(i, 2, 8), b.text, b.label, b.look)
	}
	if len(links) > 1 {
		addresses := make([]string, len(links))
		for i, link := range links {
			addresses[i] = "At " + strings.Split(link, "/")[2]
		}
		if c.Stepper("address", left.Row(32, 8), addresses, &chosen) {
			p.chosen = links[chosen]
		}
	}
	in.CutTop(max(left.Y-in.Y, codeSide+8))
	if p.copyError != nil {
		callout(c, in, panel.Sentence(p.copyError), palette.Bad)
	}
	return links[chosen]
}

// drawReach says who can open a link.
func (p *inviting) drawReach(in *ui.Rect, link string, reach relay.Reach) {
	words, colour := "This link has a public address, so anyone on the internet can open it, unless a firewall stops them.", palette.Accent
	switch {
	case p.kind == tried:
		words, colour = "Try it stays on this computer, so this link works only here. To play with others, leave and choose Host.", palette.Blue
	case reach == relay.ThisMachine:
		words, colour = "This link works only on this computer, because the room is on no network or was told to let in nobody else.", palette.Warn
	case reach == relay.ThisNetwork:
		words, colour = "This link works only on your network or VPN, such as the same Wi-Fi.", palette.Warn
	case p.kind != hosted:
	case strings.Contains(link, "//"+p.publicAddress()+"/"):
		words = "Your router has opened the port, so anyone on the internet can open this link, unless this computer's firewall stops them."
	default:
		words = "Anyone on the internet can open this link, as long as its TCP and UDP port reaches this computer through any router or firewall."
	}
	callout(p.ui, in, words, colour)
}

// drawWarning says what a guest's browser will meet.
func (p *inviting) drawWarning(in *ui.Rect, warns bool) {
	c := p.ui
	switch building := p.app.buildingPage; {
	case p.kind == hosted && building != nil && !building.finished():
		callout(c, in, "The page for browsers is being built from the source, which takes a minute the first time. A browser waits for it.", palette.Blue)
	case p.kind == hosted && building != nil && building.err != nil:
		callout(c, in, "Only the app can join: "+building.err.Error(), palette.Bad)
	case warns:
		callout(c, in, "A browser will warn that the connection is not private, because the room signs its own certificate. Guests choose Advanced, then Proceed.", palette.Blue)
	}
}

func (p *inviting) publicAddress() string {
	address, _ := p.relay.Internet()
	return address
}

// drawRouter opens a hosted room to the internet, or else offers to move it.
func (p *inviting) drawRouter(in *ui.Rect) {
	c := p.ui
	address, lost := p.relay.Internet()
	open, busy, failure := address != "" || lost != nil, p.asking != nil && !p.asking.finished(), lost
	if p.asking.finished() && p.asking.err != nil {
		failure = p.asking.err
	}
	moveLook := ui.Plain
	if failure != nil {
		moveLook = ui.Primary
	}
	row := in.Row(36, 8)
	button := row.CutLeft(210)
	switch {
	case busy:
		c.Spinner(button.CutLeft(30).Centre(), 9)
		c.Text(button, "Asking your router…", ui.Body)
	case open:
		if c.NamedButton("internet", button, "Close to the internet", ui.Plain) {
			p.asking = start(p.lasting, func(context.Context) (bool, error) { p.relay.CloseToInternet(); return true, nil })
		}
	case c.NamedButton("internet", button, "Open to the internet", ui.Plain):
		p.chosen, p.asking = "", start(p.lasting, func(ctx context.Context) (bool, error) { return true, p.relay.OpenToInternet(ctx) })
	}
	row.CutLeft(8)
	if c.Button(row.CutLeft(180), "Move to a relay…", moveLook) {
		p.openMove()
	}
	if failure != nil {
		callout(c, in, "The room cannot be opened to the internet: "+failure.Error()+". You can move it to a relay instead.", palette.Bad)
	}
}

// drawCloseRoom removes a room from its relays. That ends this player's seat too.
func (p *inviting) drawCloseRoom(in *ui.Rect, area ui.Rect) {
	if p.closing.finished() && p.closing.err != nil {
		callout(p.ui, in, panel.Sentence(p.closing.err), palette.Bad)
	}
	button := panel.Button{ID: "close", Label: "Close the room for good", Look: panel.Danger, Press: func() {
		p.closing = start(p.app.ctx, func(ctx context.Context) (bool, error) { return true, client.CloseRoom(ctx, p.ticket) })
	}}
	drawButtons(p.ui, area, 0, p.pages.Confirming.Guard(button, "Sure? Everyone is put out"))
}
