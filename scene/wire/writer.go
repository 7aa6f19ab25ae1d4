package wire

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// nearby is the distance within which all is equally urgent, in metres.
	nearby = 2
	// itemFraming and listFraming are the most bytes that protobuf puts round an item, and round all packed lists.
	itemFraming, listFraming = 5, 32
	// goneSize is the longest id.
	goneSize = 5
	// longestSpan keeps a pause between views from becoming a slow glide.
	longestSpan = 250 * time.Millisecond
)

// The lists of a view.
const (
	instanceList = iota
	playerList
	thingList
	itemList
	strokeList
	lineList
)

// Writer turns views into changes for one [Reader], which must be given all of
// them, in order. The zero value starts with a whole view.
type Writer struct {
	instances ledger[view.Instance]
	players   ledger[view.Player]
	things    ledger[view.Thing]
	items     ledger[view.Item]
	strokes   ledger[view.Stroke]
	lines     ledger[view.Line]
	text      *pb.View
	archives  []view.Archive
	erased    []view.Span
	at        time.Duration
	// Instances with no id are numbered in order, and nameless is the first number left over. If it has changed since the
	// last view, a number may now mean another instance, so renumbered stops them from gliding.
	nameless   uint32
	renumbered bool
	// stale holds what is out of date, most urgent first once sorted: 32 bits of
	// distance over waiting, 3 of list and 29 of index.
	stale []uint64
}

// Write returns what has changed in v, as seen from eye at a time on any steady
// clock. Its encoding is at most budget bytes, unless the view's text and the
// one most urgent item need more. What does not fit comes later, and meanwhile
// glides further at a time.
func (w *Writer) Write(v *view.View, eye mgl32.Vec3, at time.Duration, budget int) *pb.View {
	out := &pb.View{Whole: w.text == nil, Tick: v.Tick, Paused: v.Paused, Regions: v.Regions, Shooting: v.Shooting}
	if !out.Whole {
		out.SpanUs = uint32(min(max(at-w.at, 0), longestSpan).Microseconds())
	}
	w.at = at
	w.writeText(v, out)
	w.list(v)
	w.findStale(eye)
	slices.Sort(w.stale)
	room := budget - proto.Size(out) - listFraming
	for i, key := range w.stale {
		if i == 0 {
			room -= w.writeItem(key, out, math.MaxInt)
			continue
		}
		size := w.writeItem(key, out, room)
		if size == 0 {
			break
		}
		room -= size
	}
	return out
}

func (w *Writer) writeText(v *view.View, out *pb.View) {
	text := encodeText(v)
	if !proto.Equal(text.Labels, w.text.GetLabels()) {
		out.Labels = text.Labels
	}
	if !proto.Equal(text.Board, w.text.GetBoard()) {
		out.Board = text.Board
	}
	if !proto.Equal(text.Menu, w.text.GetMenu()) {
		out.Menu = text.Menu
	}
	if !proto.Equal(text.Gauges, w.text.GetGauges()) {
		out.Gauges = text.Gauges
	}
	if !slices.Equal(v.Archives, w.archives) || !slices.Equal(v.Erased, w.erased) {
		out.Archives = EncodeArchives(v.Archives, v.Erased)
	}
	w.text, w.archives, w.erased = text, v.Archives, v.Erased
}

func (w *Writer) list(v *view.View) {
	w.instances.begin()
	for i := range v.Instances {
		if id := v.Instances[i].ID; id != 0 && id < firstNameless {
			w.instances.list(id, &v.Instances[i])
		}
	}
	nameless := uint32(firstNameless)
	for i := range v.Instances {
		if id := v.Instances[i].ID; id == 0 || id >= firstNameless {
			w.instances.list(nameless, &v.Instances[i])
			nameless++
		}
	}
	w.instances.end()
	w.renumbered, w.nameless = w.nameless != nameless, nameless
	w.players.listAll(v.Players, func(p *view.Player) uint32 { return uint32(p.ID) })
	w.things.listAll(v.Things, func(t *view.Thing) uint32 { return uint32(t.ID) })
	w.items.listAll(v.Items, func(it *view.Item) uint32 { return uint32(it.ID) })
	w.strokes.listAll(v.Strokes, func(s *view.Stroke) uint32 { return s.ID })
	w.lines.listAll(v.Chat, func(l *view.Line) uint32 { return l.ID })
}

func (w *Writer) findStale(eye mgl32.Vec3) {
	w.stale = w.stale[:0]
	w.stale = appendStale(w.stale, instanceList, &w.instances, sameInstance, func(in *view.Instance) float32 {
		// Avatars are watched most closely, and fall apart if their parts come at different times.
		if in.ID == 0 {
			return in.Position.Sub(eye).Len() / 8
		}
		return in.Position.Sub(eye).Len()
	})
	// Players come before all else: a reader cannot play until it knows its own.
	w.stale = appendStale(w.stale, playerList, &w.players, equal, func(p *view.Player) float32 { return p.Position.Sub(eye).Len()/4 - nearby })
	w.stale = appendStale(w.stale, thingList, &w.things, sameThing, func(t *view.Thing) float32 { return t.Position.Sub(eye).Len() })
	w.stale = appendStale(w.stale, itemList, &w.items, equal, func(*view.Item) float32 { return 0 })
	w.stale = appendStale(w.stale, strokeList, &w.strokes, sameStroke, func(*view.Stroke) float32 { return nearby })
	w.stale = appendStale(w.stale, lineList, &w.lines, equal, func(*view.Line) float32 { return 4 * nearby })
}

func appendStale[T any](stale []uint64, list uint64, l *ledger[T], same func(a, b *T) bool, distance func(*T) float32) []uint64 {
	for i := range l.entries {
		e := &l.entries[i]
		if e.now != nil && e.known && same(e.now, &e.sent) {
			e.waits = 0
			continue
		}
		e.waits++
		var leisure float32
		if e.now != nil {
			leisure = (distance(e.now) + nearby) / float32(e.waits)
		}
		stale = append(stale, uint64(math.Float32bits(leisure))<<32|list<<29|uint64(i))
	}
	return stale
}

// writeItem adds a stale item to out and returns its size, or returns 0 if it needs more than room.
func (w *Writer) writeItem(key uint64, out *pb.View, room int) int {
	index := key & (1<<29 - 1)
	switch key >> 29 & 7 {
	case instanceList:
		return w.writeInstance(&w.instances.entries[index], out, room)
	case playerList:
		return writePlayer(&w.players.entries[index], out, room)
	case thingList:
		return writeWhole(&w.things.entries[index], encodeThing, &out.Things, &out.GoneThings, room)
	case itemList:
		return writeWhole(&w.items.entries[index], encodeItem, &out.Items, &out.GoneItems, room)
	case strokeList:
		return writeWhole(&w.strokes.entries[index], EncodeStroke, &out.Strokes, &out.GoneStrokes, room)
	default:
		return writeWhole(&w.lines.entries[index], EncodeLine, &out.Lines, &out.GoneLines, room)
	}
}

func (w *Writer) writeInstance(e *entry[view.Instance], out *pb.View, room int) int {
	if e.now == nil {
		return e.writeGone(&out.GoneInstances, room)
	}
	spans := e.spans()
	if e.id >= firstNameless && w.renumbered {
		spans = 0
	}
	if e.known && sameLook(e.now, &e.sent) {
		if moveSize > room {
			return 0
		}
		place := encodePlace(e.now.Pose)
		out.Moves = append(append(binary.LittleEndian.AppendUint32(out.Moves, e.id), place[:]...), byte(spans))
		e.sent.Pose, e.waits = e.now.Pose, 0
		return moveSize
	}
	message := encodeInstance(e.now)
	message.Id, message.Spans = e.id, spans
	size := e.settle(message, room)
	if size > 0 {
		out.Instances, e.sent.Points = append(out.Instances, message), slices.Clone(e.now.Points)
	}
	return size
}

func writePlayer(e *entry[view.Player], out *pb.View, room int) int {
	if e.now == nil {
		return e.writeGone(&out.GonePlayers, room)
	}
	message := encodePlayer(e.now)
	message.Spans = e.spans()
	size := e.settle(message, room)
	if size > 0 {
		out.Players = append(out.Players, message)
	}
	return size
}

// writeWhole is for what does not glide.
func writeWhole[T any, M proto.Message](e *entry[T], encode func(*T) M, sent *[]M, gone *[]uint32, room int) int {
	if e.now == nil {
		return e.writeGone(gone, room)
	}
	message := encode(e.now)
	size := e.settle(message, room)
	if size > 0 {
		*sent = append(*sent, message)
	}
	return size
}

func (e *entry[T]) spans() uint32 {
	if !e.known {
		return 0
	}
	return min(e.waits, math.MaxUint8)
}

// settle records an item as sent and returns its message's size, or returns 0 if that exceeds room.
func (e *entry[T]) settle(message proto.Message, room int) int {
	size := proto.Size(message) + itemFraming
	if size > room {
		return 0
	}
	e.sent, e.known, e.waits = *e.now, true, 0
	return size
}

func (e *entry[T]) writeGone(ids *[]uint32, room int) int {
	if goneSize > room {
		return 0
	}
	*ids, e.known = append(*ids, e.id), false
	return goneSize
}

func sameInstance(a, b *view.Instance) bool {
	// Within half a millimetre and a tenth of a degree, a move would say nothing new.
	still := a.Pose == b.Pose || a.Position.Sub(b.Position).LenSqr() < 25e-8 && a.Rotation.Sub(b.Rotation).Len() < 1e-3
	return still && sameLook(a, b)
}

func sameLook(a, b *view.Instance) bool {
	return a.Scale.Sub(b.Scale).LenSqr() <= 1e-6*a.Scale.LenSqr() && a.Colour == b.Colour && a.Accent == b.Accent && a.Mesh == b.Mesh && a.Finish == b.Finish &&
		a.Shadow == b.Shadow && mgl32.Abs(a.Floor-b.Floor) < 0.002 && slices.Equal(a.Points, b.Points)
}

func equal[T comparable](a, b *T) bool { return *a == *b }

// sameStroke counts on a stroke changing only by growing.
func sameStroke(a, b *view.Stroke) bool { return len(a.Points) == len(b.Points) }

func sameThing(a, b *view.Thing) bool {
	return a.Position == b.Position && a.Velocity == b.Velocity && a.Name == b.Name && a.Title == b.Title && a.Hint == b.Hint &&
		a.Radius == b.Radius && a.Reach == b.Reach && a.Full == b.Full && a.TakeWithin == b.TakeWithin && slices.Equal(a.Holders, b.Holders)
}
