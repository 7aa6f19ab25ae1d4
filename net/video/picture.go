package video

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
)

const (
	maxPlaces = 2048
	// A picture's patches have at most maxCover times its pixels, since a viewer keeps them all decoded.
	maxCover = 2
)

// The steps of an update. docs/protocol.md has its layout.
const (
	keepPlaces = iota
	dropPlaces
	addPlace
	stepBits = 2
)

var (
	errDamaged = errors.New("the update is damaged")
	errNoBase  = errors.New("the update is a change to a picture that has not come")
)

// Picture is one moment of a feed. It must not be changed, so any goroutine may use it.
type Picture struct {
	Kind Kind
	Size image.Point
	// Places cover the picture, and each pixel once.
	Places []Place
	// Patches are those that the places show, in the order in which they first do.
	Patches []*Patch
}

// Place shows the part of a patch whose top left corner is From.
type Place struct {
	Rect  image.Rectangle
	Patch *Patch
	From  image.Point
}

// FromImage returns the picture that is all of one baseline JPEG or PNG, such as a browser makes of a camera's frame.
func FromImage(kind Kind, data []byte) (*Picture, error) {
	patch, err := readPatch(data)
	if err != nil {
		return nil, err
	}
	return newPicture(kind, patch.Size, []Place{{Rect: image.Rectangle{Max: patch.Size}, Patch: patch}})
}

// newPicture checks every bound.
func newPicture(kind Kind, size image.Point, places []Place) (*Picture, error) {
	if min(size.X, size.Y) < 1 || max(size.X, size.Y) > maxSide || area(size) > kind.maxPixels() {
		w, h := kind.Fit(size.X, size.Y)
		return nil, fmt.Errorf("a %v of %d by %d pixels cannot be sent; scale it to %d by %d", kind, size.X, size.Y, w, h)
	}
	p, listed := &Picture{Kind: kind, Size: size, Places: places}, map[*Patch]bool{}
	var covered, pixels, length int64
	for _, place := range places {
		part := image.Rectangle{place.From, place.From.Add(place.Rect.Size())}
		if place.Rect.Empty() || !place.Rect.In(image.Rectangle{Max: size}) || !part.In(image.Rectangle{Max: place.Patch.Size}) {
			return nil, errDamaged
		}
		if covered += int64(area(part.Size())); !listed[place.Patch] {
			listed[place.Patch], p.Patches = true, append(p.Patches, place.Patch)
			pixels, length = pixels+int64(area(place.Patch.Size)), length+int64(len(place.Patch.Data))
		}
	}
	switch {
	case covered != int64(area(size)):
		return nil, errDamaged
	case len(places) > maxPlaces || pixels > maxCover*covered || length > int64(kind.maxBytes()):
		return nil, fmt.Errorf("a %v's picture has at most %d places, %d KiB, and %d times its own pixels in patches", kind, maxPlaces, kind.maxBytes()>>10, maxCover)
	}
	return p, nil
}

func area(size image.Point) int { return size.X * size.Y }

// Since returns the update that makes this picture of base, which may be any other. With a nil base it is whole.
func (p *Picture) Since(base *Picture) []byte { return bytes.Join(p.Parts(base), nil) }

// Parts is Since in pieces, which share the patches' bytes and so must not be changed.
func (p *Picture) Parts(base *Picture) [][]byte {
	if base == nil || base.Size != p.Size {
		base = new(Picture)
	}
	number := make(map[*Patch]int, len(base.Patches))
	for i, patch := range base.Patches {
		number[patch] = i
	}
	parts, reuses := [][]byte{nil}, false
	var lengths []int
	for _, patch := range p.Patches {
		if _, known := number[patch]; known {
			reuses = true
		} else {
			number[patch], parts, lengths = len(number), append(parts, patch.Data), append(lengths, len(patch.Data))
		}
	}
	if !reuses && len(base.Places) > 0 {
		return p.Parts(nil)
	}
	parts[0] = appendNumbers(appendNumbers(nil, len(base.Places), p.Size.X, p.Size.Y, len(lengths)), lengths...)
	var steps []byte
	p.compare(base, func(step, count int, place Place) {
		if r := place.Rect; step == addPlace {
			steps = appendNumbers(steps, number[place.Patch]<<stepBits|step, r.Min.X, r.Min.Y, r.Dx(), r.Dy(), place.From.X, place.From.Y)
		} else {
			steps = appendNumbers(steps, count<<stepBits|step)
		}
	})
	return append(parts, steps)
}

// compare calls take with each step that makes this picture's places of base's. It finds all that
// can be kept if both ascend by their top and then their left, as an encoder's do.
func (p *Picture) compare(base *Picture, take func(step, count int, added Place)) {
	for old, places := base.Places, p.Places; len(places) > 0; {
		at, kept, dropped := places[0].Rect.Min, 0, 0
		for kept < min(len(old), len(places)) && old[kept] == places[kept] {
			kept++
		}
		for ; dropped < len(old) && old[dropped] != places[0]; dropped++ {
			if corner := old[dropped].Rect.Min; corner.Y > at.Y || corner.Y == at.Y && corner.X >= at.X {
				break
			}
		}
		switch {
		case kept > 0:
			take(keepPlaces, kept, Place{})
			old, places = old[kept:], places[kept:]
		case dropped > 0:
			take(dropPlaces, dropped, Place{})
			old = old[dropped:]
		default:
			take(addPlace, 1, places[0])
			places = places[1:]
		}
	}
}

func appendNumbers(data []byte, numbers ...int) []byte {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, uint64(n))
	}
	return data
}

// Apply returns the picture that an update makes of this one, which may be nil if the update is whole.
// It decodes no patch and keeps no reference to the update, and takes any bytes safely.
func (p *Picture) Apply(kind Kind, update []byte) (*Picture, error) {
	r := &reader{rest: update}
	var old []Place
	var patches []*Patch
	if based := r.number(maxPlaces); based > 0 && (p == nil || len(p.Places) != based) {
		return nil, errNoBase
	} else if based > 0 {
		old, patches = p.Places, append(patches, p.Patches...)
	}
	size, lengths := r.point(), make([]int, r.number(maxPlaces))
	for i := range lengths {
		lengths[i] = r.number(kind.maxBytes())
	}
	for _, length := range lengths {
		patch, err := readPatch(bytes.Clone(r.bytes(length)))
		if err != nil {
			return nil, err
		}
		patches = append(patches, patch)
	}
	var places []Place
	for len(r.rest) > 0 && len(places) <= maxPlaces {
		code := r.number(2 * maxPlaces << stepBits)
		switch step, n := code&(1<<stepBits-1), code>>stepBits; {
		case step == keepPlaces && n <= len(old):
			places, old = append(places, old[:n]...), old[n:]
		case step == dropPlaces && n <= len(old):
			old = old[n:]
		case step == addPlace && n < len(patches):
			at := r.point()
			places = append(places, Place{image.Rectangle{at, at.Add(r.point())}, patches[n], r.point()})
		default:
			r.fail()
		}
	}
	if r.failed {
		return nil, errDamaged
	}
	return newPicture(kind, size, places)
}

// reader returns zeros once it has failed.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) fail() { r.rest, r.failed = nil, true }

func (r *reader) number(most int) int {
	n, length := binary.Uvarint(r.rest)
	if length <= 0 || n > uint64(most) {
		r.fail()
		return 0
	}
	r.rest = r.rest[length:]
	return int(n)
}

func (r *reader) point() image.Point { return image.Pt(r.number(maxSide), r.number(maxSide)) }

func (r *reader) bytes(length int) (data []byte) {
	if length > len(r.rest) {
		r.fail()
		return nil
	}
	data, r.rest = r.rest[:length], r.rest[length:]
	return data
}
