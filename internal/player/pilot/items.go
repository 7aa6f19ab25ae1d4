package pilot

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/internal/player/raycast"
	"github.com/tandem-vr/tandem/scene/view"
)

// itemGap is the furthest from an item's box that a hand grabs it without pointing, in metres.
const itemGap = 0.06

// Items is the part of a gallery that finds the true surfaces of what players have added.
type Items interface {
	Cast(v *view.View, ray raycast.Ray, limit float32) (gallery.Hit, bool)
}

// SetItems has the hands aim at items by their surfaces. Until then they aim as at any thing, by a sphere.
func (p *Pilot) SetItems(items Items) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.driver.items = items
}

// Docked says whether an item is on a screen.
func Docked(v *view.View, item *view.Item) bool {
	on := v.Item(item.On)
	return on != nil && on.Kind == view.ScreenItem && item.Kind != view.NoteItem
}

// lastCast spares a ray's cast from being made again for each look at the state.
type lastCast struct {
	ray  raycast.Ray
	tick uint64
	hit  gallery.Hit
}

// pointedItem is where a ray in the world meets an item. It has no Thing if that is nowhere.
func (d *driver) pointedItem(side view.Side, ray raycast.Ray) gallery.Hit {
	if d.items == nil || len(d.view.Items) == 0 {
		return gallery.Hit{}
	}
	for _, c := range d.casts {
		if c.ray == ray && c.tick == d.view.Tick {
			return c.hit
		}
	}
	hit, _ := d.items.Cast(&d.view, ray, holdRange)
	d.casts[side] = lastCast{ray, d.view.Tick, hit}
	return hit
}

// loose says whether a grab may take an item. A slide stays on its screen until its card takes it down.
func (d *driver) loose(item *view.Item) bool { return !item.Locked && !Docked(&d.view, item) }

// touchesItem says whether a headset's hand is at an item's box. A desk's hands take only what the crosshair is on.
func (d *driver) touchesItem(item *view.Item, at mgl32.Vec3) bool {
	frame, found := d.view.Frame(item.ID)
	if !found || d.controls.Desk || item.Kind.Fixture() {
		return false
	}
	for axis, offset := range frame.Local(at).Sub(item.Centre) {
		if (mgl32.Abs(offset)-item.Half[axis])*frame.Size > itemGap {
			return false
		}
	}
	return true
}
