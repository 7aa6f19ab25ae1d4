// Package gl makes an OpenGL context that has no window, and holds the few of
// OpenGL 3.3's functions that the headset's picture needs. Ebitengine does not
// share its own context. Use it all from one locked thread.
package gl

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/tandem-vr/tandem/internal/vr/xr/native"
)

// OpenGL's constants, without their prefix.
const (
	Triangles, TriangleStrip                      = 0x0004, 0x0005
	One, OneMinusSrcAlpha                         = 0x0001, 0x0303
	DepthBufferBit, ColorBufferBit                = 0x0100, 0x4000
	Lequal, CW, CCW                               = 0x0203, 0x0900, 0x0901
	CullFace, DepthTest, Blend                    = 0x0B44, 0x0B71, 0x0BE2
	ScissorTest, FramebufferSRGB                  = 0x0C11, 0x8DB9
	ClipDistance0                                 = 0x3000
	UnsignedByte, UnsignedShort, Float            = 0x1401, 0x1403, 0x1406
	RGBA, RGBA8, RGBA32F                          = 0x1908, 0x8058, 0x8814
	DepthComponent, DepthComponent24              = 0x1902, 0x81A6
	Texture2D, TextureBuffer, Texture0            = 0x0DE1, 0x8C2A, 0x84C0
	Nearest, Linear, LinearMipmapLinear           = 0x2600, 0x2601, 0x2703
	TextureMagFilter, TextureMinFilter            = 0x2800, 0x2801
	TextureWrapS, TextureWrapT                    = 0x2802, 0x2803
	Repeat, ClampToEdge, TextureMaxLevel          = 0x2901, 0x812F, 0x813D
	TextureCompareMode, CompareRefToTexture       = 0x884C, 0x884E
	ArrayBuffer, ElementArrayBuffer               = 0x8892, 0x8893
	StreamDraw, StaticDraw                        = 0x88E0, 0x88E4
	FragmentShader, VertexShader                  = 0x8B30, 0x8B31
	CompileStatus, LinkStatus                     = 0x8B81, 0x8B82
	ReadFramebuffer, DrawFramebuffer              = 0x8CA8, 0x8CA9
	Framebuffer, Renderbuffer                     = 0x8D40, 0x8D41
	Renderer, MirroredRepeat                      = 0x1F01, 0x8370
	TextureMaxAnisotropy, MaxTextureMaxAnisotropy = 0x84FE, 0x84FF
	ColorAttachment0, DepthAttachment             = 0x8CE0, 0x8D00
)

// Functions are OpenGL's, without their prefix.
type Functions struct {
	Enable, Disable, Clear, DepthFunc, FrontFace, DrawBuffer, ReadBuffer func(uint32)

	GetError      func() uint32
	GetString     func(name uint32) string
	GetIntegerv   func(name uint32, value *int32)
	Flush, Finish func()
	Viewport      func(x, y, width, height int32)
	DepthMask     func(bool)
	BlendFunc     func(source, destination uint32)

	GenBuffers, GenTextures, GenVertexArrays, GenFramebuffers, GenRenderbuffers func(count int32, names *uint32)
	DeleteBuffers, DeleteTextures, DeleteVertexArrays                           func(count int32, names *uint32)
	BindBuffer, BindTexture, BindFramebuffer, BindRenderbuffer                  func(target, name uint32)
	BindVertexArray, EnableVertexAttribArray, ActiveTexture, GenerateMipmap     func(uint32)

	BufferData          func(target uint32, size int, data unsafe.Pointer, usage uint32)
	VertexAttribPointer func(index uint32, size int32, kind uint32, normalised bool, stride int32, offset uintptr)
	TexBuffer           func(target, format, buffer uint32)
	TexParameteri       func(target, name uint32, value int32)
	TexImage2D          func(target uint32, level, format, width, height, border int32, layout, kind uint32, pixels *byte)
	TexSubImage2D       func(target uint32, level, x, y, width, height int32, layout, kind uint32, pixels *byte)

	RenderbufferStorageMultisample func(target uint32, samples int32, format uint32, width, height int32)
	FramebufferRenderbuffer        func(target, attachment, kind, name uint32)
	FramebufferTexture2D           func(target, attachment, kind, name uint32, level int32)
	BlitFramebuffer                func(x0, y0, x1, y1, toX0, toY0, toX1, toY1 int32, mask, filter uint32)

	CreateProgram                                                       func() uint32
	CreateShader                                                        func(kind uint32) uint32
	CompileShader, DeleteShader, LinkProgram, UseProgram, DeleteProgram func(uint32)
	AttachShader                                                        func(program, shader uint32)
	ShaderSource                                                        func(shader uint32, count int32, text **byte, length *int32)
	GetShaderiv, GetProgramiv                                           func(object, name uint32, value *int32)
	GetShaderInfoLog, GetProgramInfoLog                                 func(object uint32, size int32, length *int32, log *byte)

	GetUniformLocation                 func(program uint32, name string) int32
	Uniform1i                          func(location, value int32)
	Uniform3fv                         func(location, count int32, values *float32)
	UniformMatrix3fv, UniformMatrix4fv func(location, count int32, transpose bool, values *float32)

	DrawArraysInstanced             func(mode uint32, first, count, instances int32)
	DrawElementsInstancedBaseVertex func(mode uint32, count int32, kind uint32, offset uintptr, instances, base int32)
}

// Context is current on the thread that made it.
type Context struct {
	Functions
	platform
}

// NewContext makes a context of at least a version, and at least 3.3.
func NewContext(major, minor int32) (*Context, error) {
	if major*100+minor < 303 {
		major, minor = 3, 3
	}
	c := &Context{}
	// GLX and WGL number these attributes alike.
	const majorVersion, minorVersion, profile, core = 0x2091, 0x2092, 0x9126, 1
	err := c.open([]int32{majorVersion, major, minorVersion, minor, profile, core, 0})
	if err == nil {
		err = native.Bind(&c.Functions, "gl", c.find)
	}
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot start OpenGL %d.%d, which the headset needs: %w", major, minor, err)
	}
	return c, nil
}

// Program compiles and links two shaders.
func (f *Functions) Program(vertex, fragment string) (uint32, error) {
	program := f.CreateProgram()
	var ok, length int32
	log := make([]byte, 2048)
	for kind, source := range map[uint32]string{VertexShader: vertex, FragmentShader: fragment} {
		shader, text, size := f.CreateShader(kind), &[]byte(source)[0], int32(len(source))
		f.ShaderSource(shader, 1, &text, &size)
		f.CompileShader(shader)
		if f.GetShaderiv(shader, CompileStatus, &ok); ok == 0 {
			f.GetShaderInfoLog(shader, int32(len(log)), &length, &log[0])
			return 0, fmt.Errorf("the graphics driver refused a shader: %s", strings.TrimSpace(string(log[:length])))
		}
		f.AttachShader(program, shader)
		f.DeleteShader(shader)
	}
	f.LinkProgram(program)
	if f.GetProgramiv(program, LinkStatus, &ok); ok == 0 {
		f.GetProgramInfoLog(program, int32(len(log)), &length, &log[0])
		return 0, fmt.Errorf("the graphics driver could not link a shader: %s", strings.TrimSpace(string(log[:length])))
	}
	return program, nil
}

// Name returns a new name from one of the Gen functions.
func Name(generate func(int32, *uint32)) (name uint32) {
	generate(1, &name)
	return name
}
