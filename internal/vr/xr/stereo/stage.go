package stereo

import (
	"image"
	"image/color"
	"math"
	"slices"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/vr/xr/gl"
	"github.com/tandem-vr/tandem/scene/view"
)

// span is where a mesh is in the shared buffers.
type span struct {
	indices, baseVertex int32
	offset              uintptr
}

// load replaces everything that depends on the stage.
func (r *Renderer) load(stage *view.Stage) error {
	g := &stage.Ground
	var textures [4]uint8
	var paints []mgl32.Vec3
	r.wet = false
	for i, s := range [...]view.Surface{g.Base, g.Layers[0], g.Layers[1], g.Layers[2]} {
		textures[i], paints = uint8(s.Texture), append(paints, rgba(s.Colour).Vec3(), rgba(s.Accent).Vec3())
		r.wet = r.wet || s.Texture == view.Water
	}

	// The sun's map holds all that players can reach, and is twice as deep for tall things outside that.
	const margin, ceiling = 6, 24 // metres
	half := stage.Max.Sub(stage.Min).Mul(0.5)
	half[1] = min(half[1], ceiling/2)
	centre, radius := stage.Min.Add(half), half.Len()+margin
	sunMap := mgl32.Scale3D(1/radius, 1/radius, -0.5/radius).
		Mul4(mgl32.QuatBetweenVectors(stage.Sky.Sun, mgl32.Vec3{0, 0, 1}).Mat4()).Mul4(mgl32.Translate3D(centre.Mul(-1).Elem()))
	sizes := mgl32.Vec4{max(g.Extent, 0.01), 2 * radius / sunCells}
	if r.wet {
		sizes[2] = 1
	}

	whole := source(textures)
	for i, part := range parts {
		start := "#version 330 core\n#define " + part + "\n"
		r.DeleteProgram(r.programs[i])
		var err error
		if r.programs[i], err = r.Program(start+"#define VERTEX\n"+whole, start+"#define FRAGMENT\n"+whole); err != nil {
			return err
		}
		r.use(program(i))
		for unit, name := range samplers {
			r.Uniform1i(r.uniform(name), int32(unit))
		}
		for name, value := range map[string]mgl32.Vec3{
			"Sun": stage.Sky.Sun, "Zenith": rgba(stage.Sky.Zenith).Vec3(), "Horizon": rgba(stage.Sky.Horizon).Vec3(), "Sunlight": rgba(stage.Sky.Sunlight).Vec3(),
		} {
			r.Uniform3fv(r.uniform(name), 1, &value[0])
		}
		r.Uniform3fv(r.uniform("Paints"), int32(len(paints)), &paints[0][0])
		r.Uniform4fv(r.uniform("Sizes"), 1, &sizes[0])
		r.UniformMatrix4fv(r.uniform("SunMap"), 1, false, &sunMap[0])
	}

	painted := g.Map
	if painted == nil {
		painted = &image.NRGBA{Pix: []byte{0, 0, 0, 255}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)}
	}
	r.picture(mapUnit, painted, gl.Linear, gl.ClampToEdge)
	r.loadMeshes(append(slices.Clip(stage.Meshes), roundSphere()))
	r.stage = stage

	r.list.fill(stage, centre, nil, stage.Scenery)
	r.sendList()
	r.begin(r.sunTarget, image.Pt(sunCells, sunCells))
	r.Disable(gl.CullFace)
	r.meshes(sunProgram, r.list.solid)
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

// roundSphere shows no corners even in the hand.
func roundSphere() (m view.Mesh) {
	const rings, gores = 20, 40
	for ring := range rings + 1 {
		for gore := range gores + 1 {
			across, y := math.Sincos(math.Pi * float64(ring) / rings)
			x, z := math.Sincos(2 * math.Pi * float64(gore) / gores)
			p := mgl32.Vec3{float32(x * across), float32(y), float32(z * across)}
			if i := uint16(len(m.Vertices)); ring < rings && gore < gores {
				m.Indices = append(m.Indices, i, i+gores+1, i+gores+2, i, i+gores+2, i+1)
			}
			m.Vertices = append(m.Vertices, view.Vertex{Position: p, Normal: p, Colour: color.NRGBA{255, 255, 255, 255}})
		}
	}
	return m
}
