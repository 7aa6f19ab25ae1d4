package gallery

import (
	"context"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A tube has so many sides: in the air, pressed flat on a surface, and from afar.
	roundSides, flatSides, farSides = 6, 4, 3
	// longestRun keeps one tube within a mesh's 16-bit indices.
	longestRun = 2048
	// thinnestTube is a radius, in the frame's unit.
	thinnestTube = 0.0003
)

var (
	litInk   = &view.Material{Opacity: 255, Finish: view.Glossy}
	unlitInk = &view.Material{Opacity: 255, Finish: view.Glowing}
	// capAngles are the latitudes of the rings that round an end.
	capAngles = []float64{math.Pi / 2, math.Pi / 3, math.Pi / 6}
)

// tubes gathers strokes into as few meshes as hold them.
type tubes struct {
	sides    int
	material *view.Material
	meshes   []*view.Mesh
}

// freshModel is one stroke, which may still grow.
func freshModel(s view.Stroke, air bool) *view.Model {
	t, curve := tubes{sides: roundSides, material: litInk}, smooth(nil, s.Points, s.Width)
	if !air {
		t = tubes{sides: flatSides, material: unlitInk}
		for i := range curve {
			curve[i][2] = 0
		}
	}
	t.add(curve, s.Width, s.Colour)
	return t.model()
}

// batchModel is strokes in the air, at three levels of detail.
func batchModel(ctx context.Context, strokes []view.Stroke) *view.Model {
	var model *view.Model
	var curve []mgl32.Vec3
	// A level strays by so many widths.
	for _, widths := range [...]float32{0, 0.5, 4} {
		t, stray := tubes{sides: farSides, material: litInk}, float32(0)
		for _, s := range strokes {
			if !pause(ctx) {
				return nil
			}
			if widths == 0 {
				t.sides, curve = roundSides, smooth(curve[:0], s.Points, s.Width)
			} else {
				stray, curve = max(stray, widths*s.Width), thin(curve[:0], s.Points, widths*s.Width)
			}
			t.add(curve, s.Width, s.Colour)
		}
		level := t.model()
		if model != nil {
			level.Error, level.Finer, level.Radius = stray, []*view.Model{model}, max(level.Radius, model.Radius+model.Centre.Sub(level.Centre).Len())
		}
		model = level
	}
	return model
}

// add cuts a curve at its corners, where one tube would pinch, and gives each run round ends.
func (t *tubes) add(curve []mgl32.Vec3, width float32, colour color.NRGBA) {
	colour.A = 0
	start := 0
	for i := range curve {
		end := i == len(curve)-1 || i-start == longestRun
		if !end && i > start {
			end = curve[i].Sub(curve[i-1]).Normalize().Dot(curve[i+1].Sub(curve[i]).Normalize()) < sharpTurn
		}
		if end {
			t.run(curve[start:i+1], max(width/2, thinnestTube), colour)
			start = i
		}
	}
}

func (t *tubes) run(points []mgl32.Vec3, radius float32, colour color.NRGBA) {
	caps := capAngles
	if t.sides == farSides {
		caps = caps[:1]
	}
	if n := len(t.meshes); n == 0 || len(t.meshes[n-1].Vertices)+t.sides*(len(points)+2*len(caps)) > math.MaxUint16 {
		t.meshes = append(t.meshes, &view.Mesh{Material: t.material})
	}
	mesh := t.meshes[len(t.meshes)-1]
	var around [roundSides][2]float32
	for side := range t.sides {
		sin, cos := math.Sincos(2 * math.Pi * float64(side) / float64(t.sides))
		around[side] = [2]float32{float32(cos), float32(sin)}
	}
	// up is carried along the run, so that it does not twist. On a surface it stays the normal.
	first, along, up := len(mesh.Vertices), mgl32.Vec3{1, 0, 0}, mgl32.Vec3{0, 0, 1}
	ring := func(centre mgl32.Vec3, latitude float64) {
		sin, cos := math.Sincos(latitude)
		at, across := len(mesh.Vertices), up.Cross(along)
		for side, xy := range around[:t.sides] {
			normal := across.Mul(xy[0]).Add(up.Mul(xy[1])).Mul(float32(cos)).Add(along.Mul(float32(sin)))
			mesh.Vertices = append(mesh.Vertices, view.Vertex{Position: centre.Add(normal.Mul(radius)), Normal: normal, Colour: colour})
			if a, b, n := uint16(at+side), uint16(at+(side+1)%t.sides), uint16(t.sides); at > first {
				mesh.Indices = append(mesh.Indices, a-n, b-n, b, a-n, b, a)
			}
		}
	}
	for i, p := range points {
		if way := unit(p.Sub(points[max(i-1, 0)])).Add(unit(points[min(i+1, len(points)-1)].Sub(p))); way.LenSqr() > 0.01 {
			along = way.Normalize()
		}
		if abs(up.Dot(along)) > 0.99 {
			up = along.Cross(mgl32.Vec3{along[1], along[2], -along[0]}.Add(mgl32.Vec3{0.3, 0.1, 0}))
		}
		up = unit(up.Sub(along.Mul(up.Dot(along))))
		for j := 0; i == 0 && j < len(caps); j++ {
			ring(p, -caps[j])
		}
		ring(p, 0)
		for j := len(caps) - 1; i == len(points)-1 && j >= 0; j-- {
			ring(p, caps[j])
		}
	}
}

// unit leaves a vector of no length as it is.
func unit(v mgl32.Vec3) mgl32.Vec3 { return v.Mul(1 / root(v.LenSqr()+1e-20)) }

func (t *tubes) model() *view.Model {
	low, high := mgl32.Vec3{math.MaxFloat32, math.MaxFloat32, math.MaxFloat32}, mgl32.Vec3{-math.MaxFloat32, -math.MaxFloat32, -math.MaxFloat32}
	for _, mesh := range t.meshes {
		var furthest float32
		for i := range mesh.Vertices {
			p := &mesh.Vertices[i].Position
			for axis := range 3 {
				low[axis], high[axis] = ordered(p[axis], low[axis], high[axis])
			}
			_, furthest = ordered(p[0]*p[0]+p[1]*p[1]+p[2]*p[2], 0, furthest)
		}
		mesh.Radius = root(furthest)
	}
	if len(t.meshes) == 0 {
		return new(view.Model)
	}
	return &view.Model{Meshes: t.meshes, Centre: low.Add(high).Mul(0.5), Radius: high.Sub(low).Len() / 2}
}
