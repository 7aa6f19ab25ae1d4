package app

import (
	"cmp"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/app/usmap"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/emulate"
)

var continent = emulate.DefaultTopology()

// city is a site's name in full, if it is on the map.
func city(site string) string { return cmp.Or(usmap.Cities[site].Name, site) }

// pin is a site as the map shows it.
type pin struct {
	site string
	// note is the site's delay or ping, and who the players there.
	note, who string
	chosen    bool
}

// labelSides put each city's label where no link or neighbour is, in label sizes from its pin.
var labelSides = map[string]ui.Point{
	"NYC": {X: 0.1, Y: -0.85}, "WAS": {X: 0.42, Y: 0.85}, "ATL": {X: 0.15, Y: 0.85}, "CHI": {X: -0.3, Y: -0.85},
	"DFW": {X: 0, Y: 0.85}, "DEN": {X: 0, Y: -1.25}, "LAX": {X: 0.1, Y: 0.85}, "SJC": {X: 0.25, Y: -1},
}

// country is the picture under a map of sites.
type country struct{ picture *ebiten.Image }

// drawLand draws the country as large as fits, and returns where.
func (m *country) drawLand(c *ui.Context, area ui.Rect) ui.Rect {
	width := min(area.W, area.H*usmap.Aspect)
	frame := ui.Around(area.Centre(), width, width/usmap.Aspect)
	// While the window is being resized, a picture of about the right size is stretched.
	if pixels := max(c.Pixels(frame).Dx(), 64); m.picture == nil || m.picture.Bounds().Dx() < pixels || m.picture.Bounds().Dx() > pixels*5/4 {
		if m.picture != nil {
			m.picture.Deallocate()
		}
		m.picture = ebiten.NewImageFromImage(usmap.Picture(pixels*11/10, palette.RGB(0x1B263A), palette.RGB(0x35486B), palette.RGB(0x2F3F5D)))
	}
	c.Picture(frame, m.picture)
	return frame
}

func placeOf(frame ui.Rect, site string) ui.Point {
	x, y := usmap.Cities[site].Place()
	return ui.Pt(frame.X+x*frame.W, frame.Y+y*frame.H)
}

// drawLinks brightens the links on the shortest paths from home.
func drawLinks(c *ui.Context, frame ui.Rect, topology *emulate.Topology, home string) {
	for _, link := range topology.Links() {
		curve := linkCurve(frame, link)
		if carries(topology, link, home) {
			c.Line(5, palette.Fade(palette.Accent, 0.1), curve...)
			c.Line(1.7, palette.Fade(palette.Accent, 0.9), curve...)
		} else {
			c.Line(1.1, palette.Fade(palette.Blue, 0.32), curve...)
		}
	}
}

// carries says whether a link is the last on the way from home to one of its ends.
func carries(topology *emulate.Topology, link emulate.Link, home string) bool {
	endsWith := func(path []string, a, b string) bool { return slices.Equal(path[max(0, len(path)-2):], []string{a, b}) }
	return endsWith(topology.Path(home, link.B), link.A, link.B) || endsWith(topology.Path(home, link.A), link.B, link.A)
}

// linkCurve bends north, as a flight's path does on a map.
func linkCurve(frame ui.Rect, link emulate.Link) []ui.Point {
	const pieces = 24
	a, b := placeOf(frame, link.A), placeOf(frame, link.B)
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

func drawPin(c *ui.Context, frame ui.Rect, p pin, own ui.Colour) (clicked bool) {
	at := placeOf(frame, p.site)
	name, detail := ui.Strong.Sized(12.5).Centred(), ui.Small.Sized(11).Centred()
	words := cmp.Or(p.note, p.who)
	if p.note != "" && p.who != "" {
		words += " · " + p.who
	}
	w, side := max(c.Width(city(p.site), name), c.Width(words, detail))+18, labelSides[p.site]
	label := ui.Around(at.Add(ui.Pt(side.X*w, side.Y*38)), w, 38)
	label.X = min(max(label.X, frame.X-30), frame.Right()+30-w)

	// The pin and its label are one button.
	area := ui.Around(at, 26, 26)
	if label.Contains(c.In.Pointer) {
		area = label
	}
	touch := c.Sense("site/"+p.site, area)
	fill, edge := palette.Fade(palette.Backdrop, 0.86), palette.Rule
	if touch.Hovered {
		fill = palette.Raised
	}
	if p.chosen {
		edge, detail.Colour = own, own
		c.Disc(at, 14, palette.Fade(own, 0.25))
		c.Disc(at, 8, palette.White)
		c.Disc(at, 6, own)
	} else {
		c.Disc(at, 6.5, palette.Backdrop)
		c.Disc(at, 4.5, palette.Ink)
	}
	c.Box(label, 8, fill)
	c.Border(label, 8, 1, edge)
	c.FocusRing(touch, label, 8)
	label = label.Inset(0, 4)
	c.Text(label.CutTop(16), city(p.site), name)
	c.Text(label, words, detail)
	return touch.Clicked
}
