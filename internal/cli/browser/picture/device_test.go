package picture

import (
	"slices"
	"testing"

	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestAMeshFillsTheGapsThatOthersLeft(t *testing.T) {
	d := new(device)
	load := func(strips int) *mesh {
		return d.Load(&view.Mesh{Vertices: make([]view.Vertex, 1), Indices: make([]uint16, 3*drawlist.StripTriangles*strips)}).(*mesh)
	}
	first, _, third := load(2), load(3), load(4)
	load(modelStrips - 10)
	first.Free()
	third.Free()
	d.corners = nil
	if got, want := load(5).spans, []span{{modelStrips - 1, modelStrips}, {0, 2}, {5, 7}}; !slices.Equal(got, want) {
		t.Errorf("it has %v, want %v", got, want)
	}
	if last := d.corners[2].(Fields); last["first"] != 5*stripTexels || len(last["texels"].([]uint32)) != 4*2*stripTexels {
		t.Errorf("its last span is written at %v", last["first"])
	}
}
