package worldfile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// FirstMesh is a world's first mesh. It must not change: a follower of release 0.1 builds its own stage, and numbers it so.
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
	// centre and half bound it. It is sharp if it reaches every corner of those bounds.
	centre, half vec.Vec
	sharp        bool
}

// Part is one copy of a shape or mesh.
type Part struct {
	*Piece
	Place
	// Detail and Shadow take account of the models round the piece.
	Detail Detail
	Shadow bool
}

// Material is what a mesh's parts must share, because it or its instance carries it.
type Material struct {
	Finish view.Finish
	Alpha  uint8
	Surface
}

// Coat is the mesh of a model's parts of one material, or of as many of them as fit one.
type Coat struct {
	Material
	Mesh  view.MeshID
	Parts []Part

	triangles int
}

func (p *Part) Material() Material {
	alpha := int(cmp.Or(p.Colour.A, 255)) * int(255-p.Clear) / 255
	return Material{p.Finish, uint8(max(alpha, 1)), p.Surface}
}

// check keeps scales and steps, which multiply, from leaving the range of a float32.
func (p *Part) check(v *tomltree.Value) {
	centre, half := p.Bounds()
	if p.Apply(centre).Len()+vec.Mul(half.Len(), p.Scale) > maxReach {
		v.Fail(fmt.Sprintf("something here reaches more than %d m from the origin", maxReach))
	} else if p.Scale < minScale || p.Scale > 1/minScale {
		v.Fail(fmt.Sprintf("the scales here multiply to %g, which is outside %g to %g", p.Scale, minScale, 1/minScale))
	}
}

// Parts lists the shapes and meshes of a piece at one of its places.
func (f *File) Parts(piece *Piece, at Place) (parts []Part) {
	if piece.Shape == Imported {
		for i := range piece.pieces {
			parts = append(parts, Part{&piece.pieces[i], at, piece.Detail, piece.Shadow})
		}
		return parts
	} else if piece.Shape != Nested {
		return []Part{{piece, at, piece.Detail, piece.Shadow}}
	}
	parts = slices.Clone(f.Models[piece.Model].Parts)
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
			colour = view.RGB(0xffffff)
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
	return max(piece.Triangles(), leastTriangles*max(len(piece.pieces), 1))
}

// model finds a model by name, reading it first if need be, so that a file may define them in any order.
func (r *reader) model(at *tomltree.Value, name string) int {
	if index, ok := r.models[name]; ok {
		return index
	}
	v := r.definitions[name]
	switch {
	case at.Failed():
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
	case m.triangles > maxModelTriangles:
		v.Fail(fmt.Sprintf("the model %q has %d triangles, and the limit is %d", name, m.triangles, maxModelTriangles))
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
		if part.check(v); part.Detail == Never || len(m.Coats) > maxCoats {
			continue
		}
		material, triangles := part.Material(), part.Triangles()
		i := slices.IndexFunc(m.Coats, func(c Coat) bool { return c.Material == material && c.triangles+triangles <= MaxMeshTriangles })
		if i < 0 {
			i, m.Coats = len(m.Coats), append(m.Coats, Coat{Material: material, Mesh: FirstMesh + view.MeshID(r.spent.meshes)})
			r.spend(v, &r.spent.meshes, 1, maxMeshes, "meshes")
		}
		m.Coats[i].Parts, m.Coats[i].triangles = append(m.Coats[i].Parts, part), m.Coats[i].triangles+triangles
	}
	if len(m.Coats) > maxCoats {
		v.Fail(fmt.Sprintf("the model %q has more than %d combinations of finish, texture and opacity", name, maxCoats))
	}
	var corners []vec.Vec
	for i := range m.Parts {
		corners = m.Parts[i].corners(corners)
	}
	m.centre, m.half = enclose(corners)
	m.sharp = m.reachesCorners()
	r.file.Models = append(r.file.Models, m)
	return len(r.file.Models) - 1
}

// scenery reads an entry, and returns where its copies stand.
func (r *reader) scenery(v *tomltree.Value) []Place {
	piece := r.piece(v)
	triangles := r.triangles(&piece)
	r.spend(v, &r.spent.placed, triangles*len(piece.Places), maxPlacedTriangles, "triangles on show")
	for _, at := range piece.Places {
		if !r.file.Shared(&piece, at) {
			r.spend(v, &r.spent.stored, triangles, maxStoredTriangles, "triangles in its meshes")
		}
		if v.Failed() {
			return nil
		}
		for _, part := range r.file.Parts(&piece, at) {
			if part.check(v); part.Solid {
				r.file.Solids = append(r.file.Solids, part.solid(part.Place))
				r.spend(v, &r.spent.solids, 1, maxSolids, "solids")
			}
		}
	}
	r.file.Scenery = append(r.file.Scenery, piece)
	return piece.Places
}

// corners appends those of the box round a part.
func (p *Part) corners(to []vec.Vec) []vec.Vec {
	centre, half := p.Bounds()
	for i := range 8 {
		side := func(bit int, half float64) float64 { return vec.Mul(float64(i>>bit&1*2-1), half) }
		to = append(to, p.Apply(centre.Add(vec.New(side(0, half.X), side(1, half.Y), side(2, half.Z)))))
	}
	return to
}

func (m *Model) reachesCorners() bool {
	var points []vec.Vec
	for i := range m.Parts {
		if part := &m.Parts[i]; part.Shape == Box && part.Taper == 1 {
			points = part.corners(points)
		} else if part.Shape == Imported {
			for _, face := range part.Faces {
				t := &part.Mesh.Triangles[face]
				points = append(points, part.Apply(part.Mesh.Positions[t.Corners[0].Position]),
					part.Apply(part.Mesh.Positions[t.Corners[1].Position]), part.Apply(part.Mesh.Positions[t.Corners[2].Position]))
			}
		}
	}
	reached, inner := map[[3]bool]bool{}, m.half.Scale(0.85)
	for _, p := range points {
		if p = p.Sub(m.centre); math.Abs(p.X) >= inner.X && math.Abs(p.Y) >= inner.Y && math.Abs(p.Z) >= inner.Z {
			reached[[3]bool{p.X > 0, p.Y > 0, p.Z > 0}] = true
		}
	}
	return len(reached) == 8
}

func enclose(corners []vec.Vec) (centre, half vec.Vec) {
	low, high := corners[0], corners[0]
	for _, p := range corners {
		low, high = low.Min(p), high.Max(p)
	}
	return low.Add(high).Scale(0.5), high.Sub(low).Scale(0.5)
}
