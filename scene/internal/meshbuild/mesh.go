package meshbuild

import (
	"image/color"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// farShare is the most of a mesh's triangles that its coarse one may have and be worth a draw call.
const farShare = 0.7

// mesh joins parts of one material into one mesh about an origin. Where they crowd each other, they are darkened.
func (b *builder) mesh(name string, parts []worldfile.Part, crowd *crowd, origin mgl32.Vec3, coarse bool) view.Mesh {
	m, hidden := view.Mesh{Name: name, Material: b.material(parts[0].Surface)}, worldfile.FarOnly
	if coarse {
		hidden = worldfile.NearOnly
	}
	for i := range parts {
		part := &parts[i]
		if part.Detail&hidden != 0 {
			continue
		}
		s, at, first := b.skins.of(part.Piece, coarse), frameOf(part.Place), uint16(len(m.Vertices))
		var neighbours []*blocker
		if !s.baked {
			neighbours = crowd.round(part, len(s.corners))
		}
		for _, c := range s.corners {
			position, normal := at.apply(c.position), at.axes.Mul3x1(c.normal)
			light := openness(neighbours, position, at.apply(c.inward), normal, crowd.reach)
			vertex := view.Vertex{Position: position.Sub(origin), Normal: normal, Colour: paint(part, c, light)}
			m.Vertices, m.Radius = append(m.Vertices, vertex), max(m.Radius, vertex.Position.Len())
			if m.Material != nil && m.Material.Picture != nil {
				m.UVs = append(m.UVs, c.uv)
			}
		}
		for t := 0; t < len(s.indices); t += 3 {
			second, third := s.indices[t+1], s.indices[t+2]
			if part.Mirrored {
				second, third = third, second
			}
			m.Indices = append(m.Indices, first+s.indices[t], first+second, first+third)
		}
	}
	return m
}

// paint colours a vertex. A part with no colour of its own is white, and takes its instance's.
func paint(part *worldfile.Part, c corner, light float32) color.NRGBA {
	base, tinted := part.Colour, uint8(0)
	if base.A == 0 {
		base, tinted = color.NRGBA{R: 255, G: 255, B: 255}, 255
	}
	top := part.Top
	if top.A == 0 {
		top = base
	}
	channel := func(i int, low, high uint8) uint8 {
		// Shade takes least from blue, as the sky lights what the sun does not.
		lit := light + (1-light)*0.1*float32(i)
		value := (float32(low) + (float32(high)-float32(low))*c.height) * c.tone[i] * lit
		return uint8(mgl32.Clamp(value+0.5, 0, 255))
	}
	return color.NRGBA{R: channel(0, base.R, top.R), G: channel(1, base.G, top.G), B: channel(2, base.B, top.B), A: tinted}
}

// set makes the mesh of some parts, and a coarse one if that saves enough.
func (b *builder) set(id view.MeshID, name string, parts []worldfile.Part, crowd *crowd, origin mgl32.Vec3) {
	near, far := b.mesh(name, parts, crowd, origin, false), b.mesh(name+", far", parts, crowd, origin, true)
	if len(near.Indices) == 0 {
		near = far
	}
	if len(far.Indices) > 0 && float32(len(far.Indices)) <= farShare*float32(len(near.Indices)) {
		near.Far, near.Radius = b.reserve(), max(near.Radius, far.Radius)
		b.stage.Meshes[near.Far] = far
	}
	b.stage.Meshes[id] = near
}

func (b *builder) reserve() view.MeshID {
	b.stage.Meshes = append(b.stage.Meshes, view.Mesh{})
	return view.MeshID(len(b.stage.Meshes) - 1)
}

// standard makes the meshes that every stage starts with.
func (b *builder) standard() {
	two := vec.New(2, 2, 2)
	for id, form := range []worldfile.Form{
		view.MeshSphere:   {Shape: worldfile.Ball, Size: two, Sides: 20, Smooth: true},
		view.MeshBox:      {Shape: worldfile.Box, Size: two, Taper: 1},
		view.MeshCylinder: {Shape: worldfile.Cylinder, Size: two, Taper: 1, Sides: 20, Smooth: true},
	} {
		parts := []worldfile.Part{{Piece: &worldfile.Piece{Form: form}, Place: worldfile.Origin()}}
		b.set(view.MeshID(id), []string{"sphere", "box", "cylinder"}[id], parts, &crowd{}, mgl32.Vec3{})
	}
	b.stage.Meshes[view.MeshRing] = flatBand("ring", 0.95, 48)
	b.stage.Meshes[view.MeshDisc] = flatBand("disc", 0, 32)
}

// flatBand faces up, between an inner radius and 1.
func flatBand(name string, inner float32, sides int) view.Mesh {
	m := view.Mesh{Name: name, Radius: 1}
	for i, p := range circle(mgl32.Vec3{}, back, right, 1, sides) {
		m.Vertices = append(m.Vertices, view.Vertex{Position: p, Normal: up, Colour: white}, view.Vertex{Position: p.Mul(inner), Normal: up, Colour: white})
		here, next := uint16(2*i), uint16(2*((i+1)%sides))
		if m.Indices = append(m.Indices, here, next, here+1); inner > 0 {
			m.Indices = append(m.Indices, next, next+1, here+1)
		}
	}
	return m
}

var white = color.NRGBA{R: 255, G: 255, B: 255, A: 255}
