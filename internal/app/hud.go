package app

import (
	"fmt"
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/view"
)

// The widths of the panels down each side of the window.
const (
	margin      = 14
	leftColumn  = 292
	rightColumn = 176
	plotsColumn = 268
	chatColumn  = 340
)

// hud is all that is drawn over the world while no menu covers it.
type hud struct {
	parts
	tuning tuning

	minimap *ebiten.Image
	metrics panel.Metrics
	// unfolded: the player has asked for the world's settings, which cover much of the view.
	unfolded bool
	shown    panel.Panels
	// toolbarWidth is as of the last frame.
	toolbarWidth float32
	// field is the text of a note that is being written.
	field *ui.Editor
	// panels are the sides that the last frame filled, where no label is drawn.
	panels [2]ui.Rect
}

func (h *hud) draw() {
	c := h.ui
	if !h.play.Tools.Writing() {
		h.field = nil
	}
	if h.split.on() {
		h.drawSplit()
		return
	}
	h.drawLabels()
	h.drawFlash()
	if h.play.page != noPage {
		return
	}
	if h.play.Facing() {
		h.drawFlat()
		return
	}
	h.drawGoals()
	h.drawCrosshair()
	h.tour.drawCountdown()

	area, plots := c.Bounds.Inset(margin, margin), h.app.settings.Plots && h.hasPlots()
	h.shown = h.pages.Panels(h.now.Sub(h.entered), plots)
	if h.can.seek {
		h.drawTimeline(area.CutBottom(52))
		area.CutBottom(8)
	}
	bottom, width := area, float32(rightColumn)
	if plots {
		width = plotsColumn
	}
	area.CutBottom(toolbarHeight + 8)
	left, right := area.CutLeft(leftColumn), area.CutRight(width)

	h.drawPills(&left)
	h.drawMenuButton(right.Row(32, 8))
	top := left.Y - margin
	left.H = top + c.Scroll("left", left, func(inside *ui.Rect) {
		// What the player has asked for comes first. What follows their aim comes last, so that it moves nothing.
		card := h.play.Card(h.pages.Room)
		if h.play.Tools.Open() {
			h.drawItemCard(inside, card)
			card = nil
		}
		h.drawItemCard(inside, h.files.transfers.Rows())
		h.tour.draw(inside)
		h.drawCards(inside)
		h.drawItemCard(inside, card)
	})
	right.H = c.Scroll("right", right, func(inside *ui.Rect) {
		if plots {
			h.drawPlots(inside)
			return
		}
		if h.shown.Map && h.play.Eye != desk.Above {
			h.drawMinimap(inside.Row(width, 8))
		}
		h.drawRoster(inside)
	})
	h.panels = [...]ui.Rect{{X: left.X, Y: margin, W: left.W, H: left.H}, right}
	h.drawNotices(area.Inset(10, 0))
	h.drawBottom(bottom)
}

// drawBottom draws the toolbar with the hints above it, and the chat in the corner.
func (h *hud) drawBottom(area ui.Rect) {
	if h.play.captures() {
		hint := []desk.Hint{h.play.Hint(desk.Pointer, "Use the toolbar")}
		h.drawHintBar(ui.Pt(area.Centre().X+h.toolbarWidth/2+84, area.Bottom()-toolbarHeight/2), hint, ui.Small.In(palette.Ink))
	}
	h.drawBar(&area)
	// A flat item leaves no room above the toolbar.
	at := ui.Pt(area.Centre().X, area.Bottom()-16)
	if h.play.Facing() {
		at = ui.Pt(area.X+leftColumn/2-30, h.ui.Bounds.Bottom()-margin-toolbarHeight/2)
	}
	if !h.play.toolbar.Open() {
		h.drawHintBar(at, h.hints(), ui.Small.In(palette.Ink))
	}
	area.CutBottom(38)
	h.drawChat(area.CutRight(chatColumn))
	h.drawOpened(ui.Rect{X: area.X, Y: area.Y, W: area.W, H: area.H + 38})
}

// drawFlat leaves all but the bottom of the window to the board or slide that the player faces.
func (h *hud) drawFlat() {
	area := h.ui.Bounds.Inset(margin, margin)
	left := ui.Rect{X: area.X, Y: area.Y, W: leftColumn, H: area.H}
	h.recording.drawRecorders(&left)
	h.drawItemCard(&left, h.play.Card(h.pages.Room))
	h.drawItemCard(&left, h.files.transfers.Rows())
	h.panels = [2]ui.Rect{}
	h.drawNotices(area.Inset(leftColumn, 0))
	h.drawBottom(area)
}

// drawPills says how the connection is and who is recording, at the top of an area.
func (h *hud) drawPills(area *ui.Rect) {
	if h.kind == replayed {
		return
	}
	if h.shown.Link || !h.can.act {
		h.drawStatus(area.Row(32, 8))
	}
	h.recording.drawRecorders(area)
}

// drawMenuButton draws it at the right of a row.
func (h *hud) drawMenuButton(row ui.Rect) {
	c, key := h.ui, desk.Menu.Name(h.app.gamepad)
	r := row.CutRight(c.KeycapWidth(key) + 62)
	c.Box(r, 9, palette.Glass)
	if touch, _ := c.Key("menu", r, ui.Quiet); touch.Clicked {
		h.play.open(playersPage)
	}
	r.CutLeft(6)
	c.Keycap(&r, key)
	c.Text(r, "Menu", ui.Strong.Sized(13).Centred())
}

func (h *hud) drawStatus(row ui.Rect) {
	c, s := h.ui, &h.status
	place := city(s.Site)
	if !h.can.act {
		place = "Watching"
	} else if h.kind == amongPeers {
		place = "No server"
	}
	link := h.pages.Connection()
	c.Box(row, 16, palette.Glass)
	c.Disc(row.CutLeft(28).Centre().Add(ui.Pt(3, 0)), 4, link.Colour)
	row.CutRight(14)
	row.CutRight(c.Text(row, link.Text, ui.Small.Righted()) + 6)
	c.Text(row, place, ui.Strong.Sized(13))
}

func (h *hud) hints() (list []desk.Hint) {
	switch {
	case h.play.chat.open:
		return []desk.Hint{{Key: "Enter", Does: "Send"}, {Key: "Esc", Does: "Cancel"}}
	case h.play.Facing(), h.play.Tools.Open() && !h.play.pointing:
		return h.play.Hints(false)
	case h.play.State.Headset:
		return []desk.Hint{{Key: "Headset", Does: "This is what it sees"}}
	case h.kind == replayed:
		list = h.replayHints()
	case h.play.pointing:
		list = []desk.Hint{h.play.Hint(desk.Pointer, "Back to playing"), {Key: h.play.Either("Arrows", "Pad"), Does: "Move about the panels"}}
		if !h.app.gamepad && h.play.Eye != desk.Above {
			list[0].Key = "Click"
		}
		if h.pages.Meeting() {
			return h.play.Unread(list, h.elapsed)
		}
	case h.pages.Meeting():
		return h.play.MeetingHints(h.elapsed)
	default:
		list = h.play.Hints(h.hasPlots())
	}
	return append(list, h.play.Hint(desk.Help, "Help"))
}

func (h *hud) drawHintBar(centre ui.Point, hints []desk.Hint, style ui.Style) {
	const gap, between = 7, 16
	c, width := h.ui, float32(0)
	for _, one := range hints {
		if one.Key != "" {
			width += c.KeycapWidth(one.Key) + gap + c.Width(one.Does, style) + between
		}
	}
	if width == 0 {
		return
	}
	bar := ui.Around(centre, width+2, 32)
	c.Box(bar, 10, palette.Fade(palette.Glass, 0.85))
	bar.CutLeft(6)
	for _, one := range hints {
		if one.Key != "" {
			c.Keycap(&bar, one.Key)
			bar.CutLeft(gap)
			bar.CutLeft(c.Text(bar, one.Does, style) + between)
		}
	}
}

func (h *hud) drawCrosshair() {
	if !h.can.act || !h.play.Crosshair() || h.play.State.Headset {
		return
	}
	c, centre := h.ui, h.ui.Bounds.Centre()
	shade := palette.Fade(palette.Black, 0.35)
	c.Disc(centre, 3.6, shade)
	c.Disc(centre, 2.3, palette.White)
	if h.view.Shooting {
		for i := range 4 {
			way := ui.Polar(1, float32(i)*math.Pi/2)
			c.Line(4, shade, centre.Add(way.Mul(7)), centre.Add(way.Mul(16)))
			c.Line(2, palette.White, centre.Add(way.Mul(8)), centre.Add(way.Mul(15)))
		}
	}
	if t := h.play.Ripple(); t < 1 {
		c.Ring(centre, 10+14*t, 2, palette.Fade(palette.White, 1-t))
	}
	if charge := h.play.Body.Charge(); charge > 0 {
		c.Ring(centre, 18, 6, shade)
		c.Arc(centre, 18, -math.Pi/2, (2*charge-0.5)*math.Pi, 4, palette.Mix(palette.Accent, palette.Warn, charge))
	}
	if goal, found := h.play.GoalIn(view.Right); found && goal.Kind == view.Turn {
		c.Ring(centre, 26, 6, shade)
		c.Arc(centre, 26, -math.Pi/2, (2*goal.Progress-0.5)*math.Pi, 4, palette.Warn)
	}
	prompt, thing := h.play.Prompt()
	if prompt.Key == "" || h.play.pointing {
		return
	}
	below := float32(70)
	if thing != nil {
		at, radius, shown := h.play.Ring(thing, sizeOf(c.Bounds))
		for i := 0; shown && i < 4; i++ {
			from := (float32(i) + 0.22) * math.Pi / 2
			c.Arc(h.play.inPane(at), radius, from, from+0.88, 2.5, palette.White)
		}
		below = 2*min(radius, 50) + 30
	}
	h.drawHintBar(centre.Add(ui.Pt(0, below)), []desk.Hint{prompt}, ui.Strong)
}

func (h *hud) drawFlash() {
	if colour := h.play.Flash(); colour.A > 0 {
		h.ui.Vignette(h.ui.Bounds.H/8, colour)
	}
}

// drawSplit takes the place of the panels.
func (h *hud) drawSplit() {
	c, twin := h.ui, h.split.twin.Bots()[0]
	c.Box(ui.Around(c.Bounds.Centre(), 4, c.Bounds.H), 0, palette.Backdrop)
	for i, pane := range [...]struct {
		title, other string
		colour       ui.Colour
	}{
		{"What you see in " + city(h.status.Site), twin.Name + " is", h.me.Colour},
		{"What " + twin.Name + " sees in " + city(twin.Site), "You are", twin.Colour},
	} {
		h.split.inPane(i, func() {
			h.drawLabels()
			if h.play.page != noPage {
				return
			}
			if i == 0 {
				h.drawCrosshair()
			}
			words, ink := pane.other+" shown in the true place", palette.Accent
			if off := h.split.comparison.off[i]; off >= ghostGap {
				words, ink = fmt.Sprintf("%s shown %.2f m from the true place (the ghost)", pane.other, off), palette.Warn
			}
			card := ui.Around(ui.Pt(c.Bounds.Centre().X, c.Bounds.Bottom()-margin-130), min(380, c.Bounds.W-2*margin), 56)
			c.Box(card, 12, palette.Glass)
			card = card.Inset(14, 7)
			c.Disc(card.CutLeft(22).Centre().Sub(ui.Pt(4, 0)), 6, pane.colour)
			c.Text(card.Row(22, 0), pane.title, ui.Strong)
			c.Text(card, words, ui.Small.In(ink))
		})
	}
	h.drawFlash()
	if h.play.page == noPage {
		area := c.Bounds.Inset(margin, margin)
		left := ui.Rect{X: area.X, Y: area.Y, W: leftColumn, H: area.H}
		h.shown.Link = true
		h.drawPills(&left)
		h.drawMenuButton(ui.Rect{X: area.X, Y: area.Y, W: area.W, H: 32})
		h.drawItemCard(&left, h.play.Card(h.pages.Room))
		h.drawItemCard(&left, h.files.transfers.Rows())
		h.drawNotices(area.Inset(leftColumn, 0))
		h.drawBottom(area)
	}
}
