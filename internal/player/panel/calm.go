package panel

import (
	"slices"
	"time"

	"github.com/tandem-vr/tandem/scene/view"
)

// welcomeTime is how long a meeting's instructions show.
const welcomeTime = 15 * time.Second

// Meeting says whether the world has a screen or a whiteboard. People are then there to look at those, and at each other.
func (r Room) Meeting() bool {
	return r.View != nil && slices.ContainsFunc(r.View.Items, func(it view.Item) bool { return it.Kind == view.ScreenItem || it.Kind == view.BoardItem })
}

// Panels are the parts of a flat screen that lie over the world, beside the toolbar.
type Panels struct {
	// Link is the site, the delay and the ping.
	Link, Map, Board bool
	// Roster are the players to list.
	Roster []view.Player
}

// Panels are all shown in a game or the lab. A meeting lists only the presenter and those who speak or have raised a hand, and shows instructions
// that have no checklist only for the start of a stay.
func (r Room) Panels(stay time.Duration, plots bool) Panels {
	if !r.Meeting() {
		return Panels{Link: true, Map: true, Board: true, Roster: r.Players()}
	}
	b := &r.View.Board
	return Panels{
		Link: plots, Board: stay < welcomeTime || b.Timed || len(b.Rows) > 0,
		Roster: slices.DeleteFunc(r.Players(), func(p view.Player) bool { return !p.HandRaised && !p.Presenting && (!p.Speaking || p.ID == r.Me) }),
	}
}
