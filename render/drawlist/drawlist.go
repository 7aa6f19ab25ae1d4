// Package drawlist chooses what a picture shows: which instances, with which of
// their meshes, in which order and with which shadow. It uses no graphics library,
// so the window and the headsets share it. It also has the light and textures of a stage,
// and decides when the meshes and pictures of models are loaded and freed.
package drawlist

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// An instance or a shadow whose radius is fewer pixels than this is left out.
	smallest, smallestShadow = 0.4, 1.5
	// A mesh gives way to its far one while the square of its radius, in pixels, is at most this for each triangle.
	squaredPerTriangle = 9
	// longestChain ends the search for a far mesh, even if they form a ring.
	longestChain = 4
)

// A round shadow's radius and its lean from the sun are in half widths of what casts it.
// For each metre that this rises, the radius grows by shadowBlur and the shadow is fainter by shadowFade.
const (
	shadowSpread, shadowLean   = 1.55, 0.35
	shadowBlur                 = 0.1
	shadowStrength, shadowFade = 0.55, 0.45
)

// Viewpoint says what to fill a list for.
type Viewpoint struct {
	Eye mgl32.Vec3
	// Sides bound what is in sight. With none, everything is.
	Sides []Plane
	// Ahead and Focal, in pixels, decide what is too small to see. If Ahead is zero, nothing is.
	Ahead mgl32.Vec3
	Focal float32
	// Detail is the focal length for which meshes are chosen.
	Detail float32
	// ModelTriangles, unless 0, is what all models together should cost. Rather than be left out or plainly wrong, they may take twice that.
	ModelTriangles int
	// SolidOnly leaves out shadows and glass.
	SolidOnly bool
}

// Plane keeps the points p, measured from the eye, for which Normal·p >= Offset.
type Plane struct {
	Normal mgl32.Vec3
	Offset float32
}

// Item is an instance to draw.
type Item struct {
	*view.Instance
	// Part is nil for a mesh of the stage that has no material.
	Part *Part
	// Shown is the instance's mesh, or a coarser one.
	Shown view.MeshID
	// SquaredSize is the square of its radius over its distance.
	SquaredSize     float32
	squaredDistance float32
}

// Shadow is a soft, level disc. Its Strength is its opacity in the middle.
type Shadow struct {
	Centre           mgl32.Vec3
	Radius, Strength float32
}

// List is what one picture shows. Its memory is reused.
type List struct {
	// Store may be shared by lists. Without one there are no pictures, and an instance shows its mesh and not its model.
	Store *Store
	// Parts are the solid items that have a Part, with equal paints together. Glass is all that is see-through, furthest first.
	Solid, Parts, Glass []Item
	Shadows             []Shadow

	stage  *view.Stage
	bounds []bounds
	// pictured are the stage's materials that have pictures.
	pictured []*view.Material
	parts    []Part
	cut      cut
}

// bounds holds a mesh about its origin, as half of a box and as a sphere.
type bounds struct {
	half   mgl32.Vec3
	radius float32
}

func (b *bounds) hold(p mgl32.Vec3) {
	b.half = mgl32.Vec3{max(b.half[0], abs(p[0])), max(b.half[1], abs(p[1])), max(b.half[2], abs(p[2]))}
}

// New makes a list for a stage, or says what is wrong with its meshes.
func New(stage *view.Stage) (*List, error) {
	l := &List{stage: stage, bounds: make([]bounds, len(stage.Meshes))}
	for i, m := range stage.Meshes {
		if int(m.Far) >= len(stage.Meshes) {
			return nil, fmt.Errorf("mesh %q has mesh %d as its far mesh, but the stage has only %d", m.Name, m.Far, len(stage.Meshes))
		}
		if err := check(&m); err != nil {
			return nil, err
		}
		if pictured(&m) && !slices.Contains(l.pictured, m.Material) {
			l.pictured = append(l.pictured, m.Material)
		}
		for _, v := range m.Vertices {
			l.bounds[i].hold(v.Position)
			l.bounds[i].radius = max(l.bounds[i].radius, v.Position.Len())
		}
	}
	return l, nil
}

// Fill replaces the list with some instances and the stage's scenery.
func (l *List) Fill(from *Viewpoint, instances []view.Instance) {
	l.gather(from, instances)
	l.finish(from, math.MaxInt32)
}

// Preload asks for all of the stage's pictures, so that they are ready wherever the player turns.
func (l *List) Preload() {
	for i := 0; l.Store != nil && i < len(l.pictured); i++ {
		l.Store.texture(l.pictured[i])
	}
}

// gather lists all but the models, of which it finds the coarsest levels.
func (l *List) gather(from *Viewpoint, instances []view.Instance) {
	l.Solid, l.Parts, l.Glass, l.Shadows, l.parts, l.cut.nodes = l.Solid[:0], l.Parts[:0], l.Glass[:0], l.Shadows[:0], l.parts[:0], l.cut.nodes[:0]
	l.Preload()
	for _, all := range [...][]view.Instance{instances, l.stage.Scenery} {
		for i := range all {
			l.add(from, &all[i])
		}
	}
}

// finish adds the models, within so many triangles, and sorts the list.
func (l *List) finish(from *Viewpoint, triangles int) {
	budget := min(triangles, cmp.Or(from.ModelTriangles, triangles))
	l.refine(from, budget, budget+min(budget, triangles-budget))
	slices.SortStableFunc(l.Parts, byPaint)
	slices.SortStableFunc(l.Glass, func(a, b Item) int { return cmp.Compare(b.squaredDistance, a.squaredDistance) })
}

func (l *List) add(from *Viewpoint, in *view.Instance) {
	if in.Model != nil && l.Store != nil && in.Colour.A > 0 {
		l.addModel(from, in)
		return
	}
	if int(in.Mesh) >= len(l.bounds) || in.Colour.A == 0 {
		return
	}
	b := l.bounds[in.Mesh]
	if len(in.Points) > 0 {
		b = bounds{radius: math.MaxFloat32}
		for _, p := range in.Points {
			b.hold(p)
		}
	}
	sx, sy, sz := abs(in.Scale[0]), abs(in.Scale[1]), abs(in.Scale[2])
	x, y, z := b.half[0]*sx, b.half[1]*sy, b.half[2]*sz
	if in.Shadow && !from.SolidOnly && from.Eye[1] > in.Floor {
		l.addShadow(from, in, &in.Position, max(x, z), y)
	}
	radius := min(float32(math.Sqrt(float64(x*x+y*y+z*z))), b.radius*max(sx, sy, sz))
	squaredDistance, seen := from.sees(&in.Position, radius, smallest)
	if !seen {
		return
	}
	item := Item{in, nil, in.Mesh, radius * radius / squaredDistance, squaredDistance}
	if len(in.Points) == 0 {
		item.Shown = l.coarsest(in.Mesh, item.SquaredSize*from.Detail*from.Detail)
	}
	switch mesh := &l.stage.Meshes[item.Shown]; {
	case mesh.Material != nil:
		l.addPart(from, item, mesh, nil)
	case in.Colour.A == 255:
		l.Solid = append(l.Solid, item)
	case !from.SolidOnly:
		l.Glass = append(l.Glass, item)
	}
}

// sees says whether a sphere is in sight, with a radius of at least so many pixels.
func (v *Viewpoint) sees(centre *mgl32.Vec3, radius, pixels float32) (squaredDistance float32, seen bool) {
	x, y, z := centre[0]-v.Eye[0], centre[1]-v.Eye[1], centre[2]-v.Eye[2]
	for i := range v.Sides {
		if side := &v.Sides[i]; !(side.Normal[0]*x+side.Normal[1]*y+side.Normal[2]*z-side.Offset >= -radius) {
			return 0, false
		}
	}
	return x*x + y*y + z*z, radius*v.Focal >= pixels*(v.Ahead[0]*x+v.Ahead[1]*y+v.Ahead[2]*z)
}

// coarsest follows a mesh's far meshes while its triangles would be too small to see.
func (l *List) coarsest(id view.MeshID, squaredPixels float32) view.MeshID {
	for range longestChain {
		m := &l.stage.Meshes[id]
		if m.Far == 0 || squaredPixels > squaredPerTriangle*float32(len(m.Indices)/3) {
			break
		}
		id = m.Far
	}
	return id
}

func (l *List) addShadow(from *Viewpoint, in *view.Instance, centre *mgl32.Vec3, halfWidth, halfHeight float32) {
	rise, lean, sun := max(centre[1]-in.Floor-halfHeight, 0), halfWidth*shadowLean, &l.stage.Sky.Sun
	s := Shadow{
		Centre: mgl32.Vec3{centre[0] - sun[0]*lean, in.Floor, centre[2] - sun[2]*lean},
		Radius: halfWidth*shadowSpread + rise*shadowBlur, Strength: shadowStrength / (1 + shadowFade*rise) * float32(in.Colour.A) / 255,
	}
	if _, seen := from.sees(&s.Centre, s.Radius, smallestShadow); seen {
		l.Shadows = append(l.Shadows, s)
	}
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
