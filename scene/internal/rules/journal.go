package rules

import (
	"slices"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// UndoTicks is how long an act can be undone. A deleted item's files must be kept for at least so long.
	UndoTicks = 30 * 60 * TicksPerSecond
	// The journal keeps at most maxActs for all players together, and forgets the oldest beyond maxSaved items and spans.
	maxActs, maxSaved = 500, 2000
)

// act is what one player did at once, with what is needed to take it back.
type act struct {
	player view.PlayerID
	tick   uint64
	// before has each item that it changed, as it was. One that it created has only its id.
	before        []*pb.KeptItem
	drawn, erased []view.Span
	// sliding is true of a turn or a change of size, which come in runs. It is stale once another player has changed one of its items.
	sliding, stale bool
	// written is all but stale, as in a snapshot. It spares each hash from encoding the whole journal again, and is nil for the current act.
	written []byte
}

func (a *act) has(id view.ThingID) bool {
	return slices.ContainsFunc(a.before, func(kept *pb.KeptItem) bool { return kept.GetId() == uint32(id) })
}

// journal lists recent acts, oldest first. Changes go into the last.
type journal struct {
	*room
	mover *items
	ink   *ink

	acts []*act
}

func (j *journal) current() *act { return j.acts[len(j.acts)-1] }

func (j *journal) lastOf(p *player) int {
	for i, a := range slices.Backward(j.acts) {
		if a.player == p.id {
			return i
		}
	}
	return -1
}

// reopen makes a player's last act the current one if it is as wanted, and otherwise begins another.
func (j *journal) reopen(p *player, wanted func(*act) bool) *act {
	a := &act{player: p.id}
	if i := j.lastOf(p); i >= 0 && !j.acts[i].stale && wanted(j.acts[i]) {
		a = j.acts[i]
		j.acts = slices.Delete(j.acts, i, i+1)
	}
	saved := 0
	for i, old := range slices.Backward(j.acts) {
		if saved += len(old.before) + len(old.drawn) + len(old.erased); saved > maxSaved || len(j.acts)-i >= maxActs {
			j.acts = slices.Delete(j.acts, 0, i+1)
			break
		}
	}
	a.tick, a.written, j.acts = j.tick, nil, append(j.acts, a)
	return a
}

// begin starts an act that changes some items. A run of turns or changes of size is one act.
func (j *journal) begin(p *player, edit *pb.Edit, changed ...*item) {
	sliding := edit.GetTurn() != nil || edit.GetSizeMm() != 0
	j.reopen(p, func(a *act) bool {
		return sliding && a.sliding && a.has(changed[0].id) && j.tick < a.tick+TicksPerSecond
	}).sliding = sliding
	for _, it := range changed {
		j.touch(it)
	}
}

// resume goes on with the act in which a player picked up an item.
func (j *journal) resume(p *player, it *item) {
	j.reopen(p, func(a *act) bool { return a.has(it.id) })
	j.touch(it)
}

// touch saves an item that is about to change.
func (j *journal) touch(it *item) {
	now := j.current()
	if now.has(it.id) {
		return
	}
	now.before = append(now.before, it.record())
	for _, a := range j.acts {
		a.stale = a.stale || a.player != now.player && a.has(it.id)
	}
}

func (j *journal) created(id view.ThingID) {
	j.current().before = append(j.current().before, &pb.KeptItem{Id: uint32(id)})
}

func (j *journal) draw(p *player, draw *pb.Draw) {
	if id, ok := j.ink.draw(p, draw); ok {
		a := j.reopen(p, func(a *act) bool { return draw.GetMore() && len(a.drawn) > 0 && len(a.drawn) < MaxSpans })
		a.drawn = union(a.drawn, []view.Span{{First: id, Last: id}})
		for _, other := range j.acts {
			// To undo the adding of a slide would take this ink with it.
			other.stale = other.stale || other.player != p.id && slices.ContainsFunc(other.before, func(kept *pb.KeptItem) bool { return kept.GetId() == draw.GetOn() && kept.GetWhat() == nil })
		}
	}
}

func (j *journal) erase(p *player, erase *pb.Erase) {
	if erased := j.ink.erase(p, spansOf(erase.GetStrokes())); len(erased) > 0 {
		a := j.reopen(p, func(a *act) bool { return erase.GetMore() && len(a.erased) > 0 })
		a.erased = union(a.erased, erased)
	}
}

// undo never takes back what somebody else has built on.
func (j *journal) undo(p *player) {
	i := j.lastOf(p)
	if i < 0 || j.tick > j.acts[i].tick+UndoTicks {
		j.tell(p.id, "There is nothing to undo.")
		return
	}
	a, count := j.acts[i], len(j.items)-len(j.file.Fixtures)
	for _, kept := range a.before {
		if kept.GetWhat() != nil {
			count++
		}
		if j.items.byID(view.ThingID(kept.GetId())) != nil {
			count--
		}
	}
	if count > maxItems {
		j.tell(p.id, "The room is too full to undo that.")
		return
	}
	if j.acts = slices.Delete(j.acts, i, i+1); a.stale {
		j.tell(p.id, "Somebody has changed that since, so it stays.")
		return
	}
	j.ink.erased = without(union(j.ink.erased, a.drawn), a.erased)
	for _, kept := range a.before {
		id := view.ThingID(kept.GetId())
		if kept.GetWhat() == nil {
			j.mover.remove(id)
			continue
		}
		if now := j.items.byID(id); now != nil {
			kept.Page = now.kept.GetPage()
		}
		j.mover.put(newItem(kept))
	}
}

// forget drops the acts of a player who has left, since their id may be given to another.
func (j *journal) forget(p *player) {
	j.acts = slices.DeleteFunc(j.acts, func(a *act) bool { return a.player == p.id })
}

// revivable returns the erased strokes that an undo could still bring back.
func (j *journal) revivable() (spans []view.Span) {
	for _, a := range j.acts {
		spans = append(spans, a.erased...)
	}
	return union(spans, nil)
}

func (j *journal) list(f fields) {
	list(f, &j.acts, maxActs, func(a **act) {
		if *a == nil {
			*a = new(act)
		}
		if f.flag(&(*a).stale); (*a).written != nil {
			f.w.Raw((*a).written)
		} else if f.r != nil || *a == j.current() {
			(*a).list(f)
		} else {
			start := len(f.w.Bytes())
			(*a).list(f)
			(*a).written = slices.Clone(f.w.Bytes()[start:])
		}
	})
}

func (a *act) list(f fields) {
	f.player(&a.player)
	f.count(&a.tick)
	f.flag(&a.sliding)
	f.spans(&a.drawn)
	f.spans(&a.erased)
	list(f, &a.before, 2*maxItems, func(kept **pb.KeptItem) {
		if *kept == nil {
			*kept = new(pb.KeptItem)
		}
		f.message(*kept)
		f.check((*kept).GetWhat() == nil && view.ThingID((*kept).GetId()) > firstAdded || checkKept(*kept) == nil, "an item to undo is not valid")
	})
}
