package app

import (
	"cmp"
	"slices"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// page is what covers the room: a page of the menu, or the help.
type page uint8

const (
	noPage page = iota
	helpOverlay
	addPage
	playersPage
	itemsPage
	invitePage
	voicePage
	headsetPage
	recordPage
	labPage
	linksPage
	splitPage
	studyPage
	controlsPage
	optionsPage
)

// menu draws the pages. Some are another part's own.
type menu struct {
	parts
	inviting inviting
}

func (m *menu) draw() {
	c := m.ui
	switch m.play.page {
	case noPage:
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
	shown, draw := m.play.page, m.drawPlayers
	for _, p := range [...]struct {
		page    page
		name    string
		draw    func(*ui.Rect)
		offered bool
	}{
		{playersPage, "Players", m.drawPlayers, true},
		{itemsPage, "Items", m.files.drawItems, true},
		{invitePage, "Invite", m.inviting.draw, m.can.invite},
		{voicePage, "Voice", m.speech.drawVoice, m.can.listen},
		{headsetPage, "Connect a headset", m.drawHeadset, m.can.invite},
		{recordPage, "Record", m.recording.drawRecord, m.can.record},
		{labPage, "Lab", m.lab.drawLab, m.status.Host},
		{linksPage, "Links", m.lab.links.draw, m.can.cutLinks},
		{splitPage, "Split screen", m.split.drawPage, m.hasPlots() && m.can.act},
		{studyPage, "Experiment", m.lab.drawStudy, m.status.Host && m.can.act},
		{controlsPage, "Controls", func(in *ui.Rect) { m.drawControls(in, 1) }, true},
		{optionsPage, "Options", m.drawOptions, true},
	} {
		if !p.offered {
			continue
		}
		row, look := side.Row(29, 1), ui.Quiet
		if p.page == shown {
			look, draw = ui.Plain, p.draw
		}
		touch, ink := c.Key(p.name, row, look)
		c.Text(row.Inset(12, 0), p.name, ui.Strong.In(ink))
		if touch.Clicked {
			m.play.page = p.page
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
	if m.hasPlots() {
		c.Toggle(in.Row(34, 2), "Live plots of the connection", &s.Plots)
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
