package lod

import (
	"image/color"
	"math"
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/modelfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// crease is the cosine of 35°, beyond which an edge is sharp. So a cylinder of twelve sides is round, and a chamfer is not.
	crease = 0.819
	// maxFan bounds the triangles at one point that are compared with each other.
	maxFan = 32
	// uvSteps to a picture's side place a corner within a sixteenth of a pixel. maxUV is in steps.
	uvSteps, maxUV = 8 * view.MaxPictureSide, 1 << 29
)

// look is all that a corner has but its point.
type look struct {
	paint
	// normal is 127 long.
	normal [3]int8
}

type paint struct {
	uv       [2]int32
	material uint16
	colour   [3]uint8
}

// material leaves colour to the vertices, so that the parts of an assembly share a few meshes.
type material struct {
	view.Material
	// texture counts from 1.
	texture int
}

func (m *material) hides() bool { return m.Opacity == 255 && !m.Blend && m.Cutoff == 0 }

func materialOf(m modelfile.Material) material {
	made := material{Material: view.Material{Opacity: 255, TwoSided: m.TwoSided}}
	if m.Blend {
		made.Opacity = m.Colour.A
	}
	if m.Picture != modelfile.None {
		made.texture, made.Wrap = m.Picture+1, [2]view.Wrap{view.Wrap(m.Wrap[0]), view.Wrap(m.Wrap[1])}
		made.Blend, made.Cutoff = m.Blend, max(0, min(m.Cutoff, 1))
	}
	if m.Unlit {
		made.Finish = view.Glowing
	} else if m.Glossy {
		made.Finish = view.Glossy
	}
	return made
}

// painter gives each corner of a surface its look.
type painter struct {
	*surface
	model *modelfile.Model
	// given has the file's materials, after one for the triangles that have none.
	given []givenMaterial
	// faces are of the triangles at one point, once a normal has had to be made there.
	faces []face
}

type givenMaterial struct {
	material
	colour color.NRGBA
	// stored is its index in the surface, plus 1: as it is, and without back faces.
	stored [2]uint16
}

type face struct {
	normal vec.Vec
	weight float64
}

func (s *surface) paint(m *modelfile.Model) {
	p := painter{surface: s, model: m}
	// White would lose its shape in a bright room, so a model with no colours at all is grey.
	plain := modelfile.Material{Colour: color.NRGBA{R: 255, G: 255, B: 255}, Picture: modelfile.None, TwoSided: true}
	if !slices.ContainsFunc(m.Colours, func(c vec.Vec) bool { return c != vec.New(1, 1, 1) }) {
		plain.Colour = color.NRGBA{R: 176, G: 182, B: 190}
	}
	for _, given := range append([]modelfile.Material{plain}, m.Materials...) {
		p.given = append(p.given, givenMaterial{material: materialOf(given), colour: given.Colour})
	}
	solid := s.solids(func(i int) bool { return p.given[m.Triangles[s.sources[i]].Material+1].hides() })
	var all fans
	all.fill(s.triangles, len(s.points))
	s.looks = make([]look, 0, len(s.points)*3/2)
	for point := range s.points {
		fan, first := all.at(int32(point)), len(s.looks)
		p.faces = p.faces[:0]
		for i, c := range fan {
			l, from := p.look(fan, i, solid[point]), max(first, len(s.looks)-maxFan)
			at := slices.Index(s.looks[from:], l)
			if at < 0 {
				at, s.looks = len(s.looks)-from, append(s.looks, l)
			}
			s.triangles[c>>2][c&3].look = int32(from + at)
		}
	}
	s.sources = nil
}

// look returns that of one corner in a fan.
func (p *painter) look(fan []int32, i int, solid bool) (l look) {
	source := &p.model.Triangles[p.sources[fan[i]>>2]]
	c, given := source.Corners[fan[i]&3], &p.given[source.Material+1]
	tone := p.model.Colours[c.Position].Clamp(0, 1)
	l.material = p.store(given, solid)
	l.colour = [3]uint8{uint8(round(tone.X * float64(given.colour.R))), uint8(round(tone.Y * float64(given.colour.G))), uint8(round(tone.Z * float64(given.colour.B)))}
	if given.texture != 0 && c.UV != modelfile.None {
		for axis, share := range p.model.UVs[c.UV] {
			l.uv[axis] = round(vec.Clamp(float64(share)*uvSteps, -maxUV, maxUV))
		}
	}
	var normal vec.Vec
	if c.Normal != modelfile.None {
		normal = p.model.Normals[c.Normal].Unit()
	}
	if normal == (vec.Vec{}) {
		normal = p.smooth(fan, i)
	}
	l.normal = [3]int8{int8(round(127 * normal.X)), int8(round(127 * normal.Y)), int8(round(127 * normal.Z))}
	return l
}

func (p *painter) store(given *givenMaterial, solid bool) uint16 {
	m, stored := given.material, &given.stored[0]
	if solid {
		m.TwoSided, stored = false, &given.stored[1]
	}
	if *stored == 0 {
		if *stored = uint16(slices.Index(p.materials, m) + 1); *stored == 0 {
			p.materials = append(p.materials, m)
			*stored = uint16(len(p.materials))
		}
	}
	return *stored - 1
}

// smooth averages the faces in a fan that make no crease with one of them. Weighing by area
// keeps a wide face flat beside a fillet, and by angle undoes how a square was cut in two.
func (p *painter) smooth(fan []int32, i int) (sum vec.Vec) {
	for _, c := range fan[len(p.faces):] {
		t := &p.triangles[c>>2]
		at := p.points[t[c&3].point].vec()
		a, b := p.points[t[after[c&3]].point].vec().Sub(at), p.points[t[before[c&3]].point].vec().Sub(at)
		normal := a.Cross(b)
		area := normal.Len()
		p.faces = append(p.faces, face{normal.Scale(1 / max(area, 1)), area * math.Atan2(area, a.Dot(b))})
	}
	stride := 1 + len(fan)/maxFan
	for j := i % stride; j < len(fan); j += stride {
		if other := &p.faces[j]; other.normal.Dot(p.faces[i].normal) > crease {
			sum = sum.AddScaled(other.normal, other.weight)
		}
	}
	return sum.Unit()
}
