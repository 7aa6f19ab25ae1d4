package app

import (
	"fmt"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/ui"
	"github.com/tandem-vr/tandem/internal/usmap"
	"github.com/tandem-vr/tandem/net/emulate"
)

var continent = emulate.DefaultTopology()

// pin is a site as the map shows it.
type pin struct {
	site string
	// note is the site's delay or ping, and who the players there.
	note, who string
	chosen    bool
	at        ui.Point
}

// labelSides put each city's label where no link or neighbour is, in label sizes from its pin.
var labelSides = map[string]ui.Point{
	"NYC": {X: 0.1, Y: -0.85}, "WAS": {X: 0.42, Y: 0.85}, "ATL": {X: 0.15, Y: 0.85}, "CHI": {X: -0.3, Y: -0.85},
	"DFW": {X: 0, Y: 0.85}, "DEN": {X: 0, Y: -1.25}, "LAX": {X: 0.1, Y: 0.85}, "SJC": {X: 0.25, Y: -1},
}

func (l *lobby) trySite() string {
	sites := continent.Sites()
	return sites[index(sites, l.app.settings.Site)]
}

func (l *lobby) drawMap(card ui.Rect) {
	c := l.ui
	c.Panel(card, ui.Surface)
	in := card.Inset(20, 14)
	head, home := in.Row(44, 0), l.trySite()
	far := continent.Farthest(home)
	c.Text(head.CutTop(24), "Where are you?", ui.Heading)
	c.Text(head, fmt.Sprintf("From %s, the farthest site is %s, %s away. All feel the same thing at the same instant.", city(home), city(far), ms(continent.OneWay(home, far))), ui.Small)
	var pins []pin
	for _, site := range continent.Sites() {
		p := pin{site: site, note: ms(continent.OneWay(home, site)), who: "a bot", chosen: site == home}
		if p.chosen {
			p.note, p.who = "", "You and a bot"
		}
		pins = append(pins, p)
	}
	if site := l.drawCountry(in, pins, true); site != "" {
		l.app.settings.Site = site
	}
}

// drawCountry draws the map, and returns the site that was clicked, if any.
func (l *lobby) drawCountry(area ui.Rect, pins []pin, links bool) (clicked string) {
	c := l.ui
	width := min(area.W-40, area.H*usmap.Aspect)
	frame := ui.Around(area.Centre(), width, width/usmap.Aspect)
	// While the window is being resized, a picture of about the right size is stretched.
	if pixels := c.Pixels(frame).Dx(); l.country == nil || l.country.Bounds().Dx() < pixels || l.country.Bounds().Dx() > pixels*5/4 {
		if l.country != nil {
			l.country.Deallocate()
		}
		l.country = ebiten.NewImageFromImage(usmap.Picture(max(pixels*11/10, 64), ui.RGB(0x1B263A), ui.RGB(0x35486B), ui.RGB(0x2F3F5D)))
	}
	c.Picture(frame, l.country)
	for i := range pins {
		x, y := usmap.Cities[pins[i].site].Place()
		pins[i].at = ui.Pt(frame.X+x*frame.W, frame.Y+y*frame.H)
	}
	if links {
		l.drawLinks(pins)
	}
	for _, p := range pins {
		if l.drawPin(p, area) {
			clicked = p.site
		}
	}
	return clicked
}

// drawLinks brightens those on the shortest paths from the chosen site.
func (l *lobby) drawLinks(pins []pin) {
	find := func(match func(pin) bool) pin { return pins[max(0, slices.IndexFunc(pins, match))] }
	home := find(func(p pin) bool { return p.chosen }).site
	for _, bright := range [...]bool{false, true} {
		for _, link := range continent.Links() {
			gain := (continent.OneWay(home, link.A) - continent.OneWay(home, link.B)).Abs()
			if bright != (link.OneWay-gain < time.Microsecond) {
				continue
			}
			a, b := find(func(p pin) bool { return p.site == link.A }).at, find(func(p pin) bool { return p.site == link.B }).at
			if bright {
				l.ui.Line(5, ui.Fade(ui.Accent, 0.1), bow(a, b)...)
				l.ui.Line(1.7, ui.Fade(ui.Accent, 0.9), bow(a, b)...)
			} else {
				l.ui.Line(1.1, ui.Fade(ui.Blue, 0.32), bow(a, b)...)
			}
		}
	}
}

// bow is a curve between two points that bends north, as a flight does.
func bow(a, b ui.Point) []ui.Point {
	const pieces = 20
	if a.X > b.X {
		a, b = b, a
	}
	along, points := b.Sub(a), make([]ui.Point, pieces+1)
	for i := range points {
		t := float32(i) / pieces
		points[i] = a.Add(along.Mul(t)).Add(ui.Pt(along.Y, -along.X).Mul(0.24 * t * (1 - t)))
	}
	return points
}

func (l *lobby) drawPin(p pin, within ui.Rect) (clicked bool) {
	c, own := l.ui, ui.RGB(l.app.settings.Colour)
	name, detail := ui.Strong.Sized(12.5).Centred(), ui.Small.Sized(11).Centred()
	words := p.who
	if p.note != "" && p.who != "" {
		words = p.note + " · " + p.who
	} else if p.note != "" {
		words = p.note
	}
	w, side := max(c.Width(city(p.site), name), c.Width(words, detail))+18, labelSides[p.site]
	label := ui.Around(p.at.Add(ui.Pt(side.X*w, side.Y*38)), w, 38)
	label.X = min(max(label.X, within.X-10), within.Right()+10-w)

	// The pin and its label are one button.
	area := ui.Around(p.at, 26, 26)
	if label.Contains(c.In.Pointer) {
		area = label
	}
	touch := c.Sense("site/"+p.site, area)
	fill, edge := ui.Fade(ui.Backdrop, 0.86), ui.Rule
	if touch.Hovered {
		fill = ui.Raised
	}
	if p.chosen {
		edge, detail.Colour = own, own
		c.Disc(p.at, 14, ui.Fade(own, 0.25))
		c.Disc(p.at, 8, ui.White)
		c.Disc(p.at, 6, own)
	} else {
		c.Disc(p.at, 6.5, ui.Backdrop)
		c.Disc(p.at, 4.5, ui.Ink)
	}
	c.Box(label, 8, fill)
	c.Border(label, 8, 1, edge)
	c.FocusRing(touch, label, 8)
	label = label.Inset(0, 4)
	c.Text(label.CutTop(16), city(p.site), name)
	c.Text(label, words, detail)
	return touch.Clicked
}
