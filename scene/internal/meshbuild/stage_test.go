package meshbuild

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

func build(t *testing.T, text string) (*worldfile.File, *view.Stage) {
	t.Helper()
	f, err := worldfile.Parse("w.toml", []byte("version = 1\nbounds = { min = [-5, -1, -5], max = [5, 9, 5] }\n"+text), func(string, bool) ([]byte, error) {
		return []byte("v 0 0 0 1 0 0\nv 3 0 0 1 0 0\nv 0 2 0 1 0 0\nv 0 0 1 1 0 0\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4"), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return f, Build(f)
}

// volume is what a mesh encloses. It is wrong if the mesh has a hole or a face turned inwards.
func volume(t *testing.T, m *view.Mesh) float64 {
	t.Helper()
	var sum float32
	for i := 0; i < len(m.Indices); i += 3 {
		a, b, c := m.Vertices[m.Indices[i]], m.Vertices[m.Indices[i+1]], m.Vertices[m.Indices[i+2]]
		area := b.Position.Sub(a.Position).Cross(c.Position.Sub(a.Position))
		if area.Dot(a.Normal) < -1e-6 {
			t.Fatalf("%s: a normal points into its face", m.Name)
		}
		sum += a.Position.Add(mgl32.Vec3{3, 5, 7}).Dot(area) / 6
	}
	return float64(sum)
}

func TestEachShapeEnclosesItsVolumeWithinItsCountOfTriangles(t *testing.T) {
	for keys, want := range map[string]float64{
		`shape = "box", size = [1, 2, 3]`:                                                         6,
		`shape = "box", size = [1, 2, 3], taper = 0`:                                              2,
		`shape = "box", size = [2, 2, 2], bevel = 0.5`:                                            1 + 3 + 1.5 + 1.0/6,
		`shape = "ramp", size = [1, 2, 3]`:                                                        3,
		`shape = "ramp", size = [1, 2, 3], steps = 4`:                                             0.75,
		`shape = "cylinder", radius = 1, height = 2, sides = 64`:                                  2 * math.Pi,
		`shape = "cone", size = [2, 3, 4], sides = 64`:                                            2 * math.Pi,
		`shape = "sphere", radius = 1, sides = 64`:                                                4 * math.Pi / 3,
		`shape = "sphere", radius = 1, sides = 36, rough = 0.01`:                                  4 * math.Pi / 3,
		`shape = "ring", radius = 2, thickness = 1, sides = 48, segments = 64`:                    math.Pi * math.Pi,
		`shape = "ring", radius = 2, thickness = 1, sides = 48, arc = 90`:                         math.Pi * math.Pi / 4,
		`shape = "lathe", profile = [[0, 3], [1, 0]], sides = 64`:                                 math.Pi,
		`shape = "lathe", profile = [[2, 0], [2, 1], [1, 1], [1, 0], [2, 0]], sides = 64`:         3 * math.Pi,
		`shape = "tube", points = [[0, 0, 0], [0, 3, 0], [3, 3, 0]], radius = 1, sides = 64`:      6 * math.Pi,
		`shape = "prism", outline = [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]], height = 2`: 6,
		`shape = "prism", outline = [[0, 2], [1, 2], [1, 1], [2, 1], [2, 0], [0, 0]], height = 2`: 6,
		`mesh = "corner.obj"`: 1,
	} {
		f, stage := build(t, fmt.Sprintf("model.m.parts = { %s, at = [9, 0], turn = [10, 20, 30], mirror = 'x' }", keys))
		m := &stage.Meshes[f.Models[0].Coats[0].Mesh]
		if got := volume(t, m) / 2; math.Abs(got/want-1) > 0.015 {
			t.Errorf("%s encloses %.3f, want %.3f", keys, got, want)
		}
		if got, most := len(m.Indices)/6, f.Models[0].Parts[0].Triangles(); got > most {
			t.Errorf("%s has %d triangles, but the limits count %d", keys, got, most)
		}
	}
}

func TestTheStandardMeshesAreAsTheViewDescribes(t *testing.T) {
	_, stage := build(t, "")
	for id, want := range map[view.MeshID]float64{view.MeshSphere: 4 * math.Pi / 3, view.MeshBox: 8, view.MeshCylinder: 2 * math.Pi} {
		if got := volume(t, &stage.Meshes[id]); math.Abs(got/want-1) > 0.05 {
			t.Errorf("mesh %d encloses %.3f, want %.3f", id, got, want)
		}
	}
	if got := volume(t, &stage.Meshes[view.MeshDisc]) * 3 / 5; math.Abs(got/math.Pi-1) > 0.02 {
		t.Errorf("the disc shows an area of %.3f upwards", got)
	}
}

func TestOnlyPartsWithNoColourTakeTheirInstances(t *testing.T) {
	_, stage := build(t, `
model.m.parts = [{ shape = "box", size = [1, 1, 1], colour = "#102030" }, { mesh = "corner.obj", at = [9, 0] }]
scenery = { model = "m", colour = "#405060", ring = { count = 3, radius = 2 } }`)
	if len(stage.Scenery) != 3 || stage.Scenery[0].Mesh != stage.Scenery[2].Mesh || stage.Scenery[2].Colour != (color.NRGBA{0x40, 0x50, 0x60, 255}) {
		t.Fatalf("the scenery is %+v", stage.Scenery)
	}
	vertices := stage.Meshes[stage.Scenery[0].Mesh].Vertices
	if own, tinted := vertices[0].Colour, vertices[len(vertices)-1].Colour; own != (color.NRGBA{0x10, 0x20, 0x30, 0}) || tinted != (color.NRGBA{255, 0, 0, 255}) {
		t.Errorf("the vertices are %v and %v", own, tinted)
	}
}

func TestAFaceIsDarkerWhereAnotherPartCrowdsIt(t *testing.T) {
	_, stage := build(t, `model.m.parts = [{ shape = "box", size = [1, 1, 1] }, { shape = "box", size = [3, 1, 3], at = [0, 1.1, 0] }]`)
	for _, v := range stage.Meshes[worldfile.FirstMesh].Vertices[:24] {
		if covered, open := v.Normal[1] > 0.9, v.Normal[1] < -0.9; covered && v.Colour.R > 210 || open && v.Colour.R != 255 {
			t.Errorf("the vertex %+v is wrongly shaded", v)
		}
	}
}

func TestFromAfarAModelLosesItsDetail(t *testing.T) {
	_, stage := build(t, `model.m.parts = [{ shape = "box", size = [1, 1, 1] }, { shape = "sphere", radius = 1, show = "near" }, { shape = "cone", size = [9, 9, 9], show = "never" }]`)
	m := stage.Meshes[worldfile.FirstMesh]
	if far := stage.Meshes[m.Far]; m.Far == 0 || len(far.Indices) != 36 || m.Radius > 1.01 {
		t.Errorf("the far mesh has %d indices, and the near one a radius of %g", len(far.Indices), m.Radius)
	}
}

func TestLooseSceneryIsJoinedIntoFewMeshesAndNoneIsLost(t *testing.T) {
	_, stage := build(t, `scenery = { shape = "box", size = [1, 1, 1], row = [{ count = 40, step = [2, 0] }, { count = 25, step = [0, 2] }] }`)
	total := 0.0
	for _, instance := range stage.Scenery {
		total += volume(t, &stage.Meshes[instance.Mesh])
	}
	if len(stage.Scenery) != 4 || math.Abs(total-1000) > 1 {
		t.Errorf("%d meshes enclose %.1f", len(stage.Scenery), total)
	}
}

func TestTheGroundMapHoldsDistancesAndShadows(t *testing.T) {
	_, stage := build(t, `
sky.sun = [1, 1, 0]
ground.layer = [{ paint = { at = [3, -4], radius = 3 } }, { paint = { outline = [[-9, 0], [-1, 0], [-1, 8], [-9, 8]] } }]
scenery = [{ shape = "box", size = [2, 0.1, 2], at = [9, 4, 9] }, { shape = "box", size = [2, 0.1, 2], at = [9, 4, 3], shadow = false }]`)
	g := stage.Ground
	for _, c := range []struct {
		x, z float32
		want color.NRGBA
	}{
		{3, -4, color.NRGBA{255, 0, 0, 255}},
		{6, -4, color.NRGBA{128, 0, 0, 255}},
		{3, -8, color.NRGBA{64, 0, 0, 255}},
		{-5, 4, color.NRGBA{0, 255, 0, 255}},
		{-5, 7, color.NRGBA{0, 191, 0, 255}},
		{5, 9, color.NRGBA{}},
		{9, 9, color.NRGBA{A: 255}},
		{5, 3, color.NRGBA{A: 255}},
	} {
		pixel := func(metres float32) int { return int((metres + g.Extent) / (2 * g.Extent) * float32(g.Map.Rect.Dx())) }
		got := g.Map.NRGBAAt(pixel(c.x), pixel(c.z))
		for _, pair := range [][2]uint8{{got.R, c.want.R}, {got.G, c.want.G}, {got.B, c.want.B}, {got.A, c.want.A}} {
			if math.Abs(float64(pair[0])-float64(pair[1])) > 5 {
				t.Errorf("at %g, %g the map is %v, want %v", c.x, c.z, got, c.want)
			}
		}
	}
}

func TestATextureLiesUprightAtItsSizeOnEachSide(t *testing.T) {
	_, stage := build(t, `model.m.parts = [{ shape = "box", size = [4, 2, 6], texture = "brick", tile = [2, 0.5] }, { shape = "box", size = [1, 1, 1] }]`)
	m, plain := stage.Meshes[worldfile.FirstMesh], stage.Meshes[worldfile.FirstMesh+1]
	if m.Material.Picture.File == nil || m.Material.Opacity != 255 || len(m.UVs) != 24 || plain.Material != nil || plain.UVs != nil {
		t.Fatalf("the materials are %+v and %+v", m.Material, plain.Material)
	}
	for i, v := range m.Vertices {
		if want := (mgl32.Vec2{0.5 + v.Position.Dot(up.Cross(v.Normal))/2, 0.5 - v.Position[1]/0.5}); v.Normal[1] == 0 && m.UVs[i] != want {
			t.Errorf("the vertex %+v is at %v, want %v", v, m.UVs[i], want)
		}
	}
}

func TestIndoorsAFloorIsShadedUnderATableAndLitUnderALamp(t *testing.T) {
	_, stage := build(t, `
indoors = {}
lamp = { at = [-3, 1, 0], colour = "#ff0000", reach = 2 }
model.table.parts = { shape = "box", size = [1.2, 0.05, 1.2], at = [0, 0.6, 0], colour = "#404040", finish = "glossy" }
scenery = [{ shape = "panel", size = [10, 10], turn = [-90, 0, 0], colour = "#c0c0c0" }, { model = "table", at = [2, 0] }]`)
	floor := &stage.Meshes[stage.Scenery[0].Mesh]
	at := func(x, z float32) color.NRGBA {
		gap := func(v view.Vertex) float32 { return v.Position.Sub(mgl32.Vec3{x, 0, z}).Len() }
		return slices.MinFunc(floor.Vertices, func(a, b view.Vertex) int { return cmp.Compare(gap(a), gap(b)) }).Colour
	}
	if open, under, lit := at(0, 4), at(2, 0), at(-3, 0); open.R != 178 || under.R > open.R-20 || lit.R < open.R+10 || lit.G != open.G {
		t.Errorf("the floor is %v in the open, %v under the table and %v under the lamp", open, under, lit)
	}
	// Dividing it must neither lose nor overlap any of it, and an even grid as fine would have 10,000 triangles.
	if area, n := volume(t, floor)*3/5, len(floor.Indices)/3; math.Abs(area-100) > 0.01 || n > 1000 {
		t.Errorf("the floor has %.2f m² in %d triangles", area, n)
	}
}

func TestBakingIsBoundedHoweverCrowdedARoomIs(t *testing.T) {
	_, stage := build(t, `
indoors = {}
scenery = { shape = "box", size = [30, 0.3, 30], turn = [20, 0, 0], scatter = { count = 400, radius = 4 } }`)
	triangles := 0
	for _, in := range stage.Scenery {
		triangles += len(stage.Meshes[in.Mesh].Indices) / 3
	}
	if triangles < 400*12 || triangles > 400*12+bakedTriangles {
		t.Errorf("there are %d triangles", triangles)
	}
}
