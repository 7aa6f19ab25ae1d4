package drawlist

import (
	"image/color"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// newTestBatch has a sphere of 120 triangles, and a statue of 1,200 with a far mesh of 12.
func newTestBatch(t *testing.T) *Batch {
	corners := []view.Vertex{{Position: mgl32.Vec3{1, 0, 0}}}
	b, err := NewBatch(&view.Stage{Meshes: []view.Mesh{
		{Vertices: corners, Indices: make([]uint16, 360)}, {Vertices: corners, Indices: make([]uint16, 3600), Far: 2}, {Vertices: corners, Indices: make([]uint16, 36)},
	}})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func ahead(id uint32, mesh view.MeshID, metres float32) view.Instance {
	return view.Instance{ID: id, Mesh: mesh, Pose: view.Pose{Position: mgl32.Vec3{0, 0, -metres}}, Scale: mgl32.Vec3{1, 1, 1}, Colour: color.NRGBA{A: 255}}
}

var lookingAhead = Camera{Pose: view.Pose{Rotation: mgl32.QuatIdent()}}.Viewpoint(mgl32.Vec2{1000, 1000})

func TestASmallBallIsADiscButAHeadOrANearBallIsNot(t *testing.T) {
	b := newTestBatch(t)
	b.Discs = true
	b.Fill(lookingAhead, []view.Instance{ahead(1, 0, 20), ahead(0, 0, 100), ahead(2, 0, 3), ahead(3, 0, -20)}, nil)
	if len(b.Solid) != 2 || b.Solid[0] != (Run{Count: 1}) || b.Solid[1] != (Run{Mesh: 3, First: 1, Count: 1}) || len(b.Balls) != 1 || b.Items[b.Balls[0].First].ID != 1 {
		t.Errorf("the solids are %v and the balls %v", b.Solid, b.Balls)
	}
}

func TestABudgetIsNeverPassedAndCoarsensBeforeItLeavesOut(t *testing.T) {
	b := newTestBatch(t)
	b.Budget = 5000
	var statues []view.Instance
	for i := range 100 {
		statues = append(statues, ahead(uint32(i+1), 1, 2+float32(i)/20))
	}
	for frame := range 30 {
		b.Fill(lookingAhead, statues, nil)
		triangles := 0
		for _, run := range b.Solid {
			triangles += int(run.Count) * StripTriangles * Strips(&b.Meshes[run.Mesh])
		}
		if triangles > b.Budget || frame == 0 && (len(b.Items) != 4 || b.Items[0].ID != 1) {
			t.Fatalf("frame %d has %d triangles, of %d statues", frame, triangles, len(b.Items))
		}
	}
	if len(b.Items) != len(statues) {
		t.Errorf("only %d statues are drawn in the end", len(b.Items))
	}
}
