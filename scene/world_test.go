package scene

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const triangleOBJ = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"

// worldFolder writes files, given as pairs of a name and its contents.
func worldFolder(t testing.TB, files ...string) string {
	t.Helper()
	folder := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		name := filepath.Join(folder, pair[0])
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func worldOfMesh(name string) string { return "version = 1\n[[scenery]]\nmesh = '" + name + "'\n" }

func loadWorld(t testing.TB, nameOrPath string) *World {
	t.Helper()
	w, err := Load(nameOrPath)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// checkStage fails on whatever would trip a renderer.
func checkStage(t *testing.T, stage *view.Stage, moving []view.Instance) {
	t.Helper()
	for _, m := range stage.Meshes {
		if int(m.Far) >= len(stage.Meshes) || len(m.Indices) > 0 && int(slices.Max(m.Indices)) >= len(m.Vertices) {
			t.Fatalf("the mesh %q has an index out of range", m.Name)
		}
		for _, v := range m.Vertices {
			if !(v.Position.Len() <= m.Radius*1.001 && math.Abs(float64(v.Normal.Len())-1) < 0.01) {
				t.Fatalf("the mesh %q, of radius %g, has the vertex %+v", m.Name, m.Radius, v)
			}
		}
	}
	for _, instance := range slices.Concat(stage.Scenery, moving) {
		if int(instance.Mesh) >= len(stage.Meshes) {
			t.Fatalf("there is no mesh %d", instance.Mesh)
		}
	}
}

func TestEveryBuiltinWorldIsWithinAHeadsetsBudget(t *testing.T) {
	if got := Builtin(); !slices.Equal(got, []string{"park", "arena", "hangar", "rig", "studio", "tag"}) {
		t.Fatalf("the built-in worlds are %v", got)
	}
	for _, name := range Builtin() {
		w := loadWorld(t, name)
		var v view.View
		NewState(w).View(&v)
		stage := w.Stage()
		checkStage(t, stage, v.Instances)
		meshes, triangles := map[view.MeshID]bool{}, 0
		for _, instance := range slices.Concat(stage.Scenery, v.Instances) {
			if meshes[instance.Mesh] = true; instance.Mesh != view.MeshSphere {
				triangles += len(stage.Meshes[instance.Mesh].Indices) / 3
			}
		}
		t.Logf("%s: %d meshes, %d triangles", name, len(meshes), triangles)
		if len(meshes) > 26 || triangles > 50_000 || w.Summary() == "" {
			t.Errorf("%s has %d meshes, %d triangles and the summary %q", name, len(meshes), triangles, w.Summary())
		}
	}
}

func TestAJoinerGetsTheHostsWorldWithItsMeshes(t *testing.T) {
	folder := worldFolder(t, "my shed.toml", worldOfMesh(`parts\roof.obj`), "parts/roof.obj", triangleOBJ)
	host := loadWorld(t, filepath.Join(folder, "my shed.toml"))
	packed := host.Bytes()
	joiner, err := DecodeWorld(packed)
	if err != nil {
		t.Fatal(err)
	}
	if joiner.Name() != "my shed" || joiner.Title() != "my shed" || !reflect.DeepEqual(joiner.Stage(), host.Stage()) || !slices.Equal(joiner.Bytes(), packed) {
		t.Errorf("the joiner's world %q differs from the host's", joiner.Name())
	}
	for n := range packed {
		if _, err := DecodeWorld(packed[:n]); err == nil {
			t.Errorf("the first %d of %d bytes passed for a world", n, len(packed))
		}
	}
}

func TestAMeshMayBeInMillimetresOrAnotherFormatAndKeepsItsColours(t *testing.T) {
	const obj = "mtllib a.mtl\nusemtl red\nv 0 0 0\nv 3000 0 0\nv 0 3000 0\nf 1 2 3\n"
	const stl = "solid\nfacet\nvertex 0 0 0\nvertex 3000 0 0\nvertex 0 3000 0\nendfacet\nendsolid\n"
	for name, test := range map[string]struct {
		mesh, library string
		red           bool
	}{
		"a.obj": {obj, "newmtl red\nKd 1 0 0", true}, "a.stl": {stl, "", false},
		// Materials that would take a world past its limit are left out.
		"large.obj": {obj, "newmtl red\nKd 1 0 0" + strings.Repeat(" ", worldfile.MaxBytes-200), false},
	} {
		second := "[[scenery]]\nmesh = 'b.stl'\nscale = 0.001\n"
		folder := worldFolder(t, "w.toml", worldOfMesh(name)+"scale = 0.001\n"+second, name, test.mesh, "a.mtl", test.library, "b.stl", stl+strings.Repeat(" ", 50))
		joined, err := DecodeWorld(loadWorld(t, filepath.Join(folder, "w.toml")).Bytes())
		if err != nil {
			t.Fatal(err)
		}
		stage := joined.Stage()
		mesh := stage.Meshes[stage.Scenery[0].Mesh]
		isRed := func(v view.Vertex) bool { return v.Colour.R > 100 && v.Colour.G == 0 }
		if slices.ContainsFunc(mesh.Vertices, isRed) != test.red || mesh.Radius < 1 || mesh.Radius > 4 {
			t.Errorf("%s gives %+v", name, mesh)
		}
	}
}

func TestAWorldCannotReadOutsideItsFolder(t *testing.T) {
	outer := worldFolder(t, "private.obj", triangleOBJ, "world/own.obj", triangleOBJ)
	names := []string{"../private.obj", `..\private.obj`, "own/../../private.obj", filepath.Join(outer, "private.obj")}
	// Not every Windows account may make links.
	if os.Symlink("../private.obj", filepath.Join(outer, "world/link.obj")) == nil && os.Symlink(outer, filepath.Join(outer, "world/up")) == nil {
		names = append(names, "link.obj", "up/private.obj")
	}
	file := filepath.Join(outer, "world/w.toml")
	for _, name := range append(names, "./own.obj") {
		if err := os.WriteFile(file, []byte(worldOfMesh(name)), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Load(file)
		if refused := err != nil && strings.Contains(err.Error(), "w.toml:3: cannot read the mesh"); refused == (name == "./own.obj") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFileThatCannotBeAWorldIsNamedWithTheCause(t *testing.T) {
	large := triangleOBJ + strings.Repeat("#", 3<<20)
	folder := worldFolder(t, "long.toml", strings.Repeat("#", 1<<20), "a.obj", large, "b.obj", large,
		"two.toml", worldOfMesh("a.obj")+"[[scenery]]\nmesh = 'b.obj'")
	for path, want := range map[string]string{
		"prak":                             `there is no world "prak": give a TOML file, or one of park, arena`,
		folder:                             "it is a folder; give the TOML file",
		filepath.Join(folder, "a.obj"):     "is a model, and a world is a TOML file",
		filepath.Join(folder, "long.toml"): "larger than the limit of 512 KiB",
		filepath.Join(folder, "two.toml"):  `two.toml:5: cannot read the mesh "b.obj": it takes the world and its meshes past their limit of 4096 KiB`,
	} {
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// tutorial is the manual's example, after each of its blocks.
func tutorial(t testing.TB) (manual string, stages []string) {
	t.Helper()
	page, err := os.ReadFile("../docs/worlds.md")
	if err != nil {
		t.Fatal(err)
	}
	manual, text := strings.ReplaceAll(string(page), "\r", ""), ""
	for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(manual, -1) {
		text += block[1]
		stages = append(stages, text)
	}
	return manual, stages
}

func TestTheManualsExampleLoadsAtEveryStep(t *testing.T) {
	manual, stages := tutorial(t)
	var w *World
	for _, text := range stages {
		w = loadWorld(t, filepath.Join(worldFolder(t, "lighthouse.toml", text), "lighthouse.toml"))
	}
	if f := w.file; len(f.Steps) != 2 || f.Bodies[f.Sockets[0].Body].Holders != 2 || !slices.Equal(f.Sockets[1].After, []int{0}) {
		t.Errorf("the example is not a two-part assembly: %+v", f.Sockets)
	}
	misspelt := strings.Replace(stages[len(stages)-1], "radius = 0.4", "radus = 0.4", 1)
	if _, err := worldfile.Parse("lighthouse.toml", []byte(misspelt), nil); err == nil || !strings.Contains(manual, err.Error()) {
		t.Errorf("the manual does not show the real error, %v", err)
	}
}

func TestTheManualNamesEveryKey(t *testing.T) {
	page, err := os.ReadFile("../docs/world-file.md")
	if err != nil {
		t.Fatal(err)
	}
	sources, _ := filepath.Glob("internal/worldfile/*.go")
	keys := 0
	for _, name := range sources {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, key := range regexp.MustCompile(`\.(?:Get|Need)\("(\w+)"\)`).FindAllSubmatch(source, -1) {
			if keys++; !regexp.MustCompile("[`\\[{ .]" + string(key[1]) + "(`|\\]|,| =| }|\\.NAME)").Match(page) {
				t.Errorf("docs/world-file.md does not name %q", key[1])
			}
		}
	}
	if keys < 100 {
		t.Errorf("only %d keys were found in the reader", keys)
	}
}

func FuzzDecodeWorld(f *testing.F) {
	_, stages := tutorial(f)
	f.Add(worldfile.Bundle{Name: "w", Text: []byte(stages[len(stages)-1])}.Encode())
	f.Add(worldfile.Bundle{Name: "w", Text: []byte(worldOfMesh("a")), Meshes: map[string][]byte{"a": []byte(triangleOBJ)}}.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if w, err := DecodeWorld(data); err == nil {
			exercise(t, w)
		}
	})
}

// FuzzWorldText reaches the TOML without having to keep a bundle's lengths right.
func FuzzWorldText(f *testing.F) {
	for _, name := range []string{"hangar", "rig", "tag"} {
		f.Add(loadWorld(f, name).bundle.Text)
	}
	f.Add([]byte(`version = 1
indoors = {}
lamp = { at = [0, 2, 0], aim = [0, -1, 0] }
screen = { at = [0, 2, -3], size = [2, 1] }
turntable = { at = [1, 1, 1] }
scenery = { shape = "panel", size = [4, 4], turn = [-90, 0, 0], texture = "carpet", tile = 2 }
seat = { shape = "box", size = [1, 1, 1], texture = "wood", mirror = "x", at = [1, 0] }`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if w, err := DecodeWorld(worldfile.Bundle{Name: "w", Text: text}.Encode()); err == nil {
			exercise(t, w)
		}
	})
}

func exercise(t *testing.T, w *World) {
	var v view.View
	state := NewState(w)
	state.Step(nil)
	state.View(&v)
	checkStage(t, w.Stage(), v.Instances)
}

func BenchmarkLoadAndStage(b *testing.B) {
	for _, name := range Builtin() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				loadWorld(b, name).Stage()
			}
		})
	}
}
