package scene

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/asset/assettest"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

func pngOf(t *testing.T, width, height int) string {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height))); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// texturedStage is a joiner's, of a mesh with a textured, a see-through and a very finely textured face, and of a poster.
func texturedStage(t *testing.T) *view.Stage {
	t.Helper()
	folder := worldFolder(t,
		"w.toml", worldOfMesh("a.obj")+"solid = true\n[[scenery]]\nshape = 'panel'\nsize = [3, 1]\ntexture = 'art/poster.png'",
		"a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 1\nvt 2 1\nvt 0 0\nusemtl label\nf 1/1 2/2 3/3\nusemtl glass\nf 1 3 2\nusemtl vast\nf 1/1 2/2 3/3",
		"a.mtl", "newmtl label\nmap_Kd label.png\nnewmtl glass\nd 0.4\nnewmtl vast\nmap_Kd vast.png",
		"label.png", pngOf(t, 4, 2), "vast.png", pngOf(t, 4096, 1), "art/poster.png", pngOf(t, 6, 2))
	joined, err := DecodeWorld(loadWorld(t, filepath.Join(folder, "w.toml")).Bytes())
	if err != nil || len(joined.file.Solids) != 1 {
		t.Fatal(err)
	}
	return joined.Stage()
}

func TestMeshesAndShapesKeepTheirTexturesAndTransparency(t *testing.T) {
	stage := texturedStage(t)
	var got []string
	for _, in := range stage.Scenery {
		m, width := &stage.Meshes[in.Mesh], 0
		if m.Material != nil && m.Material.Picture != nil {
			width = m.Material.Picture.Width
		}
		got = append(got, fmt.Sprint(in.Colour.A, width, m.UVs))
	}
	if want := []string{"255 4 [[0 0] [2 0] [0 1]]", "102 0 []", "255 2048 [[0 0] [2 0] [0 1]]", "255 6 [[0 1] [1 1] [1 0] [0 0]]"}; !slices.Equal(got, want) {
		t.Errorf("the opacities, pictures and UVs are %q", got)
	}
}

func TestWhatAWorldsMeshLosesIsSaid(t *testing.T) {
	folder := worldFolder(t, "w.toml", worldOfMesh("a.obj"), "a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 1\nusemtl a\nf 1/1 2/1 3/1\nusemtl b\nf 1/1 2/1 3/1\nusemtl c\nf 1/1 2/1 3/1",
		"a.mtl", "newmtl a\nmap_Kd wide.png\nnewmtl b\nmap_Kd vast.png\nnewmtl c\nmap_Kd lost.png", "wide.png", pngOf(t, 4096, 2), "vast.png", string(assettest.VastPNG(8192, 4096)))
	said := strings.Join(loadWorld(t, filepath.Join(folder, "w.toml")).Warnings(), " ")
	for _, want := range []string{"lost.png", `"wide.png" is reduced from 4096 by 2 pixels to 2048 by 1`, `"vast.png" was left out: it is 8192 by 4096`} {
		if !strings.Contains(said, want) {
			t.Errorf("it says %q, and not %s", said, want)
		}
	}
}

func TestAStagesTexturesTravelAndAreChecked(t *testing.T) {
	stage := texturedStage(t)
	sent, err := wire.DecodeStage(wire.EncodeStage(stage))
	if err != nil || !reflect.DeepEqual(sent.Meshes, stage.Meshes) {
		t.Fatalf("the meshes changed on the way: %v", err)
	}
	label, large := stage.Scenery[0].Mesh, []byte(pngOf(t, 2048, 2048))
	for want, damage := range map[string]func(*pb.Stage){
		"a mesh's material":    func(s *pb.Stage) { s.Meshes[label].Material = 9 },
		"a material's picture": func(s *pb.Stage) { s.Pictures = nil },
		"a way to wrap":        func(s *pb.Stage) { s.Materials[0].WrapV = 3 },
		"mesh's UVs":           func(s *pb.Stage) { s.Meshes[label].Uvs = nil },
		"a number":             func(s *pb.Stage) { s.Meshes[label].Uvs = bytes.Repeat([]byte{255}, 24) },
		"format or size":       func(s *pb.Stage) { s.Pictures[0] = []byte(pngOf(t, 1, 2049)) },
		"all its pictures":     func(s *pb.Stage) { s.Pictures = slices.Repeat([][]byte{large}, 9) },
	} {
		encoded := wire.EncodeStage(stage)
		damage(encoded)
		if _, err := wire.DecodeStage(encoded); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAMeshTooLargeForOneListOfIndicesIsDrawnWhole(t *testing.T) {
	const triangles = 25_000
	var obj strings.Builder
	for i := range triangles {
		fmt.Fprintf(&obj, "v %d 0 0\nv %[1]d 1 0\nv %[1]d 0 1\nf -3 -2 -1\n", i)
	}
	folder := worldFolder(t, "w.toml", "version = 1\nmodel.m.parts = { mesh = 'a.obj', scale = 0.001 }\nscenery = { model = 'm' }", "a.obj", obj.String())
	stage, places := loadWorld(t, filepath.Join(folder, "w.toml")).Stage(), map[mgl32.Vec3]bool{}
	for _, in := range stage.Scenery {
		for _, i := range stage.Meshes[in.Mesh].Indices {
			places[stage.Meshes[in.Mesh].Vertices[i].Position] = true
		}
	}
	if len(places) != 3*triangles {
		t.Errorf("%d corners are drawn", len(places))
	}
}
