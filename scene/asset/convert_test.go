package asset

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/asset/assettest"
	"github.com/tandem-vr/tandem/scene/modelfile"
	"github.com/tandem-vr/tandem/scene/view"
)

type folder map[string]string

func (f folder) input(name string) Input {
	return Input{Name: name, Data: []byte(f[name]), Open: func(name string) ([]byte, error) {
		if data, found := f[name]; found {
			return []byte(data), nil
		}
		return nil, os.ErrNotExist
	}}
}

func (f folder) zipped() string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		w, _ := archive.Create(name)
		_, _ = w.Write([]byte(f[name]))
	}
	_ = archive.Close()
	return out.String()
}

func picture(width, height int, shade color.Color) string {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{shade}))
	return out.String()
}

// stored is an asset as another player finds it, from the digest in its Add.
type stored struct {
	*pb.File
	add   *pb.Add
	blobs map[view.Digest][]byte
}

func converted(t testing.TB, in Input) stored {
	t.Helper()
	a, err := Convert(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	s := stored{add: a.Add, blobs: map[view.Digest][]byte{}}
	for _, blob := range a.Blobs {
		s.blobs[view.DigestOf(blob)] = blob
	}
	if s.File, err = ReadFile(a.Blobs[len(a.Blobs)-1]); err != nil || view.DigestOf(a.Blobs[len(a.Blobs)-1]) != view.AsDigest(a.Add.GetFile()) || len(s.blobs) != len(a.Blobs) {
		t.Fatal("the last blob is not the File, or one comes twice:", err)
	}
	for _, blob := range Blobs(s.File) {
		if data, found := s.blobs[view.AsDigest(blob.GetDigest())]; !found || uint64(len(data)) != blob.GetSize() {
			t.Fatalf("%v is not among the blobs", blob)
		}
	}
	return s
}

func (s stored) data(blob *pb.Blob) []byte { return s.blobs[view.AsDigest(blob.GetDigest())] }

func (s stored) model(t testing.TB) (whole *view.Model, parts []*view.Model) {
	t.Helper()
	var textures []*view.Picture
	for _, texture := range s.GetTextures() {
		picture, err := ReadSheet(texture, s.data(texture.GetBlob()))
		if err != nil {
			t.Fatal(err)
		}
		textures = append(textures, picture)
	}
	whole, parts, err := ReadModel(s.data(s.GetGeometry()), textures)
	if err != nil || len(parts) != len(s.GetParts().GetParts()) {
		t.Fatal(len(parts), err)
	}
	return whole, parts
}

// within returns the coarsest meshes that stray by no more than an error, or the finest if that is less than 0.
func within(m *view.Model, stray float32) (meshes []*view.Mesh) {
	if len(m.Finer) == 0 || len(m.Meshes) > 0 && m.Error <= stray {
		return m.Meshes
	}
	for _, finer := range m.Finer {
		meshes = append(meshes, within(finer, stray)...)
	}
	return meshes
}

func measure(meshes []*view.Mesh) (triangles int, area float64) {
	for _, m := range meshes {
		for i := range slices.Chunk(m.Indices, 3) {
			a := m.Vertices[i[0]].Position
			triangles, area = triangles+1, area+float64(m.Vertices[i[1]].Position.Sub(a).Cross(m.Vertices[i[2]].Position.Sub(a)).Len())/2
		}
	}
	return triangles, area
}

func xyz(p *pb.Point) [3]int32 { return [3]int32{p.GetX(), p.GetY(), p.GetZ()} }

func TestTheLimitsAreThoseOfTheRules(t *testing.T) {
	name := strings.Repeat("é", 200) + "\n.obj"
	s := converted(t, folder{name: triangle}.input(name))
	if maxParts != scene.MaxParts || len([]rune(s.add.GetTitle())) != scene.MaxTitle {
		t.Errorf("there are %d parts, and the title is %q", maxParts, s.add.GetTitle())
	}
}

func TestAnAssemblyKeepsItsSizeAreaAndPartsAndLooksRightAtATenth(t *testing.T) {
	var shares []float32
	in := Input{Name: "engine.glb", Data: assettest.Assembly(120_000), Progress: func(share float32) { shares = append(shares, share) }}
	s := converted(t, in)
	whole, parts := s.model(t)
	source, _ := modelfile.Read(in.Name, in.Data, nil, modelfile.MaxTriangles)
	length := float64(s.add.GetLength()) / 1e6
	triangles, area := measure(within(whole, -1))
	if got := fmt.Sprintf("%d %.4f %.4f %v %d", triangles, area*length*length, length, xyz(s.add.GetHalf()), s.add.GetUnitUm()); got != fmt.Sprintf("120000 %.4f %.4f [50000 49240 26363] 1000000", source.Area(), source.Size()[0]) {
		t.Errorf("got %s", got)
	}
	if tenth, _ := measure(within(whole, 0.004)); tenth > 16_000 || len(s.data(s.GetGeometry())) > 16*triangles {
		t.Errorf("%d triangles are within 4 mm, and all take %d bytes", tenth, len(s.data(s.GetGeometry())))
	}
	for i, part := range s.GetParts().GetParts() {
		centre := scene.FromPoint(part.GetCentre())
		if n, _ := measure(within(parts[i], -1)); part.GetName() != source.Parts[i] || n != 2000 || parts[i].Centre.Sub(centre).Len() > parts[i].Radius/4 {
			t.Errorf("%v has %d triangles about %v", part, n, parts[i].Centre)
		}
	}
	if len(shares) < 20 || !slices.IsSorted(shares) || shares[len(shares)-1] != 1 {
		t.Errorf("the progress was %v", shares)
	}
}

const triangle = "v 0 0 0\nv 400 0 0\nv 0 200 0\nvt 0 0\nvt 2 0\nvt 0 1\nf 1/1 2/2 3/3\n"

var sign = folder{
	"sign/a.obj":    "mtllib a.mtl\no face\nusemtl wood\n" + triangle + "o\nusemtl glass\nv 0 0 100\nf 1 4 2\no decal\nusemtl leaf\nf 1/1 3/3 4/2\nusemtl cut\nf 2 4 3",
	"sign/a.mtl":    "newmtl cut\nmap_Kd cut.png\nnewmtl wood\nmap_Kd wood.png\nnewmtl glass\nKd 0 0.2 1\nd 0.4\nNs 500\nnewmtl leaf\nmap_Kd -clamp on leaf.png",
	"sign/wood.png": picture(2100, 10, color.White), "sign/leaf.png": picture(4, 4, color.Transparent), "sign/cut.png": picture(4, 4, color.Black)[:60],
}

// describe is all that is drawn of a part's first mesh.
func describe(part *view.Model) string {
	mesh := within(part, -1)[0]
	material, v, width := mesh.Material, mesh.Vertices[1], 0
	if material.Picture != nil {
		width = material.Picture.Width
	}
	return fmt.Sprint(v.Position, v.Normal, v.Colour, mesh.UVs, width, material.Wrap, material.Opacity, material.Cutoff > 0, material.Finish)
}

var signParts = []string{
	"[0.5 -0.25 -0.125] [0 0 1] {255 255 255 255} [[0 1] [2 1] [0 0]] 2048 [0 0] 255 false 0",
	"[-0.5 -0.25 0.125] [0 1 0] {0 51 255 255} [] 0 [0 0] 102 false 1",
	"[-0.5 0.25 -0.125] [1 0 0] {255 255 255 255} [[0 1] [0 0] [2 1]] 4 [1 1] 255 true 0",
}

func (s stored) wantSign(t *testing.T) {
	t.Helper()
	_, parts := s.model(t)
	for i, want := range signParts {
		if got := describe(parts[i]); got != want {
			t.Errorf("part %d is %s, and not %s", i+1, got, want)
		}
	}
}

func TestAModelKeepsItsLooksAndEveryFileThatItNames(t *testing.T) {
	s := converted(t, sign.input("sign/a.obj"))
	s.wantSign(t)
	var names []string
	for _, original := range s.GetOriginals() {
		if names = append(names, original.GetName()); string(s.data(original.GetBlob())) != sign[original.GetName()] {
			t.Errorf("%s was changed", original.GetName())
		}
	}
	got := fmt.Sprint(s.add.GetTitle(), xyz(s.add.GetHalf()), s.add.GetLength(), s.add.GetUnitUm(), names, s.GetParts().GetParts()[1].GetName(), xyz(s.GetParts().GetParts()[1].GetCentre()))
	if got != "a.obj[50000 25000 12500] 400000000 1000 [sign/a.obj sign/a.mtl sign/cut.png sign/wood.png sign/leaf.png]Part 2[0 -25000 0]" {
		t.Errorf("got %s", got)
	}
	if len(s.GetWarnings()) != 1 || !strings.Contains(s.GetWarnings()[0], `"cut.png" was left out: it is damaged`) || string(s.data(s.GetTextures()[1].GetBlob())) != sign["sign/leaf.png"] {
		t.Errorf("the warnings are %q, or a texture that fits was changed", s.GetWarnings())
	}
	converted(t, folder{"a.zip": sign.zipped()}.input("a.zip")).wantSign(t)
}

var store = flag.String("store", "", "a name in testdata for the present stored form; those that are there must never change")

// Each of these zips has the blobs of a model, with its File last. The model is the sign, with a fourth part that has levels of detail.
func TestWhatRoomsHaveStoredStillOpens(t *testing.T) {
	if *store != "" {
		files := maps.Clone(sign)
		files["sign/a.obj"] += "\no strip\nv 0 0 50\nv 0 100 50"
		for i := range 500 {
			files["sign/a.obj"] += fmt.Sprintf("\nv %g 0 50\nv %[1]g 100 50\nf -4 -2 -1 -3", 0.8*float64(i+1))
		}
		a, _ := Convert(t.Context(), files.input("sign/a.obj"))
		blobs := folder{}
		for i, blob := range a.Blobs {
			blobs[fmt.Sprint(i)] = string(blob)
		}
		_ = os.WriteFile("testdata/"+*store, []byte(blobs.zipped()), 0o600)
	}
	for _, name := range []string{"stored-1.zip"} {
		archive, err := zip.OpenReader("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		defer archive.Close()
		s := stored{blobs: map[view.Digest][]byte{}}
		for _, file := range archive.File {
			blob, _ := modelfile.Folder(archive, MaxBytes)(file.Name)
			s.blobs[view.DigestOf(blob)] = blob
			s.File, _ = ReadFile(blob)
		}
		s.wantSign(t)
		whole, parts := s.model(t)
		fine, area := measure(within(parts[3], -1))
		if coarse, _ := measure(within(whole, 1)); fine != 1000 || !mgl32.FloatEqualThreshold(float32(area), 0.25, 0.01) || coarse > 600 {
			t.Errorf("%s: the strip has %d triangles and an area of %v, and the whole has %d from afar", name, fine, area, coarse)
		}
	}
}

func TestAModelCannotShareOtherFilesFromItsFolder(t *testing.T) {
	s := converted(t, folder{"a.obj": "mtllib keys/id_rsa\n" + triangle, "keys/id_rsa": "secret"}.input("a.obj"))
	if len(s.GetOriginals()) != 1 || !strings.Contains(fmt.Sprint(s.GetWarnings()), "it is not an MTL file") {
		t.Errorf("got %v", s.File)
	}
}

func TestManyTexturesAreReducedToFitTogether(t *testing.T) {
	large := modelfile.Picture{Width: 4096, Height: 4096}
	for count, want := range map[int]int{4: 2048, 5: 1024, 512: 128} {
		if got := textureSide(slices.Repeat([]modelfile.Picture{large}, count)); got != want {
			t.Errorf("%d textures may be %d a side, and not %d", count, got, want)
		}
	}
}

func TestAPictureIsFlatWhateverItIsCalled(t *testing.T) {
	s := converted(t, folder{"photo.heic": picture(30, 40, color.White)}.input("photo.heic"))
	page := s.GetPages()[0]
	if s.add.GetKind() != pb.ItemKind_ITEM_KIND_PICTURE || xyz(s.add.GetHalf()) != [3]int32{37500, 50000, 0} || len(s.blobs) != 2 {
		t.Errorf("got %v, in %d blobs", s.add, len(s.blobs))
	}
	if p, err := ReadSheet(page, s.data(page.GetBlob())); err != nil || p.Width != 30 || p.Height != 40 {
		t.Errorf("got %v, %v", p, err)
	}
	for _, data := range []string{"", picture(40, 30, color.White)} {
		if _, err := ReadSheet(page, []byte(data)); err == nil {
			t.Error("another picture was taken for it")
		}
	}
	if _, err := ReadSheet(&pb.Sheet{Width: 2049, Height: 1}, []byte(picture(2049, 1, color.White))); err == nil {
		t.Error("a picture that is too wide was taken")
	}
}

func TestAFileOnDiskStrikesOffOnlyThePicturesThatItShows(t *testing.T) {
	folder := t.TempDir()
	for name, data := range map[string]string{
		"a.obj": "mtllib a.mtl\nusemtl oak\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1", "a.mtl": "newmtl oak\nmap_Kd Oak.png", "oak.png": picture(2, 2, color.White),
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(data), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	a, err := ConvertFile(t.Context(), folder, Input{Name: "a.obj"})
	if err != nil {
		t.Fatal(err)
	}
	names := []string{"desk/a.obj", "desk/a.mtl", "desk/oak.png", "desk/.hidden.png", "trees/oak.png"}
	if unused := a.Unused(names[0], Pictures(names)); !slices.Equal(unused, names[4:]) {
		t.Errorf("the unused pictures are %q", unused)
	}
	if _, err := ConvertFile(t.Context(), folder, Input{Name: "b.obj"}); err == nil || !strings.Contains(err.Error(), "b.obj: there is no such file") {
		t.Errorf("got %v", err)
	}
}

func TestADocumentHasTheShapeOfMostOfItsPages(t *testing.T) {
	wide, tall := []byte(picture(32, 18, color.White)), []byte(picture(20, 30, color.White))
	in := Input{Name: "talk", Data: assettest.Deck(3), Pages: func(context.Context, []byte, func(int, int)) ([][]byte, []string, error) {
		return [][]byte{tall, wide, wide}, []string{"A font is missing."}, nil
	}}
	s := converted(t, in)
	if s.add.GetKind() != pb.ItemKind_ITEM_KIND_DOCUMENT || s.add.GetPages() != 3 || xyz(s.add.GetHalf()) != [3]int32{50000, 28125, 0} || s.GetPages()[0].GetHeight() != 30 || len(s.GetWarnings()) != 1 {
		t.Errorf("got %v and %v", s.add, s.File)
	}
	wide = []byte("no picture")
	if _, err := Convert(t.Context(), in); err == nil || !strings.HasPrefix(err.Error(), "talk: page 2: ") {
		t.Errorf("got %v", err)
	}
}

var refused = map[string][2]string{
	"empty.glb":   {"", "is empty"},
	"engine.obj":  {"ISO-10303-21;", "is a STEP file, which Tandem cannot read; export it as GLB"},
	"robot.fbx":   {"; FBX 7.4.0 project file", "is an FBX file"},
	"draco.json":  {`{"asset":{},"extensionsRequired":["KHR_draco_mesh_compression"]}`, "compressed with Draco"},
	"talk.zip":    {folder{"ppt/presentation.xml": ""}.zipped(), "is a PowerPoint file, which Tandem cannot read; export it as PDF"},
	"letter.docx": {folder{"word/document.xml": ""}.zipped(), "is a Word file"},
	"phone.jpg":   {"\x00\x00\x00\x18ftypheic", "is a HEIC picture, which Tandem cannot read; export it as PNG or JPEG"},
	"web.png":     {"RIFF\x00\x00\x00\x00WEBPVP8", "is a WebP picture"},
	"logo":        {"<?xml version=\"1.0\"?>\n<svg>", "is an SVG drawing"},
	"film":        {"\x00\x00\x00\x18ftypisom", "is a video"},
	"notes.txt":   {"v for victory", "is not a kind of file that Tandem can read; add a GLB"},
	"a.mtl":       {"newmtl a", "add it together with its OBJ"},
	"login.pdf":   {"<html>", "is not what its name says"},
	"cut.png":     {picture(9, 9, color.White)[:60], "it is damaged or cut short"},
	"line.obj":    {"v 0 0 0\nv 1 0 0\nf 1 2 2", "its triangles have no area"},
	"talk.pdf":    {"\r\n%PDF-1.7", "a PDF cannot be added from here"},
	"slip.zip":    {folder{"../a.obj": triangle}.zipped(), "reaches outside it"},
}

func TestWhatCannotBeAddedIsNamed(t *testing.T) {
	for name, test := range refused {
		if _, err := Convert(t.Context(), Input{Name: name, Data: []byte(test[0])}); err == nil || !strings.HasPrefix(err.Error(), name) || !strings.Contains(err.Error(), test[1]) {
			t.Errorf("%s: got %v, want %s", name, err, test[1])
		}
	}
	if _, err := Convert(t.Context(), Input{Name: "a.stl", Data: make([]byte, MaxBytes+1)}); err == nil || err.Error() != "a.stl is larger than the limit of 256 MiB" {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Convert(ctx, sign.input("sign/a.obj")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestOfFilesDroppedTogetherOnlyTheThingsAreAdded(t *testing.T) {
	for dropped, want := range map[string]string{
		"a.obj a.MTL wood.jpg talk.pdf":                      "a.obj talk.pdf",
		"m/a.gltf m/a.bin m/t/a.png m/license.txt .DS_Store": "m/a.gltf",
		"a.glb b.stl c.obj photo.jpg d.step":                 "a.glb b.stl c.obj photo.jpg d.step",
		"a.mtl":                                              "a.mtl",
	} {
		if got := strings.Join(Roots(strings.Fields(dropped)), " "); got != want {
			t.Errorf("%s gives %s", dropped, got)
		}
	}
}

// FuzzConvert checks that whatever is converted is taken by the rules, and can be read.
func FuzzConvert(f *testing.F) {
	for name, test := range refused {
		f.Add(name, []byte(test[0]), []byte(nil))
	}
	f.Add("a.obj", []byte(sign["sign/a.obj"]), []byte(sign["sign/a.mtl"]))
	f.Fuzz(func(t *testing.T, name string, data, other []byte) {
		in := Input{Name: name, Data: data, Open: func(string) ([]byte, error) { return other, nil }}
		if _, err := Convert(t.Context(), in); err != nil {
			return
		}
		s := converted(t, in)
		if s.GetGeometry() != nil {
			s.model(t)
		}
		apart := &pb.Edit{Thing: 1, Change: &pb.Edit_Apart{Apart: s.GetParts()}}
		if err := errors.Join(scene.CheckInput(&pb.Input{Action: &pb.Input_Add{Add: s.add}}), scene.CheckInput(&pb.Input{Action: &pb.Input_Edit{Edit: apart}})); err != nil {
			t.Error(err)
		}
	})
}

// BenchmarkConvert shows that time and memory grow in step with a file: compare the sizes' figures for each triangle.
func BenchmarkConvert(b *testing.B) {
	for _, triangles := range []int{120_000, 1_200_000} {
		in := Input{Name: "engine.glb", Data: assettest.Assembly(triangles)}
		var s stored
		b.Run(fmt.Sprint("convert", triangles), func(b *testing.B) {
			for b.ReportAllocs(); b.Loop(); {
				s = converted(b, in)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*triangles), "ns/triangle")
			b.ReportMetric(float64(s.GetGeometry().GetSize())/float64(triangles), "stored-B/triangle")
		})
		b.Run(fmt.Sprint("read", triangles), func(b *testing.B) {
			if s.File == nil {
				s = converted(b, in)
			}
			for b.ReportAllocs(); b.Loop(); {
				s.model(b)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*triangles), "ns/triangle")
		})
	}
}
