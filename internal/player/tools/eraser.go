package tools

import (
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// The eraser's radius is flatRub of an item's longest side, or airRub metres.
const flatRub, airRub = 0.01, 0.04

// eraser takes away whole strokes. All of one rub is undone together.
type eraser struct {
	// last is the item that it was last aimed at, which its options can clear.
	last view.ThingID

	rubbing bool
	nextAt  time.Time
	// The rub was last on this surface, at this point of it, and has taken these strokes.
	surface
	point mgl32.Vec3
	taken map[uint32]bool
}

func (k *Kit) erase(v *view.View) {
	e, h := &k.eraser, &k.hand
	if h.Pressed {
		*e = eraser{last: e.last, rubbing: true, taken: map[uint32]bool{}}
	}
	// A full board takes milliseconds to search, so it is searched no more often than the result can be sent.
	if e.rubbing = e.rubbing && k.tool == panel.Eraser; !e.rubbing || h.Down && h.Now.Before(e.nextAt) {
		return
	}
	e.rubbing, e.nextAt = h.Down, h.Now.Add(inkPeriod)
	more := len(e.taken) > 0
	var ids []uint32
	rub := func(s surface, from, to mgl32.Vec3, radius float32) {
		for _, stroke := range k.items.Strokes(v, s.on, s.page) {
			if !e.taken[stroke.ID] && touches(stroke.Points, from, to, radius+stroke.Width/2) {
				e.taken[stroke.ID], ids = true, append(ids, stroke.ID)
			}
		}
	}
	before := e.surface
	e.surface = surface{}
	if item := k.Aimed(v); item != nil && item.Kind.TakesInk() {
		frame, _ := v.Frame(item.ID)
		point := frame.Local(k.aim.Position).Vec2().Vec3(0)
		if e.surface = surfaceOf(item); e.surface != before {
			e.point = point
		}
		rub(e.surface, e.point, point, flatRub)
		e.point = point
	}
	if h.Tip > 0 {
		rub(surface{}, h.Ray.From, k.Spot(v), airRub)
	}
	k.eraseStrokes(ids, more)
}

// clear erases the page that an item shows or, with no item, the air.
func (k *Kit) clear(v *view.View, item *view.Item) {
	var ids []uint32
	s := surfaceOf(item)
	for _, stroke := range k.items.Strokes(v, s.on, s.page) {
		ids = append(ids, stroke.ID)
	}
	k.eraseStrokes(ids, false)
}

func (k *Kit) clearButton(v *view.View, item view.Item) panel.Button {
	label := "Clear " + surfaceName(&item)
	if item.Kind != view.BoardItem {
		label = "Clear its ink"
	}
	return button(label, func() { k.clear(v, &item) })
}

func (k *Kit) eraseStrokes(ids []uint32, more bool) {
	slices.Sort(ids)
	var spans []*pb.Span
	for _, id := range ids {
		if n := len(spans); n > 0 && spans[n-1].Last+1 == id {
			spans[n-1].Last = id
		} else {
			spans = append(spans, &pb.Span{First: id, Last: id})
		}
	}
	for some := range slices.Chunk(spans, scene.MaxSpans) {
		k.pen.outbox.add(&pb.Input{Action: &pb.Input_Erase{Erase: &pb.Erase{Strokes: some, More: more}}})
		k.pen.fresh, more = nil, true
	}
}

// touches says whether a line through some points comes within a distance of a segment.
func touches(points []mgl32.Vec3, from, to mgl32.Vec3, distance float32) bool {
	for i, point := range points {
		if gap(points[max(i-1, 0)], point, from, to).LenSqr() <= distance*distance {
			return true
		}
	}
	return false
}

// gap joins the nearest points of two segments, either of which may be only a point.
func gap(a, b, c, d mgl32.Vec3) mgl32.Vec3 {
	share := func(part, whole float32) float32 {
		if whole < 1e-14 {
			return 0
		}
		return mgl32.Clamp(part/whole, 0, 1)
	}
	u, v, w := b.Sub(a), d.Sub(c), a.Sub(c)
	uu, uv, vv, uw, vw := u.Dot(u), u.Dot(v), v.Dot(v), u.Dot(w), v.Dot(w)
	t := share(uv*share(uv*vw-vv*uw, uu*vv-uv*uv)+vw, vv)
	return w.Add(u.Mul(share(uv*t-uw, uu))).Sub(v.Mul(t))
}
