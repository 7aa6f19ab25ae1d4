package rules

import (
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// thing is what bodies, controls and vehicles have in common: they can be grabbed.
type thing struct {
	id          view.ThingID
	name, title string
	// radius is its size, and reach the furthest from a player that they can grab it.
	radius, reach float64
	// capacity is the most players who may hold it.
	capacity int
	// portable is true of a body, which can be taken from another's hand.
	portable bool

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

// numbered returns the item of a list that starts at the id first, or nil.
func numbered[T any](list []T, first int, id view.ThingID) *T {
	if i := int64(id) - int64(first); i >= 0 && i < int64(len(list)) {
		return &list[i]
	}
	return nil
}

// yields says whether it can be taken from another's hand.
func (t *thing) yields() bool { return t.portable && t.capacity == 1 }

func (t *thing) heldBy(id view.PlayerID) bool { return slices.Contains(t.holders, id) }

// movers returns whom to credit with moving it: its holders, or its owner if the update that moved it came after they let go.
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
