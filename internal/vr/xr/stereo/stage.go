package stereo

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/vr/xr/gl"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

// span is where a mesh is in the shared buffers.
type span struct {
	indices, baseVertex int32
	offset              uintptr
}

// load replaces everything that depends on the stage.
func (r *Renderer) load(stage *view.Stage) (err error) {
	if r.list, err = drawlist.NewBatch(stage); err != nil {
		return err
	}
	r.look, r.list.Store = drawlist.LookOf(stage), r.store
	sunMap, source := r.look.SunMap(), r.look.GLSL()
	for i, pass := range passes {
		start := "#version 330 core\n#define " + pass + "\n"
		r.DeleteProgram(r.programs[i])
		if r.programs[i], err = r.Program(start+"#define VERTEX\n"+source, start+"#define FRAGMENT\n"+source); err != nil {
			return err
		}
		r.use(program(i))
		for unit, name := range samplers {
			r.Uniform1i(r.uniform(name), int32(unit))
		}
		for name, value := range r.look.Uniforms {
			r.Uniform3fv(r.uniform(name), int32(len(value)/3), &value[0])
		}
		r.UniformMatrix4fv(r.uniform("SunMap"), 1, false, &sunMap[0])
	}
	r.picture(mapUnit, r.look.Map, gl.Linear, gl.ClampToEdge)
	r.loadMeshes(r.list.Meshes)
	r.stage = stage

	r.list.Fill(drawlist.Viewpoint{Eye: stage.Min.Add(stage.Max).Mul(0.5), Detail: detail}, nil, nil)
	r.sendList()
	r.begin(r.sunTarget)
	r.Viewport(0, 0, sunCells, sunCells)
	r.list.Solid = slices.DeleteFunc(r.list.Solid, func(run drawlist.Run) bool { return run.Cutoff > 0 })
	for i := range r.list.Solid {
		r.list.Solid[i].Paint = drawlist.Paint{TwoSided: true}
	}
	r.meshes(sunProgram, r.list.Solid)
	return nil
}

func (r *Renderer) loadMeshes(meshes []view.Mesh) {
	var all view.Mesh
	r.spans = r.spans[:0]
	for _, m := range meshes {
		r.spans = append(r.spans, span{int32(len(m.Indices)), int32(len(all.Vertices)), 2 * uintptr(len(all.Indices))})
		uvs := make([]mgl32.Vec2, len(m.Vertices))
		copy(uvs, m.UVs)
		all.Vertices, all.UVs, all.Indices = append(all.Vertices, m.Vertices...), append(all.UVs, uvs...), append(all.Indices, m.Indices...)
	}
	if r.stageMeshes != nil {
		r.stageMeshes.Free()
	}
	r.stageMeshes = r.device.newMesh(&all)
}
