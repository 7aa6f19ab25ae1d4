package app

import (
	"fmt"
	"math"
	"strings"
	"time"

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

func (r *room) drawHUD() {
	c := r.ui
	if r.split.on() {
		r.drawSplit()
		return
	}
	r.drawLabels()
	r.drawFlash()
	if r.page != noPage {
		return
	}
	r.drawGoals()
	r.drawCrosshair()
	r.drawCountdown()

	area := c.Bounds.Inset(margin, margin)
	r.drawHints(area.CutBottom(32))
	area.CutBottom(8)
	if r.replay != nil {
		r.drawTimeline(area.CutBottom(52))
		area.CutBottom(8)
	}
	left := area.CutLeft(leftColumn)
	width, plots := float32(rightColumn), r.app.settings.Plots && r.hasPlots()
	if plots {
		width = plotsColumn
	}
	right := area.CutRight(width)

	if r.replay == nil {
		r.drawStatus(left.Row(32, 8))
		r.drawRecorders(&left)
	}
	r.drawMicrophone(&left)
	left.H = 40 + c.Scroll("left", left, func(inside *ui.Rect) {
		r.drawTour(inside)
		r.drawBoard(inside)
		r.drawTuning(inside)
	})
	right.H = c.Scroll("right", right, func(inside *ui.Rect) {
		if plots {
			r.drawPlots(inside)
			return
		}
		if r.eye.mode != above {
			r.drawMinimap(inside.Row(width, 8))
		}
		r.drawRoster(inside)
	})
	r.panels = [...]ui.Rect{{X: left.X, Y: margin, W: left.W, H: left.H}, right}
	r.drawChat(area.Inset(10, 0))
	r.drawNotices(area.Inset(10, 0))
}

func (r *room) drawStatus(row ui.Rect) {
	c, s := r.ui, &r.status
	place, light := city(s.Site), palette.Accent
	if r.pilot == nil {
		place = "Watching"
	} else if r.peer != nil {
		place = "No server"
	}
	switch {
	case !s.Connected || s.Problem != "":
		light = palette.Bad
	case r.panel().Late():
		light = palette.Warn
	}
	numbers := fmt.Sprintf("delay %.0f ms · ping %.0f ms", panel.Millis(s.Delay), max(1, panel.Millis(s.Ping)))
	if !model.Named(s.Model).Delayed() {
		numbers = fmt.Sprintf("ping %.0f ms", max(1, panel.Millis(s.Ping)))
	}
	if r.panel().Hidden().GetHideMetrics() {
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

func (r *room) hint(action desk.Action, does string) hint {
	return hint{action.Name(r.app.gamepad), does}
}

// either names the mouse's or keyboard's control, or the gamepad's.
func (r *room) either(keyboard, gamepad string) string {
	if r.app.gamepad {
		return gamepad
	}
	return keyboard
}

func (r *room) hints() []hint {
	walk := r.either(desk.WalkKeys(), "Left stick")
	ending := []hint{r.hint(desk.Help, "Help"), r.hint(desk.Menu, "Menu")}
	var list []hint
	switch {
	case r.chat.open:
		return []hint{{"Enter", "Send"}, {"Esc", "Cancel"}}
	case r.state.Headset:
		return []hint{{"Headset", "This is what it sees"}, r.hint(desk.Menu, "Menu")}
	case r.replay != nil:
		list = r.replayHints()
	case r.pointing:
		list = []hint{r.hint(desk.Pointer, "Back to playing"), {r.either("Arrows", "Pad"), "Move about the panels"}}
		if !r.app.gamepad && r.eye.mode != above {
			list[0].key = "Click"
		}
	case r.pilot == nil:
		list = []hint{{walk, "Fly"}, r.hint(desk.Run, "Faster"), r.hint(desk.Plots, "Plots")}
	case r.crank.thing != 0:
		list = []hint{{r.either("Wheel", "RB"), "Turn it"}, {r.either("Mouse", "Right stick"), "Or circle its hub"}, r.hint(desk.PutDown, "Let go")}
	case r.holding():
		list = []hint{{r.either("Wheel", "LB RB"), "Nearer, farther"}, r.hint(desk.PutDown, "Let go"), r.hint(desk.RightHand, "Throw (hold for harder)")}
	case r.view.Regions:
		list = []hint{
			r.hint(desk.RightHand, "Attract"), {r.either("Right-click", "LT"), "Repel"}, {r.either("Wheel", "LB RB"), "Resize"},
			{r.either("Mouse", "Right stick"), "Move region"}, r.hint(desk.Camera, "View"),
		}
	case r.me.Rides != 0:
		list = []hint{{walk, "Ride"}, r.hint(desk.RightHand, "Get off"), r.hint(desk.Camera, "View")}
	case r.view.Shooting:
		list = []hint{r.hint(desk.RightHand, "Shoot"), {walk, "Walk"}, r.hint(desk.Run, "Run"), r.hint(desk.Camera, "View")}
	default:
		list = []hint{{walk, "Walk"}, r.hint(desk.WalkThere, "Walk there"), r.hint(desk.Rumble, "Rumble"), r.hint(desk.Camera, "View")}
		if r.hasPlots() {
			list = append(list, r.hint(desk.Plots, "Plots"))
		}
	}
	return append(list, ending...)
}

func (r *room) holding() bool {
	return r.state.Hands[view.Left].Held != 0 || r.state.Hands[view.Right].Held != 0
}

func (r *room) drawHints(row ui.Rect) {
	r.drawHintBar(row.Centre(), r.hints(), ui.Small.In(palette.Ink))
}

func (r *room) drawHintBar(centre ui.Point, hints []hint, style ui.Style) {
	const gap, between = 7, 16
	c, width := r.ui, float32(0)
	for _, h := range hints {
		if h.key != "" {
			width += c.KeycapWidth(h.key) + gap + c.Width(h.does, style) + between
		}
	}
	bar := ui.Around(centre, width+2, 32)
	c.Box(bar, 10, palette.Fade(palette.Glass, 0.85))
	bar.CutLeft(6)
	for _, h := range hints {
		if h.key != "" {
			c.Keycap(&bar, h.key)
			bar.CutLeft(gap)
			bar.CutLeft(c.Text(bar, h.does, style) + between)
		}
	}
}

func (r *room) drawCrosshair() {
	if r.pilot == nil || r.eye.mode == above || r.state.Headset {
		return
	}
	c, centre := r.ui, r.ui.Bounds.Centre()
	shade := palette.Fade(palette.Black, 0.35)
	c.Disc(centre, 3.6, shade)
	c.Disc(centre, 2.3, palette.White)
	if r.view.Shooting {
		for i := range 4 {
			way := ui.Polar(1, float32(i)*math.Pi/2)
			c.Line(4, shade, centre.Add(way.Mul(7)), centre.Add(way.Mul(16)))
			c.Line(2, palette.White, centre.Add(way.Mul(8)), centre.Add(way.Mul(15)))
		}
	}
	if t := progress(r.now, r.effects.felt, time.Second/4); t < 1 {
		c.Ring(centre, 10+14*t, 2, palette.Fade(palette.White, 1-t))
	}
	if charge := r.body.Charge(); charge > 0 {
		c.Ring(centre, 18, 6, shade)
		c.Arc(centre, 18, -math.Pi/2, (2*charge-0.5)*math.Pi, 4, palette.Mix(palette.Accent, palette.Warn, charge))
	}
	if goal, found := r.goalIn(view.Right); found && goal.Kind == view.Turn {
		c.Ring(centre, 26, 6, shade)
		c.Arc(centre, 26, -math.Pi/2, (2*goal.Progress-0.5)*math.Pi, 4, palette.Warn)
	}
	thing := r.view.Thing(r.state.Hands[view.Right].Target)
	if (thing == nil || r.holding()) && !r.pointing && r.aimsBeyondReach() {
		r.drawHintBar(centre.Add(ui.Pt(0, 70)), []hint{{r.either(desk.WalkKeys(), "Left stick"), "Walk nearer"}}, ui.Strong)
	}
	if thing == nil || r.pointing || r.holding() || thing.ID == r.me.Rides {
		return
	}
	radius := float32(16)
	if at, ahead := r.project(thing.Position); ahead > 0 {
		edge, _ := r.project(thing.Position.Add(r.camera.Rotation.Rotate(up).Mul(thing.Radius)))
		radius = min(max(edge.Sub(at).Len()+7, radius), 90)
		for i := range 4 {
			from := (float32(i) + 0.22) * math.Pi / 2
			c.Arc(at, radius, from, from+0.88, 2.5, palette.White)
		}
	}
	r.drawHintBar(centre.Add(ui.Pt(0, 2*min(radius, 50)+30)), []hint{r.hint(desk.RightHand, r.offer(thing))}, ui.Strong)
}

// offer says what grabbing a thing would do.
func (r *room) offer(thing *view.Thing) string {
	text := thing.Hint
	if text == "" {
		text = "Grab"
	}
	if thing.Title != "" {
		text += ": " + thing.Title
	}
	var holders []string
	for _, id := range thing.Holders {
		holders = append(holders, r.panel().Player(id).Name)
	}
	if len(holders) > 0 {
		text += " (with " + strings.Join(holders, " and ") + ")"
	}
	return text
}
