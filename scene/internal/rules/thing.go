package rules

import (
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// thing is what bodies, controls and vehicles have in common: they can be grabbed.
type thing struct {
	id          view.ThingID
	name, title string
	// radius is its size, and reach the furthest from a player that they can grab it.
	radius, reach float64
	// room is the most players who may hold it.
	room int

	position vec.Vec
	trail    trail
	// holders ascend, and follow from the players' hands and seats. Views and
	// events share the list, so it is replaced and never edited.
	holders []view.PlayerID
	// owner, unless 0, is the player whose state steps it in place of this one.
	owner view.PlayerID
	// stranded is 1 more than the seconds that it has lain out of reach since it was thrown, or 0.
	stranded int
	// It gives no contact haptic before the tick quietUntil.
	quietUntil uint64
}

func (g *Game) addThing(t *thing) {
	g.things = append(g.things, t)
	t.id = view.ThingID(len(g.things))
	t.trail.restart(t.position)
}

// numbered returns the item of a list that starts at the id first, or nil.
func numbered[T body | control | ride | *thing](list []T, first int, id view.ThingID) *T {
	if i := int64(id) - int64(first); i >= 0 && i < int64(len(list)) {
		return &list[i]
	}
	return nil
}

func (g *Game) thing(id view.ThingID) *thing {
	if t := numbered(g.things, 1, id); t != nil {
		return *t
	}
	return nil
}

func (g *Game) body(id view.ThingID) *body { return numbered(g.bodies, 1, id) }

func (g *Game) control(id view.ThingID) *control { return numbered(g.controls, 1+len(g.bodies), id) }

func (g *Game) ride(id view.ThingID) *ride {
	return numbered(g.rides, 1+len(g.bodies)+len(g.controls), id)
}

func (t *thing) heldBy(id view.PlayerID) bool { return slices.Contains(t.holders, id) }

// movers returns its holders. News of a move can come after that of letting go, and then it returns its owner.
func (t *thing) movers() []view.PlayerID {
	if len(t.holders) == 0 && t.owner != 0 {
		return []view.PlayerID{t.owner}
	}
	return t.holders
}

func (t *thing) addHolder(id view.PlayerID) {
	t.holders = append(slices.Clone(t.holders), id)
	slices.Sort(t.holders)
}

func (t *thing) removeHolder(id view.PlayerID) {
	t.holders = slices.DeleteFunc(slices.Clone(t.holders), func(holder view.PlayerID) bool { return holder == id })
}

func (g *Game) announceHolders(t *thing) {
	g.emit(view.Event{Kind: view.Possession, Thing: t.id, Text: t.name, Holders: t.holders, Position: t.position.View()})
}

// names lists players for a sentence, as in "Ana, Ben and Cy".
func (g *Game) names(ids []view.PlayerID) string {
	var names []string
	for _, id := range ids {
		if p := g.player(id); p != nil {
			names = append(names, p.name)
		}
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
