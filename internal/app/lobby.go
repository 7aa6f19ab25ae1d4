package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/format/recording"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

const maxInvite = 2048

// lobby is the screen on which one chooses who to be and where to go.
type lobby struct {
	app *app
	ui  *ui.Context

	name, invite ui.Editor
	observe      bool
	// problem is a sentence on what last went wrong.
	problem string
	// dialogue, unless nil, draws what is open over the lobby.
	dialogue func()

	country country
	worlds  worlds
	survey  survey
	recent  recentRooms
	form    roomForm
	browser browser
}

func newLobby(a *app) *lobby {
	l := &lobby{app: a, ui: &a.ui, name: ui.Editor{Limit: settings.MaxName}, invite: ui.Editor{Limit: maxInvite}}
	l.form.delayMs, l.form.size = roomDelaysMs[0], roomSizes[0]
	l.name.Reset(cmp.Or(a.options.Name, a.settings.Name))
	l.worlds.load(a.settings.WorldFile)
	l.recent.dir, l.recent.hosted = a.dir, lastHosted(a.dir)
	var err error
	l.recent.rooms, err = settings.Rooms(a.dir)
	l.failed(err)
	l.ui.Focus(string(l.lead()))
	return l
}

// openDialogue covers the lobby until the user closes it, or draw says that it is done.
func (l *lobby) openDialogue(title string, w, h float32, focus string, draw func(in ui.Rect) (done bool)) {
	l.ui.Focus(focus)
	l.dialogue = func() {
		if in, closed := l.ui.Dialogue(title, w, h); draw(in) || closed {
			l.dialogue = nil
		}
	}
}

// failed shows an error, unless it is nil.
func (l *lobby) failed(err error) {
	if err != nil {
		l.problem = panel.Sentence(err)
	}
}

func (l *lobby) frame() {
	c, a := l.ui, l.app
	l.survey.update(a.ctx, c.In.Now, strings.TrimSpace(l.invite.Text()))
	if dropped := c.In.Dropped; len(dropped) > 0 && a.entering == nil {
		l.takeDropped(dropped[0])
	}
	c.Inert(l.dialogue != nil || a.entering != nil, func() {
		area := ui.Around(c.Bounds.Centre(), min(c.Bounds.W, 1500), min(c.Bounds.H, 860))
		area = area.Inset(min(36, 22+(area.W-ui.MinWidth)/20), min(32, 20+(area.H-ui.MinHeight)/10))
		spare := l.drawEntrance(area.CutLeft(min(360, area.W*0.34)))
		area.CutLeft(min(36, area.W/24))
		l.drawProblem(spare, &area)
		if l.survey.found != nil {
			rooms := area.CutBottom(min(58+32*float32(len(l.survey.found.rooms)), area.H*0.36))
			area.CutBottom(12)
			l.drawSites(area)
			l.drawRooms(rooms)
			return
		}
		if n := len(l.recent.rooms); n > 0 {
			l.drawRecent(area.Row(min(48+32*float32(n), area.H*0.27), 12))
		}
		worlds := area.CutBottom(128)
		area.CutBottom(12)
		l.drawMap(area)
		l.drawWorlds(worlds)
	})
	switch {
	case a.entering != nil:
		inside, closed := c.Dialogue("One moment", 420, 170)
		row := inside.CutTop(40)
		c.Spinner(row.CutLeft(28).Centre(), 11)
		c.Text(row.Inset(12, 0), a.doing, ui.Body)
		if bottom := inside.CutBottom(34); c.Button(bottom.CutRight(100), "Cancel", ui.Plain) || closed {
			a.abandon()
		}
	case l.dialogue != nil:
		l.dialogue()
	}
}

// takeDropped picks a world or plays a recording, and says where any other file goes.
func (l *lobby) takeDropped(path string) {
	l.dialogue, l.problem = nil, ""
	switch strings.ToLower(filepath.Ext(path)) {
	case ".toml":
		l.failed(l.pickOwnWorld(path))
	case recording.Extension:
		l.app.watch(path)
	default:
		l.failed(belongsInARoom(path))
	}
}

// drawEntrance draws the name and the ways into a room, and returns the space that is left over.
func (l *lobby) drawEntrance(in ui.Rect) ui.Rect {
	c, a := l.ui, l.app
	// Spare height goes between the parts.
	gap := min(30, 8+(in.H-556)/6)
	brand := in.Row(46, 0)
	drawLogo(c, brand.CutLeft(52).Centre(), 58)
	c.Text(brand.Inset(8, 0), "Tandem", ui.Title.Sized(32))
	c.Text(in.Row(24, gap+6), "One world, one instant, across a continent.", ui.Small.Sized(14))

	you := in.Row(62, 8)
	if a.chooser.drawButton(you.CutRight(116), palette.RGB(a.settings.Colour)) {
		l.openChooser()
	}
	you.CutRight(8)
	c.Text(you.Row(16, 6), "YOUR NAME AND COLOUR", ui.Caption)
	before := l.name.Text()
	c.Field("name", you, &l.name, a.settings.Name)
	if name := settings.CleanName(l.name.Text()); l.name.Text() != before && name != "" {
		a.settings.Name = name
	}
	l.drawColours(in.Row(32, gap+8), "colour/")

	l.drawWays(&in, gap+8)
	others := in.CutBottom(36)
	if c.Button(others.Column(0, 2, 8), "Play without a server", ui.Plain) {
		a.playAsPeer("")
	}
	if c.Button(others.Column(1, 2, 8), "Watch a recording…", ui.Plain) {
		l.browseRecordings()
	}
	in.CutBottom(6)
	in.CutTop(4)
	return in
}

// drawProblem puts its sentence under the ways in or, if it does not fit there, above the map.
func (l *lobby) drawProblem(spare ui.Rect, beside *ui.Rect) {
	words, colour := cmp.Or(l.problem, l.survey.problem), palette.Bad
	switch {
	case words == "" || l.dialogue != nil:
	case calloutHeight(l.ui, spare.W, words) <= spare.H:
		callout(l.ui, &spare, words, colour)
	default:
		callout(l.ui, beside, words, colour)
	}
}

func (l *lobby) drawColours(row ui.Rect, idPrefix string) {
	s := &l.app.settings
	var colours []ui.Colour
	for _, rgb := range settings.Colours {
		colours = append(colours, palette.RGB(rgb))
	}
	drawSwatches(l.ui, idPrefix, row, colours, slices.Index(settings.Colours[:], s.Colour), func(i int) { s.Colour = settings.Colours[i] })
}

func (l *lobby) try() {
	a := l.app
	world, site, player := l.world(), l.trySite(), a.player()
	a.warmUp(world)
	a.enter("Starting eight relays and their bots…", func(ctx context.Context, s *session) error { return s.try(ctx, world, site, player) })
}
