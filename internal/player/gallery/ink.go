package gallery

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

const (
	// A stroke that has not grown for settleTicks is finished, and is painted.
	settleTicks = 100
	// While archives are still coming, what has come is painted this often.
	catchUpPeriod = 700 * time.Millisecond
	// meshPoints is how many points of fresh strokes are made into meshes in one frame, after the first stroke.
	meshPoints = 2048
	// pointBytes and strokeBytes are what a decoded archive takes.
	pointBytes, strokeBytes = 12, 64
)

// surface is a board, a picture, one page of a document, or the air.
type surface struct {
	on   view.ThingID
	page int
}

// archive is a stored file's strokes, in order.
type archive struct{ strokes map[surface][]view.Stroke }

// shelf is where an archive belongs. It is empty until that has come.
type shelf struct {
	view.Span
	*archive
}

// ink keeps a layer for each surface in sight. Its methods need the gallery's lock.
type ink struct {
	cache  *cache
	layers map[surface]*layer

	// edition changes when the layers must look at the archives and erasures again. It was made from these.
	edition   int
	editionAt time.Time
	shelves   []shelf
	erased    []view.Span
	// scratch has the shelves of this frame, and meshed is how many points it has made into meshes.
	scratch []shelf
	meshed  int
	// problem is why some archive is missing.
	problem string
}

// layer is the ink of one surface: a painting that is made in the background, and meshes for the strokes that it lacks.
type layer struct {
	paper
	painted *painting
	// live are the view's strokes, and those that have left it for an archive before they were painted.
	live, spare []liveStroke
	edition     int
	// stale means that a stroke has settled or gone since painting last began.
	stale, painting bool
	wantedAt        time.Time
}

type liveStroke struct {
	view.Stroke
	// since is the tick at which it last changed.
	since   uint64
	settled bool
	// model is nil once the stroke is in the painting.
	model *view.Model
}

func byID(s view.Stroke, id uint32) int { return cmp.Compare(s.ID, id) }

// same tells whether a stroke is unchanged. A rewind can give its ID to another, so that alone is not enough.
func same(a, b view.Stroke) bool {
	n := len(a.Points)
	return a.ID == b.ID && a.Colour == b.Colour && a.Width == b.Width && n == len(b.Points) && (n == 0 || a.Points[0] == b.Points[0] && a.Points[n-1] == b.Points[n-1])
}

func within(strokes []view.Stroke, span view.Span) []view.Stroke {
	first, _ := slices.BinarySearchFunc(strokes, span.First, byID)
	last, found := slices.BinarySearchFunc(strokes, span.Last, byID)
	if found {
		last++
	}
	return strokes[first:max(first, last)]
}

// shelve lists a view's archives of ink, and says whether any is on its way.
func (k *ink) shelve(v *view.View, shelves []shelf) (_ []shelf, coming bool) {
	var p progress
	for _, a := range v.Archives {
		i, _ := slices.BinarySearchFunc(v.Erased, a.Strokes.Last, func(s view.Span, id uint32) int { return cmp.Compare(s.Last, id) })
		if a.Strokes.Last == 0 || i < len(v.Erased) && v.Erased[i].First <= a.Strokes.First {
			continue
		}
		t := k.cache.archive(a.File)
		p.note(t, 0)
		read, _ := t.value.(*archive)
		shelves, coming = append(shelves, shelf{a.Strokes, read}), coming || !t.done && t.failures == 0
	}
	k.problem = p.problem
	return shelves, coming
}

func (c *cache) archive(digest view.Digest) *task {
	k := key{kind: archiveKind, digest: digest}
	if t := c.find(k, 0); t != nil {
		return t
	}
	blob := c.blob(digest, 0, 0)
	if !blob.arrived() {
		return blob
	}
	data := blob.data
	return c.start(k, computing, 0, func(ctx context.Context) (r result, err error) {
		pause(ctx)
		strokes, _, err := wire.DecodeArchive(data)
		for _, s := range strokes {
			r.size += int64(strokeBytes + pointBytes*len(s.Points))
		}
		r.value = sortOut(strokes)
		return r, err
	})
}

func sortOut(strokes []view.Stroke) *archive {
	a := &archive{map[surface][]view.Stroke{}}
	for _, s := range strokes {
		on := surface{s.On, s.Page}
		a.strokes[on] = append(a.strokes[on], s)
	}
	return a
}

// gather lists a surface's strokes in order. What is known of it stands in for archives that have not come.
func gather(on surface, shelves []shelf, known, live []view.Stroke, erased []view.Span) (all []view.Stroke) {
	v := view.View{Erased: erased}
	add := func(strokes []view.Stroke) {
		for _, s := range strokes {
			if s.On == on.on && s.Page == on.page && !v.IsErased(s.ID) {
				all = append(all, s)
			}
		}
	}
	for _, s := range shelves {
		if s.archive != nil {
			add(s.strokes[on])
		} else {
			add(within(known, s.Span))
		}
	}
	add(live)
	order := func(a, b view.Stroke) int { return byID(a, b.ID) }
	if !slices.IsSortedFunc(all, order) {
		slices.SortStableFunc(all, order)
	}
	return slices.CompactFunc(all, func(a, b view.Stroke) bool { return a.ID == b.ID })
}

// read begins a frame.
func (k *ink) read(v *view.View) {
	var coming bool
	k.scratch, coming = k.shelve(v, k.scratch[:0])
	k.meshed = 0
	patient := coming && k.cache.now.Sub(k.editionAt) < catchUpPeriod
	if k.edition == 0 || !slices.Equal(v.Erased, k.erased) || !patient && !slices.Equal(k.scratch, k.shelves) {
		k.edition, k.editionAt, k.shelves, k.erased = k.edition+1, k.cache.now, slices.Clone(k.scratch), slices.Clone(v.Erased)
	}
}

// layer brings a surface's ink up to date.
func (k *ink) layer(v *view.View, on surface, p paper) *layer {
	l := k.layers[on]
	if l == nil || l.paper != p {
		l = &layer{paper: p, painted: new(painting)}
		k.layers[on] = l
	}
	l.wantedAt = k.cache.now
	l.follow(v, on)
	for i := range slices.Backward(l.live) {
		s := &l.live[i]
		if at, found := slices.BinarySearchFunc(l.painted.strokes, s.ID, byID); found && same(l.painted.strokes[at], s.Stroke) {
			s.model = nil
		} else if s.model == nil && k.meshed < meshPoints {
			s.model, k.meshed = freshModel(s.Stroke, l.air), k.meshed+len(s.Points)
		}
	}
	if !l.painting && (l.stale || l.edition != k.edition) {
		k.repaint(l, on)
	}
	return l
}

// follow matches the live strokes with the view's.
func (l *layer) follow(v *view.View, on surface) {
	old, next := l.live, l.spare[:0]
	leaveBefore := func(id uint64) {
		for ; len(old) > 0 && uint64(old[0].ID) < id; old = old[1:] {
			s := old[0]
			_, painted := slices.BinarySearchFunc(l.painted.strokes, s.ID, byID)
			archived := slices.ContainsFunc(v.Archives, func(a view.Archive) bool { return a.Strokes.First <= s.ID && s.ID <= a.Strokes.Last })
			switch {
			case !archived || v.IsErased(s.ID):
				l.stale = true
			case !painted:
				l.stale, s.settled = l.stale || !s.settled, true
				next = append(next, s)
			}
		}
	}
	for i := range v.Strokes {
		stroke := &v.Strokes[i]
		if stroke.On != on.on || stroke.Page != on.page || v.IsErased(stroke.ID) {
			continue
		}
		leaveBefore(uint64(stroke.ID))
		s := liveStroke{Stroke: *stroke, since: v.Tick}
		if len(old) > 0 && old[0].ID == s.ID {
			if same(old[0].Stroke, *stroke) {
				s = old[0]
			}
			old = old[1:]
		}
		// What a newcomer finds is painted at once. The split screen's two views are a few ticks apart, either way.
		if !s.settled && (l.edition == 0 || max(v.Tick, s.since)-min(v.Tick, s.since) >= settleTicks) {
			s.settled, l.stale = true, true
		}
		next = append(next, s)
	}
	leaveBefore(1 << 32)
	l.live, l.spare = next, l.live
}

// fresh yields a mesh for each stroke that is not yet painted, oldest first.
func (l *layer) fresh(yield func(*view.Model) bool) {
	for i := range l.live {
		if model := l.live[i].model; model != nil && !yield(model) {
			return
		}
	}
}

func (k *ink) repaint(l *layer, on surface) {
	var settled []view.Stroke
	for _, s := range l.live {
		if s.settled {
			settled = append(settled, s.Stroke)
		}
	}
	c, old, shelves, erased := k.cache, l.painted, slices.Clone(k.scratch), k.erased
	l.stale, l.edition = false, k.edition
	if len(settled)+len(old.strokes) == 0 && !slices.ContainsFunc(shelves, func(s shelf) bool { return s.archive != nil && s.strokes[on] != nil }) {
		return
	}
	l.painting = true
	go func() {
		var next *painting
		inSlices(func() { next = old.with(c.ctx, gather(on, shelves, old.strokes, settled, erased), l.paper) })
		c.mu.Lock()
		defer c.mu.Unlock()
		l.painted, l.painting = next, false
	}()
}

func (k *ink) sweep() {
	for on, l := range k.layers {
		if k.cache.now.Sub(l.wantedAt) > unwanted {
			delete(k.layers, on)
		}
	}
}

// paper is what a surface is like: the air, or a rectangle that is white or clear.
type paper struct {
	air, white bool
	half       mgl32.Vec2
}

func paperOf(item *view.Item) paper {
	return paper{white: item.Kind == view.BoardItem, half: mgl32.Vec2{mgl32.Clamp(item.Half[0], 0.001, 0.5), mgl32.Clamp(item.Half[1], 0.001, 0.5)}}
}
