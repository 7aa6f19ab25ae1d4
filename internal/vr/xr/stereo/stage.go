package stereo

import (
	"unsafe"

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
	r.look = drawlist.LookOf(stage)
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
	r.Disable(gl.CullFace)
	r.meshes(sunProgram, r.list.Solid)
	return nil
}

func (r *Renderer) loadMeshes(meshes []view.Mesh) {
	var vertices []view.Vertex
	var indices []uint16
	r.spans = r.spans[:0]
	for _, m := range meshes {
		r.spans = append(r.spans, span{int32(len(m.Indices)), int32(len(vertices)), 2 * uintptr(len(indices))})
		vertices, indices = append(vertices, m.Vertices...), append(indices, m.Indices...)
	}
	var v view.Vertex
	const stride = unsafe.Sizeof(v)
	r.BufferData(gl.ArrayBuffer, len(vertices)*int(stride), unsafe.Pointer(&vertices[0]), gl.StaticDraw)
	r.BufferData(gl.ElementArrayBuffer, 2*len(indices), unsafe.Pointer(&indices[0]), gl.StaticDraw)
	r.VertexAttribPointer(0, 3, gl.Float, false, int32(stride), unsafe.Offsetof(v.Position))
	r.VertexAttribPointer(1, 3, gl.Float, false, int32(stride), unsafe.Offsetof(v.Normal))
	r.VertexAttribPointer(2, 4, gl.UnsignedByte, true, int32(stride), unsafe.Offsetof(v.Colour))
	for attribute := range uint32(3) {
		r.EnableVertexAttribArray(attribute)
	}
}
