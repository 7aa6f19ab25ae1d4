package drawlist

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// SheetSize is the width and height of the texture from which quads are cut.
	SheetSize = 2048
	// InstanceTexels is the length of an instance, as headset.glsl describes it.
	InstanceTexels = 5
	// StripTriangles is how many triangles WebGL draws at a time, so a mesh costs it a multiple of this. A box is exactly one strip.
	StripTriangles = 12

	// A sphere whose radius is more than roundPixels gets the round mesh.
	roundPixels = 34
	// A ball whose radius is less than this share of its distance may be a disc.
	largestDisc = 0.12
	// firstNameless is the least ID that the wire gives to an instance which had none.
	firstNameless = 1 << 31
	// leastFineness is how far a short budget can lower the detail.
	leastFineness = 0.1
)

// Quad is a part of the sheet, centred on its pose and facing +z.
type Quad struct {
	view.Pose
	Size  mgl32.Vec2
	Part  image.Rectangle
	OnTop bool
}

// Run is neighbouring instances of one mesh, with one paint.
type Run struct {
	Mesh, First, Count int32
	// Loaded, unless nil, is a model's mesh, which takes the place of the stage's.
	Loaded Resource
	Paint
}

// Batch is a list as the shaders of [Look.GLSL] read it, for OpenXR and the page. Its memory is reused.
type Batch struct {
	// Discs draws each small ball as one quad.
	Discs bool
	// Budget, unless 0, is the most triangles. Meshes first get coarser, and then what looks smallest is left out. Models get what remains.
	Budget int
	// Store is as in a [List].
	Store *Store
	// Meshes are the stage's, and then a rounder sphere.
	Meshes []view.Mesh

	// Texels are the Items in turn, then the shadows, the quads and the points of deformed meshes.
	Texels                              []mgl32.Vec4
	Items                               []Item
	Solid, Balls, Glass, Shadows, Quads []Run

	list *List
	// fineness falls from 1 while the budget is short.
	fineness float32
	starts   []int
	worths   []worth
}

// NewBatch makes a batch for a stage, or says what is wrong with its meshes.
func NewBatch(stage *view.Stage) (*Batch, error) {
	list, err := New(stage)
	return &Batch{Meshes: append(slices.Clip(stage.Meshes), roundSphere()), list: list, fineness: 1}, err
}

// disc stands for a ball's mesh when it has none.
func (b *Batch) disc() view.MeshID { return view.MeshID(len(b.Meshes)) }

// Fill replaces the batch with some instances, the stage's scenery and some quads.
func (b *Batch) Fill(from Viewpoint, instances []view.Instance, quads []Quad) {
	b.list.Store, from.Detail = b.Store, from.Detail*b.fineness
	b.list.gather(&from, instances)
	b.chooseSpheres(b.list.Solid, from.Detail)
	b.chooseSpheres(b.list.Glass, from.Detail)
	left := math.MaxInt32
	if b.Budget > 0 {
		kept := b.list.cut.wanted(b.Budget)
		left = kept + b.fit(b.Budget-2*len(quads)-kept)
	}
	b.list.finish(&from, left)
	b.sortByMesh(b.list.Solid)
	b.Items = append(append(b.Items, b.list.Parts...), b.list.Glass...)

	b.Texels, b.Solid, b.Balls, b.Glass, b.Shadows, b.Quads = b.Texels[:0], b.Solid[:0], b.Balls[:0], b.Glass[:0], b.Shadows[:0], b.Quads[:0]
	for i, item := range b.Items {
		runs, run, finish, colour := &b.Solid, Run{Mesh: int32(item.Shown)}, float32(item.Finish), rgba(item.Colour)
		if i >= len(b.Items)-len(b.list.Glass) {
			runs = &b.Glass
		} else if item.Shown == b.disc() {
			runs = &b.Balls
		}
		if p := item.Part; p != nil {
			run.Loaded, run.Paint, finish, colour[3] = p.Loaded, p.Paint, p.Finish, p.Opacity
		} else if item.Finish > view.Glowing && (item.Mesh != view.MeshSphere || len(item.Points) > 0) {
			finish = float32(view.Glossy)
		}
		b.add(runs, &run, item.Position.Vec4(finish), quaternion(item.Rotation), item.Scale.Vec4(0), colour, rgba(item.Accent))
	}
	var unused mgl32.Vec4
	for _, s := range b.list.Shadows {
		b.add(&b.Shadows, &Run{}, s.Centre.Vec4(s.Radius), mgl32.Vec4{s.Strength}, unused, unused, unused)
	}
	for _, q := range quads {
		place, part := q.Position.Vec4(0), mgl32.Vec4{float32(q.Part.Min.X), float32(q.Part.Max.Y), float32(q.Part.Max.X), float32(q.Part.Min.Y)}
		if q.OnTop {
			place[3] = 1
		}
		b.add(&b.Quads, &Run{}, place, quaternion(q.Rotation), q.Size.Mul(0.5).Vec4(0, 0), part.Mul(1.0/SheetSize), unused)
	}
	for i, item := range b.Items {
		if len(item.Points) == 0 || item.Model != nil {
			continue
		}
		if mesh := &b.Meshes[item.Mesh]; len(item.Points) == len(mesh.Vertices) {
			b.Texels[InstanceTexels*i+2][3] = float32(len(b.Texels))
			b.addPoints(mesh, item.Points)
		}
	}
}

// chooseSpheres makes small balls discs, and large spheres round.
func (b *Batch) chooseSpheres(items []Item, detail float32) {
	for i := range items {
		item := &items[i]
		if item.Mesh != view.MeshSphere || len(item.Points) > 0 || item.Part != nil {
			continue
		}
		// Heads and scenery are not balls: other meshes cut into them, which needs true depth.
		ball := item.ID != 0 && item.ID < firstNameless && item.Colour.A == 255 && item.Scale[0] == item.Scale[1] && item.Scale[1] == item.Scale[2]
		if b.Discs && ball && item.SquaredSize*b.fineness*b.fineness < largestDisc*largestDisc {
			item.Shown = b.disc()
		} else if item.SquaredSize*detail*detail > roundPixels*roundPixels {
			item.Shown = b.disc() - 1
		}
	}
}

// Strips is how many of [StripTriangles] a mesh fills.
func Strips(mesh *view.Mesh) int { return (len(mesh.Indices)/3 + StripTriangles - 1) / StripTriangles }

// worth is how much of the picture an item covers for each of its triangles.
type worth struct {
	area      float32
	triangles int
}

func (b *Batch) worthOf(item Item) worth {
	triangles := 2
	if item.Shown != b.disc() {
		triangles = max(StripTriangles*Strips(&b.Meshes[item.Shown]), 1)
	}
	return worth{item.SquaredSize / float32(triangles), triangles}
}

// fit leaves out what is worth least until the list has no more than so many triangles, and sets the detail of the next.
// It returns how many are left.
func (b *Batch) fit(triangles int) int {
	l := b.list
	l.Shadows = l.Shadows[:min(len(l.Shadows), max(triangles, 0)/8)]
	triangles -= 2 * len(l.Shadows)
	b.worths = b.worths[:0]
	left := triangles
	for _, items := range [...][]Item{l.Solid, l.Parts, l.Glass} {
		for _, item := range items {
			w := b.worthOf(item)
			b.worths, left = append(b.worths, w), left-w.triangles
		}
	}
	if left >= 0 {
		if left > triangles/6 {
			b.fineness = min(b.fineness*1.01, 1)
		}
		return left
	}
	b.fineness = max(b.fineness*0.8, leastFineness)
	slices.SortFunc(b.worths, func(x, y worth) int { return cmp.Compare(x.area, y.area) })
	var least float32
	for _, w := range b.worths {
		if least, left = w.area, left+w.triangles; left >= 0 {
			break
		}
	}
	dropped := func(item Item) bool { return b.worthOf(item).area <= least }
	l.Solid, l.Parts, l.Glass = slices.DeleteFunc(l.Solid, dropped), slices.DeleteFunc(l.Parts, dropped), slices.DeleteFunc(l.Glass, dropped)
	return left
}

// sortByMesh makes items the batch's, by a counting sort.
func (b *Batch) sortByMesh(items []Item) {
	b.starts = append(b.starts[:0], make([]int, int(b.disc())+2)...)
	for _, item := range items {
		b.starts[int(item.Shown)+1]++
	}
	for mesh := range len(b.starts) - 1 {
		b.starts[mesh+1] += b.starts[mesh]
	}
	b.Items = slices.Grow(b.Items[:0], len(items))[:len(items)]
	for _, item := range items {
		b.Items[b.starts[item.Shown]] = item
		b.starts[item.Shown]++
	}
}

func (b *Batch) add(runs *[]Run, like *Run, texels ...mgl32.Vec4) {
	if n := len(*runs); n == 0 || (*runs)[n-1].Mesh != like.Mesh || (*runs)[n-1].Loaded != like.Loaded || (*runs)[n-1].Paint != like.Paint {
		like.First = int32(len(b.Texels) / InstanceTexels)
		*runs = append(*runs, *like)
	}
	(*runs)[len(*runs)-1].Count++
	b.Texels = append(b.Texels, texels...)
}

func quaternion(q mgl32.Quat) mgl32.Vec4 {
	q = q.Normalize()
	return q.V.Vec4(q.W)
}

// addPoints appends a position and a normal for each vertex of a deformed mesh.
func (b *Batch) addPoints(mesh *view.Mesh, points []mgl32.Vec3) {
	first := len(b.Texels)
	for _, p := range points {
		b.Texels = append(b.Texels, p.Vec4(1), mgl32.Vec4{})
	}
	for t := mesh.Indices; len(t) >= 3; t = t[3:] {
		normal := points[t[1]].Sub(points[t[0]]).Cross(points[t[2]].Sub(points[t[0]])).Vec4(0)
		for _, corner := range t[:3] {
			sum := &b.Texels[first+2*int(corner)+1]
			*sum = sum.Add(normal)
		}
	}
}

func rgba(c color.NRGBA) mgl32.Vec4 {
	return mgl32.Vec4{float32(c.R), float32(c.G), float32(c.B), float32(c.A)}.Mul(1.0 / 255)
}

// roundSphere shows no corners even in the hand.
func roundSphere() (m view.Mesh) {
	const rings, gores = 20, 40
	for ring := range rings + 1 {
		for gore := range gores + 1 {
			across, y := math.Sincos(math.Pi * float64(ring) / rings)
			x, z := math.Sincos(2 * math.Pi * float64(gore) / gores)
			p := mgl32.Vec3{float32(x * across), float32(y), float32(z * across)}
			if i := uint16(len(m.Vertices)); ring < rings && gore < gores {
				m.Indices = append(m.Indices, i, i+gores+1, i+gores+2, i, i+gores+2, i+1)
			}
			m.Vertices = append(m.Vertices, view.Vertex{Position: p, Normal: p, Colour: color.NRGBA{255, 255, 255, 255}})
		}
	}
	return m
}
