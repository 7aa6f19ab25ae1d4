package stereo

import (
	"image"
	"strings"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/vr/xr/gl"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// modelTriangles is the budget of all models together, for each eye. A draw call counts as at least callTriangles.
	modelTriangles, callTriangles = 600_000, 400
	anisotropy                    = 8
)

var limits = drawlist.Limits{Triangles: 5 * modelTriangles, FrameTriangles: 50_000, TextureBytes: 512 << 20}

// device makes resources in OpenGL.
type device struct {
	*gl.Functions
	anisotropic bool
}

func newDevice(f *gl.Functions) device {
	var most int32
	// Without the extension this is an error, and leaves 0.
	f.GetIntegerv(gl.MaxTextureMaxAnisotropy, &most)
	f.GetError()
	// Mesa's software renderer takes minutes over a frame with it.
	return device{f, most >= anisotropy && !strings.Contains(f.GetString(gl.Renderer), "llvmpipe")}
}

// mesh has buffers of vertices, UVs and indices.
type mesh struct {
	*gl.Functions
	array   uint32
	buffers [3]uint32
	indices int32
}

func (device) Cost(m *view.Mesh) int { return max(len(m.Indices)/3, callTriangles) }

func (d device) Load(from *view.Mesh) drawlist.Resource { return d.newMesh(from) }

func (d device) newMesh(from *view.Mesh) *mesh {
	m := &mesh{Functions: d.Functions, array: gl.Name(d.GenVertexArrays), indices: int32(len(from.Indices))}
	d.GenBuffers(int32(len(m.buffers)), &m.buffers[0])
	d.BindVertexArray(m.array)
	fill := func(target, buffer uint32, data unsafe.Pointer, bytes int) {
		d.BindBuffer(target, buffer)
		d.BufferData(target, bytes, data, gl.StaticDraw)
	}
	attribute := func(index uint32, size int32, kind uint32, stride, offset uintptr) {
		d.VertexAttribPointer(index, size, kind, kind == gl.UnsignedByte, int32(stride), offset)
		d.EnableVertexAttribArray(index)
	}
	var v view.Vertex
	const stride, uvStride = unsafe.Sizeof(v), unsafe.Sizeof(mgl32.Vec2{})
	fill(gl.ArrayBuffer, m.buffers[0], unsafe.Pointer(&from.Vertices[0]), len(from.Vertices)*int(stride))
	attribute(0, 3, gl.Float, stride, unsafe.Offsetof(v.Position))
	attribute(1, 3, gl.Float, stride, unsafe.Offsetof(v.Normal))
	attribute(2, 4, gl.UnsignedByte, stride, unsafe.Offsetof(v.Colour))
	if len(from.UVs) == len(from.Vertices) {
		fill(gl.ArrayBuffer, m.buffers[1], unsafe.Pointer(&from.UVs[0]), len(from.UVs)*int(uvStride))
		attribute(3, 2, gl.Float, uvStride, 0)
	}
	fill(gl.ElementArrayBuffer, m.buffers[2], unsafe.Pointer(&from.Indices[0]), 2*len(from.Indices))
	return m
}

func (m *mesh) Free() {
	m.DeleteVertexArrays(1, &m.array)
	m.DeleteBuffers(int32(len(m.buffers)), &m.buffers[0])
}

type texture struct {
	*gl.Functions
	name uint32
}

func (device) TextureBytes(size image.Point) int { return 4 * size.X * size.Y * 4 / 3 }

func (d device) Decode(from drawlist.Source, size image.Point) (func() drawlist.Resource, error) {
	picture, err := from.Decode(size)
	if err != nil {
		return nil, err
	}
	return func() drawlist.Resource { return d.newTexture(size, &picture.Pix[0]) }, nil
}

func (d device) Surface(p *view.Picture) drawlist.Surface {
	return d.newTexture(image.Pt(p.Width, p.Height), nil)
}

// newTexture makes one with all its levels. Without pixels they hold anything.
func (d device) newTexture(size image.Point, pixels *byte) *texture {
	t := &texture{d.Functions, gl.Name(d.GenTextures)}
	t.bind([2]view.Wrap{})
	d.TexParameteri(gl.Texture2D, gl.TextureMinFilter, gl.LinearMipmapLinear)
	if d.anisotropic {
		d.TexParameteri(gl.Texture2D, gl.TextureMaxAnisotropy, anisotropy)
	}
	d.TexImage2D(gl.Texture2D, 0, gl.RGBA8, int32(size.X), int32(size.Y), 0, gl.RGBA, gl.UnsignedByte, pixels)
	d.GenerateMipmap(gl.Texture2D)
	return t
}

func (t *texture) Patch(level int, part *image.RGBA) {
	t.ActiveTexture(gl.Texture0 + skinUnit)
	t.BindTexture(gl.Texture2D, t.name)
	r := part.Rect
	t.TexSubImage2D(gl.Texture2D, int32(level), int32(r.Min.X), int32(r.Min.Y), int32(r.Dx()), int32(r.Dy()), gl.RGBA, gl.UnsignedByte, &part.Pix[0])
}

var wraps = [...]int32{view.Repeat: gl.Repeat, view.Clamp: gl.ClampToEdge, view.Mirror: gl.MirroredRepeat}

func (t *texture) bind(wrap [2]view.Wrap) {
	t.ActiveTexture(gl.Texture0 + skinUnit)
	t.BindTexture(gl.Texture2D, t.name)
	t.TexParameteri(gl.Texture2D, gl.TextureWrapS, wraps[wrap[0]])
	t.TexParameteri(gl.Texture2D, gl.TextureWrapT, wraps[wrap[1]])
}

func (t *texture) Free() { t.DeleteTextures(1, &t.name) }
