package app

import (
	"fmt"
	"math"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/model"
	"github.com/tandem-vr/tandem/scene/view"
)

// The widths of the panels down each side of the window.
const (
	margin      = 14
	leftColumn  = 292
	rightColumn = 176
	plotsColumn = 268
)

// hud is all that is drawn over the world while no menu covers it.
type hud struct {
	parts
	tuning tuning

	minimap *ebiten.Image
	metrics panel.Metrics
	// panels are the sides that the last frame filled, where no label is drawn.
	panels [2]ui.Rect
}

func (h *hud) draw() {
	c := h.ui
	if h.split.on() {
		h.drawSplit()
		return
	}
	h.drawLabels()
	h.drawFlash()
	if h.play.page != noPage {
		return
	}
	h.drawGoals()
	h.drawCrosshair()
	h.tour.drawCountdown()

	area := c.Bounds.Inset(margin, margin)
	h.drawHints(area.CutBottom(32))
	area.CutBottom(8)
	if h.can.seek {
		h.drawTimeline(area.CutBottom(52))
		area.CutBottom(8)
	}
	left := area.CutLeft(leftColumn)
	width, plots := float32(rightColumn), h.app.settings.Plots && h.hasPlots()
	if plots {
		width = plotsColumn
	}
	right := area.CutRight(width)

	h.drawPills(&left)
	left.H = 40 + c.Scroll("left", left, func(inside *ui.Rect) {
		h.tour.draw(inside)
		h.drawCards(inside)
	})
	right.H = c.Scroll("right", right, func(inside *ui.Rect) {
		if plots {
			h.drawPlots(inside)
			return
		}
		if h.play.eye.mode != above {
			h.drawMinimap(inside.Row(width, 8))
		}
		h.drawRoster(inside)
	})
	h.panels = [...]ui.Rect{{X: left.X, Y: margin, W: left.W, H: left.H}, right}
	h.drawChat(area.Inset(10, 0))
	h.drawNotices(area.Inset(10, 0))
}

// drawPills says how the connection is and who is recording at the top of an area, and how the microphone is at its bottom.
func (h *hud) drawPills(area *ui.Rect) {
	if h.kind != replayed {
		h.drawStatus(area.Row(32, 8))
		h.recording.drawRecorders(area)
	}
	h.speech.drawMicrophone(area)
}

func (h *hud) drawStatus(row ui.Rect) {
	c, s := h.ui, &h.status
	place, light := city(s.Site), palette.Accent
	if !h.can.act {
		place = "Watching"
	} else if h.kind == amongPeers {
		place = "No server"
	}
	switch {
	case !s.Connected || s.Problem != "":
		light = palette.Bad
	case h.pages.Late():
		light = palette.Warn
	}
	numbers := fmt.Sprintf("delay %.0f ms · ping %.0f ms", panel.Millis(s.Delay), max(1, panel.Millis(s.Ping)))
	if !model.Named(s.Model).Delayed() {
		numbers = fmt.Sprintf("ping %.0f ms", max(1, panel.Millis(s.Ping)))
	}
	if h.pages.Hidden().GetHideMetrics() {
		numbers = ""
	}
	c.Box(row, 16, palette.Glass)
	c.Disc(row.CutLeft(28).Centre().Add(ui.Pt(3, 0)), 4, light)
	row.CutRight(14)
	row.CutRight(c.Text(row, numbers, ui.Small.Righted()) + 6)
	c.Text(row, place, ui.Strong.Sized(13))
}

// hint is a key and what it does.
type hint struct{ key, does string }

func (h *hud) hints() []hint {
	walk := h.either(desk.WalkKeys(), "Left stick")
	ending := []hint{h.hint(desk.Help, "Help"), h.hint(desk.Menu, "Menu")}
	var list []hint
	switch {
	case h.play.chat.open:
		return []hint{{"Enter", "Send"}, {"Esc", "Cancel"}}
	case h.play.state.Headset:
		return []hint{{"Headset", "This is what it sees"}, h.hint(desk.Menu, "Menu")}
	case h.kind == replayed:
		list = h.replayHints()
	case h.play.pointing:
		list = []hint{h.hint(desk.Pointer, "Back to playing"), {h.either("Arrows", "Pad"), "Move about the panels"}}
		if !h.app.gamepad && h.play.eye.mode != above {
			list[0].key = "Click"
		}
	case !h.can.act:
		list = []hint{{walk, "Fly"}, h.hint(desk.Run, "Faster"), h.hint(desk.Plots, "Plots")}
	case h.play.crank.thing != 0:
		list = []hint{{h.either("Wheel", "RB"), "Turn it"}, {h.either("Mouse", "Right stick"), "Or circle its hub"}, h.hint(desk.PutDown, "Let go")}
	case h.play.holding():
		list = []hint{{h.either("Wheel", "LB RB"), "Nearer, farther"}, h.hint(desk.PutDown, "Let go"), h.hint(desk.RightHand, "Throw (hold for harder)")}
	case h.view.Regions:
		list = []hint{
			h.hint(desk.RightHand, "Attract"), {h.either("Right-click", "LT"), "Repel"}, {h.either("Wheel", "LB RB"), "Resize"},
			{h.either("Mouse", "Right stick"), "Move region"}, h.hint(desk.Camera, "View"),
		}
	case h.me.Rides != 0:
		list = []hint{{walk, "Ride"}, h.hint(desk.RightHand, "Get off"), h.hint(desk.Camera, "View")}
	case h.view.Shooting:
		list = []hint{h.hint(desk.RightHand, "Shoot"), {walk, "Walk"}, h.hint(desk.Run, "Run"), h.hint(desk.Camera, "View")}
	default:
		list = []hint{{walk, "Walk"}, h.hint(desk.WalkThere, "Walk there"), h.hint(desk.Rumble, "Rumble"), h.hint(desk.Camera, "View")}
		if h.hasPlots() {
			list = append(list, h.hint(desk.Plots, "Plots"))
		}
	}
	return append(list, ending...)
}

func (h *hud) drawHints(row ui.Rect) {
	h.drawHintBar(row.Centre(), h.hints(), ui.Small.In(palette.Ink))
}

func (h *hud) drawHintBar(centre ui.Point, hints []hint, style ui.Style) {
	const gap, between = 7, 16
	c, width := h.ui, float32(0)
	for _, one := range hints {
		if one.key != "" {
			width += c.KeycapWidth(one.key) + gap + c.Width(one.does, style) + between
		}
	}
	bar := ui.Around(centre, width+2, 32)
	c.Box(bar, 10, palette.Fade(palette.Glass, 0.85))
	bar.CutLeft(6)
	for _, one := range hints {
		if one.key != "" {
			c.Keycap(&bar, one.key)
			bar.CutLeft(gap)
			bar.CutLeft(c.Text(bar, one.does, style) + between)
		}
	}
}

func (h *hud) drawCrosshair() {
	if !h.can.act || h.play.eye.mode == above || h.play.state.Headset {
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
	if t := progress(h.now, h.play.effects.felt, time.Second/4); t < 1 {
		c.Ring(centre, 10+14*t, 2, palette.Fade(palette.White, 1-t))
	}
	if charge := h.play.body.Charge(); charge > 0 {
		c.Ring(centre, 18, 6, shade)
		c.Arc(centre, 18, -math.Pi/2, (2*charge-0.5)*math.Pi, 4, palette.Mix(palette.Accent, palette.Warn, charge))
	}
	if goal, found := h.play.goalIn(view.Right); found && goal.Kind == view.Turn {
		c.Ring(centre, 26, 6, shade)
		c.Arc(centre, 26, -math.Pi/2, (2*goal.Progress-0.5)*math.Pi, 4, palette.Warn)
	}
	thing := h.view.Thing(h.play.state.Hands[view.Right].Target)
	if (thing == nil || h.play.holding()) && !h.play.pointing && h.play.aimsBeyondReach() {
		h.drawHintBar(centre.Add(ui.Pt(0, 70)), []hint{{h.either(desk.WalkKeys(), "Left stick"), "Walk nearer"}}, ui.Strong)
	}
	if thing == nil || h.play.pointing || h.play.holding() || thing.ID == h.me.Rides {
		return
	}
	radius := float32(16)
	if at, ahead := h.play.project(thing.Position); ahead > 0 {
		edge, _ := h.play.project(thing.Position.Add(h.play.camera.Rotation.Rotate(up).Mul(thing.Radius)))
		radius = min(max(edge.Sub(at).Len()+7, radius), 90)
		for i := range 4 {
			from := (float32(i) + 0.22) * math.Pi / 2
			c.Arc(at, radius, from, from+0.88, 2.5, palette.White)
		}
	}
	h.drawHintBar(centre.Add(ui.Pt(0, 2*min(radius, 50)+30)), []hint{h.hint(desk.RightHand, h.pages.Offer(thing))}, ui.Strong)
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
			card := ui.Around(ui.Pt(c.Bounds.Centre().X, c.Bounds.Bottom()-margin-70), min(380, c.Bounds.W-2*margin), 56)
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
		h.drawHints(area.CutBottom(32))
		left := ui.Rect{X: area.X, Y: area.Y, W: leftColumn, H: area.H}
		h.drawPills(&left)
		// This leaves room for the panes' captions.
		area.CutBottom(72)
		h.drawChat(area.Inset(leftColumn, 0))
		h.drawNotices(area.Inset(leftColumn, 0))
	}
}
