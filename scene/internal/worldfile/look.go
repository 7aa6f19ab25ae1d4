package worldfile

import (
	"image/color"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// appearance is how a thing that is not scenery looks, at scale 1.
type appearance struct {
	model int
	// copies is how many of it one thing shows at once.
	copies int
	// radius is set instead for a plain ball.
	radius float64
	finish view.Finish
	accent color.NRGBA
}

func hasForm(v *tomltree.Value) bool {
	return v.Get("shape").Given() || v.Get("mesh").Given() || v.Get("model").Given()
}

// appearance reads a thing's model, mesh or shape. With none it is a ball.
func (r *reader) appearance(v *tomltree.Value, name string) appearance {
	a := appearance{model: None, copies: 1}
	if !hasForm(v) {
		a.radius = v.Need("radius").Number(0.2, 0.01, 10)
		a.finish = view.Finish(v.Get("finish").Choice(int(view.Glossy), finishNames...))
		a.accent = r.colour(v.Get("accent"), view.RGB(0xffffff))
		return a
	}
	if form := r.form(v); form.Shape == Nested {
		a.model = form.Model
	} else {
		finish := view.Finish(v.Get("finish").Choice(0, finishNames[:view.Glowing+1]...))
		a.model = r.addModel(v, name, []Piece{Piece{Form: form, Finish: finish, Places: []Place{Origin()}}.split()})
	}
	return a
}

// look is the appearance about a thing's own origin, in the scale and colour of its place.
func (r *reader) look(v *tomltree.Value, a appearance, at Place) Look {
	at.Pose = Origin().Pose
	if a.model != None {
		r.spend(v, &r.spent.placed, a.copies*r.file.Models[a.model].triangles, maxPlacedTriangles, "triangles on show")
		return r.file.Models[a.model].Instances(at)
	}
	at.Scale = vec.Mul(at.Scale, a.radius)
	look := (&Model{Coats: []Coat{{Material: Material{Finish: a.finish, Alpha: 255}, Mesh: view.MeshSphere}}}).Instances(at)
	look[0].Accent = a.accent
	return look
}
