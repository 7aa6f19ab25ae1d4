// Package stereo draws both of a headset's eyes with OpenGL, from the
// window's draw list and with the page's shaders.
package stereo

import (
	"fmt"
	"image"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/vr/sight"
	"github.com/tandem-vr/tandem/internal/vr/xr/gl"
	"github.com/tandem-vr/tandem/internal/vr/xr/openxr"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

// detail is about twice a headset's focal length in pixels, since a PC that drives one has vertices to spare.
const detail = 1900

type program int

const (
	sunProgram program = iota
	meshProgram
	skinProgram
	cutoutProgram
	groundProgram
	skyProgram
	shadowProgram
	quadProgram
	vignetteProgram
	presentProgram
)

var passes = [...]string{"SUN", "MESH", "MESH\n#define SKIN", "MESH\n#define SKIN\n#define CUTOUT", "GROUND", "SKY", "SHADOW", "QUAD", "VIGNETTE", "PRESENT"}

// near is the distance to the near plane, in metres. There is no far one.
const near = 0.05

// wholeEye is the one square of a pass that covers the picture.
var wholeEye = []drawlist.Run{{Count: 1}}

// Renderer lives and ends with its context.
type Renderer struct {
	*gl.Functions
	// size is that of both eyes together.
	size image.Point

	textures                                                             [len(samplers)]uint32
	emptyArray, instanceBuffer                                           uint32
	sunTarget, mirrorTarget, mainTarget, resolvedTarget, swapchainTarget uint32

	device device
	store  *drawlist.Store

	stage       *view.Stage
	stageMeshes *mesh
	look        drawlist.Look
	spans       []span
	programs    [len(passes)]uint32
	current     uint32
	list        *drawlist.Batch

	// The uniforms that change.
	projection             mgl32.Mat4
	axes                   mgl32.Mat3
	eye, air, sizes, frame mgl32.Vec3
}

// New prepares to draw eyes of a size, into images that hold sRGB or else linear light.
func New(f *gl.Functions, eye image.Point, linear bool) *Renderer {
	r := &Renderer{Functions: f, size: image.Pt(2*eye.X, eye.Y), device: newDevice(f)}
	r.store = drawlist.NewStore(r.device, limits)
	if r.frame = (mgl32.Vec3{float32(r.size.X), float32(r.size.Y)}); linear {
		r.frame[2] = 1
	}
	r.emptyArray, r.instanceBuffer = gl.Name(r.GenVertexArrays), gl.Name(r.GenBuffers)
	r.makeTextures()
	return r
}

// Draw fills a texture with a scene, as seen by eyes in tracking space.
func (r *Renderer) Draw(s *sight.Scene, eyes [2]openxr.Eye, texture uint32) error {
	// An error that is waiting is the runtime's.
	r.GetError()
	r.bind()
	r.BindFramebuffer(gl.Framebuffer, r.swapchainTarget)
	r.FramebufferTexture2D(gl.Framebuffer, gl.ColorAttachment0, gl.Texture2D, texture, 0)
	r.patch(s.Patches)
	r.store.Next()
	if s.Stage != nil && s.Stage != r.stage {
		if err := r.load(s.Stage); err != nil {
			return err
		}
	}
	if s.Stage == nil {
		r.begin(r.swapchainTarget)
	} else {
		r.drawScene(s, eyes)
	}
	r.FramebufferTexture2D(gl.Framebuffer, gl.ColorAttachment0, gl.Texture2D, 0, 0)
	r.Flush()
	if code := r.GetError(); code != 0 {
		return fmt.Errorf("the graphics driver failed to draw the headset's picture (OpenGL error %#x)", code)
	}
	return nil
}

func (r *Renderer) drawScene(s *sight.Scene, eyes [2]openxr.Eye) {
	for i := range eyes {
		eyes[i].Pose = pilot.Within(s.Origin, eyes[i].Pose)
	}
	r.air, r.sizes = r.look.Air.Add(mgl32.Vec3{2: s.Seconds}), mgl32.Vec3{r.look.Extent, 2 * r.look.SunRadius / sunCells, s.Vignette}
	from := drawlist.Viewpoint{Eye: eyes[0].Position, Detail: detail, ModelTriangles: modelTriangles}
	// Water mirrors what is out of sight too.
	if !r.look.Wet {
		from.Sides = sidesOf(eyes)
	}
	r.list.Fill(from, s.Instances, s.Quads)
	r.sendList()
	eachEye := func(size image.Point, up float32, draw func()) {
		for i, eye := range eyes {
			r.Viewport(int32(i*size.X/2), 0, int32(size.X/2), int32(size.Y))
			r.lookThrough(eye, up)
			draw()
		}
	}
	if r.look.Wet {
		r.begin(r.mirrorTarget)
		r.FrontFace(gl.CW)
		eachEye(r.size.Div(2), -1, func() { r.meshes(meshProgram, r.list.Solid) })
	}

	r.begin(r.mainTarget)
	eachEye(r.size, 1, func() {
		r.meshes(meshProgram, r.list.Solid)
		r.squares(groundProgram, wholeEye)
		r.squares(skyProgram, wholeEye)
	})
	r.DepthMask(false)
	r.Enable(gl.Blend)
	eachEye(r.size, 1, func() {
		r.squares(shadowProgram, r.list.Shadows)
		r.meshes(meshProgram, r.list.Glass)
		r.squares(quadProgram, r.list.Quads)
	})
	if r.Disable(gl.DepthTest); s.Vignette > 0 {
		eachEye(r.size, 1, func() { r.squares(vignetteProgram, wholeEye) })
	}

	width, height := int32(r.size.X), int32(r.size.Y)
	r.BindFramebuffer(gl.DrawFramebuffer, r.resolvedTarget)
	r.BlitFramebuffer(0, 0, width, height, 0, 0, width, height, gl.ColorBufferBit, gl.Nearest)
	r.begin(r.swapchainTarget)
	r.Viewport(0, 0, width, height)
	r.squares(presentProgram, wholeEye)
}

// sidesOf bounds what two eyes see, as measured from the left one.
func sidesOf(eyes [2]openxr.Eye) []drawlist.Plane {
	// The margins are for eyes that are apart, in metres, and for displays that are turned outwards, as a multiple of a tangent.
	const apart, turned = 0.1, 1.5
	left, right := eyes[0], eyes[1]
	side := func(e openxr.Eye, inward mgl32.Vec3) drawlist.Plane {
		return drawlist.Plane{Normal: e.Rotation.Rotate(inward.Normalize()), Offset: -apart}
	}
	between := openxr.Eye{Pose: left.Blend(right.Pose, 0.5)}
	return []drawlist.Plane{
		side(left, mgl32.Vec3{1, 0, left.Left}), side(right, mgl32.Vec3{-1, 0, -right.Right}),
		side(between, mgl32.Vec3{0, 1, turned * min(left.Down, right.Down)}), side(between, mgl32.Vec3{0, -1, -turned * max(left.Up, right.Up)}),
	}
}

// lookThrough turns to an eye. With an up of -1 that sees what the ground reflects.
func (r *Renderer) lookThrough(e openxr.Eye, up float32) {
	flip, width, height := mgl32.Diag3(mgl32.Vec3{1, up, 1}), e.Right-e.Left, e.Up-e.Down
	r.eye, r.axes = flip.Mul3x1(e.Position), flip.Mul3(e.Rotation.Mat4().Mat3())
	r.projection = mgl32.Mat4{0: 2 / width, 5: 2 / height, 8: (e.Right + e.Left) / width, 9: (e.Up + e.Down) / height, 10: -1, 11: -1, 14: -2 * near}
}

// begin clears a target for solid things.
func (r *Renderer) begin(target uint32) {
	r.BindFramebuffer(gl.Framebuffer, target)
	r.Enable(gl.DepthTest)
	r.Enable(gl.CullFace)
	r.FrontFace(gl.CCW)
	r.Disable(gl.Blend)
	r.DepthMask(true)
	r.Clear(gl.ColorBufferBit | gl.DepthBufferBit)
}

func (r *Renderer) sendList() {
	texels := r.list.Texels
	r.BufferData(gl.TextureBuffer, 16*len(texels), unsafe.Pointer(unsafe.SliceData(texels)), gl.StreamDraw)
}

func (r *Renderer) uniform(name string) int32 { return r.GetUniformLocation(r.current, name) }

func (r *Renderer) use(p program) {
	r.current = r.programs[p]
	r.UseProgram(r.current)
	r.UniformMatrix4fv(r.uniform("Projection"), 1, false, &r.projection[0])
	r.UniformMatrix3fv(r.uniform("Axes"), 1, false, &r.axes[0])
	r.Uniform3fv(r.uniform("Eye"), 1, &r.eye[0])
	r.Uniform3fv(r.uniform("Air"), 1, &r.air[0])
	r.Uniform3fv(r.uniform("Sizes"), 1, &r.sizes[0])
	r.Uniform3fv(r.uniform("Frame"), 1, &r.frame[0])
}

// meshes draws runs, of which those with no texture take the plain program.
func (r *Renderer) meshes(plain program, runs []drawlist.Run) {
	r.Enable(gl.ClipDistance0)
	var first, base int32
	var bound *mesh
	for i, run := range runs {
		if i == 0 || run.Paint != runs[i-1].Paint {
			r.paint(plain, &run.Paint, i == 0)
			first, base = r.uniform("First"), r.uniform("BaseVertex")
		}
		m, s := r.stageMeshes, r.spans[run.Mesh]
		if run.Loaded != nil {
			m = run.Loaded.(*mesh)
			s = span{indices: m.indices}
		} else {
			r.Uniform1i(base, s.baseVertex)
		}
		if m != bound {
			r.BindVertexArray(m.array)
			bound = m
		}
		r.Uniform1i(first, run.First)
		r.DrawElementsInstancedBaseVertex(gl.Triangles, s.indices, gl.UnsignedShort, s.offset, run.Count, s.baseVertex)
	}
	r.Enable(gl.CullFace)
}

// paint prepares to draw with one. If fresh is false, the program in use has the eye's uniforms already.
func (r *Renderer) paint(p program, paint *drawlist.Paint, fresh bool) {
	if paint.Texture != nil {
		if p = skinProgram; paint.Cutoff > 0 {
			p = cutoutProgram
		}
		paint.Texture.(*texture).bind(paint.Wrap)
	}
	if fresh || r.current != r.programs[p] {
		r.use(p)
	}
	coat := paint.Coat().Vec3(0)
	if r.Uniform3fv(r.uniform("Coat"), 1, &coat[0]); paint.TwoSided {
		r.Disable(gl.CullFace)
	} else {
		r.Enable(gl.CullFace)
	}
}

func (r *Renderer) squares(p program, runs []drawlist.Run) {
	r.use(p)
	r.Disable(gl.ClipDistance0)
	r.BindVertexArray(r.emptyArray)
	for _, run := range runs {
		r.Uniform1i(r.uniform("First"), run.First)
		r.DrawArraysInstanced(gl.TriangleStrip, 0, 4, run.Count)
	}
}
