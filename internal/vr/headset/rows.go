package headset

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/view"
)

// A row of the panel is tall enough to point at with an unsteady hand, in pixels.
const rowHeight, gap, corner = 60, 8, 12

func (p *painter) paintPanel(tabs []tab) {
	p.begin(panelArea)
	space := panelArea.Inset(4)
	p.box(space, 28, palette.Surface)
	side := cutLeft(&space, 228).Inset(14)
	p.box(side, 18, palette.Well)
	side = side.Inset(10)
	p.button(cutBottom(&side, rowHeight), panel.Button{ID: "Close", Label: "Close", Press: p.closePanel})

	shown, height := max(slices.IndexFunc(tabs, func(t tab) bool { return t.name == p.now.tab }), 0), min(rowHeight+gap, side.Dy()/len(tabs))
	for i, t := range tabs {
		r, look := cutTop(&side, height), body.in(palette.Muted)
		if i == shown {
			p.box(r.Inset(2), corner, palette.Raised)
			look = body.in(palette.Accent)
		}
		p.text(r.Inset(20), t.name, look)
		p.areas = append(p.areas, area{r, t.name, func() { p.panel.tab, p.panel.page = t.name, 0 }})
	}
	p.paintRows(space.Inset(22), tabs[shown].rows)
	p.send()
}

// block is a part of a tab that is never split between pages.
type block struct {
	height int
	paint  func(image.Rectangle)
}

// paintRows fills a space with rows, and with buttons to turn the page if they do not all fit.
func (p *painter) paintRows(space image.Rectangle, rows []panel.Row) {
	var blocks []block
	for _, row := range rows {
		blocks = append(blocks, p.blocks(row, space.Dx())...)
	}
	pages, page := paginate(blocks, space.Dy()), 0
	if len(pages) > 1 {
		foot := cutBottom(&space, rowHeight)
		pages = paginate(blocks, space.Dy())
		page = p.now.page % len(pages)
		p.stepper(cutRight(&foot, 320), "Page", fmt.Sprintf("Page %d of %d", page+1, len(pages)), func(direction int) {
			p.panel.page = (page + direction + len(pages)) % len(pages)
		})
	}
	for _, b := range pages[page] {
		b.paint(cutTop(&space, b.height))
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
	case panel.Step:
		return []block{{40, func(r image.Rectangle) { p.step(r, row) }}}
	case spacer:
		return []block{{2 * gap, func(image.Rectangle) {}}}
	case panel.Field:
		return p.field(row, width)
	case control:
		return []block{{44, func(r image.Rectangle) {
			p.text(cutLeft(&r, 320), row[0], body.in(palette.Accent))
			p.text(r, row[1], body)
		}}}
	case panel.Buttons:
		return line(func(r image.Rectangle) {
			r = p.labelled(r, row.Label, 260)
			p.buttons(cutLeft(&r, min(r.Dx(), 260*len(row.List))), row.List...)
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
		return p.choice(row)
	case panel.Number:
		return line(func(r image.Rectangle) {
			p.stepper(p.labelled(r, row.Label, 480), row.Label, row.Text, func(direction int) { row.Set(row.Stepped(direction)) })
		})
	case panel.Meter:
		return []block{{44, func(r image.Rectangle) {
			r = p.labelled(r, row.Label, 640).Inset(12)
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
	p.text(r, label, body)
	return rest
}

// choice has a button for each option. Those with notes go two to a line.
func (p *painter) choice(row panel.Choice) (blocks []block) {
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
	if row.Notes == nil {
		return line(func(r image.Rectangle) { p.buttons(p.labelled(r, row.Label, 480), buttons...) })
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
	buttons := cutRight(&r, 280)
	p.buttons(cutRight(&buttons, 144*len(row.Buttons)-gap), row.Buttons...)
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
	if row.Muted {
		note += " · muted"
	}
	p.disc(mark, 11, row.Colour)
	p.text(cutRight(&r, p.width(note, small)+2*gap), note, small)
	p.text(r, row.Name, look)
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
	p.areas = append(p.areas, area{r, b.ID, b.Press})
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
