// Package batch does on the CPU what a vertex shader would: it transforms and
// clips a draw list into a fixed number of lists of triangles. The fields of
// their vertices are described in assets/shaders/window.kage.
package batch

import (
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

// Triangles is what one draw call draws.
type Triangles struct {
	Vertices []ebiten.Vertex
	Indices  []uint32
}

// Batch is one picture's triangles. Its memory is reused.
type Batch struct {
	Meshes, Balls, Shadows Triangles
	// Glass is every see-through mesh and ball, furthest first.
	Glass Triangles

	list   *drawlist.List
	shapes []shape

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
	// Mirror leaves out shadows and glass.
	Mirror bool
}

// New makes a batch for a stage, or says what is wrong with its meshes.
func New(stage *view.Stage) (*Batch, error) {
	list, err := drawlist.New(stage)
	if err != nil {
		return nil, err
	}
	return &Batch{list: list, shapes: prepare(stage.Meshes)}, nil
}

// Fill replaces the batch with the stage's scenery and some instances.
func (b *Batch) Fill(p Picture, instances []view.Instance) {
	b.Picture, b.guard = p, p.frustum(Box{-1, -1, p.Width + 1, p.Height + 1})
	for i, side := range p.frustum(p.Window) {
		n := side.Normal
		b.sides[i] = drawlist.Plane{Normal: p.Right.Mul(n[0]).Add(p.Down.Mul(n[1])).Add(p.Ahead.Mul(n[2])), Offset: side.Offset}
	}
	b.list.Fill(&drawlist.Viewpoint{Eye: p.Eye, Sides: b.sides[:], Ahead: p.Ahead, Focal: p.Focal, Detail: p.Detail, SolidOnly: p.Mirror}, instances)
	for _, t := range [...]*Triangles{&b.Meshes, &b.Balls, &b.Shadows, &b.Glass} {
		t.Vertices, t.Indices = t.Vertices[:0], t.Indices[:0]
	}
	for _, item := range b.list.Solid {
		b.draw(item, &b.Meshes, &b.Balls)
	}
	for _, item := range b.list.Glass {
		b.draw(item, &b.Glass, &b.Glass)
	}
	for i := range b.list.Shadows {
		b.shadow(&b.list.Shadows[i])
	}
}

func (b *Batch) draw(item drawlist.Item, meshes, balls *Triangles) {
	centre := b.ToView(item.Position)
	if s := item.Scale; item.Mesh == view.MeshSphere && len(item.Points) == 0 && s[0] == s[1] && s[0] == s[2] {
		b.ball(balls, item.Instance, &centre)
	} else {
		b.mesh(meshes, item.Instance, &centre, &b.shapes[item.Shown])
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
