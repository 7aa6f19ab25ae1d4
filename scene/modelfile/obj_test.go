package modelfile

import (
	"fmt"
	"image/color"
	"reflect"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

const square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

func TestEveryWayOfWritingAFaceGivesItsTriangles(t *testing.T) {
	for face, normal := range map[string]int32{
		"f 1 2 3 4":                       -1,
		"f\t1  2 3 4 # a square\r\n":      -1,
		"f -4 -3 -2 -1":                   -1,
		"f 1 2 \\\r\n 3 4":                -1,
		"vt 0 0\nf 1/1 2/1 3/1 4/1":       -1,
		"vn 0 0 1\nf 1//1 2//1 3//1 4//1": 0,
		"mtllib a.mtl\no a\nusemtl b\ns 1\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/-1 4/1/1\nl 1 2": 0,
	} {
		m, err := Read("a.obj", []byte(square+face), noFiles, 10)
		if err != nil || outline(m) != "[[0 1 2] [0 2 3]]" || m.Triangles[1].Corners[2].Normal != normal {
			t.Errorf("%q: got %v, %v", face, m, err)
		}
	}
}

func TestAConcaveFaceKeepsItsArea(t *testing.T) {
	const notch = "v 0 1 0\nv 0 1 3\nv 3 1 3\nv 3 1 0\nv 2 1 0\nv 2 1 2\nv 1 1 2\nv 1 1 0\nf 1 2 3 4 5 6 7 8"
	m, err := Read("notch.obj", []byte(notch), noFiles, 10)
	if err != nil {
		t.Fatal(err)
	}
	area := m.Area()
	if area != 7 {
		t.Errorf("the triangles cover %v m², want 7", area)
	}
}

func TestVertexColoursAreSharesOrBytes(t *testing.T) {
	m, err := Read("a.obj", []byte("v 0 0 0 1 0.5 0\nv 1 0 0 0 255 0\nv 0 1 0 1.0\nf 1 2 3"), noFiles, 10)
	if want := []vec.Vec{{X: 1, Y: 0.5}, {Y: 1}, {X: 1, Y: 1, Z: 1}}; err != nil || !reflect.DeepEqual(m.Colours, want) {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestABadMeshIsRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"v 1 2":                                "a.obj:5: a vertex or normal needs three numbers",
		"v 1,5 2 3":                            `a.obj:5: "1,5" is not a number`,
		"v NaN 2 3":                            `a.obj:5: "NaN" is not a number`,
		"v 1e10 2 3":                           "from -1e+09 to 1e+09",
		"f 1 2":                                "a.obj:5: a face needs at least three corners",
		"f 0 1 2":                              `names vertex "0"`,
		"f 1 2 -5":                             `names vertex "-5"`,
		"f 1//1 2//1 3//1":                     `names normal "1"`,
		"f 1 2 3 4\n\nf 1 2 3 4\n":             "a.obj:7: a mesh may have at most 3 triangles",
		"f" + strings.Repeat(" 1 2 2 3", 5000): "a.obj:5: a concave face of 20000 corners is too intricate",
		"":                                     "a.obj has no faces",
	} {
		if _, err := Read("a.obj", []byte(square+text), noFiles, 3); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAnOBJKeepsItsPartsColoursTexturesAndTransparency(t *testing.T) {
	m := load(t, "model/a.obj", files{
		"model/a.obj":             "mtllib my parts.mtl\n" + square + "vt 0.25 1\no bolt\ng bolt_steel\nusemtl steel\nf 1/1 2/1 3/1\ng pane\nusemtl glass\nf 1 3 4\nusemtl lost\nf 1 2 4\n",
		"model/My Parts.MTL":      "\ufeffnewmtl glass\r\nKd 0 0.2 1\r\nd 0.5\r\nnewmtl steel\nKd 0.5 0.5 0.5\nTr 1\nmap_Kd -s 1 1 1 -clamp on C:\\Users\\ana\\brushed steel.png\nnewmtl unused\nmap_Kd gone.png\n",
		"model/brushed steel.png": picture(3, 2),
	})
	want := []Material{
		{Name: "steel", Colour: opaqueWhite, Picture: 0, Wrap: [2]Wrap{Clamp, Clamp}, Cutoff: 0.5, TwoSided: true},
		{Name: "glass", Colour: color.NRGBA{G: 51, B: 255, A: 128}, Picture: None, Blend: true, TwoSided: true},
		{Name: "lost", Colour: opaqueWhite, Picture: None, TwoSided: true},
	}
	if !reflect.DeepEqual(m.Materials, want) || fmt.Sprint(m.Parts, m.UVs, m.Pictures[0].Width, m.Triangles[1].Part, m.Triangles[1].Material) != "[bolt pane] [[0.25 0]] 3 1 1" {
		t.Errorf("got %+v", m)
	}
	wantWarnings(t, m, `"lost" is in no MTL file`)
}

func TestWhatAnOBJLacksIsSaidAndNothingOutsideIsOpened(t *testing.T) {
	m := load(t, "a.obj", files{
		"a.obj": "mtllib a.mtl gone.mtl\n" + square + "usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\nusemtl c\nf 1 2 3\nl 1 2",
		"a.mtl": "newmtl a\nmap_Kd ../secret.png\nnewmtl b\nmap_Kd /etc/secret.png\nnewmtl c\nmap_Kd a.obj",
	})
	wantWarnings(t, m, "Lines and points", `"../secret.png" was left out: it is outside`, `"/etc/secret.png" was left out: it is outside`, "not a PNG", `"gone.mtl" were left out: there is no such file`)
}
