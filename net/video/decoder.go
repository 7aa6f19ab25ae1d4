package video

import (
	"fmt"
	"image"
	"image/draw"
	"maps"
	"slices"
)

// Changed returns the places that must be drawn over an earlier picture of the same size to make this one. With any other, that is all of them.
func (p *Picture) Changed(since *Picture) (places []Place) {
	if since == nil || since.Size != p.Size {
		return p.Places
	}
	p.compare(since, func(step, _ int, place Place) {
		if step == addPlace {
			places = append(places, place)
		}
	})
	return places
}

// Decoder turns one feed's pictures into pixels. It may be given any of them, and skip any. Its zero value is ready.
type Decoder struct {
	// Pixels are opaque, and nil until the first picture. They are replaced when the size changes.
	Pixels *image.RGBA

	drawn *Picture
	// decoded has nil for a patch that is damaged, and damage says why.
	decoded map[*Patch]*image.RGBA
	damage  error
}

// Prepare decodes one more of a picture's patches, and returns true once there is none left. It is for a
// caller that must not stall: a screen's patch takes a few milliseconds, and the Draw that follows only copies.
func (d *Decoder) Prepare(p *Picture) (ready bool) {
	if p == nil || p == d.drawn {
		return true
	}
	if d.decoded == nil {
		d.decoded = map[*Patch]*image.RGBA{}
	}
	// A caller may move on to a newer picture without drawing this one.
	if len(d.decoded) > len(p.Patches) {
		d.keepOnly(p)
	}
	at := slices.IndexFunc(p.Patches, func(patch *Patch) bool { _, done := d.decoded[patch]; return !done })
	if at >= 0 {
		var err error
		if d.decoded[p.Patches[at]], err = p.Patches[at].decode(); err != nil {
			d.damage = fmt.Errorf("a part of the %v's picture is damaged: %w", p.Kind, err)
		}
	}
	return at < 0
}

func (d *Decoder) keepOnly(p *Picture) {
	shown := make(map[*Patch]bool, len(p.Patches))
	for _, patch := range p.Patches {
		shown[patch] = true
	}
	maps.DeleteFunc(d.decoded, func(patch *Patch, _ *image.RGBA) bool { return !shown[patch] })
}

// Draw brings Pixels up to a picture, and returns the parts that it drew. It does nothing
// for nil, or for the picture that it drew last. A damaged patch is drawn black, and is the error.
func (d *Decoder) Draw(p *Picture) (changed []image.Rectangle, err error) {
	if p == nil || p == d.drawn {
		return nil, nil
	}
	for ready := false; !ready; {
		ready = d.Prepare(p)
	}
	if d.Pixels == nil || d.Pixels.Rect.Max != p.Size {
		d.Pixels = image.NewRGBA(image.Rectangle{Max: p.Size})
		draw.Draw(d.Pixels, d.Pixels.Rect, image.Black, image.Point{}, draw.Src)
	}
	for _, place := range p.Changed(d.drawn) {
		var source image.Image = image.Black
		if pixels := d.decoded[place.Patch]; pixels != nil {
			source = pixels
		}
		draw.Draw(d.Pixels, place.Rect, source, place.From, draw.Src)
		changed = append(changed, place.Rect)
	}
	d.keepOnly(p)
	d.drawn, d.damage, err = p, nil, d.damage
	return changed, err
}
