package drawlist

import (
	"image"
	"image/color"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// fakeDevice counts what it holds. Its files are decoded only once its gate is closed.
type fakeDevice struct {
	triangles, bytes int
	gate             chan struct{}
}

type fake struct {
	total *int
	size  int
	mesh  *view.Mesh
	*view.Picture
}

func (f *fake) Free() { *f.total -= f.size }

func (*fakeDevice) Cost(m *view.Mesh) int { return Strips(m) * StripTriangles }

func (d *fakeDevice) Load(m *view.Mesh) Resource {
	d.triangles += d.Cost(m)
	return &fake{total: &d.triangles, size: d.Cost(m), mesh: m}
}

func (*fakeDevice) TextureBytes(size image.Point) int { return 4 * size.X * size.Y }

func (d *fakeDevice) Decode(from Source, size image.Point) (func() Resource, error) {
	if from.Pixels == nil {
		<-d.gate
	}
	return func() Resource {
		d.bytes += d.TextureBytes(size)
		return &fake{total: &d.bytes, size: d.TextureBytes(size), Picture: from.Picture}
	}, nil
}

func (d *fakeDevice) Surface(p *view.Picture) Surface {
	size := image.Pt(p.Width, p.Height)
	d.bytes += d.TextureBytes(size)
	return &fakeSurface{fake: fake{total: &d.bytes, size: d.TextureBytes(size), Picture: p}, levels: newLevels(size)}
}

type rig struct {
	*Batch
	*fakeDevice
}

var testLimits = Limits{Triangles: 350_000, FrameTriangles: 8000, TextureBytes: 256 << 20}

func newRig(t *testing.T) rig {
	r := rig{newTestBatch(t), &fakeDevice{gate: make(chan struct{})}}
	r.Store = NewStore(r.fakeDevice, testLimits)
	return r
}

// frame returns the triangles that it draws.
func (r rig) frame(instances ...view.Instance) (triangles int) {
	r.Store.Next()
	r.Fill(lookingAhead, instances, nil)
	for _, run := range slices.Concat(r.Solid, r.Glass) {
		mesh := &r.Meshes[run.Mesh]
		if run.Loaded != nil {
			mesh = run.Loaded.(*fake).mesh
		}
		triangles += int(run.Count) * r.Cost(mesh)
	}
	return triangles
}

var nodeIndices = make([]uint16, 3*4096)

// octree is a cube of 4,096 triangles a node, so three levels below its root it has two million. Its leaves are named.
func octree(centre mgl32.Vec3, half float32, levels int) *view.Model {
	mesh := &view.Mesh{Name: "leaf", Vertices: []view.Vertex{{Position: centre}}, Indices: nodeIndices}
	m := &view.Model{Meshes: []*view.Mesh{mesh}, Centre: centre, Radius: 1.74 * half}
	for i := 0; levels > 0 && i < 8; i++ {
		corner := mgl32.Vec3{float32(i&1) - 0.5, float32(i>>1&1) - 0.5, float32(i>>2) - 0.5}
		mesh.Name, m.Error, m.Finer = "", half/100, append(m.Finer, octree(centre.Add(corner.Mul(half)), half/2, levels-1))
	}
	return m
}

func placed(model *view.Model, x, y, z float32) view.Instance {
	return view.Instance{Pose: view.Pose{Position: mgl32.Vec3{x, y, z}}, Scale: mgl32.Vec3{1, 1, 1}, Colour: color.NRGBA{A: 255}, Model: model}
}

func TestAModelIsWholeCloseUpCoarseFarAwayAndCulledByItsNodes(t *testing.T) {
	r, model := newRig(t), octree(mgl32.Vec3{}, 0.5, 1)
	for _, c := range []struct {
		x, z  float32
		nodes int
	}{{0, -3, 8}, {0, -100, 1}, {0, 3, 0}, {-2.35, -3, 4}} {
		for r.frame(placed(model, c.x, 0, c.z)); r.Store.Waiting(); {
			r.frame(placed(model, c.x, 0, c.z))
		}
		if len(r.Items) != c.nodes {
			t.Errorf("at %v, %v it has %d nodes, want %d", c.x, c.z, len(r.Items), c.nodes)
		}
	}
}

func TestAHeadsetKeepsToItsBudgetAmongHugeModelsAndSpendsItCloseBy(t *testing.T) {
	r := newRig(t)
	r.Budget = 150_000
	var instances []view.Instance
	for i := range 20 {
		instances = append(instances, ahead(uint32(i+1), 1, 3))
	}
	for i := range 5 {
		instances = append(instances, placed(octree(mgl32.Vec3{}, 0.5, 3), 0.3*float32(i), 0, -0.7-2*float32(i)))
	}
	for frame := range 400 {
		// The nearest turns, so that what is kept must change.
		instances[20].Rotation = mgl32.QuatRotate(float32(frame)/20, mgl32.Vec3{0.6, 0.8, 0})
		had := r.triangles
		drawn := r.frame(instances...)
		if drawn > r.Budget || frame > 40 && drawn < r.Budget/2 || r.triangles > testLimits.Triangles || r.triangles-had > 4*testLimits.FrameTriangles {
			t.Fatalf("frame %d draws %d triangles, and keeps %d after %d", frame, drawn, r.triangles, had)
		}
	}
	for r.Store.Waiting() {
		r.frame(instances...)
	}
	shown, leaves := map[*view.Instance]bool{}, 0
	for _, item := range r.Items {
		if shown[item.Instance] = true; item.Part != nil && item.Part.Loaded.(*fake).mesh.Name == "leaf" {
			if leaves++; item.Instance != &instances[20] {
				t.Errorf("the model at %v has its finest level", item.Position)
			}
		}
	}
	if len(shown) != len(instances) || leaves == 0 {
		t.Errorf("%d of %d instances are shown, and %d leaves", len(shown), len(instances), leaves)
	}
}

func TestOfTwoEqualErrorsTheOneLookedAtIsMendedFirst(t *testing.T) {
	r, model := newRig(t), octree(mgl32.Vec3{}, 0.5, 1)
	r.Budget = 40_000
	instances := []view.Instance{placed(model, 1.4, 0, -2.6), placed(model, 0, 0, -3)}
	for range 10 {
		r.frame(instances...)
	}
	if ahead := slices.DeleteFunc(slices.Clone(r.Items), func(item Item) bool { return item.Instance != &instances[1] }); len(ahead) != 8 {
		t.Errorf("the nodes are %+v", r.Items)
	}
}

func TestCoarsestLevelsBeyondTheBudgetAreLeftOutFurthestFirst(t *testing.T) {
	r, model := newRig(t), octree(mgl32.Vec3{}, 0.5, 0)
	r.Budget = 9000
	if drawn := r.frame(placed(model, 0, 0, -9), placed(model, 0, 0, -2), placed(model, 0, 0, -4)); drawn > r.Budget || len(r.Items) != 2 || r.Items[1].Position[2] != -4 {
		t.Errorf("%d triangles, of %+v", drawn, r.Items)
	}
}

func TestAStepThatCannotBeDividedMayPassTheModelsShareButNotTheBudget(t *testing.T) {
	for budget, nodes := range map[int]int{0: 8, 30_000: 1} {
		r, from, instances := newRig(t), lookingAhead, []view.Instance{placed(octree(mgl32.Vec3{}, 0.5, 1), 0, 0, -1.6)}
		r.Budget, from.ModelTriangles = budget, 20_000
		for range 10 {
			r.Store.Next()
			r.Fill(from, instances, nil)
		}
		if len(r.Items) != nodes {
			t.Errorf("with a budget of %d it has %d nodes, want %d", budget, len(r.Items), nodes)
		}
	}
}

func showing(p *view.Picture, x float32, finish view.Finish) view.Instance {
	mesh := &view.Mesh{Vertices: make([]view.Vertex, 1), UVs: make([]mgl32.Vec2, 1), Indices: make([]uint16, 3), Material: &view.Material{Picture: p, Opacity: 255, Finish: finish}}
	return placed(&view.Model{Meshes: []*view.Mesh{mesh}, Radius: 1}, x, 0, -20)
}

func largeFile() *view.Picture { return &view.Picture{Width: 2048, Height: 2048} }

// texture returns that of the instance at x, or a blank one.
func (r rig) texture(x float32) fake {
	for _, item := range r.Items {
		if f, ok := item.Part.Texture.(*fake); ok && item.Position[0] == x {
			return *f
		}
	}
	return fake{}
}

func TestNoFrameWaitsForAFileAndTheLastPictureStaysMeanwhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, tile, page := newRig(t), &view.Picture{Width: 512, Height: 512, Pixels: new(image.NRGBA)}, largeFile()
		if r.frame(showing(tile, 0, view.Glowing)); r.texture(0).Picture != tile {
			t.Error("a tile is not shown at once")
		}
		for range 3 * inUse {
			if r.frame(showing(page, 0, view.Glowing), showing(largeFile(), 1, view.Matt)); r.texture(0).Picture != tile || len(r.Items) != 2 || r.texture(1).Picture != nil || !r.Store.Waiting() {
				t.Fatalf("while files are decoded, the textures are %v and %v", r.texture(0), r.texture(1))
			}
		}
		close(r.gate)
		synctest.Wait()
		had := r.bytes
		if r.frame(showing(page, 0, view.Glowing)); r.texture(0).Picture != page || r.bytes-had != 16<<20 {
			t.Errorf("the next frame has %v, and uploaded %d bytes", r.texture(0), r.bytes-had)
		}
	})
}

func TestTexturesShrinkToStayWithinTheirBoundAndGoWhenLongUnused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		close(r.gate)
		frames := func(count int, instances ...view.Instance) {
			for range count {
				if r.frame(instances...); r.bytes > testLimits.TextureBytes {
					t.Fatalf("the textures take %d bytes", r.bytes)
				}
				synctest.Wait()
			}
		}
		var crowd []view.Instance
		for i := range 40 {
			crowd = append(crowd, showing(largeFile(), float32(i)/10, view.Matt))
		}
		frames(40, crowd...)
		slide := showing(largeFile(), -1, view.Glowing)
		frames(3, append(crowd, slide)...)
		if first, last, page := r.texture(0).size, r.texture(3.9).size, r.texture(-1).size; first != 16<<20 || last == 0 || page != 16<<20 {
			t.Errorf("the first has %d bytes, the last %d and the slide %d", first, last, page)
		}
		for page := range 30 {
			if frames(2*inUse, showing(largeFile(), -1, view.Glowing)); page > 0 && r.texture(-1).size != 16<<20 {
				t.Fatalf("page %d has %d bytes", page, r.texture(-1).size)
			}
		}
		frames(3, slide)
		// What is only behind the player stays.
		slide.Position[2] = 20
		if frames(longUnused+2*sweepPeriod, slide); r.bytes != 16<<20 || r.triangles != 0 {
			t.Errorf("%d bytes and %d triangles are kept", r.bytes, r.triangles)
		}
		if r.Store.Close(); r.bytes != 0 {
			t.Errorf("%d bytes outlive the store", r.bytes)
		}
	})
}

func TestAMeshWhoseIndicesOrUVsDoNotFitIsLeftOut(t *testing.T) {
	r, wild, bare := newRig(t), showing(nil, 0, view.Matt), showing(largeFile(), 0, view.Matt)
	wild.Model.Meshes[0].Indices[2], bare.Model.Meshes[0].UVs = 1, nil
	if drawn := r.frame(wild, bare); drawn != 0 {
		t.Errorf("%d triangles are drawn", drawn)
	}
	if _, err := New(&view.Stage{Meshes: []view.Mesh{*bare.Model.Meshes[0]}}); err == nil {
		t.Error("a stage may have such a mesh")
	}
}

func TestAReductionIsTheMeanAndAClearPixelAddsNoColour(t *testing.T) {
	pixels := &image.NRGBA{Pix: []byte{200, 100, 40, 255, 0, 255, 0, 0, 9, 9, 9, 9}, Stride: 12, Rect: image.Rect(0, 0, 3, 1)}
	for isClear, want := range map[bool][]byte{true: {100, 50, 20, 128}, false: {100, 178, 20, 128}} {
		if got, err := (Source{&view.Picture{Width: 3, Height: 1, Pixels: pixels}, isClear}).Decode(image.Pt(1, 1)); err != nil || !slices.Equal(got.Pix, want) {
			t.Errorf("clear %v: got %v, %v", isClear, got, err)
		}
	}
}
