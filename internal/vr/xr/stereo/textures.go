package stereo

import (
	"image"

	"github.com/tandem-vr/tandem/internal/vr/xr/gl"
	"github.com/tandem-vr/tandem/render/drawlist"
)

const (
	sunCells = 4096
	samples  = 4
)

// Each texture has a unit of its own.
const (
	instancesUnit = iota
	noiseUnit
	grainUnit
	mapUnit
	mirrorUnit
	sheetUnit
	pictureUnit
	heightsUnit
	// The textures of meshes take turns in this one.
	skinUnit
)

var samplers = [...]string{"Data", "Noise", "Grain", "Map", "Mirror", "Sheet", "Picture", "Heights", "Skin"}

func (r *Renderer) makeTextures() {
	r.GenTextures(int32(len(r.textures)), &r.textures[0])
	r.bind()
	r.ActiveTexture(gl.Texture0 + instancesUnit)
	r.TexBuffer(gl.TextureBuffer, gl.RGBA32F, r.instanceBuffer)
	r.picture(noiseUnit, drawlist.Noise(), gl.Linear, gl.Repeat)
	r.picture(grainUnit, drawlist.Grain(), gl.LinearMipmapLinear, gl.Repeat)
	r.ActiveTexture(gl.Texture0 + sheetUnit)
	// Smaller levels would blend neighbouring quads.
	r.TexParameteri(gl.Texture2D, gl.TextureMaxLevel, 2)
	r.picture(sheetUnit, image.NewNRGBA(image.Rect(0, 0, drawlist.SheetSize, drawlist.SheetSize)), gl.LinearMipmapLinear, gl.ClampToEdge)

	r.sunTarget = r.target(heightsUnit, image.Pt(sunCells, sunCells), gl.DepthComponent24, gl.DepthComponent, gl.DepthAttachment)
	r.TexParameteri(gl.Texture2D, gl.TextureCompareMode, gl.CompareRefToTexture)
	r.DrawBuffer(0)
	r.ReadBuffer(0)
	r.mirrorTarget = r.target(mirrorUnit, r.size.Div(2), gl.RGBA8, gl.RGBA, gl.ColorAttachment0)
	r.attach(gl.DepthAttachment, gl.DepthComponent24, r.size.Div(2), 0)
	r.resolvedTarget = r.target(pictureUnit, r.size, gl.RGBA8, gl.RGBA, gl.ColorAttachment0)
	r.mainTarget, r.swapchainTarget = gl.Name(r.GenFramebuffers), gl.Name(r.GenFramebuffers)
	r.BindFramebuffer(gl.Framebuffer, r.mainTarget)
	r.attach(gl.ColorAttachment0, gl.RGBA8, r.size, samples)
	r.attach(gl.DepthAttachment, gl.DepthComponent24, r.size, samples)
}

// bind puts back the bindings and switches that a runtime may have changed.
func (r *Renderer) bind() {
	r.BindBuffer(gl.TextureBuffer, r.instanceBuffer)
	for unit, texture := range r.textures {
		r.ActiveTexture(gl.Texture0 + uint32(unit))
		if unit == instancesUnit {
			r.BindTexture(gl.TextureBuffer, texture)
		} else {
			r.BindTexture(gl.Texture2D, texture)
		}
	}
	// The shaders write sRGB themselves.
	r.Disable(gl.FramebufferSRGB)
	r.Disable(gl.ScissorTest)
	r.BlendFunc(gl.One, gl.OneMinusSrcAlpha)
	r.DepthFunc(gl.Lequal)
}

func (r *Renderer) filter(unit uint32, filter, wrap int32) {
	r.ActiveTexture(gl.Texture0 + unit)
	r.TexParameteri(gl.Texture2D, gl.TextureMinFilter, filter)
	r.TexParameteri(gl.Texture2D, gl.TextureWrapS, wrap)
	r.TexParameteri(gl.Texture2D, gl.TextureWrapT, wrap)
}

func (r *Renderer) picture(unit uint32, img *image.NRGBA, filter, wrap int32) {
	r.filter(unit, filter, wrap)
	r.TexImage2D(gl.Texture2D, 0, gl.RGBA8, int32(img.Rect.Dx()), int32(img.Rect.Dy()), 0, gl.RGBA, gl.UnsignedByte, &img.Pix[0])
	if filter == gl.LinearMipmapLinear {
		r.GenerateMipmap(gl.Texture2D)
	}
}

// target makes and binds a framebuffer that draws into a unit's texture.
func (r *Renderer) target(unit uint32, size image.Point, format int32, layout, attachment uint32) uint32 {
	r.filter(unit, gl.Linear, gl.ClampToEdge)
	r.TexImage2D(gl.Texture2D, 0, format, int32(size.X), int32(size.Y), 0, layout, gl.UnsignedByte, nil)
	framebuffer := gl.Name(r.GenFramebuffers)
	r.BindFramebuffer(gl.Framebuffer, framebuffer)
	r.FramebufferTexture2D(gl.Framebuffer, attachment, gl.Texture2D, r.textures[unit], 0)
	return framebuffer
}

func (r *Renderer) attach(attachment, format uint32, size image.Point, samples int32) {
	buffer := gl.Name(r.GenRenderbuffers)
	r.BindRenderbuffer(gl.Renderbuffer, buffer)
	r.RenderbufferStorageMultisample(gl.Renderbuffer, samples, format, int32(size.X), int32(size.Y))
	r.FramebufferRenderbuffer(gl.Framebuffer, attachment, gl.Renderbuffer, buffer)
}

// patch copies a picture to its own place on the sheet.
func (r *Renderer) patch(patches []*image.RGBA) {
	if len(patches) == 0 {
		return
	}
	r.ActiveTexture(gl.Texture0 + sheetUnit)
	for _, p := range patches {
		r.TexSubImage2D(gl.Texture2D, 0, int32(p.Rect.Min.X), int32(p.Rect.Min.Y), int32(p.Rect.Dx()), int32(p.Rect.Dy()), gl.RGBA, gl.UnsignedByte, &p.Pix[0])
	}
	r.GenerateMipmap(gl.Texture2D)
}
