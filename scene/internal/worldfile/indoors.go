package worldfile

import (
	"image/color"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// Lamp is light that is baked into the scenery of a world that is indoors. It casts no shadow.
type Lamp struct {
	Position vec.Vec
	// Aim is a unit vector, or zero if it shines all round.
	Aim    vec.Vec
	Colour color.NRGBA
	// Strength is its light nearby, as a share of the room's, which fades to nothing at Reach.
	Strength, Reach float64
}

func (r *reader) indoors(root *tomltree.Value) {
	f := r.file
	if v := root.Get("indoors"); v.Given() {
		f.Indoors, f.Sky.Fill = true, r.colour(v.Get("fill"), view.RGB(0xb0aaa2))
	}
	each(root.Get("lamp"), maxLamps, func(v *tomltree.Value) {
		if !f.Indoors {
			v.Fail("a lamp shines only in a world that has an [indoors] table")
		}
		aim, strength, reach := point(v.Get("aim")), v.Get("strength").Number(0.5, 0, 10), v.Get("reach").Number(3, 0.1, 100)
		if aim != (vec.Vec{}) {
			aim = aim.Unit()
		}
		places := r.places(v)
		r.spend(v, &r.spent.lamps, len(places), maxLamps, "lamps")
		for _, at := range places {
			if at.Colour.A == 0 {
				at.Colour = view.RGB(0xffe2b8)
			}
			f.Lamps = append(f.Lamps, Lamp{at.Position, at.Apply(aim).Sub(at.Position).Scale(1 / at.Scale), at.Colour, strength, reach})
		}
	})
}

// Baked says whether scenery that stands in a place has the light of its room baked into it.
func (f *File) Baked(at Place) bool { return f.Indoors && f.contains(at.Position) }

// Shared says whether a piece of scenery is drawn there with its model's own meshes.
func (f *File) Shared(p *Piece, at Place) bool {
	return p.Shape == Nested && !at.Mirrored && p.Detail == Always && !f.Baked(at)
}
