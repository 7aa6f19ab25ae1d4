package drawlist

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// brought is what the shaders' finish has added for a model's mesh, and for a material that glows.
const brought = 0.25

// Part is a mesh of a model, or one of the stage's that has a material.
type Part struct {
	// Loaded is nil for the stage's.
	Loaded Resource
	Paint
	// Opacity and Finish are the instance's and the material's together, as the shaders take them.
	Opacity, Finish float32
	// texture numbers the paint's.
	texture int
}

// Paint is what parts must share to be drawn by one call. Without a texture it has only TwoSided.
type Paint struct {
	Texture         Resource
	Wrap            [2]view.Wrap
	Cutoff          float32
	Blend, TwoSided bool
}

// Coat is the paint as the function of that name in look.kage takes it.
func (p *Paint) Coat() mgl32.Vec2 {
	if p.Blend {
		return mgl32.Vec2{0, 1}
	}
	return mgl32.Vec2{p.Cutoff, 0}
}

// check says what is wrong with a mesh.
func check(m *view.Mesh) error {
	if len(m.Indices) > 0 && int(slices.Max(m.Indices)) >= len(m.Vertices) {
		return fmt.Errorf("mesh %q uses vertex %d, but has only %d", m.Name, slices.Max(m.Indices), len(m.Vertices))
	}
	if pictured(m) && len(m.UVs) != len(m.Vertices) {
		return fmt.Errorf("mesh %q has a picture, but %d texture coordinates for %d vertices", m.Name, len(m.UVs), len(m.Vertices))
	}
	if pictured(m) && max(m.Material.Wrap[0], m.Material.Wrap[1]) > view.Mirror {
		return fmt.Errorf("mesh %q wraps its picture in a way that is unknown", m.Name)
	}
	return nil
}

// addPart lists an item that shows a mesh. Without its texture it is plain, or is left out if that would hide what is behind it.
func (l *List) addPart(from *Viewpoint, item Item, mesh *view.Mesh, loaded Resource) {
	p, m := Part{Loaded: loaded, Opacity: float32(item.Colour.A) / 255}, mesh.Material
	finish := item.Finish
	if m != nil {
		if p.Opacity, p.TwoSided = p.Opacity*float32(m.Opacity)/255, m.TwoSided; loaded != nil {
			finish = m.Finish
		}
	}
	if p.Finish = float32(finish); finish > view.Glowing {
		p.Finish = float32(view.Glossy)
	}
	if loaded != nil || finish == view.Glowing {
		p.Finish += brought
	}
	if loaded != nil && finish == view.Glowing {
		// The layers of a flat item are too close to sort by their own distances.
		item.squaredDistance = item.Position.Sub(from.Eye).LenSqr()
	}
	if pictured(mesh) {
		var e *entry
		if l.Store != nil && len(mesh.Vertices) > 0 {
			e = l.Store.textureOn(item.Instance, mesh)
		}
		if e != nil {
			p.Texture, p.texture, p.Wrap, p.Cutoff, p.Blend = e.Resource, e.number, m.Wrap, m.Cutoff, m.Blend
		} else if sourceOf(m).Clear {
			return
		}
	}
	l.parts = append(l.parts, p)
	if item.Part = &l.parts[len(l.parts)-1]; p.Opacity == 1 && !p.Blend {
		l.Parts = append(l.Parts, item)
	} else if p.Opacity > 0 && !from.SolidOnly {
		l.Glass = append(l.Glass, item)
	}
}

// byPaint brings together the parts that one call can draw.
func byPaint(x, y Item) int {
	rest := func(item Item) (key int) {
		p := item.Part
		if key = int(p.Wrap[0])<<8 | int(p.Wrap[1])<<4; p.TwoSided {
			key |= 2
		}
		if p.Loaded != nil {
			return (key | 1) << 16
		}
		return key<<16 | int(item.Shown)
	}
	return cmp.Or(cmp.Compare(x.Part.texture, y.Part.texture), cmp.Compare(x.Part.Cutoff, y.Part.Cutoff), cmp.Compare(rest(x), rest(y)))
}
