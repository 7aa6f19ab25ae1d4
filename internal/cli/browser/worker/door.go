package worker

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tandem-vr/tandem/internal/cli/browser/dom"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// peekPeriod is how often a guest at the door is told who is inside.
	peekPeriod = 3 * time.Second
	// maxFaces is how many of those are named.
	maxFaces = 12
)

// colourNames are those of settings.Colours, for screen readers.
var colourNames = [len(settings.Colours)]string{"Red", "Orange", "Yellow", "Green", "Teal", "Sky blue", "Blue", "Purple", "Pink", "White"}

// door is what a guest knows before they enter.
type door struct {
	room           *client.Room
	title, summary string
	// peekAt is when to ask again.
	peekAt time.Time
	doing  status
	// refusal is why the last try failed, and unlisted why the room cannot be seen now.
	refusal, unlisted string
}

// peek asks the relay about the room.
func (g *guest) peek() {
	link := g.link
	g.door.peekAt = time.Now().Add(time.Hour)
	go func() {
		rooms, err := client.Lobby{Machine: g.Machine}.Rooms(g.ctx, link)
		g.then(func() {
			d := &g.door
			if d.peekAt, d.unlisted = time.Now().Add(peekPeriod), ""; err != nil {
				d.unlisted = explain(err)
				// A wrong key does not come right, so it is not tried again and again.
				if reason(err) == "wrong-key" {
					d.peekAt = d.peekAt.Add(time.Hour)
				}
			} else if i := slices.IndexFunc(rooms, func(r client.Room) bool { return r.Name == client.RoomName(link) }); i >= 0 {
				g.describe(&rooms[i])
			}
		})
	}()
}

func (g *guest) describe(room *client.Room) {
	d := &g.door
	if d.room == nil || d.room.World != room.World {
		d.title, d.summary = room.World, ""
		if slices.Contains(scene.Builtin(), room.World) {
			if world, err := scene.Load(room.World); err == nil {
				d.title, d.summary = world.Title(), world.Summary()
				go func() { _, _ = g.stageOf(world) }() // Entering meets any failure again.
			}
		}
	}
	d.room = room
}

func (g *guest) paintDoor(now time.Time) {
	d, p := &g.door, &g.painter
	if d.room != nil {
		g.fill("preview", g.preview()...)
	}
	if g.stopJoining != nil {
		g.fill("choices", p.Button("", "cancel", g.abandon, dom.Text("span", "Cancel")))
		g.show(d.doing)
		return
	}
	if now.After(d.peekAt) && !g.moved {
		g.peek()
	}
	var swatches []dom.Node
	for i, colour := range settings.Colours {
		swatch := p.Button(".swatch", "colour/"+colourNames[i], func() { g.kept.Colour = colour }).In(palette.RGB(colour))
		swatches = append(swatches, swatch.With("aria-label", colourNames[i]).With("aria-pressed", strconv.FormatBool(colour == g.kept.Colour)))
	}
	colours := dom.E("div.swatches", swatches...).With("role", "group").With("aria-label", "Colour")
	g.fill("choices", g.chooser.atDoor(p, palette.RGB(g.kept.Colour), colours), g.microphoneCheck())
	g.show(status{phase: "door", problem: cmp.Or(d.refusal, d.unlisted, g.deaf)})
}

func (g *guest) preview() []dom.Node {
	d := &g.door
	title, summary := d.title, d.summary
	if d.room.Name != "main" {
		title, summary = d.room.Name, d.title+". "+d.summary
	}
	who := "Nobody is here yet."
	if d.room.Taken > 0 {
		who = fmt.Sprintf("%s here now:", panel.Count(d.room.Taken, "player"))
	}
	var faces []dom.Node
	for _, player := range d.room.Players[:min(len(d.room.Players), maxFaces)] {
		faces = append(faces, dom.E("li", g.painter.Name(&view.Player{Name: player.Name, Colour: player.Colour})))
	}
	if more := len(d.room.Players) - maxFaces; more > 0 {
		faces = append(faces, dom.Text("li", fmt.Sprint("and ", more, " more")))
	}
	if watching := len(d.room.Observers); watching > 0 {
		faces = append(faces, dom.Text("li", panel.Count(watching, "observer")))
	}
	return []dom.Node{dom.Text("h1", title), dom.Text("p.summary", summary), dom.Text("p.note", who), dom.If(faces != nil, dom.E("ul.faces", faces...))}
}

func (g *guest) microphoneCheck() dom.Node {
	state := g.voice.State()
	label, words, icon := "Check the microphone", "You will enter muted.", "muted"
	var level dom.Node
	if state.Mode != voice.Muted {
		label, words, icon = "Mute", "Speak, and the bar moves. The room will hear you.", "microphone"
		if level = g.painter.Rows(panel.Meter{Label: "Level", Level: state.Level, Colour: palette.Accent})[0]; state.Mode == voice.PushToTalk {
			words = "Speak, and the bar moves. The room will hear you while you push to talk."
		}
	}
	return dom.E("div.check", g.painter.Button("", "mute", g.toggleMute, dom.Icon(icon), dom.Text("span", label)), level, dom.Text("p.note", words).Key("words"))
}
