package app

import (
	"fmt"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/emulate"
)

// slowestLink is the most that the slider gives, in milliseconds.
const slowestLink = 150

// links is the page on which the continent's links are cut and slowed.
type links struct {
	country country
	chosen  int
	problem string
}

func (l *lab) drawLinkMap(in *ui.Rect) {
	c, page, now := l.ui, &l.links, l.continent.Current()
	all := now.Links()
	section(c, in, "Cut or slow a link", "Traffic takes the shortest paths that are left. The numbers are milliseconds from you.")
	frame := page.country.drawLand(c, in.Row(300, 8))
	c.Line(9, palette.Fade(palette.White, 0.25), linkCurve(frame, all[page.chosen])...)
	drawLinks(c, frame, now, l.status.Site)
	if touch := c.Sense("map", frame); touch.Held {
		page.chosen = nearestLink(frame, all, c.In.Pointer)
	}
	for _, site := range now.Sites() {
		at, words, colour := placeOf(frame, site), fmt.Sprintf("%s %g", site, panel.Millis(now.OneWay(l.status.Site, site))), palette.Ink
		if site == l.status.Site {
			words, colour = site+" you", l.me.Colour
		} else if now.OneWay(l.status.Site, site) == emulate.Cut {
			words, colour = site+" cut off", palette.Bad
		}
		style := ui.Strong.Sized(11.5).In(colour).Centred()
		label := ui.Around(at.Add(ui.Pt(labelSides[site].X*40, labelSides[site].Y*21)), c.Width(words, style)+12, 18)
		c.Disc(at, 4.5, colour)
		c.Box(label, 6, palette.Fade(palette.Backdrop, 0.86))
		c.Text(label, words, style)
	}

	names := make([]string, len(all))
	for i, link := range all {
		names[i] = city(link.A) + " – " + city(link.B)
	}
	row := in.Row(36, 8)
	mendAll, cut := row.CutRight(110), row.CutRight(116).Inset(8, 0)
	c.Stepper("link", row, names, &page.chosen)
	link, usual := all[page.chosen], continent.Links()[page.chosen]
	set := func(link emulate.Link, oneWay time.Duration) {
		if err := l.continent.SetLink(link.A, link.B, oneWay); err != nil {
			page.problem = panel.Sentence(err)
		}
	}
	if link.OneWay == emulate.Cut {
		if c.NamedButton("cut", cut, "Mend it", ui.Primary) {
			set(link, usual.OneWay)
		}
	} else {
		if c.NamedButton("cut", cut, "Cut it", ui.Danger) {
			set(link, emulate.Cut)
		}
		row, delay := labelled(c, in, "One way"), panel.Millis(link.OneWay)
		c.Text(row.CutRight(160), panel.Ms(link.OneWay)+", usually "+panel.Ms(usual.OneWay), ui.Small.Righted())
		if c.Slider("delay", row, &delay, ui.Range{Min: 0.5, Max: slowestLink, Step: 0.5}) && delay != panel.Millis(link.OneWay) {
			set(link, time.Duration(delay*float64(time.Millisecond)))
		}
	}
	if c.Button(mendAll, "Mend all", ui.Plain) {
		for _, link := range continent.Links() {
			set(link, link.OneWay)
		}
	}
	callout(c, in, page.problem, palette.Bad)
}

func nearestLink(frame ui.Rect, all []emulate.Link, to ui.Point) (nearest int) {
	least := frame.W
	for i, link := range all {
		for _, p := range linkCurve(frame, link) {
			if distance := p.Sub(to).Len(); distance < least {
				nearest, least = i, distance
			}
		}
	}
	return nearest
}
