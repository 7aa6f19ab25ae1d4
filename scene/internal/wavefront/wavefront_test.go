package wavefront

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

const square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

func TestEveryWayOfWritingAFaceGivesItsTriangles(t *testing.T) {
	for face, normal := range map[string]int{
		"f 1 2 3 4":                       -1,
		"f\t1  2 3 4 # a square\r\n":      -1,
		"f -4 -3 -2 -1":                   -1,
		"f 1 2 \\\r\n 3 4":                -1,
		"vt 0 0\nf 1/1 2/1 3/1 4/1":       -1,
		"vn 0 0 1\nf 1//1 2//1 3//1 4//1": 0,
		"mtllib a.mtl\no a\nusemtl b\ns 1\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/-1 4/1/1\nl 1 2": 0,
	} {
		m, err := Parse("a.obj", []byte(square+face), 10, 10)
		want := [][3]Corner{{{0, normal}, {1, normal}, {2, normal}}, {{0, normal}, {2, normal}, {3, normal}}}
		if err != nil || !reflect.DeepEqual(m.Triangles, want) {
			t.Errorf("%q: got %v, %v", face, m, err)
		}
	}
}

func TestAConcaveFaceKeepsItsArea(t *testing.T) {
	const notch = "v 0 1 0\nv 0 1 3\nv 3 1 3\nv 3 1 0\nv 2 1 0\nv 2 1 2\nv 1 1 2\nv 1 1 0\nf 1 2 3 4 5 6 7 8"
	m, err := Parse("notch.obj", []byte(notch), 10, 10)
	if err != nil {
		t.Fatal(err)
	}
	area := 0.0
	for _, c := range m.Triangles {
		a := m.Positions[c[0].Position]
		area += m.Positions[c[1].Position].Sub(a).Cross(m.Positions[c[2].Position].Sub(a)).Len() / 2
	}
	if area != 7 {
		t.Errorf("the triangles cover %v m², want 7", area)
	}
}

func TestVertexColoursAreSharesOrBytes(t *testing.T) {
	m, err := Parse("a.obj", []byte("v 0 0 0 1 0.5 0\nv 1 0 0 0 255 0\nv 0 1 0 1.0\nf 1 2 3"), 10, 10)
	if want := []vec.Vec{{X: 1, Y: 0.5}, {Y: 1}, {X: 1, Y: 1, Z: 1}}; err != nil || !reflect.DeepEqual(m.Colours, want) {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestABadMeshIsRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"v 1 2":                                "a.obj:5: a vertex or normal needs three numbers",
		"v 1,5 2 3":                            `a.obj:5: "1,5" is not a number`,
		"v NaN 2 3":                            `a.obj:5: "NaN" is not a number`,
		"v 11 2 3":                             "from -10 to 10",
		"f 1 2":                                "a.obj:5: a face needs at least three corners",
		"f 0 1 2":                              `names vertex "0"`,
		"f 1 2 -5":                             `names vertex "-5"`,
		"f 1//1 2//1 3//1":                     `names normal "1"`,
		"f 1 2 3 4\n\nf 1 2 3 4\n":             "a.obj:7: a mesh may have at most 3 triangles",
		"f" + strings.Repeat(" 1 2 2 3", 5000): "a.obj:5: a concave face of 20000 corners is too intricate",
		"":                                     "a.obj has no faces",
	} {
		if _, err := Parse("a.obj", []byte(square+text), 3, 10); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(square + "vn 0 0 1\nf 1//1 2/1/1 -1 \\\n3"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse("a.obj", data, 100, 10)
		if err != nil {
			return
		}
		for _, triangle := range m.Triangles {
			for _, c := range triangle {
				if c.Position < 0 || c.Position >= len(m.Positions) || c.Normal < -1 || c.Normal >= len(m.Normals) {
					t.Fatalf("corner %v is out of range", c)
				}
			}
		}
	})
}
