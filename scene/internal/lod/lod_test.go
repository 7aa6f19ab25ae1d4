package lod

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/asset/assettest"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/modelfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const mostParts = 128

func goOn(float32) error { return nil }

// grid adds a square of n by n cells, bent into a shape. Its own coordinates, from 0 to 1, are its UVs and choose each cell's part.
func grid(m *modelfile.Model, n int, shape func(u, v float64) vec.Vec, part func(u, v float64) int) *modelfile.Model {
	first := int32(len(m.Positions))
	corner := func(i, j int) modelfile.Corner {
		at := first + int32(j*(n+1)+i)
		return modelfile.Corner{Position: at, Normal: modelfile.None, UV: at}
	}
	for j := range n + 1 {
		for i := range n + 1 {
			u, v := float64(i)/float64(n), float64(j)/float64(n)
			m.Positions, m.Colours, m.UVs = append(m.Positions, shape(u, v)), append(m.Colours, vec.New(1, 1, 1)), append(m.UVs, [2]float32{float32(u), float32(v)})
			if i < n && j < n {
				t := modelfile.Triangle{Part: int32(part(u, v)), Material: int32(len(m.Materials) - 1)}
				for _, t.Corners = range [][3]modelfile.Corner{{corner(i, j), corner(i+1, j), corner(i+1, j+1)}, {corner(i, j), corner(i+1, j+1), corner(i, j+1)}} {
					m.Triangles = append(m.Triangles, t)
				}
				for len(m.Parts) <= int(t.Part) {
					m.Parts = append(m.Parts, fmt.Sprint(len(m.Parts)))
				}
			}
		}
	}
	return m
}

func onePart(_, _ float64) int { return 0 }

func turn(share float64) (sin, cos float64) { return math.Sincos(2 * math.Pi * math.Mod(share, 1)) }

// rock is closed, lumpy and faces outward.
func rock(u, v float64) vec.Vec {
	sin, cos := turn(u)
	width, height := math.Sincos(math.Pi * v)
	p := vec.New(width*sin, -height, width*cos)
	return p.Scale(1 + 0.1*math.Sin(7*p.X)*math.Sin(5*p.Y+1))
}

func built(t testing.TB, m *modelfile.Model) (whole *view.Model, parts []*view.Model) {
	t.Helper()
	data, _, err := Build(m, mostParts, goOn)
	if err == nil {
		whole, parts, err = Read(data, nil, mostParts)
	}
	if err != nil {
		t.Fatal(err)
	}
	return whole, parts
}

// cut returns the vertices of each triangle of the nodes at which it is told to stop.
func cut(m *view.Model, stop func(*view.Model) bool) (triangles [][3]view.Vertex) {
	if len(m.Finer) > 0 && (len(m.Meshes) == 0 || !stop(m)) {
		for _, finer := range m.Finer {
			triangles = append(triangles, cut(finer, stop)...)
		}
		return triangles
	}
	for _, mesh := range m.Meshes {
		for i := range slices.Chunk(mesh.Indices, 3) {
			triangles = append(triangles, [3]view.Vertex{mesh.Vertices[i[0]], mesh.Vertices[i[1]], mesh.Vertices[i[2]]})
		}
	}
	return triangles
}

func finest(*view.Model) bool   { return false }
func coarsest(*view.Model) bool { return true }

func walk(m *view.Model, visit func(*view.Model)) {
	visit(m)
	for _, finer := range m.Finer {
		walk(finer, visit)
	}
}

func TestNoMixtureOfLevelsHasACrack(t *testing.T) {
	for _, patches := range []float64{1, 3} {
		whole, _ := built(t, grid(new(modelfile.Model), 100, rock, func(u, _ float64) int { return int(u * patches) }))
		random, sizes := rand.New(rand.NewPCG(1, 2)), map[int]bool{}
		for range 8 {
			edges := map[[2]mgl32.Vec3]int{}
			triangles := cut(whole, func(m *view.Model) bool { return m.Radius < whole.Radius*0.99 && random.IntN(4) > 0 })
			for _, corners := range triangles {
				for k, from := range corners {
					edges[[2]mgl32.Vec3{from.Position, corners[(k+1)%3].Position}]++
				}
			}
			for edge, count := range edges {
				if edges[[2]mgl32.Vec3{edge[1], edge[0]}] != count {
					t.Fatalf("%v patches, as %d triangles, are open at %v", patches, len(triangles), edge)
				}
			}
			sizes[len(triangles)] = true
		}
		if len(sizes) < 4 {
			t.Errorf("the mixtures had only the sizes %v", sizes)
		}
	}
}

// distance is from a point to the nearest of some triangles.
func distance(p mgl32.Vec3, triangles [][3]view.Vertex) float32 {
	least := float32(9)
	for i := range triangles {
		t := &triangles[i]
		normal, inside := t[1].Position.Sub(t[0].Position).Cross(t[2].Position.Sub(t[0].Position)).Normalize(), true
		height := mgl32.Abs(normal.Dot(p.Sub(t[0].Position)))
		if height > least {
			continue
		}
		for k := range t {
			edge, to := t[(k+1)%3].Position.Sub(t[k].Position), p.Sub(t[k].Position)
			inside = inside && edge.Cross(to).Dot(normal) >= 0
			least = min(least, to.Sub(edge.Mul(mgl32.Clamp(to.Dot(edge)/edge.Dot(edge), 0, 1))).Len())
		}
		if inside {
			least = min(least, height)
		}
	}
	return least
}

func TestEachLevelStraysByAboutItsErrorAndStaysInItsSphere(t *testing.T) {
	engine, err := modelfile.Read("engine.glb", assettest.Assembly(36_000), nil, modelfile.MaxTriangles)
	if err != nil {
		t.Fatal(err)
	}
	for name, m := range map[string]*modelfile.Model{"rock": grid(new(modelfile.Model), 100, rock, onePart), "engine": engine} {
		whole, _ := built(t, m)
		walk(whole, func(m *view.Model) {
			own, all := cut(m, coarsest), cut(m, finest)
			if slices.ContainsFunc(all, func(t [3]view.Vertex) bool { return t[0].Position.Sub(m.Centre).Len() > m.Radius*1.0001 }) {
				t.Errorf("%s: %d triangles are not within their sphere", name, len(all))
			}
			if len(own) == len(all) {
				return
			}
			var strays []float32
			for i := range 100 {
				strays = append(strays, distance(all[i*len(all)/100][0].Position, own))
			}
			if slices.Sort(strays); strays[94] > m.Error+1e-5 || strays[99] > 2*m.Error+1e-5 || m.Error > 1e-3 && strays[99] < m.Error/5 {
				t.Errorf("%s: %d triangles for %d stray by %v, and their error is %v", name, len(own), len(all), strays[94:], m.Error)
			}
		})
	}
}

func TestManyPartsAreJoinedAndFitABudgetApart(t *testing.T) {
	balls := new(modelfile.Model)
	for i := range 150 {
		// The last are small, and each sits on one of the first.
		place, size := vec.New(float64(i%128%12), float64(i%128/12), float64(i/128)*0.4), 0.4-0.3*float64(i/128)
		grid(balls, 16, func(u, v float64) vec.Vec { return place.AddScaled(rock(u, v), size) }, func(_, _ float64) int { return i })
	}
	skin := grid(new(modelfile.Model), 176, rock, func(u, v float64) int { return int(u*16)*8 + int(v*8) })
	for name, m := range map[string]*modelfile.Model{"balls": balls, "skin": skin} {
		whole, parts := built(t, m)
		apart, all := 0, 0
		for _, part := range parts {
			apart, all = apart+len(cut(part, coarsest)), all+len(cut(part, finest))
		}
		if len(parts) != mostParts || apart > 30_000 || len(cut(whole, coarsest)) > 1000 || all != len(cut(whole, finest)) || all < 60_000 {
			t.Errorf("%s: %d parts have %d triangles, and %d at their coarsest; the whole has %d", name, len(parts), all, apart, len(cut(whole, coarsest)))
		}
		for i, part := range parts {
			if got := len(cut(part, finest)); name == "balls" && got != 480*(1+bit(i < 150-mostParts)) {
				t.Errorf("ball %d has %d triangles", i, got)
			}
		}
	}
}

func TestACylinderIsRoundWithSharpEnds(t *testing.T) {
	whole, _ := built(t, grid(new(modelfile.Model), 12, func(u, v float64) vec.Vec {
		sin, cos := turn(u)
		radius := min(1, 3*v, 3-3*v)
		return vec.New(radius*sin, vec.Clamp(3*v-1, 0, 1), radius*cos)
	}, onePart))
	for _, corners := range cut(whole, finest) {
		for _, v := range corners {
			want := mgl32.Vec3{v.Position[0], 0, v.Position[2]}
			if y := v.Position[1]; [3]float32{corners[0].Position[1], corners[1].Position[1], corners[2].Position[1]} == [3]float32{y, y, y} {
				want = mgl32.Vec3{0, y, 0}
			}
			if v.Normal.Dot(want.Normalize()) < 0.9999 {
				t.Fatalf("the normal at %v is %v", v.Position, v.Normal)
			}
		}
	}
}

func TestATextureIsNotDraggedAcrossItsSeam(t *testing.T) {
	whole, _ := built(t, grid(&modelfile.Model{Materials: []modelfile.Material{{}}}, 80, rock, onePart))
	levels := 0
	walk(whole, func(m *view.Model) {
		mesh := m.Meshes[0]
		for i, v := range mesh.Vertices {
			// The poles have every u.
			if uv := mesh.UVs[i]; uv[1] > 0 && uv[1] < 1 && rock(float64(uv[0]), float64(uv[1])).Unit().View().Dot(v.Position.Normalize()) < 0.99 {
				t.Fatalf("%v has the UV %v", v.Position, uv)
			}
		}
		for i := range slices.Chunk(mesh.Indices, 3) {
			if a, b, c := mesh.UVs[i[0]], mesh.UVs[i[1]], mesh.UVs[i[2]]; max(a[0], b[0], c[0])-min(a[0], b[0], c[0]) > 0.5 {
				t.Fatalf("a triangle spans %v, %v and %v", a, b, c)
			}
		}
		levels++
	})
	if levels < 6 {
		t.Errorf("there are %d levels", levels)
	}
}

func TestPaintOnAFlatPlateKeepsItsShape(t *testing.T) {
	red := func(p vec.Vec) bool { return p.Sub(vec.New(0.5, 0.5, 0)).Len() < 0.3 }
	plate := func() *modelfile.Model {
		white := modelfile.Material{Colour: color.NRGBA{R: 255, G: 255, B: 255}, Picture: modelfile.None}
		return grid(&modelfile.Model{Materials: []modelfile.Material{{Colour: color.NRGBA{R: 255}, Picture: modelfile.None}, white}}, 60, func(u, v float64) vec.Vec { return vec.New(u, v, 0) }, onePart)
	}
	byVertex, byMaterial := plate(), plate()
	for i, t := range byMaterial.Triangles {
		if at := t.Corners[0].Position; red(byMaterial.Positions[at]) {
			byMaterial.Triangles[i].Material, byVertex.Colours[at] = 0, vec.New(1, 0, 0)
		}
	}
	for _, m := range []*modelfile.Model{byVertex, byMaterial} {
		whole, _ := built(t, m)
		var area, painted float32
		triangles := cut(whole, coarsest)
		for _, v := range triangles {
			own := v[1].Position.Sub(v[0].Position).Cross(v[2].Position.Sub(v[0].Position))[2] / 2
			area, painted = area+own, painted+own*(1-(float32(v[0].Colour.G)+float32(v[1].Colour.G)+float32(v[2].Colour.G))/765)
		}
		if len(triangles) > 1000 || mgl32.Abs(area-1) > 1e-4 || mgl32.Abs(painted-math.Pi*0.09) > 0.01 {
			t.Errorf("%d triangles cover %v, of which %v is red", len(triangles), area, painted)
		}
	}
}

func TestOnlyAClosedOpaqueShellLosesItsBackFaces(t *testing.T) {
	plain, glass := modelfile.Material{Picture: modelfile.None, TwoSided: true}, modelfile.Material{Picture: modelfile.None, TwoSided: true, Blend: true}
	for name, test := range map[string]struct {
		material modelfile.Material
		shape    func(u, v float64) vec.Vec
	}{
		"closed": {plain, rock}, "glass": {glass, rock},
		"open":       {plain, func(u, v float64) vec.Vec { return rock(u, 0.9*v) }},
		"inside out": {plain, func(u, v float64) vec.Vec { return rock(u, 1-v) }},
	} {
		whole, _ := built(t, grid(&modelfile.Model{Materials: []modelfile.Material{test.material}}, 8, test.shape, onePart))
		if got := whole.Finer[0].Meshes[0].Material.TwoSided; got != (name != "closed") {
			t.Errorf("%s: two-sided is %v", name, got)
		}
	}
}

func TestBuildingEndsWhenItIsToldTo(t *testing.T) {
	calls := 0
	_, _, err := Build(grid(new(modelfile.Model), 100, rock, onePart), mostParts, func(share float32) error {
		if calls++; share > 0.3 {
			return context.Canceled
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) || calls != 3 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func FuzzRead(f *testing.F) {
	for _, m := range []*modelfile.Model{grid(new(modelfile.Model), 3, rock, func(u, _ float64) int { return int(2 * u) }), grid(&modelfile.Model{Materials: []modelfile.Material{{}}}, 24, rock, onePart)} {
		data, _, _ := Build(m, mostParts, goOn)
		f.Add(data)
		f.Add(data[:len(data)/2])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		whole, parts, err := Read(data, []*view.Picture{{}}, mostParts)
		if err != nil {
			return
		}
		for _, m := range append(parts, whole) {
			walk(m, func(m *view.Model) {
				for _, mesh := range m.Meshes {
					if int(slices.Max(mesh.Indices)) >= len(mesh.Vertices) || mesh.Material.Picture != nil && len(mesh.UVs) != len(mesh.Vertices) {
						t.Fatalf("%+v lacks something", mesh)
					}
					for _, v := range mesh.Vertices {
						if !(v.Position.Len() < 0.87 && v.Position.Sub(m.Centre).Len() <= m.Radius && mgl32.Abs(v.Normal.Len()-1) < 1e-5) {
							t.Fatalf("a vertex is %+v", v)
						}
					}
				}
			})
		}
	})
}

// FuzzBuild joins a few points in every way, which makes shapes that are no surface at all. Copies make enough to simplify.
func FuzzBuild(f *testing.F) {
	f.Add([]byte("the quick brown fox jumps over the lazy dog"), uint8(40))
	f.Add([]byte{0, 1, 2}, uint8(255))
	f.Fuzz(func(t *testing.T, corners []byte, copies uint8) {
		m := grid(&modelfile.Model{Materials: []modelfile.Material{{}, {Picture: modelfile.None}}}, 15, rock, onePart)
		m.Triangles, m.Parts = m.Triangles[100:101], []string{"a", "b"}
		for shift := range copies {
			for i := 0; i+2 < min(len(corners), 64); i++ {
				triangle := modelfile.Triangle{Part: int32(corners[i] >> 7), Material: int32(corners[i]%3) - 1}
				for k, c := range corners[i : i+3] {
					triangle.Corners[k] = modelfile.Corner{Position: int32(c + shift*(corners[0]&1)), Normal: modelfile.None, UV: int32(c)}
				}
				m.Triangles = append(m.Triangles, triangle)
			}
		}
		if whole, _ := built(t, m); len(cut(whole, coarsest)) == 0 || len(cut(whole, finest)) > len(m.Triangles) {
			t.Errorf("%d triangles became %d", len(m.Triangles), len(cut(whole, finest)))
		}
	})
}
