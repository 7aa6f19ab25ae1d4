package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/view"
)

// room is what every part of the rules shares.
type room struct {
	*Layout
	tick uint64
	// players ascend by id. Each part of the rules has its own fields in a player.
	players []*player
	// items are the world's fixtures, and then what people added. A reset leaves them.
	items   itemList
	physics *physics.World
	load    load

	// These last for one step: its events, and the stamp of the input being applied.
	events []view.Event
	stamp  int64
	// early are events that other players' updates have caused since the last step. They come with the next.
	early []view.Event
}

// dueForCheck is true once a second for each thing, and not for all in the same tick.
func (rm *room) dueForCheck(t *thing) bool { return (rm.tick+uint64(t.id))%TicksPerSecond == 0 }

func (rm *room) find(id view.PlayerID) (int, bool) {
	return slices.BinarySearchFunc(rm.players, id, func(p *player, id view.PlayerID) int { return cmp.Compare(p.id, id) })
}

func (rm *room) player(id view.PlayerID) *player {
	if i, found := rm.find(id); found {
		return rm.players[i]
	}
	return nil
}

func (rm *room) freePlace() int {
	used := make([]bool, len(rm.players)+1)
	for _, p := range rm.players {
		if p.place < len(used) {
			used[p.place] = true
		}
	}
	return slices.Index(used, false)
}

func (rm *room) anyoneHere() bool {
	return slices.ContainsFunc(rm.players, func(p *player) bool { return !p.away })
}

// names lists players for a sentence, as in "Ana, Ben and Cy".
func (rm *room) names(ids []view.PlayerID) string {
	var names []string
	for _, id := range ids {
		if p := rm.player(id); p != nil {
			names = append(names, p.name)
		}
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
