package worldfile

import (
	"cmp"
	"fmt"
	"image/color"
	"strings"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/modelfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// Shape is what a piece is.
type Shape uint8

// The shapes. The last two are chosen by the keys "mesh" and "model".
const (
	Box Shape = iota
	Cylinder
	Ramp
	Ball
	Cone
	Ring
	Lathe
	Tube
	Prism
	Panel
	Imported
	Nested
)

var shapeNames = []string{"box", "cylinder", "ramp", "sphere", "cone", "ring", "lathe", "tube", "prism", "panel"}

// Detail says at which distances a piece of a model is drawn.
type Detail uint8

// The details.
const (
	Always Detail = iota
	NearOnly
	FarOnly
	Never
)

// Piece is a shape, a mesh or a model, and the places where it stands.
type Piece struct {
	Form
	Places []Place
	Finish view.Finish
	Detail Detail
	// Top, unless clear, is the colour that the piece blends to at its top.
	Top color.NRGBA
	// Mottle is how much the brightness of its faces varies.
	Mottle float64
	// Solid pieces collide; Shadow ones darken the ground.
	Solid, Shadow bool
	// pieces stand for a mesh, one for each of its groups.
	pieces []Piece
}

// Form is a piece's geometry, about its own origin.
type Form struct {
	Shape Shape
	// Size is the whole width, height and depth.
	Size vec.Vec
	// Sides is the number of faces round it, and Steps a ramp's stairs or a ring's segments.
	Sides, Steps int
	// Taper scales the top. Bevel cuts a box's edges. Rough dents it, by Seed.
	Taper, Bevel, Rough float64
	Seed                int
	// Radius is a tube's, or that of a ring's rim. Arc is a ring's share of a circle.
	Radius, Arc float64
	// Points are a tube's line, a prism's outline in x and z, or a lathe's radii in x and heights in y.
	Points []vec.Vec
	Smooth bool
	Mesh   *modelfile.Model
	Model  int
	// Group has a shape's surface, and says which of a Mesh's triangles a part has. The whole has groups instead.
	Group
	groups []Group
	// Tile is the width and height that a shape's texture covers, or zero if it is stretched over each side.
	Tile [2]float64
	// centre and half bound Mesh.
	centre, half vec.Vec
}

// piece reads one entry of a model or of the scenery.
func (r *reader) piece(v *tomltree.Value) Piece {
	p := Piece{Form: r.form(v), Shadow: v.Get("shadow").Bool(true)}
	if p.Shape != Nested {
		p.Finish = view.Finish(v.Get("finish").Choice(0, finishNames[:view.Glowing+1]...))
		p.Top = r.colour(v.Get("top"), color.NRGBA{})
		p.Mottle = v.Get("mottle").Number(0, 0, 1)
		p.Solid = v.Get("solid").Bool(false)
	}
	p.Detail = Detail(v.Get("show").Choice(0, "always", "near", "far", "never"))
	p.Places = r.places(v)
	return p.split()
}

var finishNames = []string{"matt", "glossy", "glowing", "striped", "banded", "spotted"}

func (r *reader) form(v *tomltree.Value) Form {
	shape, mesh, model := v.Get("shape"), v.Get("mesh"), v.Get("model")
	switch {
	case shape.Given() && (mesh.Given() || model.Given()), mesh.Given() && model.Given():
		v.Fail(`give only one of "shape", "mesh" and "model"`)
	case model.Given():
		if index := r.model(model, model.Text("")); index != None {
			return Form{Shape: Nested, Model: index}
		}
	case mesh.Given():
		f := r.mesh(mesh)
		f.Smooth = v.Get("smooth").Bool(false)
		return f
	default:
		f := r.primitive(v, Shape(v.Need("shape").Choice(0, shapeNames...)))
		if n := f.Triangles(); n > MaxMeshTriangles {
			v.Fail(fmt.Sprintf("this shape has %d triangles, and the limit is %d", n, MaxMeshTriangles))
		}
		r.texture(v, &f)
		return f
	}
	return Form{}
}

func (r *reader) primitive(v *tomltree.Value, shape Shape) Form {
	f := Form{Shape: shape, Taper: 1}
	switch shape {
	case Box:
		f.Size = size(v.Need("size"))
		f.Taper = v.Get("taper").Number(1, 0, 10)
		f.Bevel = v.Get("bevel").Number(0, 0, min(f.Size.X, f.Size.Y, f.Size.Z)/2)
		f.Smooth = v.Get("smooth").Bool(false)
		return f
	case Panel:
		f.Size.X, f.Size.Y = pair(v.Need("size"), minLength, maxDistance)
		return f
	case Ramp:
		f.Size = size(v.Need("size"))
		f.Steps = v.Get("steps").Whole(0, 0, 100)
		return f
	case Prism:
		f.Points = points(v.Need("outline"), 3)
		f.Size.Y = length(v.Need("height"), 1)
		f.Taper = v.Get("taper").Number(1, 0, 10)
		return f
	case Ball:
		f.Size = roundSize(v, shape)
	case Cylinder:
		f.Size, f.Taper = roundSize(v, shape), v.Get("taper").Number(1, 0, 10)
	case Cone:
		f.Size, f.Taper = roundSize(v, shape), 0
	case Ring:
		across := vec.Mul(2, length(v.Need("radius"), 1))
		f.Radius = vec.Mul(0.5, length(v.Need("thickness"), 0.1))
		f.Size = vec.Vec{X: across, Y: vec.Mul(2, f.Radius), Z: across}
		f.Arc = v.Get("arc").Number(360, 1, 360) / 360
		f.Steps = v.Get("segments").Whole(16, 2, 128)
	case Lathe:
		for _, point := range atLeast(v.Need("profile"), 2) {
			n := numbers(point, 2, 2, maxDistance, "[radius, height]")
			f.Points = append(f.Points, vec.Vec{X: max(n[0], 0), Y: n[1]})
		}
	case Tube:
		f.Points = points(v.Need("points"), 2)
		f.Radius = length(v.Need("radius"), 0.1)
		f.Taper = v.Get("taper").Number(1, 0, 10)
	}
	sides := 12
	if shape == Ring || shape == Tube {
		sides = 6
	}
	f.Sides = v.Get("sides").Whole(sides, 3, 128)
	f.Rough = v.Get("rough").Number(0, 0, 1)
	f.Seed = v.Get("seed").Whole(0, 0, 1<<30)
	f.Smooth = v.Get("smooth").Bool(f.Rough == 0 && f.Sides >= sides)
	return f
}

// roundSize reads a size, or a radius and perhaps a height.
func roundSize(v *tomltree.Value, shape Shape) vec.Vec {
	if given := v.Get("size"); given.Given() {
		return size(given)
	}
	across := vec.Mul(2, length(v.Need("radius"), 1))
	if shape == Ball {
		return vec.Vec{X: across, Y: across, Z: across}
	}
	return vec.Vec{X: across, Y: length(v.Need("height"), 1), Z: across}
}

// Triangles is at least as many as a shape or mesh is drawn with.
func (f *Form) Triangles() int {
	switch f.Shape {
	case Box:
		if f.Bevel > 0 {
			return 44
		}
		return 12
	case Ramp:
		return 8 + 8*f.Steps
	case Cylinder, Cone:
		return 4 * f.Sides
	case Ball:
		return max(f.Sides*(f.Sides+1), 20)
	case Ring:
		return 2 * f.Sides * (f.Steps + 1)
	case Lathe, Tube:
		return 2 * f.Sides * len(f.Points)
	case Prism:
		return 4 * len(f.Points)
	case Panel:
		return 2
	case Imported:
		return cmp.Or(len(f.Faces), len(f.Mesh.Triangles))
	}
	return 0
}

// Bounds is the box round a shape or mesh.
func (f *Form) Bounds() (centre, half vec.Vec) {
	if f.Shape != Imported && f.Points == nil {
		half = f.Size.Scale(0.5)
		if f.Shape == Ring {
			half = half.Add(vec.Vec{X: f.Radius, Z: f.Radius})
		}
		return vec.Vec{}, half
	}
	if f.Shape == Imported {
		return f.centre, f.half
	}
	centre, half = enclose(f.Points)
	switch f.Shape {
	case Lathe:
		widest := centre.X + half.X
		centre.X, half.X, half.Z = 0, widest, widest
	case Prism:
		centre.Y, half.Y = 0, f.Size.Y/2
	case Tube:
		half = half.Add(vec.Vec{X: f.Radius, Y: f.Radius, Z: f.Radius})
	}
	return centre, half
}

// solid is the nearest thing to the form that the simulation can collide with.
func (f *Form) solid(at Place) physics.Solid {
	centre, half := f.Bounds()
	half = half.Scale(at.Scale).Max(vec.New(minLength, minLength, minLength))
	s := physics.Solid{Kind: physics.Box, Position: at.Apply(centre), Rotation: at.Rotation, Half: half}
	switch f.Shape {
	case Ramp:
		s.Kind = physics.Ramp
	case Cylinder, Cone, Ball, Lathe, Ring:
		s.Kind = physics.Cylinder
		s.Half.X = max(s.Half.X, s.Half.Z)
		s.Half.Z = s.Half.X
	}
	return s
}

// mesh reads a model's file, once however often it is named.
func (r *reader) mesh(v *tomltree.Value) Form {
	name := v.Text("")
	if f, ok := r.meshes[name]; ok || v.Failed() {
		return f
	}
	if len(r.meshes) == MaxMeshFiles || len(name) > MaxMeshName {
		v.Fail(fmt.Sprintf("a world may use at most %d mesh files, with names of at most %d bytes", MaxMeshFiles, MaxMeshName))
		return Form{}
	}
	data, err := r.open(name, false)
	if err != nil {
		v.Fail(fmt.Sprintf("cannot read the mesh %.80q: %v", name, err))
		return Form{}
	}
	m, err := modelfile.Read(strings.ReplaceAll(name, `\`, "/"), data, func(name string) ([]byte, error) { return r.open(name, true) }, maxModelTriangles)
	if err != nil {
		v.Fail(err.Error())
		return Form{}
	}
	for _, warning := range m.Warnings {
		r.warn("%s: %s", name, warning)
	}
	f := Form{Shape: Imported, Mesh: m, groups: r.groups(m)}
	f.centre, f.half = enclose(m.Positions)
	r.meshes[name] = f
	return f
}
