package lod

import (
	"bytes"
	"errors"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/modelfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// What Build makes is well within these.
const (
	maxStray     = 16 * steps
	maxMaterials = 1 << 14
	maxNodes     = 1 << 15
	maxDepth     = 32
	maxChildren  = 4
	// maxTriangles is for all levels together.
	maxTriangles = 4 * modelfile.MaxTriangles
	// leastVertex is in bytes.
	leastVertex = 6
)

var errDamaged = errors.New("the model's meshes are damaged, or from a later version of Tandem")

// reader gives zeros once it has failed, so that every loop ends.
type reader struct {
	data             []byte
	at               int
	failed           bool
	materials        []material
	nodes, triangles int
	pause            func() bool
}

// Read trusts nothing in the data, and takes memory in step with its length. A texture that is nil or missing leaves its meshes plain.
func Read(data []byte, textures []*view.Picture, maxParts int) (whole *view.Model, parts []*view.Model, err error) {
	return ReadPausing(data, textures, maxParts, func() bool { return true })
}

// ReadPausing is Read that calls pause before each mesh, and fails if that returns false.
func ReadPausing(data []byte, textures []*view.Picture, maxParts int, pause func() bool) (whole *view.Model, parts []*view.Model, err error) {
	r := &reader{pause: pause, data: data, at: len(mark), failed: !bytes.HasPrefix(data, []byte(mark))}
	r.materials = make([]material, r.upTo(maxMaterials))
	for i := range r.materials {
		r.materials[i] = r.material(textures)
	}
	whole = new(view.Model)
	for range r.upTo(maxParts) {
		root := r.node(0)
		whole.Finer, parts = append(whole.Finer, root), append(parts, r.levels(root))
	}
	if whole = r.levels(bound(whole)); r.failed || r.at != len(data) || len(parts) == 0 {
		return nil, nil, errDamaged
	}
	return whole, parts, nil
}

func (r *reader) number() (n uint32) {
	for shift := 0; shift < 35 && r.at < len(r.data); shift += 7 {
		b := r.data[r.at]
		r.at++
		if n |= uint32(b&127) << shift; b < 128 {
			return n
		}
	}
	r.failed = true
	return 0
}

func (r *reader) signed() int32 {
	n := r.number()
	return int32(n>>1) ^ -int32(n&1)
}

func (r *reader) upTo(most int) int {
	n := int64(r.number())
	if r.failed = r.failed || n > int64(most); r.failed {
		return 0
	}
	return int(n)
}

func (r *reader) three() [3]byte {
	if r.failed = r.failed || r.at+3 > len(r.data); r.failed {
		return [3]byte{}
	}
	r.at += 3
	return [3]byte(r.data[r.at-3:])
}

func (r *reader) material(textures []*view.Picture) (m material) {
	if m.texture = r.upTo(maxMaterials); m.texture > 0 && m.texture <= len(textures) {
		m.Picture = textures[m.texture-1]
	}
	m.Wrap = [2]view.Wrap{view.Wrap(r.upTo(int(view.Mirror))), view.Wrap(r.upTo(int(view.Mirror)))}
	m.Opacity, m.Blend, m.Cutoff = uint8(r.upTo(255)), r.upTo(1) == 1, float32(r.upTo(255))/255
	m.TwoSided, m.Finish = r.upTo(1) == 1, view.Finish(r.upTo(int(view.Glowing)))
	return m
}

func (r *reader) node(depth int) *view.Model {
	m := r.level()
	r.failed = r.failed || depth > maxDepth
	for range r.upTo(maxChildren) {
		m.Finer = append(m.Finer, r.node(depth+1))
	}
	return bound(m)
}

// levels puts coarser ones above a model.
func (r *reader) levels(m *view.Model) *view.Model {
	for range r.upTo(maxDepth) {
		coarser := r.level()
		if coarser.Finer = m.Finer; len(m.Meshes) > 0 {
			coarser.Finer = []*view.Model{m}
		}
		m = bound(coarser)
	}
	return m
}

func (r *reader) level() *view.Model {
	r.nodes++
	r.failed = r.failed || r.nodes > maxNodes
	m := &view.Model{Error: float32(r.upTo(maxStray)) / steps}
	for n := r.upTo(maxMaterials); n > 0 && !r.failed; n-- {
		m.Meshes = append(m.Meshes, r.mesh())
	}
	return m
}

func (r *reader) mesh() *view.Mesh {
	index, left := r.upTo(len(r.materials)-1), len(r.data)-r.at
	triangles := r.upTo(min(maxVertices/3, left/3, maxTriangles-r.triangles))
	vertices := r.upTo(min(3*triangles, left/leastVertex))
	if r.failed = r.failed || triangles == 0 || !r.pause(); r.failed {
		return new(view.Mesh)
	}
	r.triangles += triangles
	material := &r.materials[index]
	m := &view.Mesh{Material: &material.Material, Indices: make([]uint16, 3*triangles), Vertices: make([]view.Vertex, vertices)}
	next := 0
	for i := range m.Indices {
		back := r.upTo(next)
		if m.Indices[i] = uint16(next - back); back == 0 {
			next++
		}
	}
	if r.failed = r.failed || next != vertices; material.texture != 0 {
		m.UVs = make([]mgl32.Vec2, vertices)
	}
	r.vertices(m)
	return m
}

func (r *reader) vertices(m *view.Mesh) {
	var at point
	var uv [2]int32
	var farthest float32
	colour := color.NRGBA{A: 255}
	for i := range m.Vertices {
		x := r.signed()
		at = point{at[0] + x>>1, at[1] + r.signed(), at[2] + r.signed()}
		r.failed = r.failed || min(at[0], at[1], at[2]) < -steps/2 || max(at[0], at[1], at[2]) > steps/2
		n := r.three()
		if m.UVs != nil {
			uv = [2]int32{uv[0] + r.signed(), uv[1] + r.signed()}
			m.UVs[i] = mgl32.Vec2{float32(uv[0]) / uvSteps, float32(uv[1]) / uvSteps}
		}
		if x&1 != 0 {
			c := r.three()
			colour.R, colour.G, colour.B = c[0], c[1], c[2]
		}
		if n == ([3]byte{}) {
			n[1] = 1
		}
		v := &m.Vertices[i]
		v.Position, v.Colour = mgl32.Vec3{float32(at[0]) / steps, float32(at[1]) / steps, float32(at[2]) / steps}, colour
		v.Normal = mgl32.Vec3{float32(int8(n[0])), float32(int8(n[1])), float32(int8(n[2]))}.Normalize()
		farthest = max(farthest, v.Position.Dot(v.Position))
	}
	m.Radius = float32(math.Sqrt(float64(farthest)))
}

// bound finds a model's sphere, and sees that it is no better than what it stands for.
func bound(m *view.Model) *view.Model {
	low, high := mgl32.Vec3{1, 1, 1}, mgl32.Vec3{-1, -1, -1}
	each := func(visit func(centre mgl32.Vec3, radius float32)) {
		for _, finer := range m.Finer {
			visit(finer.Centre, finer.Radius)
		}
		for _, mesh := range m.Meshes {
			for i := range mesh.Vertices {
				visit(mesh.Vertices[i].Position, 0)
			}
		}
	}
	each(func(centre mgl32.Vec3, radius float32) {
		for axis, at := range centre {
			low[axis], high[axis] = min(low[axis], at-radius), max(high[axis], at+radius)
		}
	})
	m.Centre = low.Add(high).Mul(0.5)
	each(func(centre mgl32.Vec3, radius float32) { m.Radius = max(m.Radius, centre.Sub(m.Centre).Len()+radius) })
	for _, finer := range m.Finer {
		m.Error = max(m.Error, finer.Error)
	}
	return m
}
