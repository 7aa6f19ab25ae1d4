package app

import (
	"cmp"
	"slices"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// page is what covers the room: a page of the menu, or the help.
type page uint8

const (
	noPage page = iota
	helpOverlay
	addPage
	questionPage
	playersPage
	lookPage
	itemsPage
	invitePage
	voicePage
	headsetPage
	recordPage
	controlsPage
	optionsPage
	// The pages from here on lie one level down.
	labPage
	metricsPage
	linksPage
	splitPage
	studyPage
)

// menu draws the pages. Some are another part's own.
type menu struct {
	*hud
	inviting inviting
}

// tab leads to a page. One with no draw leads to the other level.
type tab struct {
	page    page
	name    string
	draw    func(*ui.Rect)
	offered bool
}

// tabs are those of the level that the open page is on.
func (m *menu) tabs() []tab {
	offered := func(tabs ...tab) []tab { return slices.DeleteFunc(tabs, func(t tab) bool { return !t.offered }) }
	lab := offered(
		tab{labPage, "Lab", m.lab.drawLab, m.status.Host},
		tab{metricsPage, "Metrics", m.drawMetrics, m.hasPlots()},
		tab{linksPage, "Links", m.lab.links.draw, m.can.cutLinks},
		tab{splitPage, "Split screen", m.split.drawPage, m.hasPlots() && m.can.act},
		tab{studyPage, "Experiment", m.lab.drawStudy, m.status.Host && m.can.act},
	)
	if m.play.page >= labPage && len(lab) > 0 {
		return append([]tab{{page: playersPage, name: "Back"}}, lab...)
	}
	tabs := offered(
		tab{playersPage, "Players", m.drawPlayers, true},
		tab{lookPage, panel.LookTitle, m.drawLook, m.can.act},
		tab{itemsPage, "Items", m.files.drawItems, true},
		tab{invitePage, "Invite", m.inviting.draw, m.can.invite},
		tab{voicePage, "Voice", m.speech.drawVoice, m.can.listen},
		tab{headsetPage, "Connect a headset", m.drawHeadset, m.can.invite},
		tab{recordPage, "Record", m.recording.drawRecord, m.can.record},
		tab{controlsPage, "Controls", func(in *ui.Rect) { m.drawControls(in, 1) }, true},
		tab{optionsPage, "Options", m.drawOptions, true},
	)
	if len(lab) > 0 {
		tabs = append(tabs, tab{page: lab[0].page, name: "Lab"})
	}
	return tabs
}

func (m *menu) draw() {
	c := m.ui
	switch m.play.page {
	case noPage, questionPage:
		return
	case addPage:
		m.files.drawPicker()
		return
	case helpOverlay:
		inside, closed := c.Dialogue("Controls", 900, 576)
		m.drawControls(&inside, 2)
		if closed {
			m.play.page = noPage
		}
		return
	}
	inside, closed := c.Dialogue(m.stage.Title, 860, 576)
	side := inside.CutLeft(164)
	c.Box(ui.Rect{X: side.Right() + 18, Y: side.Y, W: 1, H: side.H}, 0, palette.Rule)
	inside.CutLeft(38)

	closed = c.Button(side.Row(38, 10), "Resume", ui.Primary) || closed
	shown, tabs := m.play.page, m.tabs()
	draw := m.drawPlayers
	for _, t := range tabs {
		row, look := side.Row(31, 1), ui.Quiet
		if t.page == shown && t.draw != nil {
			look, draw = ui.Plain, t.draw
		}
		touch, ink := c.Key(t.name, row, look)
		switch row = row.Inset(12, 0); {
		case t.draw != nil:
		case t.page < labPage:
			c.Icon(ui.IconLeft, row.CutLeft(16).Centre().Sub(ui.Pt(5, 0)), 10, ink)
		default:
			c.Icon(ui.IconRight, row.CutRight(10).Centre(), 10, ink)
		}
		if c.Text(row, t.name, ui.Strong.In(ink)); touch.Clicked {
			m.play.page = t.page
		}
	}
	if c.Button(side.CutBottom(34), "Quit Tandem", ui.Quiet) {
		m.app.exit(toDesktop)
	}
	side.CutBottom(4)
	leave := cmp.Or(map[kind]string{hosted: "Stop hosting", replayed: "Back to the lobby"}[m.kind], "Leave the room")
	if c.Button(side.CutBottom(34), leave, ui.Danger) {
		m.app.exit(toLobby)
	}
	c.Scroll("page"+string('0'+rune(shown)), inside, draw)
	if closed {
		m.play.page = noPage
	}
	if m.play.page == noPage {
		m.play.pointing = m.can.seek
	}
}

func (m *menu) drawPlayers(in *ui.Rect) {
	m.drawRows(in, slices.Concat(m.pages.Host(), m.pages.People(), m.pages.Location(m.siteNames(), func(site string) {
		m.app.move(site)
		m.play.page = noPage
	}))...)
}

func (m *menu) drawMetrics(in *ui.Rect) {
	section(m.ui, in, "Metrics", m.pages.Totals().Text)
	m.ui.Toggle(in.Row(34, 10), "Live plots of the connection, over the world", &m.app.settings.Plots)
	m.drawSmallRows(in, m.metrics.Connection(m.pages.Room))
}

// section starts a part of a page.
func section(c *ui.Context, in *ui.Rect, title, words string) {
	c.Text(in.Row(24, 2), title, ui.Heading)
	if words != "" {
		c.Paragraph(in, words, ui.Small.Sized(13))
	}
	in.CutTop(10)
}

// labelled cuts a row off a form, and returns the part of it beside the label.
func labelled(c *ui.Context, in *ui.Rect, label string) ui.Rect {
	row := in.Row(36, 8)
	c.Text(row.CutLeft(150), label, ui.Body)
	return row
}

var calloutStyle = ui.Body.Sized(13)

func calloutHeight(c *ui.Context, width float32, words string) float32 {
	return c.Height(words, width-50, calloutStyle) + 18
}

// callout is a sentence that must be noticed. With no words, it takes no room.
func callout(c *ui.Context, in *ui.Rect, words string, colour ui.Colour) {
	if words == "" {
		return
	}
	box := in.Row(calloutHeight(c, in.W, words), 8)
	c.Box(box, 9, palette.Mix(palette.Surface, colour, 0.14))
	icon := ui.IconWarning
	if colour == palette.Accent {
		icon = ui.IconTick
	}
	c.Icon(icon, ui.Pt(box.CutLeft(38).X+20, box.Y+18), 14, colour)
	box.CutRight(12)
	box.CutTop(9)
	c.Paragraph(&box, words, calloutStyle)
}

func (m *menu) drawOptions(in *ui.Rect) {
	c, s := m.ui, &m.app.settings
	section(c, in, "View", "")
	if mode := int(m.play.Eye); c.Segments("view", in.Row(36, 8), m.play.eyeModes(), &mode) {
		m.play.setEye(desk.Eye(mode))
	}
	c.Toggle(in.Row(34, 18), "Full screen (F11)", &s.Fullscreen)
	section(c, in, "Looking about", "")
	c.Slider("sensitivity", labelled(c, in, "Speed"), &s.Sensitivity, ui.Range{Min: settings.MinSensitivity, Max: settings.MaxSensitivity, Step: 0.1})
	c.Toggle(in.Row(34, 18), "Swap up and down", &s.InvertLook)
	section(c, in, "Sound", "")
	c.Slider("volume", labelled(c, in, "Effects"), &s.Volume, ui.Range{Max: 1, Step: 0.05})
	if m.tour.offered() {
		in.CutTop(10)
		if row := in.Row(36, 0); c.Button(row.CutLeft(220), "Show the first steps again", ui.Plain) {
			m.tour.begin(m.now)
			m.play.page = noPage
		}
	}
}
