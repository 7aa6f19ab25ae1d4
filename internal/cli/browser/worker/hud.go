package worker

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/cli/browser/dom"
	"github.com/tandem-vr/tandem/internal/cli/browser/picture"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	maxRoster, maxMapThings = 10, 64
	// The map is mapPixels wide, as in style.css, and shows at most mapMetres.
	mapPixels, mapMetres = 162, 56
)

// paintHUD fills all that lies over the world.
func (v *visit) paintHUD(now time.Time) {
	plots := v.plots && v.hasPlots()
	link, shown := v.pages.Connection(), v.pages.Panels(now.Sub(v.entered), plots)
	v.fill("pills",
		dom.If(shown.Link, dom.E("p.pill.link", dom.E("i.dot"), dom.Text("b", city(v.status.Site)), dom.Text("span.note", link.Text)).In(link.Colour)),
		dom.If(v.pages.Recorders() != "", dom.E("p.pill", dom.E("i.dot"), dom.Text("span", v.pages.Recorders())).In(palette.Bad).With("role", "status")))
	// What the player has asked for comes first. What follows their aim comes last, so that it moves nothing.
	chosen, aimed := v.player.Card(v.pages.Room), []panel.Row(nil)
	if !v.player.Tools.Open() {
		chosen, aimed = nil, chosen
	}
	v.fill("cards", v.card("item.chosen", chosen), v.card("item.transfers", v.transfers.Rows()),
		dom.If(shown.Board, v.card("board", v.pages.Board(), v.pages.Commands())),
		v.card("gauges", v.metrics.Gauges(v.pages.Room)), v.card("settings", v.pages.Settings()), v.card("item.aimed", aimed))
	v.paintBar()
	if plots {
		v.fill("map")
		v.fill("roster", v.card("plots", v.metrics.Connection(v.pages.Room)), v.card("plots", v.metrics.Delays(v.pages.Room)))
	} else {
		v.fill("map", v.minimap(shown.Map)...)
		v.fill("roster", v.roster(shown.Roster))
	}

	var notices, chat []dom.Node
	for _, line := range v.notices.All(now, v.pages.Room) {
		notices = append(notices, dom.E("p.notice", dom.E("i.dot"), dom.Text("span", line.Text)).In(line.Colour).Key(line.Text))
	}
	v.fill("notices", notices...)
	for i, line := range v.chat.Lines {
		selector := "p.line"
		if !v.chat.Fresh(now, i) {
			selector += ".old"
		}
		chat = append(chat, dom.E(selector, dom.Text("bdi.who", line.Name), dom.Text("bdi", line.Text)).In(line.Colour).Key(strconv.Itoa(line.Number)))
	}
	v.fill("log", chat...)
	v.fill("tools", v.painter.Button(".tool", "menu", func() { v.tab = playersTab }, dom.Icon("menu"), dom.Text("span", "Menu"), dom.Text("kbd", desk.Menu.Name(v.player.Gamepad))).With("aria-label", "Menu"))
	v.fill("hints", v.hints()...)
	v.fill("touch", v.touchButtons()...)
}

// paintBar paints the toolbar, and whatever is open above it.
func (v *visit) paintBar() {
	p := &v.painter
	tools, options := v.player.Bar()
	buttons, underPen := v.toolbar.Buttons(v.pages, v.microphone(), tools)
	title, rows := v.toolbar.Card(v.pages)
	v.fill("bar", p.Bar(buttons)...)
	v.fill("options", p.Bar(append(underPen, options...))...)
	v.fill("opened", dom.If(title != "", p.On(dom.E("section", p.Rows(rows...)...).With("aria-label", title), "bar/close", func(string) { v.toolbar.Close() })))
	v.fill("reach", dom.If(v.screen.Captured, hint(v.player.Hint(desk.Pointer, "Use the toolbar"))))
	v.fill("badge", p.Bar(v.toolbar.Badge())...)
}

func (v *visit) hasPlots() bool { return !v.pages.Hidden().GetHideMetrics() }

func (v *visit) card(class string, parts ...[]panel.Row) dom.Node {
	rows := slices.Concat(parts...)
	return dom.If(len(rows) > 0, dom.E("section.card."+class, v.painter.Rows(rows...)...).Key(class))
}

func (v *visit) roster(players []view.Player) dom.Node {
	var rows []panel.Row
	for _, person := range v.pages.Persons(players[:min(len(players), maxRoster)]) {
		rows = append(rows, person)
	}
	if more := len(players) - maxRoster; more > 0 {
		rows = append(rows, panel.Line{Text: fmt.Sprint("and ", more, " more"), Colour: palette.Muted})
	}
	if watching := len(v.status.Observers); watching > 0 {
		rows = append(rows, panel.Line{Text: panel.Count(watching, "observer"), Colour: palette.Muted})
	}
	return v.card("players", rows)
}

// minimap has the player as near its middle as the edges of the stage allow. The page paints its canvas.
func (v *visit) minimap(shown bool) []dom.Node {
	p := &v.player
	if !shown || p.Eye == desk.Above || v.screen.Size[0] < wideScreen {
		return nil
	}
	centre, metres := picture.Square(p.Stage)
	scale := mapPixels / min(metres, mapMetres)
	onStage := func(point mgl32.Vec3) mgl32.Vec2 {
		return mgl32.Vec2{point[0] - centre[0] + metres/2, point[2] - centre[1] + metres/2}.Mul(scale)
	}
	corner := onStage(p.Me.Position)
	for axis := range corner {
		corner[axis] = -mgl32.Clamp(corner[axis]-mapPixels/2, 0, metres*scale-mapPixels)
	}
	pin := func(class string, point mgl32.Vec3) dom.Node {
		pixel := onStage(point).Add(corner)
		inside := mgl32.Vec2{mgl32.Clamp(pixel[0], 5, mapPixels-5), mgl32.Clamp(pixel[1], 5, mapPixels-5)}
		return dom.If(class != "thing" || pixel == inside, at(dom.E("i.pin."+class), inside).Key(class))
	}
	nodes := []dom.Node{at(dom.E("canvas").With("width", "384").With("height", "384"), corner).Number("--size", metres*scale)}
	for _, thing := range v.view.Things[:min(len(v.view.Things), maxMapThings)] {
		nodes = append(nodes, pin("thing", thing.Position))
	}
	for _, goal := range p.Goals() {
		nodes = append(nodes, pin("goal", p.GoalPlace(goal)))
	}
	for i := range v.view.Players {
		nodes = append(nodes, pin("player", v.view.Players[i].Position).In(v.view.Players[i].Colour))
	}
	return append(nodes, pin("gaze", p.Me.Position).Number("--angle", -pilot.Yaw(p.State.Rig.Head.Rotation)), pin("me", p.Me.Position).In(p.Me.Colour))
}

func (v *visit) microphone() panel.Microphone {
	m := v.voice.State().Microphone(desk.Talk.Name(v.player.Gamepad))
	if m.Problem, m.MuteButton = cmp.Or(v.deaf, m.Problem), desk.Mute.Name(false); v.screen.Touch {
		m.TalkButton, m.MuteButton = "Talk", ""
	}
	return m
}

func hint(h desk.Hint) dom.Node {
	return dom.If(h.Key != "", dom.E("span.hint", dom.Text("kbd", h.Key), dom.Text("span", h.Does)))
}

func (v *visit) hints() (nodes []dom.Node) {
	p := &v.player
	hints, help := p.Hints(v.hasPlots()), p.Hint(desk.Help, "Help")
	switch {
	case v.toolbar.Open():
		return nil
	case p.FreesMouse():
	case !v.screen.Captured && p.Eye != desk.Above && !p.Gamepad:
		hints = []desk.Hint{{Key: "Click", Does: "Look about with the mouse"}, {Key: desk.WalkKeys(), Does: "Walk"}, help}
		if v.pages.Meeting() {
			hints = p.Unread(hints, float32(tickPeriod.Seconds()))
		}
	case v.pages.Meeting():
		hints = p.MeetingHints(float32(tickPeriod.Seconds()))
	default:
		hints = append(hints, help)
	}
	for _, h := range hints {
		nodes = append(nodes, hint(h))
	}
	return nodes
}

func (v *visit) touchButtons() (nodes []dom.Node) {
	buttons := v.player.TouchButtons()
	if v.voice.State().Mode == voice.PushToTalk {
		buttons = append(buttons, desk.TouchButton{Action: desk.Talk, Label: "Talk"})
	}
	for _, b := range buttons {
		nodes = append(nodes, dom.Text("button", b.Label).With("type", "button").With("data-control", b.Action.Key()))
	}
	return nodes
}

func at(n dom.Node, pixel mgl32.Vec2) dom.Node {
	return n.Number("--x", pixel[0]).Number("--y", pixel[1])
}

// marks are what is fixed to places in one picture: name tags, the way to each goal, and the crosshair.
func (v *visit) marks() (nodes []dom.Node) {
	p, size := &v.player, v.screen.Size
	var taken []image.Rectangle
	for _, label := range p.Labels(size) {
		// Only the page knows how wide the text is, so this is a guess, by which to leave out a label that a nearer one would hide.
		x, y, half := int(label.At[0]), int(label.At[1]), 14+4*utf8.RuneCountInString(label.Text+label.Site)
		box := image.Rect(x-half, y-10, x+half, y+10)
		if slices.ContainsFunc(taken, box.Overlaps) {
			continue
		}
		selector, mark := "p.tag", dom.E("i.dot")
		if taken = append(taken, box); !label.Near {
			selector += ".far"
		}
		if label.Speaking {
			mark = dom.Icon("speaker")
		}
		tag := dom.E(selector, mark, dom.Text("bdi", label.Text), dom.Text("span.site", label.Site)).In(label.Colour).Number("--opacity", label.Opacity)
		nodes = append(nodes, at(tag, label.At).Key(label.Text))
	}
	for _, goal := range p.Goals() {
		if tip, way, inSight := p.Arrow(p.GoalPlace(goal), size); !inSight {
			nodes = append(nodes, at(dom.E("i.arrow"), tip).Number("--angle", float32(math.Atan2(float64(way[1]), float64(way[0])))).Key("arrow"))
		}
	}
	if flash := p.Flash(); flash.A > 0 {
		nodes = append(nodes, dom.E("i.flash").In(flash).Key("flash"))
	}
	if p.Crosshair() {
		nodes = append(nodes, v.crosshair(size.Mul(0.5))...)
	}
	return nodes
}

func (v *visit) crosshair(centre mgl32.Vec2) []dom.Node {
	p := &v.player
	ring := func(class string, radius, share float32) dom.Node {
		return at(dom.E("i.ring."+class), centre).Number("--radius", radius).Number("--share", share).Key(class)
	}
	goal, turning := p.GoalIn(view.Right)
	charge, ripple := p.Body.Charge(), p.Ripple()
	nodes := []dom.Node{
		at(dom.E("i.crosshair"), centre).Key("crosshair"),
		dom.If(v.view.Shooting, at(dom.E("i.sights"), centre).Key("sights")),
		dom.If(ripple < 1, ring("ripple", 10+14*ripple, 1-ripple)),
		dom.If(charge > 0, ring("charge", 20, charge).In(palette.Mix(palette.Accent, palette.Warn, charge))),
		dom.If(turning && goal.Kind == view.Turn, ring("turn", 28, goal.Progress).In(palette.Warn)),
	}
	prompt, thing := p.Prompt()
	below := float32(70)
	if thing != nil {
		pixel, radius, shown := p.Ring(thing, v.screen.Size)
		nodes = append(nodes, dom.If(shown, at(dom.E("i.target"), pixel).Number("--radius", radius).Key("target")))
		below = 2*min(radius, 50) + 30
	} else if prompt.Key == "" {
		return nodes
	}
	return append(nodes, at(dom.E("p.prompt", hint(prompt)), centre.Add(mgl32.Vec2{0, below})).Key("prompt"))
}
