package rules

import (
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/scene/internal/snap"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// furthest bounds each point, velocity and angle that is read.
const furthest = 1e6

// fields writes values to a snapshot, or fills them from one. So a single list
// of the state serves both ways, and the two cannot drift apart.
type fields struct {
	// One is nil.
	w *snap.Writer
	r *snap.Reader
}

func (f fields) check(ok bool, fault string) bool { return f.r == nil || f.r.Check(ok, fault) }

// transfer writes each of some values, or reads it.
func transfer[T any](f fields, write func(*snap.Writer, T), read func(*snap.Reader) T, all ...*T) {
	for _, v := range all {
		if f.r == nil {
			write(f.w, *v)
		} else {
			*v = read(f.r)
		}
	}
}

func (f fields) flag(all ...*bool)     { transfer(f, (*snap.Writer).Bool, (*snap.Reader).Bool, all...) }
func (f fields) count(all ...*uint64)  { transfer(f, (*snap.Writer).Uint, (*snap.Reader).Uint, all...) }
func (f fields) quat(all ...*vec.Quat) { transfer(f, (*snap.Writer).Quat, (*snap.Reader).Quat, all...) }

// signed does not use transfer: trails call it so often that the indirect call would slow a hash.
func (f fields) signed(v *int64) {
	if f.r == nil {
		f.w.Int(*v)
	} else {
		*v = f.r.Int()
	}
}

func upTo[T ~int | ~uint8 | ~uint32](f fields, v *T, most int) {
	if f.r == nil {
		f.w.Uint(uint64(*v))
	} else {
		*v = T(f.r.UpTo(most))
	}
}

func (f fields) player(id *view.PlayerID) { upTo(f, id, maxPlayer) }

func (f fields) number(v *float64, low, high float64) {
	if f.r == nil {
		f.w.Float(*v)
	} else {
		*v = f.r.Between(low, high)
	}
}

func (f fields) vec(all ...*vec.Vec) {
	for _, v := range all {
		f.number(&v.X, -furthest, furthest)
		f.number(&v.Y, -furthest, furthest)
		f.number(&v.Z, -furthest, furthest)
	}
}

func (f fields) text(v *string, most int) {
	if f.r == nil {
		f.w.Text(*v)
	} else {
		*v = f.r.Text(most)
	}
}

func (f fields) digest(d *view.Digest) {
	if f.r == nil {
		f.w.Len(len(d))
		f.w.Raw(d[:])
	} else {
		*d = view.AsDigest([]byte(f.r.Text(len(d))))
	}
}

// message relies on protobuf giving the same bytes for the same message, which it does if that has no map.
func (f fields) message(m proto.Message) {
	if f.r == nil {
		data, _ := proto.Marshal(m) // Its text has been checked.
		f.w.Text(string(data))
	} else {
		f.check(proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal([]byte(f.r.Text(math.MaxInt32)), m) == nil, "a message cannot be read")
	}
}

func (f fields) spans(spans *[]view.Span) {
	var last uint32
	list(f, spans, math.MaxInt32, func(s *view.Span) {
		upTo(f, &s.First, math.MaxInt32)
		upTo(f, &s.Last, math.MaxInt32)
		f.check(s.First > last && s.Last >= s.First, "spans are out of order")
		last = s.Last
	})
}

// list grows only as items are really read, so a false length costs no memory.
func list[T any](f fields, items *[]T, most int, item func(*T)) {
	n := len(*items)
	if upTo(f, &n, most); f.r != nil {
		*items = nil
	}
	for i := 0; i < n && f.check(true, ""); i++ {
		if f.r != nil {
			*items = append(*items, *new(T))
		}
		item(&(*items)[i])
	}
}

// trail is stored as runs of equal points, each with its difference from the run before. So a thing at rest takes a few bytes.
func (f fields) trail(t *trail) {
	var last [3]int32
	for i := 0; i < trailTicks; {
		point, more := t[i], 0
		for f.r == nil && i+more+1 < trailTicks && t[i+more+1] == point {
			more++
		}
		upTo(f, &more, trailTicks-i-1)
		for axis := range point {
			change := int64(point[axis]) - int64(last[axis])
			f.signed(&change)
			f.check(change >= math.MinInt32 && change <= math.MaxInt32, "a trail leaps")
			last[axis] += int32(change)
		}
		for end := i + more; i <= end; i++ {
			t[i] = last
		}
	}
}
