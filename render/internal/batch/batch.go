// Package batch does on the CPU what a vertex shader would: it culls, transforms
// and clips instances into a fixed number of lists of triangles. The fields of
// their vertices are described in assets/shaders/window.kage.
package batch

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/scene/view"
)

// smallest is the radius in pixels below which an instance is left out.
const smallest = 0.4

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

	stage  *view.Stage
	shapes []shape

	Picture
	// guard is a little wider than the picture.
	window, guard frustum
	glass         []pane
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

type pane struct {
	*view.Instance
	centre mgl32.Vec3
	mesh   view.MeshID
}

// New makes a batch for a stage, or says what is wrong with its meshes.
func New(stage *view.Stage) (*Batch, error) {
	shapes, err := prepare(stage.Meshes)
	return &Batch{stage: stage, shapes: shapes}, err
}

// Fill replaces the batch with the stage's scenery and some instances.
func (b *Batch) Fill(p Picture, instances []view.Instance) {
	b.Picture, b.window, b.glass = p, p.frustum(p.Window), b.glass[:0]
	b.guard = p.frustum(Box{-1, -1, p.Width + 1, p.Height + 1})
	for _, t := range [...]*Triangles{&b.Meshes, &b.Balls, &b.Shadows, &b.Glass} {
		t.Vertices, t.Indices = t.Vertices[:0], t.Indices[:0]
	}
	for _, list := range [...][]view.Instance{instances, b.stage.Scenery} {
		for i := range list {
			b.add(&list[i])
		}
	}
	slices.SortStableFunc(b.glass, func(p, q pane) int { return cmp.Compare(q.centre.LenSqr(), p.centre.LenSqr()) })
	for _, p := range b.glass {
		b.draw(p, &b.Glass, &b.Glass)
	}
}

func (b *Batch) add(in *view.Instance) {
	if int(in.Mesh) >= len(b.shapes) || in.Colour.A == 0 {
		return
	}
	s := &b.shapes[in.Mesh]
	bound := s.half
	if len(in.Points) > 0 {
		bound = halfSize(len(in.Points), func(i int) mgl32.Vec3 { return in.Points[i] })
	}
	x, y, z := abs(in.Scale[0]), abs(in.Scale[1]), abs(in.Scale[2])
	if in.Shadow && !b.Mirror {
		b.shadow(in, max(bound[0]*x, bound[2]*z), bound[1]*y)
	}
	radius := sqrt(bound[0]*bound[0]*x*x + bound[1]*bound[1]*y*y + bound[2]*bound[2]*z*z)
	if len(in.Points) == 0 {
		radius = min(radius, s.radius*max(x, y, z))
	}
	p := pane{in, b.ToView(in.Position), in.Mesh}
	if !b.window.meets(&p.centre, radius) || radius*b.Focal < smallest*p.centre[2] {
		return
	}
	if len(in.Points) == 0 {
		p.mesh = b.coarsest(in.Mesh, radius*radius*b.Detail*b.Detail/p.centre.LenSqr())
	}
	if in.Colour.A == 255 {
		b.draw(p, &b.Meshes, &b.Balls)
	} else if !b.Mirror {
		b.glass = append(b.glass, p)
	}
}

// coarsest follows a mesh's Far meshes while its triangles would be too small to
// see, given the square of its radius in pixels.
func (b *Batch) coarsest(id view.MeshID, squared float32) view.MeshID {
	const squaredPerTriangle, longestChain = 9, 4
	for range longestChain {
		s := &b.shapes[id]
		if s.far == 0 || squared > squaredPerTriangle*float32(len(s.faces)) {
			break
		}
		id = s.far
	}
	return id
}

func (b *Batch) draw(p pane, meshes, balls *Triangles) {
	if s := p.Scale; p.Mesh == view.MeshSphere && len(p.Points) == 0 && s[0] == s[1] && s[0] == s[2] {
		b.ball(balls, p.Instance, &p.centre)
	} else {
		b.mesh(meshes, p.Instance, &p.centre, &b.shapes[p.mesh])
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
