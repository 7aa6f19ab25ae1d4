package app

import (
	"fmt"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

func (l *lobby) trySite() string {
	sites := continent.Sites()
	return sites[index(sites, l.app.settings.Site)]
}

func (l *lobby) drawMap(card ui.Rect) {
	c := l.ui
	c.Panel(card, palette.Surface)
	in := card.Inset(20, 14)
	head, home := in.Row(44, 0), l.trySite()
	far := continent.Farthest(home)
	c.Text(head.CutTop(24), "Where are you?", ui.Heading)
	c.Text(head, fmt.Sprintf("Choose a site for Try it. From %s, the farthest site is %s, %s away.", city(home), city(far), panel.Ms(continent.OneWay(home, far))), ui.Small)
	var pins []pin
	for _, site := range continent.Sites() {
		p := pin{site: site, note: panel.Ms(continent.OneWay(home, site)), who: "a bot", chosen: site == home}
		if p.chosen {
			p.note, p.who = "", "You and a bot"
		}
		pins = append(pins, p)
	}
	frame := l.country.drawLand(c, in.Inset(20, 0))
	drawLinks(c, frame, continent, home)
	for _, p := range pins {
		if drawPin(c, frame, p, palette.RGB(l.app.settings.Colour)) {
			l.app.settings.Site = p.site
		}
	}
}
