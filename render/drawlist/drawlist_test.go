package drawlist

import (
	"image/color"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

func TestAListCullsCoarsensAndSortsGlass(t *testing.T) {
	corners := []view.Vertex{{Position: mgl32.Vec3{1, 1, 1}}}
	list, err := New(&view.Stage{Meshes: []view.Mesh{{Vertices: corners, Indices: make([]uint16, 3000), Far: 1}, {Vertices: corners, Indices: make([]uint16, 3)}}})
	if err != nil {
		t.Fatal(err)
	}
	at := func(id uint32, metres float32, alpha uint8) view.Instance {
		return view.Instance{ID: id, Pose: view.Pose{Position: mgl32.Vec3{0, 1, metres}}, Scale: mgl32.Vec3{1, 1, 1}, Colour: color.NRGBA{A: alpha}, Shadow: id == 1}
	}
	ahead := mgl32.Vec3{0, 0, 1}
	from := &Viewpoint{Eye: mgl32.Vec3{0, 2, 0}, Sides: []Plane{{Normal: ahead}}, Ahead: ahead, Focal: 600, Detail: 600}
	instances := []view.Instance{at(1, 3, 255), at(2, 100, 255), at(3, -5, 255), at(4, 5000, 255), at(5, 3, 100), at(6, 9, 100), at(7, 3, 0)}
	list.Fill(from, instances)
	if s := list.Solid; len(s) != 2 || s[0].ID != 1 || s[0].Shown != 0 || s[1].ID != 2 || s[1].Shown != 1 {
		t.Errorf("the solids are %+v", s)
	}
	if g := list.Glass; len(g) != 2 || g[0].ID != 6 || g[1].ID != 5 {
		t.Errorf("the glass is %+v", g)
	}
	if want := (Shadow{mgl32.Vec3{0, 0, 3}, 1.55, 0.55}); len(list.Shadows) != 1 || list.Shadows[0] != want {
		t.Errorf("the shadows are %+v", list.Shadows)
	}
	from.SolidOnly = true
	if list.Fill(from, instances); len(list.Solid) != 2 || len(list.Glass)+len(list.Shadows) != 0 {
		t.Errorf("a mirror has %+v", list)
	}
}
