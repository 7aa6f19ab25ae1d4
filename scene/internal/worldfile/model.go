package worldfile

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/tomltree"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// FirstMesh is a world's first mesh. Those before it are the standard ones and the avatar's.
const FirstMesh view.MeshID = 16

// leastTriangles is what any part counts as, so that limits on triangles bound parts too.
const leastTriangles = 8

// Model is a named group of shapes and meshes, with the models in it dissolved.
type Model struct {
	Name  string
	Parts []Part
	// Coats are its meshes: one for each way that its parts take the light.
	Coats []Coat

	triangles, depth int
}

// Part is one copy of a shape or mesh.
type Part struct {
	*Piece
	Place
	// Detail and Shadow take account of the models round the piece.
	Detail Detail
	Shadow bool
}

// Material is what a mesh's parts must share, because its instance carries it.
type Material struct {
	Finish view.Finish
	Alpha  uint8
}

// Coat is the mesh of all of a model's parts of one material.
type Coat struct {
	Material
	Mesh view.MeshID
}

func (p *Part) Material() Material {
	if p.Colour.A == 0 {
		return Material{p.Finish, 255}
	}
	return Material{p.Finish, p.Colour.A}
}

// Parts lists the shapes and meshes of a piece at one of its places.
func (f *File) Parts(piece *Piece, at Place) []Part {
	if piece.Shape != Nested {
		return []Part{{piece, at, piece.Detail, piece.Shadow}}
	}
	parts := slices.Clone(f.Models[piece.Model].Parts)
	for i := range parts {
		part := &parts[i]
		part.Place, part.Shadow = at.Contain(part.Place), part.Shadow && piece.Shadow
		part.Detail |= piece.Detail // NearOnly and FarOnly together are Never
	}
	return parts
}

// Instances shows the model in a place that is not mirrored.
func (m *Model) Instances(at Place) Look {
	var look Look
	for _, coat := range m.Coats {
		colour := at.Colour
		if colour.A == 0 {
			colour = rgb(0xffffff)
		}
		colour.A = uint8(int(colour.A) * int(coat.Alpha) / 255)
		look = append(look, view.Instance{
			Pose:  view.Pose{Position: at.Position.View(), Rotation: at.Rotation.View()},
			Scale: vec.New(at.Scale, at.Scale, at.Scale).View(), Colour: colour, Mesh: coat.Mesh, Finish: coat.Finish,
		})
	}
	return look
}

func (r *reader) triangles(piece *Piece) int {
	if piece.Shape == Nested {
		return r.file.Models[piece.Model].triangles
	}
	return max(piece.Triangles(), leastTriangles)
}

// model finds a model by name, reading it first if need be, so that their order is free.
func (r *reader) model(name *tomltree.Value) int {
	return r.modelNamed(name, name.Text(""))
}

func (r *reader) modelNamed(at *tomltree.Value, name string) int {
	if index, ok := r.models[name]; ok || at.Failed() {
		if !ok {
			return None
		}
		return index
	}
	v := r.definitions[name]
	switch {
	case v == nil:
		at.Fail(fmt.Sprintf("there is no model named %.40q%s", name, suggestion(name, r.definitions)))
	case slices.Contains(r.reading, name):
		at.Fail(fmt.Sprintf("the model %q contains itself", name))
	default:
		r.reading = append(r.reading, name)
		var pieces []Piece
		for _, entry := range v.Need("parts").List(maxCopies) {
			pieces = append(pieces, r.piece(entry))
		}
		r.reading = r.reading[:len(r.reading)-1]
		r.models[name] = r.addModel(v, name, pieces)
		return r.models[name]
	}
	return None
}

func (r *reader) addModel(v *tomltree.Value, name string, pieces []Piece) int {
	m := Model{Name: name, depth: 1}
	for i := range pieces {
		m.triangles += r.triangles(&pieces[i]) * len(pieces[i].Places)
		if pieces[i].Shape == Nested {
			m.depth = max(m.depth, 1+r.file.Models[pieces[i].Model].depth)
		}
	}
	switch {
	case len(pieces) == 0:
		v.Fail(fmt.Sprintf("the model %q has no parts", name))
	case m.depth > maxNesting:
		v.Fail(fmt.Sprintf("models may be nested at most %d deep", maxNesting))
	case m.triangles > MaxModelTriangles:
		v.Fail(fmt.Sprintf("the model %q has %d triangles, and the limit is %d", name, m.triangles, MaxModelTriangles))
	}
	if r.spend(v, &r.spent.stored, m.triangles, maxStoredTriangles, "triangles in its meshes"); v.Failed() {
		return None
	}
	for i := range pieces {
		for _, at := range pieces[i].Places {
			m.Parts = append(m.Parts, r.file.Parts(&pieces[i], at)...)
		}
	}
	for _, part := range m.Parts {
		known := slices.ContainsFunc(m.Coats, func(c Coat) bool { return c.Material == part.Material() })
		if !known && part.Detail != Never {
			m.Coats = append(m.Coats, Coat{part.Material(), FirstMesh + view.MeshID(r.spent.meshes)})
			r.spend(v, &r.spent.meshes, 1, maxMeshes, "meshes")
		}
	}
	r.file.Models = append(r.file.Models, m)
	return len(r.file.Models) - 1
}

func (r *reader) scenery(v *tomltree.Value) {
	piece := r.piece(v)
	triangles := r.triangles(&piece)
	r.spend(v, &r.spent.placed, triangles*len(piece.Places), maxPlacedTriangles, "triangles of scenery")
	for _, at := range piece.Places {
		if !piece.Shared(at) {
			r.spend(v, &r.spent.stored, triangles, maxStoredTriangles, "triangles in its meshes")
		}
		if v.Failed() {
			return
		}
		for _, part := range r.file.Parts(&piece, at) {
			if !part.Solid {
				continue
			}
			s := part.solid(part.Place)
			if !(s.Position.Len()+s.Half.Len() <= 4*maxDistance) {
				v.Fail(fmt.Sprintf("something solid here reaches beyond %d m from the origin", 4*maxDistance))
			}
			r.file.Solids = append(r.file.Solids, s)
			r.spend(v, &r.spent.solids, 1, maxSolids, "solids")
		}
	}
	r.file.Scenery = append(r.file.Scenery, piece)
}

// Shared says whether a piece of scenery is drawn there with its model's own meshes.
func (p *Piece) Shared(at Place) bool { return p.Shape == Nested && !at.Mirrored && p.Detail == Always }

// appearance is how a thing that is not scenery looks, at scale 1.
type appearance struct {
	model int
	// radius is set instead for a plain ball.
	radius float64
	finish view.Finish
	accent color.NRGBA
}

// appearance reads a thing's model, mesh or shape. With none it is a ball.
func (r *reader) appearance(v *tomltree.Value, name string) appearance {
	a := appearance{model: None}
	if !v.Get("shape").Given() && !v.Get("mesh").Given() && !v.Get("model").Given() {
		a.radius = v.Need("radius").Number(0.2, 0.01, 10)
		a.finish = view.Finish(v.Get("finish").Choice(int(view.Glossy), finishNames...))
		a.accent = r.colour(v.Get("accent"), rgb(0xffffff))
		return a
	}
	if form := r.form(v); form.Shape == Nested {
		a.model = form.Model
	} else {
		finish := view.Finish(v.Get("finish").Choice(0, finishNames[:view.Glowing+1]...))
		a.model = r.addModel(v, name, []Piece{{Form: form, Finish: finish, Places: []Place{Origin()}}})
	}
	return a
}

// look is the appearance about a thing's own origin, in the scale and colour of its place.
func (r *reader) look(a appearance, at Place) Look {
	at.Pose = Origin().Pose
	if a.model != None {
		return r.file.Models[a.model].Instances(at)
	}
	at.Scale = vec.Mul(at.Scale, a.radius)
	look := (&Model{Coats: []Coat{{Material{a.finish, 255}, view.MeshSphere}}}).Instances(at)
	look[0].Accent = a.accent
	return look
}

// bounds is the box round a model.
func (m *Model) bounds() (centre, half vec.Vec) {
	var corners []vec.Vec
	for _, part := range m.Parts {
		centre, half := part.Bounds()
		for i := range 8 {
			side := func(bit int, half float64) float64 { return vec.Mul(float64(i>>bit&1*2-1), half) }
			corners = append(corners, part.Apply(centre.Add(vec.New(side(0, half.X), side(1, half.Y), side(2, half.Z)))))
		}
	}
	return enclose(corners)
}

func enclose(corners []vec.Vec) (centre, half vec.Vec) {
	low, high := corners[0], corners[0]
	for _, p := range corners {
		low = vec.New(min(low.X, p.X), min(low.Y, p.Y), min(low.Z, p.Z))
		high = vec.New(max(high.X, p.X), max(high.Y, p.Y), max(high.Z, p.Z))
	}
	return low.Add(high).Scale(0.5), high.Sub(low).Scale(0.5)
}
