// Package batch does on the CPU what a vertex shader would: it transforms and
// clips a draw list into a few lists of triangles, and one for each texture.
// The fields of their vertices are described in assets/shaders/window.kage.
package batch

import (
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

// Triangles is what one draw call draws.
type Triangles struct {
	Vertices []ebiten.Vertex
	Indices  []uint32
}

// Layer is triangles that have one texture, or none.
type Layer struct {
	Triangles
	drawlist.Paint
	// Finish is here because the vertices of a texture have no room for it.
	Finish float32
}

// Layers are drawn in turn. Their memory is reused.
type Layers []Layer

// of returns the last layer if an item belongs there, and else adds one.
func (all *Layers) of(item *drawlist.Item) *Triangles {
	var want Layer
	if p := item.Part; p != nil && p.Texture != nil {
		want.Paint, want.Finish = p.Paint, p.Finish
	}
	n := len(*all)
	if n == 0 || (*all)[n-1].Paint != want.Paint || (*all)[n-1].Finish != want.Finish {
		*all = slices.Grow(*all, 1)[:n+1]
		old := &(*all)[n]
		want.Vertices, want.Indices = old.Vertices[:0], old.Indices[:0]
		*old = want
	}
	return &(*all)[len(*all)-1].Triangles
}

// Batch is one picture's triangles. Its memory is reused.
type Batch struct {
	Meshes, Balls, Shadows Triangles
	// Textured are solid. Glass is every see-through mesh and ball, furthest first.
	Textured, Glass Layers

	list   *drawlist.List
	shapes []*shape

	Picture
	// guard is a little wider than the picture.
	guard frustum
	sides frustum
	// The rest is scratch space for one mesh. A vertex's place is 1 more than its index in the list, once it is there.
	places   []uint32
	corners  []corner
	deformed shape
}

// Picture says what to fill a batch for.
type Picture struct {
	Lens
	// Window is the part of the picture that matters.
	Window Box
	// Detail is the focal length, in pixels, for which meshes are chosen.
	Detail float32
	// ModelTriangles is the budget of all models together, as [Shapes.Cost] counts.
	ModelTriangles int
	// Mirror leaves out shadows and glass.
	Mirror bool
}

// New makes a batch for a stage, or says what is wrong with its meshes.
func New(stage *view.Stage, store *drawlist.Store) (*Batch, error) {
	list, err := drawlist.New(stage)
	if err != nil {
		return nil, err
	}
	b := &Batch{list: list}
	list.Store = store
	for i := range stage.Meshes {
		b.shapes = append(b.shapes, newShape(&stage.Meshes[i]))
	}
	return b, nil
}

// Preload asks the store for the stage's pictures.
func (b *Batch) Preload() { b.list.Preload() }

// Fill replaces the batch with the stage's scenery and some instances.
func (b *Batch) Fill(p Picture, instances []view.Instance) {
	b.Picture, b.guard = p, p.frustum(Box{-1, -1, p.Width + 1, p.Height + 1})
	for i, side := range p.frustum(p.Window) {
		n := side.Normal
		b.sides[i] = drawlist.Plane{Normal: p.Right.Mul(n[0]).Add(p.Down.Mul(n[1])).Add(p.Ahead.Mul(n[2])), Offset: side.Offset}
	}
	b.list.Fill(&drawlist.Viewpoint{Eye: p.Eye, Sides: b.sides[:], Ahead: p.Ahead, Focal: p.Focal, Detail: p.Detail, ModelTriangles: p.ModelTriangles, SolidOnly: p.Mirror}, instances)
	for _, t := range [...]*Triangles{&b.Meshes, &b.Balls, &b.Shadows} {
		t.Vertices, t.Indices = t.Vertices[:0], t.Indices[:0]
	}
	b.Textured, b.Glass = b.Textured[:0], b.Glass[:0]
	for i := range b.list.Solid {
		b.draw(&b.list.Solid[i], &b.Meshes, &b.Balls)
	}
	for i := range b.list.Parts {
		item, out := &b.list.Parts[i], &b.Meshes
		if item.Part.Texture != nil {
			out = b.Textured.of(item)
		}
		b.draw(item, out, nil)
	}
	for i := range b.list.Glass {
		out := b.Glass.of(&b.list.Glass[i])
		b.draw(&b.list.Glass[i], out, out)
	}
	for i := range b.list.Shadows {
		b.shadow(&b.list.Shadows[i])
	}
}

// MeshTriangles counts all but the shadows and solid balls.
func (b *Batch) MeshTriangles() int {
	indices := len(b.Meshes.Indices)
	for _, layers := range [...]Layers{b.Textured, b.Glass} {
		for i := range layers {
			indices += len(layers[i].Indices)
		}
	}
	return indices / 3
}

func (b *Batch) draw(item *drawlist.Item, meshes, balls *Triangles) {
	centre := b.ToView(item.Position)
	switch s := item.Scale; {
	case item.Part != nil && item.Part.Loaded != nil:
		b.mesh(meshes, item, &centre, item.Part.Loaded.(*shape))
	case item.Part == nil && item.Mesh == view.MeshSphere && len(item.Points) == 0 && s[0] == s[1] && s[0] == s[2]:
		b.ball(balls, item.Instance, &centre)
	default:
		b.mesh(meshes, item, &centre, b.shapes[item.Shown])
	}
}

// quad appends a rectangle with the same fields at each corner.
func (t *Triangles) quad(box Box, v *ebiten.Vertex) {
	n := uint32(len(t.Vertices))
	t.Vertices = append(t.Vertices, *v, *v, *v, *v)
	q := t.Vertices[n : n+4]
	q[0].DstX, q[0].DstY, q[1].DstX, q[1].DstY = box.Left, box.Top, box.Right, box.Top
	q[2].DstX, q[2].DstY, q[3].DstX, q[3].DstY = box.Right, box.Bottom, box.Left, box.Bottom
	t.Indices = append(t.Indices, n, n+1, n+2, n, n+2, n+3)
}

// fan makes triangles of the convex polygon whose vertices start at first.
func (t *Triangles) fan(first int) {
	for i := first + 2; i < len(t.Vertices); i++ {
		t.Indices = append(t.Indices, uint32(first), uint32(i-1), uint32(i))
	}
}

func abs(x float32) float32  { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Cover replaces t with one rectangle.
func (t *Triangles) Cover(box Box) {
	t.Vertices, t.Indices = t.Vertices[:0], t.Indices[:0]
	t.quad(box, &ebiten.Vertex{})
}
