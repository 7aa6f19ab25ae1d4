package modelfile

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

type files map[string]string

func noFiles(string) ([]byte, error) { return nil, errNoFile }

func (f files) read(t testing.TB, name string) (*Model, error) {
	folder := fstest.MapFS{}
	for name, contents := range f {
		folder[name] = &fstest.MapFile{Data: []byte(contents)}
	}
	open := Folder(folder, MaxBytes)
	return Read(name, []byte(f[name]), func(name string) ([]byte, error) {
		if !fs.ValidPath(name) {
			t.Errorf("%q was opened", name)
		}
		return open(name)
	}, MaxTriangles)
}

func load(t testing.TB, name string, f files) *Model {
	t.Helper()
	m, err := f.read(t, name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func (f files) zipped() string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		w, _ := archive.Create(name)
		_, _ = w.Write([]byte(f[name]))
	}
	_ = archive.Close()
	return out.String()
}

func picture(width, height int) string {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, width, height)))
	return out.String()
}

func outline(m *Model) string {
	var triangles [][3]int32
	for _, t := range m.Triangles {
		triangles = append(triangles, [3]int32{t.Corners[0].Position, t.Corners[1].Position, t.Corners[2].Position})
	}
	return fmt.Sprint(triangles)
}

func wantWarnings(t *testing.T, m *Model, want ...string) {
	t.Helper()
	if !slices.EqualFunc(m.Warnings, want, strings.Contains) {
		t.Errorf("the warnings are %q, and not %q", m.Warnings, want)
	}
}

func pack(values ...any) string {
	var out []byte
	for _, value := range values {
		out, _ = binary.Append(out, binary.LittleEndian, value)
	}
	return string(out)
}

// binarySTL is a row of triangles, each with sides of 1 and these spare bytes.
func binarySTL(header string, spares ...uint16) string {
	out := []string{fmt.Sprintf("%-80s", header), pack(uint32(len(spares)))}
	for i, spare := range spares {
		x := float32(i)
		out = append(out, pack([]float32{0, 0, 0, x, 0, 0, x + 1, 0, 0, x, 1, 0}, spare))
	}
	return strings.Join(out, "")
}

const textSTL = "solid left arm\r\n facet normal 0 0 0\r\n  outer loop\r\n   vertex 0 0 0\r\n   vertex 1.0E+0 0 0\r\n   vertex 0 1 0\r\n  endloop\r\n endfacet\r\nendsolid\r\n"

func TestSTLIsReadAsTextOrBinaryWhateverItsHeaderSays(t *testing.T) {
	for name, data := range map[string]string{
		"text": textSTL + strings.ReplaceAll(strings.ToUpper(textSTL), "0 1 0", "1 1 0"), "binary": binarySTL("", 0, 0),
		"text with old line ends":    strings.ReplaceAll(textSTL+textSTL, "\n", ""),
		"binary that begins as text": binarySTL("solid facet", 0, 0), "binary with a line end added": binarySTL("solid", 0, 0) + "\n",
	} {
		if m := load(t, "a.STL", files{"a.STL": data}); m.Area() != 1 || len(m.Positions) > 5 || len(m.Materials)+len(m.Warnings) > 0 {
			t.Errorf("%s: got %+v", name, m)
		} else if name == "text" && fmt.Sprint(m.Parts) != "[left arm LEFT ARM]" {
			t.Errorf("the parts are %q", m.Parts)
		}
	}
}

func TestBothKindsOfColourInAnSTLAreKept(t *testing.T) {
	red, blue := color.NRGBA{R: 255, A: 255}, color.NRGBA{B: 255, A: 255}
	viscam, magics := load(t, "a.stl", files{"a.stl": binarySTL("", 1<<15|31, 0)}), load(t, "a.stl", files{"a.stl": binarySTL("COLOR=\x00\x00\x7f\x7f", 31, 1<<15)})
	if viscam.Materials[0].Colour != blue || viscam.Triangles[1].Material != None || magics.Materials[0].Colour != red || magics.Materials[1].Colour.B != 127 {
		t.Errorf("got %v and %v", viscam.Materials, magics.Materials)
	}
}

func TestTheUnitAndTheUpAxisAreGuessed(t *testing.T) {
	for name, want := range map[string]string{"a.obj 1.8": "1 false", "a.obj 180": "0.001 false", "a.stl 0.2": "1 true", "a.stl 12": "0.001 true"} {
		name, size, _ := strings.Cut(name, " ")
		data := map[string]string{"a.obj": "v 0 0 0\nv SIZE 0 0\nv 0 0.1 0\nf 1 2 3", "a.stl": textSTL}[name]
		if got := fmt.Sprint(load(t, name, files{name: strings.NewReplacer("SIZE", size, "1.0E+0", size).Replace(data)}).Guess()); got != want {
			t.Errorf("%s of %s: got %s", name, size, got)
		}
	}
}

func TestAZipGivesItsOneModelWithItsFiles(t *testing.T) {
	m := load(t, "a.zip", files{"a.zip": files{
		"engine/source/a.obj": "mtllib a.mtl\nusemtl a\n" + square + "f 1 2 3 4", "engine/source/a.mtl": "newmtl a\nmap_Kd ..\\Textures\\a.png",
		"engine/textures/a.png": picture(1, 1), "engine/a.stl": textSTL, "__MACOSX/engine/._a.obj": "junk", "engine/a.step": "",
	}.zipped()})
	if wantWarnings(t, m, `"engine/a.stl" was left out`); m.Area() != 1 || len(m.Pictures) != 1 {
		t.Errorf("got %+v", m)
	}
}

var refused = map[string][2]string{
	"engine.STEP": {"", "a STEP file, which Tandem cannot read; export it as GLB, OBJ or STL"},
	"a.obj":       {"Kaydara FBX Binary  ", "an FBX file"},
	"talk.pptx":   {files{"a.xml": ""}.zipped(), "a PowerPoint file, which Tandem cannot read; export it as PDF"},
	"cad.zip":     {files{"a.stp": ""}.zipped(), "a STEP file"},
	"none.zip":    {files{"a.txt": ""}.zipped(), "no GLB, glTF, OBJ or STL file"},
	"two.zip":     {files{"a.stl": textSTL, "b.stl": textSTL}.zipped(), "several models"},
	"slip.zip":    {files{`..\a.stl`: textSTL}.zipped(), "reaches outside"},
	"bomb.zip":    {files{"a.obj": strings.Repeat(" ", 32<<20)}.zipped(), "inflates"},
	"nested.zip":  {files{"a.obj": files{"a.stl": textSTL}.zipped()}.zipped(), "another zip"},
	"cut.zip":     {files{"a.stl": textSTL}.zipped()[:60], "not a whole zip"},
	"cut.stl":     {binarySTL("", 0, 0)[:150], "has 2 triangles, and holds 1"},
	"nan.stl":     {binarySTL("", 0)[:96] + pack(float32(math.NaN())) + strings.Repeat("\x00", 34), "a vertex is not within"},
	"comma.stl":   {strings.Replace(textSTL, "1.0E", "1,0E", 1), `comma.stl:5: "1,0E+0" is not a number`},
	"empty.glb":   {"", "not glTF"},
	"cut.glb":     {"glTF" + pack([]uint32{2, 100}), "cut short"},
	"old.glb":     {"glTF" + pack([]uint32{1, 12}), "glTF 1"},
	"old.gltf":    {`{"asset":{"version":"1.0"},"nodes":{}}`, "glTF 1"},
	"draco.gltf":  {`{"extensionsRequired":["KHR_draco_mesh_compression"]}`, "compressed with Draco"},
	"loop.gltf":   {`{"scenes":[{"nodes":[0]}],"nodes":[{"children":[0]}]}`, "its own ancestor"},
	"far.gltf":    {oneMesh(`"buffers":[{"uri":"http://example.com/a.bin"}]`), "outside the model's folder"},
	"short.gltf":  {oneMesh(`"buffers":[{"uri":"data:;base64,AAAA"}]`), "shorter than the file says"},
	"huge.gltf":   {oneMesh(`"accessors":[{"componentType":5126,"type":"VEC3","count":2000000000}]`), "at most 4000000 triangles"},
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for name, test := range refused {
		if _, err := (files{name: test[0]}).read(t, name); err == nil || !strings.HasPrefix(err.Error(), name) || !strings.Contains(err.Error(), test[1]) {
			t.Errorf("%s: got %v, want %s", name, err, test[1])
		}
	}
}

func FuzzRead(f *testing.F) {
	names := []string{"a.obj", "a.stl", "a.gltf"}
	for _, test := range refused {
		if len(test[0]) < 4096 {
			f.Add(uint8(2), []byte(test[0]), []byte(nil))
		}
	}
	f.Add(uint8(0), []byte("mtllib a\nusemtl a\no a\n"+square+"vt 0 1\nvn 0 0 1\nf 1//1 2/1/1 -1 \\\n3"), []byte("newmtl a\nKd 1\nd 0.5\nmap_Kd -o 1 1 a"))
	f.Add(uint8(1), []byte(textSTL), []byte(nil))
	f.Add(uint8(1), []byte(binarySTL("COLOR=abcd", 1, 2)), []byte(nil))
	f.Add(uint8(2), []byte(glb(assembly, assemblyData)), []byte(picture(1, 1)))
	f.Add(uint8(2), []byte(strings.Replace(assembly, `"buffers":[{`, `"buffers":[{"uri":"a",`, 1)), []byte(assemblyData))
	f.Fuzz(func(t *testing.T, name uint8, data, other []byte) {
		m, err := Read(names[int(name)%len(names)], data, func(string) ([]byte, error) { return other, nil }, 100)
		if err != nil {
			return
		}
		within := func(index int32, least, count int) bool { return int(index) >= least && int(index) < count }
		for _, triangle := range m.Triangles {
			for _, c := range triangle.Corners {
				if !within(c.Position, 0, len(m.Colours)) || !within(c.Normal, None, len(m.Normals)) || !within(c.UV, None, len(m.UVs)) ||
					!within(triangle.Part, 0, len(m.Parts)) || !within(triangle.Material, None, len(m.Materials)) {
					t.Fatalf("%v is out of range", triangle)
				}
			}
		}
		if area := m.Area(); math.IsNaN(area) || math.IsInf(area, 0) || len(m.Triangles) > 100 {
			t.Fatalf("%d triangles have an area of %v", len(m.Triangles), area)
		}
	})
}

// BenchmarkRead shows that time and memory grow in step with a file: compare the sizes' figures for each triangle.
func BenchmarkRead(b *testing.B) {
	for _, triangles := range []int{200_000, 2_000_000} {
		var obj strings.Builder
		var positions []float32
		for i := range triangles + 2 {
			positions = append(positions, float32(i/2), float32(i%2), 0)
			if fmt.Fprintln(&obj, "v", i/2, i%2, 0); i >= 2 {
				obj.WriteString("f -3 -2 -1\n")
			}
		}
		strip := oneMesh(fmt.Sprintf(`"meshes":[{"primitives":[{"attributes":{"POSITION":0},"mode":5}]}],"bufferViews":[{"byteLength":%d}],
			"accessors":[{"bufferView":0,"componentType":5126,"type":"VEC3","count":%d}]`, 4*len(positions), triangles+2))
		for name, data := range (files{"a.obj": obj.String(), "a.stl": binarySTL("", make([]uint16, triangles)...), "a.glb": glb(strip, pack(positions))}) {
			b.Run(fmt.Sprint(name[2:], triangles), func(b *testing.B) {
				contents := []byte(data)
				for b.ReportAllocs(); b.Loop(); {
					if m, err := Read(name, contents, noFiles, MaxTriangles); err != nil || len(m.Triangles) != triangles {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*triangles), "ns/triangle")
			})
		}
	}
}
