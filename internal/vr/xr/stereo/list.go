package stereo

import (
	"cmp"
	"image/color"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// instanceTexels is the length of an instance, as headset.glsl describes it.
	instanceTexels = 5
	// detail is about twice a headset's focal length in pixels, since a PC that drives one has vertices to spare.
	detail = 1900
	// A sphere whose radius is more than this share of its distance gets the round mesh.
	roundSize = 0.018
)

// run is neighbouring instances of one mesh: a draw call.
type run struct{ mesh, first, count int32 }

// list is a draw list as the shaders read it. Its memory is reused.
type list struct {
	*drawlist.List
	texels                       []mgl32.Vec4
	solid, glass, shadows, quads []run
}

func (l *list) fill(stage *view.Stage, eye mgl32.Vec3, instances []view.Instance, quads []Quad) {
	l.texels, l.solid, l.glass, l.shadows, l.quads = l.texels[:0], l.solid[:0], l.glass[:0], l.shadows[:0], l.quads[:0]
	l.Fill(&drawlist.Viewpoint{Eye: eye, Detail: detail}, instances)
	items := slices.Concat(l.Solid, l.Glass)
	for i, item := range items {
		if item.Mesh == view.MeshSphere && len(item.Points) == 0 && item.SquaredSize > roundSize*roundSize {
			items[i].Shown = view.MeshID(len(stage.Meshes))
		}
	}
	slices.SortStableFunc(items[:len(l.Solid)], func(a, b drawlist.Item) int { return cmp.Compare(a.Shown, b.Shown) })
	for i, item := range items {
		runs, finish := &l.solid, item.Finish
		if i >= len(l.Solid) {
			runs = &l.glass
		}
		if finish > view.Glowing && (item.Mesh != view.MeshSphere || len(item.Points) > 0) {
			finish = view.Glossy
		}
		l.add(runs, int32(item.Shown), item.Position.Vec4(float32(finish)), quaternion(item.Rotation), item.Scale.Vec4(0), rgba(item.Colour), rgba(item.Accent))
	}
	for _, s := range l.Shadows {
		l.add(&l.shadows, 0, s.Centre.Vec4(s.Radius), mgl32.Vec4{s.Strength})
	}
	for _, q := range quads {
		place, part := q.Position.Vec4(0), mgl32.Vec4{float32(q.Part.Min.X), float32(q.Part.Max.Y), float32(q.Part.Max.X), float32(q.Part.Min.Y)}
		if q.OnTop {
			place[3] = 1
		}
		l.add(&l.quads, 0, place, quaternion(q.Rotation), q.Size.Mul(0.5).Vec4(0, 0), part.Mul(1.0/SheetSize))
	}
	for i, item := range items {
		if mesh := &stage.Meshes[item.Mesh]; len(item.Points) > 0 && len(item.Points) == len(mesh.Vertices) {
			l.texels[instanceTexels*i+2][3] = float32(len(l.texels))
			l.addPoints(mesh, item.Points)
		}
	}
}

func (l *list) add(runs *[]run, mesh int32, texels ...mgl32.Vec4) {
	if n := len(*runs); n == 0 || (*runs)[n-1].mesh != mesh {
		*runs = append(*runs, run{mesh: mesh, first: int32(len(l.texels) / instanceTexels)})
	}
	(*runs)[len(*runs)-1].count++
	l.texels = append(append(l.texels, texels...), make([]mgl32.Vec4, instanceTexels-len(texels))...)
}

func quaternion(q mgl32.Quat) mgl32.Vec4 {
	q = q.Normalize()
	return q.V.Vec4(q.W)
}

// addPoints appends a position and a normal for each vertex of a deformed mesh.
func (l *list) addPoints(mesh *view.Mesh, points []mgl32.Vec3) {
	first := len(l.texels)
	for _, p := range points {
		l.texels = append(l.texels, p.Vec4(1), mgl32.Vec4{})
	}
	for t := mesh.Indices; len(t) >= 3; t = t[3:] {
		normal := points[t[1]].Sub(points[t[0]]).Cross(points[t[2]].Sub(points[t[0]])).Vec4(0)
		for _, corner := range t[:3] {
			sum := &l.texels[first+2*int(corner)+1]
			*sum = sum.Add(normal)
		}
	}
}

func rgba(c color.NRGBA) mgl32.Vec4 {
	return mgl32.Vec4{float32(c.R), float32(c.G), float32(c.B), float32(c.A)}.Mul(1.0 / 255)
}
