package stereo

import (
	"cmp"
	"image/color"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// instanceTexels is the length of an instance, as stereo.glsl describes it.
const instanceTexels = 5

// run is neighbouring instances of one mesh: a draw call.
type run struct{ mesh, first, count int32 }

type entry struct {
	*view.Instance
	mesh   int32
	metres float32
}

// list is a frame's instances in the order of their draw calls. Its memory is reused.
type list struct {
	texels []mgl32.Vec4
	// A run of quads has 1 as its mesh if they are on top.
	solid, glass, quads []run
	shadows             run

	entries []entry
}

// fill leaves the instances unculled: a PC that drives a headset has vertices to spare.
func (l *list) fill(stage *view.Stage, eye mgl32.Vec3, quads []Quad, lists ...[]view.Instance) {
	l.texels, l.solid, l.glass, l.quads, l.entries = l.texels[:0], l.solid[:0], l.glass[:0], l.quads[:0], l.entries[:0]
	for _, instances := range lists {
		for i := range instances {
			if in := &instances[i]; int(in.Mesh) < len(stage.Meshes) && in.Colour.A > 0 {
				metres := in.Position.Sub(eye).Len()
				l.entries = append(l.entries, entry{in, chooseMesh(stage, in, metres), metres})
			}
		}
	}
	// Solid instances by mesh, and then the see-through ones from the furthest.
	slices.SortStableFunc(l.entries, func(a, b entry) int {
		switch solidA, solidB := a.Colour.A == 255, b.Colour.A == 255; {
		case solidA && solidB:
			return cmp.Compare(a.mesh, b.mesh)
		case solidA || solidB:
			return cmp.Compare(b.Colour.A, a.Colour.A)
		}
		return cmp.Compare(b.metres, a.metres)
	})
	for _, e := range l.entries {
		runs, finish := &l.glass, e.Finish
		if e.Colour.A == 255 {
			runs = &l.solid
		}
		if finish > view.Glowing && (e.Mesh != view.MeshSphere || len(e.Points) > 0) {
			finish = view.Glossy
		}
		l.add(runs, e.mesh, e.Pose, float32(finish), e.Scale, rgba(e.Colour), rgba(e.Accent))
	}
	for _, q := range quads {
		var onTop int32
		if q.OnTop {
			onTop = 1
		}
		part := mgl32.Vec4{float32(q.Part.Min.X), float32(q.Part.Min.Y), float32(q.Part.Max.X), float32(q.Part.Max.Y)}
		l.add(&l.quads, onTop, q.Pose, 0, q.Size.Mul(0.5).Vec3(0), part.Mul(1.0/SheetSize), mgl32.Vec4{})
	}
	l.addShadows(stage)
	for i, e := range l.entries {
		if mesh := &stage.Meshes[e.Mesh]; len(e.Points) > 0 && len(e.Points) == len(mesh.Vertices) {
			l.texels[instanceTexels*i+2][3] = float32(len(l.texels))
			l.addPoints(mesh, e.Points)
		}
	}
}

// chooseMesh follows Far meshes as an instance looks smaller. A near sphere gets
// the round one that comes after the stage's own.
func chooseMesh(stage *view.Stage, in *view.Instance, metres float32) int32 {
	const pixelsPerRadian, squaredPerTriangle, longestChain, roundPixels = 900, 2, 4, 16
	id := in.Mesh
	if len(in.Points) > 0 {
		return int32(id)
	}
	pixels := stage.Meshes[id].Radius * max(in.Scale[0], in.Scale[1], in.Scale[2]) / metres * pixelsPerRadian
	if id == view.MeshSphere && pixels > roundPixels {
		return int32(len(stage.Meshes))
	}
	for range longestChain {
		m := &stage.Meshes[id]
		if m.Far == 0 || pixels*pixels > squaredPerTriangle*float32(len(m.Indices)/3) {
			break
		}
		id = m.Far
	}
	return int32(id)
}

func (l *list) add(runs *[]run, mesh int32, pose view.Pose, finish float32, scale mgl32.Vec3, colour, accent mgl32.Vec4) {
	if n := len(*runs); n == 0 || (*runs)[n-1].mesh != mesh {
		*runs = append(*runs, run{mesh: mesh, first: int32(len(l.texels) / instanceTexels)})
	}
	(*runs)[len(*runs)-1].count++
	turn := pose.Rotation.Normalize()
	l.texels = append(l.texels, pose.Position.Vec4(finish), turn.V.Vec4(turn.W), scale.Vec4(0), colour, accent)
}

// addShadows gives each a size and a strength like the window's.
func (l *list) addShadows(stage *view.Stage) {
	const lift = 0.015 // metres, clear of the floor's own depth
	runs := make([]run, 0, 1)
	for _, e := range l.entries {
		if !e.Shadow {
			continue
		}
		size := stage.Meshes[e.Mesh].Radius
		width, rise := size*max(e.Scale[0], e.Scale[2]), max(e.Position[1]-e.Floor-size*e.Scale[1], 0)
		at := e.Position.Sub(stage.Sky.Sun.Mul(width * 0.35))
		at[1] = e.Floor + lift
		l.add(&runs, 0, view.Pose{Position: at}, 0, mgl32.Vec3{width*1.55 + rise*0.1}, rgba(e.Colour).Mul(0.55/(1+0.45*rise)), mgl32.Vec4{})
	}
	l.shadows = runs[:1][0]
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
