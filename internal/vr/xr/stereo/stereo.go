// Package stereo draws both of a headset's eyes with OpenGL, in one instanced
// pass. Its sky, ground and lighting are the window's, translated from Kage.
package stereo

import (
	"fmt"
	"image"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/vr/xr/gl"
	"github.com/tandem-vr/tandem/internal/vr/xr/openxr"
	"github.com/tandem-vr/tandem/scene/view"
)

// Scene is one frame's content, all of it placed in the world.
type Scene struct {
	// Without a stage the picture is dark.
	Stage     *view.Stage
	Eyes      [2]openxr.Eye
	Instances []view.Instance
	Quads     []Quad
	// Patch, unless nil, has changed on the sheet. Its rows have no gaps.
	Patch             *image.RGBA
	Vignette, Seconds float32
}

// Quad is a part of the sheet, centred on its pose and facing +z.
type Quad struct {
	view.Pose
	Size  mgl32.Vec2
	Part  image.Rectangle
	OnTop bool
}

type program int

const (
	sunProgram program = iota
	meshProgram
	backdropProgram
	shadowProgram
	quadProgram
	presentProgram
)

var parts = [...]string{"SUN", "MESH", "BACKDROP", "SHADOW", "QUAD", "PRESENT"}

// Renderer lives and ends with its context.
type Renderer struct {
	*gl.Functions
	// size is that of both eyes together.
	size   image.Point
	linear bool

	textures                                                             [len(samplers)]uint32
	vertexArray, vertexBuffer, instanceBuffer                            uint32
	sunTarget, mirrorTarget, mainTarget, resolvedTarget, swapchainTarget uint32

	stage    *view.Stage
	wet      bool
	spans    []span
	programs [len(parts)]uint32
	current  uint32
	list     list

	// The uniforms that change.
	views [2]mgl32.Mat4
	eyes  [2]mgl32.Vec3
	edges [2]mgl32.Vec4
	air   mgl32.Vec3
	frame mgl32.Vec4
}

// New prepares to draw eyes of a size, into images that hold sRGB or else linear light.
func New(f *gl.Functions, eye image.Point, linear bool) *Renderer {
	r := &Renderer{Functions: f, size: image.Pt(2*eye.X, eye.Y), linear: linear}
	r.vertexArray, r.vertexBuffer, r.instanceBuffer = gl.Name(r.GenVertexArrays), gl.Name(r.GenBuffers), gl.Name(r.GenBuffers)
	r.makeTextures()
	r.BindBuffer(gl.ElementArrayBuffer, gl.Name(r.GenBuffers))
	return r
}

// Draw fills a texture with a scene.
func (r *Renderer) Draw(s *Scene, texture uint32) error {
	// An error that is waiting is the runtime's.
	r.GetError()
	r.bind()
	r.BindFramebuffer(gl.Framebuffer, r.swapchainTarget)
	r.FramebufferTexture2D(gl.Framebuffer, gl.ColorAttachment0, gl.Texture2D, texture, 0)
	if s.Patch != nil {
		r.patch(s.Patch)
	}
	if s.Stage != nil && s.Stage != r.stage {
		if err := r.load(s.Stage); err != nil {
			return err
		}
	}
	if s.Stage == nil {
		r.begin(r.swapchainTarget, r.size)
	} else {
		r.drawScene(s)
	}
	r.FramebufferTexture2D(gl.Framebuffer, gl.ColorAttachment0, gl.Texture2D, 0, 0)
	r.Flush()
	if code := r.GetError(); code != 0 {
		return fmt.Errorf("the graphics driver failed to draw the headset's picture (OpenGL error %#x)", code)
	}
	return nil
}

func (r *Renderer) drawScene(s *Scene) {
	r.air, r.frame = mgl32.Vec3{0, s.Stage.Sky.Clouds, s.Seconds}, mgl32.Vec4{float32(r.size.X), float32(r.size.Y), s.Vignette}
	if s.Stage.Sky.Haze > 0 {
		r.air[0] = 1 / s.Stage.Sky.Haze
	}
	if r.linear {
		r.frame[3] = 1
	}
	r.list.fill(s.Stage, s.Eyes[0].Position, s.Quads, s.Instances, s.Stage.Scenery)
	r.sendList()
	if r.wet {
		r.look(s.Eyes, -1)
		r.begin(r.mirrorTarget, r.size.Div(2))
		r.FrontFace(gl.CW)
		r.meshes(meshProgram, r.list.solid)
	}

	r.look(s.Eyes, 1)
	r.begin(r.mainTarget, r.size)
	r.meshes(meshProgram, r.list.solid)
	r.DepthMask(false)
	r.squares(backdropProgram, run{count: 1})
	r.Enable(gl.Blend)
	r.squares(shadowProgram, r.list.shadows)
	r.meshes(meshProgram, r.list.glass)
	for _, quads := range r.list.quads {
		if r.Enable(gl.DepthTest); quads.mesh == 1 {
			r.Disable(gl.DepthTest)
		}
		r.squares(quadProgram, quads)
	}

	width, height := int32(r.size.X), int32(r.size.Y)
	r.BindFramebuffer(gl.DrawFramebuffer, r.resolvedTarget)
	r.BlitFramebuffer(0, 0, width, height, 0, 0, width, height, gl.ColorBufferBit, gl.Nearest)
	r.begin(r.swapchainTarget, r.size)
	r.squares(presentProgram, run{count: 1})
}

// look sets the eyes. With an up of -1 they see what the ground reflects.
func (r *Renderer) look(eyes [2]openxr.Eye, up float32) {
	for i, e := range eyes {
		r.views[i] = e.Rotation.Conjugate().Mat4().Mul4(mgl32.Translate3D(e.Position.Mul(-1).Elem())).Mul4(mgl32.Scale3D(1, up, 1))
		r.eyes[i] = mgl32.Vec3{e.Position[0], e.Position[1] * up, e.Position[2]}
		r.edges[i] = mgl32.Vec4{e.Left, e.Right, e.Down, e.Up}
	}
}

// begin clears a target for solid things.
func (r *Renderer) begin(target uint32, size image.Point) {
	r.BindFramebuffer(gl.Framebuffer, target)
	r.Viewport(0, 0, int32(size.X), int32(size.Y))
	r.Enable(gl.DepthTest)
	r.Enable(gl.CullFace)
	r.FrontFace(gl.CCW)
	r.Disable(gl.Blend)
	r.DepthMask(true)
	r.Clear(gl.ColorBufferBit | gl.DepthBufferBit)
}

func (r *Renderer) sendList() {
	texels := r.list.texels
	r.BufferData(gl.TextureBuffer, 16*len(texels), unsafe.Pointer(unsafe.SliceData(texels)), gl.StreamDraw)
}

func (r *Renderer) uniform(name string) int32 { return r.GetUniformLocation(r.current, name) }

func (r *Renderer) use(p program) {
	r.current = r.programs[p]
	r.UseProgram(r.current)
	r.UniformMatrix4fv(r.uniform("Views"), 2, false, &r.views[0][0])
	r.Uniform3fv(r.uniform("Eyes"), 2, &r.eyes[0][0])
	r.Uniform4fv(r.uniform("Edges"), 2, &r.edges[0][0])
	r.Uniform3fv(r.uniform("Air"), 1, &r.air[0])
	r.Uniform4fv(r.uniform("Frame"), 1, &r.frame[0])
}

func (r *Renderer) meshes(p program, runs []run) {
	r.use(p)
	first, base := r.uniform("First"), r.uniform("BaseVertex")
	for _, run := range runs {
		s := r.spans[run.mesh]
		r.Uniform1i(first, run.first)
		r.Uniform1i(base, s.baseVertex)
		r.DrawElementsInstancedBaseVertex(gl.Triangles, s.indices, gl.UnsignedShort, s.offset, 2*run.count, s.baseVertex)
	}
}

func (r *Renderer) squares(p program, run run) {
	r.use(p)
	r.Uniform1i(r.uniform("First"), run.first)
	r.DrawArraysInstanced(gl.TriangleStrip, 0, 4, 2*run.count)
}
