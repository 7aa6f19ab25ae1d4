package headset

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/typeface"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/scene/view"
)

// A row of the panel is tall enough to point at with an unsteady hand, in pixels.
const rowHeight, gap, corner = 60, 8, 12

// A page with room to spare is painted up to mostZoom tenths larger.
const mostZoom = 6

func (p *painter) paintPanel(tabs []tab) {
	p.begin(panelArea)
	space := panelArea.Inset(4)
	p.box(space, 28, palette.Surface)
	side := cutLeft(&space, 228).Inset(14)
	p.box(side, 18, palette.Well)
	side = side.Inset(10)
	shown := max(slices.IndexFunc(tabs, func(t tab) bool { return t.name == p.now.tab }), 0)
	listed := slices.DeleteFunc(slices.Clone(tabs), func(t tab) bool { return t.lab != tabs[shown].lab })
	if i := slices.IndexFunc(tabs, func(t tab) bool { return t.lab != tabs[shown].lab }); i >= 0 && tabs[i].lab {
		listed = append(listed, tab{name: "Lab", leadsTo: tabs[i].name})
	} else if i >= 0 {
		listed = slices.Insert(listed, 0, tab{name: "Back", leadsTo: tabs[i].name})
	}
	height := min(rowHeight+2*gap, side.Dy()/len(listed))
	for _, t := range listed {
		r, look := cutTop(&side, height), tabStyle
		if t.name == tabs[shown].name {
			p.box(r.Inset(2), corner, palette.Raised)
			look = look.in(palette.Accent)
		}
		p.text(r.Inset(gap).Add(image.Pt(gap, 0)), t.name, look)
		p.areas = append(p.areas, area{r, t.name, func() { p.panel.tab, p.panel.page = cmp.Or(t.leadsTo, t.name), 0 }})
	}
	space, rows := space.Inset(22), tabs[shown].rows
	var foot image.Rectangle
	// A keyboard needs all the height, and has its own way out.
	if !slices.ContainsFunc(rows, func(row panel.Row) bool { _, typed := row.(panel.Field); return typed }) {
		foot = cutBottom(&space, rowHeight)
		p.button(cutRight(&foot, 140), panel.Button{ID: "Close", Label: "Close", Press: p.closePanel})
		cutRight(&foot, gap)
		p.paintMicrophone(cutLeft(&foot, 250))
		cutLeft(&foot, gap)
	}
	p.paintRows(space, foot, rows)
	p.send()
}

// paintMicrophone says whether the player is muted, and changes that.
func (p *painter) paintMicrophone(r image.Rectangle) {
	v := p.config.Voice
	if v == nil {
		return
	}
	b, next := p.pages.MicrophoneButton(p.now.voice.Microphone(p.talkButton())), voice.Muted
	if p.now.voice.Mode == voice.Muted {
		b.Label, next = "Muted: unmute", voice.Open
	}
	fill := palette.Raised
	if b.Look == panel.Danger {
		fill = palette.Alert
	}
	p.box(r, corner, fill)
	p.text(r.Inset(gap), b.Label, body.in(cmp.Or(b.Colour, palette.Ink)).centred())
	p.areas = append(p.areas, area{r, b.ID, func() { v.SetMode(next) }})
}

// block is a part of a tab that is never split between pages.
type block struct {
	height int
	paint  func(image.Rectangle)
}

// paintRows fills a space with rows, as large as they fit on one page. If they never do, the foot gets buttons to turn the page.
func (p *painter) paintRows(space, foot image.Rectangle, rows []panel.Row) {
	paint := func(zoom int) (pages int) {
		defer p.magnify(space, 0)
		inside := p.magnify(space, zoom)
		var blocks []block
		for _, row := range rows {
			blocks = append(blocks, p.blocks(row, inside.Dx())...)
		}
		all := paginate(blocks, inside.Dy())
		for _, b := range all[p.now.page%len(all)] {
			b.paint(cutTop(&inside, b.height))
		}
		return len(all)
	}
	zoom, areas := mostZoom, p.areas
	for p.trying = true; zoom > 0; zoom -= 2 {
		if p.cramped = false; paint(zoom) == 1 && !p.cramped {
			break
		}
	}
	p.trying, p.areas = false, areas
	if pages := paint(zoom); pages > 1 && !foot.Empty() {
		page := p.now.page % pages
		p.stepper(foot, "Page", fmt.Sprintf("Page %d of %d", page+1, pages), func(direction int) { p.panel.page = (page + direction + pages) % pages })
	}
}

func paginate(blocks []block, height int) [][]block {
	pages, used := [][]block{nil}, 0
	for _, b := range blocks {
		if used += b.height; used > height {
			pages, used = append(pages, nil), b.height
		}
		pages[len(pages)-1] = append(pages[len(pages)-1], b)
	}
	return pages
}

// line is one block of the usual height, with a gap below it.
func line(paint func(r image.Rectangle)) []block {
	return []block{{rowHeight + gap, func(r image.Rectangle) { paint(cutTop(&r, rowHeight)) }}}
}

// blocks turns a row into the headset's widgets.
func (p *painter) blocks(row panel.Row, width int) []block {
	switch row := row.(type) {
	case panel.Heading:
		return append(line(func(r image.Rectangle) {
			p.text(cutRight(&r, p.width(row.Note, body)+gap), row.Note, body.in(palette.Accent).righted())
			p.text(r, row.Title, title)
		}), p.blocks(panel.Line{Text: row.Words, Colour: palette.Ink}, width)...)
	case panel.Line:
		lines := p.wrap(row.Text, small, width, 6)
		return []block{{len(lines)*small.leading() + 2*gap*min(len(lines), 1), func(r image.Rectangle) {
			for _, text := range lines {
				p.text(cutTop(&r, small.leading()), text, small.in(row.Colour))
			}
		}}}
	case panel.ChatLine:
		lines := p.wrap(row.Name+": "+row.Text, body, width-28, 8)
		return []block{{len(lines)*body.leading() + gap, func(r image.Rectangle) {
			p.disc(cutLeft(&r, 28).Min.Add(image.Pt(9, body.leading()/2)), 9, row.Colour)
			for _, text := range lines {
				p.text(cutTop(&r, body.leading()), text, body)
			}
		}}}
	case panel.Words:
		var lines []block
		for _, text := range p.wrap(string(row), body, width, len(row)) {
			lines = append(lines, block{body.leading(), func(r image.Rectangle) { p.text(r, text, body) }})
		}
		return append(lines, p.blocks(spacer{}, width)...)
	case panel.Step:
		return []block{{40, func(r image.Rectangle) { p.step(r, row) }}}
	case spacer:
		return []block{{2 * gap, func(image.Rectangle) {}}}
	case panel.Field:
		return p.field(row, width)
	case control:
		return []block{{39, func(r image.Rectangle) {
			p.text(cutLeft(&r, 320), row[0], body.in(palette.Accent))
			p.text(r, row[1], body)
		}}}
	case panel.Buttons:
		if row.Label == "" {
			return p.buttonLines(row.List, width)
		}
		return line(func(r image.Rectangle) {
			p.buttons(p.labelled(r, row.Label, 260), row.List...)
		})
	case panel.Person:
		return line(func(r image.Rectangle) { p.person(r, row) })
	case panel.Toggle:
		no, yes := panel.Button{ID: row.Label + "/No", Label: "No", Look: panel.Primary}, panel.Button{ID: row.Label + "/Yes", Label: "Yes"}
		no.Press, yes.Press = func() { row.Set(false) }, func() { row.Set(true) }
		if row.On {
			no.Look, yes.Look = panel.Plain, panel.Primary
		}
		return line(func(r image.Rectangle) { p.buttons(p.labelled(r, row.Label, 164), no, yes) })
	case panel.Choice:
		return p.choice(row, width)
	case panel.Number:
		return line(func(r image.Rectangle) {
			p.stepper(p.labelled(r, row.Label, width*13/20), row.Label, row.Text, func(direction int) { row.Set(row.Stepped(direction)) })
		})
	case panel.Meter:
		return []block{{44, func(r image.Rectangle) {
			r = p.labelled(r, row.Label, width-100).Inset(12)
			p.box(r, 10, palette.Well)
			p.box(cutLeft(&r, int(float32(r.Dx())*min(max(row.Level, 0), 1))), 10, row.Colour)
		}}}
	case panel.Figure:
		return []block{{52, func(r image.Rectangle) {
			p.plot(cutRight(&r, plotWidth), row.History, row.Top, row.Colour)
			p.text(p.labelled(r, row.Label, 220), row.Text, body)
		}}}
	case panel.Delays:
		return []block{{52, func(r image.Rectangle) {
			plot := cutRight(&r, plotWidth)
			p.plot(plot, row.Handle, row.Top, palette.Accent)
			p.plot(plot, row.Receive, row.Top, palette.Blue)
			p.text(cutRight(&r, 166), fmt.Sprintf("handle %.0f ms", row.Handle.Last()), small.in(palette.Accent))
			p.text(p.labelled(r, row.Name, 174), fmt.Sprintf("receive %.0f ms", row.Receive.Last()), small.in(palette.Blue))
		}}}
	}
	return nil
}

// labelled paints a label at the left of a row, and returns the part of some width at its right. With no label, that is all of it.
func (p *painter) labelled(r image.Rectangle, label string, width int) image.Rectangle {
	if label == "" {
		return r
	}
	rest := cutRight(&r, width)
	if p.width(label, body) <= r.Dx() {
		p.text(r, label, body)
		return rest
	}
	look := small.in(palette.Ink)
	lines := p.wrap(label, look, r.Dx()-gap, 3)
	p.cramped = p.cramped || len(lines) > 2
	for i, text := range lines {
		p.text(cutTop(&r, r.Dy()/(len(lines)-i)), text, look)
	}
	return rest
}

// buttonLines has as many buttons to a line as the longest label allows.
func (p *painter) buttonLines(buttons []panel.Button, width int) (blocks []block) {
	widest := 0
	for _, b := range buttons {
		widest = max(widest, p.width(b.Label, body)+3*gap)
	}
	for some := range slices.Chunk(buttons, max(1, (width+gap)/max(widest, 1))) {
		blocks = append(blocks, line(func(r image.Rectangle) { p.buttons(cutLeft(&r, min(r.Dx(), max(260, widest)*len(some))), some...) })...)
	}
	return blocks
}

// choice has a button for each option. Those with notes go two to a line.
func (p *painter) choice(row panel.Choice, width int) (blocks []block) {
	var buttons []panel.Button
	for i, option := range row.Options {
		b := panel.Button{ID: option, Label: option, Press: func() { row.Set(i) }}
		if i == row.Chosen {
			b.Look, b.Press = panel.Primary, func() {}
		}
		if row.Notes != nil {
			b.Label += "  ·  " + row.Notes[i]
		}
		buttons = append(buttons, b)
	}
	if row.Notes == nil && row.Label == "" {
		return p.buttonLines(buttons, width)
	}
	if row.Notes == nil {
		return line(func(r image.Rectangle) { p.buttons(p.labelled(r, row.Label, width*13/20), buttons...) })
	}
	for pair := range slices.Chunk(buttons, 2) {
		blocks = append(blocks, line(func(r image.Rectangle) { p.buttons(r, pair...) })...)
	}
	return blocks
}

func (p *painter) step(r image.Rectangle, row panel.Step) {
	look, mark := body, middle(cutLeft(&r, 32))
	cutLeft(&r, 12)
	switch row.Mark {
	case view.Finished:
		look = look.in(palette.Muted)
		p.disc(mark, 15, palette.Accent)
		p.tick(mark, palette.Well)
	case view.Current:
		look = look.in(palette.Warn)
		p.disc(mark, 15, palette.Warn)
		p.disc(mark, 7, palette.Well)
	case view.Waiting:
		p.disc(mark, 15, palette.Raised)
	case view.Unmarked:
		p.disc(mark, 11, row.Colour)
	}
	p.text(cutRight(&r, min(p.width(row.Value, small), r.Dx()/2)+gap), row.Value, small.righted())
	p.text(r, row.Text, look)
}

func (p *painter) person(r image.Rectangle, row panel.Person) {
	each := 144
	for _, b := range row.Buttons {
		each = max(each, p.width(b.Label, body)+4*gap)
	}
	buttons := cutRight(&r, max(280, each*len(row.Buttons)-gap))
	p.buttons(cutRight(&buttons, each*len(row.Buttons)-gap), row.Buttons...)
	mark, look, note := middle(cutLeft(&r, 36)).Sub(image.Pt(4, 0)), body, row.Site
	switch {
	case row.Away || row.Visitor:
		look = look.in(palette.Muted)
	case row.Speaking:
		p.disc(mark, 16, palette.Accent)
	}
	if row.ID == p.pages.Me {
		note += " · you"
	}
	if row.HandRaised {
		look, note = look.in(palette.Warn), note+" · hand up"
	}
	if row.Presenting {
		note += " · presenter"
	}
	if row.Muted {
		note += " · muted"
	}
	note = strings.TrimPrefix(note, " · ")
	p.disc(mark, 11, row.Colour)
	p.text(cutRight(&r, p.width(note, small)+2*gap), note, small)
	p.text(r, typeface.Isolate(row.Name), look)
}

// A plot has a bar of barWidth pixels for each sample.
const barWidth, plotWidth = 3, barWidth * panel.SeriesLength

func (p *painter) plot(r image.Rectangle, history panel.Series, top float64, colour color.NRGBA) {
	for _, value := range slices.Backward(history) {
		bar := cutRight(&r, barWidth)
		cutBottom(&bar, gap)
		p.box(cutBottom(&bar, 2+int(float64(bar.Dy()-gap)*min(max(value/max(top, 1e-9), 0), 1))), 0, colour)
	}
}

func (p *painter) button(r image.Rectangle, b panel.Button) {
	fill, look := palette.Raised, body.centred()
	switch b.Look {
	case panel.Primary:
		fill, look = palette.Accent, look.in(palette.Well)
	case panel.Danger:
		look = look.in(palette.Bad)
	}
	p.box(r, corner, fill)
	p.text(r.Inset(gap), b.Label, look)
	p.areas = append(p.areas, area{p.placed(r), b.ID, b.Press})
}

// buttons shares a rectangle between some.
func (p *painter) buttons(r image.Rectangle, buttons ...panel.Button) {
	for i, b := range buttons {
		p.button(cutLeft(&r, (r.Dx()+gap)/(len(buttons)-i)-gap), b)
		cutLeft(&r, gap)
	}
}

// stepper is a value between a button for less and one for more.
func (p *painter) stepper(r image.Rectangle, name, value string, step func(direction int)) {
	p.button(cutLeft(&r, rowHeight), panel.Button{ID: name + " −", Label: "−", Press: func() { step(-1) }})
	p.button(cutRight(&r, rowHeight), panel.Button{ID: name + " +", Label: "+", Press: func() { step(1) }})
	p.text(r.Inset(gap/2), value, small.in(palette.Ink).centred())
}
