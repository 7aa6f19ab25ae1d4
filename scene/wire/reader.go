package wire

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// mostItems bounds each list, and so a reader's memory.
	mostItems = 1 << 17
	// leap is the distance beyond which something was put there and did not travel, in metres.
	leap = 8
)

// Reader puts a [Writer]'s changes together. It is for one goroutine at a time.
type Reader struct {
	stage *view.Stage
	begun bool
	// rest holds all but the lists.
	rest      view.View
	instances shelf[view.Instance]
	players   shelf[view.Player]
	things    shelf[view.Thing]
	items     shelf[view.Item]
	strokes   shelf[view.Stroke]
	lines     shelf[view.Line]
}

// NewReader returns a reader of views of a stage.
func NewReader(stage *view.Stage) *Reader { return &Reader{stage: stage} }

// Read takes the next change. What moved in it glides from where it is at a
// time, on any steady clock, over about as long as the change took. After an
// error the reader is empty, and takes only a whole view.
func (r *Reader) Read(in *pb.View, at time.Duration) error {
	if in.GetWhole() {
		*r = Reader{stage: r.stage, begun: true}
	}
	if !r.begun {
		return fmt.Errorf("reading the view of tick %d: no whole view came before it", in.GetTick())
	}
	var c checker
	r.rest.Tick, r.rest.Paused, r.rest.Regions, r.rest.Shooting = in.GetTick(), in.GetPaused(), in.GetRegions(), in.GetShooting()
	c.text(in, &r.rest)
	span := min(time.Duration(in.GetSpanUs())*time.Microsecond, longestSpan)
	over := func(spans uint32) glide { return glide{at, time.Duration(min(spans, math.MaxUint8)) * span} }

	c.require(len(in.GetMoves())%moveSize == 0, "the length of the moves")
	for b := in.GetMoves(); len(b) >= moveSize; b = b[moveSize:] {
		s := r.instances.find(binary.LittleEndian.Uint32(b))
		c.require(s != nil, "the id of a move")
		if s != nil {
			s.from, s.glide = instanceAt(s, at), over(uint32(b[moveSize-1]))
			s.to.Pose = decodePlace(place(b[4:]))
		}
	}
	for _, instance := range in.GetInstances() {
		s := slot[view.Instance]{id: instance.GetId(), to: c.instance(instance, r.stage)}
		if old := r.instances.find(s.id); old != nil {
			s.from, s.glide = instanceAt(old, at), over(instance.GetSpans())
		}
		r.instances.put(s)
	}
	for _, player := range in.GetPlayers() {
		s := slot[view.Player]{id: player.GetId(), to: c.player(player)}
		if old := r.players.find(s.id); old != nil {
			s.from, s.glide = playerAt(old, at), over(player.GetSpans())
		}
		r.players.put(s)
	}
	for _, thing := range in.GetThings() {
		r.things.put(slot[view.Thing]{id: thing.GetId(), to: c.thing(thing)})
	}
	for _, item := range in.GetItems() {
		r.items.put(slot[view.Item]{id: item.GetId(), to: c.item(item)})
	}
	for _, stroke := range in.GetStrokes() {
		r.strokes.put(slot[view.Stroke]{id: stroke.GetId(), to: DecodeStroke(stroke)})
	}
	for _, line := range in.GetLines() {
		r.lines.put(slot[view.Line]{id: line.GetId(), to: DecodeLine(line)})
	}
	if a := in.GetArchives(); a != nil {
		r.rest.Archives, r.rest.Erased = convertAll(a.GetArchives(), DecodeArchived), convertAll(a.GetErased(), DecodeSpan)
	}
	longest := max(r.items.tidy(in.GetGoneItems()), r.strokes.tidy(in.GetGoneStrokes()), r.lines.tidy(in.GetGoneLines()),
		r.instances.tidy(in.GetGoneInstances()), r.players.tidy(in.GetGonePlayers()), r.things.tidy(in.GetGoneThings()))
	c.require(longest <= mostItems, "the number of items")
	if c.err != nil {
		*r = Reader{stage: r.stage}
		return fmt.Errorf("reading the view of tick %d: %w", in.GetTick(), c.err)
	}
	return nil
}

// View fills v with how things are at a time, reusing its slices.
func (r *Reader) View(v *view.View, at time.Duration) {
	v.Set(&r.rest)
	for i := range r.instances.slots {
		v.Instances = append(v.Instances, instanceAt(&r.instances.slots[i], at))
	}
	for i := range r.players.slots {
		v.Players = append(v.Players, playerAt(&r.players.slots[i], at))
	}
	v.Things, v.Items, v.Strokes, v.Chat = r.things.appendTo(v.Things), r.items.appendTo(v.Items), r.strokes.appendTo(v.Strokes), r.lines.appendTo(v.Chat)
}

func instanceAt(s *slot[view.Instance], at time.Duration) view.Instance {
	now := s.to
	if t := s.share(at); t < 1 && s.from.Position.Sub(now.Position).LenSqr() < leap*leap {
		now.Pose = s.from.Blend(now.Pose, t)
	}
	return now
}

func playerAt(s *slot[view.Player], at time.Duration) view.Player {
	now := s.to
	if t := s.share(at); t < 1 && s.from.Position.Sub(now.Position).LenSqr() < leap*leap {
		now.Position = s.from.Position.Add(now.Position.Sub(s.from.Position).Mul(t))
		now.Heading = s.from.Heading + t*float32(math.Remainder(float64(now.Heading-s.from.Heading), 2*math.Pi))
		now.Loudness = s.from.Loudness + t*(now.Loudness-s.from.Loudness)
		if s.from.Posed && now.Posed {
			now.Rig = s.from.Rig.Blend(now.Rig, t)
		}
	}
	return now
}

type glide struct{ start, length time.Duration }

// share is how much of the glide is done.
func (g glide) share(at time.Duration) float32 {
	if g.length == 0 {
		return 1
	}
	return max(float32(at-g.start)/float32(g.length), 0)
}

type slot[T any] struct {
	id       uint32
	from, to T
	glide
}

// shelf is a reader's record of one list, in ascending order of id.
type shelf[T any] struct {
	slots []slot[T]
	// added waits for tidy, so that slots stays in order meanwhile.
	added []slot[T]
}

func (s *shelf[T]) find(id uint32) *slot[T] {
	i := sort.Search(len(s.slots), func(i int) bool { return s.slots[i].id >= id })
	if i < len(s.slots) && s.slots[i].id == id {
		return &s.slots[i]
	}
	return nil
}

func (s *shelf[T]) appendTo(list []T) []T {
	for i := range s.slots {
		list = append(list, s.slots[i].to)
	}
	return list
}

func (s *shelf[T]) put(item slot[T]) {
	if old := s.find(item.id); old != nil {
		*old = item
	} else {
		s.added = append(s.added, item)
	}
}

// tidy takes in what was added, drops what has gone, and returns how many are left.
func (s *shelf[T]) tidy(gone []uint32) int {
	if len(s.added) > 0 {
		s.slots = append(s.slots, s.added...)
		s.added = s.added[:0]
		slices.SortFunc(s.slots, func(a, b slot[T]) int { return cmp.Compare(a.id, b.id) })
		s.slots = slices.CompactFunc(s.slots, func(a, b slot[T]) bool { return a.id == b.id })
	}
	if len(gone) > 0 {
		gone = slices.Sorted(slices.Values(gone))
		s.slots = slices.DeleteFunc(s.slots, func(item slot[T]) bool {
			_, found := slices.BinarySearch(gone, item.id)
			return found
		})
	}
	return len(s.slots)
}
