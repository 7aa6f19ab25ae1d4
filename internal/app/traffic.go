package app

import (
	"fmt"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/emulate"
)

const (
	// trafficEvery spaces the questions to the relays, which share this computer.
	trafficEvery = 100 * time.Millisecond
	// A packet's mark takes hopTime to cross a link.
	hopTime = 900 * time.Millisecond
)

// traffic is the map of the paths that the overlay uses now: up from the player to the arbiter, and down from there to one site.
type traffic struct {
	country  country
	to       string
	up, down [][]string
	askedAt  time.Time
}

func (t *traffic) follow(v *visit) {
	if t.to == "" {
		t.to = continent.Farthest(v.status.Site)
	}
	if v.now.Sub(t.askedAt) >= trafficEvery {
		t.askedAt, t.up, t.down = v.now, v.continent.Paths(v.status.Site, v.status.Arbiter), v.continent.Paths(v.status.Arbiter, t.to)
	}
}

// quickest returns the indices of the links on the first path up and the first down.
func (t *traffic) quickest(all []emulate.Link) (used []int) {
	for _, path := range slices.Concat(t.up[:min(1, len(t.up))], t.down[:min(1, len(t.down))]) {
		for i, link := range all {
			if a, b := slices.Index(path, link.A), slices.Index(path, link.B); a >= 0 && b >= 0 && (a-b == 1 || b-a == 1) {
				used = append(used, i)
			}
		}
	}
	return used
}

// draw returns the link that was clicked, if one was.
func (t *traffic) draw(v *visit, area ui.Rect, all []emulate.Link, chosen int, arrivals []bots.Arrival) (link int, clicked bool) {
	c := v.ui
	frame := t.country.drawLand(c, area)
	c.Line(11, palette.Fade(palette.White, 0.22), linkCurve(frame, all[chosen])...)
	for _, link := range all {
		c.Line(1, palette.Fade(palette.Muted, 0.3), linkCurve(frame, link)...)
	}
	for rank, colour := range slices.Backward([]ui.Colour{palette.Accent, palette.Blue}) {
		for _, paths := range [...][][]string{t.up, t.down} {
			if rank < len(paths) {
				drawPath(c, frame, paths[rank], colour)
			}
		}
	}
	for i, link := range all {
		drawDamage(c, frame, link, continent.Links()[i])
	}
	onSite := false
	for _, site := range continent.Sites() {
		touch := t.drawSite(v, frame, site, arrivals)
		if onSite = onSite || touch.Hovered; touch.Clicked {
			t.to, t.askedAt = site, time.Time{}
		}
	}
	if onSite || !c.Sense("map", frame).Held {
		return 0, false
	}
	return nearestLink(frame, all, c.In.Pointer), true
}

func drawPath(c *ui.Context, frame ui.Rect, path []string, colour ui.Colour) {
	for i := 1; i < len(path); i++ {
		curve := linkCurve(frame, emulate.Link{A: path[i-1], B: path[i]})
		c.Line(2.2, colour, curve...)
		if placeOf(frame, path[i-1]).X > placeOf(frame, path[i]).X {
			slices.Reverse(curve)
		}
		along := float32(c.In.Now.UnixNano()%int64(hopTime)) / float32(hopTime) * float32(len(curve)-1)
		piece := min(int(along), len(curve)-2)
		c.Disc(curve[piece].Add(curve[piece+1].Sub(curve[piece]).Mul(along-float32(piece))), 3.4, palette.Mix(colour, palette.White, 0.6))
	}
}

func drawDamage(c *ui.Context, frame ui.Rect, link, usual emulate.Link) {
	curve, colour, words := linkCurve(frame, link), palette.Warn, panel.Ms(link.OneWay)
	switch {
	case link == usual:
		return
	case link.OneWay == emulate.Cut:
		colour, words = palette.Bad, "cut"
	case link.Loss > 0:
		words = lossWords(link)
	}
	for i := 0; i+1 < len(curve); i += 2 {
		c.Line(2.2, colour, curve[i], curve[i+1])
	}
	drawTag(c, curve[len(curve)/2], words, colour)
}

func drawTag(c *ui.Context, centre ui.Point, words string, colour ui.Colour) ui.Rect {
	style := ui.Strong.Sized(11.5).In(colour).Centred()
	tag := ui.Around(centre, c.Width(words, style)+12, 18)
	c.Box(tag, 6, palette.Fade(palette.Backdrop, 0.86))
	c.Text(tag, words, style)
	return tag
}

func (t *traffic) drawSite(v *visit, frame ui.Rect, site string, arrivals []bots.Arrival) ui.Touch {
	c, at, words, colour := v.ui, placeOf(frame, site), site, palette.Ink
	if site == v.status.Site {
		words, colour = words+" you", v.me.Colour
	}
	if site == v.status.Arbiter {
		words += " arbiter"
	}
	switch i := slices.IndexFunc(arrivals, func(a bots.Arrival) bool { return a.Site == site }); {
	case v.continent.Current().OneWay(v.status.Site, site) == emulate.Cut:
		words, colour = site+" cut off", palette.Bad
	case i >= 0 && arrivals[i].Felt > 0:
		words += fmt.Sprintf(" %.0f", panel.Millis(arrivals[i].Felt))
	}
	if c.Disc(at, 4.5, colour); site == t.to {
		c.Ring(at, 9, 1.8, palette.White)
	}
	area := ui.Around(at, 20, 20)
	// The pin and its tag are one button.
	if tag := drawTag(c, at.Add(ui.Pt(labelSides[site].X*40, labelSides[site].Y*23)), words, colour); tag.Contains(c.In.Pointer) {
		area = tag
	}
	touch := c.Sense("site/"+site, area)
	c.FocusRing(touch, area, 8)
	return touch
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
