package headset

import (
	"fmt"
	"image"
	"slices"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// A row of the panel is tall enough to point at with an unsteady hand, in pixels.
const rowHeight, gap, corner = 60, 8, 12

type tab struct {
	name  string
	paint func()
}

func (p *painter) tabs() []tab {
	tabs := []tab{{"World", p.worldTab}}
	if len(p.now.view.Settings) > 0 {
		tabs = append(tabs, tab{"Settings", p.settingsTab})
	}
	tabs = append(tabs, tab{"Players", p.playersTab}, tab{"Location", p.locationTab})
	if p.config.Voice != nil {
		tabs = append(tabs, tab{"Voice", p.voiceTab})
	}
	if !p.now.panel().Hidden().GetHideMetrics() {
		tabs = append(tabs, tab{"Metrics", p.metricsTab})
	}
	return append(tabs, tab{"Comfort", p.comfortTab}, tab{"Help", p.helpTab})
}

func (p *painter) paintPanel() {
	p.begin(panelArea)
	p.space = panelArea.Inset(4)
	p.box(p.space, 28, palette.Surface)
	side := cutLeft(&p.space, 228).Inset(14)
	p.box(side, 18, palette.Well)
	side, p.space = side.Inset(10), p.space.Inset(22)

	tabs := p.tabs()
	shown := max(slices.IndexFunc(tabs, func(t tab) bool { return t.name == p.now.tab }), 0)
	for i, t := range tabs {
		r, look := cutTop(&side, rowHeight+gap), body.in(palette.Muted)
		if i == shown {
			p.box(r.Inset(2), corner, palette.Raised)
			look = body.in(palette.Accent)
		}
		p.text(r.Inset(20), t.name, look)
		p.areas = append(p.areas, area{r, t.name, func() { p.panel.tab, p.panel.page = t.name, 0 }})
	}
	side.Min.Y = side.Max.Y - rowHeight
	p.button(side, "Close", false, func() { p.panel.open = false })
	tabs[shown].paint()
	p.send()
}

// heading starts a tab, with a note at its right.
func (p *painter) heading(text, note string) {
	r := cutTop(&p.space, 56)
	p.text(cutRight(&r, p.width(note, body)+gap), note, body.in(palette.Accent).righted())
	p.text(r, text, title)
	cutTop(&p.space, gap)
}

func (p *painter) paragraph(text string, s style, mostLines int) {
	lines := p.wrap(text, s, p.space.Dx(), mostLines)
	for _, line := range lines {
		p.text(cutTop(&p.space, s.leading()), line, s)
	}
	cutTop(&p.space, 2*gap*min(len(lines), 1))
}

func (p *painter) row() image.Rectangle {
	r := cutTop(&p.space, rowHeight)
	cutTop(&p.space, gap)
	return r
}

func (p *painter) button(r image.Rectangle, label string, chosen bool, press func()) {
	p.namedButton(r, label, label, chosen, press)
}

func (p *painter) namedButton(r image.Rectangle, name, label string, chosen bool, press func()) {
	fill, look := palette.Raised, body.centred()
	if chosen {
		fill, look = palette.Accent, look.in(palette.Well)
	}
	p.box(r, corner, fill)
	p.text(r.Inset(gap), label, look)
	p.areas = append(p.areas, area{r, name, press})
}

// segments shares a rectangle between buttons, of which one may be chosen.
func (p *painter) segments(r image.Rectangle, labels []string, chosen int, press func(int)) {
	width := (r.Dx()+gap)/len(labels) - gap
	for i, label := range labels {
		p.button(cutLeft(&r, width), label, i == chosen, func() { press(i) })
		cutLeft(&r, gap)
	}
}

// stepper is a value between a button for less and one for more.
func (p *painter) stepper(r image.Rectangle, name, value string, step func(direction int)) {
	p.namedButton(cutLeft(&r, rowHeight), name+" −", "−", false, func() { step(-1) })
	p.namedButton(cutRight(&r, rowHeight), name+" +", "+", false, func() { step(1) })
	p.text(r.Inset(gap/2), value, small.in(palette.Ink).centred())
}

// list fills the space with rows, and with buttons to turn the page if they do not all fit.
func (p *painter) list(count, height int, paint func(i int, r image.Rectangle)) {
	first, fit := 0, max(p.space.Dy()/height, 1)
	if count > fit {
		foot := p.space
		foot.Min.Y = foot.Max.Y - rowHeight
		fit = max((p.space.Dy()-rowHeight)/height, 1)
		pages := (count + fit - 1) / fit
		page := p.now.page % pages
		first = page * fit
		p.stepper(cutRight(&foot, 320), "Page", fmt.Sprintf("Page %d of %d", page+1, pages), func(direction int) {
			p.panel.page = (page + direction + pages) % pages
		})
	}
	for i := first; i < min(first+fit, count); i++ {
		paint(i, cutTop(&p.space, height))
	}
}
