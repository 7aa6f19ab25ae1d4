package app

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene"
)

// ownWorld is the setting's value for the user's own world file.
const ownWorld = "file"

// firstHosted is what Host offers to someone who has never hosted.
const firstHosted = "studio"

type worldCard struct{ name, title, summary string }

// inSentence names the world after another word.
func (w worldCard) inSentence() string {
	if w.name == ownWorld {
		return "your own world"
	}
	return strings.Replace(w.title, "The ", "the ", 1)
}

// worlds are those on offer: the built-in ones, and then the user's own.
type worlds struct {
	cards []worldCard
	// picked is true once the user has chosen a card in this lobby.
	picked bool
}

func (w *worlds) load(file string) {
	w.cards = nil
	for _, name := range scene.Builtin() {
		if world, err := scene.Load(name); err == nil {
			w.cards = append(w.cards, worldCard{name, world.Title(), world.Summary()})
		}
	}
	w.cards = append(w.cards, worldCard{ownWorld, "Your own…", cmp.Or(file, "A world from a TOML file of yours.")})
}

func (l *lobby) browseWorlds() {
	s := &l.app.settings
	l.browse(filepath.Dir(s.WorldFile), browser{
		title: "Your own world", words: "Choose a world's TOML file. Whoever joins gets it, and its meshes, from the relay.", extensions: []string{".toml"},
		open: l.pickOwnWorld,
	})
	if s.WorldFile != "" {
		l.browser.path.SetText(s.WorldFile)
	}
}

func (l *lobby) pickOwnWorld(path string) error {
	if _, err := scene.Load(path); err != nil {
		return err
	}
	l.app.settings.World, l.app.settings.WorldFile, l.worlds.picked = ownWorld, path, true
	l.worlds.load(path)
	return nil
}

// cardOf finds the card of a setting's value, or else the first.
func (l *lobby) cardOf(world string) int {
	if world == ownWorld && l.app.settings.WorldFile == "" {
		return 0
	}
	return max(0, slices.IndexFunc(l.worlds.cards, func(w worldCard) bool { return w.name == world }))
}

// world is the chosen world's name or file.
func (l *lobby) world() string { return l.nameOrFile(l.app.settings.World) }

// worldToHost is the setting's value that Host offers: the card just picked, or else the world that the user's room has.
func (l *lobby) worldToHost() string {
	s := &l.app.settings
	// A room from before HostWorld was kept has the chosen card's world.
	if older := s.HostWorld == "" && !l.recent.hosted.IsZero(); l.worlds.picked || older {
		return s.World
	}
	return cmp.Or(s.HostWorld, firstHosted)
}

func (l *lobby) nameOrFile(world string) string {
	if name := l.worlds.cards[l.cardOf(world)].name; name != ownWorld {
		return name
	}
	return l.app.settings.WorldFile
}

// drawWorlds highlights the world that Host opens. Until one is picked, Try it may open another, so each is marked.
func (l *lobby) drawWorlds(area ui.Rect) {
	c, cards, chosen, tried := l.ui, l.worlds.cards, l.cardOf(l.worldToHost()), l.cardOf(l.app.settings.World)
	row, told := area.Row(96, 8), chosen
	for i, card := range cards {
		cell := row.Column(i, len(cards), 8)
		touch := c.Sense("world/"+card.name, cell)
		fill, ink := palette.Surface, palette.Muted
		if touch.Hovered {
			fill, ink, told = palette.Mix(palette.Surface, palette.Raised, 0.6), palette.Ink, i
		}
		c.Panel(cell, fill)
		if i == chosen {
			ink = palette.Ink
			c.Border(cell, 14, 2, palette.Accent)
		}
		c.FocusRing(touch, cell, 14)
		drawEmblem(c, card.name, ui.Pt(cell.Centre().X, cell.Y+44), 21)
		if opens := map[[2]bool]string{{true, true}: "HOST · TRY IT", {true, false}: "HOST", {false, true}: "TRY IT"}[[2]bool{i == chosen, i == tried}]; opens != "" {
			c.Text(ui.Rect{X: cell.X, Y: cell.Y + 5, W: cell.W, H: 14}, opens, ui.Caption.Sized(9.5).In(palette.Accent).Centred())
		}
		c.Text(cell.CutBottom(32).Inset(5, 0), card.title, ui.Strong.Sized(13).In(ink).Centred())
		switch {
		case touch.Clicked && card.name == ownWorld:
			l.browseWorlds()
		case touch.Clicked:
			l.app.settings.World, l.worlds.picked = card.name, true
		}
	}
	c.Text(area, cards[told].summary, ui.Small.Sized(13).Centred())
}

// drawEmblem draws a world's small picture, on a square from -1 to 1.
func drawEmblem(c *ui.Context, world string, centre ui.Point, unit float32) {
	at := func(x, y float32) ui.Point { return centre.Add(ui.Pt(x, y).Mul(unit)) }
	disc := func(x, y, radius float32, colour ui.Colour) { c.Disc(at(x, y), radius*unit, colour) }
	box := func(x, y, w, h float32, colour ui.Colour) { c.Box(ui.Around(at(x, y), w*unit, h*unit), 2, colour) }
	green, steel := palette.RGB(0x5CC46A), palette.RGB(0xB4C2D9)
	switch world {
	case "park":
		box(0, 0.85, 2.1, 0.14, palette.RGB(0x3C9A55))
		box(-0.35, 0.42, 0.2, 0.8, palette.RGB(0xA87B52))
		disc(-0.68, -0.1, 0.36, palette.RGB(0x3C9A55))
		disc(-0.02, -0.1, 0.36, palette.RGB(0x3C9A55))
		disc(-0.35, -0.42, 0.48, green)
		disc(0.6, 0.5, 0.27, palette.Bad)
		disc(0.72, -0.68, 0.2, palette.Warn)
	case "arena":
		c.Ring(centre, 0.95*unit, 2.5, steel)
		for i := range 14 {
			c.Disc(centre.Add(ui.Polar(unit*0.185*float32(math.Sqrt(float64(i)+0.3)), float32(i)*2.4)), unit*0.125, [...]ui.Colour{palette.Warn, palette.Blue, palette.Bad}[i%3])
		}
	case "hangar":
		for i := range 8 {
			way := ui.Polar(unit, float32(i)*math.Pi/4)
			c.Line(0.32*unit, steel, centre.Add(way.Mul(0.6)), centre.Add(way.Mul(0.95)))
		}
		c.Ring(centre, 0.56*unit, 0.32*unit, steel)
		disc(0, 0, 0.2, palette.Warn)
	case "rig":
		c.Line(2.2, steel, at(-0.5, 0.25), at(-0.15, -0.9), at(0.05, -0.9), at(0.4, 0.25))
		c.Line(1.5, steel, at(-0.22, -0.62), at(0.24, -0.25), at(-0.45, 0.15))
		box(-0.6, 0.6, 0.16, 0.5, steel)
		box(0.6, 0.6, 0.16, 0.5, steel)
		box(0, 0.33, 1.8, 0.22, palette.Warn)
		box(0, 0.88, 2.1, 0.14, palette.Blue)
		disc(0.68, 0.02, 0.14, palette.Bad)
	case "studio":
		box(0, -0.35, 1.9, 1.1, steel)
		box(0, -0.35, 1.7, 0.9, palette.Blue)
		box(0, 0.5, 2.1, 0.16, palette.RGB(0xD9A86C))
		for i := range 3 {
			disc(0.66*float32(i-1), 0.72, 0.22, [...]ui.Colour{green, palette.Warn, palette.Bad}[i])
		}
	case "tag":
		c.Ring(centre, 0.66*unit, 2.5, palette.Bad)
		for i := range 4 {
			way := ui.Polar(unit, float32(i)*math.Pi/2)
			c.Line(2.5, steel, centre.Add(way.Mul(0.4)), centre.Add(way.Mul(0.98)))
		}
		disc(0, 0, 0.14, palette.Bad)
	default:
		c.Border(ui.Around(centre, 1.35*unit, 1.7*unit), 5, 2, palette.Faint)
		box(0, 0, 0.7, 0.1, steel)
		box(0, 0, 0.1, 0.7, steel)
	}
}
