package rules

import (
	"cmp"
	"math"
	"slices"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

const (
	// A stroke can go on for penTicks after its last point, until it has strokePoints. A longer line is several strokes.
	penTicks, strokePoints = TicksPerSecond, 256
	// These bound the ink in the state while nothing can be archived, and the runs of erased strokes.
	maxStrokes, maxInkPoints, maxErased = 6000, 200_000, 20_000
)

// ink is the strokes that are not yet archived, and which of all strokes are erased. It does nothing in a step.
type ink struct {
	*room
	// strokes ascend, and have so many points together.
	strokes []stroke
	points  int
	lastID  uint32
	// Views share erased, so it is replaced and never edited.
	erased []view.Span
	// full is true while the room has all the archives that it may.
	full bool
}

// stroke's messages are shared with arrangements and views, so they are replaced and never edited.
type stroke struct {
	kept  *pb.Stroke
	shown view.Stroke
	// It was last drawn on by this player, at this tick.
	player view.PlayerID
	tick   uint64
}

func newStroke(kept *pb.Stroke) stroke { return stroke{kept: kept, shown: wire.DecodeStroke(kept)} }

func (k *ink) keep(s stroke) {
	k.strokes, k.points = append(k.strokes, s), k.points+len(s.shown.Points)
}

func (k *ink) finished(s *stroke) bool { return s.player == 0 || k.tick >= s.tick+penTicks }

// draw returns the id of the stroke that it began or went on with.
func (k *ink) draw(p *player, draw *pb.Draw) (id uint32, ok bool) {
	if on := k.items.byID(view.ThingID(draw.GetOn())); draw.GetOn() != 0 && (on == nil || !on.kind().TakesInk()) {
		return 0, false
	}
	if k.full || len(k.strokes) >= maxStrokes || k.points >= maxInkPoints || k.lastID == math.MaxInt32 {
		if !draw.GetMore() {
			k.tell(p.id, "The room cannot store more ink. Erase some, or try again later.")
		}
		return 0, false
	}
	next := &pb.Draw{On: draw.GetOn(), Page: draw.GetPage(), Colour: draw.GetColour(), Width: draw.GetWidth(), Points: slices.Clone(draw.GetPoints())}
	if last := k.pen(p, draw); last != nil {
		var end [3]int32
		before := last.kept.GetDraw().GetPoints()
		for i, step := range before {
			end[i%3] += step
		}
		for axis := range end {
			next.Points[axis] -= end[axis]
		}
		if len(before)+len(next.Points) <= 3*strokePoints {
			k.points, next.Points = k.points+len(next.Points)/3, slices.Concat(before, next.Points)
			*last = newStroke(&pb.Stroke{Id: last.shown.ID, Draw: next})
			last.player, last.tick = p.id, k.tick
			return last.shown.ID, true
		}
		next.Points = slices.Concat(end[:], next.Points)
	}
	k.lastID++
	s := newStroke(&pb.Stroke{Id: k.lastID, Draw: next})
	s.player, s.tick = p.id, k.tick
	k.keep(s)
	return k.lastID, true
}

// pen returns the stroke that a Draw goes on with, or nil.
func (k *ink) pen(p *player, draw *pb.Draw) *stroke {
	for i := len(k.strokes) - 1; i >= 0 && draw.GetMore(); i-- {
		if s := &k.strokes[i]; s.player == p.id {
			was := s.kept.GetDraw()
			if k.finished(s) || was.GetOn() != draw.GetOn() || was.GetPage() != draw.GetPage() || was.GetColour() != draw.GetColour() || was.GetWidth() != draw.GetWidth() {
				break
			}
			return s
		}
	}
	return nil
}

// erase returns the strokes that were not erased before.
func (k *ink) erase(p *player, spans []view.Span) []view.Span {
	fresh := without(without(union(spans, nil), []view.Span{{First: k.lastID + 1, Last: math.MaxUint32}}), k.erased)
	all := union(k.erased, fresh)
	if len(all) > maxErased && len(all) > len(k.erased) {
		k.tell(p.id, "Too many single strokes have been erased. Clear a whole board first.")
		return nil
	}
	k.erased = all
	return fresh
}

func spansOf(spans []*pb.Span) (out []view.Span) {
	for _, span := range spans {
		out = append(out, wire.DecodeSpan(span))
	}
	return out
}

// union returns a new list that ascends, in which no two spans touch.
func union(a, b []view.Span) (out []view.Span) {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(x, y view.Span) int { return cmp.Compare(x.First, y.First) })
	for _, span := range all {
		if n := len(out) - 1; n >= 0 && uint64(span.First) <= uint64(out[n].Last)+1 {
			out[n].Last = max(out[n].Last, span.Last)
		} else {
			out = append(out, span)
		}
	}
	return out
}

// without returns what is in one such list and not in another.
func without(a, b []view.Span) (out []view.Span) {
	for _, span := range a {
		for len(b) > 0 && b[0].Last < span.First {
			b = b[1:]
		}
		next := uint64(span.First)
		for _, hole := range b {
			if hole.First > span.Last {
				break
			}
			if uint64(hole.First) > next {
				out = append(out, view.Span{First: uint32(next), Last: hole.First - 1})
			}
			next = uint64(hole.Last) + 1
		}
		if next <= uint64(span.Last) {
			out = append(out, view.Span{First: uint32(next), Last: span.Last})
		}
	}
	return out
}
